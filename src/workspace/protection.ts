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
import { entriesAt, skipUnreadable } from "./links.ts"
import { hasOtherNames, inspect } from "./locate.ts"
import { compileProtectGlobs, type Rule } from "./protect-globs.ts"
import { relativeTo } from "./roots.ts"

export interface Protection {
  /** Why a path from the root may not be written under this name, wherever the name leads. */
  readonly ofName: (path: string) => Problem | undefined
  /** `renamed` says where a path is once the plan's renames are done. */
  readonly ofChange: (change: PathChange, renamed: (path: string) => string) => Check
  readonly ofRename: (rename: Rename) => Check
}

type Check = Effect.Effect<Problem | undefined, Refusal, FileSystem | Path>

const HINT = "Leave it as it is, or ask the user to change it."

/** The identity of a file that has other names too. */
const hardLinkId = (info: File.Info | undefined): string | undefined =>
  info?.type === "File" && hasOtherNames(info) ? `${info.dev}:${Option.getOrUndefined(info.ino)}` : undefined

/** The protection of one call in `root`. */
export const makeProtection = Effect.fnUntraced(function* (
  root: string,
  globs: ReadonlyArray<string>
): Effect.fn.Return<Protection, never, FileSystem | Path | Host> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const { ruleOf, ruleThrough, places } = yield* compileProtectGlobs(root, globs)
  const shown = (absolute: string): string => relativeTo(paths, root, absolute)
  const refusal = (subject: string, { glob, links: [link] }: Rule): Problem => ({
    code: "PATH_REFUSED",
    message: `${subject} protected by the host (${quoted(glob)}${link === undefined ? "" : `, through the link ${shown(link)}`}).`,
    hint: HINT
  })

  const ofPath = (absolute: string, isLink: boolean, isNew: boolean = false): Problem | undefined => {
    const rule = ruleOf(absolute)
    if (rule) return refusal(`${shown(absolute)} is`, rule)
    const through = isLink ? ruleThrough(absolute, isNew) : undefined
    return through === undefined ? undefined : refusal(`${shown(absolute)} is a link on the way to a path`, through)
  }

  const refuseUnreadable = (absolute: string, error: PlatformError): Effect.Effect<never, Refusal> =>
    Effect.fail(ioRefusal(shown(absolute), error))

  // Few files have other names, so this walk is made only when one does.
  const protectedHardLinks = yield* Effect.cached(
    Effect.gen(function* () {
      const found = new Map<string | undefined, { readonly absolute: string; readonly rule: Rule }>()
      for (const place of places) {
        for (const { absolute, type } of yield* entriesAt(place, skipUnreadable)) {
          const rule = type === "File" ? ruleOf(absolute) : undefined
          if (rule === undefined) continue
          const info = yield* Effect.catch(inspect(fs, absolute), (error) => skipUnreadable(absolute, error))
          found.set(hardLinkId(info), { absolute, rule })
        }
      }
      return found
    })
  )

  const ofChange: Protection["ofChange"] = Effect.fnUntraced(function* ({ path, before, after }, renamed) {
    const absolute = paths.join(root, path)
    const isLink = before.kind === "symlink" || after.kind === "symlink"
    const problem =
      ofPath(absolute, isLink) ?? ofPath(paths.join(root, renamed(path)), isLink, after.kind === "symlink")
    if (problem || before.kind !== "file" || after.kind !== "file") return problem
    const id = hardLinkId(yield* Effect.catch(inspect(fs, absolute), (error) => refuseUnreadable(absolute, error)))
    const other = id && (yield* protectedHardLinks).get(id)
    return other ? refusal(`${path} is a hard link to ${shown(other.absolute)}, which is`, other.rule) : undefined
  })

  const ofRename: Protection["ofRename"] = Effect.fnUntraced(function* ({ from, to }) {
    const source = paths.join(root, from)
    for (const { absolute, type } of yield* entriesAt(source, refuseUnreadable)) {
      const destination = paths.join(root, to, paths.relative(source, absolute))
      const problem = ofPath(absolute, type === "SymbolicLink") ?? ofPath(destination, type === "SymbolicLink", true)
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
}: TreeChange): Effect.fn.Return<void, Refusal, FileSystem | Path | Host> {
  const { protect } = yield* Host
  if (protect.length === 0) return
  const { ofChange, ofRename } = yield* makeProtection(root, protect)
  const renamed = renamer(renames)
  for (const item of [...renames, ...changes]) {
    const problem = yield* "from" in item ? ofRename(item) : ofChange(item, renamed)
    if (problem) return yield* new Refusal(problem)
  }
})
