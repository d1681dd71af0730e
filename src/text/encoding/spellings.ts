/** Finding a text in a file whose encoding is not known, only to warn that the file was left out. */
import * as Result from "effect/Result"
import { sliceWhole } from "../display/clip.ts"
import { typedLines } from "../lines.ts"
import { encodeText } from "./codec.ts"

const WINDOWS_CODE_PAGES = [874, 1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257].map((page) => `windows-${page}`)
const LEGACY_ENCODINGS = [
  ...WINDOWS_CODE_PAGES,
  "iso-8859-2",
  "iso-8859-15",
  "shift_jis",
  "euc-jp",
  "euc-kr",
  "gbk",
  "big5"
]

export const isAscii = (text: string): boolean => /^\p{ASCII}*$/u.test(text)

/** A short part of `text` that lies within one line, so that it is the same with any line endings. */
export const sampleOf = (text: string): string =>
  sliceWhole(
    typedLines(text).reduce((longest, line) => (line.length > longest.length ? line : longest), ""),
    0,
    200
  )

/** Fewer bytes than this turn up by chance in most images and archives. */
const MIN_BYTES_IN_BINARY = 4

/** The bytes of the sample of `text` in UTF-16 and in the common legacy encodings, to look for in a binary file or a text. */
export const otherSpellings = (text: string, inBinary: boolean): Array<Buffer> => {
  const sample = sampleOf(text)
  if (sample === "") return []
  const spellings = ["utf-16le", "utf-16be", ...(isAscii(sample) ? [] : LEGACY_ENCODINGS)].flatMap((name) =>
    Result.match(encodeText(sample, { name, bom: false }), {
      onSuccess: (bytes) =>
        inBinary && bytes.length < MIN_BYTES_IN_BINARY ? [] : [Buffer.from(bytes).toString("hex")],
      onFailure: () => []
    })
  )
  return [...new Set(spellings)].map((hex) => Buffer.from(hex, "hex"))
}

export const holdsAny = (bytes: Uint8Array, spellings: ReadonlyArray<Buffer>): boolean => {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  return spellings.some((spelling) => buffer.includes(spelling))
}

/** What a search sees of bytes that are not text: all that is valid UTF-8. */
export const looseText = (bytes: Uint8Array | undefined): string => new TextDecoder().decode(bytes)
