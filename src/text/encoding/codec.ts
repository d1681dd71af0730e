/** Bytes to text and back. A BOM names the encoding, else the caller does, else it is UTF-8. Nothing is guessed. */
import { getBOMEncoding, normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding.js"
import { createMultibyteEncoder } from "@exodus/bytes/multi-byte.js"
import { createSinglebyteEncoder } from "@exodus/bytes/single-byte.js"
import { utf16fromString } from "@exodus/bytes/utf16.js"
import * as Result from "effect/Result"
import type { Problem } from "../../model/diagnostic.ts"
import { quoted } from "../../model/names.ts"

/** How a text is stored: a WHATWG encoding name, and whether a BOM comes first. */
export interface Charset {
  readonly name: string
  readonly bom: boolean
}

export interface DecodedText {
  /** Without the BOM. */
  readonly text: string
  readonly charset: Charset
}

export const BOM = "\ufeff"

export const withoutBom = (text: string): string => (text.startsWith(BOM) ? text.slice(1) : text)

const MULTI_BYTE = new Set(["big5", "euc-jp", "euc-kr", "gb18030", "gbk", "iso-2022-jp", "shift_jis"])

const encoderFor = (name: string): ((text: string) => Uint8Array) => {
  if (name === "utf-8") return (text) => Buffer.from(text)
  if (name === "utf-16le") return (text) => utf16fromString(text, "uint8-le")
  if (name === "utf-16be") return (text) => utf16fromString(text, "uint8-be")
  return MULTI_BYTE.has(name) ? createMultibyteEncoder(name) : createSinglebyteEncoder(name)
}

const EXACTLY = { fatal: true, ignoreBOM: true }
const utf8Decoder = new TextDecoder("utf-8", EXACTLY)

const decode = (bytes: Uint8Array, name: string): string | undefined =>
  Result.getOrUndefined(
    Result.try(() => (name === "utf-8" ? utf8Decoder : new TextDecoder(name, EXACTLY)).decode(bytes))
  )

const encode = (text: string, name: string): Uint8Array | undefined =>
  Result.getOrUndefined(Result.try(() => encoderFor(name)(text)))

/** Legacy encodings have characters with two spellings, so only a round trip shows that nothing is lost. */
const isLossless = (name: string): boolean => name.startsWith("utf-")

export const sameBytes = (a: Uint8Array, b: Uint8Array): boolean => Buffer.compare(a, b) === 0

/** The charset of a file that starts with `head`, given the caller's `label`. */
export const charsetOf = (head: Uint8Array, label: string = "utf-8"): Result.Result<Charset, Problem> => {
  const name = normalizeEncoding(label)
  if (name === null || name === "replacement") {
    const hint = 'Set encoding to a WHATWG label, such as "windows-1252", "shift_jis" or "utf-16le".'
    return Result.fail({ code: "INVALID_ARGUMENT", message: `${quoted(label)} is not a known encoding.`, hint })
  }
  const marked = getBOMEncoding(head)
  return Result.succeed({ name: marked ?? name, bom: marked !== null })
}

export const BINARY_FILE: Problem = {
  code: "BINARY_FILE",
  message: "The file holds NUL bytes, so it is not text.",
  hint: 'A binary file can be moved or deleted. If it is UTF-16 without a BOM, set encoding to "utf-16le".'
}

export const undecodable = (name: string): Problem => ({
  code: "ENCODING_MISMATCH",
  message: `The file's bytes are not valid ${name}.`,
  hint: 'Set encoding to the one that the file is saved in, such as "windows-1252" or "shift_jis".'
})

/** The text of a file, provided that encoding it again gives the same bytes. */
export const decodeText = (bytes: Uint8Array, label?: string): Result.Result<DecodedText, Problem> =>
  Result.flatMap(charsetOf(bytes, label), (charset) => {
    const { name, bom } = charset
    const text = decode(bytes, name)
    if (text === undefined) {
      return Result.fail(!name.startsWith("utf-16") && bytes.includes(0) ? BINARY_FILE : undecodable(name))
    }
    if (text.includes("\0")) return Result.fail(BINARY_FILE)
    const survives = isLossless(name) || sameBytes(bytes, encode(text, name) ?? new Uint8Array())
    return survives ? Result.succeed({ text: bom ? text.slice(1) : text, charset }) : Result.fail(undecodable(name))
  })

/** Every byte decodes in it and encodes back, so ASCII can be edited in a file whose encoding is unknown. */
export const LEGACY_ENCODING = "windows-1252"

/** The text of a file that is only looked through, in which ASCII reads rightly whatever its encoding is. */
export const decodeLoosely = (bytes: Uint8Array): Result.Result<DecodedText, Problem> =>
  Result.orElse(decodeText(bytes), () => decodeText(bytes, LEGACY_ENCODING))

/** The bytes of a text, provided that decoding them again gives the same text. */
export const encodeText = (text: string, { name, bom }: Charset): Result.Result<Uint8Array, Problem> => {
  if (text.includes("\0")) {
    const message = "The new text holds a NUL character, which would make the file binary."
    return Result.fail({ code: "BINARY_FILE", message, hint: "Remove it, or write it as an escape such as \\0." })
  }
  const encodeExactly = (part: string): Uint8Array | undefined => {
    const bytes = encode(part, name)
    return bytes && (isLossless(name) || decode(bytes, name) === part) ? bytes : undefined
  }
  const bytes = encodeExactly(bom ? BOM + text : text)
  if (bytes) return Result.succeed(bytes)
  const culprit = [...new Set(text)].find((character) => !encodeExactly(character)) ?? ""
  return Result.fail({
    code: "ENCODING_MISMATCH",
    message: `${name} cannot hold ${quoted(culprit)}.`,
    hint: "Leave that character out or escape it, or check the encoding argument."
  })
}
