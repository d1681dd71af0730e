/**
 * What a search passes over: version-control, dependency and cache folders, and what `.gitignore` files leave out. The
 * rules hold in a repository or not, and never for a file that git tracks.
 */
import * as Effect from "effect/Effect"
import { type DirectoryEntry, FileSystem } from "effect/FileSystem"
import * as IgnoreFile from "effect/IgnoreFile"
import { Path } from "effect/Path"
import type * as PathFilter from "effect/PathFilter"
import { baseName, childOf, parentOf } from "../model/plan.ts"
import { commonGitFolder, readOptionalFile, TrackedFiles } from "./git.ts"
import type { Host } from "./host.ts"
import { projectOf } from "./project.ts"
import { isWithin, relativeTo } from "./roots.ts"

const VERSION_CONTROL = [".git", ".hg", ".svn", ".jj", ".bzr"]
const DEPENDENCIES = ["node_modules", "bower_components", ".venv", "venv", ".tox", ".nox", ".eggs"]
const CACHES = ["__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".cache", ".gradle", ".next", ".turbo"]

/** The names that are passed over whatever the ignore files say. Those that end in "/" only if they are folders. */
export const skippedNames = (noIgnore: boolean): Array<string> => [
  ...VERSION_CONTROL,
  ...(noIgnore ? [] : [...DEPENDENCIES, ...CACHES].map((name) => `${name}/`))
]

interface ParsedIgnoreFile {
  readonly rules: PathFilter.PathFilter["rules"]
  /** Turns a path from the root into one from the folder that the rules start from. */
  readonly relative: (path: string) => string
}

/** All that decides which entries of one folder are ignored. Paths are from the root. */
export interface IgnoreRules {
  readonly skippedNames: ReadonlySet<string>
  /** Innermost first. */
  readonly ignoreFiles: ReadonlyArray<ParsedIgnoreFile>
  /** The tracked files that the rules would leave out, and the folders that they are in. */
  readonly tracked: ReadonlySet<string>
  /** The folder is itself ignored, and is entered only for its tracked files. */
  readonly onlyTracked: boolean
  readonly inRepository: boolean
  /** The folder of the repository around these entries, if git would not list its tracked files. */
  readonly unlisted?: string | undefined
  /** Every reader of ignore files takes these rules as git does. */
  readonly isPortable: boolean
}

/** Readers disagree on braces, escapes, negated or named classes, odd spaces and bytes that are not UTF-8. */
const UNPORTABLE = /[{}\\[\]\t\v\f\r\ufffd\u00a0]|\*\*[^/]|[^/!]\*\*|\*\*\/ *$|\/\//

const isPortable = (text: string): boolean =>
  !text.includes("\ufffd") &&
  text.split(/\r?\n/).every((line) => line.startsWith("#") || !UNPORTABLE.test(line.replace(/\[[\w.-]+\]/g, "x")))

const matchesRules = (rules: IgnoreRules, path: string, directory: boolean): boolean => {
  const name = baseName(path)
  if (rules.onlyTracked || rules.skippedNames.has(name) || (directory && rules.skippedNames.has(`${name}/`)))
    return true
  for (const file of rules.ignoreFiles) {
    const relative = file.relative(path)
    // Each entry is judged alone: its folders were judged on the way, and the root is wanted whatever they say.
    const rule = file.rules.findLast(
      ({ matcher, directoryOnly }) => (directory || !directoryOnly) && matcher.match(relative, directory)
    )
    if (rule) return rule._tag === "Exclude"
  }
  return false
}

/** Whether an entry of the folder that `rules` belong to is left out. */
export const isIgnored = (rules: IgnoreRules, path: string, directory: boolean): boolean =>
  !rules.tracked.has(path) && matchesRules(rules, path, directory)

const NO_RULES = {
  ignoreFiles: [],
  tracked: new Set<string>(),
  onlyTracked: false,
  inRepository: false,
  isPortable: true
}

/** Adds the ignore file at `file`, whose rules start from the absolute `folder`. */
const withIgnoreFile = Effect.fnUntraced(function* (outer: IgnoreRules, root: string, folder: string, file: string) {
  const paths = yield* Path
  const text = yield* readOptionalFile(file)
  if (text === "") return outer
  // Git follows no link to a .gitignore.
  const isLink = yield* Effect.isSuccess((yield* FileSystem).readLink(file))
  if (isLink && file.endsWith(".gitignore")) return { ...outer, isPortable: false }
  const isAbove = isWithin(paths, folder, root)
  const between = isAbove ? relativeTo(paths, folder, root) : relativeTo(paths, root, folder)
  const prefix = between === "" ? "" : `${between}/`
  const relative = (path: string): string => (isAbove ? prefix + path : path.slice(prefix.length))
  const parsed: ParsedIgnoreFile = { rules: IgnoreFile.gitignore(text).rules, relative }
  return { ...outer, ignoreFiles: [parsed, ...outer.ignoreFiles], isPortable: outer.isPortable && isPortable(text) }
})

/** The rules of the repository at the absolute `top`, which start afresh. `path` is the part of it that is walked. */
const repositoryRules = Effect.fnUntraced(function* (root: string, top: string, path: string) {
  const paths = yield* Path
  const listTracked = yield* TrackedFiles
  const names = skippedNames(false)
  const tracked = new Set<string>()
  const listed = yield* listTracked(paths.join(root, path), names.slice(VERSION_CONTROL.length))
  for (const file of listed ?? []) {
    for (let at = childOf(path, file); at !== path; at = parentOf(at)) tracked.add(at)
  }
  const unlisted = listed ? undefined : path || "."
  const rules: IgnoreRules = { ...NO_RULES, skippedNames: new Set(names), tracked, inRepository: true, unlisted }
  return yield* withIgnoreFile(rules, root, top, paths.join(yield* commonGitFolder(top), "info", "exclude"))
})

/** The rules for the entries of `root`, with those of the project's folders above it. */
export const rootRules = Effect.fnUntraced(function* (
  root: string,
  noIgnore: boolean
): Effect.fn.Return<IgnoreRules, never, FileSystem | Path | Host> {
  const paths = yield* Path
  let rules: IgnoreRules = { ...NO_RULES, skippedNames: new Set(skippedNames(noIgnore)) }
  if (noIgnore) return rules
  const { folders, isRepository } = yield* projectOf(root)
  if (isRepository) rules = yield* repositoryRules(root, folders[0] ?? root, "")
  for (const folder of folders) rules = yield* withIgnoreFile(rules, root, folder, paths.join(folder, ".gitignore"))
  return rules
})

/** The rules for the entries of the folder `path`, given those of its parent and what it holds. */
export const folderRules = Effect.fnUntraced(function* (
  root: string,
  path: string,
  outer: IgnoreRules,
  listing: ReadonlyArray<DirectoryEntry>
): Effect.fn.Return<IgnoreRules, never, FileSystem | Path> {
  const paths = yield* Path
  const folder = paths.join(root, path)
  const holds = (wanted: string): boolean => listing.some(({ name }) => name === wanted)
  const onlyTracked = outer.tracked.has(path) && matchesRules(outer, path, true)
  let rules = onlyTracked ? { ...outer, onlyTracked } : outer
  if (holds(".git")) {
    const own = yield* repositoryRules(root, folder, path)
    // Not every reader enters a submodule whose folder is ignored, or drops rules from outside any repository.
    const isEntered = outer.isPortable && !onlyTracked && (outer.inRepository || outer.ignoreFiles.length === 0)
    rules = { ...own, isPortable: own.isPortable && isEntered }
  }
  if (!holds(".gitignore")) return rules
  return yield* withIgnoreFile(rules, root, folder, paths.join(folder, ".gitignore"))
})
