/** A `ToolLocator` finds a project's configuration files and programs. It caches what it finds, so make one per batch. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as IgnoreFile from "effect/IgnoreFile"
import { Path } from "effect/Path"
import * as PathFilter from "effect/PathFilter"
import { parentsOf } from "../model/plan.ts"
import type { Host } from "../workspace/host.ts"
import { projectOf } from "../workspace/project.ts"
import { relativeTo } from "../workspace/roots.ts"
import { isWindows } from "../workspace/windows.ts"
import { LintError, type Output, type Program, Programs, type WorkerJob } from "./programs.ts"
import { findOnWindows } from "./windows-programs.ts"

export interface ToolLocator {
  readonly root: string
  readonly paths: Path
  /** The folders that hold a file, from its own up to the project's top. */
  readonly ancestors: (file: string) => ReadonlyArray<string>
  /** The path of the first of `names` in the first folder that has one. */
  readonly find: (folders: ReadonlyArray<string>, names: ReadonlyArray<string>) => Effect.Effect<string | undefined>
  readonly has: (folder: string, names: ReadonlyArray<string>) => Effect.Effect<boolean>
  /** A regular file's text, or "" if there is none. */
  readonly read: (folder: string, name: string) => Effect.Effect<string>
  readonly realPath: (path: string) => Effect.Effect<string>
  /** Whether `patterns`, read as a `.gitignore` in `folder`, exclude an absolute path. */
  readonly excludes: (folder: string, patterns: string, path: string) => boolean
  readonly onPath: (name: string, cwd: string) => Effect.Effect<Program, LintError>
  /** How a program ends when given no input. It is run once, however many files ask. */
  readonly query: (program: Program, args: ReadonlyArray<string>) => Effect.Effect<Output, LintError>
  /** A worker's answer. It is asked once about each text. */
  readonly ask: (job: Omit<WorkerJob, "notBefore">) => Effect.Effect<unknown, LintError>
  /** No answer of this locator is older than this time. */
  readonly madeAt: number
  /** What earlier batches learned, each under a key of its tool's choosing. */
  readonly kept: Map<string, Kept>
}

export interface Kept {
  readonly output: string
  /** The output is no older than this. */
  readonly time: number
}

/** Runs `compute` once for each key, even when it is asked for concurrently. */
export const makeCache = <A, E = never, R = never>() => {
  const entries = new Map<string, Effect.Effect<A, E, R>>()
  return Effect.fnUntraced(function* (key: string, compute: Effect.Effect<A, E, R>) {
    const entry = entries.get(key) ?? (yield* Effect.cached(compute))
    entries.set(key, entry)
    return yield* entry
  })
}

/** Looks at each folder once for a batch, however many of its files ask. */
export const oncePerFolder = <A>(look: (folder: string, locator: ToolLocator) => Effect.Effect<A>): typeof look => {
  const caches = new WeakMap<ToolLocator, ReturnType<typeof makeCache<A>>>()
  return (folder, locator) => {
    const cached = caches.get(locator) ?? makeCache<A>()
    caches.set(locator, cached)
    return cached(folder, look(folder, locator))
  }
}

export const makeToolLocator = Effect.fnUntraced(function* (
  root: string,
  kept: ToolLocator["kept"] = new Map()
): Effect.fn.Return<ToolLocator, never, FileSystem | Path | Programs | Host> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const programs = yield* Programs
  const rootAndAbove = (yield* projectOf(root)).folders.toReversed()
  const knownFiles = new Map<string, boolean>()
  const cachedText = makeCache<string>()
  const cachedOutput = makeCache<Output, LintError>()
  const cachedAnswer = makeCache<unknown, LintError>()
  const filters = new Map<string, ReturnType<typeof IgnoreFile.gitignore>>()
  const cachedRealPath = makeCache<string>()

  const isFile = (path: string): Effect.Effect<boolean> => {
    const known = knownFiles.get(path)
    const keep = (is: boolean): boolean => knownFiles.set(path, is) && is
    return known === undefined
      ? Effect.match(fs.stat(path), { onFailure: () => keep(false), onSuccess: ({ type }) => keep(type === "File") })
      : Effect.succeed(known)
  }
  const cachedFind = makeCache<string | undefined>()
  const find: ToolLocator["find"] = (folders, names) =>
    cachedFind(
      `${folders.join("\0")}\0\0${names.join("\0")}`,
      Effect.gen(function* () {
        for (const path of folders.flatMap((folder) => names.map((name) => paths.join(folder, name)))) {
          if (yield* isFile(path)) return path
        }
        return undefined
      })
    )

  const locator: ToolLocator = {
    root,
    paths,
    find,
    kept,
    ask: (job) =>
      cachedAnswer(`${job.tool}\0${job.path}\0${job.text}`, programs.ask({ ...job, notBefore: locator.madeAt })),
    madeAt: Date.now(),
    realPath: (path) =>
      cachedRealPath(
        path,
        Effect.orElseSucceed(fs.realPath(path), () => path)
      ),
    ancestors: (file) => [...[...parentsOf(file)].map((parent) => paths.join(root, parent)), ...rootAndAbove],
    has: (folder, names) => Effect.map(find([folder], names), (path) => path !== undefined),
    read: Effect.fnUntraced(function* (folder, name) {
      const path = paths.resolve(folder, name)
      if (!(yield* isFile(path))) return ""
      const reading = Effect.catch(fs.readFileString(path), (error) =>
        Effect.as(Effect.logWarning(`Lint could not read ${path}.`, error), "")
      )
      return yield* cachedText(path, reading)
    }),
    excludes: (folder, patterns, path) => {
      const filter = filters.get(patterns) ?? IgnoreFile.gitignore(patterns)
      filters.set(patterns, filter)
      return PathFilter.excludes(filter, relativeTo(paths, folder, path))
    },
    onPath: Effect.fnUntraced(function* (name, cwd) {
      const launch = isWindows(paths)
        ? yield* findOnWindows(name, locator, programs)
        : yield* Effect.map(find(programs.searchPath, [name]), (command) => command && { command, args: [] })
      if (launch) return { ...launch, cwd }
      return yield* new LintError({ reason: "missing", message: "the project configures it, but it is not installed" })
    }),
    query: (program, args) =>
      cachedOutput(JSON.stringify([program, args]), programs.run({ ...program, args: [...program.args, ...args] }, ""))
  }
  return locator
})
