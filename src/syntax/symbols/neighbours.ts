/** What an edit of a symbol does to the code around it, although that keeps its bytes. */
import { indentOf } from "../../text/indent.ts"
import { overlaps, sortSpans, type Span, splice } from "../../text/splice.ts"
import { grammarOf, SCRIPTS } from "../grammars.ts"
import { Code, tokenAfter, tokenBefore } from "../patterns/lexical.ts"
import { blanksAbove, blanksBelow } from "./spacing.ts"
import { type CodeSymbol, isInGroup, type Outline } from "./symbol.ts"

/** The line of a docstring or doc comment that a blank line parts from the symbol. Tools still read it as the symbol's. */
const detachedDoc = ({ lines, language }: Outline, symbol: CodeSymbol): number | undefined => {
  if (language?.blocks === "indent") {
    const below = symbol.to + blanksBelow(lines, symbol.to)
    const isAttribute = symbol.kind === "variable" && symbol.docstringLine === undefined
    const line = lines.at(below)
    return isAttribute && indentOf(line) === symbol.indent && /^\s*[ru]?["']/i.test(line) ? below : undefined
  }
  const above = symbol.from - blanksAbove(lines, symbol.from) - 1
  if (language === undefined || symbol.comments.end > symbol.comments.start || !/\*\/\s*$/.test(lines.at(above))) {
    return undefined
  }
  const start = lines.text.lastIndexOf("/*", lines.start(above + 1))
  // At the margin such a comment is as likely to be about the file, or a part of it.
  return symbol.indent !== "" && lines.text.startsWith("/**", start) ? lines.indexAt(start) : undefined
}

/** In Go's `const (…)`, a bare name repeats the expression above it, and `iota` counts the constants above. */
const DEPENDS_ON_PLACE = /^\s+(?:[\p{L}\p{N}_, ]+(?:\/\/.*)?$|[^/]*\biota\b)/u

/** What happens to the rest of a group of constants when one leaves it, or arrives beside `symbol`. */
export const notesOnGroup = (outline: Outline, symbol: CodeSymbol): Array<string> => {
  if (!isInGroup(outline, symbol) || symbol.kind !== "constant") return []
  const { lines } = outline
  for (let line = symbol.to; line < lines.count && !lines.at(line).startsWith(")"); line++) {
    if (DEPENDS_ON_PLACE.test(lines.at(line))) return [`${symbol.name}: the constants below it may have new values`]
  }
  return []
}

/** What a symbol that is removed or moved leaves behind. */
export const notesOnLeaving = (outline: Outline, symbol: CodeSymbol): Array<string> => {
  const line = detachedDoc(outline, symbol)
  const documentation =
    line === undefined ? [] : [`${symbol.name}: left what may be its documentation, which was at L${line + 1}`]
  return [...documentation, ...notesOnGroup(outline, symbol)]
}

const AWAITS_CODE = /^(?:if|else|for|while|do|await|yield|return)$/
const ASSIGNS = /^\s*(?:(?:export )?(?:const|let|var) |(?:\w+ )*[\w$#.]+(?:: [^=(]+)? = )/

/** Whether the code before `offset` ends in an expression with no semicolon. A brace may also end a block. */
const endsInExpression = (code: Code, offset: number): boolean => {
  const { token, start } = tokenBefore(code.text, offset)
  if (token !== "}" && token !== ")") return /[\p{L}\p{N}_$\]"'`]$/u.test(token) && !AWAITS_CODE.test(token)
  const opener = code.openerAt(start)
  if (token === ")") return !AWAITS_CODE.test(tokenBefore(code.text, opener).token)
  return ASSIGNS.test(code.text.slice(code.text.lastIndexOf("\n", opener) + 1, opener))
}

/**
 * In a script, a line that starts with a bracket continues an expression above it. Gives the semicolon that keeps such a
 * line apart from what the spans, all those of its file, put there.
 */
export const semicolonAfter = (
  { file, lines, symbols }: Outline,
  span: Span,
  spans: ReadonlyArray<Span>
): Array<Span> => {
  const grammar = grammarOf(file)
  if (grammar === undefined || !SCRIPTS.includes(grammar)) return []
  if (!/^(?:\s|\/\/.*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*[([`]/.test(lines.text.slice(span.end, span.end + 2000))) return []
  const old = new Code(lines.text, grammar)
  const { start, token } = tokenAfter(old.text, span.end)
  // A line that continued an expression before is meant to.
  if (endsInExpression(old, start)) return []
  const line = lines.indexAt(start)
  const holder = symbols.findLast(({ from, to }) => from < line && line < to - 1)
  const isType = holder?.kind === "interface" || holder?.kind === "type"
  const earlier = sortSpans(spans.filter((other) => other.start <= start))
  if (isType || earlier.some(({ end }) => end > start) || overlaps(earlier).length > 0) return []
  const code = new Code(splice(lines, earlier).text, grammar)
  const offset = code.text.length - (lines.text.length - start)
  // The span takes in the bracket, so that two edits which both add the semicolon count once.
  return endsInExpression(code, offset) ? [{ start, end: start + 1, text: `;${token}` }] : []
}
