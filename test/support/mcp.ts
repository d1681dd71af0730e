// Clients of the SDK's second version, which speak either generation of the protocol.
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { onTestFinished } from "vitest"
import { scratch } from "./disk.ts"
import { BIN } from "./server.ts"

/** A value for `--verify` that runs until it is stopped. */
export const SLOW_CHECK = `slow="${process.execPath}" -e "setTimeout(() => {}, 60000)"`

export function legacyClient(options = {}) {
  const client = new Client({ name: "test", version: "1" }, options)
  onTestFinished(() => client.close())
  return client
}

export const modernClient = (options = {}) =>
  legacyClient({ versionNegotiation: { mode: { pin: "2026-07-28" } }, ...options })

export const stdioTo = (args, cwd?: string) =>
  new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp", "--state-dir", scratch(), ...args], cwd })

/** Gives the function that calls a tool for the text of its reply. */
export const callerOf =
  (client) =>
  async (name, args = {}, options = {}): Promise<string> =>
    (await client.callTool({ name, arguments: args }, options)).content[0].text
