/** The type check of a batch: whether it runs, and how long its reply waits. It never holds the lock. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import { altersFile } from "../code/change.ts"
import { hasChecker, languagesReading } from "../code/checkers.ts"
import { languageFinder } from "../code/front-ends.ts"
import { LANGUAGES } from "../code/languages.ts"
import { groupBy } from "../model/group.ts"
import { isEmpty, type Plan } from "../model/plan.ts"
import { Progress } from "../model/progress.ts"
import type { TypecheckResult } from "../model/result.ts"
import type { PlanServices } from "../plan/planner.ts"
import type { BatchOptions, TypecheckMode } from "./options.ts"

const AUTOMATIC_WAIT_MS = 3000
const PROGRESS_EVERY_MS = 2000

/** The state of a server that reports type errors although no call asks for them. */
interface AutomaticChecks {
  readonly background: FiberSet.FiberSet<void, never>
}

export type Typecheck = Exclude<TypecheckMode, "off"> | AutomaticChecks

/** What a batch does that does not name `typecheck`. */
export const TypecheckDefault = Context.Reference<Typecheck | "off">("editset/TypecheckDefault", {
  defaultValue: () => "off"
})

/** Reports where the project configures a checker. Checks in the background end with the scope. */
export const reportWhereConfigured: Effect.Effect<AutomaticChecks, never, Scope.Scope> = Effect.map(
  FiberSet.make<void, never>(),
  (background) => ({ background })
)

/** The check that a batch's options call for. */
export const typecheckFor = ({ typecheck, lint }: BatchOptions): Effect.Effect<Typecheck | "off"> =>
  TypecheckDefault.useSync((fallback) => typecheck ?? (lint === false ? "off" : fallback))

const loadChecks = Effect.promise(() => import("./type-errors.ts"))

const showProgress = Effect.gen(function* () {
  const progress = yield* Progress
  for (let waited = 0; ; waited += PROGRESS_EVERY_MS) {
    progress(waited === 0 ? "Checking types" : `Checking types (${waited / 1000} s)`)
    yield* Effect.sleep(PROGRESS_EVERY_MS)
  }
})

/** The languages that a plan may concern, and for which the project configures a checker. */
const configuredLanguages = Effect.fnUntraced(function* ({ root, changes, renames }: Plan) {
  const languageOf = yield* languageFinder
  const readers = [
    ...changes
      .filter(altersFile)
      .flatMap(({ path, after }) =>
        languagesReading(path, after.kind === "absent", languageOf).map((language) => ({ language, path }))
      ),
    // What moves may be a folder, of any language's files.
    ...renames.flatMap(({ from, to }) =>
      [...LANGUAGES.keys()].flatMap((language) => [from, `${to}/`].map((path) => ({ language, path })))
    )
  ]
  const languages = yield* Effect.filter([...groupBy(readers, ({ language }) => language)], ([language, own]) =>
    hasChecker(
      root,
      language,
      own.map(({ path }) => path)
    )
  )
  return new Set(languages.map(([language]) => language))
})

/** The errors that a committed plan introduced. An automatic check that had nothing to check says nothing. */
export const checkTypes = Effect.fnUntraced(function* (
  plan: Plan,
  typecheck: Typecheck,
  _: { readonly checkpoint: string | undefined; readonly committedAt: number }
): Effect.fn.Return<TypecheckResult, never, PlanServices> {
  const only = typeof typecheck === "string" ? undefined : yield* configuredLanguages(plan)
  if (only?.size === 0) return {}
  const { findTypeErrors, Tally } = yield* loadChecks
  const tally = new Tally()
  const checking = isEmpty(plan) ? Effect.void : findTypeErrors(plan.root, [plan], only, tally)
  if (typeof typecheck === "string") {
    yield* Effect.raceFirst(checking, showProgress)
    return tally.result()
  }
  const fiber = yield* FiberSet.run(
    typecheck.background,
    Effect.provideService(checking, Progress, () => {})
  )
  const ended = yield* Effect.timeoutOption(Fiber.await(fiber), AUTOMATIC_WAIT_MS)
  return tally.result(
    Option.isSome(ended) ? undefined : 'The checker needed more than 3 s. Pass typecheck: "report" to wait longer.'
  )
})
