/** The paths that the host's `protect` globs cover. Globs are read as `include` reads them, and case is ignored. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { badArgument, type Refusal } from "../model/diagnostic.ts"
import { foldCase, quoted } from "../model/names.ts"
import { parentsOf } from "../model/plan.ts"
import { linkedWorktrees } from "./git.ts"
import { Host } from "./host.ts"
import { compileGlob } from "./include.ts"
import { entriesAt, follow, skipUnreadable, spellingsOf } from "./links.ts"
import { isNested, isWithin, realPathOf, relativeTo, withAncestors } from "./roots.ts"

export interface Rule {
  readonly glob: string
  /** The path that the glob's leading plain names spell, or that a link on its way leads to. */
  readonly start: string
  /** The rest of the glob, for paths from `start`. */
  readonly rest: string
  /** The symbolic links that led to `start`. */
  readonly links: ReadonlyArray<string>
}

/** All paths are absolute. */
export interface ProtectedPaths {
  /** The rule that matches a path, or a folder that it is in. */
  readonly ruleOf: (path: string) => Rule | undefined
  /** The rule that passes through this path, so that a link here decides which files it covers. */
  readonly ruleThrough: (path: string, isNew: boolean) => Rule | undefined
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
export const checkProtectGlobs = (globs: unknown = [], option = "protect"): Effect.Effect<Array<string>, Refusal> => {
  const refuse = (message: string): Effect.Effect<never, Refusal> =>
    Effect.fail(badArgument(message, 'Give globs such as ".env*", "*.lock" or "db/migrations".'))
  if (!Array.isArray(globs) || !globs.every((glob) => typeof glob === "string")) {
    return refuse(`${option} must be a list of strings.`)
  }
  for (const glob of globs) {
    const fault = faultOf(glob)
    if (fault) return refuse(`The ${option} glob ${quoted(glob)} ${fault}.`)
  }
  return Effect.succeed([...globs])
}

/** The rule for what `path` leads to. A disk that ignores case gives the real path in its own spelling. */
const ruleBehind = Effect.fnUntraced(function* ({ glob, links }: Rule, path: string, rest: string) {
  const way = yield* follow(path)
  return { glob, start: yield* realPathOf(way.end), rest, links: [...links, ...way.links] }
})

/** A glob's rules from one folder. Its plain names may be links, and then what they lead to is protected too. */
const rulesFrom = Effect.fnUntraced(function* (folder: string, glob: string, spelling: string) {
  const names = spelling.split("/").filter((name) => name !== "")
  const wild = names.findIndex((name) => /[*?[{\\]/.test(name))
  const plain = wild === -1 ? names : names.slice(0, wild)
  const rest = `/${names.slice(plain.length).join("/")}`
  const rules = (yield* spellingsOf(folder, plain)).map((start): Rule => ({ glob, start, rest, links: [] }))
  return [...rules, ...(yield* Effect.forEach(rules, (rule) => ruleBehind(rule, rule.start, rest)))]
})

const rulesOf = Effect.fnUntraced(function* (glob: string, folders: ReadonlyArray<string>) {
  const paths = yield* Path
  const rules = (yield* Effect.forEach(folders, (folder) => rulesFrom(folder, glob, glob))).flat()
  const matchesAtAnyDepth = !glob.replace(/\/+$/, "").includes("/")
  if (matchesAtAnyDepth)
    return [...rules, ...folders.map((start): Rule => ({ glob, start, rest: `/**/${glob}`, links: [] }))]
  if (!paths.isAbsolute(glob)) return rules
  const { root } = paths.parse(glob)
  const reachesProject = ({ start }: Rule): boolean => folders.some((folder) => isNested(paths, folder, start))
  return [...rules, ...(yield* rulesFrom(paths.resolve(root), glob, glob.slice(root.length))).filter(reachesProject)]
})

/** Globs start from each of the host's roots and their linked worktrees, so a call's own `path` cannot shift them. */
const foldersFor = Effect.fnUntraced(function* (root: string) {
  const paths = yield* Path
  const { roots, earlierRoots } = yield* Host
  const current = roots.some((open) => isWithin(paths, open, root)) ? roots : [...roots, root]
  const opened = [...new Set([...current, ...earlierRoots.filter((earlier) => isWithin(paths, earlier, root))])]
  const worktrees = yield* Effect.forEach(opened, (open) =>
    Effect.map(linkedWorktrees(open), (found) => found.map((worktree) => paths.join(open, worktree)))
  )
  return [...opened, ...worktrees.flat()]
})

const withoutBraces = (glob: string): Array<string> => {
  const [, before, choices, after] = /^(.*)(?<!\\)\{([^{}]*,[^{}]*)\}(.*)$/.exec(glob) ?? []
  return choices === undefined ? [glob] : choices.split(",").flatMap((one) => withoutBraces(`${before}${one}${after}`))
}

/** A rule as tests of paths that are spelled by `spell`. */
const compile = Effect.fnUntraced(function* (rule: Rule, spell: (text: string) => string) {
  const paths = yield* Path
  const top = spell(rule.start)
  const testOf = (glob: string, asked: (relative: string) => Array<string>) =>
    Effect.map(compileGlob(rule.start, spell(glob)), (matches) => (path: string): boolean => {
      const spelled = spell(path)
      return isWithin(paths, top, spelled) && asked(relativeTo(paths, top, spelled)).some(matches)
    })
  const covers = yield* testOf(rule.rest, (relative) => [relative, ...parentsOf(relative)])
  // A link may stand for any leading names of the glob, and the others then apply where it leads.
  const cuts = withoutBraces(rule.rest).flatMap((glob) => {
    const names = glob.split("/").filter((name) => name !== "")
    return names.map((name, at) => ({
      leading: `/${names.slice(0, at + 1).join("/")}`,
      rest: `/${names.slice(name === "**" ? at : at + 1).join("/")}`
    }))
  })
  // A last name without a wildcard would match all that is below it too, so one is added to the glob and to the path.
  const folders = yield* Effect.forEach(cuts, ({ leading, rest }) =>
    Effect.map(
      testOf(`${leading}/*`, (relative) => (relative === "" ? [] : [`${relative}/x`])),
      (matches) => ({ matches, rest })
    )
  )
  const restsBehind = (link: string): Array<string> =>
    covers(link) ? ["/"] : folders.flatMap(({ matches, rest }) => (matches(link) ? rest : []))
  return { rule, covers, restsBehind }
})

/** A list with commas, as `--tools` takes one, would otherwise protect nothing and nobody would know. */
const readingsOf = (glob: string): Array<string> => {
  const listed = glob.split(/\s*,(?![^{[]*[}\]])\s*/).filter((part) => faultOf(part) === undefined)
  return [...new Set([glob, ...listed])]
}

const isAtAnyDepth = (rest: string): boolean => rest.startsWith("/**/")

/**
 * What `globs` cover for a call in `root`. It follows links as they are now, so make one per call. Without `findsLinks`
 * it follows only those that a glob's plain names spell.
 */
export const compileProtectGlobs = Effect.fnUntraced(function* (
  root: string,
  globs: ReadonlyArray<string>,
  { findsLinks } = { findsLinks: true }
): Effect.fn.Return<ProtectedPaths, never, FileSystem | Path | Host> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const folders = yield* foldersFor(root)
  const rules = (yield* Effect.forEach(globs.flatMap(readingsOf), (glob) => rulesOf(glob, folders))).flat()
  const isInProject = (path: string): boolean => folders.some((folder) => isWithin(paths, folder, path))
  const placesOf = ({ start }: Rule): Array<string> => {
    const inside = folders.filter((folder) => isWithin(paths, start, folder))
    return inside.length > 0 ? inside : [start]
  }

  const walked = new Map<string, Array<string>>()
  const linksIn = Effect.fnUntraced(function* (place: string) {
    const known = [...walked].find(([top]) => isWithin(paths, top, place))?.[1]
    if (known) return known.filter((link) => isWithin(paths, place, link))
    // A package manager links a workspace's own sources there, and whoever protects that folder does not mean those.
    const entries = yield* entriesAt(place, skipUnreadable, "node_modules")
    const links = entries.flatMap(({ absolute, type }) => (type === "SymbolicLink" ? absolute : []))
    if (entries.length > 1) walked.set(place, links)
    return links
  })

  const tests: Array<Effect.Success<ReturnType<typeof compile>>> = []
  const seen = new Set<string>()
  // The list grows by the rules for what links lead to, and those may have links in turn.
  for (const rule of rules) {
    const key = `${rule.start}\0${rule.rest}`
    if (seen.has(key)) continue
    seen.add(key)
    // A path that does not exist yet cannot tell whether its disk ignores case, so case never counts.
    // Folding changes what a class such as [[:upper:]] matches, so each glob is also tried as it was written.
    const own = [yield* compile(rule, foldCase), yield* compile(rule, String)]
    tests.push(...own)
    if (!findsLinks) continue
    for (const link of (yield* Effect.forEach(placesOf(rule).filter(isInProject), linksIn)).flat()) {
      for (const rest of new Set(own.flatMap(({ restsBehind }) => restsBehind(link)))) {
        // A rule for any depth of the whole project gains nothing by a link.
        if (rest === rule.rest && isAtAnyDepth(rest) && folders.includes(rule.start)) continue
        const behind = yield* ruleBehind(rule, link, rest)
        const info = yield* Effect.orElseSucceed(fs.stat(link), () => undefined)
        if (rest !== "/" && info?.type === "File") continue
        if (isInProject(behind.start) || !isAtAnyDepth(rest)) rules.push(behind)
      }
    }
  }

  const places = new Set(rules.flatMap(placesOf))
  return {
    ruleOf: (path) => tests.find(({ covers }) => covers(path))?.rule,
    ruleThrough: (path, isNew) =>
      rules.find(({ start, links }) =>
        [start, ...links].some((one) => isWithin(paths, foldCase(path), foldCase(one)))
      ) ?? tests.find(({ restsBehind }) => isNew && !restsBehind(path).every(isAtAnyDepth))?.rule,
    places: [...places].filter(
      (place) =>
        !withAncestors(paths, place)
          .slice(1)
          .some((outer) => places.has(outer))
    )
  }
})
