/** A text from which ranges were cut out, and the way from edits of it back to the whole. */
import { MIB } from "../model/limits.ts"
import { spansBetween } from "../text/diffs/spans.ts"
import { Lines } from "../text/lines.ts"
import { commonEnds, type Range } from "../text/offsets.ts"
import type { Span } from "../text/splice.ts"

/** A range of the whole text, which is missing at the offset `at`. */
interface Gap extends Range {
  readonly at: number
}

export interface GappedText {
  readonly text: string
  /** In order. */
  readonly gaps: ReadonlyArray<Gap>
}

/** The ranges are in order, and do not overlap. */
export const withoutRanges = (whole: string, ranges: ReadonlyArray<Range>): GappedText => {
  let missing = 0
  const gaps = ranges.map(({ start, end }) => ({ start, end, at: end - (missing += end - start) }))
  const pieces = [...ranges, { start: whole.length }].map(({ start }, at) => whole.slice(ranges[at - 1]?.end, start))
  return { text: pieces.join(""), gaps }
}

/**
 * Where the gaps are after sorted spans. One inside a span goes with the text around it. Nothing if a span starts or ends
 * at a gap, since it could then be on either side.
 */
export const gapsAfter = (gaps: ReadonlyArray<Gap>, spans: ReadonlyArray<Span>): Array<Gap> | undefined => {
  const left: Array<Gap> = []
  let next = 0
  let shift = 0
  for (const gap of gaps) {
    let span = spans[next]
    for (; span && span.end < gap.at; span = spans[++next]) shift += span.text.length - (span.end - span.start)
    if (span?.start === gap.at || span?.end === gap.at) return undefined
    if (span === undefined || span.start > gap.at) left.push({ ...gap, at: gap.at + shift })
  }
  return left
}

/** A diff of lines takes many times their size, so a long text that is mostly removed gets one span. */
const spansOfPiece = (before: string, after: string): ReadonlyArray<Span> => {
  if (before === after) return []
  if (before.length <= 4 * after.length + MIB / 16) return spansBetween(new Lines(before), after)
  const { head, tail } = commonEnds(before, after)
  return [{ start: head, end: before.length - tail, text: after.slice(head, after.length - tail) }]
}

/** The spans that make `whole` say what `edited` says, with its gaps filled. */
export const spansOfWhole = (whole: string, { text, gaps }: GappedText): Array<Span> =>
  [...gaps, { start: whole.length, at: text.length }].flatMap(({ start, at }, index) => {
    const { end: from = 0, at: editedFrom = 0 } = gaps[index - 1] ?? {}
    return spansOfPiece(whole.slice(from, start), text.slice(editedFrom, at)).map((span) => ({
      start: from + span.start,
      end: from + span.end,
      text: span.text
    }))
  })
