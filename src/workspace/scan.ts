/** Reading a file of any size piece by piece, in bounded memory. */
import { TextDecoder } from "@exodus/bytes/encoding.js"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import type { Path } from "effect/Path"
import * as Result from "effect/Result"
import { ioRefusal, Refusal } from "../model/diagnostic.ts"
import { MIB } from "../model/limits.ts"
import { type Charset, charsetOf, withoutBom } from "../text/encoding/codec.ts"
import type { Location } from "./locate.ts"
import { requireFile } from "./read.ts"

/** Gives a regular file's bytes to `take` until the file ends or `take` says false. */
export const scanBytes = Effect.fnUntraced(function* (
  location: Location,
  take: (bytes: Uint8Array) => boolean | void
): Effect.fn.Return<void, Refusal, FileSystem | Path> {
  const fs = yield* FileSystem
  const { size } = yield* requireFile(location)
  yield* Effect.gen(function* () {
    const file = yield* fs.open(location.absolute)
    const read = file.readAlloc(Math.min(MIB, Number(size) + 4096))
    for (let piece = yield* read; Option.isSome(piece); piece = yield* read) if (take(piece.value) === false) return
  }).pipe(
    Effect.scoped,
    Effect.mapError((error) => ioRefusal(location.path, error))
  )
})

export interface TextScan {
  readonly encoding?: string | undefined
  /** Bytes that are not of the encoding become U+FFFD. */
  readonly lenient?: boolean
  readonly onBytes?: (bytes: Uint8Array) => void
  /** Takes each piece of the text, without the BOM and with it, and says false when it has had enough. */
  readonly onText: (text: string, withBom: string) => boolean | void
}

/** Decodes a file as it is read. After bytes that cannot be decoded, only `onBytes` goes on. */
export const scanText = Effect.fnUntraced(function* (
  location: Location,
  { encoding, lenient = false, onBytes, onText }: TextScan
): Effect.fn.Return<{ readonly charset: Charset; readonly decoded: boolean }, Refusal, FileSystem | Path> {
  const named = charsetOf(new Uint8Array(), encoding)
  if (Result.isFailure(named)) return yield* new Refusal(named.failure)
  let charset = named.success
  let decoded = true
  let wanted = true
  let isFirst = true
  let decoder: InstanceType<typeof TextDecoder> | undefined
  const decode = (bytes: Uint8Array, stream: boolean): void => {
    if (decoder === undefined) charset = Result.getOrElse(charsetOf(bytes, encoding), () => charset)
    const own = (decoder ??= new TextDecoder(charset.name, { fatal: !lenient, ignoreBOM: true }))
    const text = Result.getOrUndefined(Result.try(() => own.decode(bytes, { stream })))
    decoded = text !== undefined
    if (!text) return
    wanted = onText(isFirst ? withoutBom(text) : text, text) !== false
    isFirst = false
  }
  yield* scanBytes(location, (bytes) => {
    onBytes?.(bytes)
    if (decoded) decode(bytes, true)
    return wanted
  })
  if (decoded && wanted) decode(new Uint8Array(), false)
  return { charset, decoded }
})
