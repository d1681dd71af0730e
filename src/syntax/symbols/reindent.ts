/** Shifts typed lines to the indent of the place that they go to. The insides of multi-line strings stay. */
import { columnsOf, indentOf, indentStep } from "../../text/indent.ts"
import { isBlank, typedLines } from "../../text/lines.ts"
import { linesInsideStrings } from "../../text/multiline-strings.ts"
import { indentationOf } from "../../text/shift.ts"
import type { LineSpan, Outline } from "./symbol.ts"

export interface Block {
  readonly lines: ReadonlyArray<string>
  /** The indent of its outermost code. */
  readonly indent: string
  /** Whether a line, by its index, must keep its indent. */
  readonly isFixed: (index: number) => boolean
}

/** Comments and preprocessor lines may stand at the margin, whatever the depth of the code. */
const NOT_CODE = /^\s*(?:\/\/|\/\*|\*[\s/]|\*$|#(?!\[|[\w$]+\s*[(=:;<]))/

/** What a caller typed, without blank lines at either end. */
export const typedBlock = (text: string, { file, language }: Outline): Block => {
  const all = typedLines(text)
  const lines = all.slice(
    Math.max(
      0,
      all.findIndex((line) => !isBlank(line))
    ),
    all.findLastIndex((line) => !isBlank(line)) + 1
  )
  // In Markdown an indent is part of the text.
  if (language === undefined) return { lines, indent: "", isFixed: () => true }
  const inStrings = linesInsideStrings(lines.join("\n"), file)
  const first = lines.find((line) => !isBlank(line) && !NOT_CODE.test(line)) ?? lines[0] ?? ""
  return { lines, indent: indentOf(first), isFixed: (index) => inStrings.has(index) || isBlank(lines[index] ?? "") }
}

export const blockAt = ({ lines, stringLines }: Outline, { from, to }: LineSpan, indent: string): Block => ({
  lines: lines.slice(from, to),
  indent,
  isFixed: (index) => stringLines.has(from + index) || isBlank(lines.at(from + index))
})

const units = new WeakMap<Outline, string>()

/** One level of the file's indent. */
export const unitOf = (outline: Outline): string => {
  const unit = units.get(outline) ?? indentationOf(outline.lines, outline.file).unit
  units.set(outline, unit)
  return unit
}

/** Callers often leave out the indent of the first line alone. */
const lacksFirstIndent = (block: Block, target: string, outline: Outline): boolean => {
  const [first = "", ...others] = block.lines
  const rest = others.filter((_, at) => !block.isFixed(at + 1))
  if (target === "" || indentOf(first) !== "" || rest.length === 0) return false
  if (!rest.every((line) => line.startsWith(target))) return false
  const outermost = rest.filter((line) => indentOf(line) === target)
  const opensBlock = /[:{([,\\]\s*(?:(?:#|\/\/).*)?$/.test(first)
  if (outermost.length > 0) {
    const isComplete = outline.language?.blocks === "indent" ? !opensBlock : /^@|^#\[|;$/.test(first)
    return isComplete || NOT_CODE.test(first) || /^\s*(?:[})\]]|end\b)/.test(outermost.at(-1) ?? "")
  }
  const inner = target + unitOf(outline)
  return (
    opensBlock &&
    columnsOf(inner) > 4 &&
    rest.every((line) => line.startsWith(inner)) &&
    rest.some((line) => indentOf(line) === inner)
  )
}

/** Turns levels of spaces into the file's tabs or the reverse, unless the lines that are replaced mix them too. */
const converter = (
  relative: ReadonlyArray<string>,
  outline: Outline,
  old: ReadonlyArray<string>
): ((line: string) => string) => {
  const tabs = relative.some((line) => line.startsWith("\t"))
  const spaces = relative.some((line) => /^ {2,}[^ *]/.test(line))
  const habit = tabs ? /^\s*\t/ : /^\s* {2}[^ *]/
  if (tabs === spaces || old.some((line) => habit.test(line))) return (line) => line
  const unit = unitOf(outline)
  if (tabs) return (line) => line.replace(/^\t+/, (levels) => unit.repeat(levels.length))
  if (unit !== "\t") return (line) => line
  const step = indentStep(["-", ...relative]) ?? 4
  return (line) =>
    line.replace(/^ +/, ({ length }) => "\t".repeat(Math.floor(length / step)) + " ".repeat(length % step))
}

/** The block's lines with `target` as their outermost indent. `old` are the lines that they replace. */
export const reindent = (
  block: Block,
  target: string,
  outline: Outline,
  old: ReadonlyArray<string> = []
): Array<string> => {
  if (lacksFirstIndent(block, target, outline)) return block.lines.map((line, at) => (at === 0 ? target + line : line))
  const moves = (line: string, at: number): boolean => !block.isFixed(at) && line.startsWith(block.indent)
  const relative = block.lines.filter(moves).map((line) => line.slice(block.indent.length))
  const convert = converter(relative, outline, old)
  return block.lines.map((line, at) => (moves(line, at) ? target + convert(line.slice(block.indent.length)) : line))
}
