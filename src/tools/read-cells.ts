/** `read_file` with `outline` or `symbol`, for a notebook. Outputs are described and never shown. */
import * as Effect from "effect/Effect"
import { type Cell, endOf, findCell, keyOf, member, parseNotebook, textOf } from "../data/notebook/notebook.ts"
import { orRefuse } from "../plan/tree.ts"
import { clip, counted, joined } from "../text/display/clip.ts"
import { clipLine } from "../text/display/listing.ts"
import { decodeText } from "../text/encoding/codec.ts"
import { Lines } from "../text/lines.ts"
import { sha256 } from "../workspace/checksum.ts"
import { lineFromStart } from "../workspace/line-range.ts"
import type { Location } from "../workspace/locate.ts"
import { readBytes } from "../workspace/read.ts"
import { fittingRows, headerOf, type ListedSymbol, type OutlineRequest } from "./read-reply.ts"

const describeOutputs = ({ node }: Cell): Array<string> => {
  const outputs = member(node, "outputs")?.children ?? []
  const kinds = outputs.flatMap((output) => {
    const error = textOf(member(output, "ename"))
    if (error !== undefined) return `error ${error}`
    return member(output, "data")?.children?.map(keyOf) ?? textOf(member(output, "name")) ?? []
  })
  return outputs.length > 0
    ? [clip(`${counted(outputs.length, "output")}: ${[...new Set(kinds)].join(", ")}`, 200)]
    : []
}

const headingOf = (cell: Cell): string =>
  [`cell ${clip(cell.name, 64)}${cell.id ? ` (#${cell.index + 1})` : ""} ${cell.type}`, ...describeOutputs(cell)].join(
    " · "
  )

/** The lines `from` up to but not including `to`, numbered within the cell. One that is asked for alone is not clipped. */
const numbered = ({ source }: Cell, from: number = 0, to: number = source.count): Array<string> =>
  source.slice(from, to).map((text, at) => {
    const isAlone = to === from + 1 && source.count > 1
    return `${from + at + 1}|${isAlone ? text : clipLine({ number: from + at + 1, text, length: text.length })}`
  })

/** With a selector, `start` and `end` count the cell's lines. Without one, they count the file's. */
export const readCells = Effect.fnUntraced(function* (location: Location, request: OutlineRequest) {
  const { selector, maxChars } = request
  const bytes = yield* readBytes(location)
  const lines = new Lines((yield* orRefuse(decodeText(bytes, request.encoding))).text)
  const notebook = yield* orRefuse(parseNotebook(lines))
  const only = selector && (yield* orRefuse(findCell(notebook, selector.symbol)))
  const total = (only?.source ?? lines).count
  const from = Math.max(0, lineFromStart(request.start, total) - 1)
  const to = Math.min(lineFromStart(request.end, total), total)
  const lineOf = ({ node }: Cell): number => lines.indexAt(node.offset)

  const cells = only ? [only] : notebook.cells.filter((cell) => lineOf(cell) >= from && lineOf(cell) < to)
  const all = only ? numbered(only, from, to) : cells.map((cell) => [headingOf(cell), ...numbered(cell)].join("\n"))
  const rows = fittingRows(all, maxChars)
  const isCut = (rows[0]?.length ?? 0) > maxChars
  const nextCell = only ? undefined : cells[rows.length]
  const next = nextCell ? lineOf(nextCell) : rows.length < all.length ? from + rows.length : undefined
  // In a file on one line, a line number cannot say where to go on.
  const goOn =
    nextCell && next === from
      ? `read the rest by symbol, from #${nextCell.index + 1}`
      : `go on with start_line ${(next ?? 0) + 1}`
  const content = clip(rows.join("\n"), maxChars)
  const symbols = cells.map((cell): ListedSymbol => ({
    name: cell.name,
    kind: cell.type,
    line: lineOf(cell) + 1,
    end_line: lines.indexAt(endOf(cell.node) - 1) + 1
  }))
  const read = {
    file: location.path,
    content,
    total_lines: total,
    truncated: isCut || next !== undefined,
    showing: { start: Math.min(from + 1, total), end: next ?? to, count: rows.length },
    checksum: sha256(bytes),
    symbols
  }
  const header = headerOf(read, only ? headingOf(only) : counted(notebook.cells.length, "cell"), [
    isCut && (only ? `line ${from + 1} is cut short` : "the cell is cut short, so read it by symbol"),
    next !== undefined && goOn
  ])
  return { read, text: joined([header, content]) }
})
