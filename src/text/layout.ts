/** Insertions and deletions, and the lines around them. */
import { lineEnd, lineStart, nextLine, type Range } from "./offsets.ts"
import type { Span } from "./splice.ts"

export const insertion = (at: number, text: string): Span => ({ start: at, end: at, text })

/** The whitespace before `at` on its line; nothing if something else stands there. */
export const indentBefore = (text: string, at: number): string | undefined => {
  let start = at
  while (text[start - 1] === " " || text[start - 1] === "\t") start--
  return start === 0 || text[start - 1] === "\n" ? text.slice(start, at) : undefined
}

/** The start of the comment lines directly above the line of `at`. Comments that open the file are its header. */
export const aboveComments = (text: string, at: number, comment: RegExp): number => {
  const own = lineStart(text, at)
  let start = own
  while (start > 0 && comment.test(text.slice(lineStart(text, start - 1), start).trimStart())) {
    start = lineStart(text, start - 1)
  }
  return start === 0 ? own : start
}

/** Deletes ranges that may overlap. */
export const deletions = (ranges: ReadonlyArray<Range>): Array<Span> => {
  const spans: Array<Span> = []
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = spans.at(-1)
    if (last && start <= last.end) spans[spans.length - 1] = { ...last, end: Math.max(last.end, end) }
    else spans.push({ start, end, text: "" })
  }
  return spans
}

/** Deletes the whole lines of ranges. A text with no final newline still has none afterwards. */
export const lineDeletions = (text: string, ranges: ReadonlyArray<Range>): Array<Span> =>
  deletions(ranges.map(({ start, end }) => ({ start: lineStart(text, start), end: nextLine(text, end) }))).map((span) =>
    span.end === text.length && span.start > 0 && !text.endsWith("\n")
      ? { ...span, start: lineEnd(text, lineStart(text, span.start - 1)) }
      : span
  )
