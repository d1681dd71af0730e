/** Plans the undo of a checkpoint and every later one: each is undone in memory, newest first, and the result is one plan. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { type Found, isEdit, loadCheckpoint, type Summary } from "../commit/history.ts"
import type { StoreServices } from "../commit/store.ts"
import { invalidArgument, ioRefusal, Refusal } from "../model/diagnostic.ts"
import { netChange } from "./net-change.ts"
import { makeOverlay } from "./overlay.ts"
import { type OnConflict, planUndo, type UndoPlan } from "./undo-plan.ts"

/** The later checkpoints that changed the project. */
export const laterEdits = ({ later }: Found): Array<Summary> => later.filter(isEdit)

/** Leaves out each undo that directly follows what it took back, together with that. */
export const withoutCancelled = (newestFirst: ReadonlyArray<Summary>): Array<Summary> => {
  const kept: Array<Summary> = []
  for (const summary of newestFirst.toReversed()) {
    const { undoes, alsoUndoes = [] } = summary.header
    const start = summary.entry.interrupted ? -1 : kept.findLastIndex(({ entry }) => entry.id === undoes)
    const cancels =
      start !== -1 &&
      kept.slice(start).every(({ entry, header }) => !header.snapshot && [undoes, ...alsoUndoes].includes(entry.id)) &&
      alsoUndoes.length === kept.length - start - 1
    if (cancels) kept.length = start
    else kept.push(summary)
  }
  return kept.reverse()
}

/** A checkpoint's journal, provided that it is intact and lies wholly inside `root`. */
export const loadWhole = Effect.fnUntraced(function* (root: string, summary: Summary) {
  const { id } = summary.entry
  if (summary.reachesOutside) {
    const message = `The later checkpoint ${id} has files outside this path.`
    return yield* new Refusal(invalidArgument(message, "Use the path that its batch had."))
  }
  const journal = yield* loadCheckpoint(root, summary)
  return journal ?? (yield* new Refusal(invalidArgument(`The journal of ${id} is damaged.`, "")))
})

/** It only reads. The plan is empty if any of the checkpoints has a conflict or a path that cannot be restored. */
export const planUndoOfMany = Effect.fnUntraced(
  function* (root: string, first: Found, onConflict: OnConflict) {
    const overlay = yield* makeOverlay(root)
    for (const summary of withoutCancelled([...laterEdits(first), first.summary])) {
      const journal = yield* loadWhole(root, summary)
      const planning = planUndo(journal, journal.snapshot ? "overwrite" : onConflict, summary.entry.interrupted)
      const step = yield* Effect.provideService(planning, FileSystem, overlay.fileSystem)
      if (step.conflicts.length + step.blocked.length > 0) return { ...step, tree: { root, changes: [], renames: [] } }
      yield* overlay.apply(step.tree)
    }
    return { tree: yield* netChange(root, overlay), conflicts: [], blocked: [] }
  },
  (planning): Effect.Effect<UndoPlan, Refusal, StoreServices> =>
    Effect.mapError(planning, (error) => (error._tag === "Refusal" ? error : ioRefusal("The project", error)))
)
