/**
 * The single writes of a commit. Each first compares the path with what the plan saw, and calls `touch` just before it
 * changes anything, so that only what this commit wrote is ever restored.
 */
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import type * as Scope from "effect/Scope"
import type { FileState, State } from "../model/plan.ts"
import { sameBytes } from "../text/encoding/codec.ts"
import { inspect, isRespelling } from "../workspace/locate.ts"

/** The path is not as the plan saw it. */
export class OutsideWrite extends Data.TaggedError("OutsideWrite") {}

/** Gives the open file that is still to be synced, if it wrote one. */
export type Step = Effect.Effect<File | void, PlatformError | OutsideWrite, FileSystem | Path | Scope.Scope>

const SET_ID_BITS = 0o6000

const holds = Effect.fnUntraced(function* (file: File, bytes: Uint8Array) {
  const { type, size } = yield* file.stat
  if (type !== "File" || Number(size) !== bytes.length) return false
  const found = Buffer.allocUnsafe(bytes.length)
  for (let at = 0, read = 0; at < found.length; at += read) {
    read = yield* file.read(found.subarray(at), { position: BigInt(at) })
    if (read === 0) return false
  }
  return sameBytes(found, bytes)
})

/** In place, and truncated last, so that the inode stays and a crash never leaves the file empty. */
const overwrite = Effect.fnUntraced(function* (path: string, before: FileState, after: FileState, touch: () => void) {
  const [fs, paths] = [yield* FileSystem, yield* Path]
  const file = yield* fs.open(path, { flag: "r+", noFollow: paths.sep === "/" })
  if (!(yield* holds(file, before.bytes))) return yield* new OutsideWrite()
  touch()
  yield* file.writeAll(after.bytes)
  if (after.bytes.length < before.bytes.length) yield* file.truncate(after.bytes.length)
  // Writing clears the set-id bits.
  if (typeof after.mode === "number" && (after.mode !== before.mode || after.mode & SET_ID_BITS)) {
    yield* fs.chmod(path, after.mode)
  }
  return file
})

const remove = Effect.fnUntraced(function* (path: string, before: State, touch: () => void) {
  const fs = yield* FileSystem
  const info = yield* inspect(fs, path)
  if (before.kind === "directory") {
    if (info?.type !== "Directory") return
    touch()
    // Without `recursive` this is rmdir. A directory that has gained a file stays.
    return yield* Effect.catchIf(
      fs.remove(path),
      ({ reason }) => reason._tag === "DirectoryNotEmpty",
      () => Effect.void
    )
  }
  const unchanged =
    before.kind === "file"
      ? info?.type === "File" &&
        Number(info.size) === before.bytes.length &&
        sameBytes(yield* fs.readFile(path), before.bytes)
      : info?.type === "SymbolicLink" && before.kind === "symlink" && (yield* fs.readLink(path)) === before.target
  if (!unchanged) return yield* new OutsideWrite()
  touch()
  yield* fs.remove(path)
})

const create = Effect.fnUntraced(function* (path: string, after: State, touch: () => void) {
  const fs = yield* FileSystem
  if (after.kind === "symlink") return yield* Effect.map(fs.symlink(after.target, path), touch)
  if (after.kind === "directory") {
    yield* Effect.map(fs.makeDirectory(path, { mode: after.mode }), touch)
    if (after.mode !== undefined) yield* fs.chmod(path, after.mode)
  }
  if (after.kind !== "file") return
  const mode = after.mode === "default" ? 0o666 : after.mode === "executable" ? 0o777 : after.mode
  const file = yield* fs.open(path, { flag: "wx", mode })
  touch()
  yield* file.writeAll(after.bytes)
  // Only a privileged user can give a file away; anyone else gets it back as their own.
  if (after.owner) {
    yield* Effect.catchIf(
      fs.chown(path, ...after.owner),
      ({ reason }) => reason._tag === "PermissionDenied",
      () => Effect.void
    )
  }
  if (typeof after.mode === "number") yield* fs.chmod(path, after.mode)
  return file
})

export const changeStep = (path: string, before: State, after: State, touch: () => void): Step => {
  if (before.kind === "file" && after.kind === "file") return overwrite(path, before, after, touch)
  return Effect.andThen(
    before.kind === "absent" ? Effect.void : remove(path, before, touch),
    create(path, after, touch)
  )
}

export const linkStep = (existing: string, path: string, touch: () => void): Step =>
  FileSystem.use((fs) => Effect.map(fs.link(existing, path), touch))

export const renameStep = Effect.fnUntraced(function* (from: string, to: string, touch: () => void) {
  const fs = yield* FileSystem
  // rename would silently replace what is there.
  if ((yield* inspect(fs, to)) && !(yield* isRespelling(from, to))) return yield* new OutsideWrite()
  yield* Effect.map(fs.rename(from, to), touch)
})
