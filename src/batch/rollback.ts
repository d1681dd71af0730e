/** Undo: a plan read backwards and committed like any other, so that it can be undone in turn. */
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { Path } from "effect/Path"
import type { FoundCheckpoint } from "../commit/history.ts"
import { type NewLabel, UNDO_TOOL } from "../commit/journal.ts"
import { notify, notifyIfUnread, notifyNextCall, withNotices } from "../commit/notices.ts"
import { exclusively } from "../commit/recovery.ts"
import type { StoreServices } from "../commit/store.ts"
import { badArgument, type Refusal } from "../model/diagnostic.ts"
import { renamer, type TreeChange } from "../model/plan.ts"
import type { RollbackResult } from "../model/result.ts"
import { someOf } from "../text/display/clip.ts"
import { withWrittenRoot } from "../workspace/git.ts"
import { requireUnprotected } from "../workspace/protection.ts"
import { openCheckpoint, type Opened } from "./undo/checkpoint.ts"
import { commitUndo, previewUndo, refusedUndo, undoResultOf, type Written } from "./undo/commit.ts"
import { carriedEdits, causesOf, laterEdits } from "./undo/later-edits.ts"
import { planUndoOfMany } from "./undo/plan-many.ts"
import { type OnConflict, planUndo, type UndoPlan } from "./undo/plan.ts"

export interface UndoOptions {
  /** Also undo every later checkpoint of the project, all or nothing. */
  readonly andLater?: boolean | undefined
  /** The undo is part of the batch's own call, so it writes nothing unless every path can be restored. */
  readonly automatic?: boolean
  /** Writes nothing, and hands over the plan that would be written. */
  readonly preview?: (tree: TreeChange) => void
}

type Write = (
  planned: UndoPlan,
  label: (whole: boolean) => NewLabel,
  allOrNothing: boolean
) => Effect.Effect<Written, never, StoreServices>

const NOTHING_DONE = { restored: [], unrestored: [], conflicts: [] }

export const invalidCheckpoint = (error: string): RollbackResult => ({
  ok: false,
  valid: false,
  error,
  ...NOTHING_DONE
})

/** A checkpoint without the files that an earlier, partial undo has restored. Merging them again would change them. */
const stillToUndo = (paths: Path, { journal, later }: FoundCheckpoint): TreeChange => {
  const partial = later.filter(({ header, undoneBy }) => header.partlyUndoes === journal.id && undoneBy === undefined)
  const written = new Set(
    partial.flatMap(({ header }) => header.changes.map(({ path }) => paths.join(header.root, path)))
  )
  if (written.size === 0) return journal
  const renamed = renamer(journal.renames)
  const wasWritten = (path: string): boolean => written.has(paths.join(journal.root, path))
  const changes = journal.changes.filter(
    ({ path, before, after }) =>
      before.kind !== "file" || after.kind !== "file" || ![path, renamed(path)].some(wasWritten)
  )
  return { ...journal, changes }
}

const refusedForConflicts = (
  conflicts: ReadonlyArray<string>,
  onConflict: OnConflict,
  later: ReadonlyArray<string>
): RollbackResult => {
  const cause = later.length > 0 ? ` They were changed by ${someOf(later)}, which can be undone first.` : ""
  const error =
    onConflict === "merge"
      ? `Later changes collide with the batch's, so nothing was restored.${cause} on_conflict "overwrite" discards them, and can itself be undone.`
      : `Files have changed since the batch, so nothing was restored.${cause} on_conflict "merge" keeps the later changes; "overwrite" discards them.`
  return { ok: false, valid: true, error, ...NOTHING_DONE, conflicts, ...(later.length > 0 && { later }) }
}

const undoWithLater = Effect.fnUntraced(function* (
  { tree, stored }: Opened,
  onConflict: OnConflict,
  write: Write
): Effect.fn.Return<RollbackResult, Refusal, StoreServices> {
  if (stored === undefined)
    return yield* badArgument("An inline snapshot has no later checkpoints.", "Leave out and_later.")
  const planned = yield* planUndoOfMany(tree.root, stored, onConflict)
  if (planned.conflicts.length > 0) return refusedForConflicts(planned.conflicts, onConflict, [])
  const alsoUndoes = laterEdits(stored).map(({ entry }) => entry.id)
  const label = (): NewLabel => ({ tool: UNDO_TOOL, undoes: stored.journal.id, alsoUndoes })
  return undoResultOf(planned, yield* write(planned, label, true))
})

const undoOpened = Effect.fnUntraced(function* (
  { tree, stored }: Opened,
  asked: OnConflict,
  { automatic = false }: UndoOptions,
  write: Write
): Effect.fn.Return<RollbackResult, never, StoreServices> {
  // A snapshot knows only how paths were, so it can be restored any number of times, over whatever is there.
  const batch = stored?.journal.snapshot ? undefined : stored
  const undoneBy = batch?.summary.undoneBy
  if (undoneBy !== undefined) return { ok: true, valid: true, ...NOTHING_DONE, undone_by: undoneBy }

  const planned = yield* batch
    ? planUndo(stillToUndo(yield* Path, batch), asked, batch.summary.entry.interrupted)
    : planUndo(tree, "overwrite", false)
  if (planned.conflicts.length > 0)
    return refusedForConflicts(planned.conflicts, asked, causesOf(planned.conflicts, batch?.later ?? []))

  const id = stored?.journal.id
  const label = (whole: boolean): NewLabel => ({ tool: UNDO_TOOL, ...(whole ? { undoes: id } : { partlyUndoes: id }) })
  const written = yield* write(planned, label, automatic)
  const carried =
    batch && written.checkpoint ? yield* carriedEdits(batch.journal, written.tree.renames, batch.later) : []
  return { ...undoResultOf(planned, written), ...(carried.length > 0 && { carried }) }
})

export const undo = (
  root: string,
  checkpoint: string,
  onConflict: OnConflict,
  options: UndoOptions = {}
): Effect.Effect<RollbackResult, never, StoreServices> =>
  Effect.suspend(() => {
    let committed: string | undefined
    const onCommitted = (id: string): void => void (committed = id)
    const write: Write = (planned, label, allOrNothing) => {
      const { preview } = options
      if (preview === undefined) return commitUndo(planned, label, allOrNothing, onCommitted)
      const written = previewUndo(planned, allOrNothing)
      return Effect.match(requireUnprotected(written.tree), {
        onFailure: (refusal) => refusedUndo(root, refusal),
        onSuccess: () => {
          preview(written.tree)
          return written
        }
      })
    }
    const undoing = Effect.flatMap(openCheckpoint(root, checkpoint), (opened) =>
      options.andLater ? undoWithLater(opened, onConflict, write) : undoOpened(opened, onConflict, options, write)
    )
    return exclusively(root, undoing).pipe(
      Effect.catch(({ code, message, hint }) => {
        // A lock or state folder that failed says nothing against the checkpoint.
        const valid = code === "STATE_UNAVAILABLE" || code === "LIMIT_EXCEEDED"
        return Effect.succeed({ ...invalidCheckpoint(`${message} ${hint}`.trim()), valid })
      }),
      Effect.flatMap((result) => withWrittenRoot(root, result)),
      Effect.onExit((exit) => {
        if (committed === undefined || options.automatic) return Effect.void
        const text = `A cancelled undo had already been written, and stands. Checkpoint ${committed} undoes it.`
        return Exit.hasInterrupts(exit) ? notifyNextCall(root, text) : notifyIfUnread(root, text)
      }),
      withNotices
    )
  })

/** Takes back a batch that failed its checks: all of it or none, keeping what others have changed since. */
export const takeBack = (root: string, checkpoint: string): Effect.Effect<RollbackResult, never, StoreServices> =>
  undo(root, checkpoint, "merge", { automatic: true }).pipe(
    Effect.tap(({ notices = [] }) => Effect.forEach(notices, (text) => notify(root, text)))
  )

/** Takes back a batch whose call was cancelled. That call has no reply, so the next one is told if the batch stands. */
export const takeBackCancelled = Effect.fnUntraced(function* (root: string, checkpoint: string) {
  const { ok, error, conflicts } = yield* takeBack(root, checkpoint)
  if (ok) return
  const where = conflicts.length > 0 ? ` (${someOf(conflicts)})` : ""
  yield* notifyNextCall(
    root,
    `A cancelled batch is still applied, as checkpoint ${checkpoint}, because it could not be undone${where}. ${error}`
  )
})
