/** Keeps the last walk of each root, which holds while no folder comes or goes and the ignore rules stay. */
import type { Stats } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { DirectoryEntry } from "effect/FileSystem"
import { Recent } from "../model/recent.ts"
import { gitRecordsOf } from "../workspace/git.ts"
import { projectOf } from "../workspace/project.ts"
import { type Visited, type VisitedFolder, visitFolders } from "../workspace/walk.ts"
import { isRecent, isSame, statOf } from "./disk.ts"
import { beginPass, folderAt } from "./folders.ts"

interface Kept {
  visited: Visited
  /** The absolute path of each folder in `visited`. */
  readonly paths: ReadonlyMap<string, string>
  /** The files that the rules came from, or would have. */
  readonly sources: ReadonlyMap<string, Stats | undefined>
}

const MAX_KEPT = 8

const walks = new Recent<string, Kept>(MAX_KEPT)

/** The entries that decide where a walk goes, and by which rules. */
const shapeOf = (entries: ReadonlyArray<DirectoryEntry> | undefined): string =>
  JSON.stringify(entries?.filter(({ name, type }) => type === "Directory" || name === ".git" || name === ".gitignore"))

/** The walk with the files that its folders hold now. Nothing if it must be made again. */
const updated = ({ visited, paths, sources }: Kept): Visited | undefined => {
  for (const [path, info] of sources) if (!isSame(info, statOf(path))) return undefined
  let copy: Map<string, VisitedFolder> | undefined
  for (const [path, { rules, listing }] of visited) {
    const { entries } = folderAt(paths.get(path) ?? path)
    if (entries === listing) continue
    if (shapeOf(entries) !== shapeOf(listing)) return undefined
    copy ??= new Map(visited)
    copy.set(path, { rules, listing: entries })
  }
  return copy ?? visited
}

const sourcesOf = Effect.fnUntraced(function* (root: string, visited: Visited) {
  const holding = (wanted: string): Array<string> =>
    [...visited].flatMap(([path, { listing }]) =>
      listing?.some(({ name }) => name === wanted) ? join(root, path) : []
    )
  const { folders, isRepository } = yield* projectOf(root)
  const records = yield* Effect.forEach([...folders.slice(0, isRepository ? 1 : 0), ...holding(".git")], gitRecordsOf)
  return [...records.flat(), ...[...folders, ...holding(".gitignore")].map((folder) => join(folder, ".gitignore"))]
})

/** `visitFolders` as of the current pass. It gives the same object for as long as that holds. */
export const revisit: typeof visitFolders = Effect.fnUntraced(function* (root, options) {
  // A walk of all that is installed would be much to keep.
  if (options.noIgnore) return yield* visitFolders(root, options)
  const key = JSON.stringify([root, options.include.closedFolders, options.maxDepth, yield* projectOf(root)])
  const kept = walks.get(key)
  const current = kept && updated(kept)
  if (kept && current) return (kept.visited = current)

  walks.delete(key)
  const start = Date.now()
  const visited = yield* visitFolders(root, options, (path) => folderAt(path).entries)
  const sources = new Map((yield* sourcesOf(root, visited)).map((path) => [path, statOf(path)]))
  const isSettled = [...sources.values()].every((info) => info === undefined || !isRecent(info, start))
  // Git may answer the next time.
  if (isSettled && [...visited.values()].every(({ rules }) => rules.unlisted === undefined)) {
    walks.keep(key, {
      visited,
      sources,
      paths: new Map(Array.from(visited.keys(), (path) => [path, join(root, path)]))
    })
  }
  return visited
})

export const revisitNow: typeof visitFolders = (root, options) =>
  Effect.andThen(
    Effect.promise(() => beginPass(root)),
    revisit(root, options)
  )
