/** The paths that the host's `protect` globs cover. Globs are read as `include` reads them, and case is ignored. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { badArgument, type Refusal } from "../model/diagnostic.ts"
import { foldCase, quoted } from "../model/names.ts"
import { parentsOf } from "../model/plan.ts"
import { linkedWorktrees } from "./git.ts"
import { Host } from "./host.ts"
import { compileGlob } from "./include.ts"
import { isNested, isWithin, realPathOf, relativeTo } from "./roots.ts"

/** All paths are absolute. */
export interface ProtectedPaths {
  /** The glob that matches a path, or a folder that it is in. */
  readonly globOf: (path: string) => string | undefined
  /** The glob that names a path at or below this one, so that a link here decides which files it covers. */
  readonly globThrough: (path: string) => string | undefined
  /** Every protected path of the project is at or below one of these. */
  readonly places: ReadonlyArray<string>
}

const isBalanced = (glob: string): boolean => {
  let depth = 0
  for (const character of glob.replace(/\\.|\[[^/]+?\]/g, "")) {
    if (character === "{") depth++
    if (character === "[" || (character === "}" && --depth < 0)) return false
  }
  return depth === 0
}

/** The matcher takes each of these literally, so the glob would protect nothing and nobody would know. */
const faultOf = (glob: string): string | undefined => {
  if (glob.trim() === "") return "is empty"
  if (/^[\s"']|[\s"']$|[\0\n]/.test(glob)) return "has quotes or white space around it, or a control character"
  if (glob.startsWith("!")) return 'starts with "!", but protection has no exceptions'
  if (/^~[/\\]/.test(glob)) return "starts at a home folder, which is not expanded"
  if (/\\(?![*?[\]{}])/.test(glob)) return 'has a backslash, but names are separated by "/"'
  if (/(?:^|\/)\.\.(?:\/|$)|[^.]\/\.(?:\/|$)/.test(glob)) return 'has "." or ".." as a name'
  if (/[?*+@!]\(.*\|/.test(glob)) return "is an extended glob, but alternatives are written {a,b}"
  return isBalanced(glob) ? undefined : "has a bracket or brace without its partner"
}

/** Types do not reach callers in JavaScript, so `globs` may be anything. */
export const checkProtectGlobs = (globs: unknown = []): Effect.Effect<Array<string>, Refusal> => {
  const refuse = (message: string): Effect.Effect<never, Refusal> =>
    Effect.fail(badArgument(message, 'Give globs such as ".env*", "*.lock" or "db/migrations".'))
  if (!Array.isArray(globs) || !globs.every((glob) => typeof glob === "string")) {
    return refuse("protect must be a list of strings.")
  }
  for (const glob of globs) {
    const fault = faultOf(glob)
    if (fault) return refuse(`The protect glob ${quoted(glob)} ${fault}.`)
  }
  return Effect.succeed([...globs])
}

interface Rule {
  readonly glob: string
  /** The path that the glob's leading plain names spell. */
  readonly start: string
  /** The rest of the glob, for paths from `start`. */
  readonly rest: string
}

/** A glob's rules from one folder. Its plain names may be links, and then what they lead to is protected too. */
const rulesFrom = Effect.fnUntraced(function* (folder: string, glob: string, spelling: string) {
  const paths = yield* Path
  const names = spelling.split("/").filter((name) => name !== "")
  const wild = names.findIndex((name) => /[*?[{\\]/.test(name))
  const plain = wild === -1 ? names : names.slice(0, wild)
  const start = paths.join(folder, ...plain)
  const rest = `/${names.slice(plain.length).join("/")}`
  return [...new Set([start, yield* realPathOf(start)])].map((one): Rule => ({ glob, start: one, rest }))
})

const rulesOf = Effect.fnUntraced(function* (glob: string, folders: ReadonlyArray<string>) {
  const paths = yield* Path
  const rules = (yield* Effect.forEach(folders, (folder) => rulesFrom(folder, glob, glob))).flat()
  const matchesAtAnyDepth = !glob.replace(/\/+$/, "").includes("/")
  if (matchesAtAnyDepth) return [...rules, ...folders.map((start): Rule => ({ glob, start, rest: `**/${glob}` }))]
  if (!paths.isAbsolute(glob)) return rules
  const { root } = paths.parse(glob)
  const reachesProject = ({ start }: Rule): boolean => folders.some((folder) => isNested(paths, folder, start))
  return [...rules, ...(yield* rulesFrom(paths.resolve(root), glob, glob.slice(root.length))).filter(reachesProject)]
})

/** Globs start from each of the host's roots and their linked worktrees, so a call's own `path` cannot shift them. */
const foldersFor = Effect.fnUntraced(function* (root: string) {
  const paths = yield* Path
  const { roots, earlierRoots = [] } = yield* Host
  const current = roots.some((open) => isWithin(paths, open, root)) ? roots : [...roots, root]
  const opened = [...new Set([...current, ...earlierRoots.filter((earlier) => isWithin(paths, earlier, root))])]
  const worktrees = yield* Effect.forEach(opened, (open) =>
    Effect.map(linkedWorktrees(open), (found) => found.map((worktree) => paths.join(open, worktree)))
  )
  return [...opened, ...worktrees.flat()]
})

/** What `globs` cover for a call in `root`. It follows links as they are now, so make one per call. */
export const compileProtectGlobs = Effect.fnUntraced(function* (
  root: string,
  globs: ReadonlyArray<string>
): Effect.fn.Return<ProtectedPaths, never, FileSystem | Path> {
  const paths = yield* Path
  const folders = yield* foldersFor(root)
  const rules = (yield* Effect.forEach(globs, (glob) => rulesOf(glob, folders))).flat()

  const compile = Effect.fnUntraced(function* ({ glob, start, rest }: Rule, spell: (text: string) => string) {
    const matches = yield* compileGlob(start, spell(rest))
    const top = spell(start)
    const covers = (path: string): boolean => {
      const spelled = spell(path)
      if (!isWithin(paths, top, spelled)) return false
      const relative = relativeTo(paths, top, spelled)
      return matches(relative) || [...parentsOf(relative)].some(matches)
    }
    return { glob, covers }
  })
  // A path that does not exist yet cannot tell whether its disk ignores case, so case never counts.
  // Folding changes what a class such as [[:upper:]] matches, so each glob is also tried as it was written.
  const tests = [
    ...(yield* Effect.forEach(rules, (rule) => compile(rule, foldCase))),
    ...(yield* Effect.forEach(rules, (rule) => compile(rule, String)))
  ]

  const places = new Set(
    rules.flatMap(({ start }) => {
      const inside = folders.filter((folder) => isWithin(paths, start, folder))
      return inside.length > 0 ? inside : start
    })
  )
  return {
    globOf: (path) => tests.find(({ covers }) => covers(path))?.glob,
    globThrough: (path) => rules.find(({ start }) => isWithin(paths, foldCase(path), foldCase(start)))?.glob,
    places: [...places].filter(
      (place) => ![...places].some((outer) => outer !== place && isWithin(paths, outer, place))
    )
  }
})
