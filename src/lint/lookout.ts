/** A `Lookout` finds a project's configuration files and programs. It remembers what it saw, so make one per batch. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { parentsOf } from "../model/plan.ts"
import { projectOf } from "../workspace/project.ts"
import { outputOf, type Program, Programs } from "./programs.ts"

export interface Lookout {
  readonly root: string
  readonly paths: Path
  /** The folders around a file, from its own up to the project's top. */
  readonly around: (file: string) => ReadonlyArray<string>
  /** The path of the first of `names` in the first folder that has one. */
  readonly find: (folders: ReadonlyArray<string>, names: ReadonlyArray<string>) => Effect.Effect<string | undefined>
  /** A regular file's text, or "". */
  readonly read: (path: string) => Effect.Effect<string>
  readonly onPath: (name: string) => Effect.Effect<string | undefined>
  /** Fails, in words, unless the program can say its version. */
  readonly probe: (program: Program) => Effect.Effect<unknown, string, Programs>
}

export const makeLookout = Effect.fnUntraced(function* (
  root: string
): Effect.fn.Return<Lookout, never, FileSystem | Path | Programs> {
  const [fs, paths, { searchPath }] = [yield* FileSystem, yield* Path, yield* Programs]
  const above = (yield* projectOf(root)).folders.toReversed()
  const known = new Map<string, boolean>()
  const isFile = Effect.fnUntraced(function* (path: string) {
    const found =
      known.get(path) ??
      (yield* Effect.match(fs.stat(path), { onFailure: () => false, onSuccess: ({ type }) => type === "File" }))
    known.set(path, found)
    return found
  })
  const find: Lookout["find"] = Effect.fnUntraced(function* (folders, names) {
    for (const path of folders.flatMap((folder) => names.map((name) => paths.join(folder, name)))) {
      if (yield* isFile(path)) return path
    }
    return undefined
  })
  const probes = new Map<string, Effect.Effect<unknown, string, Programs>>()
  const probe: Lookout["probe"] = Effect.fnUntraced(function* (program) {
    const probing = probes.get(program.command) ?? (yield* Effect.cached(outputOf(program, ["--version"], "")))
    probes.set(program.command, probing)
    return yield* probing
  })
  return {
    probe,
    root,
    paths,
    find,
    around: (file) => [...[...parentsOf(file)].map((parent) => paths.join(root, parent)), ...above],
    read: (path) =>
      Effect.flatMap(isFile(path), (found) =>
        found ? Effect.orElseSucceed(fs.readFileString(path), () => "") : Effect.succeed("")
      ),
    onPath: (name) => find(searchPath, [paths.sep === "/" ? name : `${name}.exe`])
  }
})
