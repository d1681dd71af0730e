/**
 * The single writes of a commit. Each first compares the path with what the plan saw, and calls `touch` as it changes
 * anything, so that only what this commit wrote is ever put back.
 */
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import type * as Scope from "effect/Scope"
import type { FileState } from "../model/plan.ts"
import { sameBytes } from "../text/encoding/codec.ts"
import { hasOtherNames, inspect, isRespelling } from "../workspace/locate.ts"
import { sameMode } from "../workspace/state.ts"
import { BLOCK_BYTES } from "./durable.ts"
import { OWNER_ACCESS, type Present, type Step } from "./schedule.ts"

/** The path is not as the plan saw it. */
export class OutsideWrite extends Data.TaggedError("OutsideWrite") {}

/** Gives the open file that is still to be synced, if it wrote one. */
type Write = Effect.Effect<File | void, PlatformError | OutsideWrite, FileSystem | Path | Scope.Scope>

type Touch = () => void

export const SET_ID_BITS = 0o6000

const holds = Effect.fnUntraced(function* (file: File, bytes: Uint8Array) {
  const { type, size } = yield* file.stat
  if (type !== "File" || Number(size) !== bytes.length) return false
  const block = Buffer.allocUnsafe(Math.min(bytes.length, BLOCK_BYTES))
  for (let at = 0, read = 0; at < bytes.length; at += read) {
    read = yield* file.read(block, { position: BigInt(at) })
    if (read === 0 || block.compare(bytes, at, Math.min(at + read, bytes.length), 0, read) !== 0) return false
  }
  return true
})

/** Changes a mode alone. The file is not opened for writing, so it may be read-only or running, and keeps its mtime. */
const changeMode = Effect.fnUntraced(function* (path: string, before: FileState, after: FileState, touch: Touch) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const { type, mode } = yield* fs.lstat(path)
  if (type !== "File") return yield* new OutsideWrite()
  const file = yield* fs.open(path, { flag: "r" })
  // Another name of the same file may have been given the mode already.
  const expected = sameMode(before.mode, mode & 0o7777) || after.mode === (mode & 0o7777)
  if (!expected || !(yield* holds(file, before.bytes))) return yield* new OutsideWrite()
  touch()
  if (typeof after.mode === "number") yield* fs.chmod(path, after.mode)
  // Windows syncs only a file that is open for writing.
  return paths.sep === "/" ? file : undefined
})

/** Writes in place and truncates last, so that the inode stays and a crash never leaves the file empty. */
const overwrite = Effect.fnUntraced(function* (path: string, before: FileState, after: FileState, touch: Touch) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const file = yield* fs.open(path, { flag: "r+", noFollow: paths.sep === "/" })
  if (!(yield* holds(file, before.bytes))) {
    // The same commit may have written these bytes already, through another name of the file.
    const linked = hasOtherNames(yield* file.stat)
    if (!linked || !(yield* holds(file, after.bytes))) return yield* new OutsideWrite()
  }
  touch()
  yield* file.writeAll(after.bytes)
  if (after.bytes.length < before.bytes.length) yield* file.truncate(after.bytes.length)
  // Writing clears the set-id bits.
  if (typeof after.mode === "number" && (after.mode !== before.mode || after.mode & SET_ID_BITS)) {
    yield* fs.chmod(path, after.mode)
  }
  return file
})

const isStill = Effect.fnUntraced(function* (path: string, state: Present) {
  const fs = yield* FileSystem
  const info = yield* inspect(fs, path)
  switch (state.kind) {
    case "directory":
      return info?.type === "Directory"
    case "symlink":
      return info?.type === "SymbolicLink" && (yield* fs.readLink(path)) === state.target
    case "file":
      return (
        info?.type === "File" &&
        Number(info.size) === state.bytes.length &&
        sameBytes(yield* fs.readFile(path), state.bytes)
      )
  }
})

/** Never recursive: a directory that has gained an entry fails, or with `onlyIfEmpty` stays. */
const remove = Effect.fnUntraced(function* (path: string, state: Present, onlyIfEmpty: boolean, touch: Touch) {
  if (!(yield* isStill(path, state))) return yield* new OutsideWrite()
  yield* Effect.matchEffect((yield* FileSystem).remove(path), {
    onSuccess: () => Effect.sync(touch),
    onFailure: (error) => {
      const { _tag } = error.reason
      // A call that was refused changed nothing, so whatever the file holds later is not this commit's to put back.
      if (_tag !== "Busy" && _tag !== "PermissionDenied") touch()
      return onlyIfEmpty && _tag === "DirectoryNotEmpty" ? Effect.void : Effect.fail(error)
    }
  })
})

const createFile = Effect.fnUntraced(function* (path: string, state: FileState, touch: Touch) {
  const fs = yield* FileSystem
  const mode = state.mode === "default" ? 0o666 : state.mode === "executable" ? 0o777 : state.mode
  const file = yield* fs.open(path, { flag: "wx", mode })
  touch()
  yield* file.writeAll(state.bytes)
  // Only a privileged user can give a file away; anyone else gets it back as their own.
  if (state.owner) {
    yield* Effect.catchReason(fs.chown(path, ...state.owner), "PlatformError", "PermissionDenied", () => Effect.void)
  }
  if (typeof state.mode === "number") yield* fs.chmod(path, state.mode)
  return file
})

/** The directory stays writable until the commit's last stage, so that it can be filled. */
const createDirectory = Effect.fnUntraced(function* (path: string, finalMode: number | undefined, touch: Touch) {
  const fs = yield* FileSystem
  const mode = finalMode === undefined ? undefined : finalMode | OWNER_ACCESS
  yield* fs.makeDirectory(path, { mode })
  touch()
  if (mode !== undefined) yield* fs.chmod(path, mode)
})

const create = (path: string, state: Present, absolute: (path: string) => string, touch: Touch): Write => {
  switch (state.kind) {
    case "directory":
      return createDirectory(path, state.mode, touch)
    case "symlink":
      return FileSystem.use((fs) => Effect.map(fs.symlink(state.target, path), touch))
    case "file": {
      const { sameAs } = state
      if (sameAs === undefined) return createFile(path, state, touch)
      return FileSystem.use((fs) => Effect.map(fs.link(absolute(sameAs), path), touch))
    }
  }
}

const rename = Effect.fnUntraced(function* (from: string, to: string, touch: Touch) {
  const fs = yield* FileSystem
  // rename would silently replace what is there.
  if ((yield* inspect(fs, to)) && !(yield* isRespelling(from, to))) return yield* new OutsideWrite()
  yield* Effect.map(fs.rename(from, to), touch)
})

export const writeStep = (step: Step, absolute: (path: string) => string, touch: Touch): Write => {
  const path = absolute(step.path)
  switch (step.kind) {
    case "create": {
      const creation = create(path, step.state, absolute, touch)
      return step.leftover ? Effect.andThen(remove(path, step.leftover, false, touch), creation) : creation
    }
    case "remove":
      return remove(path, step.state, step.onlyIfEmpty === true, touch)
    case "overwrite": {
      const write = sameBytes(step.before.bytes, step.after.bytes) ? changeMode : overwrite
      return write(path, step.before, step.after, touch)
    }
    case "rename":
      return rename(path, absolute(step.to), touch)
    case "chmod":
      return FileSystem.use((fs) => Effect.map(fs.chmod(path, step.mode), touch))
  }
}
