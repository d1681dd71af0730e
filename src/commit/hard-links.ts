/** Keeps hard links whole when a commit deletes one name of a file and is then taken back. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import type { PathChange, TreeChange } from "../model/plan.ts"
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

const sparePath = (id: string, path: string) => statePath("links", id, sha256(path))

/**
 * Gives each multiply linked file that `tree` deletes a spare name in the state folder, since its other names may be
 * anywhere. It says whether it tried any. A state folder on another file system cannot hold one.
 */
export const makeSpareLinks = Effect.fnUntraced(function* (id: string, { root, changes }: TreeChange) {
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
