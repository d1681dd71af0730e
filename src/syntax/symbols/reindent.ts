/** Shifts typed lines to the indent of the place that they go to. The insides of multi-line strings stay. */
import type { LineSpan } from "../../text/anchors/match.ts"
import { indentOf, indentOfWidth, indentStep, indentWidth } from "../../text/indent.ts"
import { isBlank, typedLines } from "../../text/lines.ts"
import { linesInsideStrings } from "../../text/multiline-strings.ts"
import { indentationOf } from "../../text/shift.ts"
import { codeIndent } from "./body.ts"
import type { Outline } from "./symbol.ts"

export interface Block {
  readonly lines: ReadonlyArray<string>
  /** The indent of its outermost code. */
  readonly indent: string
  /** Whether a line, by its index, must keep its indent. */
  readonly isFixed: (index: number) => boolean
}

/** What a caller typed, without blank lines at either end. */
export const typedBlock = (text: string, { file, language }: Outline): Block => {
  const all = typedLines(text)
  const first = all.findIndex((line) => !isBlank(line))
  const lines = all.slice(first, all.findLastIndex((line) => !isBlank(line)) + 1)
  // In Markdown an indent is part of the text.
  if (language === undefined) return { lines, indent: "", isFixed: () => true }
  const inStrings = linesInsideStrings(lines.join("\n"), file)
  return {
    lines,
    indent: codeIndent(lines.join("\n"), language),
    isFixed: (index) => inStrings.has(index) || isBlank(lines[index] ?? "")
  }
}

export const blockAt = ({ lines, stringLines }: Outline, { from, to }: LineSpan, indent: string): Block => ({
  lines: lines.slice(from, to),
  indent,
  isFixed: (index) => stringLines.has(from + index) || isBlank(lines.at(from + index))
})

/** One level of the file's indent. */
export const unitOf = ({ lines, file }: Outline): string => indentationOf(lines, file).unit

/**
 * Callers often leave out the indent of the first line alone. That is assumed only where the lines would make no sense
 * as a block typed flush left.
 */
const lacksFirstIndent = (block: Block, target: string, outline: Outline): boolean => {
  const { language } = outline
  const [first = "", ...others] = block.lines
  const rest = others.filter((_, at) => !block.isFixed(at + 1))
  const [second] = rest
  if (language === undefined || second === undefined || target === "" || indentOf(first) !== "") return false
  if (!rest.every((line) => line.startsWith(target))) return false
  if (first.startsWith("/*"))
    return second.startsWith(`${target} *`) || (first.endsWith("*/") && indentOf(second) === target)

  const code = first.replace(/\s+(?:#|\/\/).*/, "")
  const isBalanced = code.split(/[([{]/).length === code.split(/[)\]}]/).length
  const isLead = language.commentSyntax.test(first) || (isBalanced && /^(?:@\S+|@[\w.]+\(.*\)|#\[.*\])$/.test(code))
  const isStatement = isBalanced && (language.blocks === "indent" ? !/[:\\]$/.test(code) : code.endsWith(";"))
  if (isLead || isStatement) return indentOf(second) === target
  if (language.blocks === "indent" && code.endsWith(":")) {
    return indentOf(second) === target + unitOf(outline) && indentWidth(second) > 4
  }
  const last = rest.at(-1) ?? ""
  const opensBlock = language.blocks === "end" || /[{([]$/.test(code) || second.trim() === "{"
  const closesBlock = language.blocks === "end" ? /^\s*end\b/.test(last) : /^\s*[})\]]/.test(last)
  return (
    opensBlock && closesBlock && indentOf(last) === target && (second.trim() === "{" || indentOf(second) !== target)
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
  const usual = tabs ? /^\s*\t/ : /^\s* {2}[^ *]/
  if (tabs === spaces || old.some((line) => usual.test(line))) return (line) => line
  const unit = unitOf(outline)
  if (tabs) return (line) => line.replace(/^\t+/, (levels) => unit.repeat(levels.length))
  if (unit !== "\t") return (line) => line
  const step = indentStep(["-", ...relative]) ?? 4
  return (line) => line.replace(/^ +/, ({ length }) => indentOfWidth(length, true, step))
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
