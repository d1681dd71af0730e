/** Applying a batch: plan and commit under the lock, then lint and verify outside it. */
import * as Effect from "effect/Effect"
import { withNotices } from "../commit/notices.ts"
import { exclusively } from "../commit/recovery.ts"
import type { StoreServices } from "../commit/store.ts"
import { commit, type CommitFailed } from "../commit/transaction.ts"
import type { Linter } from "../lint/linter.ts"
import { callDiagnostic, type Diagnostic, isError, type Refusal } from "../model/diagnostic.ts"
import { isEmpty, type Plan } from "../model/plan.ts"
import { type BatchResult, type FileOutcome, preflightOf } from "../model/result.ts"
import type { PlanServices } from "../plan/planner.ts"
import { prepareChanges } from "../plan/prepare.ts"
import { counted } from "../text/display/clip.ts"
import { type Batch, requireUnspent, saveDraft, spendDraft } from "./drafts.ts"
import { lintBatch } from "./lint.ts"
import { type Body, changesOf, plan } from "./plan.ts"
import { takeBack, takeBackCancelled } from "./rollback.ts"
import type { Shell } from "./shell.ts"
import { commandFor, runVerify } from "./verify.ts"

export type BatchServices = PlanServices | StoreServices | Linter | Shell

/** A batch that was not sent as operations or a patch, and so has no draft. */
export type Job = Omit<Batch, "body"> & { readonly body: Body }

const summaryOf = (files: ReadonlyArray<FileOutcome>): BatchResult["summary"] => {
  const count = (wanted: FileOutcome["action"]): number => files.filter(({ action }) => action === wanted).length
  const [rewritten, moved] = [count("rewritten"), count("moved")]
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

const write = Effect.fnUntraced(function* (
  { root, body, options, drafts }: Job,
  tool: string,
  onCommitted: (checkpoint: string) => void
): Effect.fn.Return<readonly [Plan, BatchResult], Refusal, PlanServices | StoreServices> {
  if (drafts[0] !== undefined) yield* requireUnspent(drafts[0])
  const planned = yield* plan(root, body, options.allow)
  if (planned.diagnostics.some(isError)) return [planned, refusedResult(planned.diagnostics, planned.details)]
  const committing: Effect.Effect<string | undefined, CommitFailed | Refusal, StoreServices> = isEmpty(planned)
    ? Effect.undefined
    : commit(planned, { tool }, { onCommitted })
  const result = yield* committing.pipe(
    Effect.map((checkpoint) => appliedResult(planned, checkpoint)),
    Effect.catchTag("CommitFailed", ({ message, pending }) => {
      const failure = callDiagnostic({ code: "IO_ERROR", message, hint: "Remove the cause and try again." })
      const left = pending !== undefined && { checkpoint: pending, rollback_failed: true }
      return Effect.succeed({ ...refusedResult([failure, ...planned.diagnostics]), ...left })
    })
  )
  if (result.success) yield* Effect.forEach(drafts, spendDraft)
  return [planned, result]
})

const verified = Effect.fnUntraced(function* (root: string, name: string, command: string, result: BatchResult) {
  const { passed, ...outcome } = yield* runVerify(root, command)
  if (passed) return { ...result, verify: { ...outcome, rolled_back: false } }
  const undone = result.checkpoint === undefined ? undefined : yield* takeBack(root, result.checkpoint)
  const failed = `verify "${name}" ${outcome.timed_out ? "timed out" : `failed (exit ${outcome.exit_code})`}`
  if (undone?.ok === false) {
    const error = `${failed}, and the batch could not be undone: ${undone.error}`
    return { ...result, success: false, error, rollback_failed: true, verify: { ...outcome, rolled_back: false } }
  }
  const undoneResult = { ...refusedResult(result.preflight.diagnostics), error: `${failed}, so the batch was undone.` }
  return { ...undoneResult, verify: { ...outcome, rolled_back: true } }
})

/** Applies a batch wholly or not at all. Interrupted, it takes back even what it has committed. */
export const apply = (job: Job, tool: string): Effect.Effect<BatchResult, never, BatchServices> =>
  Effect.suspend(() => {
    const { root, body, options } = job
    let checkpoint: string | undefined
    const sent = typeof body === "string" || !("resolvers" in body) ? body : undefined

    const run = Effect.gen(function* () {
      const command = options.verify === undefined ? undefined : yield* commandFor(options.verify)
      const changes = yield* prepareChanges(root, changesOf(body, options.allow))
      const [planned, written] = yield* exclusively(
        root,
        write({ ...job, body: changes }, tool, (id) => (checkpoint = id))
      )
      const lint =
        checkpoint === undefined || options.lint === false ? {} : yield* lintBatch(planned, checkpoint, options)
      const linted: BatchResult = { ...written, ...lint }
      return command === undefined || !written.success
        ? linted
        : yield* verified(root, options.verify ?? "", command, linted)
    })
    const keepDraft = (result: BatchResult): Effect.Effect<BatchResult, never, StoreServices> => {
      const hopeless = result.preflight.errors.some(({ op_index, code }) => op_index === -1 && code !== "IO_ERROR")
      if (result.success || result.rollback_failed || hopeless || sent === undefined) return Effect.succeed(result)
      return Effect.map(saveDraft({ ...job, body: sent }), (draft) => ({ ...result, ...draft }))
    }
    return run.pipe(
      Effect.catch((refusal) => Effect.succeed(refusedResult([callDiagnostic(refusal)]))),
      Effect.flatMap(keepDraft),
      Effect.onInterrupt(() => (checkpoint === undefined ? Effect.void : takeBackCancelled(root, checkpoint))),
      withNotices
    )
  })
