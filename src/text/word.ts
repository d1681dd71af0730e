/** What `word` means, to `substitute` and `search_files` alike. */

const WORD_BEFORE = /[\p{L}\p{M}\p{N}_]$/u
const WORD_AFTER = /^[\p{L}\p{M}\p{N}_]/u

/** Whether `text.slice(start, end)` has no letter, mark, digit or `_` on either side. */
export const standsAsWord = (text: string, start: number, end: number): boolean =>
  !WORD_BEFORE.test(text.slice(Math.max(0, start - 2), start)) && !WORD_AFTER.test(text.slice(end, end + 2))
