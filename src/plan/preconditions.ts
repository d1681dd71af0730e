/** What must be true of an edit's paths, and of the checksum that an operation names. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { badArgument, causeOf, type Problem, Refusal } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { CHECKSUM_DIGITS, CHECKSUM_HINT } from "../workspace/checksum.ts"
import type { Location } from "../workspace/locate.ts"
import { notAFile, requireFile } from "../workspace/read.ts"
import { isWindows, windowsNameFault } from "../workspace/windows.ts"
import type { Request } from "./edits.ts"
import { mayCreate, type Target } from "./targets.ts"
import { type Entry, madeAs, type Tree } from "./tree.ts"

type Check = Effect.Effect<void, Refusal, FileSystem | Path>

export const existing = (path: string, hint: string): Problem => ({
  code: "CREATE_ON_EXISTING",
  message: `${path || "The root"} already exists.`,
  hint
})

export const destinationTaken = (path: string): Refusal =>
  new Refusal(existing(path, "Set to to the whole new path, which must not exist yet."))

const readOnly = (message: string): Refusal =>
  new Refusal({ code: "FILE_READ_ONLY", message, hint: "Leave it alone, or ask the user to make it writable." })

const requireWriteAccess = (absolute: string, name: string): Check =>
  FileSystem.use((fs) =>
    Effect.mapError(fs.access(absolute, { writable: true }), (error) =>
      readOnly(`${name} cannot be written (${causeOf(error)}).`)
    )
  )

/** Making or removing a name writes the nearest directory that exists. */
const checkFolder = Effect.fnUntraced(function* ({ absolute, path, info, missingParents, blockedBy }: Location) {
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
  // Only new names are judged, so that a file that has such a name can still be edited, renamed or deleted.
  if (!info && isWindows(paths)) {
    const newNames = path.split("/").slice(-1 - missingParents.length)
    const fault = newNames.map(windowsNameFault).find((found) => found !== undefined)
    if (fault !== undefined) {
      const message = `${quoted(path)} cannot be made: ${fault}.`
      return yield* new Refusal({ code: "PATH_REFUSED", message, hint: "Choose another name." })
    }
  }
  yield* requireWriteAccess(paths.join(absolute, "..", ...missingParents.map(() => "..")), `The directory of ${path}`)
})

const requireWriteBit = ({ path, info }: Location): Check =>
  info?.type === "File" && (info.mode & 0o222) === 0 ? Effect.fail(readOnly(`${path} is read-only.`)) : Effect.void

const checkRemoval = Effect.fnUntraced(function* ({ at }: Target, tree: Tree) {
  const { info, path } = at
  if (!info) return yield* tree.missing(at)
  const isDirectory = info.type === "Directory" && path !== ""
  if (info.type !== "File" && info.type !== "SymbolicLink" && !isDirectory) return yield* notAFile(path, info)
  yield* requireWriteBit(at)
  yield* checkFolder(at)
})

/** Refuses an edit whose paths are missing, of the wrong kind, in the way or not writable. `made` holds what is written. */
export const checkPaths = Effect.fnUntraced(function* (
  target: Target,
  tree: Tree,
  made: ReadonlyMap<string, Entry>
): Effect.fn.Return<void, Refusal, FileSystem | Path> {
  const { edit, name, at, to } = target
  if (edit.kind === "remove" || to) yield* checkRemoval(target, tree)
  if (to?.info && to.nameId !== at.nameId) return yield* destinationTaken(to.path)
  if (edit.kind === "remove" || to) return yield* to ? checkFolder(to) : Effect.void
  const written = made.get(at.path)?.kind
  if (edit.kind === "mode" && (written === "symlink" || written === "directory")) {
    return yield* new Refusal(madeAs(written))
  }
  if (!name.info && (mayCreate(edit) || (edit.kind === "mode" && made.has(at.path)))) return yield* checkFolder(at)
  if (edit.kind === "write" && edit.existing !== "require" && at.info?.type !== "File") {
    return yield* new Refusal(existing(name.path, "Only a regular file can be overwritten: choose another path."))
  }
  if (edit.kind === "write" && edit.existing === "refuse") {
    return yield* new Refusal(existing(name.path, "Edit it with replace, or set overwrite to true."))
  }
  yield* at.info ? requireFile(at) : tree.missing(at)
  if (edit.kind === "mode") return
  yield* requireWriteBit(at)
  yield* requireWriteAccess(at.absolute, at.path)
})

/** Refuses an operation whose checksum is not that of its file. */
export const checkChecksum = Effect.fnUntraced(function* (
  { checksum, file }: Request,
  tree: Tree
): Effect.fn.Return<void, Refusal, FileSystem | Path> {
  if (checksum === undefined) return
  if (!/^[\da-f]+$/i.test(checksum) || checksum.length < CHECKSUM_DIGITS || checksum.length > 64) {
    const message = `${quoted(checksum)} is not a checksum: ${CHECKSUM_DIGITS} to 64 hex digits of the file's sha256.`
    return yield* badArgument(message, CHECKSUM_HINT)
  }
  const actual = yield* tree.checksum(file)
  if (actual?.startsWith(checksum.toLowerCase())) return
  // The true checksum is not given: a retry with it would overwrite a change that the caller has not seen.
  return yield* new Refusal({
    code: "CHECKSUM_STALE",
    message: actual
      ? "The file has changed since that checksum was taken."
      : "There is no file that has that checksum.",
    hint: "Read the file again, and base the operation and its checksum on what is there now."
  })
})
