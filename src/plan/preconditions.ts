/** What must be true of a change's paths before its text is looked at. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import { causeOf, invalidArgument, type Problem, Refusal } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { CHECKSUM_DIGITS, CHECKSUM_HINT, checksumOfFile, sha256 } from "../workspace/checksum.ts"
import { isRespelling, type Locate, type Location } from "../workspace/locate.ts"
import { notAFile, notFound, requireFile } from "../workspace/read.ts"
import { mayCreate, type Target } from "./targets.ts"

type Check = Effect.Effect<void, Refusal, FileSystem | Path>

export const existing = (path: string, hint: string): Problem => ({
  code: "CREATE_ON_EXISTING",
  message: `${path || "The root"} already exists.`,
  hint
})

const readOnly = (message: string): Refusal =>
  new Refusal({ code: "FILE_READ_ONLY", message, hint: "Leave it alone, or ask the user to make it writable." })

const permitted = Effect.fnUntraced(function* (absolute: string, name: string) {
  const fs = yield* FileSystem
  yield* Effect.mapError(fs.access(absolute, { writable: true }), (error) =>
    readOnly(`${name} cannot be written (${causeOf(error)}).`)
  )
})

/** Making or removing a name writes the nearest directory that exists. */
const folderPermitted = Effect.fnUntraced(function* ({ absolute, path, missingParents, blockedBy }: Location) {
  if (blockedBy !== undefined) {
    const message = `${blockedBy} is not a directory, so ${path} cannot be made.`
    return yield* new Refusal({ code: "NOT_A_FILE", message, hint: "Choose another path." })
  }
  // Below a directory that is yet to be made, the system has had no chance to say so.
  if (missingParents.length > 0 && path.split("/").some((name) => Buffer.byteLength(name) > 255)) {
    const message = `${quoted(path)} holds a name of more than 255 bytes.`
    return yield* new Refusal({ code: "PATH_REFUSED", message, hint: "Choose a shorter one." })
  }
  const paths = yield* Path
  yield* permitted(paths.join(absolute, "..", ...missingParents.map(() => "..")), `The directory of ${path}`)
})

const hasWriteBit = ({ path, info }: Location): Check =>
  info?.type === "File" && (info.mode & 0o222) === 0 ? Effect.fail(readOnly(`${path} is read-only.`)) : Effect.void

const removable = Effect.fnUntraced(function* (at: Location, directoryToo: boolean) {
  const { info, path } = at
  if (!info) return yield* notFound(at)
  const isDirectory = info.type === "Directory" && directoryToo && path !== ""
  if (info.type !== "File" && info.type !== "SymbolicLink" && !isDirectory) return yield* notAFile(path, info)
  yield* hasWriteBit(at)
  yield* folderPermitted(at)
})

/** Writing in place of a link would write the file that it leads to. */
const refillable = Effect.fnUntraced(function* (name: Location) {
  if (!name.info) return yield* notFound(name)
  if (name.info.type !== "SymbolicLink" && !Option.exists(name.info.nlink, (names) => names > 1)) return
  return yield* new Refusal({
    code: "CONFLICTING_OPERATIONS",
    message: `${name.path} is a link, so one patch cannot both remove it and put a file there.`,
    hint: "Remove or move it first, in a call of its own."
  })
})

/** Refuses a change whose paths are missing, of the wrong kind, in the way or not writable. */
export const checkPaths = Effect.fnUntraced(function* (
  target: Target
): Effect.fn.Return<void, Refusal, FileSystem | Path> {
  const { change, name, at, to } = target
  const inTheWay = (path: string, hint: string): Refusal =>
    new Refusal(
      existing(path, change.origin.patchLine ? 'To overwrite it, set allow to ["CREATE_ON_EXISTING"].' : hint)
    )
  if (to) {
    yield* removable(at, true)
    if (to.info && to.path !== at.path && !(yield* isRespelling(at.absolute, to.absolute))) {
      return yield* inTheWay(to.path, "Set to to the whole new path, which must not exist yet.")
    }
    return yield* folderPermitted(to)
  }
  if (change.kind === "delete") return yield* removable(at, false)
  if (change.refills) yield* refillable(name)
  if (!name.info && mayCreate(change)) return yield* folderPermitted(at)
  if ("overwrite" in change && at.info?.type !== "File") {
    return yield* new Refusal(existing(name.path, "Only a regular file can be overwritten: choose another path."))
  }
  if ("overwrite" in change && !change.overwrite) {
    return yield* inTheWay(name.path, "Edit it with replace, or set overwrite to true.")
  }
  yield* requireFile(at)
  yield* hasWriteBit(at)
  yield* permitted(at.absolute, at.path)
})

/** Refuses a change whose checksum is not that of its file. `bytes` are the file's, if they were read. */
export const checkChecksum = Effect.fnUntraced(function* (
  { change }: Target,
  bytes: Uint8Array | undefined,
  locate: Locate
): Effect.fn.Return<void, Refusal, FileSystem | Path> {
  const { checksum, file } = change
  if (checksum === undefined) return
  if (!/^[\da-f]+$/i.test(checksum) || checksum.length < CHECKSUM_DIGITS || checksum.length > 64) {
    const message = `${quoted(checksum)} is not a checksum: ${CHECKSUM_DIGITS} to 64 hex digits of the file's sha256.`
    return yield* new Refusal(invalidArgument(message, CHECKSUM_HINT))
  }
  const location = bytes ? undefined : yield* locate(file, { follow: true, write: false })
  const actual = bytes ? sha256(bytes) : location?.info?.type === "File" ? yield* checksumOfFile(location) : ""
  if (actual.startsWith(checksum.toLowerCase())) return
  // The true checksum is not given: a retry with it would overwrite a change that the caller has not seen.
  return yield* new Refusal({
    code: "CHECKSUM_STALE",
    message: actual
      ? "The file has changed since that checksum was taken."
      : "There is no file that has that checksum.",
    hint: "Read the file again, and base the operation and its checksum on what is there now."
  })
})
