/** `read_file` with `outline` or `symbol`. */
import * as Effect from "effect/Effect"
import { type Problem, Refusal } from "../model/diagnostic.ts"
import { depthOf } from "../syntax/symbols/destination.ts"
import { outlineOf } from "../syntax/symbols/outline.ts"
import { findSymbol, obstacleOf, type Selector } from "../syntax/symbols/select.ts"
import type { CodeSymbol, Outline } from "../syntax/symbols/symbol.ts"
import type { LineSpan } from "../text/anchors/match.ts"
import { clip, counted } from "../text/display/clip.ts"
import { decodeText } from "../text/encoding/codec.ts"
import { CHECKSUM_DIGITS, sha256 } from "../workspace/checksum.ts"
import type { Location } from "../workspace/locate.ts"
import { readBytes } from "../workspace/read.ts"

/** Its lines count from 1, and hold its comments and decorators. */
export interface ListedSymbol {
  readonly name: string
  readonly kind: string
  readonly line: number
  readonly end_line: number
}

const refuse = Effect.mapError((problem: Problem) => new Refusal(problem))

const readOutline = Effect.fnUntraced(function* (location: Location, encoding: string | undefined) {
  const bytes = yield* readBytes(location)
  const { text } = yield* refuse(Effect.fromResult(decodeText(bytes, encoding)))
  return { outline: yield* outlineOf({ file: location.path, text }), checksum: sha256(bytes) }
})

/** The lines that an edit of the symbol would cover. */
export const symbolLines = Effect.fnUntraced(function* (
  location: Location,
  selector: Selector,
  encoding: string | undefined
) {
  const { outline } = yield* readOutline(location, encoding)
  const symbol = yield* refuse(Effect.fromResult(findSymbol(outline, selector)))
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

export interface OutlineRequest {
  /** Only this symbol and its members. */
  readonly selector: Selector | undefined
  /** Only the symbols that start in these lines, counted as in `read_file`. */
  readonly start: number
  readonly end: number
  readonly maxChars: number
  readonly encoding: string | undefined
}

export const listSymbols = Effect.fnUntraced(function* (location: Location, request: OutlineRequest) {
  const { outline, checksum } = yield* readOutline(location, request.encoding)
  const total = outline.lines.count
  const scope = request.selector && (yield* refuse(Effect.fromResult(findSymbol(outline, request.selector))))
  const fromStart = (line: number): number => (line < 0 ? total + 1 + line : line)
  const span: LineSpan = {
    from: Math.max(fromStart(request.start) - 1, scope?.from ?? 0),
    to: Math.min(fromStart(request.end), scope?.to ?? total)
  }
  const symbols = outline.symbols.filter(({ local, from }) => !local && from >= span.from && from < span.to)
  const listed = symbols.filter((symbol) => hasRow(symbol, outline))
  let used = -1
  const rows = listed.map(rowOf).filter((row, at) => (used += row.length + 1) <= request.maxChars || at === 0)
  const next = listed[rows.length]
  const content = clip(rows.join("\n"), request.maxChars)
  const header = [
    `${clip(location.path, 300)} ${counted(symbols.length, "symbol")} in ${counted(total, "line")}`,
    `checksum ${checksum.slice(0, CHECKSUM_DIGITS)}`,
    ...(outline.errorLine === undefined ? [] : [`the parser could not read line ${outline.errorLine + 1}`]),
    ...(next === undefined ? [] : [`go on with start_line ${next.from + 1}`])
  ].join(" · ")
  const read = {
    file: location.path,
    content,
    total_lines: total,
    truncated: next !== undefined,
    showing: { start: Math.min(span.from + 1, total), end: next?.from ?? span.to, count: rows.length },
    checksum,
    symbols: symbols.map(({ name, kind, from, to }): ListedSymbol => ({ name, kind, line: from + 1, end_line: to }))
  }
  return { read, text: content === "" ? header : `${header}\n${content}` }
})
