/** The one glob matcher. A glob without "/" matches a name at any depth, one with it a path from the root. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { linkedWorktrees } from "./git.ts"
import { escapeGlob, globMatcher } from "./glob.ts"
import { Host } from "./host.ts"
import { isWithin, relativeTo } from "./roots.ts"
import { isWindows, withForwardSlashes } from "./windows.ts"

export type PathTest = (path: string) => boolean

export interface Include {
  /** Whether the globs select a path from the root. */
  readonly selects: PathTest
  /** The folders that hold nothing that is selected: editset's own, and the linked worktrees that no glob names. */
  readonly closedFolders: ReadonlyArray<string>
}

const withoutOuterSlashes = (glob: string): string => glob.replace(/^(?:\.?\/)+|\/+$/g, "")

const isInFolder = (folder: string, path: string): boolean => path === folder || path.startsWith(`${folder}/`)

/** Route folders have names such as `[id]`, so brackets also stand for themselves, and only so where that path exists. */
const spellingsOf = Effect.fnUntraced(function* (root: string, glob: string) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const bracketed = /^.*\][^/]*/.exec(glob)?.[0]
  if (bracketed === undefined) return [glob, escapeGlob(glob)]
  const literal = glob.replace(/[[\]]/g, (bracket) => escapeGlob(bracket))
  return (yield* Effect.isSuccess(fs.access(paths.join(root, bracketed)))) ? [literal] : [glob, literal]
})

/** A last name with no wildcard may be a folder, and then stands for all that is in it. */
export const compileGlob = Effect.fnUntraced(function* (
  root: string,
  glob: string
): Effect.fn.Return<PathTest, never, FileSystem | Path> {
  const bare = withoutOuterSlashes(glob)
  if (bare === "" || bare === ".") return () => true
  const depth = glob.replace(/\/+$/, "").includes("/") ? "" : "**/"
  const ends = glob.endsWith("/") ? ["/**"] : /[*?][^/]*$/.test(bare) ? [""] : ["", "/**"]
  const compiled = [...new Set(yield* spellingsOf(root, bare))].flatMap((spelling) =>
    ends.map((end) => globMatcher(depth + spelling + end))
  )
  // Looking for the glob's longest plain part first is many times faster than matching it.
  const plainParts = bare.replace(/[[{\\][^]*/, "").split(/[*?/]/)
  const required = plainParts.reduce((longest, part) => (part.length > longest.length ? part : longest))
  return (path) => path.includes(required) && compiled.some((matches) => matches(path))
})

/** Gives the function that compiles an `include` for `root`. With no glob all is selected; one after "!" takes files out. */
export const makeInclude = Effect.fnUntraced(function* (root: string) {
  const paths = yield* Path
  const { reserved } = yield* Host
  const ownFolders = reserved
    .filter((folder) => folder !== root && isWithin(paths, root, folder))
    .map((folder) => relativeTo(paths, root, folder))
  const worktrees = yield* linkedWorktrees(root)
  const fromRoot = (glob: string): string => {
    const native = isWindows(paths) ? glob.replaceAll("/", "\\") : glob
    const relative = isWithin(paths, root, native) ? `/${relativeTo(paths, root, native)}` : glob
    return isWindows(paths) ? withForwardSlashes(relative) : relative
  }
  const closedTo = (glob: string): Array<string> => [
    ...ownFolders,
    ...worktrees.filter((worktree) => !isInFolder(worktree, withoutOuterSlashes(glob)))
  ]

  return Effect.fnUntraced(function* (
    include: ReadonlyArray<string>
  ): Effect.fn.Return<Include, never, FileSystem | Path> {
    const given = include.filter((glob) => glob !== "" && !glob.startsWith("!")).map(fromRoot)
    const wanted = yield* Effect.forEach(given.length > 0 ? given : ["."], (glob) =>
      Effect.map(compileGlob(root, glob), (matches) => ({ matches, closed: closedTo(glob) }))
    )
    const negated = include.filter((glob) => glob.startsWith("!") && glob !== "!")
    const unwanted = yield* Effect.forEach(negated, (glob) => compileGlob(root, fromRoot(glob.slice(1))))
    return {
      selects: (path) =>
        wanted.some(({ matches, closed }) => matches(path) && !closed.some((folder) => isInFolder(folder, path))) &&
        !unwanted.some((matches) => matches(path)),
      closedFolders: closedTo(".").filter((folder) => wanted.every(({ closed }) => closed.includes(folder)))
    }
  })
})

export const compileInclude = (
  root: string,
  include: ReadonlyArray<string>
): Effect.Effect<Include, never, FileSystem | Path | Host> =>
  Effect.flatMap(makeInclude(root), (compile) => compile(include))
