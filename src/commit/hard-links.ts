/** Keeps hard links whole when a commit deletes one name of a file and is then taken back. */
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import { forEachFile } from "../model/concurrency.ts"
import { childOf, type PathChange, renamer, type TreeChange } from "../model/plan.ts"
import { sameBytes } from "../text/encoding/codec.ts"
import { sha256 } from "../workspace/checksum.ts"
import { hasOtherNames } from "../workspace/locate.ts"
import { inDirectory } from "./durable.ts"
import { statePath } from "./store.ts"

/**
 * Gives the other path of which a change's file was a hard link. Inode numbers repeat on some shared folders, so a
 * plan's `sameAs` is ignored if the two files have different bytes.
 */
export const linkedPathIn = (changes: ReadonlyArray<PathChange>): ((change: PathChange) => string | undefined) => {
  const befores = new Map(changes.map(({ path, before }) => [path, before]))
  return ({ before }) => {
    if (before.kind !== "file" || before.sameAs === undefined) return undefined
    const other = befores.get(before.sameAs)
    return other?.kind === "file" && !sameBytes(other.bytes, before.bytes) ? undefined : before.sameAs
  }
}

const deletesFile = ({ before, after }: PathChange): boolean =>
  before.kind === "file" && after.kind !== "file" && before.sameAs === undefined

/** The other names of a file may all lie outside the project, so the search for one ends after this many entries. */
const MAX_SEARCHED = 100_000

/** The size counts too, since inode numbers repeat on some shared folders. */
const fileKey = ({ dev, ino, size }: File.Info): string => `${dev}:${Option.getOrUndefined(ino)}:${size}`

/** Pairs each hard link that `tree` deletes with a name of the same file that stays in the project. Both are absolute. */
export const otherNamesOfDeleted = Effect.fnUntraced(function* ({ root, changes, renames }: TreeChange) {
  if (!changes.some(deletesFile)) return []
  const fs = yield* FileSystem
  const paths = yield* Path
  const renamed = renamer(renames)
  const absolute = (path: string): string => paths.join(root, renamed(path))
  const inspectAll = (names: ReadonlyArray<string>) =>
    forEachFile(names, (path) =>
      Effect.match(fs.lstat(paths.join(root, path)), { onFailure: () => [], onSuccess: (info) => [{ path, info }] })
    ).pipe(Effect.map((found) => found.flat()))

  const deleted = yield* inspectAll(changes.filter(deletesFile).map(({ path }) => path))
  const wanted = new Map(deleted.flatMap(({ path, info }) => (hasOtherNames(info) ? [[fileKey(info), path]] : [])))
  const pairs: Array<readonly [string, string]> = []
  if (wanted.size === 0) return pairs
  const planned = new Set(changes.map(({ path }) => path))
  const folders = [""]
  let searched = 0
  for (const folder of folders) {
    if (wanted.size === 0 || searched > MAX_SEARCHED) break
    const names = yield* Effect.orElseSucceed(fs.readDirectory(paths.join(root, folder)), () => [])
    searched += names.length
    const inside = names.flatMap((name) => (name === ".git" ? [] : childOf(folder, name)))
    for (const { path, info } of yield* inspectAll(inside)) {
      if (info.type === "Directory") folders.push(path)
      const name = planned.has(path) ? undefined : wanted.get(fileKey(info))
      if (name === undefined) continue
      pairs.push([absolute(name), absolute(path)])
      wanted.delete(fileKey(info))
    }
  }
  return pairs
})

const sparePath = (id: string, path: string) => statePath("links", id, sha256(path))

/**
 * Gives each multiply linked file that `tree` deletes a spare name in the state folder, since its other names may be
 * anywhere. It says whether it tried any. A state folder on another file system cannot hold one.
 */
export const makeSpareLinks = Effect.fnUntraced(function* (id: string, { root, changes }: TreeChange) {
  if (!changes.some(deletesFile)) return false
  const fs = yield* FileSystem
  const paths = yield* Path
  let tried = false
  const linkAll = Effect.forEach(
    changes.filter(deletesFile),
    Effect.fnUntraced(function* ({ path }) {
      const file = paths.join(root, path)
      if (!hasOtherNames(yield* fs.lstat(file))) return
      tried = true
      const spare = yield* sparePath(id, path)
      yield* inDirectory(paths.dirname(spare), fs.link(file, spare))
    }),
    { discard: true }
  )
  yield* Effect.catch(linkAll, (error) => Effect.logDebug("A deleted hard link has no spare name.", error.message))
  return tried
})

/** The spare name of a deleted file, if it has one that still holds `bytes`. */
export const findSpareLink = Effect.fnUntraced(function* (id: string, path: string, bytes: Uint8Array) {
  const spare = yield* sparePath(id, path)
  const found = yield* Effect.option((yield* FileSystem).readFile(spare))
  return Option.exists(found, (held) => sameBytes(held, bytes)) ? spare : undefined
})

export const removeSpareLinks = Effect.fnUntraced(
  function* (id: string) {
    yield* (yield* FileSystem).remove(yield* statePath("links", id), { recursive: true, force: true })
  },
  Effect.catch((error) => Effect.logWarning("Spare hard links were left in the state folder.", error.message))
)
