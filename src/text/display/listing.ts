/** Numbered listings: how we show lines, and how to recognise one that was pasted back. */
import { clip, sliceWhole } from "./clip.ts"
import type { KeptLine } from "./line-collector.ts"
import type { Lines } from "../lines.ts"

const NUMBERED = /^ {0,8}(\d{1,9})(?:\||\t|→|: ?)/

/** A line of a listing as `read_file`, `cat -n`, `grep -n` and other tools print it, taken apart. */
export const parseNumbered = (line: string): { readonly number: number; readonly text: string } | undefined => {
  const found = NUMBERED.exec(line)
  return found ? { number: Number(found[1]), text: line.slice(found[0].length) } : undefined
}

/** Line `index` as `12|text`, clipped around `focus` if it is long. */
export const numbered = (lines: Lines, index: number, focus: number = 0): string =>
  `${index + 1}|${clip(lines.at(index), 240, focus)}`

/** `read_file` shows this much of a line, unless that line alone is asked for. */
export const MAX_LINE_CHARS = 2000

/** The start of a long line, and a mark in place of the rest. A shorter line is left whole. */
export const clipLine = ({ text, length }: KeptLine): string => {
  if (length <= MAX_LINE_CHARS) return text
  const start = sliceWhole(text, 0, MAX_LINE_CHARS)
  return `${start}…[line clipped: ${length - start.length} more characters]`
}

/** The marks that `clipLine` left in `text`. */
export const clipMarksIn = (text: string): ReadonlyArray<string> =>
  text.match(/\[line clipped: \d+ more characters\]/g) ?? []
