/** Tells which paths are one name, and which names are one file. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import type { Refusal } from "../model/diagnostic.ts"
import { type LocateOptions, type Location, makeLocate } from "../workspace/locate.ts"

export interface Place extends Location {
  /** The same for every spelling of one name, on a disk that ignores case or Unicode form too. */
  readonly nameId: string
  /** The same for every hard link to one file. */
  readonly fileId: string
}

export type FindPlace = (file: string, options: LocateOptions) => Effect.Effect<Place, Refusal>

/** Some shared folders repeat inode numbers, so an inode counts only with one size and time, and not with one link. */
const hardLinkId = ({ info }: Location): string | undefined => {
  if (info?.type !== "File" || Option.exists(info.nlink, (links) => links <= 1)) return undefined
  const inode = Option.getOrUndefined(info.ino)
  return inode ? `\0${info.dev}:${inode}:${info.size}:${Option.getOrUndefined(info.mtime)?.getTime()}` : undefined
}

/** A `FindPlace` for one call. */
export const makeFindPlace = Effect.fnUntraced(function* (
  root: string
): Effect.fn.Return<FindPlace, never, FileSystem | Path> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const locate = yield* makeLocate(root)
  const spellings = new Map<string, Array<string>>()

  /** Two spellings that both exist are one name unless a directory lists them both. */
  const isSameName = Effect.fnUntraced(function* (a: string, b: string) {
    const names = a.split("/")
    for (const [depth, other] of b.split("/").entries()) {
      const name = names[depth] ?? ""
      if (name === other) continue
      const folder = paths.join(root, ...names.slice(0, depth))
      const listed = yield* Effect.orElseSucceed(fs.readDirectory(folder), () => [name, other])
      if (listed.includes(name) && listed.includes(other)) return false
    }
    return true
  })

  const nameIdOf = Effect.fnUntraced(function* ({ path, info }: Location) {
    if (info === undefined) return path
    const folded = path.normalize().toLowerCase()
    const known = spellings.get(folded) ?? []
    spellings.set(folded, known)
    for (const earlier of known) {
      if (earlier === path || (yield* isSameName(earlier, path))) return earlier
    }
    known.push(path)
    return path
  })

  return Effect.fnUntraced(function* (file, options) {
    const location = yield* locate(file, options)
    const nameId = yield* nameIdOf(location)
    return { nameId, fileId: hardLinkId(location) ?? nameId, ...location }
  })
})
