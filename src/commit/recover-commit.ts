/**
 * Recovers one commit that was cut off. The tree is made all old or all new, unless someone has worked on it since.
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
import { isDirectory } from "./identity.ts"
import { invert, reversalOf } from "./invert.ts"
import { filesOf, type Journal, RECOVERY_TOOL } from "./journal.ts"
import { workOnMovedPaths } from "./later-writes.ts"
import { notify } from "./notices.ts"
import type { Pending } from "./pending.ts"
import { putBack, writtenOutOfOrder } from "./put-back.ts"
import {
  discard,
  hasFailed,
  type JournalEntry,
  markCommitted,
  markInterrupted,
  readJournal,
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
const obstacleIn = Effect.fnUntraced(function* (journal: Journal, seen: Survey) {
  const all = [...seen.paths, ...seen.renames.map(({ rename, status }) => ({ path: rename.to, status }))]
  const unreadable = all.find(({ status }) => status === "unreadable")
  if (unreadable) return `${unreadable.path} cannot be read`
  const known = new Set(all.map(({ path }) => foldCase(path)))
  const changed =
    all.find(({ status }) => status === "foreign")?.path ??
    seen.paths.flatMap(({ children }) => children).find((child) => !known.has(foldCase(child))) ??
    (journal.directory && writtenOutOfOrder(journal, seen)) ??
    (yield* workOnMovedPaths(seen, journal.time))
  return changed && `${changed} has since been changed`
})

const whatHappenedTo = (entry: JournalEntry): string =>
  `Batch ${entry.id} ${hasFailed(entry) ? "failed" : "was cut off"} part-way`

/** Lists the commit as interrupted, and leaves it to the caller to take it back. */
const giveUp = Effect.fnUntraced(function* (entry: JournalEntry, journal: Journal, why: string) {
  yield* markInterrupted(entry)
  yield* notify(
    journal.root,
    `${whatHappenedTo(entry)}, and ${why}. Its files (${someOf(filesOf(journal))}) may be part old, part new: batch_rollback ${entry.id} takes it back.`
  )
})

/**
 * The checkpoint is made before anything is written. The commit's own journal stays pending until all is back, so a
 * crash in here is recovered like the first.
 */
const rollBack = Effect.fnUntraced(function* (entry: JournalEntry, journal: Journal, seen: Survey) {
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
    return yield* giveUp(entry, journal, touched.size === 0 ? why : `${why}; for the paths that were, ${undoing}`)
  }
  yield* notify(
    journal.root,
    `${whatHappenedTo(entry)} and has been rolled back, which changed ${someOf(filesOf(repair))}. If that took anyone's work, ${undoing}.`
  )
  yield* tryToDiscard(entry)
})

const recoverInPlace = Effect.fnUntraced(function* (entry: JournalEntry, journal: Journal) {
  const { root, directory } = journal
  const exists = (yield* inspect(yield* FileSystem, root))?.type === "Directory"
  if (!exists || (directory && !(yield* isDirectory(root, directory))))
    return yield* giveUp(entry, journal, `${root} is no longer the directory that it wrote to, so nothing was touched`)

  const seen = yield* survey(journal)
  const untouched = allAre(seen, "before")
  const finished = allAre(seen, "after") && !hasFailed(entry)
  const obstacle = untouched || finished ? undefined : yield* obstacleIn(journal, seen)
  if (obstacle) return yield* giveUp(entry, journal, `${obstacle}, so nothing was touched`)

  const synced = yield* syncTree(seen).pipe(
    Effect.as(true),
    Effect.catchReason("PlatformError", "PermissionDenied", () => Effect.succeed(false))
  )
  if (!synced) return yield* giveUp(entry, journal, "its files may not be opened")
  if (untouched) return yield* discard(entry)
  if (!finished) return yield* rollBack(entry, journal, seen)
  yield* markCommitted(entry)
  yield* notify(root, `Batch ${entry.id} was cut off by a crash after its last write; it stands.`)
})

/** Moves the journal of a renamed project to its new root, where it can be listed and undone. */
const adopt = Effect.fnUntraced(function* (entry: JournalEntry, journal: Journal, root: string) {
  const moved = { ...journal, root }
  const { paths, renames } = yield* survey(moved)
  // Inode numbers repeat, so the directory must also hold something that the journal knows.
  const recognised = [...paths.filter(({ state }) => state && state.kind !== "absent"), ...renames].some(
    ({ status }) => status !== "foreign" && status !== "unreadable"
  )
  if (!recognised) return
  const copy = yield* storeJournal(moved, entry.order)
  yield* giveUp(copy, moved, `the project has since been moved from ${journal.root}, so nothing was touched`)
  yield* discard(entry)
})

/** The caller holds the lock on `root`. */
export const recover = Effect.fnUntraced(function* ({ entry, root }: Pending) {
  const journal = yield* readJournal(entry)
  if (journal?.kind === "torn") return yield* discard(entry)
  if (journal?.kind !== "whole") return
  yield* journal.value.root === root ? recoverInPlace(entry, journal.value) : adopt(entry, journal.value, root)
  yield* removeSpareLinks(entry.id)
}, Effect.uninterruptible)
