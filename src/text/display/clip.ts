/** Shortening text for replies, never through the middle of a character. */

const isLowSurrogate = (text: string, at: number): boolean => (text.charCodeAt(at) & 0xfc00) === 0xdc00

/** `text.slice(start, end)`, narrowed so that no surrogate pair is cut. */
export const sliceWhole = (text: string, start: number, end: number = text.length): string =>
  text.slice(isLowSurrogate(text, start) ? start + 1 : start, isLowSurrogate(text, end) ? end - 1 : end)

/** At most `max` characters of `text` around `focus`, with "…" where some were cut. */
export const clip = (text: string, max: number, focus: number = 0): string => {
  if (text.length <= max) return text
  const start = Math.max(0, Math.min(focus - Math.floor(max / 3), text.length - max))
  const end = start + max
  return `${start > 0 ? "…" : ""}${sliceWhole(text, start, end)}${end < text.length ? "…" : ""}`
}

/** The leading items whose sizes add up to no more than `room`. */
export const takeFitting = <A>(items: ReadonlyArray<A>, room: number, sizeOf: (item: A) => number): Array<A> => {
  let used = 0
  const end = items.findIndex((item) => (used += sizeOf(item)) > room)
  return items.slice(0, end === -1 ? items.length : end)
}

const withLineBreak = (line: string): number => line.length + 1

/** Joins as many `parts` as fit in `max` characters, one to a line, and says what was left out. */
export const fitLines = (parts: ReadonlyArray<string>, max: number, noun: string = "lines"): string => {
  if (takeFitting(parts, max, withLineBreak).length === parts.length) return parts.join("\n")
  const room = max - 60
  const kept = takeFitting(parts, room, withLineBreak)
  const shown = kept.length > 0 ? kept : [clip(parts[0] ?? "", Math.max(0, room))]
  const left = parts.length - shown.length
  return [...shown, ...(left > 0 ? [`… ${left} more ${noun} left out`] : [])].join("\n")
}

/** "1 file", "2 files". */
export const counted = (count: number, noun: string, plural: string = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`

/** "a, b, c, d, e and 2 more". */
export const someOf = (names: ReadonlyArray<string>, max: number = 5): string =>
  `${names.slice(0, max).join(", ")}${names.length > max ? ` and ${names.length - max} more` : ""}`

/** Joins the parts that are there. */
export const joined = (parts: ReadonlyArray<string | false | null | undefined>, separator: string = "\n"): string =>
  parts.filter(Boolean).join(separator)
