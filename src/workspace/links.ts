/** Finds the other names that a file has. A file does not know them, so that takes a walk. */
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import { foldCase } from "../model/names.ts"
import { inspect, joinName, MAX_LINKS, namesOf } from "./locate.ts"

interface Entry {
  readonly absolute: string
  readonly type: File.Type
}

/** What is at and below a path, ignored files too, following no link. Folders named `skipped` are not entered. */
export const entriesAt = Effect.fnUntraced(function* <E>(
  top: string,
  unreadable: (folder: string, error: PlatformError) => Effect.Effect<undefined, E>,
  skipped?: string
) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const info = yield* Effect.catch(inspect(fs, top), (error) => unreadable(top, error))
  const entries: Array<Entry> = info ? [{ absolute: top, type: info.type }] : []
  for (const { absolute, type } of entries) {
    if (type !== "Directory" || (skipped !== undefined && absolute.endsWith(paths.sep + skipped))) continue
    const listing = yield* Effect.catch(fs.readDirectoryEntries(absolute), (error) => unreadable(absolute, error))
    for (const entry of listing ?? [])
      entries.push({ absolute: joinName(paths, absolute, entry.name), type: entry.type })
  }
  return entries
})

export const skipUnreadable = (absolute: string, error: PlatformError): Effect.Effect<undefined> =>
  Effect.as(Effect.logDebug(`${absolute} was not searched for links.`, error.message), undefined)

/** The path that `names` spell from `folder`, and those on disk that differ from it only in case. */
export const spellingsOf = Effect.fnUntraced(function* (folder: string, names: ReadonlyArray<string>) {
  const fs = yield* FileSystem
  const paths = yield* Path
  let found = [folder]
  for (const name of names) {
    const below = yield* Effect.forEach(found, (parent) =>
      Effect.map(
        Effect.orElseSucceed(fs.readDirectory(parent), () => []),
        (listing) =>
          [name, ...listing.filter((one) => foldCase(one) === foldCase(name))].map((one) => paths.join(parent, one))
      )
    )
    found = [...new Set(below.flat())]
  }
  return found
})

/** Where an absolute path leads, even if nothing is there yet, and the symbolic links on the way. */
export const follow = Effect.fnUntraced(function* (path: string) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const links: Array<string> = []
  const todo = namesOf(paths, path).reverse()
  let end = paths.parse(path).root
  for (let name = todo.pop(); name !== undefined && links.length <= MAX_LINKS; name = todo.pop()) {
    end = paths.join(end, name)
    const info = yield* Effect.orElseSucceed(inspect(fs, end), () => undefined)
    if (info?.type !== "SymbolicLink") continue
    const target = yield* Effect.orElseSucceed(fs.readLink(end), () => name)
    links.push(end)
    end = paths.resolve(paths.dirname(end), paths.parse(target).root)
    todo.push(...namesOf(paths, target).reverse())
  }
  return { end, links }
})
