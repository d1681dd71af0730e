/** Undo: a plan read backwards and committed like any other, so that it can be undone in turn. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { findCheckpoint } from "../commit/history.ts"
import { filesOf, newerFormat } from "../commit/journal.ts"
import { withNotices } from "../commit/notices.ts"
import { exclusively } from "../commit/recovery.ts"
import type { StoreServices } from "../commit/store.ts"
import { survey } from "../commit/survey.ts"
import { commit } from "../commit/transaction.ts"
import { pathOfItem } from "../commit/writer.ts"
import { invalidArgument, Refusal } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { ABSENT, isEmpty, renamer, type TreeChange } from "../model/plan.ts"
import type { RollbackResult } from "../model/result.ts"
import { readInlineSnapshot } from "./snapshot.ts"
import { type OnConflict, planUndo, withoutStuckMoves } from "./undo-plan.ts"

export interface Opened {
  readonly tree: TreeChange
  readonly id: string | undefined
  readonly snapshot: boolean
  readonly interrupted: boolean
}

export const invalidCheckpoint = (error: string): RollbackResult => ({
  ok: false,
  valid: false,
  error,
  restored: [],
  unrestored: [],
  conflicts: []
})

/** Finds a checkpoint by its id, or reads an inline one. */
export const openCheckpoint = Effect.fnUntraced(function* (
  root: string,
  checkpoint: string
): Effect.fn.Return<Opened, Refusal, StoreServices> {
  const id = checkpoint.trim()
  if (id.startsWith("{"))
    return { tree: yield* readInlineSnapshot(root, id), id: undefined, snapshot: true, interrupted: false }
  const found = yield* findCheckpoint(root, id)
  if (found.kind === "whole")
    return { tree: found.value, id, snapshot: found.value.snapshot === true, interrupted: found.interrupted }
  const messages = {
    unknown: `There is no checkpoint ${quoted(id)}; list_checkpoints shows those that are kept.`,
    elsewhere: `Checkpoint ${id} has files outside this path; use the path that its batch had.`,
    torn: `The journal of checkpoint ${id} is damaged.`
  }
  const message = found.kind === "newer" ? `Checkpoint ${newerFormat(id, found.version)}` : messages[found.kind]
  return yield* new Refusal(invalidArgument(message, ""))
})

const surveyForUndo = Effect.fnUntraced(function* (tree: TreeChange, onConflict: OnConflict) {
  const seen = yield* survey(tree)
  const stuck = seen.renames.filter(({ verdict }) => verdict === "foreign").map(({ rename }) => rename)
  if (onConflict !== "overwrite" || stuck.length === 0) return seen
  const ends = stuck.map(({ to }) => ({ path: to, before: ABSENT, after: ABSENT }))
  const { paths } = yield* survey({ root: tree.root, changes: ends, renames: [] })
  const contents = stuck.map(({ from }, which) => {
    const state = paths[which]?.state
    return [from, state?.kind === "file" ? state : undefined] as const
  })
  return yield* survey(withoutStuckMoves(tree, new Map(contents)))
})

/** Commits as much of `tree` as can be written: a commit that fails is put back, and tried again without what failed. */
const commitWhatCanBe = Effect.fnUntraced(function* (whole: TreeChange, undoes: string | undefined) {
  const failed: Array<string> = []
  let [tree, why] = [whole, ""]
  while (!isEmpty(tree)) {
    const label = { tool: "batch_rollback", undoes: failed.length === 0 ? undoes : undefined }
    const outcome = yield* Effect.result(commit(tree, label, { keepGoing: true }))
    if (Result.isSuccess(outcome)) return { tree, checkpoint: outcome.success, failed, why }
    const { failure } = outcome
    const culprits = new Set(
      failure._tag === "CommitFailed" && !failure.pending ? failure.failures.map(({ item }) => item) : [undefined]
    )
    if (culprits.has(undefined))
      return {
        failed: filesOf(whole),
        why: failure._tag === "Refusal" ? `${failure.message} ${failure.hint}` : failure.message
      }
    why ||= failure._tag === "CommitFailed" ? failure.reason : ""
    failed.push(...[...culprits].flatMap((item) => (item ? pathOfItem(item) : [])))
    tree = {
      ...tree,
      changes: tree.changes.filter((item) => !culprits.has(item)),
      renames: tree.renames.filter((item) => !culprits.has(item))
    }
  }
  return { failed, why }
})

const undoOpened = Effect.fnUntraced(function* (
  { tree, id, snapshot, interrupted }: Opened,
  asked: OnConflict
): Effect.fn.Return<RollbackResult, never, StoreServices> {
  const onConflict = snapshot ? "overwrite" : asked
  const planned = planUndo(yield* surveyForUndo(tree, onConflict), onConflict, interrupted)
  const { conflicts } = planned
  if (conflicts.length > 0) {
    const error =
      onConflict === "merge"
        ? 'Later changes collide with the batch\'s, so nothing was restored. on_conflict "overwrite" discards them, and can itself be undone.'
        : 'Files have changed since the batch, so nothing was restored. on_conflict "merge" keeps the later changes; "overwrite" discards them.'
    return { ok: false, valid: true, error, restored: [], unrestored: [], conflicts }
  }
  const done = yield* commitWhatCanBe(planned.tree, planned.unrestored.length === 0 ? id : undefined)
  const back = renamer(done.tree?.renames ?? [])
  const restored = done.tree ? [...new Set(filesOf(done.tree).map(back))] : []
  const unrestored = [...new Set([...planned.unrestored, ...done.failed])]
  const error =
    done.why || "A moved path is gone, or something that editset did not make is in the way or cannot be read."
  return {
    ok: unrestored.length === 0,
    valid: true,
    ...(unrestored.length > 0 && { error }),
    restored,
    unrestored,
    conflicts,
    ...(done.checkpoint !== undefined && { checkpoint: done.checkpoint })
  }
})

export const undo = (
  root: string,
  checkpoint: string,
  onConflict: OnConflict
): Effect.Effect<RollbackResult, never, StoreServices> =>
  exclusively(
    root,
    Effect.flatMap(openCheckpoint(root, checkpoint), (opened) => undoOpened(opened, onConflict))
  ).pipe(
    Effect.catch(({ code, message, hint }) => {
      // A lock or state folder that failed says nothing against the checkpoint.
      const valid = code === "STATE_UNAVAILABLE" || code === "LIMIT_EXCEEDED"
      return Effect.succeed({ ...invalidCheckpoint(`${message} ${hint}`.trim()), valid })
    }),
    withNotices
  )
