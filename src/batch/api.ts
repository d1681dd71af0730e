/** The use cases as the library offers them. Its caller is the host, so `root` may be any directory. */
import * as Effect from "effect/Effect"
import type { StoreServices } from "../commit/store.ts"
import { callDiagnostic, type Refusal } from "../model/diagnostic.ts"
import type { Operation } from "../model/operation.ts"
import type { Plan } from "../model/plan.ts"
import type { BatchResult, CheckResult, RollbackResult } from "../model/result.ts"
import { plan, type PlanServices } from "../plan/planner.ts"
import type { Finder } from "../workspace/finder.ts"
import { openRoot } from "../workspace/roots.ts"
import { apply, type BatchServices, refusedResult } from "./apply.ts"
import { check, checkResultOf } from "./check.ts"
import type { BatchOptions } from "./options.ts"
import { changesOf, resolveRequest } from "./request.ts"
import { invalidCheckpoint, undo } from "./rollback.ts"
import { snapshot } from "./snapshot.ts"
import type { OnConflict } from "./undo-plan.ts"

/** Operations, or the text of a patch. */
export type BatchInput = ReadonlyArray<Operation> | string

/** An operation that takes the place of a draft's, counted from 1, or drops it. */
export type DraftOperation =
  | (Operation & { readonly replaces?: number })
  | { readonly op: "drop"; readonly replaces: number }

type Amendable = ReadonlyArray<DraftOperation> | string
type Options = BatchOptions & { readonly draft?: string | undefined }

const batchOf = (path: string, input: Amendable, options: Options) =>
  resolveRequest(
    { ...options, path, ...(typeof input === "string" ? { patch: input } : { operations: input }) },
    openRoot
  )

/** What a batch would do, as plain data. It only reads, and fails only if `root` is no directory. */
export const planBatch = Effect.fn("planBatch")(function* (
  root: string,
  input: BatchInput,
  { allow = [] }: Pick<BatchOptions, "allow"> = {}
): Effect.fn.Return<Plan, Refusal, PlanServices> {
  return yield* plan(yield* openRoot(root), changesOf({ body: input }), allow)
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
): Effect.fn.Return<BatchResult, never, BatchServices> {
  return yield* Effect.matchEffect(batchOf(root, input, options), {
    onFailure: (refusal) => Effect.succeed(refusedResult([callDiagnostic(refusal)])),
    onSuccess: (batch) => apply(batch, "batchApply")
  })
})

/** Records the paths that a batch would touch, and gives the checkpoint that puts them back as they are now. */
export const createCheckpoint = Effect.fn("createCheckpoint")(function* (
  root: string,
  input: BatchInput
): Effect.fn.Return<string, Refusal, StoreServices | Finder> {
  return yield* snapshot(yield* openRoot(root), changesOf({ body: input }))
})

/** Undoes a checkpoint. */
export const rollback = Effect.fn("rollback")(function* (
  root: string,
  checkpoint: string,
  { on_conflict = "refuse" }: { readonly on_conflict?: OnConflict } = {}
): Effect.fn.Return<RollbackResult, never, StoreServices> {
  return yield* Effect.matchEffect(openRoot(root), {
    onFailure: ({ message }) => Effect.succeed(invalidCheckpoint(message)),
    onSuccess: (real) => undo(real, checkpoint, on_conflict)
  })
})
