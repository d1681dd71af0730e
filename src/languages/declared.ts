/** A server that the host declared. All that is known of it is what the protocol says. */
import { extname } from "node:path"
import { setTimeout } from "node:timers/promises"
import * as Effect from "effect/Effect"
import type { FrontEnd } from "../code/front-ends.ts"
import type { Readiness } from "../node/lsp/client.ts"
import type { Connection } from "../node/lsp/connection.ts"
import type { MakeFrontEnd } from "./front-end.ts"
import { makeServe, serverCode } from "./language-server.ts"

/** How long a server is given to announce that it is indexing. */
const GRACE_MS = 500
const POLL_MS = 50

/** The protocol's names, where they differ from the extension. */
const LANGUAGE_IDS: Readonly<Record<string, string>> = {
  cc: "cpp",
  cs: "csharp",
  cxx: "cpp",
  ex: "elixir",
  h: "c",
  hpp: "cpp",
  hs: "haskell",
  js: "javascript",
  jsx: "javascriptreact",
  kt: "kotlin",
  py: "python",
  rb: "ruby",
  rs: "rust",
  sh: "shellscript",
  ts: "typescript",
  tsx: "typescriptreact"
}

/** It is taken as ready when it reports no work in progress. */
const observe = (connection: Connection): Readiness => {
  const working = new Set<unknown>()
  let grace: Promise<void> | undefined
  connection.rpc.onUnhandledProgress(({ token, value }: { token: unknown; value?: { kind?: string } }) => {
    if (value?.kind === "begin") working.add(token)
    if (value?.kind === "end") working.delete(token)
  })
  return {
    changed: () => (grace = undefined),
    ready: async () => {
      await (grace ??= setTimeout(GRACE_MS))
      while (working.size > 0 && !connection.hasEnded) await setTimeout(POLL_MS, undefined, { ref: false })
    }
  }
}

export const declaredServer = (language: string, command: string): MakeFrontEnd =>
  Effect.fnUntraced(function* (settings) {
    const languageId = (file: string): string | undefined => {
      const extension = extname(file).slice(1).toLowerCase()
      return settings.isSource(file) ? (LANGUAGE_IDS[extension] ?? extension) : undefined
    }
    const setup = Effect.succeed({ launch: { command, args: [], shell: true }, languageId, observe })
    const serve = yield* makeServe(settings, `The language server ${JSON.stringify(command)}`, () => setup)
    const of: FrontEnd = (project) => ({ ...serverCode(project, language, settings, serve), of })
    return of
  })
