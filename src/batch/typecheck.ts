/** The type check of a batch: whether it runs, how long it may take, and what its result says. It never holds the lock. */
import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import * as Result from "effect/Result"
import * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import type { StoreServices } from "../commit/store.ts"
import { hasChecker } from "../language/typecheck/checkers.ts"
import { pathsOf, touchedCode, type TouchedCode } from "../language/typecheck/touched.ts"
import type { Baseline, Checked } from "../language/typecheck/check.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { byPath, type Plan } from "../model/plan.ts"
import { Progress } from "../model/progress.ts"
import type { TypecheckResult } from "../model/result.ts"
import type { Changes } from "../plan/edits.ts"
import type { PlanServices } from "../plan/planner.ts"
import { clip } from "../text/display/clip.ts"
import type { BatchOptions, TypecheckMode } from "./options.ts"
import { resume, setAside, type WaitingPlan } from "./waiting-plan.ts"

/** How long a batch waits for types in all, when nobody asked for the check and when somebody did. */
const AUTOMATIC_WAIT_MS = 3000
const REQUESTED_WAIT_MS = 120_000
const PROGRESS_EVERY_MS = 2000

/** The state of a server that reports type errors although no call asks for them. */
interface AutomaticChecks {
  /** The roots whose edits do not wait, because their last check was too slow. */
  readonly slow: Set<string>
  /** The roots that have ever missed. A first miss is put down to loading. */
  readonly missed: Set<string>
  readonly background: FiberMap.FiberMap<string>
}

/** What a batch does that does not name `typecheck`. */
export const TypecheckDefault = Context.Reference<TypecheckMode | AutomaticChecks>("editset/TypecheckDefault", {
  defaultValue: () => "off"
})

/** Reports where the project configures a checker. Checks in the background end with the scope. */
export const reportWhereConfigured: Effect.Effect<AutomaticChecks, never, Scope.Scope> = Effect.map(
  FiberMap.make<string>(),
  (background) => ({ slow: new Set(), missed: new Set(), background })
)

const loadChecks = Effect.promise(() => import("../language/typecheck/check.ts"))

/** Checked batches of one root take turns, so that none is blamed for the errors of another. */
const turns = new Map<string, Semaphore.Semaphore>()

const takeTurn = (root: string): Effect.Effect<unknown, never, Scope.Scope> => {
  const turn = turns.get(root) ?? Semaphore.makeUnsafe(1)
  turns.set(root, turn)
  return Effect.acquireRelease(turn.take(1), () => turn.release(1), { interruptible: true })
}

const showProgress = Effect.gen(function* () {
  const progress = yield* Progress
  for (let waited = 0; ; waited += PROGRESS_EVERY_MS) {
    progress(waited === 0 ? "Checking types" : `Checking types (${waited / 1000} s)`)
    yield* Effect.sleep(PROGRESS_EVERY_MS)
  }
})

const resultOf = (checks: ReadonlyArray<Checked>): TypecheckResult => {
  const errors = checks.flatMap((checked) => checked.errors)
  const gaps = [...new Set(checks.flatMap((checked) => checked.gaps))]
  return {
    typecheck: errors.length > 0 ? "errors" : gaps.length > 0 ? "no_verdict" : "clean",
    type_errors: errors.sort((a, b) => byPath(a.file, b.file) || a.line - b.line || a.column - b.column),
    ...(gaps.length > 0 && { typecheck_note: gaps.join(" ") })
  }
}

/** Why a step of the check gave no answer. The message is a sentence for the reply. */
class NoVerdict extends Data.TaggedError("NoVerdict")<{ readonly message: string; readonly cause?: unknown }> {}

const unchecked = ({ message }: Pick<NoVerdict, "message">): Checked => ({ errors: [], gaps: [message] })

const allPaths = (touched: ReadonlyArray<TouchedCode>): string =>
  touched.flatMap((code) => [...pathsOf(code), ...code.settings, ...code.data]).join("\0")

/** The check of one batch. Its steps are called in the order in which they stand here. */
export class Typecheck {
  readonly isRequired: boolean
  readonly #root: string
  readonly #automatic: AutomaticChecks | undefined
  readonly #waitMs: number
  #waitedMs = 0
  #touched: ReadonlyArray<TouchedCode> = []
  #waiting: WaitingPlan | undefined
  #baselines: Array<Result.Result<Baseline, NoVerdict>> | undefined

  constructor(root: string, mode: "report" | "require" | AutomaticChecks) {
    this.isRequired = mode === "require"
    this.#root = root
    this.#automatic = typeof mode === "string" ? undefined : mode
    this.#waitMs = this.#automatic ? AUTOMATIC_WAIT_MS : REQUESTED_WAIT_MS
  }

  /** The plan for which the baseline was taken, if it still holds. */
  earlierPlan(): Effect.Effect<Plan | undefined, Refusal, StoreServices> {
    return Effect.suspend(() => resume(this.#waiting))
  }

  /** Sees the plan that is about to be committed, and says whether the lock must be given up for a baseline first. */
  needsBaseline(plan: Plan, changes: Changes): Effect.Effect<boolean, Refusal, PlanServices | StoreServices> {
    return Effect.gen({ self: this }, function* () {
      if (plan === this.#waiting?.plan) return false
      // Most JSON files are imported by nothing, so an edit of those alone is checked only on request.
      const touched = yield* Effect.filter(yield* touchedCode(plan), (code) =>
        this.#automatic
          ? hasChecker(this.#root, code.language ?? "", [...pathsOf(code), ...code.settings])
          : Effect.succeed(true)
      )
      if (this.#baselines === undefined) {
        this.#touched = touched
        if (touched.length === 0 || this.#automatic?.slow.has(this.#root)) return false
        this.#waiting = yield* setAside(plan, changes)
        return true
      }
      if (allPaths(touched) !== allPaths(this.#touched)) {
        this.#baselines = [Result.fail(new NoVerdict({ message: "The files changed meanwhile." }))]
      }
      return false
    })
  }

  /** Runs a step in the time that is left. Whatever stops it becomes the reason why there is no verdict. */
  #attempt<A, R>(
    step: Effect.Effect<A, { readonly message: string }, R>
  ): Effect.Effect<Result.Result<A, NoVerdict>, never, R> {
    return Effect.gen({ self: this }, function* () {
      const advice = this.#automatic ? ' Pass typecheck: "report" to wait longer.' : ""
      const late = Result.fail(
        new NoVerdict({ message: `The checker needed more than ${this.#waitMs / 1000} s.${advice}` })
      )
      if (this.#waitedMs >= this.#waitMs) return late
      const start = yield* Clock.currentTimeMillis
      const outcome = yield* step.pipe(
        Effect.mapError((cause) => new NoVerdict({ message: cause.message, cause })),
        Effect.catchDefect((defect) =>
          Effect.andThen(
            Effect.logError("The type check crashed.", Cause.die(defect)),
            Effect.fail(
              new NoVerdict({ message: `The type check crashed: ${clip(String(defect), 300)}`, cause: defect })
            )
          )
        ),
        Effect.result,
        Effect.raceFirst(this.#automatic ? Effect.never : showProgress),
        Effect.timeoutOrElse({ duration: this.#waitMs - this.#waitedMs, orElse: () => Effect.succeed(late) })
      )
      this.#waitedMs += outcome === late ? Infinity : (yield* Clock.currentTimeMillis) - start
      return outcome
    })
  }

  /** The batch has its turn until the scope closes. */
  takeBaseline(): Effect.Effect<void, never, PlanServices | Scope.Scope> {
    return Effect.gen({ self: this }, function* () {
      const { takeBaseline } = yield* loadChecks
      yield* this.#attempt(takeTurn(this.#root))
      this.#baselines = yield* Effect.forEach(this.#touched, (code) => this.#attempt(takeBaseline(this.#root, code)))
    })
  }

  /** Loads the servers and then times a check, with nobody waiting. If that is in time, edits wait again. */
  #catchUp(
    { slow, missed, background }: AutomaticChecks,
    hasMissed: boolean
  ): Effect.Effect<void, never, PlanServices> {
    const root = this.#root
    // The rest of a check that was cut short says little about a whole one.
    const isTrial = !hasMissed || !missed.has(root)
    missed.add(root)
    slow.add(root)
    const work = Effect.gen({ self: this }, function* () {
      const { warmUp } = yield* loadChecks
      const run = (withDependants: boolean) =>
        Effect.forEach(this.#touched, (code) =>
          Effect.catch(warmUp(root, code, withDependants), (error) => Effect.logDebug(error))
        )
      yield* run(false)
      // A batch checks twice.
      yield* Effect.timeout(run(true), AUTOMATIC_WAIT_MS / 2)
      if (isTrial) slow.delete(root)
    })
    const quiet = Effect.provideService(Effect.catchCause(work, Effect.logDebug), Progress, () => {})
    return Effect.asVoid(FiberMap.run(background, root, quiet, { onlyIfMissing: true }))
  }

  /** The errors that the committed batch introduced. An automatic check that had nothing to check says nothing. */
  finish(): Effect.Effect<TypecheckResult, never, PlanServices> {
    return Effect.gen({ self: this }, function* () {
      if (this.#touched.length === 0) return this.#automatic ? {} : resultOf([])
      if (this.#automatic && this.#baselines === undefined) {
        yield* this.#catchUp(this.#automatic, false)
        return resultOf([unchecked({ message: 'Too slow; typecheck: "report" waits.' })])
      }
      const { checkAgainst } = yield* loadChecks
      const checks = yield* Effect.forEach(this.#baselines ?? [], (baseline) =>
        Result.isFailure(baseline)
          ? Effect.succeed(unchecked(baseline.failure))
          : Effect.map(this.#attempt(checkAgainst(baseline.success)), Result.getOrElse(unchecked))
      )
      if (this.#automatic && this.#waitedMs >= this.#waitMs) yield* this.#catchUp(this.#automatic, true)
      const fallback = yield* TypecheckDefault
      if (typeof fallback !== "string" && this.#waitedMs < AUTOMATIC_WAIT_MS) fallback.slow.delete(this.#root)
      return resultOf(checks)
    })
  }
}

/** The check that a batch's options call for, if any. */
export const typecheckFor = (root: string, { typecheck, lint }: BatchOptions): Effect.Effect<Typecheck | undefined> =>
  TypecheckDefault.useSync((fallback) => {
    const mode = typecheck ?? (lint === false ? "off" : fallback)
    return mode === "off" ? undefined : new Typecheck(root, mode)
  })
