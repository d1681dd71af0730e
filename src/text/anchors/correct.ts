/** The text that replaces a matched anchor: `new`, with whatever was forgiven in `old` corrected. */
import * as Result from "effect/Result"
import { changedRuns, type Run } from "../diffs/diff.ts"
import { indentOf, inStyleOf } from "../indent.ts"
import { isBlank, type Lines } from "../lines.ts"
import { type Anchor, type Match, placeOf, MatchLevel } from "./match.ts"
import { readingOf } from "./indent-frame.ts"
import { typingDifferences, typographyCorrection } from "./typography.ts"

/** What a match forgave, in words. */
export const forgivenIn = (lines: Lines, { old }: Anchor, match: Match): Array<string> => {
  const typing = old.flatMap((typed, index) =>
    placeOf(match, index) === -1 ? [] : typingDifferences(typed, lines.at(placeOf(match, index)))
  )
  const blanks = match.rung === MatchLevel.blankLines ? ["blank lines"] : []
  return [...new Set([...typing, ...(match.indents?.forgave ?? []), ...blanks])]
}

/** The lines of `new` at the file's indents, or why they cannot be placed. */
const reindent = (lines: Lines, anchor: Anchor, match: Match): Result.Result<ReadonlyArray<string>, string> => {
  const { old, new: typed } = anchor
  if (match.indents === undefined) return Result.succeed(typed)
  const [oldFirst = "", newFirst = ""] = [old[0], typed[0]]
  const margin = indentOf(lines.at(placeOf(match, 0)))
  const alone = margin !== "" && !isBlank(oldFirst) && indentOf(oldFirst) === "" && old.slice(1).every(isBlank)
  const first = alone ? margin : match.indents.first

  // A later line typed just like the anchor shows that all of `new` is in the anchor's frame.
  const sameFrame = alone && newFirst !== oldFirst && typed.slice(1).find((line) => !isBlank(line)) === oldFirst
  const onlyIndents = typed.length === 1 && newFirst.trim() === oldFirst.trim()
  const startsLater = !alone && old.slice(1).includes(newFirst)
  const indented = alone ? indentOf(newFirst) === first : first !== undefined && indentOf(newFirst) !== ""
  if (indented && !isBlank(newFirst) && !sameFrame && !onlyIndents && !startsLater) {
    return Result.fail("new's first line has an indent where old left one out, so it may or may not be meant to move")
  }
  const reading = alone && !sameFrame ? readingOf(typed, lines, placeOf(match, 0)) : "relative"
  if (reading === undefined) {
    return Result.fail("old has no indent, so new's later lines may be relative to its first line or to the margin")
  }

  const { map } = match.indents
  const placed = typed.map((line, index) => {
    const indent = indentOf(line)
    if (isBlank(line)) return line
    if (index > 0 && reading === "absolute") return inStyleOf(margin, indent) + line.slice(indent.length)
    const own = index === 0 && !alone && first !== undefined && !(startsLater && newFirst !== oldFirst)
    // A line at the margin, as in a multi-line string, cannot have been shifted right with the others.
    const mapped = own ? first + indent : (map(indent) ?? (indent === "" ? "" : undefined))
    return mapped === undefined ? undefined : mapped + line.slice(indent.length)
  })
  return placed.every((line) => line !== undefined)
    ? Result.succeed(placed)
    : Result.fail("old is indented more than the file, and the same shift would move a line of new past the margin")
}

/** Joins `written`, the corrected lines of `new`, with the file's own bytes for every line that was typed alike in both. */
const weave = (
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

  // A line that only changes its place is typed alike too.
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
const retyped = (lines: Lines, { old, new: typed }: Anchor, match: Match, runs: ReadonlyArray<Run>): Anchor => {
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
  return { old: old.map(retype), new: fresh }
}

/** The replacement for the matched lines, or the reason why `new` can be read in two ways. */
export const replacementFor = (lines: Lines, anchor: Anchor, match: Match): Result.Result<string, string> => {
  const runs = changedRuns(anchor.old, anchor.new)
  if (match.rung === MatchLevel.exact) return Result.succeed(weave(lines, anchor, match, runs, anchor.new))
  return Result.map(reindent(lines, retyped(lines, anchor, match, runs), match), (written) =>
    weave(lines, anchor, match, runs, written)
  )
}
