/** Recognises new text that a model did not mean as the file's content. */
import { clip, counted } from "./display/clip.ts"
import { changedRuns } from "./diffs/diff.ts"
import { isBlank, typedLines } from "./lines.ts"
import { lineSimilarity } from "./anchors/closest.ts"
import { clipMarksIn, parseNumbered } from "./display/listing.ts"

const COMMENT = /^(?:\{?\/\*+|\/\/+|#+|<!--|--|;+|%+|\*|\(\*)\s*(.*?)\s*(?:\*\/\}?|-->|\*\))?$/
const AS_A_BODY = /\{\s*\/\*\s*(.*\p{L}.*?)\s*\*\/\s*\}/u
const ELLIPSIS = /^[([]?(?:\.\.\.|…)|(?:\.\.\.|…)[)\]]?$/
const THE_REST = /\b(?:rest|remainder|remaining|existing|previous|original|other|same|more|everything)\b/i
const OF_THE_CODE =
  /\b(?:code|file|content|implementation|logic|function|method|class|module|component|import|line|test|body|config\w*|else)(?:e?s)?\b/i
const IS_LEFT_OUT =
  /\b(?:unchanged|omitted|as before|as is|as it (?:is|was)|as above|(?:remains?|stays?|is|are) the same|(?:goes|go) here|for brevity)\b/i

const KEEP_THE_REST = /^[([]?(?:keep (?:the |all )?existing|(?:the )?rest of|existing \w+(?: here)?[)\]]?$)/i

/** Whether a line stands in for code, as "// ... rest of code unchanged" does. */
const isPlaceholder = (line: string): boolean => {
  const text = line.length < 200 ? line.trim() : ""
  const comment =
    COMMENT.exec(text)?.[1] ?? AS_A_BODY.exec(text)?.[1] ?? (/^[([]?(?:\.\.\.|…) /.test(text) ? text : undefined)
  if (comment === undefined) return false
  const words = comment.match(/\p{L}+/gu)?.length ?? 0
  const rest = THE_REST.test(comment)
  const code = OF_THE_CODE.test(comment)
  const leftOut = IS_LEFT_OUT.test(comment)
  if (ELLIPSIS.test(comment)) return words === 0 || leftOut || (rest && (code || words <= 4))
  if (leftOut) return words <= 4 || (words <= 10 && rest && code)
  return words <= 6 && code && KEEP_THE_REST.test(comment)
}

const elision = (before: ReadonlyArray<string>, after: ReadonlyArray<string>): string | undefined => {
  if (!after.some(isPlaceholder)) return undefined
  const old = before.map((line) => line.trim())
  const typed = after.map((line) => line.trim())
  const known = new Set(old)
  const isCode = (line: string): boolean => line !== "" && !COMMENT.test(line.slice(0, 200))
  for (const { from, to, newFrom, newTo } of changedRuns(old, typed)) {
    const added = typed.slice(newFrom, newTo)
    const placeholder = added.find((line) => !known.has(line) && isPlaceholder(line))
    if (placeholder === undefined) continue
    // Real comments often replace other comments, so dropped comments count only if the placeholder is unmistakable.
    const plain = THE_REST.test(placeholder) || /\.\.\.|…/.test(placeholder)
    const isText = THE_REST.test(placeholder) && OF_THE_CODE.test(placeholder) ? (line: string) => line !== "" : isCode
    const dropped = old.slice(from, to).filter(isText).length
    if ((plain && dropped >= 3) || dropped > added.filter((line) => isText(line) && !isPlaceholder(line)).length) {
      return `${counted(dropped, "existing line")} would be dropped in favour of the comment "${clip(placeholder, 80)}".`
    }
  }
  return undefined
}

/** Whether a line has a gutter that only a listing prints. Tabs and colons also follow numbers in data. */
const hasBarGutter = (line: string): boolean => /^\s*\d+[|→]/.test(line)

/** Whether `after` has the line numbers of a listing, where `before` starts on `firstLine`, counted from 1. */
export const isPastedListing = (
  before: ReadonlyArray<string>,
  after: ReadonlyArray<string>,
  firstLine: number
): boolean => {
  // A forgiven anchor may have put its indent in front of the gutter.
  const parse = (line: string): ReturnType<typeof parseNumbered> => parseNumbered(line.trimStart())
  const listed = after.flatMap((line, offset) => {
    const parts = parse(line)
    return parts ? [{ ...parts, line, offset }] : []
  })
  if (listed.length === 0 || before.filter(parse).length > before.length / 2) return false
  const known = new Set(before.map((line) => line.trim()))
  const added = listed.filter(({ line }) => !known.has(line.trim()))
  const ownNumber = added.filter(({ number, offset }) => number === firstLine + offset)
  if (ownNumber.some(({ line }) => hasBarGutter(line)) && !before.some(hasBarGutter)) return true

  if (listed.length < 0.6 * after.filter((line) => !isBlank(line)).length) return false
  const consecutive = listed.filter(({ number }, at) => number === (listed[at - 1]?.number ?? number - 1) + 1)
  if (consecutive.length < 0.8 * listed.length) return false
  // Numbers from an older listing may be off, while data that is numbered starts at 0 or 1.
  const isStale = listed.length > 1 && listed.every(({ line, number }) => hasBarGutter(line) && number > 1)
  const keepsNothing =
    before.some((line) => !isBlank(line)) && !after.some((line) => !isBlank(line) && known.has(line.trim()))
  if (isStale && keepsNothing && !before.some((line) => line.includes("|"))) return true
  const familiar = added.filter(({ text, line, offset }) => {
    return known.has(text.trim()) || (hasBarGutter(line) && lineSimilarity(text, before[offset] ?? "") >= 0.5)
  })
  return familiar.length >= listed.length / 3 || ownNumber.length > listed.length / 2
}

/** Why replacing `before` by `after` looks like a slip, if it does. `before` starts on `line`, counted from 1. */
export const suspicionOf = (before: string, after: string, line: number = 1): string | undefined => {
  const marks = clipMarksIn(after)
  if (marks.length > 0 && marks.length > clipMarksIn(before).length) {
    return `The new text holds read_file's mark ${marks[0]} in place of the rest of a long line. Read that line alone.`
  }
  if (before === "") return undefined
  const old = typedLines(before)
  const typed = typedLines(after)
  return isPastedListing(old, typed, line)
    ? "The new text has the line numbers of a listing, and they would be written into the file."
    : elision(old, typed)
}
