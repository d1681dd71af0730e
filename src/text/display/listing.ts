/** Numbered listings: how we show lines, and how to recognise one that was pasted back. */
import { clip } from "./clip.ts"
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
