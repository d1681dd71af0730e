/** The top-level statements of a file with their whole lines, and how they are removed. */
import * as Effect from "effect/Effect"
import { badArgument } from "../model/diagnostic.ts"
import { lowerBound } from "../model/group.ts"
import { preambleOf } from "../syntax/preamble.ts"
import { semicolonAfter } from "../syntax/symbols/neighbours.ts"
import { outlineOf } from "../syntax/symbols/outline.ts"
import { withLeftoverBlanks } from "../syntax/symbols/spacing.ts"
import type { Outline } from "../syntax/symbols/symbol.ts"
import type { Range } from "../text/offsets.ts"
import type { Span } from "../text/splice.ts"
import type { Answer, Code, DeclarationSyntax } from "./code.ts"
import type { Statement, TopLevel } from "./top-level.ts"

export const declarationSyntaxOf = ({ language, declarations }: Code): Answer<DeclarationSyntax> =>
  declarations
    ? Effect.succeed(declarations)
    : Effect.fail(
        badArgument(
          `The declarations of ${language} are not read.`,
          "Use replace with symbol, and move_to or an empty new. Then mend the imports with substitute."
        )
      )

export const topLevelOf = (code: Code, file: string): Answer<TopLevel> =>
  Effect.flatMap(declarationSyntaxOf(code), (syntax) => syntax.read(file))

/** Those of some ranges, which are in the order of the text, that start inside `range`. */
export const within = <R extends Range>(ranges: ReadonlyArray<R>, { start, end }: Range): Array<R> =>
  ranges.slice(
    lowerBound(ranges, (one) => one.start, start),
    lowerBound(ranges, (one) => one.start, end)
  )

/** A statement with its whole lines, which hold its comments too. They count from 0, and `to` is the line after the last. */
export interface Passage extends Statement {
  readonly from: number
  readonly to: number
  readonly indent: string
  readonly sharesLine: boolean
}

export interface Laid extends TopLevel {
  readonly outline: Outline
  readonly statements: ReadonlyArray<Passage>
}

/** The top level of a file, with the lines of each statement as an edit by symbol would take them. */
export const laidOut = Effect.fnUntraced(function* (code: Code, file: string) {
  const { statements, exports, uncertain } = yield* topLevelOf(code, file)
  const outline = yield* outlineOf({ file, text: code.project.read(file) ?? "" })
  const { lines } = outline
  // A pragma just above the first declaration is no comment of that.
  const top = preambleOf(lines, file).items.findLast(({ kind }) => kind === "pragma")
  const passages = statements.map((statement, at): Passage => {
    const own = { from: lines.indexAt(statement.start), to: lines.indexAt(statement.end - 1) + 1, sharesLine: true }
    const { from, to, sharesLine } = outline.extentOf?.(statement) ?? own
    const first = top && top.end <= statement.start ? Math.min(own.from, lines.indexAt(top.end - 1) + 1) : 0
    // Nor is a comment that declares something itself, as a `@typedef` does.
    const previous = statements[at - 1]
    const below = previous ? Math.min(own.from, lines.indexAt(previous.end - 1) + 1) : 0
    return { ...statement, from: Math.max(from, first, below), to, indent: "", sharesLine }
  })
  return { outline, statements: passages, exports, uncertain } satisfies Laid
})

/** The spans that remove statements, with the blank lines that they would leave over. */
export const removalOf = (outline: Outline, passages: ReadonlyArray<Pick<Passage, "from" | "to" | "indent">>) => {
  const { lines } = outline
  const spans = Array.from(withLeftoverBlanks(lines, passages).values(), ({ from, to }): Span => {
    return { start: lines.start(from), end: lines.start(to), text: "" }
  })
  return [...spans, ...spans.flatMap((span) => semicolonAfter(outline, span, spans))]
}
