/** A server that may write starts a language's bundled checkers when one of its files is first read, so that no edit waits for them. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import type { Scope } from "effect/Scope"
import { codeOf, languageFinder, openProject } from "../code/front-ends.ts"
import { graphOf } from "../code/graph.ts"
import { LANGUAGES } from "../code/languages.ts"
import { Progress } from "../model/progress.ts"
import type { PlanServices } from "../plan/planner.ts"
import { SyntaxChecker } from "../syntax/checker.ts"

type OnRead = (root: string, path: string) => Effect.Effect<void>

/** It is told of each file that is read, by its path from the root. */
export const OnRead = Context.Reference<OnRead>("editset/OnRead", { defaultValue: () => () => Effect.void })

/** Idle checkers end, so a read starts them again after this long. */
const AGAIN_AFTER_MS = 60_000

const start = Effect.fnUntraced(function* (root: string, path: string, language: string) {
  yield* (yield* SyntaxChecker).check([{ file: path, text: "" }])
  const project = yield* openProject(root)
  const code = yield* codeOf(project, language)
  yield* code.check([project.fileOf(path)])
  yield* graphOf(code)?.importers([project.fileOf(path)]) ?? Effect.void
  // The first search reads every file, whatever it looks for.
  yield* project.holding([path])
})

export const warmingUp: Effect.Effect<OnRead, never, PlanServices | Scope> = Effect.gen(function* () {
  const languageOf = yield* languageFinder
  const run = yield* FiberMap.makeRuntime<PlanServices, string>()
  const startedAt = new Map<string, number>()
  return (root, path) =>
    Effect.sync(() => {
      const language = languageOf(path) ?? ""
      const key = `${language} ${root}`
      if (!LANGUAGES.get(language)?.isBundled || Date.now() - (startedAt.get(key) ?? 0) < AGAIN_AFTER_MS) return
      startedAt.set(key, Date.now())
      const quiet = Effect.provideService(start(root, path, language), Progress, () => {})
      // The reply goes first.
      run(key, Effect.delay(Effect.catchCause(quiet, Effect.logDebug), 1), { onlyIfMissing: true })
    })
})
