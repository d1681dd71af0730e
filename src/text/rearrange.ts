/** Gives lists that commas separate other members in another order, each in its own layout. Lists may be nested. */
import { lowerBound } from "../model/group.ts"
import { indentAt } from "./indent.ts"
import { aboveComments, indentBefore } from "./layout.ts"
import { type Ending, withEnding } from "./lines.ts"
import { insertMembers, type ListStyle, removeMembers } from "./lists.ts"
import { outerFirst, type Range } from "./offsets.ts"
import { applySpans, type Span } from "./splice.ts"

/** New text, or a part of the original with whatever changes inside it. */
export type Piece = string | Range

/** What takes the place of a range. */
export interface Rewrite extends Range {
  readonly pieces: ReadonlyArray<Piece>
}

export interface Wanted {
  /** The index of the old member whose comments it keeps. */
  readonly from: number | undefined
  readonly pieces: ReadonlyArray<Piece>
}

/** The list is edited as a sketch, in which a member is its number between two NULs. No text file holds those. */
const TOKEN = /\0(\d+)\0/g

const tokenOf = (number: number): string => `\0${number}\0`

const tokensIn = (sketch: string): Array<Range & { readonly number: number }> =>
  Array.from(sketch.matchAll(TOKEN), ({ index, 0: all, 1: number }) => ({
    start: index,
    end: index + all.length,
    number: Number(number)
  }))

/** The comments that belong to a member: those above a line of its own or just before it, and those after it. */
const commentsOf = (sketch: string, { comment }: ListStyle, { start, end }: Range) => {
  const inline = new RegExp(`(?<=[(,\\n][ \\t]*)(?:(?:${comment})[ \\t]*)+$`).exec(
    sketch.slice(0, start).replace(/^[^]*\0/, (head) => " ".repeat(head.length))
  )
  const first = inline && !inline[0].includes("\n") ? inline.index : start
  const indent = indentBefore(sketch, first)
  const above =
    indent === undefined ? first : aboveComments(sketch, first, new RegExp(`^(?:${comment})`)) + indent.length
  const last = new RegExp(`^(?:[ \\t]*(?:${comment}))+(?=[ \\t]*[,)])`).exec(sketch.slice(end))?.[0] ?? ""
  const close = end + (last.includes("\0") || !last.endsWith("*/") ? 0 : last.length)
  const rest = new RegExp(`^([ \\t]*,)?((?:[ \\t]*(?:${comment}))*)(?=[ \\t]*\\r?\\n)`).exec(sketch.slice(close))
  const after = rest && indent !== undefined ? close + (rest[1]?.length ?? 0) : undefined
  return {
    inline: { start: first, end: close },
    above: { start: Math.min(above, first), end: first },
    after: after === undefined ? undefined : { start: after, end: after + (rest?.[2]?.trimEnd().length ?? 0) }
  }
}

type Style = ListStyle & { readonly ending: Ending; readonly forbidsLastComma?: boolean | undefined }

/** A sketch, whose bracket opens after `head`, with the members `numbers`. It has the first `count` numbers now. */
const redrawn = (
  head: string,
  list: string,
  style: Style,
  count: number,
  numbers: ReadonlyArray<number>
): Array<string | number> => {
  const kept = numbers.filter((number) => number < count)
  let sketch = head + list
  const edit = (spans: ReadonlyArray<Span>): void => void (sketch = applySpans(sketch, spans))
  const cells = () => tokensIn(sketch).map((token) => ({ ...token, ...commentsOf(sketch, style, token) }))

  if (kept.some((number, at) => number < (kept[at - 1] ?? 0))) {
    const all = cells()
    const places = all.filter(({ number }) => kept.includes(number))
    // A comment that runs to the end of its line can only go where a line ends.
    const parts = places.every(({ after }) => after) ? (["above", "inline", "after"] as const) : (["inline"] as const)
    edit(
      places.flatMap((place, at) =>
        parts.flatMap((part) => {
          const [from, to] = [all[kept[at] ?? 0]?.[part], place[part]]
          return from && to ? { ...to, text: sketch.slice(from.start, from.end) } : []
        })
      )
    )
  }
  if (count === 0) {
    const added = numbers.map(tokenOf).join(`,${style.space}`)
    const isBlank = list.slice(1, -1).trim() === ""
    edit([{ start: head.length + 1, end: isBlank ? sketch.length - 1 : head.length + 1, text: added }])
  } else if (kept.length < numbers.length) {
    const all = cells()
    const places = new Map<number, Array<number>>()
    let place = 0
    for (const number of numbers) {
      if (number < count) place = all.findIndex((cell) => cell.number === number) + 1
      else places.set(place, [...(places.get(place) ?? []), number])
    }
    edit(
      insertMembers(
        sketch,
        style,
        all.map(({ inline }) => inline),
        places,
        tokenOf
      )
    )
  }
  if (kept.length < count) {
    const all = cells().map(({ number, inline, above, after }) =>
      numbers.includes(number) ? { ...inline, stays: true } : { start: (after ? above : inline).start, end: inline.end }
    )
    const gone = new Set(all.filter((one) => !("stays" in one)))
    edit(removeMembers(sketch, style, { start: head.length, end: sketch.length, members: all }, gone))
  }
  const last = style.forbidsLastComma ? cells().at(-1) : undefined
  const comma = last && new RegExp(`^(?:\\s|${style.comment})*,`).exec(sketch.slice(last.end))?.[0].length
  if (last && comma) edit([{ start: last.end + comma - 1, end: last.end + comma, text: "" }])
  return sketch
    .slice(head.length)
    .split(TOKEN)
    .map((part, at) => (at % 2 === 0 ? withEnding(part, style.ending) : Number(part)))
}

/** Most lists of one refactoring have the same sketch, so the last one is kept. */
let latest: { readonly key: string; readonly parts: ReadonlyArray<string | number> } | undefined

/** `list` holds the brackets. */
export const rearranged = (
  text: string,
  style: Style,
  { start, end, members }: Range & { readonly members: ReadonlyArray<Range> },
  wanted: ReadonlyArray<Wanted>
): Rewrite => {
  const head = `${indentAt(text, start)}f`
  const numbers = wanted.map(({ from }, at) => from ?? members.length + at)
  const list = [...members, { start: end }]
    .map((next, at) => (at > 0 ? tokenOf(at - 1) : "") + text.slice(members[at - 1]?.end ?? start, next.start))
    .join("")
  const key = JSON.stringify([head, list, style, numbers])
  if (latest?.key !== key) latest = { key, parts: redrawn(head, list, style, members.length, numbers) }
  const pieces = latest.parts.flatMap((part) =>
    typeof part === "string" ? part : (wanted[numbers.indexOf(part)]?.pieces ?? [])
  )
  return { start, end, pieces }
}

/** The spans that carry out rewrites, of which one may lie in a piece of another. Pieces that keep their order are not touched. */
export const spansOf = (text: string, rewrites: ReadonlyArray<Rewrite>): Array<Span> => {
  const sorted = rewrites.toSorted(outerFirst)
  const within = ({ start, end }: Range, outer?: Rewrite): Array<Span> => {
    const spans: Array<Span> = []
    let at = lowerBound(sorted, (one) => one.start, start)
    for (let one = sorted[at]; one && one.start < end; one = sorted[at]) {
      const isInside = one !== outer && one.end <= end
      if (isInside) for (const span of spansFor(one)) spans.push(span)
      at = isInside
        ? Math.max(
            at + 1,
            lowerBound(sorted, (other) => other.start, one.end)
          )
        : at + 1
    }
    return spans
  }
  const spansFor = (rewrite: Rewrite): Array<Span> => {
    const spans: Array<Span> = []
    let [start, typed] = [rewrite.start, ""]
    const flush = (end: number): void => {
      if (typed !== text.slice(start, end)) spans.push({ start, end, text: typed })
    }
    for (const piece of rewrite.pieces) {
      if (typeof piece === "string") typed += piece
      else if (piece.start < start) {
        const inner = within(piece, rewrite).map((one) => ({
          ...one,
          start: one.start - piece.start,
          end: one.end - piece.start
        }))
        typed += applySpans(text.slice(piece.start, piece.end), inner)
      } else {
        flush(piece.start)
        for (const span of within(piece, rewrite)) spans.push(span)
        ;[start, typed] = [piece.end, ""]
      }
    }
    flush(rewrite.end)
    return spans
  }
  return within({ start: 0, end: text.length })
}
