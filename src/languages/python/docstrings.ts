/** The entries of parameters in a docstring, in the styles of Sphinx, Google and NumPy. */
import { indentWidth } from "../../text/indent.ts"
import { deletions } from "../../text/layout.ts"
import { isBlank, Lines } from "../../text/lines.ts"
import type { Range } from "../../text/offsets.ts"

const FIELD = /^[:@](?:param|parameter|arg|argument|key|keyword|kwarg|type)\s(?:[^:]*\s)?[\\*]*(\p{ID_Continue}+)\s*:/u
const ITEM = /^[\\*]*(\p{ID_Continue}+)\s*(?:\(.*?\)\s*)?(?::|$)/u
const HEADING = /^(?:(?:Keyword |Other )?(?:Args|Arguments|Parameters|Params)):?$/i
const UNDERLINE = /^-{3,}$/

/** What to delete from the docstring whose content is at `range`, so that it no longer describes `names`. */
export const entriesOf = (source: string, range: Range, names: ReadonlyArray<string>): Array<Range> => {
  const lines = new Lines(source.slice(range.start, range.end))
  const rows = lines.slice()
  const isUnderlined = (at: number): boolean => UNDERLINE.test(rows[at + 1]?.trim() ?? "")
  /** The line after the last one that is indented below the line `at`. */
  const endOf = (at: number): number => {
    const depth = at === 0 ? Infinity : indentWidth(rows[at] ?? "")
    let end = at + 1
    for (
      let next = end;
      next < rows.length && (isBlank(rows[next] ?? "") || indentWidth(rows[next] ?? "") > depth);
      next++
    ) {
      if (!isBlank(rows[next] ?? "")) end = next + 1
    }
    return end
  }
  const isNamed = (pattern: RegExp, at: number): boolean =>
    names.includes(pattern.exec(rows[at]?.trim() ?? "")?.[1] ?? "")
  const gone: Array<readonly [from: number, to: number]> = []
  for (const [at, row] of rows.entries()) {
    if (isNamed(FIELD, at)) gone.push([at, endOf(at)])
    if (!HEADING.test(row.trim())) continue
    const first = at + (isUnderlined(at) ? 2 : 1)
    const depth = indentWidth(rows[first] ?? "")
    const items: Array<number> = []
    for (let next = first; next < rows.length; next = isBlank(rows[next] ?? "") ? next + 1 : endOf(next)) {
      if (isBlank(rows[next] ?? "")) continue
      if (
        indentWidth(rows[next] ?? "") !== depth ||
        isUnderlined(next) ||
        (first === at + 1 && at > 0 && depth <= indentWidth(row))
      )
        break
      items.push(next)
    }
    const named = items.filter((item) => isNamed(ITEM, item))
    const last = named.at(-1)
    if (last !== undefined && named.length === items.length) gone.push([at, endOf(last)])
    else for (const item of named) gone.push([item, endOf(item)])
  }
  const runs = deletions(gone.map(([start, end]) => ({ start, end })))
  return runs.map(({ start, end }) => {
    // A paragraph that goes takes one of the blank lines around it along.
    const isParagraph = start > 1 && isBlank(rows[start - 1] ?? "") && isBlank(rows[end] ?? "")
    const from = isParagraph ? start - 1 : start
    const endOfLine = (at: number): number => (at < 0 ? 0 : lines.start(at) + lines.at(at).length)
    return { start: range.start + endOfLine(from - 1), end: range.start + endOfLine(end - 1) }
  })
}
