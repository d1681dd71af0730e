/** The difference between two texts, as spans of the first. */
import { type Lines, linesWithEndings } from "../lines.ts"
import type { Span } from "../splice.ts"
import { changedRuns } from "./diff.ts"

/** One span for each run of changed lines, without the characters that its two sides start and end with alike. */
export const spansBetween = (lines: Lines, text: string): Array<Span> => {
  if (text === lines.text) return []
  const after = linesWithEndings(text)
  return changedRuns(linesWithEndings(lines.text), after).map(({ from, to, newFrom, newTo }) => {
    const old = lines.text.slice(lines.start(from), lines.start(to))
    const fresh = after.slice(newFrom, newTo).join("")
    const shorter = Math.min(old.length, fresh.length)
    let head = 0
    let tail = 0
    while (head < shorter && old[head] === fresh[head]) head++
    while (head + tail < shorter && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++
    return {
      start: lines.start(from) + head,
      end: lines.start(to) - tail,
      text: fresh.slice(head, fresh.length - tail)
    }
  })
}
