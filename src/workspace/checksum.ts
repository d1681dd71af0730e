/** Checksums: the sha256 of a file's bytes on disk, whole or by its first digits. */
import { createHash, type Hash } from "node:crypto"
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import type { Refusal } from "../model/diagnostic.ts"
import type { Location } from "./locate.ts"
import { scanBytes } from "./scan.ts"

/** The fewest digits that name a checksum, and so how many replies show. */
export const CHECKSUM_DIGITS = 12

export const CHECKSUM_HINT = "Send the checksum from read_file's header."

export const newHash = (): Hash => createHash("sha256")

export const sha256 = (data: Uint8Array | string): string => newHash().update(data).digest("hex")

/** The checksum of a regular file of any size. */
export const checksumOfFile = Effect.fnUntraced(function* (
  location: Location
): Effect.fn.Return<string, Refusal, FileSystem | Path> {
  const hash = newHash()
  yield* scanBytes(location, (bytes) => void hash.update(bytes))
  return hash.digest("hex")
})
