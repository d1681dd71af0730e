/** The difference between two texts, as spans of the first. */
import { type Lines, linesWithEndings } from "../lines.ts"
import { commonEnds } from "../offsets.ts"
import type { Span } from "../splice.ts"
import { changedRuns } from "./diff.ts"

/** One span for each run of changed lines. */
export const lineSpansBetween = (lines: Lines, text: string): Array<Span> => {
  if (text === lines.text) return []
  const after = linesWithEndings(text)
  return changedRuns(linesWithEndings(lines.text), after).map(({ from, to, newFrom, newTo }) => ({
    start: lines.start(from),
    end: lines.start(to),
    text: after.slice(newFrom, newTo).join("")
  }))
}

/** `lineSpansBetween`, without the characters that the two sides of a span start and end with alike. */
export const spansBetween = (lines: Lines, changed: string): Array<Span> =>
  lineSpansBetween(lines, changed).map(({ start, end, text }) => {
    const { head, tail } = commonEnds(lines.text.slice(start, end), text)
    return { start: start + head, end: end - tail, text: text.slice(head, text.length - tail) }
  })
