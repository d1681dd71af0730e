/** The ways of typing a line that do not change what it says: quotes, no-break spaces, normal form, trailing space. */

const CURLY_SINGLE = /[\u2018\u2019\u201a\u201b]/g
const CURLY_DOUBLE = /[\u201c\u201d\u201e\u201f]/g
const NO_BREAK = /[\u00a0\u2007\u202f]/g
const NON_ASCII = /[\u0080-\uffff]/

const straightSingles = (text: string): string => text.replace(CURLY_SINGLE, "'")
const straightDoubles = (text: string): string => text.replace(CURLY_DOUBLE, '"')
const straightQuotes = (text: string): string => straightDoubles(straightSingles(text))
const plainSpaces = (text: string): string => text.replace(NO_BREAK, " ")

/** A line without those differences. */
export const plainLine = (line: string): string =>
  (NON_ASCII.test(line) ? plainSpaces(straightQuotes(line.normalize())) : line).trimEnd()

const FORGIVEN: ReadonlyArray<readonly [string, (line: string) => string]> = [
  ["trailing whitespace", (line) => line.trimEnd()],
  ["curly quotes", straightQuotes],
  ["no-break spaces", plainSpaces],
  ["Unicode normal form", (line) => line.normalize()]
]

/** Names the differences between a typed line and the file's line that it matched, indentation aside. */
export const typingDifferences = (typed: string, actual: string): Array<string> => {
  const without = (skipped: string, line: string): string =>
    FORGIVEN.reduce((text, [name, forgive]) => (name === skipped ? text : forgive(text)), line.trimStart())
  if (typed === actual) return []
  if (typed.trim() === "") return ["trailing whitespace"]
  return FORGIVEN.map(([name]) => name).filter((name) => without(name, typed) !== without(name, actual))
}

/** Takes out of new lines the typography that `typed` had and the file's `actual` text had not. */
export const typographyCorrection = (typed: string, actual: string): ((line: string) => string) => {
  const holds = (text: string, plain: (text: string) => string): boolean => plain(text) !== text
  const slipped = (plain: (text: string) => string): boolean => holds(typed, plain) && !holds(actual, plain)
  const corrections = [straightQuotes, straightSingles, straightDoubles, plainSpaces].filter(slipped)
  return (line) => corrections.reduce((text, plain) => plain(text), line)
}
