/** Applying a batch: plan, commit under the lock, and then lint, check types and verify outside it. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import { notifyIfUnread, withNotices } from "../commit/notices.ts"
import type { StoreServices } from "../commit/store.ts"
import { commit, type CommitFailed } from "../commit/transaction.ts"
import { plainly, type Provisional, provisionally } from "../commit/turn.ts"
import { asPreviewed } from "../guards/previewed.ts"
import type { Linter } from "../lint/linter.ts"
import { callDiagnostic, type Diagnostic, isError, type Refusal } from "../model/diagnostic.ts"
import { isEmpty, type Plan } from "../model/plan.ts"
import { type BatchResult, type FileOutcome, preflightOf, type TypecheckResult } from "../model/result.ts"
import type { PlanServices } from "../plan/planner.ts"
import { counted } from "../text/display/clip.ts"
import { withSparseNote, withWrittenRoot } from "../workspace/git.ts"
import { withCurrentPlan } from "./current-plan.ts"
import { type Batch, requireUnspent, saveDraft, spendDraft } from "./drafts.ts"
import { lintBatch } from "./lint.ts"
import { type Body, changesOf, planOnProject } from "./plan.ts"
import { takeBack, takeBackCancelled } from "./rollback.ts"
import type { Shell } from "./shell.ts"
import { checkTypes, type Typecheck, typecheckFor } from "./typecheck.ts"
import { commandFor, runVerify } from "./verify.ts"

/** Every service that a batch needs. `layer` of `editset/node` provides them all. */
export type BatchServices = PlanServices | StoreServices | Linter | Shell

/** A batch that was not sent as operations or a patch, and so has no draft. */
export type Job = Omit<Batch, "body"> & { readonly body: Body }

const summaryOf = (files: ReadonlyArray<FileOutcome>): BatchResult["summary"] => {
  const count = (wanted: FileOutcome["action"]): number => files.filter(({ action }) => action === wanted).length
  const rewritten = count("rewritten")
  const moved = count("moved")
  const always = { modified: count("modified"), created: count("created"), deleted: count("deleted") }
  return { ...always, ...(rewritten > 0 && { rewritten }), ...(moved > 0 && { moved }) }
}

/** The result of a batch that left the tree as it was. */
export const refusedResult = (diagnostics: ReadonlyArray<Diagnostic>, details?: Plan["details"]): BatchResult => {
  const errors = diagnostics.filter(isError)
  const more = errors.length > 1 ? ` (and ${counted(errors.length - 1, "more error")})` : ""
  return {
    success: false,
    error: `${errors[0]?.code}: ${errors[0]?.message.split("\n")[0]}${more}`,
    applied: 0,
    summary: summaryOf([]),
    files: [],
    details: details ?? errors.map(({ file, message }) => ({ file, error: message })),
    preflight: preflightOf(diagnostics),
    rollback_failed: false
  }
}

const appliedResult = (
  { applied, files, diagnostics, notes, leftovers }: Plan,
  checkpoint: string | undefined
): BatchResult => ({
  success: true,
  ...(checkpoint !== undefined && { checkpoint }),
  applied,
  summary: summaryOf(files),
  files,
  details: [],
  ...(notes && { notes }),
  ...(leftovers && { leftovers }),
  preflight: preflightOf(diagnostics),
  rollback_failed: false
})

/** What one run of a batch carries from step to step. */
interface Run {
  readonly tool: string
  readonly typecheck: Typecheck | "off"
  /** Set if the batch stands only once it has passed a check. */
  readonly provisional: Provisional | undefined
  readonly onCommitted: (checkpoint: string) => void
}

/** Commits a plan that has no errors. The caller holds the lock. */
const write = Effect.fnUntraced(function* (
  planned: Plan,
  drafts: Job["drafts"],
  { tool, provisional, onCommitted }: Run
): Effect.fn.Return<{ readonly planned: Plan; readonly result: BatchResult }, Refusal, PlanServices | StoreServices> {
  if (drafts[0] !== undefined) yield* requireUnspent(drafts[0])
  if (planned.diagnostics.some(isError)) return { planned, result: refusedResult(planned.diagnostics, planned.details) }
  const committing: Effect.Effect<string | undefined, CommitFailed | Refusal, StoreServices> = isEmpty(planned)
    ? Effect.undefined
    : commit(planned, { tool, id: provisional?.id }, { onCommitted })
  const result = yield* committing.pipe(
    Effect.map((checkpoint) => appliedResult(planned, checkpoint)),
    Effect.catchTag("CommitFailed", ({ message, pending }) => {
      const failure = callDiagnostic({ code: "IO_ERROR", message, hint: "Remove the cause and try again." })
      const left = pending !== undefined && { checkpoint: pending, rollback_failed: true }
      return Effect.succeed({ ...refusedResult([failure, ...planned.diagnostics]), ...left })
    })
  )
  if (result.success) yield* Effect.forEach(drafts, spendDraft)
  return { planned, result }
})

/** Takes back a batch that failed a check. `failed` says how, without a full stop. */
const undone = Effect.fnUntraced(function* (root: string, result: BatchResult, failed: string) {
  const undo = result.checkpoint === undefined ? undefined : yield* takeBack(root, result.checkpoint)
  if (undo?.ok === false) {
    const error = `${failed}, and the batch could not be undone: ${undo.error}`
    return { ...result, success: false, error, rollback_failed: true }
  }
  return { ...refusedResult(result.preflight.diagnostics), error: `${failed}, so the batch was undone.` }
})

const typechecked = Effect.fnUntraced(function* (
  root: string,
  typecheck: Run["typecheck"],
  result: BatchResult,
  outcome: TypecheckResult
) {
  if (typecheck !== "require" || outcome.typecheck === "clean") return { ...result, ...outcome }
  const count = outcome.type_errors?.length ?? 0
  const failed = count > 0 ? `typecheck found ${counted(count, "new error")}` : "typecheck gave no verdict"
  return { ...(yield* undone(root, result, failed)), ...outcome }
})

const verified = Effect.fnUntraced(function* (root: string, name: string, command: string, result: BatchResult) {
  const { passed, ...outcome } = yield* runVerify(root, command)
  if (passed) return { ...result, verify: { ...outcome, rolled_back: false } }
  const failed = `verify "${name}" ${outcome.timed_out ? "timed out" : `failed (exit ${outcome.exit_code})`}`
  const after = yield* undone(root, result, failed)
  return { ...after, verify: { ...outcome, rolled_back: !after.rollback_failed } }
})

/** Writes a batch, lints it and checks its types. */
const edit = Effect.fnUntraced(function* (job: Job, run: Run) {
  const { root, body, options, drafts, previewed } = job
  const changes = yield* changesOf(body, options.allow)
  const planning = planOnProject(root, changes, options.allow, previewed ? [asPreviewed(previewed, changes)] : [])
  const { planned, result: written } = yield* withCurrentPlan(root, changes, planning, (plan) =>
    write(plan, drafts, run)
  )
  const committedAt = yield* Clock.currentTimeMillis
  const { success, checkpoint } = written
  if (!success) return written
  const isLinted = checkpoint !== undefined && options.lint !== false
  const lint = isLinted
    ? yield* Effect.forkChild(lintBatch(planned, checkpoint, options), { startImmediately: true })
    : undefined
  const linting = lint && Fiber.join(lint)
  const checking = Effect.gen(function* () {
    const committed = { plan: planned, checkpoint, committedAt, linting }
    const outcome = run.typecheck === "off" ? {} : yield* checkTypes(run.typecheck, committed)
    return yield* typechecked(root, run.typecheck, { ...written, ...(linting && (yield* linting)) }, outcome)
  })
  // Lint must have ended before a cancelled batch is undone.
  return yield* lint ? Effect.onInterrupt(checking, () => Fiber.interrupt(lint)) : checking
})

/** Lets a provisional batch stand. If that cannot be recorded, recovery would take it back later, so it is undone now. */
const confirmed = (root: string, { confirm }: Provisional, result: BatchResult) =>
  Effect.matchEffect(confirm, {
    onSuccess: () => Effect.succeed(result),
    onFailure: (cause) =>
      Effect.andThen(
        Effect.logError(cause.message),
        undone(root, result, "The state folder could not record that the batch passed")
      )
  })

const editAndVerify = Effect.fnUntraced(function* (job: Job, run: Run) {
  const { root, options } = job
  const verify =
    options.verify === undefined ? undefined : { name: options.verify, command: yield* commandFor(options.verify) }
  const edited = yield* edit(job, run)
  const result = verify && edited.success ? yield* verified(root, verify.name, verify.command, edited) : edited
  return run.provisional && result.success ? yield* confirmed(root, run.provisional, result) : result
})

const refusedFor = (refusal: Refusal): Effect.Effect<BatchResult> =>
  Effect.succeed(refusedResult([callDiagnostic(refusal)]))

/** Applies a batch whose turn has come. */
const applyInTurn = (job: Job, run: Omit<Run, "onCommitted">): Effect.Effect<BatchResult, never, BatchServices> =>
  Effect.suspend(() => {
    const { root, body } = job
    let checkpoint: string | undefined
    const sent = typeof body === "string" || !("resolvers" in body) ? body : undefined
    const keepDraft = (result: BatchResult): Effect.Effect<BatchResult, never, StoreServices> => {
      // No amendment mends an error of the call as a whole.
      const isBeyondRepair = result.preflight.errors.some(
        ({ op_index, code }) => op_index === -1 && code !== "IO_ERROR"
      )
      if (result.success || result.rollback_failed || isBeyondRepair || sent === undefined)
        return Effect.succeed(result)
      return Effect.map(saveDraft({ ...job, body: sent }), (draft) => ({ ...result, ...draft }))
    }
    return editAndVerify(job, { ...run, onCommitted: (id) => (checkpoint = id) }).pipe(
      Effect.catch(refusedFor),
      Effect.flatMap(keepDraft),
      Effect.flatMap((result) => withWrittenRoot(root, result)),
      Effect.flatMap((result) => withSparseNote(root, result)),
      Effect.onExit((exit) => {
        if (checkpoint === undefined) return Effect.void
        if (Exit.hasInterrupts(exit)) return takeBackCancelled(root, checkpoint)
        if (Exit.isSuccess(exit) && exit.value.checkpoint === undefined) return Effect.void
        return notifyIfUnread(
          root,
          `A cancelled batch had already finished, and stands. Checkpoint ${checkpoint} undoes it.`
        )
      })
    )
  })

/** Applies a batch wholly or not at all. Interrupted, it takes back even what it has committed. */
export const apply = (job: Job, tool: string): Effect.Effect<BatchResult, never, BatchServices> =>
  Effect.flatMap(typecheckFor(job.options), (typecheck) => {
    const run = (provisional?: Provisional) => applyInTurn(job, { tool, typecheck, provisional })
    return job.options.verify !== undefined || typecheck === "require"
      ? provisionally(job.root, run)
      : plainly(job.root, run())
  }).pipe(Effect.catch(refusedFor), withNotices)
