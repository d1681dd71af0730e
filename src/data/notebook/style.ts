/** Writes JSON as a notebook's own program did. */
import { unicodeEscape } from "../../text/display/invisibles.ts"
import { indentOf } from "../../text/indent.ts"
import type { Notebook } from "./notebook.ts"

export interface Style {
  /** Both are "" in a file on one line. */
  readonly ending: string
  readonly unit: string
  /** What follows a colon, and a comma that no line break follows. */
  readonly space: string
  readonly escapesNonAscii: boolean
}

export const styleOf = ({ lines: { text }, root }: Notebook): Style => {
  const [, ending = "", unit = ""] = /^\{[ \t]*(\r?\n)([ \t]*)/.exec(text.slice(root.offset, root.offset + 80)) ?? []
  return {
    ending,
    unit,
    space: text[(root.children?.[0]?.colonOffset ?? 0) + 1] === " " ? " " : "",
    escapesNonAscii: !/[\x80-\uffff]/.test(text) && /[^\\]\\u(?!00[0-7])[0-9a-f]{4}/i.test(text)
  }
}

export const stringJson = (value: string, { escapesNonAscii }: Style): string =>
  escapesNonAscii ? JSON.stringify(value).replace(/[\x80-\uffff]/g, unicodeEscape) : JSON.stringify(value)

/** What stands between two items that are `depth` levels deep. */
export const separatorAt = ({ ending, unit, space }: Style, depth: number): string =>
  ending === "" ? `,${space}` : `,${ending}${unit.repeat(depth)}`

/** A list or an object that is `depth` levels deep, from the JSON of its items. */
export const enclose = (brackets: "[]" | "{}", items: ReadonlyArray<string>, style: Style, depth: number): string => {
  const breakAt = (level: number): string => style.ending + style.unit.repeat(level)
  return items.length === 0
    ? brackets
    : `${brackets[0]}${breakAt(depth + 1)}${items.join(separatorAt(style, depth + 1))}${breakAt(depth)}${brackets[1]}`
}

/** JSON from one file in the layout of another. No string holds a line break, so only layout is touched. */
export const restyled = (json: string, from: Style, to: Style): string =>
  from.ending === to.ending && from.unit === to.unit
    ? json
    : json.replace(/\r?\n[ \t]*/g, (gap) => {
        const levels = Math.floor(indentOf(gap.replace(/^\r?\n/, "")).length / (from.unit.length || 1))
        return to.ending + to.unit.repeat(levels)
      })
