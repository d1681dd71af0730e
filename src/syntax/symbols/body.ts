/** Finds the lines inside a declaration. */
import type { LineSpan } from "../../text/anchors/match.ts"
import { indentAt, indentOf } from "../../text/indent.ts"
import { isBlank, type Lines } from "../../text/lines.ts"
import type { Language } from "./language.ts"
import { lastLineOf, type Node, type Parsed, skipSpace, skipSpaceBack } from "./nodes.ts"
import type { Body } from "./symbol.ts"

/** Preprocessor lines and labels such as `public:` stand apart from the indent of the code around them. */
const OUTDENTED =
  /^(?:#\s*(?:if\w*|el\w+|endif|pragma|include|undef|(?:end)?region)\b.*|(?:public|protected|private)(?: \w+)?:(?=\s*\n))/

/** The indent of the first line of code. Comments, too, may stand at the margin. */
export const codeIndent = (text: string, { commentSyntax, blocks }: Language): string => {
  let at = skipSpace(text, 0)
  for (;;) {
    const rest = text.slice(at)
    const skipped = commentSyntax.exec(rest) ?? (blocks === "brackets" ? OUTDENTED.exec(rest) : null)
    if (skipped === null) break
    at = skipSpace(text, at + skipped[0].length)
  }
  return at < text.length ? indentAt(text, at) : indentOf(text)
}

export const withoutBlankEnds = (lines: Lines, span: LineSpan): LineSpan => {
  let { from, to } = span
  while (to > from && isBlank(lines.at(to - 1))) to--
  while (from < to && isBlank(lines.at(from))) from++
  return { from, to }
}

/** The end of the last code before `offset`. */
export const codeEndBefore = ({ lines, comments }: Parsed, offset: number): number => {
  let end = skipSpaceBack(lines.text, offset)
  for (let comment; (comment = comments.endingAt(end));) end = skipSpaceBack(lines.text, comment.start)
  return end
}

/** The body that starts below the line of `headEnd`, if nothing but comments follows there. */
const bodyBelow = (parsed: Parsed, headEnd: number, to: number): Body | undefined => {
  const { lines, comments } = parsed
  let head = lines.indexAt(headEnd - 1)
  let code = skipSpace(lines.text, headEnd)
  for (let comment; (comment = comments.startingAt(code)); code = skipSpace(lines.text, comment.end)) {
    if (lines.indexAt(comment.start) === head) head = lastLineOf(lines, comment)
  }
  if (to <= head || (code < lines.text.length && lines.indexAt(code) === head)) return undefined
  const span = withoutBlankEnds(lines, { from: head + 1, to })
  const source = lines.text.slice(lines.start(span.from), lines.start(span.to))
  return { from: span.from, to: span.to, indent: source === "" ? undefined : codeIndent(source, parsed.language) }
}

const bracketedBody = (parsed: Parsed, node: Node): Body | undefined => {
  const { lines } = parsed
  const { text } = lines
  const range = node.captures["BODY"]
  if (range === undefined) return undefined
  const closer = skipSpaceBack(text, range.end - range.start === 1 ? node.end : range.end) - 1
  if (!["{}", "[]"].includes(`${text[range.start]}${text[closer]}`)) return undefined
  const last = lines.indexAt(closer)
  if (skipSpace(text, range.start + 1) === closer && lines.indexAt(range.start) === last) {
    return { from: last, to: last, indent: undefined, collapsed: { start: range.start + 1, end: closer } }
  }
  return skipSpace(text, lines.start(last)) === closer ? bodyBelow(parsed, range.start + 1, last) : undefined
}

export const bodyOf = (parsed: Parsed, node: Node, extent: LineSpan): Body | undefined => {
  const { lines, language } = parsed
  const { BODY: block, DOC: docstring } = node.captures
  switch (language.blocks) {
    case "brackets":
      return bracketedBody(parsed, node)
    case "indent": {
      const body = block && bodyBelow(parsed, codeEndBefore(parsed, block.start), extent.to)
      if (body === undefined || docstring === undefined) return body
      const below = bodyBelow(parsed, docstring.end, extent.to)
      return below && { ...below, indent: body.indent, docstringLine: lines.indexAt(docstring.start) }
    }
    case "end": {
      const last = lastLineOf(lines, node)
      const closer = skipSpace(lines.text, lines.start(last))
      if (node.declaration?.kind === "constant" || lines.text.slice(closer, node.end) !== "end") return undefined
      return bodyBelow(parsed, codeEndBefore(parsed, block?.start ?? closer), last)
    }
  }
}
