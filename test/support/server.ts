// The built command, as a process: served to the SDK's client, or run to its end.
import { spawnSync } from "node:child_process"
import path from "node:path"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { onTestFinished } from "vitest"
import { scratch } from "./disk.ts"

export const REPOSITORY = path.join(import.meta.dirname, "../..")
export const BIN = path.join(REPOSITORY, "dist/bin/editset.js")

/** `before` is the command line up to the script: Node with its options, or a program that starts Node. */
export async function serve(root, { stateDir = scratch(), flags = [], before = [process.execPath], env }: any = {}) {
  const [command, ...args] = [...before, BIN, "mcp", root, "--state-dir", stateDir, "--structured", ...flags]
  const transport = new StdioClientTransport({ command, args, env })
  const client = new Client({ name: "test", version: "1" })
  await client.connect(transport)
  onTestFinished(() => client.close())
  const ended = new Promise<void>((resolve) => (client.onclose = resolve))
  const call = async (name, args = {}, options = {}) => {
    const reply: any = await client.callTool({ name, arguments: args }, undefined, { timeout: 110_000, ...options })
    return { success: !reply.isError, text: reply.content[0].text, data: reply.structuredContent }
  }
  const edit = (...operations) => call("batch_edit", { operations })
  return { client, call, edit, stateDir, ended, pid: transport.pid! }
}

/** Runs `editset` in `root`, with a state folder that lasts for the test. */
export function commandIn(root, stateDir = scratch()) {
  return (args, input: string | Uint8Array = "", env = {}) =>
    spawnSync(process.execPath, [BIN, ...args], {
      cwd: root,
      input,
      encoding: "utf8",
      maxBuffer: Infinity,
      env: { ...process.env, EDITSET_STATE_DIR: stateDir, ...env }
    })
}
