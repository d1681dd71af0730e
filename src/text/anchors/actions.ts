/** What an edit does with the lines of its target, however that was found. */
import * as Result from "effect/Result"
import type { Problem } from "../../model/diagnostic.ts"
import { LIMITS, TOO_LARGE } from "../../model/limits.ts"
import { indentOf } from "../indent.ts"
import type { Lines } from "../lines.ts"
import { indentationOf, shiftLine } from "../shift.ts"
import type { Span } from "../splice.ts"
import { correctedLines, replacementFor } from "./correct.ts"
import { type Anchor, type LineSpan, type Match, placeOf, standsAt } from "./match.ts"
import type { UnclearIndent } from "./reindent.ts"

/** Keeps the target, adds lines beside it, and shifts it by `indent` levels. With all three it wraps a block. */
export interface Surround {
  readonly before: ReadonlyArray<string>
  readonly after: ReadonlyArray<string>
  readonly indent: number
}

const unclearIndent = (lines: Lines, match: Match, { reason }: UnclearIndent): Problem => ({
  code: "ANCHOR_AMBIGUOUS",
  message: `The anchor matches line ${match.from + 1}, but ${reason}.`,
  hint: `Type old and the new lines with their full indents; the line starts with ${JSON.stringify(/^\s{0,80}/.exec(lines.at(match.from))?.[0])}.`,
  line: match.from + 1
})

const alreadyShifted = (match: Match): Problem => ({
  code: "ANCHOR_NOT_FOUND",
  message: `old matches line ${match.from + 1} only at another indent, and the result is already there (already applied?).`,
  hint: "If it is applied, leave this edit out. If not, type old with the file's indent.",
  line: match.from + 1
})

/** Whether `new` already stands in the file, over all of the matched lines. */
const coversMatch = (lines: Lines, anchor: Anchor, match: Match): boolean => {
  for (let from = match.from; from >= match.to - anchor.new.length; from--) {
    if (standsAt(lines, anchor.new, from)) return true
  }
  return false
}

/** Warns if an edit only adds lines that stand beside its anchor already. That can be meant, so it is not refused. */
export const repeatedLines = (lines: Lines, anchor: Anchor, match: Match): Problem | undefined => {
  if (anchor.new.length <= anchor.old.length || !coversMatch(lines, anchor, match)) return undefined
  const letters = (typed: ReadonlyArray<string>): number => typed.join("").replace(/\P{L}/gu, "").length
  if (letters(anchor.new) <= letters(anchor.old)) return undefined
  return {
    code: "SUSPECT_CONTENT",
    severity: "warning",
    message: `The added lines already stood beside line ${match.from + 1}, and now stand twice.`,
    hint: "If this edit was sent twice, roll it back.",
    line: match.from + 1
  }
}

/** The span that puts `new` in place of the matched lines. */
export const replacementSpan = (lines: Lines, anchor: Anchor, match: Match): Result.Result<Span, Problem> => {
  // An edit that shifts or wraps lines still matches loosely once it is applied, and would then shift them again.
  if (match.indents?.forgave.length && coversMatch(lines, anchor, match)) {
    return Result.fail(alreadyShifted(match))
  }
  return Result.mapBoth(replacementFor(lines, anchor, match), {
    onSuccess: (text) => ({ start: lines.start(match.from), end: lines.start(match.to), text }),
    onFailure: (failure) => unclearIndent(lines, match, failure)
  })
}

const shiftedText = (
  lines: Lines,
  { from, to }: LineSpan,
  levels: number,
  file: string
): Result.Result<string, Problem> => {
  const { unit, insideStrings } = indentationOf(lines, file)
  if ((to - from) * levels * unit.length > LIMITS.fileBytes) return Result.fail(TOO_LARGE)
  const shifted = lines
    .slice(from, to)
    .map((line, offset) => (insideStrings.has(from + offset) ? line : shiftLine(line, levels, unit)))
  const stuck = from + shifted.indexOf(undefined)
  if (stuck < from)
    return Result.succeed(shifted.map((line, offset) => `${line}${lines.ending(from + offset)}`).join(""))
  return Result.fail({
    code: "INVALID_ARGUMENT",
    message: `Line ${stuck + 1} starts with ${JSON.stringify(indentOf(lines.at(stuck)).slice(0, 80))}, too little for indent ${levels}: a level here is ${JSON.stringify(unit)}.`,
    hint: "indent counts levels, not spaces. Shift by fewer, or leave that line out of the target.",
    line: stuck + 1
  })
}

/** The spans that surround `target` in `file`. The lines to add must have their final indents. */
export const surroundLines = (
  lines: Lines,
  target: LineSpan,
  { before, after, indent }: Surround,
  file: string
): Result.Result<Array<Span>, Problem> => {
  const start = lines.start(target.from)
  const end = lines.start(target.to)
  const lastEnding = lines.endingNear(target.to - 1)
  const above = before.map((line) => line + lines.endingNear(target.from)).join("")
  const below = after.map((line) => line + lastEnding).join("")
  if (indent === 0) {
    const insertions: Array<Span> = [
      { start, end: start, text: above, order: 1 },
      { start: end, end, text: below, wholeLines: true, order: -1 }
    ]
    return Result.succeed(insertions.filter(({ text }) => text !== ""))
  }
  return Result.map(shiftedText(lines, target, indent, file), (text) => {
    const missingEnding = below === "" || text === "" || text.endsWith("\n") ? "" : lastEnding
    return [{ start, end, text: above + text + missingEnding + below }]
  })
}

/** `surroundLines` for a matched anchor. The lines to add are corrected as `new` would be. */
export const surroundMatch = (
  lines: Lines,
  anchor: Anchor,
  match: Match,
  { before, after, indent }: Surround
): Result.Result<Array<Span>, Problem> => {
  if (indent !== 0 && match.indents?.forgave.length) {
    const { unit, insideStrings } = indentationOf(lines, anchor.file ?? "")
    const shifted = anchor.old.map((line, index) =>
      insideStrings.has(placeOf(match, index)) ? line : (shiftLine(line, indent, unit) ?? line)
    )
    // Lines typed flush left show nothing of where they stood, so a shift alone cannot be known to be applied.
    const telling = anchor.old.every((line) => !/^\S/.test(line)) || before.length > 0
    if (telling && coversMatch(lines, { ...anchor, new: [...before, ...shifted, ...after] }, match)) {
      return Result.fail(alreadyShifted(match))
    }
  }
  const corrected = (lead: ReadonlyArray<string>, added: ReadonlyArray<string>): ReturnType<typeof correctedLines> =>
    added.length === 0
      ? Result.succeed([])
      : Result.map(correctedLines(lines, { ...anchor, new: [...lead, ...added] }, match), (all) =>
          all.slice(lead.length)
        )
  // Lines after the target go on from its last line, unless they close a block around it.
  return Result.all({ before: corrected([], before), after: corrected(indent === 0 ? anchor.old : [], after) }).pipe(
    Result.mapError((failure) => unclearIndent(lines, match, failure)),
    Result.flatMap((added) => surroundLines(lines, match, { ...added, indent }, anchor.file ?? ""))
  )
}
