/** Checksums: the sha256 of a file's bytes on disk, whole or by its first digits. */
import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Stream from "effect/Stream"
import { ioRefusal, type Refusal } from "../model/diagnostic.ts"
import { MIB } from "../model/limits.ts"
import type { Location } from "./locate.ts"

/** The fewest digits that name a checksum, and so how many replies show. */
export const CHECKSUM_DIGITS = 12

export const sha256 = (data: Uint8Array | string): string => createHash("sha256").update(data).digest("hex")

/** The checksum of a regular file of any size. */
export const checksumOfFile = Effect.fnUntraced(function* (
  location: Location
): Effect.fn.Return<string, Refusal, FileSystem> {
  const fs = yield* FileSystem
  const hash = createHash("sha256")
  yield* fs.stream(location.absolute, { chunkSize: MIB }).pipe(
    Stream.runForEach((chunk) => Effect.sync(() => hash.update(chunk))),
    Effect.mapError((error) => ioRefusal(location.path, error))
  )
  return hash.digest("hex")
})
