/**
 * An anchor typed without its indent leaves open how the later lines of its replacement are meant: relative to the
 * first line, or already at the file's own columns. This decides from the shape of the lines, or admits doubt.
 */
import { indentStep, indentWidth } from "../indent.ts"
import { isBlank, type Lines } from "../lines.ts"

type IndentFrame = "relative" | "absolute"

const COMMENT = /^(?:#|\/\/|\/\*|\*|--)/
const OPENS = /(?:[:{([]|=>|->|: [|>][+-]?|\b(?:do|then|else|begin)(?: \|[^|]*\|)?)$/
/** A header with no brace or colon, as in Ruby, or in C with its brace left out. */
const BARE_HEADER = /^(?:def|class|module|if|unless|while|for) [^:;{]*$/
const OPENS_TAG = /^<(?!(?:br|hr|img|input|link|meta)\b)[A-Za-z](?:(?!<\/|\/>).)*$/
const CLOSES = /^(?:[)\]}]|<\/|\/?>$|(?:else|elif|elsif|except|finally|end|fi|done|esac)\b(?!\s*[=.(,]))/
const CONTINUED = /(?: [-+*/=&|?]|&&|\|\||\\)$/
const CONTINUES = /^(?:\??\.[A-Za-z_]|[?:+] |&&|\|\|)/
const DEFINES = /^(?:@|def |class |async def |if __name__)/

/** Enough of a line to tell its shape, without a trailing comment. */
const shapeOf = (line: string): string => {
  const text = line.trim()
  return (text.length > 400 ? text.slice(0, 200) + text.slice(-200) : text).replace(/\s(?:#|\/\/)\s.*/, "").trimEnd()
}

const opensBlock = (first: string, second: string): boolean => {
  if (COMMENT.test(first)) return false
  const startsListItem = first.startsWith("- ") && !second.startsWith("- ")
  return startsListItem || OPENS_TAG.test(first) || OPENS.test(first) || (BARE_HEADER.test(first) && second !== "{")
}

/** How the lines of `replacement` after its first are meant, given that its first takes the place of line `at`. */
export const indentFrameOf = (
  replacement: ReadonlyArray<string>,
  lines: Lines,
  at: number
): IndentFrame | undefined => {
  const [firstLine = "", ...laterLines] = replacement
  const later = laterLines.filter((line) => !isBlank(line))
  const [secondLine] = later
  if (secondLine === undefined) return "relative"
  const first = shapeOf(firstLine)
  const second = shapeOf(secondLine)
  const margin = indentWidth(lines.at(at))
  const typed = indentWidth(secondLine)
  const shift = margin - indentWidth(firstLine)
  const opens = opensBlock(first, second)
  const closes = CLOSES.test(second)
  const unclosed = first.split(/[([]/).length > first.split(/[)\]]/).length
  const continues =
    !COMMENT.test(first) && (unclosed || CONTINUED.test(first) || (CONTINUES.test(second) && !CONTINUES.test(first)))

  // Leaving a block without a closing line is how Python and YAML go on, but only where the block ends here.
  const following = lines.slice(at + 1, at + 50).find((line) => !isBlank(line))
  const blockEnds = following === undefined || (indentWidth(following) < margin && !CLOSES.test(shapeOf(following)))
  const mayLeave = blockEnds && (typed > 0 || DEFINES.test(second))

  /** Whether the second line can stand `step` columns right of the first. */
  const fits = (step: number): boolean => {
    if (closes) return opens ? step === 0 : step < 0
    if (opens) return step > 0
    return continues ? step >= 0 : step === 0 || (step < 0 && mayLeave)
  }
  const step = typed - indentWidth(firstLine)
  const relative = fits(step)
  const absolute = fits(step - shift)
  if (relative !== absolute) return relative ? "relative" : "absolute"
  if (!relative) return step === 0 ? "relative" : step === shift ? "absolute" : undefined
  if (!opens) return undefined

  // Both readings put a body under the first line. Where that body ends tells, or else the file's own step does.
  const end = later.map(indentWidth).find((column) => column < typed)
  if (end === indentWidth(firstLine)) return "relative"
  if (end === margin) return "absolute"
  const usual = indentStep(lines.slice(at - 200, at + 200))
  return step - shift === usual ? "absolute" : step === usual ? "relative" : undefined
}
