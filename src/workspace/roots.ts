/** From a call's `path` to its project root: the real, absolute path of a directory. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { badArgument, Refusal } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { Host } from "./host.ts"

/** Whether the absolute `path` is `folder` or lies below it. */
export const isWithin = (paths: Path, folder: string, path: string): boolean => {
  // Windows programs spell even the drive's letter in either case.
  const outer = paths.sep === "/" ? folder : folder.toLowerCase()
  const inner = paths.sep === "/" ? path : path.toLowerCase()
  return inner === outer || inner.startsWith(outer.endsWith(paths.sep) ? outer : outer + paths.sep)
}

/** Whether either of two absolute paths is within the other. */
export const isNested = (paths: Path, a: string, b: string): boolean => isWithin(paths, a, b) || isWithin(paths, b, a)

/** An absolute path and each directory above it, innermost first. */
export const withAncestors = (paths: Pick<Path, "dirname">, path: string): Array<string> =>
  paths.dirname(path) === path ? [path] : [path, ...withAncestors(paths, paths.dirname(path))]

/** Whether a relative path needs none of the normalising of `Path`, which costs more than a system call. */
const isPlain = (paths: Path, path: string): boolean => paths.sep === "/" && !/(?:^|\/)\.{0,2}(?:\/|$)/.test(path)

/** The absolute `path` as seen from `root`, with "/" between names on every system. */
export const relativeTo = (paths: Path, root: string, path: string): string => {
  const below = path.startsWith(`${root}/`) ? path.slice(root.length + 1) : ""
  return isPlain(paths, below) ? below : paths.relative(root, path).split(paths.sep).join("/")
}

/** The absolute form of a `path` from `root`. */
export const absoluteIn = (paths: Path, root: string, path: string): string =>
  isPlain(paths, path) && !root.endsWith("/") ? `${root}/${path}` : paths.resolve(root, path)

/** The real path of a file or folder that may not exist yet. */
export const realPathOf = Effect.fnUntraced(function* (
  path: string
): Effect.fn.Return<string, never, FileSystem | Path> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const real = yield* Effect.orElseSucceed(fs.realPath(path), () => undefined)
  const parent = paths.dirname(path)
  return real ?? (parent === path ? path : paths.join(yield* realPathOf(parent), paths.basename(path)))
})

const refused = (message: string, hint: string): Refusal => new Refusal({ code: "PATH_REFUSED", message, hint })

/** The real path of any existing directory. For callers who are themselves the host. */
export const openRoot = Effect.fnUntraced(function* (directory: string): Effect.fn.Return<string, Refusal, FileSystem> {
  const fs = yield* FileSystem
  const noDirectory = (): Refusal =>
    refused(`${quoted(directory)} is not an existing directory.`, "Set path to the project's directory.")
  const real = yield* Effect.mapError(fs.realPath(directory), noDirectory)
  const info = yield* Effect.mapError(fs.stat(real), noDirectory)
  return info.type === "Directory" ? real : yield* noDirectory()
})

const openHostRoots = Effect.gen(function* () {
  const { roots } = yield* Host
  const [first] = roots
  if (first === undefined) return yield* refused("The host opened no root.", "Give editset a root directory.")
  return { first, roots }
})

/** The root that a tool's `path` names. It must lie in a root that the host opened. */
export const resolveRoot = Effect.fnUntraced(function* (
  path: string = "."
): Effect.fn.Return<string, Refusal, FileSystem | Path | Host> {
  const paths = yield* Path
  const { first, roots } = yield* openHostRoots
  const root = yield* openRoot(paths.resolve(first, path))
  if (roots.some((opened) => isWithin(paths, opened, root))) return root
  return yield* refused(`${quoted(path)} is outside the open roots.`, `Use a path inside ${roots.join(" or ")}.`)
})

/** The root and file of a one-file tool. Given no `file`, `path` is the file and the host's root around it the root. */
export const resolveFile = Effect.fnUntraced(function* (args: {
  readonly path?: string | undefined
  readonly file?: string | undefined
}): Effect.fn.Return<{ readonly root: string; readonly file: string }, Refusal, FileSystem | Path | Host> {
  const { path, file } = args
  if (file !== undefined) return { root: yield* resolveRoot(path), file }
  if (path === undefined) return yield* badArgument("file is missing.", "Send file.")
  const fs = yield* FileSystem
  const paths = yield* Path
  const { first, roots } = yield* openHostRoots
  // The file may not exist yet, and may be spelled through a link to a root: its nearest real ancestor decides.
  for (let at = paths.resolve(first, path); paths.dirname(at) !== at; at = paths.dirname(at)) {
    const real = yield* Effect.orElseSucceed(fs.realPath(at), () => undefined)
    if (real === undefined) continue
    const root = roots.find((open) => isWithin(paths, open, real)) ?? first
    // A relative path starts at the first root, even if it leads into another.
    return { root, file: root === first || paths.isAbsolute(path) ? path : first + paths.sep + path }
  }
  return { root: first, file: path }
})
