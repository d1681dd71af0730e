/** Writes a planned undo, and says what it restored and what it left. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { filesOf, type NewLabel } from "../../commit/journal.ts"
import { type Item, pathOfItem } from "../../commit/schedule.ts"
import type { StoreServices } from "../../commit/store.ts"
import { commit } from "../../commit/transaction.ts"
import type { Problem } from "../../model/diagnostic.ts"
import { isEmpty, noChange, renamer, reversed, type TreeChange } from "../../model/plan.ts"
import type { RollbackResult } from "../../model/result.ts"
import { withoutDependents } from "./partial.ts"
import type { UndoPlan } from "./plan.ts"

export interface Written {
  readonly tree: TreeChange
  readonly checkpoint?: string
  /** Why the first write that failed did so. */
  readonly error: string | undefined
}

export const refusedUndo = (root: string, { message, hint }: Problem): Written => ({
  tree: noChange(root),
  error: `${message} ${hint}`
})

/** Commits as much of an undo as is safe. A commit that fails is put back, and tried again without what failed. */
export const commitUndo = Effect.fnUntraced(function* (
  planned: UndoPlan,
  label: (whole: boolean) => NewLabel,
  allOrNothing: boolean,
  onCommitted: (checkpoint: string) => void
): Effect.fn.Return<Written, never, StoreServices> {
  const nothing = noChange(planned.tree.root)
  const failed: Array<Item> = [...planned.blocked]
  let error: string | undefined
  while (failed.length === 0 || !allOrNothing) {
    const tree = withoutDependents(planned.tree, failed)
    if (isEmpty(tree)) break
    const outcome = yield* Effect.result(commit(tree, label(failed.length === 0), { finishStage: true, onCommitted }))
    if (Result.isSuccess(outcome)) return { tree, checkpoint: outcome.success, error }
    const { failure } = outcome
    if (failure._tag === "Refusal") return refusedUndo(nothing.root, failure)
    const items = failure.failures.flatMap(({ item }) => item ?? [])
    if (failure.pending || items.length < failure.failures.length) return { tree: nothing, error: failure.message }
    error ??= failure.reason
    for (const item of items) failed.push(item)
  }
  return { tree: nothing, error }
})

/** What `commitUndo` would write if no write failed. */
export const previewUndo = ({ tree, blocked }: UndoPlan, allOrNothing: boolean): Written => ({
  tree: allOrNothing && blocked.length > 0 ? noChange(tree.root) : withoutDependents(tree, blocked),
  error: undefined
})

export const undoResultOf = (planned: UndoPlan, { tree, checkpoint, error }: Written): RollbackResult => {
  const restored = [...new Set(filesOf(tree).map(renamer(tree.renames)))]
  const written = new Set<Item>([...tree.changes, ...tree.renames])
  const changes = planned.tree.changes.filter((change) => !written.has(change))
  const renames = planned.tree.renames.filter((rename) => !written.has(rename))
  const left = filesOf({ root: tree.root, changes, renames }).map(renamer(renames.map(reversed)))
  const unrestored = [...new Set([...planned.blocked.map(pathOfItem), ...left])]
  const why = error ?? "A moved path is gone, or something that editset did not make is in the way or cannot be read."
  const advice = "Nothing that depends on it was changed; remove the cause and undo again."
  return {
    ok: unrestored.length === 0,
    valid: true,
    ...(unrestored.length > 0 && { error: unrestored.length > 1 && checkpoint ? `${why} ${advice}` : why }),
    restored,
    unrestored,
    conflicts: [],
    ...(checkpoint !== undefined && { checkpoint })
  }
}
