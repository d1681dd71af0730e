/** The use cases as the library offers them. Its caller is the host, so `root` may be any directory. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { withNotices } from "../commit/notices.ts"
import { recoverBeforeReading } from "../commit/recovery.ts"
import type { StoreServices } from "../commit/store.ts"
import { argumentDecoder } from "../model/arguments.ts"
import { badArgument, callDiagnostic, type Refusal } from "../model/diagnostic.ts"
import type { Plan } from "../model/plan.ts"
import type { BatchResult, ChangesResult, CheckResult, RollbackResult } from "../model/result.ts"
import type { Operation } from "../operations/all.ts"
import type { PlanServices } from "../plan/planner.ts"
import type { Finder } from "../workspace/finder.ts"
import { requireWritable } from "../workspace/host.ts"
import { openRoot } from "../workspace/roots.ts"
import { apply, type BatchServices, refusedResult } from "./apply.ts"
import { check, checkResultOf } from "./check.ts"
import { BatchOptions } from "./options.ts"
import { changesOf, plan } from "./plan.ts"
import { resolveRequest } from "./request.ts"
import { review, type ReviewOptions } from "./review.ts"
import { invalidCheckpoint, undo } from "./rollback.ts"
import { snapshot } from "./snapshot.ts"
import { ON_CONFLICT, type OnConflict } from "./undo/plan.ts"

/** Operations, or the text of a patch. */
export type BatchInput = ReadonlyArray<Operation> | string

/** An operation that takes the place of a draft's, counted from 1, or drops it. */
export type DraftOperation =
  | (Operation & { readonly replaces?: number })
  | { readonly op: "drop"; readonly replaces: number }

/** A `BatchResult` that narrows on `success`: a failure always has its `error`. */
export type BatchOutcome = BatchResult &
  ({ readonly success: true } | { readonly success: false; readonly error: string })

const outcomeOf = (result: BatchResult): BatchOutcome =>
  result.success ? { ...result, success: true } : { ...result, success: false, error: result.error ?? "" }

/** A `RollbackResult` that narrows on `ok`: a failure always has its `error`. */
export type RollbackOutcome = RollbackResult & ({ readonly ok: true } | { readonly ok: false; readonly error: string })

const rollbackOutcomeOf = (result: RollbackResult): RollbackOutcome =>
  result.ok ? { ...result, ok: true } : { ...result, ok: false, error: result.error ?? "" }

type Amendable = ReadonlyArray<DraftOperation> | string

const Options = Schema.Struct({ ...BatchOptions.fields, draft: Schema.optionalKey(Schema.NonEmptyString) })
type Options = BatchOptions & { readonly draft?: string | undefined }

const RollbackOptions = Schema.Struct({
  and_later: Schema.optionalKey(Schema.Boolean),
  on_conflict: Schema.optionalKey(Schema.Literals(ON_CONFLICT))
})

/** Types do not reach callers in JavaScript, and an ignored option such as `dry_run` would write. */
const optionsDecoder = <A>(schema: Schema.Codec<A, unknown>): ((options: unknown) => Effect.Effect<A, Refusal>) => {
  const decode = argumentDecoder(schema)
  return (options) =>
    Result.match(decode(options), {
      onSuccess: Effect.succeed,
      onFailure: (problems) => {
        const hints = [...new Set(problems.map(({ hint }) => hint))]
          .join(" ")
          .replaceAll("batch_edit_check", "checkBatch")
        return Effect.fail(badArgument(problems.map(({ message }) => message).join(" "), hints))
      }
    })
}

const decodeOptions = optionsDecoder(Options)
const decodeReviewOptions = optionsDecoder(
  Schema.Struct({
    checkpoint: Schema.optionalKey(Schema.NonEmptyString),
    and_later: Schema.optionalKey(Schema.Boolean)
  })
)
const decodeRollbackOptions = optionsDecoder(RollbackOptions)

const requireString = (name: string, value: unknown): Effect.Effect<string, Refusal> =>
  typeof value === "string"
    ? Effect.succeed(value)
    : Effect.fail(badArgument(`${name} must be a string.`, `Pass ${name}.`))

const openGivenRoot = (root: unknown) => Effect.flatMap(requireString("root", root), openRoot)

const requireInput = (input: unknown): Effect.Effect<void, Refusal> =>
  typeof input === "string" || Array.isArray(input)
    ? Effect.void
    : Effect.fail(badArgument("input must be a list of operations, or a patch.", "Put a lone operation in a list."))

const batchOf = Effect.fnUntraced(function* (root: string, input: Amendable = [], options: Options) {
  const path = yield* requireString("root", root)
  yield* requireInput(input)
  const body = typeof input === "string" ? { patch: input } : { operations: input }
  return yield* resolveRequest({ ...(yield* decodeOptions(options)), path, ...body }, openRoot)
})

/** What a batch would do, as plain data. It only reads, and fails only if `root` is no directory or it is misused. */
export const planBatch = Effect.fn("planBatch")(function* (
  root: string,
  input: BatchInput,
  options: Pick<BatchOptions, "allow"> = {}
): Effect.fn.Return<Plan, Refusal, PlanServices> {
  yield* requireInput(input)
  const { allow = [] } = yield* decodeOptions(options)
  return yield* plan(yield* openGivenRoot(root), input, allow)
})

/** Every problem of a batch, its diff, and a draft that `batchApply` can take. */
export const checkBatch = Effect.fn("checkBatch")(function* (
  root: string,
  input: Amendable,
  options: Pick<Options, "allow" | "draft"> = {}
): Effect.fn.Return<CheckResult, never, PlanServices | StoreServices> {
  return yield* Effect.matchEffect(batchOf(root, input, options), {
    onFailure: (refusal) => Effect.succeed(checkResultOf([callDiagnostic(refusal)])),
    onSuccess: check
  })
})

/** Applies a batch wholly or not at all. A refusal is a result with `success: false`; an interruption undoes it. */
export const batchApply = Effect.fn("batchApply")(function* (
  root: string,
  input: Amendable,
  options: Options = {}
): Effect.fn.Return<BatchOutcome, never, BatchServices> {
  const result = yield* Effect.matchEffect(Effect.andThen(requireWritable, batchOf(root, input, options)), {
    onFailure: (refusal) => Effect.succeed(refusedResult([callDiagnostic(refusal)])),
    onSuccess: (batch) => apply(batch, "batchApply")
  })
  return outcomeOf(result)
})

/** Records the paths that a batch would touch, and gives the checkpoint that puts them back as they are now. */
export const createCheckpoint = Effect.fn("createCheckpoint")(function* (
  root: string,
  input: BatchInput
): Effect.fn.Return<string, Refusal, StoreServices | Finder> {
  yield* requireWritable
  yield* requireInput(input)
  const opened = yield* openGivenRoot(root)
  return yield* snapshot(opened, yield* changesOf(input))
})

/** The net diff of a checkpoint, or else of all that these Layers have changed. It fails on an unknown checkpoint. */
export const showChanges = Effect.fn("showChanges")(function* (
  root: string,
  options: ReviewOptions = {}
): Effect.fn.Return<ChangesResult, Refusal, StoreServices> {
  const asked = yield* decodeReviewOptions(options)
  const opened = yield* openGivenRoot(root)
  const { notices = [], ...result } = yield* withNotices(
    Effect.andThen(recoverBeforeReading(opened), review(opened, asked))
  )
  return { ...result, notes: [...notices, ...result.notes] }
})

/** Undoes a checkpoint. A refusal, such as a file that has changed since, is a result with `ok: false`. */
export const rollback = Effect.fn("rollback")(
  function* (
    root: string,
    checkpoint: string,
    options: { readonly on_conflict?: OnConflict; readonly and_later?: boolean } = {}
  ): Effect.fn.Return<RollbackResult, Refusal, StoreServices> {
    const { on_conflict = "refuse", and_later } = yield* decodeRollbackOptions(options)
    const id = yield* requireString("checkpoint", checkpoint)
    yield* requireWritable
    return yield* undo(yield* openGivenRoot(root), id, on_conflict, { andLater: and_later })
  },
  // That editset is read-only says nothing against the checkpoint.
  Effect.catch(({ code, message }): Effect.Effect<RollbackResult> =>
    Effect.succeed({ ...invalidCheckpoint(message), valid: code === "FILE_READ_ONLY" })
  ),
  Effect.map(rollbackOutcomeOf)
)
