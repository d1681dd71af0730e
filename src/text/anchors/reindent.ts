/** Gives the lines of `new` the file's indents, when those of `old` were forgiven. */
import * as Result from "effect/Result"
import { columnsOf, type IndentMapping, indentOf, indentWidth, inStyleOf } from "../indent.ts"
import { isBlank, type Lines } from "../lines.ts"
import { linesInsideStrings, stringLinesOf } from "../multiline-strings.ts"
import { indentFrameOf } from "./indent-frame.ts"
import { type Anchor, type Match, placeOf } from "./match.ts"

/** Why the indents of `new` cannot be corrected, in words that follow "but". */
export interface UnclearIndent {
  readonly reason: string
}

/** How far below the anchor the end is looked for of a heredoc that `new` leaves open. */
const HEREDOC_REACH = 200

const unclear = (reason: string): Result.Result<never, UnclearIndent> => Result.fail({ reason })

const leastIndent = (typed: ReadonlyArray<string>): number =>
  typed.reduce((least, line) => (isBlank(line) ? least : Math.min(least, indentWidth(line))), Infinity)

/** Python takes the indent off a docstring, so one that is typed in line with its code moves with that code. */
const opensDocstring = (typed: ReadonlyArray<string>, index: number): boolean =>
  /^\s*[ru]?(?:"""|''')/i.test(typed[index] ?? "") && (typed[index - 1]?.trimEnd().endsWith(":") ?? false)

/** The lines of `new` that start inside a string, and so are written as they were typed. */
const verbatimLines = (lines: Lines, { old, new: typed, file }: Anchor, match: Match): ReadonlySet<number> => {
  const verbatim = new Set<number>()
  if (file === undefined || typed.length < 2) return verbatim
  const inFile = stringLinesOf(lines, file)
  const shiftedInString = old.some((line, index) => {
    const place = placeOf(match, index)
    return !isBlank(line) && inFile.has(place) && indentOf(line) !== indentOf(lines.at(place))
  })
  // The anchor shows that strings were typed with the same slip as the code.
  if (shiftedInString) return verbatim

  let start = match.from
  while (inFile.has(start)) start--
  const shebang = start > 0 && lines.at(0).startsWith("#!") ? [lines.at(0)] : []
  const before = [...shebang, ...lines.slice(start, match.from)]
  const after = lines.slice(match.to, match.to + (inFile.has(match.to) ? HEREDOC_REACH : 1))
  const inside = linesInsideStrings([...before, ...typed, ...after].join("\n"), file)
  // A string that `new` leaves open is probably closed there instead, and opened by another edit.
  if (after.length > 0 && inside.has(before.length + typed.length) !== inFile.has(match.to)) return verbatim
  const withLineBefore = [lines.at(match.from - 1), ...typed]
  let docstringIndent = Infinity
  for (const [index, line] of typed.entries()) {
    const columns = indentWidth(line)
    if (!inside.has(before.length + index)) {
      docstringIndent = /\.pyi?$/.test(file) && opensDocstring(withLineBefore, index + 1) ? columns : Infinity
    } else if (columns < docstringIndent) verbatim.add(index)
  }
  return verbatim
}

/** Whether `new` may have been typed at the file's own indent, although all of `old` was typed at another. */
const mayBeAtFileIndent = (lines: Lines, anchor: Anchor, match: Match, { map }: IndentMapping): boolean => {
  const { old, new: typed } = anchor
  const firstText = old.findIndex((line) => !isBlank(line))
  const oldIndent = indentOf(old[firstText] ?? "")
  const newIndent = indentOf(typed.find((line) => !isBlank(line)) ?? oldIndent)
  const keepsColumn = (indent: string): boolean => columnsOf(map(indent) ?? "") === columnsOf(indent)
  if (keepsColumn(oldIndent)) return false

  if (newIndent !== oldIndent) {
    const least = leastIndent(old)
    const outermost = new Set(old.filter((line) => leastIndent([line]) === least))
    const sharesFrame = leastIndent(typed) === least && typed.some((line) => outermost.has(line))
    if (sharesFrame || map(newIndent) === newIndent) return false
    return newIndent === indentOf(lines.at(placeOf(match, firstText))) || leastIndent(typed) !== least
  }
  // The first lines are typed like the anchor's, but the first one that differs may go on at the file's indent.
  const changed = typed.findIndex((line, index) => !isBlank(line) && indentOf(line) !== indentOf(old[index] ?? "\0"))
  const previous = typed.findLastIndex((line, index) => index < Math.min(changed, old.length) && !isBlank(line))
  if (previous === -1 || typed.slice(previous + 1, changed).some((line) => !isBlank(line))) return false
  if (isBlank(old[previous] ?? "") || old.includes(typed[changed] ?? "")) return false
  return indentFrameOf(typed.slice(previous), lines, placeOf(match, previous)) === "absolute"
}

/** Whether the later lines of `new` move out of the block, so that its unindented first line may be meant to as well. */
const laterLinesMoveOut = ({ old, new: typed }: Anchor, { first = "", map }: IndentMapping): boolean => {
  const second = (of: ReadonlyArray<string>): string => of.slice(1).find((line) => !isBlank(line)) ?? ""
  const isOutside = (line: string): boolean => columnsOf(map(indentOf(line)) ?? "") < columnsOf(first)
  return /^\s+[^\s)\]}]/.test(second(typed)) && isOutside(second(typed)) && !isOutside(second(old))
}

/** The lines of `new` at the file's indents. */
export const reindent = (
  lines: Lines,
  anchor: Anchor,
  match: Match
): Result.Result<ReadonlyArray<string>, UnclearIndent> => {
  const { old, new: typed } = anchor
  const { indents } = match
  if (indents === undefined || indents.forgave.length === 0) return Result.succeed(typed)
  const verbatim = verbatimLines(lines, anchor, match)
  const code = typed.map((line, index) => (verbatim.has(index) ? "" : line))
  const oldFirst = old[0] ?? ""
  const newFirst = typed[0] ?? ""
  const margin = indentOf(lines.at(placeOf(match, 0)))
  // One line with no indent shows neither a shift nor that only the first line's indent was left out.
  const oneBareLine = margin !== "" && !isBlank(oldFirst) && indentOf(oldFirst) === "" && old.slice(1).every(isBlank)
  const firstIndent = oneBareLine ? margin : indents.first

  // A later line typed just like the anchor shows that all of `new` is in the anchor's frame.
  const sameFrame = oneBareLine && newFirst !== oldFirst && code.slice(1).find((line) => !isBlank(line)) === oldFirst
  const startsLater = !oneBareLine && old.slice(1).includes(newFirst)
  const indented = firstIndent !== undefined && indentOf(newFirst) !== "" && !isBlank(newFirst)
  if (indented && !sameFrame && !startsLater) {
    return unclear("new's first line has an indent where old left one out, so it may or may not be meant to move")
  }
  if (laterLinesMoveOut({ old, new: code }, indents)) {
    return unclear("new's later lines move left, and its first line, typed without an indent, may be meant to move too")
  }
  if (firstIndent === undefined && mayBeAtFileIndent(lines, { old, new: code }, match, indents)) {
    return unclear("old is not at the file's indent and new is not at old's, so it may or may not be meant to move")
  }
  const frame = oneBareLine && !sameFrame ? indentFrameOf(code, lines, placeOf(match, 0)) : "relative"
  if (frame === undefined) {
    return unclear("old has no indent, so new's later lines may be relative to its first line or to the margin")
  }

  const takesFirstIndent = !oneBareLine && firstIndent !== undefined && !(startsLater && newFirst !== oldFirst)
  const placed = typed.map((line, index) => {
    const indent = indentOf(line)
    if (isBlank(line) || verbatim.has(index)) return line
    if (index > 0 && frame === "absolute") return inStyleOf(margin, indent) + line.slice(indent.length)
    if (index === 0 && takesFirstIndent) return firstIndent + line
    // A line at the margin, such as a preprocessor line, cannot have been shifted right with the others.
    const mapped = indents.map(indent) ?? (indent === "" ? "" : undefined)
    return mapped === undefined ? undefined : mapped + line.slice(indent.length)
  })
  return placed.every((line) => line !== undefined)
    ? Result.succeed(placed)
    : unclear("old is indented more than the file, and the same shift would move a line of new past the margin")
}
