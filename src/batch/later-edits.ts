/** What has happened to a checkpoint's files since, as far as an undo must say so. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import type { Summary } from "../commit/history.ts"
import { writtenSince } from "../commit/later-writes.ts"
import { parentsOf, type Rename, renamer, type TreeChange } from "../model/plan.ts"

/** The `later` checkpoints whose changes are still there. An undo and what it took back cancel each other. */
const standing = (later: ReadonlyArray<Summary>): Array<Summary> => {
  const ids = new Set(later.map(({ entry }) => entry.id))
  return later.filter(({ header, undoneBy }) => undoneBy === undefined && !ids.has(header.undoes ?? ""))
}

const isAtOrBelow = (path: string, paths: ReadonlySet<string>): boolean =>
  [path, ...parentsOf(path)].some((name) => paths.has(name))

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
