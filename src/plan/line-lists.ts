/** How a reply orders and lists the lines of several files. */
import { groupBy } from "../model/group.ts"
import { type FileLine, type Leftover, LeftoverKind } from "../model/leftover.ts"
import { byPath } from "../model/plan.ts"
import { clip, counted, takeFitting } from "../text/display/clip.ts"

export const distinctLines = <L extends FileLine>(lines: ReadonlyArray<L>): Array<L> =>
  Array.from(groupBy(lines, ({ file, line }) => `${line}:${file}`).values(), ([first]) => first)

const byPlace = (a: FileLine, b: FileLine): number => byPath(a.file, b.file) || a.line - b.line

export const inOrder = <L extends FileLine>(lines: ReadonlyArray<L>): Array<L> => distinctLines(lines).sort(byPlace)

/** Kind by kind. A line that holds several kinds counts as the likeliest. */
export const byKind = (leftovers: ReadonlyArray<Leftover>): Array<Leftover> =>
  distinctLines(LeftoverKind.literals.flatMap((kind) => leftovers.filter((one) => one.kind === kind).sort(byPlace)))

const MAX_LINES_A_FILE = 6

/** Such as "a.ts:3,9 b.md:1". Where `room` is short, it falls back to files, and then to their number. */
export const listLines = (lines: ReadonlyArray<FileLine>, room: number = 400): string => {
  const files = [...groupBy(distinctLines(lines), ({ file }) => clip(file, 200))]
  const fitting = (entries: ReadonlyArray<string>) => takeFitting(entries, room, (entry) => entry.length + 1)
  const numbered = fitting(
    files.map(([file, own]) => {
      const numbers = own.slice(0, MAX_LINES_A_FILE).map(({ line }) => line)
      return `${file}:${numbers.join()}${own.length > MAX_LINES_A_FILE ? ",…" : ""}`
    })
  )
  const shown = numbered.length === files.length ? numbered : fitting(files.map(([file]) => file))
  const rest = files.length - shown.length
  if (shown.length === 0) return counted(rest, "file")
  return shown.join(" ") + (rest > 0 ? ` and ${counted(rest, "more file")}` : "")
}

const LISTED = {
  unsure: { label: "unsure code", room: 400 },
  strings: { label: "strings", room: 200 },
  docs: { label: "docs", room: 90 }
}

/** Such as "in strings (2 lines): a.ts:3,9; in docs (40 lines): a.md b.md and 9 more files". */
export const listByKind = (lines: ReadonlyArray<Omit<Leftover, "text">>): string =>
  Array.from(
    groupBy(lines, ({ kind }) => kind),
    ([kind, own]) => `in ${LISTED[kind].label} (${counted(own.length, "line")}): ${listLines(own, LISTED[kind].room)}`
  ).join("; ")
