/** Reads a checkpoint for an undo or a review, and refuses one that cannot be used. */
import * as Effect from "effect/Effect"
import { findCheckpoint, type FoundCheckpoint, loadCheckpoint, type Summary } from "../../commit/history.ts"
import { newerFormat } from "../../commit/journal.ts"
import type { StoreServices } from "../../commit/store.ts"
import { badArgument, type Refusal } from "../../model/diagnostic.ts"
import { quoted } from "../../model/names.ts"
import type { TreeChange } from "../../model/plan.ts"
import { readInlineSnapshot } from "../snapshot.ts"

export interface Opened {
  readonly tree: TreeChange
  /** Nothing for an inline snapshot. */
  readonly stored: FoundCheckpoint | undefined
}

/** Finds a checkpoint by its id, or reads an inline one. */
export const openCheckpoint = Effect.fnUntraced(function* (
  root: string,
  checkpoint: string
): Effect.fn.Return<Opened, Refusal, StoreServices> {
  const id = checkpoint.trim()
  if (id.startsWith("{")) return { tree: yield* readInlineSnapshot(root, id), stored: undefined }
  const found = yield* findCheckpoint(root, id)
  if (found.kind === "found") return { tree: found.journal, stored: found }
  if (found.kind === "elsewhere") {
    const message = `Checkpoint ${id} has files outside this path; use the path that its batch had, ${found.root}.`
    return yield* badArgument(message)
  }
  const messages = {
    unknown: `There is no checkpoint ${quoted(id)}; list_checkpoints shows those that are kept.`,
    torn: `The journal of checkpoint ${id} is damaged.`
  }
  const message = found.kind === "newer" ? `Checkpoint ${newerFormat(id, found.version)}` : messages[found.kind]
  return yield* badArgument(message)
})

/** A checkpoint's journal, provided that it is intact and lies wholly inside `root`. */
export const loadWhole = Effect.fnUntraced(function* (root: string, summary: Summary) {
  const { id } = summary.entry
  if (summary.reachesOutside) {
    const message = `The later checkpoint ${id} has files outside this path.`
    return yield* badArgument(message, "Use the path that its batch had.")
  }
  const journal = yield* loadCheckpoint(root, summary)
  return journal ?? (yield* badArgument(`The journal of ${id} is damaged.`))
})
