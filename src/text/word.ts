/** What `word` means, to `substitute` and `search_files` alike: Unicode's word characters, which ripgrep's -w uses too. */

export const WORD_CHARACTER = String.raw`[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]`
const [WORD_BEFORE, WORD_AFTER] = [new RegExp(`${WORD_CHARACTER}$`, "u"), new RegExp(`^${WORD_CHARACTER}`, "u")]

/** Whether `text.slice(start, end)` has no letter, mark, digit or `_` on either side. */
export const standsAsWord = (text: string, start: number, end: number): boolean =>
  !WORD_BEFORE.test(text.slice(Math.max(0, start - 2), start)) && !WORD_AFTER.test(text.slice(end, end + 2))

const BREAK = new RegExp(WORD_CHARACTER.replace("[", "[^"), "gu")

/** The first offset after `start` at which a word can begin. */
export const nextWordStart = (text: string, start: number): number => {
  BREAK.lastIndex = start
  return BREAK.test(text) ? BREAK.lastIndex : text.length
}
