/** The text that replaces a matched anchor: `new`, with whatever was forgiven in `old` corrected. */
import * as Result from "effect/Result"
import { changedRuns, type Run } from "../diffs/diff.ts"
import { indentOf } from "../indent.ts"
import { isBlank, type Lines } from "../lines.ts"
import { type Anchor, isExact, type Match, placeOf, MatchLevel } from "./match.ts"
import { reindent, type UnclearIndent } from "./reindent.ts"
import { typingDifferences, typographyCorrection } from "./typography.ts"

/** What a match forgave, in words. */
export const forgivenIn = (lines: Lines, { old }: Anchor, match: Match): Array<string> => {
  const typing = old.flatMap((typed, index) =>
    placeOf(match, index) === -1 ? [] : typingDifferences(typed, lines.at(placeOf(match, index)))
  )
  const blanks = match.level === MatchLevel.blankLines ? ["blank lines"] : []
  return [...new Set([...typing, ...(match.indents?.forgave ?? []), ...blanks])]
}

/** Joins `written`, the corrected lines of `new`, with the file's own bytes for every line that was typed alike in both. */
const mergeWithFile = (
  lines: Lines,
  { old, new: typed }: Anchor,
  match: Match,
  runs: ReadonlyArray<Run>,
  written: ReadonlyArray<string>
): string => {
  const parts: Array<string> = []
  const whole = (place: number): string => lines.at(place) + lines.endingNear(place)
  let place = match.from
  /** Blank lines of the file that `old` skipped, and that blank lines at this point of `new` stand for. */
  let spare = 0
  const keepSkippedBlanks = (index: number): void => {
    spare = 0
    if (match.places === undefined || placeOf(match, index) === -1) return
    for (let blank = placeOf(match, index) + 1; blank < match.to && isBlank(lines.at(blank)); blank++) {
      if (blank === placeOf(match, index + 1)) return
      parts.push(whole(blank))
      spare++
    }
  }

  // A line that only changes its place keeps the file's bytes too.
  const leaving = new Map<string | undefined, number>()
  for (const { from, to } of runs) {
    for (let index = from; index < to; index++)
      if (!isBlank(old[index] ?? "")) leaving.set(old[index], placeOf(match, index))
  }
  const moved = (index: number, line: string): string | undefined => {
    const source = leaving.get(typed[index])
    return source !== undefined && indentOf(lines.at(source)) === indentOf(line) ? whole(source) : undefined
  }

  let at = 0
  const end = { from: old.length, to: old.length, newFrom: typed.length, newTo: typed.length }
  for (const { from, to, newFrom, newTo } of [...runs, end]) {
    for (; at < from; at++) {
      if (placeOf(match, at) !== -1) parts.push(whole((place = placeOf(match, at))))
      keepSkippedBlanks(at)
    }
    written.slice(newFrom, newTo).forEach((line, offset) => {
      const replaced = Math.min(from + offset, to - 1)
      if (replaced >= from && placeOf(match, replaced) !== -1) place = placeOf(match, replaced)
      if (spare > 0 && isBlank(line)) spare--
      else {
        parts.push(moved(newFrom + offset, line) ?? line + lines.endingNear(place))
        spare = 0
      }
      if (to - from === newTo - newFrom) keepSkippedBlanks(replaced)
      else if (to > from && newFrom + offset === newTo - 1 && !isBlank(line)) keepSkippedBlanks(to - 1)
    })
    at = to
  }
  return parts.join("")
}

/** The anchor without its slips of typography. A changed line is also judged by the lines that it replaces, alone. */
const withoutTypingSlips = (lines: Lines, anchor: Anchor, match: Match, runs: ReadonlyArray<Run>): Anchor => {
  const { old, new: typed } = anchor
  const correctionFor = (from: number, to: number): ((line: string) => string) => {
    const sent = old.slice(from, to)
    return typographyCorrection(sent.join("\n"), sent.map((_, at) => lines.at(placeOf(match, from + at))).join("\n"))
  }
  const retype = correctionFor(0, old.length)
  const fresh = typed.map(retype)
  for (const { from, to, newFrom, newTo } of runs) {
    const shared = to - from === newTo - newFrom ? undefined : correctionFor(from, to)
    for (let at = 0; newFrom + at < newTo; at++) {
      fresh[newFrom + at] = (shared ?? correctionFor(from + at, from + at + 1))(fresh[newFrom + at] ?? "")
    }
  }
  return { ...anchor, old: old.map(retype), new: fresh }
}

/** The lines of `new`, with what was forgiven in `old` corrected. */
export const correctedLines = (
  lines: Lines,
  anchor: Anchor,
  match: Match,
  runs: ReadonlyArray<Run> = changedRuns(anchor.old, anchor.new)
): Result.Result<ReadonlyArray<string>, UnclearIndent> =>
  isExact(match) ? Result.succeed(anchor.new) : reindent(lines, withoutTypingSlips(lines, anchor, match, runs), match)

/** The text that takes the place of the matched lines. */
export const replacementFor = (lines: Lines, anchor: Anchor, match: Match): Result.Result<string, UnclearIndent> => {
  const runs = changedRuns(anchor.old, anchor.new)
  return Result.map(correctedLines(lines, anchor, match, runs), (written) =>
    mergeWithFile(lines, anchor, match, runs, written)
  )
}
