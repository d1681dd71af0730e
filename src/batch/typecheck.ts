/** The type check of a batch: whether it runs, and how long its reply waits. It never holds the lock. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import type * as Scope from "effect/Scope"
import { altersFile } from "../code/change.ts"
import { hasChecker, languagesReading } from "../code/checkers.ts"
import { languageFinder } from "../code/front-ends.ts"
import { LANGUAGES } from "../code/languages.ts"
import type { StoreServices } from "../commit/store.ts"
import { groupBy } from "../model/group.ts"
import { isEmpty, type Plan } from "../model/plan.ts"
import { Progress, reporting } from "../model/progress.ts"
import type { TypecheckResult } from "../model/result.ts"
import type { PlanServices } from "../plan/planner.ts"
import { isCode } from "../model/file-kinds.ts"
import type { AutomaticChecks, Committed } from "./automatic-check.ts"
import type { BatchOptions, TypecheckMode } from "./options.ts"

export type Typecheck = Exclude<TypecheckMode, "off"> | AutomaticChecks

/** What a batch does that does not name `typecheck`. */
export const TypecheckDefault = Context.Reference<Typecheck | "off">("editset/TypecheckDefault", {
  defaultValue: () => "off"
})

/** Reports where the project configures a checker. Checks in the background end with the scope. */
export const reportWhereConfigured: Effect.Effect<AutomaticChecks, never, Scope.Scope> = Effect.map(
  FiberSet.make<void, never>(),
  (background) => ({ background, owed: new Map(), toldGaps: new Set() })
)

/** The check that a batch's options call for. */
export const typecheckFor = ({ typecheck, lint }: BatchOptions): Effect.Effect<Typecheck | "off"> =>
  TypecheckDefault.useSync((fallback) => typecheck ?? (lint === false ? "off" : fallback))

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

/** Whether a plan that concerns no configured checker leaves all code alone, in a project that does have one. */
const sparesCheckedCode = Effect.fnUntraced(function* ({ root, changes }: Plan) {
  const languageOf = yield* languageFinder
  const paths = changes.filter(altersFile).map(({ path }) => path)
  if (paths.some((path) => isCode(path) || languageOf(path) !== undefined)) return false
  for (const language of LANGUAGES.keys()) if (yield* hasChecker(root, language, paths)) return true
  return false
})

/** The errors that a committed plan introduced. An automatic check says nothing where no checker is configured. */
export const checkTypes = Effect.fnUntraced(function* (
  typecheck: Typecheck,
  { checkpoint, ...batch }: Omit<Committed, "checkpoint"> & { readonly checkpoint: string | undefined }
): Effect.fn.Return<TypecheckResult & { readonly checks_pending?: true }, never, PlanServices | StoreServices> {
  const { plan, linting } = batch
  if (typeof typecheck === "string") {
    const { findTypeErrors, Tally } = yield* Effect.promise(() => import("./type-errors.ts"))
    if (linting) yield* linting
    yield* Progress.useSync((progress) => progress("Checking types"))
    const tally = new Tally()
    if (!isEmpty(plan)) yield* reporting("Checking types", findTypeErrors(plan.root, { plans: [plan] }, tally))
    return tally.result()
  }
  const languages = yield* configuredLanguages(plan)
  if (checkpoint === undefined) return {}
  if (languages.size === 0) return (yield* sparesCheckedCode(plan)) ? { typecheck: "clean", type_errors: [] } : {}
  const { checkNearestFirst } = yield* Effect.promise(() => import("./automatic-check.ts"))
  return yield* checkNearestFirst(typecheck, languages, { ...batch, checkpoint })
})
