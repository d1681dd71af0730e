/** A server that the host declared. All that is known of it is what the protocol says. */
import { setTimeout } from "node:timers/promises"
import type { Adapter, Readiness } from "../adapter.ts"
import type { Connection } from "../connection.ts"
import { extensionOf, extensionsIn } from "../languages.ts"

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

/** `language` is its list of extensions. */
export const declaredServer = (language: string, command: string): Adapter => {
  const extensions = extensionsIn(language)
  return {
    name: `The language server ${JSON.stringify(command)}`,
    watches: (file) => extensions.includes(extensionOf(file)),
    languageId: (extension) => LANGUAGE_IDS[extension] ?? extension,
    setUp: () => ({ launch: { command, args: [], shell: true }, observe })
  }
}
