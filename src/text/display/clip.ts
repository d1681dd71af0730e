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

/** Joins as many `parts` as fit in `max` characters, one to a line, and says what was left out. */
export const fitLines = (parts: ReadonlyArray<string>, max: number, noun: string = "lines"): string => {
  const room = max - 60
  let used = 0
  const fitting = parts.findIndex((part) => (used += part.length + 1) > max)
  if (fitting === -1) return parts.join("\n")
  used = 0
  const kept = parts.slice(
    0,
    parts.findIndex((part) => (used += part.length + 1) > room)
  )
  const shown = kept.length > 0 ? kept : [clip(parts[0] ?? "", Math.max(0, room))]
  const left = parts.length - shown.length
  return [...shown, ...(left > 0 ? [`… ${left} more ${noun} left out`] : [])].join("\n")
}

/** "1 file", "2 files". */
export const counted = (count: number, noun: string, plural: string = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`
