/**
 * What checkpoints changed, as one diff. Several are undone in memory, exactly as `and_later` would undo them, and the
 * diff runs from that tree to the real one.
 */
import * as Effect from "effect/Effect"
import { Path } from "effect/Path"
import { isEdit, listSummaries, type Summary } from "../commit/history.ts"
import { filesOf } from "../commit/journal.ts"
import { writtenSince } from "../commit/later-writes.ts"
import { ownCommits } from "../commit/own-commits.ts"
import { pathOfItem } from "../commit/schedule.ts"
import type { StoreServices } from "../commit/store.ts"
import { badArgument, type Refusal } from "../model/diagnostic.ts"
import { isOnlyDirectory, renamer, type TreeChange } from "../model/plan.ts"
import type { ChangesResult } from "../model/result.ts"
import { counted, someOf } from "../text/display/clip.ts"
import { hiddenIn } from "../workspace/hidden.ts"
import { unreadableProject } from "../workspace/read.ts"
import { isWithin, relativeTo } from "../workspace/roots.ts"
import { backwards, fileChanges } from "./file-changes.ts"
import { describeChanges, inexactNote } from "./git-diff.ts"
import { loadWhole, openCheckpoint, type Opened } from "./undo/checkpoint.ts"
import { laterEdits, withoutCancelled } from "./undo/later-edits.ts"
import { netChange } from "./undo/net-change.ts"
import { makeOverlay } from "./undo/overlay.ts"
import { type OnConflict, planUndo } from "./undo/plan.ts"

/** Which changes `showChanges` covers. */
export interface ReviewOptions {
  /** Without it, all that this server has changed. */
  readonly checkpoint?: string | undefined
  /** Also every later checkpoint of the project. */
  readonly and_later?: boolean | undefined
}

interface Review {
  readonly tree: TreeChange
  readonly notes: ReadonlyArray<string>
  /** Newest first. */
  readonly covered: ReadonlyArray<Summary>
  readonly owner?: ChangesResult["owner"]
}

const noteOn = (paths: Iterable<string>, text: string): Array<string> => {
  const names = [...new Set(paths)]
  return names.length > 0 ? [`${text}: ${someOf(names)}.`] : []
}

/** `journal` restated so that an undo by "overwrite" gives each file that could be merged its merged text. */
const withMerges = (journal: TreeChange, merged: TreeChange): TreeChange => {
  const renamed = renamer(journal.renames)
  const undone = new Map(merged.changes.map((change) => [change.path, change]))
  const changes = journal.changes.map((change) => {
    const undo = undone.get(renamed(change.path))
    const edited = undo && [change.before, change.after, undo.before, undo.after].every(({ kind }) => kind === "file")
    return edited ? { path: change.path, before: undo.after, after: undo.before } : change
  })
  return { ...journal, changes }
}

/** Undoes `newestFirst` in memory. What others changed stays where it can be merged, and is named either way. */
const rewind = Effect.fnUntraced(function* (root: string, newestFirst: ReadonlyArray<Summary>) {
  const overlay = yield* makeOverlay(root)
  const separate: Array<string> = []
  const mixed: Array<string> = []
  const missing: Array<string> = []
  for (const summary of withoutCancelled(newestFirst)) {
    const journal = yield* loadWhole(root, summary)
    const plan = (tree: TreeChange, onConflict: OnConflict) =>
      overlay.over(planUndo(tree, onConflict, summary.entry.interrupted))
    let step = yield* plan(journal, "refuse")
    for (const path of step.conflicts) separate.push(path)
    if (step.conflicts.length > 0 && !journal.snapshot) step = yield* plan(journal, "merge")
    if (step.conflicts.length > 0) {
      for (const path of step.conflicts) mixed.push(path)
      step = yield* plan(withMerges(journal, step.tree), "overwrite")
    }
    for (const item of step.blocked) missing.push(pathOfItem(item))
    yield* overlay.apply(step.tree)
  }
  const inDiff = new Set(mixed)
  const notes = [
    ...noteOn(inDiff, "Changed by someone else too, and the diff includes their changes"),
    ...noteOn(
      separate.filter((path) => !inDiff.has(path)),
      "Changed by someone else too, and the diff leaves their changes out"
    ),
    ...noteOn(missing, "Gone, replaced or unreadable since, so the diff lacks changes to")
  ]
  return { overlay, notes }
})

const directoryNote = (tree: TreeChange): Array<string> => {
  const named = new Set(filesOf(tree))
  const paths = tree.changes.flatMap((change) => (named.has(change.path) && isOnlyDirectory(change) ? change.path : []))
  return noteOn(paths, "A diff cannot show the changes to these directories")
}

/** The absolute paths, as they are now, of the files that checkpoints wrote. */
const writtenBy = (paths: Path, newestFirst: ReadonlyArray<Summary>): Set<string> => {
  let written = new Set<string>()
  for (const { header } of newestFirst.toReversed()) {
    for (const { path } of header.changes) written.add(paths.join(header.root, path))
    if (header.renames.length === 0) continue
    const renamed = renamer(header.renames)
    written = new Set(
      [...written].map((file) => paths.join(header.root, renamed(relativeTo(paths, header.root, file))))
    )
  }
  return written
}

const reviewMany = Effect.fnUntraced(function* (root: string, covered: ReadonlyArray<Summary>) {
  const paths = yield* Path
  const { overlay, notes } = yield* rewind(root, covered)
  const undo = yield* netChange(root, overlay)
  const tree = backwards(yield* fileChanges(undo, "from"))
  // Only a file's time shows that someone wrote it while it was being carried along in a move.
  const since = covered.at(-1)?.header.time ?? 0
  const written = yield* Effect.forEach(undo.renames, ({ from }) => writtenSince(root, from, since))
  const ours = undo.renames.length > 0 ? writtenBy(paths, covered) : new Set()
  const carried = written.flat().filter((file) => !ours.has(paths.join(root, file)))
  const carriedNote = noteOn(carried, "Shown as moved, but someone else has made or written them meanwhile")
  return { tree, notes: [...notes, ...carriedNote, ...directoryNote(undo)], covered }
})

/** One checkpoint is shown as it was written, whatever has happened since. */
const reviewOne = Effect.fnUntraced(function* ({ tree, stored }: Opened) {
  const later = stored && tree.renames.length > 0 ? laterEdits(stored) : []
  const { overlay } = yield* rewind(tree.root, later)
  const files = yield* overlay.over(fileChanges(tree, "to"))
  const undoneBy = stored?.summary.undoneBy
  const notes = [...(undoneBy === undefined ? [] : [`It has been undone, by ${undoneBy}.`]), ...directoryNote(tree)]
  return { tree: files, notes, covered: stored ? [stored.summary] : [] }
})

const SHARED_NOTE =
  "Clients without a session cannot be told apart, so this covers all of them. Undo only the checkpoints that your own edits returned, newest first."

const reviewOwn = Effect.fnUntraced(function* (root: string) {
  const paths = yield* Path
  const { commits: own, owner, isComplete } = yield* ownCommits
  const ownIds = new Set(own.map(({ id }) => id))
  const history = own.length > 0 ? (yield* listSummaries(root)).filter(isEdit) : []
  const since = history.slice(0, history.findLastIndex(({ entry }) => ownIds.has(entry.id)) + 1)
  const review = yield* reviewMany(
    root,
    since.filter(({ entry }) => ownIds.has(entry.id))
  )
  const kept = new Set(since.map(({ entry }) => entry.id))
  const pruned = own.filter((commit) => isWithin(paths, root, commit.root) && !kept.has(commit.id)).length
  const elsewhere = own.filter((commit) => !isWithin(paths, root, commit.root) && !kept.has(commit.id))
  const notes = [
    ...(owner === "sessionless" && review.covered.length > 0 ? [SHARED_NOTE] : []),
    ...(isComplete ? [] : ["Earlier edits may be missing, since this server has no record of whose they were."]),
    ...review.notes,
    ...noteOn(
      elsewhere.map((commit) => commit.root),
      "Not shown: this server's edits outside this path, made in"
    ),
    ...noteOn(
      [...kept].filter((id) => !ownIds.has(id)),
      `and_later would also undo these checkpoints of another ${owner ? "client or " : ""}process`
    ),
    ...(pruned > 0 ? [`${counted(pruned, "earlier checkpoint")} expired, and can be neither shown nor undone.`] : [])
  ]
  return { ...review, notes, owner }
})

const reviewFrom = Effect.fnUntraced(function* (root: string, checkpoint: string, andLater: boolean) {
  const opened = yield* openCheckpoint(root, checkpoint)
  const { stored } = opened
  if (stored === undefined)
    return yield* badArgument("An inline snapshot does not record changes.", "Give the id of a checkpoint.")
  // A snapshot records only how paths were, so its changes are whatever has happened to them since.
  if (!andLater && !stored.journal.snapshot) return yield* reviewOne(opened)
  return yield* reviewMany(root, [...laterEdits(stored), stored.summary])
})

/** The net diff of the checkpoints that `options` name. It only reads. */
export const review = Effect.fnUntraced(function* (
  root: string,
  { checkpoint, and_later = false }: ReviewOptions
): Effect.fn.Return<ChangesResult, Refusal, StoreServices> {
  const { tree, notes, covered, owner }: Review = yield* Effect.mapError(
    checkpoint === undefined ? reviewOwn(root) : reviewFrom(root, checkpoint, and_later),
    unreadableProject
  )
  // A checkpoint may be older than the rule, or of a process that hides nothing.
  const isHidden = yield* hiddenIn(tree.root)
  const renamed = renamer(tree.renames)
  const hidden = new Set(
    tree.changes.flatMap(({ path }) => (isHidden && [path, renamed(path)].some(isHidden) ? path : []))
  )
  const shown = tree.changes.filter(({ path }) => !hidden.has(path))
  const { diff, files, recoded } = yield* describeChanges({ ...tree, changes: shown })
  const checkpoints = covered.map(({ entry }) => entry.id).reverse()
  const [first] = checkpoints
  return {
    diff,
    files,
    ...(first !== undefined && { checkpoint: first }),
    checkpoints,
    ...(owner && { owner }),
    notes: [
      ...notes,
      ...noteOn(
        covered.filter(({ entry }) => entry.interrupted).map(({ entry }) => entry.id),
        "Interrupted, so perhaps written only in part"
      ),
      ...noteOn(hidden, "Changed too, but hidden by the host"),
      ...inexactNote(recoded)
    ]
  }
})
