/** Moves lines left or right. Blank lines and the insides of multi-line strings always stay as they are. */
import { indentOf, indentStep } from "./indent.ts"
import { isBlank, type Lines } from "./lines.ts"
import { linesInsideStrings, stringLinesOf } from "./multiline-strings.ts"

/** How a file is indented. */
export interface Indentation {
  /** One level: a tab or some spaces. */
  readonly unit: string
  /** The lines, counted from 0, that start inside a string. */
  readonly insideStrings: ReadonlySet<number>
}

const USUALLY_TABS = /(?:\.go|\.mk|makefile)$/i
const USUALLY_TWO_SPACES = /\.(?:[cm]?[jt]sx?|jsonc?|ya?ml|rb|html|s?css|vue|svelte|md)$/i

/** A file is measured once, however many edits ask. */
const known = new WeakMap<Lines, Indentation>()

/** The indentation that most of a file's lines have. If none is indented, its language's usual one. */
export const indentationOf = (lines: Lines, file: string): Indentation => {
  const measured = known.get(lines)
  if (measured) return measured
  const insideStrings = stringLinesOf(lines, file)
  const code = lines.slice().filter((line, index) => !insideStrings.has(index) && !isBlank(line))
  const tabbed = code.filter((line) => line.startsWith("\t")).length
  const spaced = code.filter((line) => line.startsWith("  ")).length
  const inTabs = tabbed === spaced ? USUALLY_TABS.test(file) : tabbed > spaced
  const unit = inTabs ? "\t" : " ".repeat(indentStep(code) ?? (USUALLY_TWO_SPACES.test(file) ? 2 : 4))
  const indentation = { unit, insideStrings }
  known.set(lines, indentation)
  return indentation
}

/** Comments and preprocessor lines often stand at the margin, whatever the depth of the code around them. */
const STAYS_AT_MARGIN = /^(?:#|\/\/)/

/** `line` moved by `levels` of `unit`, to the left if negative, or nothing if it has too little indent for that. */
export const shiftLine = (line: string, levels: number, unit: string): string | undefined => {
  const shift = unit.repeat(Math.abs(levels))
  if (isBlank(line)) return line
  if (levels >= 0) return shift + line
  if (line.startsWith(shift)) return line.slice(shift.length)
  return STAYS_AT_MARGIN.test(line) ? line : undefined
}

/**
 * `text`, a piece of `file` whose outermost lines have the indent `from`, with `to` in its place. A line that is
 * indented less than `from` stays where it is. Line endings are kept.
 */
export const rebaseIndent = (text: string, from: string, to: string, file: string): string => {
  const insideStrings = linesInsideStrings(text, file)
  const moves = (line: string, index: number): boolean =>
    !isBlank(line) && !insideStrings.has(index) && indentOf(line).startsWith(from)
  return text
    .split("\n")
    .map((line, index) => (moves(line, index) ? to + line.slice(from.length) : line))
    .join("\n")
}
