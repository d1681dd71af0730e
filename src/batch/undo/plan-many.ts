/** Plans the undo of a checkpoint and every later one: each is undone in memory, newest first, and the result is one plan. */
import * as Effect from "effect/Effect"
import type { PlatformError } from "effect/PlatformError"
import type { FoundCheckpoint } from "../../commit/history.ts"
import type { StoreServices } from "../../commit/store.ts"
import type { Refusal } from "../../model/diagnostic.ts"
import { noChange } from "../../model/plan.ts"
import { unreadableProject } from "../../workspace/read.ts"
import { loadWhole } from "./checkpoint.ts"
import { laterEdits, withoutCancelled } from "./later-edits.ts"
import { netChange } from "./net-change.ts"
import { makeOverlay } from "./overlay.ts"
import { type OnConflict, planUndo, type UndoPlan } from "./plan.ts"

/** It only reads. The plan is empty if any of the checkpoints has a conflict or a path that cannot be restored. */
export const planUndoOfMany = Effect.fnUntraced(function* (
  root: string,
  first: FoundCheckpoint,
  onConflict: OnConflict
): Effect.fn.Return<UndoPlan, PlatformError | Refusal, StoreServices> {
  const overlay = yield* makeOverlay(root)
  for (const summary of withoutCancelled([...laterEdits(first), first.summary])) {
    const journal = yield* loadWhole(root, summary)
    const step = yield* overlay.over(
      planUndo(journal, journal.snapshot ? "overwrite" : onConflict, summary.entry.interrupted)
    )
    if (step.conflicts.length + step.blocked.length > 0) return { ...step, tree: noChange(root) }
    yield* overlay.apply(step.tree)
  }
  return { tree: yield* netChange(root, overlay), conflicts: [], blocked: [] }
}, Effect.mapError(unreadableProject))
