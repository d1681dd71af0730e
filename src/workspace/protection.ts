/** Finds the parts of a plan that would change a path which the host protects. Every commit passes through this. */
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import { ioRefusal, type Problem, Refusal } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { type PathChange, type Rename, renamer, type TreeChange } from "../model/plan.ts"
import { Host } from "./host.ts"
import { hasOtherNames, inspect } from "./locate.ts"
import { compileProtectGlobs } from "./protect-globs.ts"
import { relativeTo } from "./roots.ts"

interface Entry {
  readonly absolute: string
  readonly type: File.Type
}

export interface Protection {
  /** Why a path from the root may not be written under this name, wherever the name leads. */
  readonly ofName: (path: string) => Problem | undefined
  /** `renamed` says where a path is once the plan's renames are done. */
  readonly ofChange: (change: PathChange, renamed: (path: string) => string) => Check
  readonly ofRename: (rename: Rename) => Check
}

type Check = Effect.Effect<Problem | undefined, Refusal>

const HINT = "Leave it as it is, or ask the user to change it."

/** The identity of a file that has other names too. */
const hardLinkId = (info: File.Info | undefined): string | undefined =>
  info?.type === "File" && hasOtherNames(info) ? `${info.dev}:${Option.getOrUndefined(info.ino)}` : undefined

/** The protection of one call in `root`. */
export const makeProtection = Effect.fnUntraced(function* (
  root: string,
  globs: ReadonlyArray<string>
): Effect.fn.Return<Protection, never, FileSystem | Path> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const { globOf, globThrough, places } = yield* compileProtectGlobs(root, globs)
  const shown = (absolute: string): string => relativeTo(paths, root, absolute)
  const refusal = (subject: string, glob: string): Problem => ({
    code: "PATH_REFUSED",
    message: `${subject} protected by the host (${quoted(glob)}).`,
    hint: HINT
  })

  const ofPath = (absolute: string, isLink: boolean): Problem | undefined => {
    const glob = globOf(absolute)
    if (glob !== undefined) return refusal(`${shown(absolute)} is`, glob)
    const through = isLink ? globThrough(absolute) : undefined
    return through === undefined ? undefined : refusal(`${shown(absolute)} is a link on the way to a path`, through)
  }

  /** What is at and below a path, ignored files too, following no link. */
  const entriesAt = Effect.fnUntraced(function* <E>(
    top: string,
    unreadable: (folder: string, error: PlatformError) => Effect.Effect<undefined, E>
  ) {
    const info = yield* Effect.catch(inspect(fs, top), (error) => unreadable(top, error))
    const entries: Array<Entry> = info ? [{ absolute: top, type: info.type }] : []
    for (const { absolute, type } of entries) {
      if (type !== "Directory") continue
      const listing = yield* Effect.catch(fs.readDirectoryEntries(absolute), (error) => unreadable(absolute, error))
      for (const entry of listing ?? []) entries.push({ absolute: paths.join(absolute, entry.name), type: entry.type })
    }
    return entries
  })
  const refuseUnreadable = (absolute: string, error: PlatformError): Effect.Effect<never, Refusal> =>
    Effect.fail(ioRefusal(shown(absolute), error))
  const skipUnreadable = (absolute: string, error: PlatformError): Effect.Effect<undefined> =>
    Effect.as(Effect.logDebug(`${absolute} was not searched for hard links.`, error.message), undefined)

  // A file does not know its other names, so finding them takes a walk. Few files have any.
  const protectedHardLinks = yield* Effect.cached(
    Effect.gen(function* () {
      const found = new Map<string | undefined, string>()
      for (const place of places) {
        for (const { absolute, type } of yield* entriesAt(place, skipUnreadable)) {
          if (type !== "File" || globOf(absolute) === undefined) continue
          const info = yield* Effect.catch(inspect(fs, absolute), (error) => skipUnreadable(absolute, error))
          found.set(hardLinkId(info), absolute)
        }
      }
      return found
    })
  )

  const ofChange: Protection["ofChange"] = Effect.fnUntraced(function* ({ path, before, after }, renamed) {
    const absolute = paths.join(root, path)
    const isLink = before.kind === "symlink" || after.kind === "symlink"
    const problem = ofPath(absolute, isLink) ?? ofPath(paths.join(root, renamed(path)), isLink)
    if (problem || before.kind !== "file" || after.kind !== "file") return problem
    const id = hardLinkId(yield* Effect.catch(inspect(fs, absolute), (error) => refuseUnreadable(absolute, error)))
    const other = id && (yield* protectedHardLinks).get(id)
    return other ? refusal(`${path} is a hard link to ${shown(other)}, which is`, globOf(other) ?? "") : undefined
  })

  const ofRename: Protection["ofRename"] = Effect.fnUntraced(function* ({ from, to }) {
    const source = paths.join(root, from)
    for (const { absolute, type } of yield* entriesAt(source, refuseUnreadable)) {
      const destination = paths.join(root, to, paths.relative(source, absolute))
      const problem = ofPath(absolute, type === "SymbolicLink") ?? ofPath(destination, type === "SymbolicLink")
      if (problem) return problem
    }
    return ofName(from) ?? ofName(to)
  })

  const ofName: Protection["ofName"] = (path) => ofPath(paths.resolve(root, path), false)
  return { ofName, ofChange, ofRename }
})

/** Refuses a plan that would change a protected path. */
export const requireUnprotected = Effect.fnUntraced(function* ({
  root,
  changes,
  renames
}: TreeChange): Effect.fn.Return<void, Refusal, FileSystem | Path> {
  const { protect = [] } = yield* Host
  if (protect.length === 0) return
  const { ofChange, ofRename } = yield* makeProtection(root, protect)
  const renamed = renamer(renames)
  for (const item of [...renames, ...changes]) {
    const problem = yield* "from" in item ? ofRename(item) : ofChange(item, renamed)
    if (problem) return yield* new Refusal(problem)
  }
})
