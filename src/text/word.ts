/**
 * What `word` means, to `substitute` and `search_files` alike: neither end of a match lies inside a word. Word characters
 * are Unicode's, as in ripgrep.
 */

const WORD_CHARACTER = String.raw`[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]`

/** An assertion, in JavaScript's syntax, that the position does not have a word character on both sides. */
export const OUTSIDE_WORD = `(?!(?<=${WORD_CHARACTER})${WORD_CHARACTER})`

const OUTSIDE_WORD_AT = new RegExp(OUTSIDE_WORD, "uy")

const isOutsideWord = (text: string, offset: number): boolean => {
  OUTSIDE_WORD_AT.lastIndex = offset
  return OUTSIDE_WORD_AT.test(text)
}

export const standsAsWord = (text: string, start: number, end: number): boolean =>
  isOutsideWord(text, start) && isOutsideWord(text, end)

const NON_WORD_CHARACTER = new RegExp(WORD_CHARACTER.replace("[", "[^"), "gu")

/** The first offset after `start` at which text that begins like the text there can stand as a word. */
export const nextWordStart = (text: string, start: number): number => {
  NON_WORD_CHARACTER.lastIndex = start
  return NON_WORD_CHARACTER.test(text) ? NON_WORD_CHARACTER.lastIndex : text.length
}
