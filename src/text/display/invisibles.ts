/** Making characters visible that a reader cannot tell apart. */
import { commonEnds } from "../offsets.ts"
import { clip } from "./clip.ts"

const NAMES: Record<string, string> = { "\t": "<TAB>", " ": "<SP>", "\u00a0": "<NBSP>", "\n": "<LF>", "\r": "<CR>" }
const INVISIBLE = /(?! )[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu

/** A character's code point, as in `U+00A0`. */
export const codePointName = (character: string): string =>
  `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`

/** A UTF-16 unit as JSON and YAML escape it. */
export const unicodeEscape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`

const mark = (character: string): string => NAMES[character] ?? `<${codePointName(character)}>`

const markSpaces = (text: string): string => text.replaceAll(" ", mark(" "))

/** `text` with tabs, line ends, trailing spaces, and no-break and zero-width characters marked, as in `<TAB>`. */
export const renderInvisibles = (text: string): string =>
  text
    .split("\n")
    .map((line) => {
      const end = line.trimEnd().length
      return (line.slice(0, end) + markSpaces(line.slice(end))).replace(INVISIBLE, mark)
    })
    .join(mark("\n"))

const MAX_SHOWN = 160

/** The offset of the first character in which two lines differ. */
export const firstDifference = (a: string, b: string): number => commonEnds(a, b).head

/** `line` near the place where it differs from `other`. If only whitespace differs, the spaces there are marked too. */
export const renderDifference = (line: string, other: string): string => {
  const at = firstDifference(line, other)
  const shown = clip(line, MAX_SHOWN, at)
  if (line.replace(/\s/g, "") !== other.replace(/\s/g, "")) return renderInvisibles(shown)
  const rival = clip(other, MAX_SHOWN, at)
  const gaps = (text: string): Array<string> => text.split(/(?<=\S)/u)
  const rivalGaps = gaps(rival)
  const marked = gaps(shown).map((gap, index) => (gap === rivalGaps[index] ? gap : markSpaces(gap)))
  return renderInvisibles(marked.join(""))
}
