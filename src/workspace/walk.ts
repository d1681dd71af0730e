/** Walks a root as a search sees it: by its `.gitignore` files, in a repository or not, and following no link. */
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import * as IgnoreFile from "effect/IgnoreFile"
import { Path } from "effect/Path"
import type * as PathFilter from "effect/PathFilter"
import { ioRefusal, type Refusal } from "../model/diagnostic.ts"
import { IO_CONCURRENCY } from "../model/limits.ts"
import { projectOf } from "./project.ts"
import { relativeTo } from "./roots.ts"

const VERSION_CONTROL = [".git", ".hg", ".svn", ".jj"]
const DEPENDENCIES = ["node_modules", "bower_components", ".venv", "venv", ".tox", ".nox", ".eggs"]
const CACHES = ["__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".cache"]

/** The names that are passed over whatever the ignore files say. Those that end in "/" only if they are folders. */
export const skippedNames = (noIgnore: boolean): Array<string> => [
  ...VERSION_CONTROL,
  ...(noIgnore ? [] : [...DEPENDENCIES, ...CACHES].map((name) => `${name}/`))
]

export interface Walked {
  /** From the root. */
  readonly path: string
  readonly type: File.Type
}

/** The rules of one ignore file, and the absolute folder that they start from. */
interface Rules {
  readonly folder: string
  readonly filter: PathFilter.PathFilter
}

export const byPath = (a: string, b: string): number => (a < b ? -1 : Number(a > b))

/** Everything down to `maxDepth`, sorted by path. A folder below the root that cannot be read counts as empty. */
export const walk = Effect.fnUntraced(function* (
  root: string,
  { maxDepth, noIgnore }: { readonly maxDepth: number; readonly noIgnore: boolean }
): Effect.fn.Return<Array<Walked>, Refusal, FileSystem | Path> {
  const [fs, paths, skipped] = [yield* FileSystem, yield* Path, new Set(skippedNames(noIgnore))]

  /** The rules that hold in `folder`, innermost first. A repository starts afresh. */
  const rulesIn = Effect.fnUntraced(function* (
    folder: string,
    outer: ReadonlyArray<Rules>,
    names: ReadonlySet<string>
  ) {
    const own: Array<Rules> = []
    for (const [name, file] of [
      [".gitignore", ".gitignore"],
      [".git", ".git/info/exclude"]
    ] as const) {
      if (noIgnore || !names.has(name)) continue
      const path = paths.join(folder, file)
      const read = Effect.flatMap(fs.stat(path), ({ type }) =>
        type === "File" ? fs.readFileString(path) : Effect.succeed("")
      )
      own.push({ folder, filter: IgnoreFile.gitignore(yield* Effect.orElseSucceed(read, () => "")) })
    }
    return names.has(".git") ? own : [...own, ...outer]
  })
  const isIgnored = (rules: ReadonlyArray<Rules>, absolute: string, directory: boolean): boolean => {
    for (const { folder, filter } of rules) {
      const path = relativeTo(paths, folder, absolute)
      // Each entry is judged alone: its folders were judged on the way, and the root is wanted whatever they say.
      const rule = filter.rules.findLast(
        ({ matcher, directoryOnly }) => (directory || !directoryOnly) && matcher.match(path, directory)
      )
      if (rule) return rule._tag === "Exclude"
    }
    return false
  }

  let inherited: ReadonlyArray<Rules> = []
  const { folders, isRepository } = yield* projectOf(root)
  for (const folder of folders.slice(0, -1)) {
    inherited = yield* rulesIn(
      folder,
      inherited,
      new Set(isRepository && folder === folders[0] ? [".gitignore", ".git"] : [".gitignore"])
    )
  }

  const found: Array<Walked> = []
  const visit = Effect.fnUntraced(function* ({
    path: parent,
    rules: outer
  }: {
    path: string
    rules: ReadonlyArray<Rules>
  }) {
    const folder = paths.join(root, parent)
    const listing = Effect.mapError(fs.readDirectoryEntries(folder), (error) => ioRefusal("The root", error))
    const entries = yield* parent === "" ? listing : Effect.orElseSucceed(listing, () => [])
    const rules = yield* rulesIn(folder, outer, new Set(entries.map(({ name }) => name)))
    return entries.flatMap(({ name, type }) => {
      const [path, directory] = [parent === "" ? name : `${parent}/${name}`, type === "Directory"]
      if (
        skipped.has(name) ||
        (directory && skipped.has(`${name}/`)) ||
        isIgnored(rules, paths.join(folder, name), directory)
      )
        return []
      found.push({ path, type })
      return directory ? { path, rules } : []
    })
  })
  let level = [{ path: "", rules: inherited }]
  for (let depth = 1; depth <= maxDepth && level.length > 0; depth++) {
    level = (yield* Effect.forEach(level, visit, { concurrency: IO_CONCURRENCY })).flat()
  }
  return found.sort((a, b) => byPath(a.path, b.path))
})
