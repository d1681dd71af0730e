/**
 * Recovers one commit that was cut off, or one batch whose checks were. The tree is made all old or all new, unless someone has worked on it since.
 * Whatever recovery writes has a checkpoint, because a person's work can look exactly like the commit's.
 */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { forEachFile } from "../model/concurrency.ts"
import { foldCase } from "../model/names.ts"
import { parentOf } from "../model/plan.ts"
import { someOf } from "../text/display/clip.ts"
import { inspect } from "../workspace/locate.ts"
import { syncDirectory } from "./durable.ts"
import { removeSpareLinks } from "./hard-links.ts"
import { listSummaries, withLint } from "./history.ts"
import { isDirectory } from "./identity.ts"
import { invert, reversalOf } from "./invert.ts"
import { filesOf, type Journal, RECOVERY_TOOL } from "./journal.ts"
import { workOnMovedPaths } from "./later-writes.ts"
import { notify } from "./notices.ts"
import type { Pending } from "./pending.ts"
import { type Marker, removeMarker } from "./provisional.ts"
import { putBack, writtenOutOfOrder } from "./put-back.ts"
import {
  discard,
  entriesIn,
  hasFailed,
  type JournalEntry,
  markCommitted,
  markInterrupted,
  orStateUnavailable,
  readJournal,
  reopen,
  storeJournal,
  tryToDiscard,
  writeJournal
} from "./store.ts"
import { type PathStatus, type Survey, survey } from "./survey.ts"
import { reasonOf, type Touched } from "./writer.ts"

/** What a dead process wrote may still be only in memory, and the journal is about to stop covering it. */
const syncTree = Effect.fnUntraced(function* ({ root, paths: seen, renames }: Survey) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const flag = paths.sep === "/" ? "r" : "r+"
  const syncFile = (path: string) =>
    Effect.scoped(Effect.flatMap(fs.open(paths.join(root, path), { flag }), (file) => file.sync))
  const ofKind = (kind: string): Array<string> => seen.flatMap(({ path, state }) => (state?.kind === kind ? path : []))
  yield* forEachFile(ofKind("file"), syncFile)
  const names = [...seen.map(({ path }) => path), ...renames.flatMap(({ rename }) => [rename.from, rename.to])]
  const directories = new Set([...names.map(parentOf), ...ofKind("directory")])
  yield* forEachFile([...directories], (directory) => syncDirectory(paths.join(root, directory)))
})

const allAre = ({ paths, renames }: Survey, wanted: PathStatus): boolean =>
  [...paths, ...renames].every(({ status }) => status === wanted)

/** Why a tree that is neither all old nor all new must not be touched, in words. */
const obstacleIn = Effect.fnUntraced(function* (entry: JournalEntry, journal: Journal, seen: Survey) {
  const all = [...seen.paths, ...seen.renames.map(({ rename, status }) => ({ path: rename.to, status }))]
  const unreadable = all.find(({ status }) => status === "unreadable")
  if (unreadable) return `${unreadable.path} cannot be read`
  const known = new Set(all.map(({ path }) => foldCase(path)))
  // A commit that reached history wrote its files whole, so what looks half-written there is someone's edit.
  const changed =
    all.find(({ status }) => status === "foreign" || (status === "half-written" && entry.folder === "history"))?.path ??
    seen.paths.flatMap(({ children }) => children).find((child) => !known.has(foldCase(child))) ??
    (journal.directory && writtenOutOfOrder(journal, seen)) ??
    (yield* workOnMovedPaths(seen, journal.time))
  return changed && `${changed} has since been changed`
})

/** A commit to recover. A provisional one is taken back even if all of it was written. */
interface CutOff {
  readonly entry: JournalEntry
  readonly journal: Journal
  readonly isProvisional: boolean
}

const whatHappenedTo = ({ entry, isProvisional }: CutOff): string =>
  isProvisional
    ? `Batch ${entry.id} was cut off before it had passed its verify or type check`
    : `Batch ${entry.id} ${hasFailed(entry) ? "failed" : "was cut off"} part-way`

/** Lists the commit as interrupted, and leaves it to the caller to take it back. */
const giveUp = Effect.fnUntraced(function* (cutOff: CutOff, why: string) {
  const { entry, journal } = cutOff
  const state = entry.folder === "history" ? "still hold the unverified change" : "may be part old, part new"
  yield* markInterrupted(entry)
  yield* notify(
    journal.root,
    `${whatHappenedTo(cutOff)}, and ${why}. Its files (${someOf(filesOf(journal))}) ${state}: batch_rollback ${entry.id} takes it back.`
  )
})

/**
 * The checkpoint is made before anything is written. The commit's own journal stays pending until all is back, so a
 * crash in here is recovered like the first.
 */
const rollBack = Effect.fnUntraced(function* (cutOff: CutOff, seen: Survey) {
  const { journal } = cutOff
  const entry = cutOff.entry.folder === "history" ? yield* reopen(cutOff.entry) : cutOff.entry
  const paths = seen.paths.filter(({ status }) => status !== "before")
  const renames = seen.renames.filter(({ status }) => status === "after")
  const reversals = paths.flatMap((path) => reversalOf(path) ?? [])
  const repair = invert(seen, reversals, renames)
  const checkpoint = yield* markCommitted(yield* writeJournal(repair, { tool: RECOVERY_TOOL }))
  const touched: Touched = new Map()
  const [failure] = yield* putBack(entry.id, journal, [...paths, ...renames], touched)
  const undoing = `batch_rollback ${checkpoint.id} brings back what was there`
  if (failure) {
    if (touched.size === 0) yield* tryToDiscard(checkpoint)
    const why = `${failure.path} could not be put back (${reasonOf(failure)})`
    return yield* giveUp({ ...cutOff, entry }, touched.size === 0 ? why : `${why}; for the paths that were, ${undoing}`)
  }
  yield* notify(
    journal.root,
    `${whatHappenedTo(cutOff)} and has been rolled back, which changed ${someOf(filesOf(repair))}. If that took anyone's work, ${undoing}.`
  )
  yield* tryToDiscard(entry)
})

const recoverInPlace = Effect.fnUntraced(function* (cutOff: CutOff) {
  const { entry, journal, isProvisional } = cutOff
  const { root, directory } = journal
  const exists = (yield* inspect(yield* FileSystem, root))?.type === "Directory"
  if (!exists || (directory && !(yield* isDirectory(root, directory))))
    return yield* giveUp(cutOff, `${root} is no longer the directory that it wrote to, so nothing was touched`)

  const seen = yield* survey(journal)
  const untouched = allAre(seen, "before")
  const finished = allAre(seen, "after") && !hasFailed(entry) && !isProvisional
  const obstacle = untouched || finished ? undefined : yield* obstacleIn(entry, journal, seen)
  if (obstacle) return yield* giveUp(cutOff, `${obstacle}, so nothing was touched`)

  const synced = yield* syncTree(seen).pipe(
    Effect.as(true),
    Effect.catchReason("PlatformError", "PermissionDenied", () => Effect.succeed(false))
  )
  if (!synced) return yield* giveUp(cutOff, "its files may not be opened")
  if (untouched) return yield* discard(entry)
  if (!finished) return yield* rollBack(cutOff, seen)
  yield* markCommitted(entry)
  // Lint's commit is no batch of its own, and its batch may be about to be taken back.
  if (entry.parent === undefined)
    yield* notify(root, `Batch ${entry.id} was cut off by a crash after its last write; it stands.`)
})

/** Moves the journal of a renamed project to its new root, where it can be listed and undone. */
const adopt = Effect.fnUntraced(function* ({ entry, journal, isProvisional }: CutOff, root: string) {
  const moved = { ...journal, root }
  const { paths, renames } = yield* survey(moved)
  // Inode numbers repeat, so the directory must also hold something that the journal knows.
  const recognised = [...paths.filter(({ state }) => state && state.kind !== "absent"), ...renames].some(
    ({ status }) => status !== "foreign" && status !== "unreadable"
  )
  if (!recognised) return
  const copy = yield* storeJournal(moved, entry.order)
  yield* giveUp(
    { entry: copy, journal: moved, isProvisional },
    `the project has since been moved from ${journal.root}, so nothing was touched`
  )
  yield* discard(entry)
})

/** A provisional batch's journal, with what its lint has committed since. */
const withItsLint = Effect.fnUntraced(function* (batch: Journal) {
  const entry = (yield* entriesIn("history")).find(({ parent }) => parent === batch.id)
  const lint = entry && (yield* readJournal(entry))
  return lint?.kind === "whole" ? withLint(batch, lint.value) : batch
})

/** The caller holds the lock on `root`. */
export const recover = Effect.fnUntraced(function* ({ entry, root }: Pending, isProvisional: boolean) {
  const stored = yield* readJournal(entry)
  if (stored?.kind === "torn") return yield* discard(entry)
  if (stored?.kind !== "whole") return
  const cutOff = { entry, journal: isProvisional ? yield* withItsLint(stored.value) : stored.value, isProvisional }
  yield* stored.value.root === root ? recoverInPlace(cutOff) : adopt(cutOff, root)
  yield* removeSpareLinks(entry.id)
}, Effect.uninterruptible)

/**
 * Takes back the batch of an abandoned marker, if it was committed and is neither undone nor given up already. The
 * caller holds the lock on its root, and has recovered the pending journals.
 */
export const recoverProvisional = Effect.fnUntraced(function* ({ id, root }: Marker) {
  const entry = (yield* orStateUnavailable(entriesIn("history"))).find((other) => other.id === id)
  const isUndone = (yield* listSummaries(root)).some((other) => other.entry.id === id && other.undoneBy !== undefined)
  if (isUndone) yield* notify(root, `Batch ${id} did not pass its verify or type check, and has been undone.`)
  else if (entry && !entry.interrupted) yield* orStateUnavailable(recover({ entry, root }, true))
  yield* orStateUnavailable(removeMarker(id))
}, Effect.uninterruptible)
