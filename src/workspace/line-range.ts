/** A range of a text file's lines, with the checksum of all of it. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import { badArgument, Refusal } from "../model/diagnostic.ts"
import { type KeptLine, LineCollector } from "../text/display/line-collector.ts"
import { MAX_LINE_CHARS } from "../text/display/listing.ts"
import { BINARY_FILE, undecodable } from "../text/encoding/codec.ts"
import { newHash } from "./checksum.ts"
import type { Location } from "./locate.ts"
import { scanText } from "./scan.ts"

export interface LineRange {
  /** Inclusive, from 1; a negative number counts from the end. */
  readonly start: number
  readonly end: number
  readonly maxLines: number
  /** Lines are kept until they hold about this many characters. */
  readonly maxChars: number
  readonly encoding?: string | undefined
}

export interface RangeRead {
  readonly lines: ReadonlyArray<KeptLine>
  /** The last line that the range asks for and the file has. */
  readonly end: number
  readonly total: number
  readonly checksum: string
}

/** The number of a line that may be counted from the end, as -1 for the last of `total`. */
export const lineFromStart = (line: number, total: number): number => (line < 0 ? total + 1 + line : line)

const readOnce = Effect.fnUntraced(function* (
  location: Location,
  { start, end, maxLines, maxChars, encoding }: LineRange
) {
  let counted = 0
  let used = 0
  let hasNul = false
  let nulBytes = false
  const collector: LineCollector = new LineCollector((number) => {
    if (number < start || number > end || number - start >= maxLines) return 0
    for (; counted < collector.kept.length; counted++) {
      // A line that cannot fit whole is shown clipped, and leaves room for the lines after it.
      const length = collector.kept[counted]?.length ?? 0
      used += (length > maxChars ? MAX_LINE_CHARS : length) + 2
    }
    return used < maxChars ? maxChars : 0
  })
  const hash = newHash()
  const { charset, decoded } = yield* scanText(location, {
    encoding,
    onBytes: (bytes) => {
      hash.update(bytes)
      nulBytes ||= bytes.includes(0)
    },
    onText: (text) => {
      collector.add(text)
      hasNul = text.includes("\0")
      return !hasNul
    }
  })
  if (hasNul || (!decoded && nulBytes && !charset.name.startsWith("utf-16"))) return yield* new Refusal(BINARY_FILE)
  if (!decoded) return yield* new Refusal(undecodable(charset.name))
  const { kept, count } = collector.finish()
  return { lines: kept, end: Math.min(end, count), total: count, checksum: hash.digest("hex") }
})

export const readLineRange = Effect.fnUntraced(function* (
  location: Location,
  range: LineRange
): Effect.fn.Return<RangeRead, Refusal, FileSystem | Path> {
  const known = Math.min(range.start, range.end) < 0 ? (yield* readOnce(location, { ...range, maxLines: 0 })).total : 0
  const start = Math.max(1, lineFromStart(range.start, known))
  const end = Math.max(1, lineFromStart(range.end, known))
  if (end < start) {
    return yield* badArgument(`The range ends at line ${end}, before it starts.`, "Swap start_line and end_line.")
  }
  const read = yield* readOnce(location, { ...range, start, end })
  if (start <= Math.max(1, read.total)) return read
  return yield* badArgument(`The file ends at line ${read.total}, before line ${start}.`, "Lower start_line.")
})
