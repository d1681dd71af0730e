/** `read_file` with `outline` or `symbol`. */
import * as Effect from "effect/Effect"
import { Refusal } from "../model/diagnostic.ts"
import { orRefuse } from "../plan/tree.ts"
import { depthOf } from "../syntax/symbols/destination.ts"
import { outlineOf } from "../syntax/symbols/outline.ts"
import { findSymbol, obstacleOf, type Selector } from "../syntax/symbols/select.ts"
import type { CodeSymbol, Outline } from "../syntax/symbols/symbol.ts"
import type { LineSpan } from "../text/anchors/match.ts"
import { clip, counted, joined } from "../text/display/clip.ts"
import { decodeText } from "../text/encoding/codec.ts"
import { sha256 } from "../workspace/checksum.ts"
import { lineFromStart } from "../workspace/line-range.ts"
import type { Location } from "../workspace/locate.ts"
import { readBytes } from "../workspace/read.ts"
import { fittingRows, headerOf, type ListedSymbol, type OutlineRequest } from "./read-reply.ts"

const readOutline = Effect.fnUntraced(function* (location: Location, encoding: string | undefined) {
  const bytes = yield* readBytes(location)
  const { text } = yield* orRefuse(decodeText(bytes, encoding))
  return { outline: yield* outlineOf({ file: location.path, text }), checksum: sha256(bytes) }
})

/** The lines that an edit of the symbol would cover. */
export const symbolLines = Effect.fnUntraced(function* (
  location: Location,
  selector: Selector,
  encoding: string | undefined
) {
  const { outline } = yield* readOutline(location, encoding)
  const symbol = yield* orRefuse(findSymbol(outline, selector))
  const obstacle = obstacleOf(outline, symbol)
  if (obstacle !== undefined) return yield* new Refusal(obstacle)
  return { start: symbol.from + 1, end: symbol.to }
})

const rowOf = (symbol: CodeSymbol): string => {
  const { from, to, signature, overloads, obstacle } = symbol
  const notes = [
    ...(overloads > 0 ? [` (+${counted(overloads, "overload")})`] : []),
    ...(obstacle === "in-doubt" ? [" (extent in doubt)"] : [])
  ]
  return `${"  ".repeat(depthOf(symbol))}${to > from + 1 ? `${from + 1}-${to}` : to} ${signature}${notes.join("")}`
}

/** A member that stands on its parent's only line would repeat that line. */
const hasRow = ({ parent }: CodeSymbol, { lines }: Outline): boolean =>
  parent === undefined || lines.indexAt(parent.code.start) < parent.to - 1

export const listSymbols = Effect.fnUntraced(function* (location: Location, request: OutlineRequest) {
  const { outline, checksum } = yield* readOutline(location, request.encoding)
  const total = outline.lines.count
  const scope = request.selector && (yield* orRefuse(findSymbol(outline, request.selector)))
  const span: LineSpan = {
    from: Math.max(lineFromStart(request.start, total) - 1, scope?.from ?? 0),
    to: Math.min(lineFromStart(request.end, total), scope?.to ?? total)
  }
  const symbols = outline.symbols.filter(({ local, from }) => !local && from >= span.from && from < span.to)
  const listed = symbols.filter((symbol) => hasRow(symbol, outline))
  const rows = fittingRows(listed.map(rowOf), request.maxChars)
  const next = listed[rows.length]
  const content = clip(rows.join("\n"), request.maxChars)
  const read = {
    file: location.path,
    content,
    total_lines: total,
    truncated: next !== undefined,
    showing: { start: Math.min(span.from + 1, total), end: next?.from ?? span.to, count: rows.length },
    checksum,
    symbols: symbols.map(({ name, kind, from, to }): ListedSymbol => ({ name, kind, line: from + 1, end_line: to }))
  }
  const header = headerOf(read, `${counted(symbols.length, "symbol")} in ${counted(total, "line")}`, [
    outline.errorLine !== undefined && `the parser could not read line ${outline.errorLine + 1}`,
    next !== undefined && `go on with start_line ${next.from + 1}`
  ])
  return { read, text: joined([header, content]) }
})
