/** Places in a text, by offset. These read only the text nearby, where `Lines` indexes all of it. */

/** Offsets in a JavaScript string, so that `text.slice(start, end)` is the part that is meant. */
export interface Range {
  readonly start: number
  readonly end: number
}

export const contains = (outer: Range, inner: Range): boolean => outer.start <= inner.start && inner.end <= outer.end

/** Orders ranges by their start, and then with the outer one first. */
export const outerFirst = (a: Range, b: Range): number => a.start - b.start || b.end - a.end

export const lineStart = (text: string, at: number): number => (at <= 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1)

/** Where the line that holds `at` ends, before its line ending. */
export const lineEnd = (text: string, at: number): number => {
  const newline = text.indexOf("\n", at)
  if (newline === -1) return text.length
  return newline > at && text[newline - 1] === "\r" ? newline - 1 : newline
}

/** Where the line after the one that holds `at` starts, or the text's end. */
export const nextLine = (text: string, at: number): number => text.indexOf("\n", at) + 1 || text.length

export const countLines = (text: string, from: number, to: number, limit: number = Infinity): number => {
  let count = 0
  for (let at = from; at < to && count < limit; at = nextLine(text, at)) count++
  return count
}

/** How many items two sequences start with alike, and how many of the others they end with alike. */
export const commonEnds = <A>(a: ArrayLike<A>, b: ArrayLike<A>): { readonly head: number; readonly tail: number } => {
  const shorter = Math.min(a.length, b.length)
  let head = 0
  let tail = 0
  while (head < shorter && a[head] === b[head]) head++
  while (head + tail < shorter && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++
  return { head, tail }
}

/** The number of the line that holds `at`, counted from 1. */
export const lineNumberAt = (text: string, at: number): number => countLines(text, 0, lineStart(text, at)) + 1
