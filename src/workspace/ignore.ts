/** What a search passes over: version-control, dependency and cache folders, and what `.gitignore` files leave out. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as IgnoreFile from "effect/IgnoreFile"
import { Path } from "effect/Path"
import type * as PathFilter from "effect/PathFilter"
import { parentOf } from "../model/plan.ts"
import { projectOf } from "./project.ts"
import { relativeTo } from "./roots.ts"

const VERSION_CONTROL = [".git", ".hg", ".svn", ".jj", ".bzr"]
const DEPENDENCIES = ["node_modules", "bower_components", ".venv", "venv", ".tox", ".nox", ".eggs"]
const CACHES = ["__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".cache", ".gradle", ".next", ".turbo"]

/** The names that are passed over whatever the ignore files say. Those that end in "/" only if they are folders. */
export const skippedNames = (noIgnore: boolean): Array<string> => [
  ...VERSION_CONTROL,
  ...(noIgnore ? [] : [...DEPENDENCIES, ...CACHES].map((name) => `${name}/`))
]

/** The rules of one ignore file, and the absolute folder that they start from. */
interface Rules {
  readonly folder: string
  readonly filter: PathFilter.PathFilter
}

/** Says whether a path from the root is passed over, itself or for a folder that it is in. */
export type IsIgnored = (path: string, directory: boolean) => Effect.Effect<boolean>

/** It remembers the folders that it has seen, so make one per call. The rules hold in a repository or not. */
export const makeIsIgnored = Effect.fnUntraced(function* (
  root: string,
  noIgnore: boolean
): Effect.fn.Return<IsIgnored, never, FileSystem | Path> {
  const [fs, paths, skipped] = [yield* FileSystem, yield* Path, new Set(skippedNames(noIgnore))]

  const read = Effect.fnUntraced(
    function* (folder: string, file: string) {
      const path = paths.join(folder, file)
      if ((yield* fs.stat(path)).type !== "File") return []
      return [{ folder, filter: IgnoreFile.gitignore(yield* fs.readFileString(path)) }]
    },
    Effect.orElseSucceed((): Array<Rules> => [])
  )
  /** The rules that hold in `folder`, innermost first. A repository starts afresh. */
  const rulesIn = Effect.fnUntraced(function* (folder: string, outer: ReadonlyArray<Rules>) {
    if (noIgnore) return []
    const isRepository = yield* Effect.isSuccess(fs.access(paths.join(folder, ".git")))
    return [
      ...(yield* read(folder, ".gitignore")),
      ...(isRepository ? yield* read(folder, ".git/info/exclude") : outer)
    ]
  })
  const excludes = (rules: ReadonlyArray<Rules>, path: string, directory: boolean): boolean => {
    const name = paths.basename(path)
    if (skipped.has(name) || (directory && skipped.has(`${name}/`))) return true
    for (const { folder, filter } of rules) {
      const relative = folder === root ? path : relativeTo(paths, folder, paths.join(root, path))
      // Each entry is judged alone: its folders were judged on the way, and the root is wanted whatever they say.
      const rule = filter.rules.findLast(
        ({ matcher, directoryOnly }) => (directory || !directoryOnly) && matcher.match(relative, directory)
      )
      if (rule) return rule._tag === "Exclude"
    }
    return false
  }

  let atRoot: ReadonlyArray<Rules> = []
  for (const folder of (yield* projectOf(root)).folders) atRoot = yield* rulesIn(folder, atRoot)
  const known = new Map<string, ReadonlyArray<Rules> | "ignored">([["", atRoot]])
  const rulesOf = Effect.fnUntraced(function* (folder: string): Effect.fn.Return<ReadonlyArray<Rules> | "ignored"> {
    const outer = known.get(parentOf(folder)) ?? (yield* rulesOf(parentOf(folder)))
    const ignored = outer === "ignored" || excludes(outer, folder, true)
    const rules = ignored ? "ignored" : yield* rulesIn(paths.join(root, folder), outer)
    known.set(folder, rules)
    return rules
  })
  return Effect.fnUntraced(function* (path, directory) {
    const rules = known.get(parentOf(path)) ?? (yield* rulesOf(parentOf(path)))
    return rules === "ignored" || excludes(rules, path, directory)
  })
})
