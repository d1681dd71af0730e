/** Literal substrings, matched with line endings aside. */
import type { Steps } from "../model/steps.ts"
import { changedRuns } from "./diffs/diff.ts"
import { Lines, withEnding } from "./lines.ts"
import { findSequences } from "./anchors/sequences.ts"
import type { Span } from "./splice.ts"
import { nextWordStart, standsAsWord } from "./word.ts"

export interface Needle {
  readonly old: string
  readonly new: string
  readonly word: boolean
}

export interface Occurrences {
  /** The replacement of each match, in order. The search ends at the first overlap, and past `limit`. */
  readonly spans: ReadonlyArray<Span>
  /** Two of the matches share characters, so they cannot both be replaced. */
  readonly overlapping: boolean
}

/** Up to this many needles, a native scan for each is faster than one shared pass. */
const FEW_NEEDLES = 24

const PLACES_PER_STEP = 8192

function* scan(text: string, { old, word }: Needle): Iterable<number> {
  for (let at = text.indexOf(old); at !== -1; at = text.indexOf(old, word ? nextWordStart(text, at) : at + 1)) yield at
}

function* startsOf(
  text: string,
  needles: ReadonlyArray<Needle>,
  limit: number
): Steps<ReadonlyArray<Iterable<number>>> {
  const scans = needles.map((needle) => scan(text, needle))
  if (needles.length <= FEW_NEEDLES || limit === 0) return scans
  const codes = needles.map(({ old }) => Uint16Array.from({ length: old.length }, (_, at) => old.charCodeAt(at)))
  const total = 10 * limit
  const found = yield* findSequences(text.length, (at) => text.charCodeAt(at), codes, { each: total, total })
  // A flood of matches cut the shared pass short, and `word` may yet discard most of them.
  return found.reduce((sum, places) => sum + places.length, 0) < total ? found : scans
}

/** Gives `typed` for a match on line `first`: each line takes the ending of the line that it keeps or replaces. */
const withEndingsFrom = (
  lines: Lines,
  old: ReadonlyArray<string>,
  typed: ReadonlyArray<string>
): ((first: number) => string) => {
  const sources: Array<number> = []
  let at = 0
  const end = { from: old.length, to: old.length, newFrom: 0, newTo: 0 }
  for (const { from, to, newFrom, newTo } of [...changedRuns(old, typed), end]) {
    while (at < from) sources.push(at++)
    for (let offset = 0; offset < newTo - newFrom; offset++) sources.push(Math.max(0, Math.min(from + offset, to - 1)))
    at = to
  }
  // Matches whose lines end alike share one text, or a long one at many places would fill the memory.
  const texts = new Map<string, string>()
  return (first) => {
    const endings = old.map((_, index) => lines.endingNear(first + index))
    const ended = (line: string, index: number): string =>
      index === typed.length - 1 ? line : line + endings[sources[index] ?? 0]
    const key = endings.join()
    const text = texts.get(key) ?? typed.map(ended).join("")
    texts.set(key, text)
    return text
  }
}

/** The matches of each needle, in order. */
export function* findOccurrences(
  lines: Lines,
  needles: ReadonlyArray<Needle>,
  limit: number
): Steps<Array<Occurrences>> {
  if (needles.length === 0) return []
  const text = withEnding(lines.text, "\n")
  const flat = text.length === lines.text.length ? lines : new Lines(text)
  const originalOffset = (offset: number): number => {
    if (offset === text.length) return lines.text.length
    const index = flat.indexAt(offset)
    return lines.start(index) + offset - flat.start(index)
  }
  const flattened = needles.map((needle) => ({ ...needle, old: withEnding(needle.old, "\n") }))
  const starts = yield* startsOf(text, flattened, limit)
  let left = limit

  function* occurrencesOf(needle: Needle, places: Iterable<number>): Steps<Occurrences> {
    const { old } = needle
    const oldLines = old.split("\n")
    const newLines = withEnding(needle.new, "\n").split("\n")
    const spans: Array<Span> = []
    let replacement: ReturnType<typeof withEndingsFrom> | undefined
    let reached = 0
    let tried = 0
    for (const start of places) {
      if (++tried % PLACES_PER_STEP === 0) yield undefined
      if (needle.word && !standsAsWord(text, start, start + old.length)) continue
      const written =
        newLines.length > 1
          ? (replacement ??= withEndingsFrom(lines, oldLines, newLines))(flat.indexAt(start))
          : needle.new
      spans.push({ start: originalOffset(start), end: originalOffset(start + old.length), text: written })
      if (start < reached) return { spans, overlapping: true }
      if (--left < 0) break
      reached = start + old.length
    }
    return { spans, overlapping: false }
  }
  const found: Array<Occurrences> = []
  for (const [which, needle] of flattened.entries()) {
    if (which > 0) yield undefined
    found.push(yield* occurrencesOf(needle, starts[which] ?? []))
  }
  return found
}
