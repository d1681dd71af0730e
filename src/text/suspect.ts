/** Recognises new text that a model did not mean as the file's content. */
import { clip, counted } from "./display/clip.ts"
import { changedRuns } from "./diffs/diff.ts"
import { isBlank, typedLines } from "./lines.ts"
import { parseNumbered } from "./display/listing.ts"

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
  const [rest, code, leftOut] = [THE_REST.test(comment), OF_THE_CODE.test(comment), IS_LEFT_OUT.test(comment)]
  if (ELLIPSIS.test(comment)) return words === 0 || leftOut || (rest && (code || words <= 4))
  if (leftOut) return words <= 4 || (words <= 10 && rest && code)
  return words <= 6 && code && KEEP_THE_REST.test(comment)
}

const elision = (before: ReadonlyArray<string>, after: ReadonlyArray<string>): string | undefined => {
  if (!after.some(isPlaceholder)) return undefined
  const [old, typed] = [before.map((line) => line.trim()), after.map((line) => line.trim())]
  const known = new Set(old)
  const isCode = (line: string): boolean => line !== "" && !COMMENT.test(line.slice(0, 200))
  for (const { from, to, newFrom, newTo } of changedRuns(old, typed)) {
    const added = typed.slice(newFrom, newTo)
    const placeholder = added.find((line) => !known.has(line) && isPlaceholder(line))
    if (placeholder === undefined) continue
    // Comments, directives and bullets that go count only against a placeholder that cannot be a real comment.
    const plain = THE_REST.test(placeholder) || /\.\.\.|…/.test(placeholder)
    const isText = THE_REST.test(placeholder) && OF_THE_CODE.test(placeholder) ? (line: string) => line !== "" : isCode
    const dropped = old.slice(from, to).filter(isText).length
    if ((plain && dropped >= 3) || dropped > added.filter((line) => isText(line) && !isPlaceholder(line)).length) {
      return `${counted(dropped, "existing line")} would be dropped in favour of the comment "${clip(placeholder, 80)}".`
    }
  }
  return undefined
}

const pastedListing = (before: ReadonlyArray<string>, after: ReadonlyArray<string>): string | undefined => {
  const listed = after.flatMap((line) => parseNumbered(line) ?? [])
  if (listed.length === 0 || listed.length < 0.6 * after.filter((line) => !isBlank(line)).length) return undefined
  if (before.filter(parseNumbered).length > before.length / 2) return undefined
  const known = new Set(before.map((line) => line.trim()))
  const counts = listed.filter(({ number }, at) => number === (listed[at - 1]?.number ?? number - 1) + 1).length
  const familiar = listed.filter(({ text }) => known.has(text.trim())).length
  return counts >= 0.8 * listed.length && familiar >= listed.length / 3
    ? "The new text is a numbered listing of the old text: the line numbers would be written into the file."
    : undefined
}

/** Why replacing `before` by `after` looks like a slip, if it does. */
export const suspicionOf = (before: string, after: string): string | undefined => {
  const [old, typed] = [typedLines(before), typedLines(after)]
  return elision(old, typed) ?? pastedListing(old, typed)
}
