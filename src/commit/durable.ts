/** Making writes survive a power cut. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import * as Predicate from "effect/Predicate"
import { sumOf } from "../model/group.ts"
import { withAncestors } from "../workspace/roots.ts"

/** The directory is gone or replaced, may not be opened, or is on a file system that does not sync directories. */
const cannotBeSynced = ({ reason }: PlatformError): boolean =>
  reason._tag === "NotFound" ||
  reason._tag === "BadResource" ||
  reason._tag === "PermissionDenied" ||
  (Predicate.hasProperty(reason.cause, "code") && (reason.cause.code === "EINVAL" || reason.cause.code === "ENOTSUP"))

/** Makes a directory's entries durable. Windows has no such call, and NTFS journals them itself. */
export const syncDirectory = Effect.fnUntraced(
  function* (path: string) {
    const fs = yield* FileSystem
    const paths = yield* Path
    if (paths.sep === "/") yield* (yield* fs.open(path, { flag: "r" })).sync
  },
  Effect.scoped,
  Effect.catchIf(cannotBeSynced, () => Effect.void)
)

/**
 * Makes a private directory with its parents, durably. They are made one by one, because Node's recursive mkdir never
 * returns where a folder that exists answers ENOENT, as /proc does.
 */
const makePrivateDirectory = Effect.fnUntraced(function* (path: string) {
  const fs = yield* FileSystem
  const paths = yield* Path
  for (const folder of withAncestors(paths, path).reverse()) {
    if (yield* fs.exists(folder)) continue
    yield* Effect.catchReason(
      fs.makeDirectory(folder, { mode: 0o700 }),
      "PlatformError",
      "AlreadyExists",
      () => Effect.void
    )
  }
  for (const above of withAncestors(paths, path).slice(1)) yield* syncDirectory(above)
})

/** Runs `write`, which needs the private directory `path`. The directory is made when it turns out to be missing. */
export const inDirectory = <A, R>(
  path: string,
  write: Effect.Effect<A, PlatformError, R>
): Effect.Effect<A, PlatformError, R | FileSystem | Path> =>
  Effect.catchReason(write, "PlatformError", "NotFound", () => Effect.andThen(makePrivateDirectory(path), write))

/** Bytes pass through a buffer of this size. A larger one saves few calls, and costs fresh pages. */
export const BLOCK_BYTES = 64 * 1024

/** Joins small parts, so that thousands of them take a few writes. A block is overwritten once the next is asked for. */
function* inBlocks(parts: ReadonlyArray<Uint8Array>): Iterable<Uint8Array> {
  const block = Buffer.allocUnsafe(
    Math.min(
      BLOCK_BYTES,
      sumOf(parts, ({ length }) => length)
    )
  )
  let size = 0
  for (const part of parts) {
    if (size > 0 && size + part.length > block.length) {
      yield block.subarray(0, size)
      size = 0
    }
    if (part.length > block.length) yield part
    else {
      block.set(part, size)
      size += part.length
    }
  }
  if (size > 0) yield block.subarray(0, size)
}

/** Writes a file that only its user can read, and syncs it and its directory. */
export const writePrivateFile = Effect.fnUntraced(function* (path: string, parts: ReadonlyArray<Uint8Array>) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const folder = paths.dirname(path)
  const file = yield* inDirectory(folder, fs.open(path, { flag: "w", mode: 0o600 }))
  for (const block of inBlocks(parts)) yield* file.writeAll(block)
  yield* file.sync
  yield* syncDirectory(folder)
}, Effect.scoped)
