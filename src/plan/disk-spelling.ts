/**
 * Where case is ignored, `SRC/A.ts` opens `src/a.ts`. Language servers, imports and ignore files know only the spelling
 * that the directory lists, so a plan must use that one.
 */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { Refusal } from "../model/diagnostic.ts"
import { foldCase, quoted } from "../model/names.ts"
import { baseName, parentOf } from "../model/plan.ts"
import type { Location } from "../workspace/locate.ts"
import { isWindows } from "../workspace/windows.ts"

const inOtherCase = (name: string): string =>
  name.replace(/[a-z]/i, (letter) => (letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase()))

interface Listing {
  readonly names: ReadonlySet<string>
  readonly byFold: ReadonlyMap<string, string>
}

export interface DiskSpelling {
  /** Undefined until `respell` has seen a name that exists. */
  readonly ignoresCase: () => boolean | undefined
  /** With `keepName` the last name stays as it was typed. */
  readonly respell: (location: Location, keepName: boolean) => Effect.Effect<Location, Refusal>
}

/** It remembers directories, so make one per call. */
export const makeDiskSpelling = Effect.fnUntraced(function* (
  root: string
): Effect.fn.Return<DiskSpelling, never, FileSystem | Path> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const listings = new Map<string, Listing | undefined>()
  let ignoresCase = isWindows(paths) ? true : undefined

  const listingOf = Effect.fnUntraced(function* (folder: string) {
    if (!listings.has(folder)) {
      // A directory that may be entered but not listed leaves its names as they were typed.
      const names = yield* Effect.orElseSucceed(fs.readDirectory(paths.join(root, folder)), () => undefined)
      const listing = names && { names: new Set(names), byFold: new Map(names.map((name) => [foldCase(name), name])) }
      listings.set(folder, listing)
    }
    return listings.get(folder)
  })

  const probe = Effect.fnUntraced(function* ({ path, info, missingParents }: Location) {
    const existing = info ? path : parentOf(missingParents[0] ?? path)
    const name = baseName(existing)
    const other = inOtherCase(name)
    if (other === name) return
    const folder = parentOf(existing)
    const opens = yield* Effect.isSuccess(fs.lstat(paths.join(root, folder, other)))
    const listed = opens ? (yield* listingOf(folder))?.names : undefined
    ignoresCase = listed !== undefined && !(listed.has(name) && listed.has(other))
  })

  const respell: DiskSpelling["respell"] = Effect.fnUntraced(function* (location, keepName) {
    const { path, info, missingParents, blockedBy } = location
    if (ignoresCase === undefined) yield* probe(location)
    if (!ignoresCase || path === "" || blockedBy !== undefined) return location
    const names = path.split("/")
    const existing = info ? names.length : names.length - 1 - missingParents.length
    for (const [depth, name] of names.slice(0, existing).entries()) {
      const listing = yield* listingOf(names.slice(0, depth).join("/"))
      if (listing === undefined || listing.names.has(name)) continue
      const listed = listing.byFold.get(foldCase(name))
      // No glob, a protecting one included, would know the file by such a name.
      if (listed === undefined && /~\w/.test(name)) {
        const message = `${quoted(name)} is Windows' short name for another.`
        return yield* new Refusal({ code: "PATH_REFUSED", message, hint: "Use the name that its directory lists." })
      }
      if (listed !== undefined && !(keepName && depth === names.length - 1)) names[depth] = listed
    }
    const spelled = names.join("/")
    if (spelled === path) return location
    return {
      ...location,
      path: spelled,
      absolute: paths.join(root, spelled),
      missingParents: missingParents.map((_, index) => names.slice(0, existing + index + 1).join("/"))
    }
  })

  return { ignoresCase: () => ignoresCase, respell }
})
