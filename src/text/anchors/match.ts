/** Whether an anchor stands at a given line, and how strictly. Each level forgives all that the ones before it do. */
import { explainIndents, type IndentMapping, type IndentPair, indentOf } from "../indent.ts"
import { BOM } from "../encoding/codec.ts"
import { isBlank, type Lines, typedLines } from "../lines.ts"
import { plainLine } from "./typography.ts"

export const MatchLevel = { exact: 1, typography: 2, indentation: 3, blankLines: 4 } as const
export type MatchLevel = (typeof MatchLevel)[keyof typeof MatchLevel]

/** Lines `from` up to but not including `to`, counted from 0. */
export interface LineSpan {
  readonly from: number
  readonly to: number
}

export interface Anchor {
  readonly old: ReadonlyArray<string>
  readonly new: ReadonlyArray<string>
  /** The index of the line where `old` is thought to start. */
  readonly hint?: number | undefined
  /** The only lines in which `old` is looked for. */
  readonly within?: LineSpan | undefined
  /** The file's name, which tells its language and so where its multi-line strings are. */
  readonly file?: string | undefined
}

/** The lines of `old` and `new`. A model that copied the first line with the file's BOM would otherwise write a second. */
export const typedAnchor = (old: string, typed: string, fileHasBom: boolean): Anchor => {
  const read = (text: string): Array<string> =>
    typedLines(fileHasBom && old.startsWith(BOM) && text.startsWith(BOM) ? text.slice(1) || "\n" : text)
  return { old: read(old), new: read(typed) }
}

/** The lines on which an anchor stands. */
export interface Match extends LineSpan {
  readonly level: MatchLevel
  /** At the loosest level, the file's line for each of `old`; -1 for a blank line that the file does not have. */
  readonly places?: ReadonlyArray<number>
  readonly indents?: IndentMapping
}

/** A line as the two loosest levels compare it. */
export const bareLine = (line: string): string => plainLine(line).trimStart()

/** The file's line for line `index` of the anchor. */
export const placeOf = (match: Match, index: number): number => match.places?.[index] ?? match.from + index

const indentsFor = (lines: Lines, anchor: Anchor, match: Match): Match | undefined => {
  const pairs = anchor.old.flatMap((typed, index): Array<IndentPair> => {
    return isBlank(typed) ? [] : [[indentOf(plainLine(typed)), indentOf(plainLine(lines.at(placeOf(match, index))))]]
  })
  const samples = { typed: [...anchor.old, ...anchor.new], nearby: () => lines.slice(match.from - 30, match.from + 30) }
  const indents = explainIndents(pairs, samples, !isBlank(anchor.old[0] ?? ""))
  return indents && { ...match, indents }
}

/** The strictest match that starts at line `from` and has the anchor's own blank lines. */
const matchLineForLine = (lines: Lines, anchor: Anchor, from: number): Match | undefined => {
  const to = from + anchor.old.length
  if (from < 0 || to > lines.count) return undefined
  const equalAs = (key: (line: string) => string): boolean =>
    anchor.old.every((typed, index) => key(typed) === key(lines.at(from + index)))
  if (equalAs((line) => line)) return { level: MatchLevel.exact, from, to }
  if (!equalAs(bareLine)) return undefined
  if (equalAs(plainLine)) return { level: MatchLevel.typography, from, to }
  return indentsFor(lines, anchor, { level: MatchLevel.indentation, from, to })
}

/** The match, blank lines aside, whose first line of text is `first`. */
const matchAcrossBlanks = (lines: Lines, anchor: Anchor, first: number, leading: number): Match | undefined => {
  const blankAt = (index: number): boolean => index >= 0 && index < lines.count && isBlank(lines.at(index))
  let from = first
  while (first - from < leading && blankAt(from - 1)) from--
  const places: Array<number> = []
  let next = from
  for (const typed of anchor.old) {
    if (isBlank(typed)) {
      places.push(blankAt(next) ? next++ : -1)
      continue
    }
    while (blankAt(next)) next++
    if (next >= lines.count || bareLine(typed) !== bareLine(lines.at(next))) return undefined
    places.push(next++)
  }
  return indentsFor(lines, anchor, { level: MatchLevel.blankLines, from, to: next, places })
}

const leadingBlanks = (anchor: Anchor): number => anchor.old.findIndex((line) => !isBlank(line))

/** The strictest match whose first line of text is line `first`. */
export const matchFromText = (lines: Lines, anchor: Anchor, first: number): Match | undefined => {
  const leading = leadingBlanks(anchor)
  return matchLineForLine(lines, anchor, first - leading) ?? matchAcrossBlanks(lines, anchor, first, leading)
}

/** The strictest match that starts at line `from`. */
export const matchAt = (lines: Lines, anchor: Anchor, from: number): Match | undefined => {
  const lineForLine = matchLineForLine(lines, anchor, from)
  if (lineForLine || from < 0) return lineForLine
  const skipped = lines.slice(from, from + leadingBlanks(anchor) + 1).findIndex((line) => !isBlank(line))
  const match = skipped === -1 ? undefined : matchFromText(lines, anchor, from + skipped)
  return match?.from === from ? match : undefined
}

/** Whether `typed` stands at line `from`, indents included. */
export const standsAt = (lines: Lines, typed: ReadonlyArray<string>, from: number): boolean =>
  from >= 0 &&
  from + typed.length <= lines.count &&
  typed.every((line, index) => plainLine(line) === plainLine(lines.at(from + index)))

/** The match of lines that are known to stand at `from` up to but not including `to`. */
export const exactMatch = (from: number, to: number): Match => ({ level: MatchLevel.exact, from, to })

export const isExact = (match: Match): boolean => match.level === MatchLevel.exact
