/** Every text change is a `Span` of the original text, and `splice` applies them all at once. */
import { Lines } from "./lines.ts"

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

/** Applies sorted spans that do not overlap. */
export const splice = (lines: Lines, sorted: ReadonlyArray<Span>): Spliced => {
  const parts: Array<string> = []
  const offsets: Array<readonly [number, number]> = []
  let at = 0
  let length = 0
  const write = (part: string): void => {
    if (part !== "") parts.push(part)
    length += part.length
  }
  for (const { start, end, text, wholeLines } of sorted) {
    write(lines.text.slice(at, start))
    if (wholeLines && text !== "" && parts.at(-1)?.endsWith("\n") === false) {
      write(lines.endingNear(lines.indexAt(start)))
    }
    const old = lines.text.slice(start, end)
    if (old !== text) {
      const [head, tail] = changedPart(old, text)
      offsets.push([length + head, length + Math.max(head, tail - 1)])
    }
    write(text)
    at = end
  }
  write(lines.text.slice(at))

  const result = new Lines(parts.join(""))
  const changed: Array<[number, number]> = []
  for (const [start, end] of offsets) {
    const first = result.indexAt(start) + 1
    const last = result.indexAt(end) + 1
    const previous = changed.at(-1)
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(last, previous[1])
    else changed.push([first, last])
  }
  return { text: result.text, changed }
}
