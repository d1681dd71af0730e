/**
 * Confined paths. `locate` follows a name from the root one step at a time, as the kernel would, so links and `..` are
 * judged by where they really lead, even when nothing exists there yet.
 */
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import { ioRefusal, Refusal } from "../model/diagnostic.ts"
import { foldCase, quoted } from "../model/names.ts"
import { Host } from "./host.ts"
import { isWithin, relativeTo } from "./roots.ts"
import { isWindows } from "./windows.ts"

/** Where a name leads. */
export interface Location {
  /** From the root, with "/" between names and no link on the way. "" is the root itself. */
  readonly path: string
  readonly absolute: string
  /** Nothing if the path does not exist. */
  readonly info: File.Info | undefined
  /** The parents that do not exist, outermost first, spelled like `path`. */
  readonly missingParents: ReadonlyArray<string>
  /** The parent that exists but is no directory, if there is one. */
  readonly blockedBy: string | undefined
}

export interface LocateOptions {
  /** Whether a link in the last place is followed (to edit or read) or is itself meant (to delete or move). */
  readonly follow: boolean
  readonly write: boolean
}

export type Locate = (file: string, options: LocateOptions) => Effect.Effect<Location, Refusal>

export const MAX_LINKS = 40
const MAX_PATH = 4096

// Windows and macOS also open ".GIT", and Windows opens ".git." and "GIT~1".
const isGitName = (name: string): boolean => /^(?:\.git|git~1)[. ]*$/i.test(name)

/** What is at a path, without following a link there; nothing if it or its parent is missing. */
export const inspect = (fs: FileSystem, absolute: string): Effect.Effect<File.Info | undefined, PlatformError> =>
  Effect.catchIf(
    fs.lstat(absolute),
    ({ reason }) => reason._tag === "NotFound" || reason._tag === "BadResource",
    () => Effect.undefined
  )

/** Whether an entry is a hard link, whose file has more than this name. */
export const hasOtherNames = ({ nlink }: File.Info): boolean => Option.exists(nlink, (count) => count > 1)

/** A path from the root, spelled so that a leading "~/" is not taken for the home folder. */
export const literalPath = (path: string): string => (path.startsWith("~/") ? `./${path}` : path)

const spellingFault = (file: string, paths: Path): string | undefined => {
  if (file.includes("\0")) return "holds a NUL character"
  if (file.length > MAX_PATH) return `is longer than ${MAX_PATH} characters`
  if (/^~[/\\]/.test(file)) return "starts at a home folder, which is not expanded"
  if (paths.sep === "/" && file.includes("\\")) return "holds a backslash, which is no separator here"
  // A path such as "a:b" has the root "a:" without being absolute.
  if (isWindows(paths) && file.slice(paths.isAbsolute(file) ? paths.parse(file).root.length : 0).includes(":")) {
    return "holds a colon, which on Windows names a drive or a data stream"
  }
  return undefined
}

export const namesOf = (paths: Path, path: string): Array<string> =>
  isWindows(paths) ? path.slice(paths.parse(path).root.length).split(/[/\\]/) : path.split("/")

const isUnderGit = (paths: Path, path: string): boolean => /git/i.test(path) && namesOf(paths, path).some(isGitName)

/** `paths.join` for a plain name, which needs none of its normalising. */
export const joinName = ({ sep }: Path, folder: string, name: string): string =>
  folder.endsWith(sep) ? folder + name : folder + sep + name

interface Locator {
  readonly fs: FileSystem
  readonly paths: Path
  readonly root: string
  readonly reserved: ReadonlyArray<string>
  /** The directories that have been seen, by their absolute paths. */
  readonly directories: Map<string, File.Info>
}

const locate = Effect.fnUntraced(function* (
  { fs, paths, root, reserved, directories }: Locator,
  file: string,
  { follow, write }: LocateOptions
): Effect.fn.Return<Location, Refusal> {
  const refused = (why: string, hint: string = 'Use a path inside the root, with "/" between names.'): Refusal =>
    new Refusal({ code: "PATH_REFUSED", message: `${quoted(file)} ${why}.`, hint })
  const fault = spellingFault(file, paths)
  if (fault) return yield* refused(fault)
  const unreadable = (at: string) => (error: PlatformError) =>
    isWithin(paths, root, at) ? ioRefusal(quoted(file), error) : refused("leads outside the root")

  const todo = namesOf(paths, file).reverse()
  let absolute = paths.isAbsolute(file) ? paths.resolve(root, paths.parse(file).root) : root
  let info: File.Info | undefined
  let missing: Array<string> = []
  let blockedBy: string | undefined
  let links = 0
  for (let name = todo.pop(); name !== undefined; name = todo.pop()) {
    if (name === "" || name === ".") continue
    if (info && info.type !== "Directory") blockedBy ??= relativeTo(paths, root, absolute)
    absolute = name === ".." ? paths.dirname(absolute) : joinName(paths, absolute, name)
    if (name === "..") missing = missing.filter((parent) => parent !== absolute && isWithin(paths, parent, absolute))
    const unreachable = missing.length > 0 || blockedBy !== undefined
    info = unreachable
      ? undefined
      : (directories.get(absolute) ?? (yield* Effect.mapError(inspect(fs, absolute), unreadable(absolute))))
    if (info === undefined) missing.push(absolute)
    else if (info.type === "Directory") directories.set(absolute, info)
    else if (info.type === "SymbolicLink" && (follow || todo.some((rest) => rest !== "" && rest !== "."))) {
      if (++links > MAX_LINKS) return yield* refused("is a loop of symbolic links")
      const target = yield* Effect.mapError(fs.readLink(absolute), unreadable(absolute))
      absolute = paths.resolve(paths.dirname(absolute), paths.parse(target).root)
      info = undefined
      todo.push(...namesOf(paths, target).reverse())
    }
  }
  if (!isWithin(paths, root, absolute)) return yield* refused("leads outside the root")
  if (write && (isUnderGit(paths, absolute) || isUnderGit(paths, file))) {
    return yield* refused("is under .git, which is never written", "Change the repository with git itself.")
  }
  if (write && reserved.some((folder) => isWithin(paths, folder, absolute))) {
    return yield* refused("is in editset's own state folder", "Edit the project's files only.")
  }
  // The root, and a link to ".", end the walk without a step that would have looked at them.
  if (info === undefined && missing.length === 0) {
    info = yield* Effect.mapError(inspect(fs, absolute), unreadable(absolute))
  }
  const missingParents = missing.slice(0, -1).map((parent) => relativeTo(paths, root, parent))
  return { path: relativeTo(paths, root, absolute), absolute, info, missingParents, blockedBy }
})

/** A `Locate` for one root. It remembers directories, so make one per call and not for longer. */
export const makeLocate = Effect.fnUntraced(function* (
  root: string
): Effect.fn.Return<Locate, never, FileSystem | Path | Host> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const { reserved } = yield* Host
  const locator: Locator = { fs, paths, root, reserved, directories: new Map() }
  return (file, options) => locate(locator, file, options)
})

/** Whether `to` is `from` in another case, on a file system that takes both for one name. */
export const isRespelling = Effect.fnUntraced(function* (
  from: string,
  to: string
): Effect.fn.Return<boolean, never, FileSystem | Path> {
  if (foldCase(from) !== foldCase(to)) return false
  const fs = yield* FileSystem
  const paths = yield* Path
  const names = yield* Effect.orElseSucceed(fs.readDirectory(paths.dirname(to)), (): Array<string> => [])
  return names.includes(paths.basename(from)) && !names.includes(paths.basename(to))
})
