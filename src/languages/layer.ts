/** `LanguageServer` on this machine's compilers and language servers. Each front end is loaded when it is first needed. */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as RcMap from "effect/RcMap"
import { LanguageServerError } from "../code/code.ts"
import { findEdge } from "../code/edge.ts"
import { LanguageServer } from "../code/front-ends.ts"
import { builtInLanguageOf, languageSetBy } from "../code/languages.ts"
import { Project } from "../code/project.ts"
import { Recent } from "../model/recent.ts"
import { makeServers, type PoolLimits } from "../node/lsp/pool.ts"
import { ProjectIndex } from "../node/project-index.ts"
import type { MakeFrontEnd } from "./front-end.ts"

/** Which language servers may start, and their limits. */
export interface LanguageServerOptions {
  /** With false, only the bundled servers start: TypeScript's and Pyright. Default true. */
  readonly commands?: boolean | undefined
  /** More servers, as command lines under their extensions: `{ "c,h": "clangd" }`. They replace built-in ones. */
  readonly languageServers?: Readonly<Record<string, string>> | undefined
  /** By default a server stops after five idle minutes, is given two to load or answer, and is one of at most four. */
  readonly languageServerLimits?: Partial<PoolLimits> | undefined
}

const BUILT_IN = new Map<string, () => Promise<MakeFrontEnd>>([
  ["typescript", async () => (await import("./typescript/front-end.ts")).typescript],
  ["python", async () => (await import("./python/front-end.ts")).python],
  ["go", async () => (await import("./go/front-end.ts")).go],
  ["rust", async () => (await import("./rust/front-end.ts")).rust]
])

/** How many projects' listings are kept. */
const MAX_INDEXES = 8

const extensionOf = (file: string): string => /\.([^./\\]+)$/.exec(file)?.[1]?.toLowerCase() ?? ""

/** The extensions in a list such as "c,h" or ".c, .h". */
const extensionsIn = (list: string): Array<string> =>
  list.split(",").map((extension) => extension.trim().replace(/^\./, "").toLowerCase())

const make = Effect.fnUntraced(function* (options: LanguageServerOptions) {
  const { commands = true, languageServers = {} } = options
  const loaders = new Map(BUILT_IN)
  const declared = new Map<string, string>()
  for (const [list, command] of Object.entries(languageServers)) {
    // The dot keeps the name apart from the built-in ones.
    const language = `.${list}`
    loaders.set(language, async () => (await import("./declared.ts")).declaredServer(language, command))
    for (const extension of extensionsIn(list)) {
      if (commands || builtInLanguageOf(`.${extension}`) === undefined) declared.set(extension, language)
    }
  }
  const languageOf =
    declared.size === 0
      ? builtInLanguageOf
      : (file: string): string | undefined => declared.get(extensionOf(file)) ?? builtInLanguageOf(file)

  const servers = makeServers(options.languageServerLimits)
  const frontEnds = yield* RcMap.make({
    idleTimeToLive: Infinity,
    lookup: Effect.fnUntraced(function* (language: string) {
      const load = loaders.get(language)
      const message = `There is no language server for ${language}.`
      if (load === undefined) return yield* new LanguageServerError({ reason: "unavailable", message })
      const makeFrontEnd = yield* Effect.promise(load)
      return yield* makeFrontEnd({ servers, commands, isSource: (file) => languageOf(file) === language })
    })
  })

  const indexes = new Recent<string, ProjectIndex>(MAX_INDEXES)
  const isRead = (file: string): boolean => (languageOf(file) ?? languageSetBy(file)) !== undefined
  return LanguageServer.of({
    languageOf,
    frontEnd: (language) => Effect.scoped(RcMap.get(frontEnds, language)),
    project: Effect.fnUntraced(function* (root) {
      const { top, ...place } = yield* findEdge(root)
      const index = indexes.keep(top, indexes.get(top) ?? new ProjectIndex(top, isRead))
      return new Project(yield* index.list, place)
    })
  })
})

/** Provides `LanguageServer`. A server starts on first use, and ends when idle or with the layer. */
export const layerLanguageServer = (options: LanguageServerOptions = {}): Layer.Layer<LanguageServer> =>
  Layer.effect(LanguageServer, make(options))
