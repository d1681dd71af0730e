/** Every text change is a `Span` of the original text, and `splice` applies them all at once. */
import { sumOf } from "../model/group.ts"
import { Lines } from "./lines.ts"
import type { Range } from "./offsets.ts"

/** `text` takes the place of the original's characters from `start` up to but not including `end`. */
export interface Span {
  readonly start: number
  readonly end: number
  readonly text: string
  /** `text` is whole lines, so a line left unfinished before it is ended first. */
  readonly wholeLines?: boolean
  /** Of several insertions at one place, a lower number comes first. The default is 0. */
  readonly order?: number
}

/** In the order of the text. Insertions at one place keep their order, and come before a span that starts there. */
export const sortSpans = <S extends Span>(spans: ReadonlyArray<S>): Array<S> =>
  spans.toSorted((a, b) => a.start - b.start || a.end - b.end || (a.order ?? 0) - (b.order ?? 0))

/** Each sorted span that reaches into an earlier one, with that one. */
export const overlaps = <S extends Span>(sorted: ReadonlyArray<S>): Array<readonly [S, S]> => {
  const found: Array<readonly [S, S]> = []
  let furthest: S | undefined
  for (const span of sorted) {
    if (furthest && span.start < furthest.end) found.push([furthest, span])
    if (!furthest || span.end > furthest.end) furthest = span
  }
  return found
}

export interface Spliced {
  readonly text: string
  /** The first and last of each run of changed lines, as numbered afterwards. */
  readonly changed: ReadonlyArray<readonly [number, number]>
}

/** The part of `text` that is not context shared with `old`, as offsets into `text`. */
const changedPart = (old: string, text: string): readonly [number, number] => {
  const shorter = Math.min(old.length, text.length)
  let head = 0
  let tail = 0
  while (head < shorter && old.charCodeAt(head) === text.charCodeAt(head)) head++
  head = head === 0 ? 0 : text.lastIndexOf("\n", head - 1) + 1
  while (tail < shorter - head && old.charCodeAt(old.length - 1 - tail) === text.charCodeAt(text.length - 1 - tail))
    tail++
  const end = text.length - tail
  return [head, end > head && text[end] === "\n" && text[end - 1] === "\n" ? end + 1 : end]
}

const newlinesIn = (text: string, end: number): number => {
  let count = 0
  for (let at = text.indexOf("\n"); at !== -1 && at < end; at = text.indexOf("\n", at + 1)) count++
  return count
}

const newlinesBefore = (lines: Lines, offset: number): number =>
  offset === lines.text.length && lines.text.endsWith("\n") ? lines.count : lines.indexAt(offset)

/** Applies sorted spans that do not overlap. Lines are counted from the original's, so kept text is not read again. */
export const splice = (lines: Lines, sorted: ReadonlyArray<Span>): Spliced => {
  const parts: Array<string> = []
  const runs: Array<readonly [number, number]> = []
  let at = 0
  let newlines = 0
  const write = (part: string, count: number = newlinesIn(part, part.length)): void => {
    if (part !== "") parts.push(part)
    newlines += count
  }
  const keepUpTo = (end: number): void => {
    if (end > at) write(lines.text.slice(at, end), newlinesBefore(lines, end) - newlinesBefore(lines, at))
  }
  for (const { start, end, text, wholeLines } of sorted) {
    keepUpTo(start)
    if (wholeLines && text !== "" && parts.at(-1)?.endsWith("\n") === false) {
      // A text of one unfinished line has no ending to follow.
      const isCrlf = text.endsWith("\r\n") && !lines.text.includes("\n")
      write(isCrlf ? "\r\n" : lines.endingNear(lines.indexAt(start)))
    }
    const old = lines.text.slice(start, end)
    if (old !== text) {
      const [head, tail] = changedPart(old, text)
      runs.push([newlines + newlinesIn(text, head), newlines + newlinesIn(text, Math.max(head, tail - 1))])
    }
    write(text)
    at = end
  }
  keepUpTo(lines.text.length)

  const lastLine = parts.at(-1)?.endsWith("\n") ? newlines : newlines + 1
  const changed: Array<[number, number]> = []
  for (const [from, to] of runs) {
    const first = Math.min(from + 1, lastLine)
    const last = Math.min(to + 1, lastLine)
    const previous = changed.at(-1)
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(last, previous[1])
    else changed.push([first, last])
  }
  return { text: parts.join(""), changed }
}

/** `text` with spans that do not overlap, in any order. */
export const applySpans = (text: string, spans: ReadonlyArray<Span>): string =>
  splice(new Lines(text), sortSpans(spans)).text

/** A span, with the range that its text has afterwards. */
type Placed<S> = Range & { readonly span: S }

/** Where each of some sorted spans stands in `text`, which they leave. */
export const placeSpans = <S extends Span>(spans: ReadonlyArray<S>, text: string): Array<Placed<S>> => {
  let shift = 0
  return spans.map((span) => {
    // Whole lines after an unfinished one are given a line break first.
    const start = span.start + shift
    const isEnded = !span.wholeLines || span.text === "" || start === 0 || text[start - 1] === "\n"
    const end = (isEnded ? start : text.indexOf("\n", start) + 1) + span.text.length
    shift = end - span.end
    return { span, start, end }
  })
}

/** The spans of the original that do what `placed` did to leave `text`, and then `changes`. Those that meet become one. */
export const composed = <S extends Span>(
  text: string,
  placed: ReadonlyArray<Placed<S>>,
  changes: ReadonlyArray<S>
): Array<S> => {
  const later = sortSpans(changes).map((change) => ({ start: change.start, end: change.end, change }))
  const parts = [...placed, ...later].sort((a, b) => a.start - b.start || a.end - b.end)
  const groups: Array<{ start: number; end: number; readonly parts: typeof parts }> = []
  for (const part of parts) {
    const last = groups.at(-1)
    if (last === undefined || part.start >= last.end) groups.push({ start: part.start, end: part.end, parts: [part] })
    else if (last.parts.push(part)) last.end = Math.max(last.end, part.end)
  }
  let shift = 0
  return groups.flatMap(({ start, end, parts: own }, order) => {
    const earlier = own.filter((part) => "span" in part)
    const changed = own.flatMap((part) => ("change" in part ? [part.change] : []))
    const from = start - shift
    shift += sumOf(earlier, (one) => one.end - one.start - (one.span.end - one.span.start))
    const inside = changed.map((change) => ({ ...change, start: change.start - start, end: change.end - start }))
    const owner = earlier.find((one) => one.start === start && one.end === end)?.span ?? changed[0]
    const wholeLines = earlier.length === 0 && owner?.wholeLines === true
    return owner
      ? { ...owner, start: from, end: end - shift, text: applySpans(text.slice(start, end), inside), wholeLines, order }
      : []
  })
}

/** The spans of `text` that do what `first` does, and then what `second` does to the result. */
export const composeSpans = (text: string, first: ReadonlyArray<Span>, second: ReadonlyArray<Span>): Array<Span> => {
  if (first.length === 0 || second.length === 0) return [...first, ...second]
  const result = applySpans(text, first)
  return composed(result, placeSpans(sortSpans(first), result), second)
}

/** Where the character at an offset stands once `spans` are applied. */
export const shiftedBy =
  (spans: ReadonlyArray<Span>) =>
  (offset: number): number =>
    offset + sumOf(spans, ({ start, end, text }) => (end <= offset ? text.length - (end - start) : 0))
