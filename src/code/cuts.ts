/** How declarations leave their file: the spans that follow from each language's `Cut`s. */
import { semicolonAfter } from "../syntax/symbols/neighbours.ts"
import type { CodeSymbol, Outline } from "../syntax/symbols/symbol.ts"
import { deletions, indentBefore } from "../text/layout.ts"
import { lineEnd, type Range } from "../text/offsets.ts"
import type { Span } from "../text/splice.ts"
import type { Code, Cut, Use } from "./code.ts"
import { passagesIn } from "./places.ts"
import { removalOf } from "./statements.ts"

export const RUNS_CODE = "has a value that runs code, which would no longer run"
export const CALLED_BY_NAME = "is looked up by the language or its library, with no use to show for it"
export const OVERRIDES = "overrides or implements a member of another type"

const DOCUMENTATION_LINK = /(?:\{@link\w*|@see)\s+[\w$.#]*$/
const TYPE_IN_COMMENT = /@\w+\s*\{|#\s*type:|^\s*\*.*[:|<]/
const IGNORES_TYPES_IN_COMMENTS = /\.(?:[cm]?tsx?|go)$/

/** A compiler also counts a comment's link as a use. Only a type in a comment is one that a deletion can break. */
export const withoutLinks = ({ project }: Code, use: Use): Use => {
  const passages = passagesIn(project, use.file)
  if (use.kind !== "use" || passages.at(use.start) !== "docs") return use
  const { left } = passages.around(use)
  const isType =
    !IGNORES_TYPES_IN_COMMENTS.test(use.file) && TYPE_IN_COMMENT.test(left) && !DOCUMENTATION_LINK.test(left)
  return isType ? use : { ...use, kind: "comment" }
}

/** Where a symbol's text starts and ends. That of one in a shared statement is the statement's. */
const extentOf = ({ comments, code }: CodeSymbol): Range => ({ start: comments.start, end: code.end })

/** Takes a range out of a line that holds other code, with the spaces and the separator that it would leave over. */
const cutFromLine = ({ lines: { text }, language }: Outline, { start, end }: Range): Range => {
  const [before, after] = [text.slice(0, start).trimEnd(), text.slice(end, lineEnd(text, end))]
  if (indentBefore(text, start) !== undefined) return { start, end: end + after.search(/\S|$/) }
  const separator = language?.blocks === "indent" ? ";" : ","
  const isLast = before.endsWith(separator) && text[end - 1] !== separator
  return { start: before.length - (isLast ? 1 : 0), end }
}

/** The spans that delete symbols of one file. None of them holds another. */
export const spansOfCuts = (outline: Outline, cuts: ReadonlyArray<Cut & { symbol: CodeSymbol }>): Array<Span> => {
  const { lines } = outline
  const { text } = lines
  const whole = cuts.flatMap(({ symbol, spans }) => (spans ? [] : symbol))
  const passages: Array<Pick<CodeSymbol, "from" | "to" | "indent">> = whole.filter(({ obstacle }) => !obstacle)
  const inLine: Array<Range> = []
  // With the spaces after them, neighbours on one line become one run.
  const padded = whole
    .filter(({ obstacle }) => obstacle)
    .map(extentOf)
    .map(({ start, end }) => ({ start, end: end + text.slice(end, lineEnd(text, end)).search(/\S|$/) }))
  for (const { start, end } of deletions(padded)) {
    const indent = indentBefore(text, start)
    if (indent !== undefined && /^(?:$|\/\/|# )/.test(text.slice(end, lineEnd(text, end)))) {
      passages.push({ from: lines.indexAt(start), to: lines.indexAt(end) + 1, indent })
    } else inLine.push(cutFromLine(outline, { start, end: text.slice(0, end).trimEnd().length }))
  }
  const partial = deletions(inLine)
  return [
    ...removalOf(outline, passages),
    ...partial,
    ...partial.flatMap((span) => semicolonAfter(outline, span, partial)),
    ...cuts.flatMap(({ spans = [], mends = [] }) => [...spans, ...mends])
  ]
}
