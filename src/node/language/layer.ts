/** `LanguageServer` on this machine's servers. */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { LanguageServer } from "../../language/server.ts"
import { BUILT_IN, extensionOf, extensionsIn } from "./languages.ts"
import type { Pool, PoolLimits } from "./pool.ts"

/** Which language servers may start, and their limits. */
export interface LanguageServerOptions {
  /** With false, only the bundled servers start: TypeScript's and Pyright. Default true. */
  readonly commands?: boolean | undefined
  /** More servers, as command lines under their extensions: `{ "c,h": "clangd" }`. They replace built-in ones. */
  readonly languageServers?: Readonly<Record<string, string>> | undefined
  /** By default a server stops after five idle minutes, is given two to load or answer, and is one of at most four. */
  readonly languageServerLimits?: Partial<PoolLimits> | undefined
}

/** Provides `LanguageServer`. A server starts on first use, and ends when idle or with the layer. */
export const layerLanguageServer = (options: LanguageServerOptions = {}): Layer.Layer<LanguageServer> =>
  Layer.effect(
    LanguageServer,
    Effect.gen(function* () {
      const { commands = true, languageServers = {}, languageServerLimits } = options
      const languages = new Map<string, string>()
      const declared = new Map<string, string>()
      for (const [language, extensions] of Object.entries(BUILT_IN)) {
        for (const extension of extensions) languages.set(extension, language)
      }
      for (const [list, command] of Object.entries(languageServers)) {
        // The dot keeps the name apart from the built-in ones.
        const language = `.${list}`
        declared.set(language, command)
        for (const extension of extensionsIn(list)) {
          if (commands || !languages.has(extension)) languages.set(extension, language)
        }
      }

      let pool: Pool | undefined
      yield* Effect.addFinalizer(() => Effect.sync(() => pool?.stopAll()))
      return LanguageServer.of({
        languageOf: (file) => languages.get(extensionOf(file)),
        session: Effect.fnUntraced(function* (root, language) {
          const { makePool } = yield* Effect.promise(() => import("./pool.ts"))
          pool ??= makePool({ commands, declared, limits: languageServerLimits })
          return yield* pool.session(root, language)
        })
      })
    })
  )
