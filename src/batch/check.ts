/** A check plans a batch and shows its diff, without writing to the project or taking its lock. */
import * as Effect from "effect/Effect"
import { withNotices } from "../commit/notices.ts"
import { recoverBeforeReading } from "../commit/recovery.ts"
import type { StoreServices } from "../commit/store.ts"
import type { Diagnostic } from "../model/diagnostic.ts"
import { type CheckResult, preflightOf } from "../model/result.ts"
import type { PlanServices } from "../plan/planner.ts"
import { type Batch, saveDraft } from "./drafts.ts"
import { diffOf } from "./git-diff.ts"
import { plan } from "./plan.ts"

export const checkResultOf = (diagnostics: ReadonlyArray<Diagnostic>, diff: string = ""): CheckResult => {
  const { blocking, errors, warnings } = preflightOf(diagnostics)
  return {
    ok: diagnostics.length === 0,
    diagnostics,
    blocking,
    error_count: errors.length,
    warning_count: warnings.length,
    diff
  }
}

export const check = (batch: Batch): Effect.Effect<CheckResult, never, PlanServices | StoreServices> =>
  Effect.gen(function* () {
    yield* recoverBeforeReading(batch.root)
    const planned = yield* plan(batch.root, batch.body, batch.options.allow)
    const diff = yield* diffOf(planned, planned.texts)
    return {
      ...checkResultOf(planned.diagnostics, diff),
      ...(planned.notes && { notes: planned.notes }),
      ...(planned.leftovers && { leftovers: planned.leftovers }),
      ...(yield* saveDraft(batch))
    }
  }).pipe(withNotices)
