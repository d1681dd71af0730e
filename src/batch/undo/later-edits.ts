/** The checkpoints after the one that is undone or shown, and what they did to its files. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import { type FoundCheckpoint, isEdit, type Summary } from "../../commit/history.ts"
import { writtenSince } from "../../commit/later-writes.ts"
import { isAtOrBelow, parentsOf, type Rename, renamer, type TreeChange } from "../../model/plan.ts"

/** The later checkpoints that changed the project. */
export const laterEdits = ({ later }: FoundCheckpoint): Array<Summary> => later.filter(isEdit)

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

/** The `later` checkpoints whose changes are still there. An undo and what it took back cancel each other. */
const standing = (later: ReadonlyArray<Summary>): Array<Summary> => {
  const ids = new Set(later.map(({ entry }) => entry.id))
  return later.filter(({ header, undoneBy }) => undoneBy === undefined && !ids.has(header.undoes ?? ""))
}

/** The ids of the `later` checkpoints that changed any of `paths`, newest first. */
export const causesOf = (paths: ReadonlyArray<string>, later: ReadonlyArray<Summary>): Array<string> => {
  const exact = new Set(paths)
  const above = new Set(paths.flatMap((path) => [...parentsOf(path)]))
  return standing(later)
    .filter(({ files }) => files.some((file) => above.has(file) || isAtOrBelow(file, exact)))
    .map(({ entry }) => entry.id)
}

/**
 * The files that took later edits with them when the `undo` of `batch` renamed them back, by their old names. The
 * batch's own edits do not count, since the undo takes those out or reports a conflict.
 */
export const carriedEdits = Effect.fnUntraced(function* (
  batch: TreeChange & { readonly time: number },
  undo: ReadonlyArray<Rename>,
  later: ReadonlyArray<Summary>
): Effect.fn.Return<Array<string>, never, FileSystem | Path> {
  const movedBack = new Set(undo.map(({ from }) => from))
  const byCheckpoints = standing(later).flatMap(({ files }) => files.filter((file) => isAtOrBelow(file, movedBack)))
  const byAnyone = yield* Effect.forEach(undo, ({ to }) => writtenSince(batch.root, to, batch.time))
  const own = new Set(batch.changes.map(({ path }) => path))
  return [...new Set([...byCheckpoints.map(renamer(undo)), ...byAnyone.flat()])].filter((file) => !own.has(file))
})
