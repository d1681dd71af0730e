/** Tells which paths are one name, and which names are one file. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import type { Refusal } from "../model/diagnostic.ts"
import { foldCase } from "../model/names.ts"
import { makeVisibleLocate } from "../workspace/hidden.ts"
import type { Host } from "../workspace/host.ts"
import type { LocateOptions, Location } from "../workspace/locate.ts"
import { makeDiskSpelling } from "./disk-spelling.ts"

export interface Place extends Location {
  /** The same for every spelling of one name, on a disk that ignores case or Unicode form too. */
  readonly nameId: string
  /** The same for every hard link to one file. */
  readonly fileId: string
}

interface PlaceOptions extends LocateOptions {
  /** The last name stays as it was typed where the disk has it in another case, since a move may change just that. */
  readonly keepName?: boolean
}

export type FindPlace = (file: string, options: PlaceOptions) => Effect.Effect<Place, Refusal>

/** Some shared folders repeat inode numbers, so an inode counts only with one size and time, and not with one link. */
const hardLinkId = ({ info }: Location): string | undefined => {
  if (info?.type !== "File" || Option.exists(info.nlink, (links) => links <= 1)) return undefined
  const inode = Option.getOrUndefined(info.ino)
  return inode ? `\0${info.dev}:${inode}:${info.size}:${Option.getOrUndefined(info.mtime)?.getTime()}` : undefined
}

/** Two spellings that both exist are one name unless a directory lists them both. */
const isSameName = Effect.fnUntraced(function* (root: string, a: string, b: string) {
  const fs = yield* FileSystem
  const paths = yield* Path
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

/** The first of the `known` spellings that is the same name as `path`. If there is none, `path` joins them. */
const firstSpelling = Effect.fnUntraced(function* (root: string, known: Array<string>, path: string) {
  for (const earlier of known) {
    if (earlier === path || (yield* isSameName(root, earlier, path))) return earlier
  }
  known.push(path)
  return path
})

const placeOf = (location: Location, nameId: string): Place => ({
  nameId,
  fileId: hardLinkId(location) ?? nameId,
  ...location
})

/** A `FindPlace` for one call. */
export const makeFindPlace = Effect.fnUntraced(function* (
  root: string
): Effect.fn.Return<FindPlace, never, FileSystem | Path | Host> {
  const services = yield* Effect.context<FileSystem | Path>()
  const locate = yield* makeVisibleLocate(root)
  const disk = yield* makeDiskSpelling(root)
  const spellings = new Map<string, Array<string>>()

  const identify = (location: Location): Effect.Effect<Place> => {
    const { path, info } = location
    if (info === undefined && !disk.ignoresCase()) return Effect.succeed(placeOf(location, path))
    const folded = foldCase(path)
    const known = spellings.get(folded) ?? [path]
    spellings.set(folded, known)
    if (known[0] === path) return Effect.succeed(placeOf(location, path))
    const nameId = Effect.provideContext(firstSpelling(root, known, path), services)
    return Effect.map(nameId, (first) => placeOf(location, first))
  }
  const identifyAsListed = (typed: Location, { keepName = false }: PlaceOptions): Effect.Effect<Place, Refusal> =>
    disk.ignoresCase() === false ? identify(typed) : Effect.flatMap(disk.respell(typed, keepName), identify)
  return (file, options) => Effect.flatMap(locate(file, options), (typed) => identifyAsListed(typed, options))
})
