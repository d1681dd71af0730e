/** The bundled TypeScript compiler as a process that answers its API. It loads no plug-ins, and writes nothing. */
import { createRequire } from "node:module"
import { dirname, join } from "node:path"
import * as Schema from "effect/Schema"
import { API } from "typescript/async"
import { Connection, unavailable } from "../../node/lsp/connection.ts"

export const NAME = "TypeScript's compiler"

export const findCompiler = (): string => {
  const { platform, arch } = process
  try {
    // The platform package is a dependency of typescript, so strict installers let only that package see it.
    const owner = createRequire(import.meta.url).resolve("typescript/package.json")
    const manifest = createRequire(owner).resolve(`@typescript/typescript-${platform}-${arch}/package.json`)
    return join(dirname(manifest), "lib", platform === "win32" ? "tsc.exe" : "tsc")
  } catch (cause) {
    const remedy = "Install editset with its optional dependencies."
    throw unavailable(`TypeScript has no binary for ${platform} ${arch} here. ${remedy}`, cause)
  }
}

const isBinary = Schema.is(Schema.Struct({ data: Schema.String }))

const answered = <A>(value: A) => ({ value, bytesSent: 0, bytesReceived: 0 })

/** The API would start a process of its own, with no deadline and nothing to end it if this one is killed. */
export const startCompiler = (
  top: string,
  deadlineMs: number
): { readonly connection: Connection; readonly api: API } => {
  const command = findCompiler()
  // The project's top need not exist on this disk.
  const launch = { command, args: ["--api", "--async", "--cwd", top], cwd: dirname(command) }
  const connection = new Connection(NAME, top, launch, deadlineMs)
  const ask = (method: string, payload: string): Promise<unknown> =>
    connection.request(method, JSON.parse(payload || "null") ?? {})
  const api = new API({
    transport: {
      request: async (method, payload) => answered(JSON.stringify(await ask(method, payload)) ?? ""),
      requestBinary: async (method, payload) => {
        const answer = await ask(method, Buffer.from(payload).toString())
        return answered(new Uint8Array(Buffer.from(isBinary(answer) ? answer.data : "", "base64")))
      },
      close: () => {}
    }
  })
  return { connection, api }
}
