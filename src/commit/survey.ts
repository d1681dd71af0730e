/** Compares the tree as it is now with what a journal says. Putting back, recovery and undo all start here. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { forEachFile } from "../model/concurrency.ts"
import { ioRefusal, type Refusal } from "../model/diagnostic.ts"
import {
  baseName,
  childOf,
  parentOf,
  parentsOf,
  type PathChange,
  type Rename,
  renamer,
  type State,
  type TreeChange
} from "../model/plan.ts"
import type { Host } from "../workspace/host.ts"
import { type Locate, type Location, makeLocate } from "../workspace/locate.ts"
import { readState, sameState } from "../workspace/state.ts"
import { isHalfWritten } from "./half-written.ts"
import { respellingsOf } from "./spelling.ts"

/** How a path compares with the journal. "foreign" is someone else's doing, and "unreadable" a failure to look. */
export type PathStatus = "before" | "after" | "half-written" | "foreign" | "unreadable"

export interface SeenPath {
  readonly change: PathChange
  /** Where the path is now, given the renames that are done. */
  readonly path: string
  /** Nothing if it cannot be reached without a link, or is nothing that editset could have written. */
  readonly state: State | undefined
  readonly missingParents: ReadonlyArray<string>
  /** The paths directly inside a directory that the change made. */
  readonly children: ReadonlyArray<string>
  readonly status: PathStatus
}

export interface SeenRename {
  readonly rename: Rename
  /** Something is at the new name. */
  readonly arrived: boolean
  /** The directories that must be made before the old name can be used again. */
  readonly missingParents: ReadonlyArray<string>
  readonly status: PathStatus
}

export interface Survey {
  readonly root: string
  readonly paths: ReadonlyArray<SeenPath>
  readonly renames: ReadonlyArray<SeenRename>
}

/** Finds a path of the journal, or nothing if a parent has since become a link, which leads to what is not ours. */
type Find = (path: string) => Effect.Effect<Location | undefined, Refusal>

const statusOfFailure = ({ code }: Refusal): PathStatus => (code === "IO_ERROR" ? "unreadable" : "foreign")

/**
 * Where case is ignored, both spellings of a name that the plan respells lead to one entry. This gives the spelling
 * that the directory does not list, which must count as absent.
 */
const unusedSpellings = Effect.fnUntraced(function* (tree: TreeChange, now: (path: string) => string) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const listings = new Map<string, ReadonlySet<string>>()
  const unused = new Set<string>()
  for (const { old, fresh } of respellingsOf(tree)) {
    if (baseName(old) === baseName(fresh)) continue
    const parent = now(parentOf(fresh))
    const listing = fs.readDirectory(paths.join(tree.root, parent)).pipe(
      Effect.catchIf(
        ({ reason }) => reason._tag === "NotFound" || reason._tag === "BadResource",
        () => Effect.succeed([])
      ),
      Effect.mapError((error) => ioRefusal(parent, error))
    )
    const names = listings.get(parent) ?? new Set(yield* listing)
    listings.set(parent, names)
    if (!names.has(baseName(fresh))) unused.add(fresh).add(childOf(parent, baseName(fresh)))
    else if (!names.has(baseName(old))) unused.add(old).add(childOf(parent, baseName(old)))
  }
  return unused
})

/** `now` says where a path of the journal is at present. */
const makeFind = Effect.fnUntraced(function* (
  tree: TreeChange,
  locate: Locate,
  now: (path: string) => string
): Effect.fn.Return<Find, never, FileSystem | Path> {
  const paths = yield* Path
  const spellings = yield* Effect.result(unusedSpellings(tree, now))
  const retyped = new Set(
    tree.changes.flatMap(({ path, before, after }) => {
      const kinds = [before.kind, after.kind]
      return kinds.includes("directory") && (kinds.includes("file") || kinds.includes("symlink")) ? now(path) : []
    })
  )
  const options = { follow: false, write: true }
  return Effect.fnUntraced(function* (path) {
    const unused = yield* Effect.fromResult(spellings)
    const absent = { path, absolute: paths.join(tree.root, path), info: undefined, blockedBy: undefined }
    for (const name of [...parentsOf(path)].reverse()) {
      // Nothing is inside a directory while the plan has a file or a link in its place.
      const gone = unused.has(name) || (retyped.has(name) && (yield* locate(name, options)).info?.type !== "Directory")
      if (gone) return { ...absent, missingParents: [] }
    }
    const location = yield* locate(path, options)
    if (location.path !== path) return undefined
    return unused.has(path) ? { ...location, info: undefined } : location
  })
})

const seeRename = Effect.fnUntraced(
  function* (rename: Rename, find: Find): Effect.fn.Return<SeenRename, Refusal> {
    const from = yield* find(rename.from)
    const arrived = (yield* find(rename.to))?.info !== undefined
    const clear = from !== undefined && from.blockedBy === undefined && (from.info === undefined) === arrived
    const status = clear ? (arrived ? "after" : "before") : "foreign"
    return { rename, missingParents: from?.missingParents ?? [], arrived, status }
  },
  (effect, rename) =>
    Effect.catch(effect, (refusal) =>
      Effect.succeed({ rename, missingParents: [], arrived: false, status: statusOfFailure(refusal) })
    )
)

const isExactly = (planned: State, found: State): boolean =>
  planned.kind === "directory" && found.kind === "directory"
    ? planned.mode === undefined || planned.mode === found.mode
    : sameState(planned, found)

const statusOf = ({ before, after }: PathChange, state: State): PathStatus => {
  if (isExactly(before, state)) return "before"
  if (isExactly(after, state)) return "after"
  return isHalfWritten(before, after, state) ? "half-written" : "foreign"
}

const unseen = (change: PathChange, path: string, status: PathStatus): SeenPath => ({
  change,
  path,
  state: undefined,
  missingParents: [],
  children: [],
  status
})

const seePath = Effect.fnUntraced(
  function* (change: PathChange, path: string, find: Find): Effect.fn.Return<SeenPath, Refusal, FileSystem | Path> {
    const location = yield* find(path)
    if (location === undefined) return unseen(change, path, "foreign")
    if (location.blockedBy !== undefined)
      return unseen(change, path, change.before.kind === "absent" ? "before" : "foreign")
    const state = yield* readState(location)
    const made = state.kind === "directory" && change.after.kind === "directory" && change.before.kind !== "directory"
    const names = made
      ? yield* Effect.mapError((yield* FileSystem).readDirectory(location.absolute), (error) => ioRefusal(path, error))
      : []
    const children = names.map((name) => `${path}/${name}`)
    return { change, path, state, missingParents: location.missingParents, children, status: statusOf(change, state) }
  },
  (effect, change, path) =>
    Effect.catch(effect, (refusal) => Effect.succeed(unseen(change, path, statusOfFailure(refusal))))
)

export const survey = Effect.fnUntraced(function* (
  tree: TreeChange
): Effect.fn.Return<Survey, never, FileSystem | Path | Host> {
  const locate = yield* makeLocate(tree.root)
  const findUnmoved = yield* makeFind(tree, locate, (path) => path)
  const renames = yield* forEachFile(tree.renames, (rename) => seeRename(rename, findUnmoved))
  const done = renames.flatMap(({ rename, arrived }) => (arrived ? rename : []))
  const now = renamer(done)
  const find = done.length === 0 ? findUnmoved : yield* makeFind(tree, locate, now)
  const paths = yield* forEachFile(tree.changes, (change) => seePath(change, now(change.path), find))
  return { root: tree.root, paths, renames }
})
