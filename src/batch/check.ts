/** A check plans a batch and shows its diff, without writing to the project or taking its lock. */
import * as Effect from "effect/Effect"
import { withNotices } from "../commit/notices.ts"
import { recoverBeforeReading } from "../commit/recovery.ts"
import type { StoreServices } from "../commit/store.ts"
import { digestOfFile, digestsOfOutcomes } from "../guards/previewed.ts"
import { type Diagnostic, isError } from "../model/diagnostic.ts"
import { type CheckResult, preflightOf } from "../model/result.ts"
import type { Outcome } from "../plan/outcomes.ts"
import type { Guard, PlanServices } from "../plan/planner.ts"
import type { Tree } from "../plan/tree.ts"
import { type Batch, saveDraft } from "./drafts.ts"
import { fileChanges } from "./file-changes.ts"
import { diffOf, inexactNote } from "./git-diff.ts"
import { changesOf, plan } from "./plan.ts"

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

/** Plans a batch, and records what the plan rests on. */
const preview = Effect.fnUntraced(function* ({ root, body, options: { allow } }: Batch) {
  const changes = yield* changesOf(body, allow)
  let outcomes: ReadonlyArray<Outcome> = []
  let seenTree: Tree | undefined
  const watching: Guard = (found, tree) =>
    Effect.sync(() => {
      outcomes = found
      seenTree = tree
      return []
    })
  const planned = yield* plan(root, changes, allow, [watching])
  const digests = new Set(digestsOfOutcomes(changes, outcomes))
  const errors = planned.diagnostics.filter(isError)
  if (seenTree !== undefined && errors.length > 0) {
    const requests = changes.resolvers.flatMap((resolver) => resolver.requests).filter(({ isGlob }) => !isGlob)
    for (const file of new Set([...requests, ...errors].map((subject) => subject.file))) {
      const digest = yield* digestOfFile(seenTree, file)
      if (digest !== undefined) digests.add(digest)
    }
  }
  const copies = new Map(
    outcomes.flatMap(({ target: { edit, at } }) =>
      edit.kind === "write" && edit.copyOf ? [[at.path, edit.copyOf]] : []
    )
  )
  return { planned, copies, previewed: { digests: [...digests], amended: [] } }
})

export const check = (batch: Batch): Effect.Effect<CheckResult, never, PlanServices | StoreServices> =>
  Effect.gen(function* () {
    yield* recoverBeforeReading(batch.root)
    const { planned, copies, previewed } = yield* preview(batch)
    // A directory that cannot be listed can still be moved, and is then shown by its own name.
    const files = yield* Effect.orElseSucceed(fileChanges(planned, "from"), () => planned)
    const { diff, inexact } = yield* diffOf(files, planned.texts, copies)
    const notes = [...(planned.notes ?? []), ...inexactNote(inexact)]
    return {
      ...checkResultOf(planned.diagnostics, diff),
      ...(notes.length > 0 && { notes }),
      ...(planned.leftovers && { leftovers: planned.leftovers }),
      ...(yield* saveDraft({ ...batch, previewed }))
    }
  }).pipe(withNotices)
