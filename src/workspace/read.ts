/** Reading what `locate` found: regular files only, within the size limit. */
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import { ioRefusal, Refusal } from "../model/diagnostic.ts"
import { LIMITS, MIB } from "../model/limits.ts"
import { nearestName } from "../model/names.ts"
import type { Location } from "./locate.ts"
import { retryWhileHeld } from "./windows.ts"

const KINDS: Record<File.Type, string> = {
  File: "a file",
  Directory: "a directory",
  SymbolicLink: "a symbolic link",
  BlockDevice: "a device",
  CharacterDevice: "a device",
  FIFO: "a pipe",
  Socket: "a socket",
  Unknown: "of an unknown kind"
}

export const notAFile = (path: string, info: File.Info): Refusal =>
  new Refusal({
    code: "NOT_A_FILE",
    message: `${path || "The root"} is ${KINDS[info.type]}.`,
    hint: info.type === "Directory" ? "Name the files in it." : "Name a regular file."
  })

export const missingFile = (path: string, nearest?: string): Refusal =>
  new Refusal({
    code: "FILE_NOT_FOUND",
    message: `${path} does not exist.`,
    hint: nearest ? `Did you mean ${nearest}?` : "Check the path; it is relative to the root."
  })

/** A failure to read somewhere in the project, as a refusal. */
export const unreadableProject = (error: PlatformError | Refusal): Refusal =>
  error._tag === "Refusal" ? error : ioRefusal("The project", error)

/** The refusal for a path that does not exist, with the nearest name at the first step that is missing. */
export const notFound = Effect.fnUntraced(function* (
  location: Location
): Effect.fn.Return<never, Refusal, FileSystem | Path> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const names = location.path.split("/")
  const depth = names.length - 1 - location.missingParents.length
  const folder = paths.join(location.absolute, ...names.slice(depth).map(() => ".."))
  const siblings = yield* Effect.orElseSucceed(fs.readDirectory(folder), () => [])
  const nearest = nearestName(names[depth] ?? "", siblings.slice(0, 2000))
  return yield* missingFile(location.path, nearest && names.with(depth, nearest).join("/"))
})

/** Refuses anything but an existing regular file, without opening it: opening a pipe would block. */
export const requireFile = (location: Location): Effect.Effect<File.Info, Refusal, FileSystem | Path> => {
  const { path, info } = location
  if (info === undefined) return notFound(location)
  return info.type === "File" ? Effect.succeed(info) : Effect.fail(notAFile(path, info))
}

/** The bytes of a regular file that is small enough to edit. */
export const readBytes = Effect.fnUntraced(function* (
  location: Location
): Effect.fn.Return<Uint8Array, Refusal, FileSystem | Path> {
  const fs = yield* FileSystem
  const { size } = yield* requireFile(location)
  if (size > LIMITS.fileBytes) {
    return yield* new Refusal({
      code: "LIMIT_EXCEEDED",
      message: `${location.path} has ${size} bytes; the limit for a file that is edited is ${LIMITS.fileBytes / MIB} MiB.`,
      hint: "It can still be moved, read by range and hashed."
    })
  }
  const reading = retryWhileHeld(yield* Path, fs.readFile(location.absolute))
  return yield* Effect.mapError(reading, (error) => ioRefusal(location.path, error))
})
