/**
 * A grammar recovers from an error by guessing, and may end a declaration too early or too late. So in a file with errors,
 * an extent counts only if the indents of its lines say the same.
 */
import { columnsOf, indentWidth } from "../../text/indent.ts"
import { isBlank } from "../../text/lines.ts"
import type { Range } from "../ast-grep.ts"
import type { Extent } from "./extent.ts"
import { lastLineOf, type Node, type Parsed, skipSpace } from "./nodes.ts"

/** Lines that may stand at a declaration's own indent without starting another one. The last kind is a label. */
const CONTINUES =
  /^\s*(?:[{}()[\]>|&:=]|#(?!\[)|(?:where|end|rescue|ensure|else|extends|implements|throws|requires)\b|(?!class\b)[\w ]+:\s*(?:\/\/.*)?$)/

const CLOSES = /^\s*(?:\}|end\b)/

/** Preprocessor lines and labels have indents of their own. */
const STANDS_APART = /^\s*(?:#(?!\[)|(?:public|protected|private)[\w ]*:)/

const isCode = ({ lines, comments, stringLines, commentLines }: Parsed, line: number): boolean =>
  !isBlank(lines.at(line)) &&
  !stringLines.has(line) &&
  !commentLines.has(line) &&
  comments.startingAt(skipSpace(lines.text, lines.start(line))) === undefined

/** Whether lines open or close a preprocessor condition whose other end is outside them. */
const crossesCondition = (lines: ReadonlyArray<string>): boolean => {
  let depth = 0
  for (const line of lines) {
    const word = /^\s*#\s*(if|else|elif|endif)(?:n?def)?\b/.exec(line)?.[1]
    if (word === "if") depth++
    else if (word !== undefined && depth === 0) return true
    else if (word === "endif") depth--
  }
  return depth > 0
}

export const hasUncertainExtent = (
  parsed: Parsed,
  node: Node,
  name: Range,
  { code, from, to, indent }: Extent
): boolean => {
  const { lines, errors, unclosed } = parsed
  if (errors.length === 0 && unclosed.length === 0) return false
  if (parsed.language.hasPreprocessor && crossesCondition(lines.slice(from, to))) return true
  const depthOf = (line: number): number => indentWidth(lines.at(line)) - columnsOf(indent)
  const startsStatement = (line: number): boolean => isCode(parsed, line) && !CONTINUES.test(lines.at(line))
  const head = lines.indexAt(name.start)
  const last = lastLineOf(lines, code)

  if (unclosed.some(({ start, end }) => start >= node.start && end === node.end)) return true
  const body = node.captures["BODY"]
  const opener =
    body && lines.text[body.start] === "{" ? lines.indexAt(body.start) : parsed.language.blocks === "end" ? head : last
  const closer =
    body && lines.text[body.end - 1] === "}" && opener < last && parsed.language.blocks !== "end"
      ? lastLineOf(lines, body)
      : last
  if (opener < closer && CLOSES.test(lines.at(closer)) && ![0, depthOf(opener)].includes(depthOf(closer))) return true

  // What could not be read just above may be its decorator, or the start of its signature.
  const isUnreadLead = (error: Range): boolean =>
    error.end <= code.start &&
    lastLineOf(lines, error) === from - 1 &&
    depthOf(from - 1) === 0 &&
    !/[;{}]/.test(lines.text.charAt(error.end - 1))
  if (errors.some(isUnreadLead)) return true

  let next = to
  while (next < lines.count && !isCode(parsed, next)) next++
  if (next < lines.count && depthOf(next) > 0 && !STANDS_APART.test(lines.at(next))) return true
  const isStrayCloser = (error: Range): boolean =>
    lines.indexAt(error.start) === next && /^\s*(?:[)\]}]|end\b)/.test(lines.at(next))
  if (depthOf(next) === 0 && errors.some(isStrayCloser)) return true
  // The members of a namespace are often not indented, so only the absence of errors below shows where it ends.
  if (node.declaration?.kind === "namespace") return errors.some(({ start }) => start >= code.end)

  const touchesError = [...errors, ...unclosed].some(({ start, end }) => start <= code.end && end >= code.start)
  if (!touchesError) return false
  const first = lines.indexAt(code.start)
  if (lines.slice(first, head).some((line) => /[{};]\s*$/.test(line))) return true
  for (let line = head + 1; line <= last; line++) {
    const closesEarly = line < last && isCode(parsed, line) && /^\s*(?:\};?|end)\s*$/.test(lines.at(line))
    if (depthOf(line) <= 0 && (closesEarly || startsStatement(line))) return true
  }
  return false
}
