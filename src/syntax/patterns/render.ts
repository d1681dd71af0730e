/** Writes the replacement of a match: the template at the match's indent, with what its variables captured. */
import { columnsOf, indentOf, indentStep } from "../../text/indent.ts"
import { isBlank } from "../../text/lines.ts"
import { linesInsideStrings, stringLinesOf } from "../../text/multiline-strings.ts"
import { contains } from "../../text/offsets.ts"
import { indentationOf } from "../../text/shift.ts"
import type { Range } from "../ast-grep.ts"
import type { Capture, PatternMatch } from "./align.ts"
import type { FileMatches } from "./find.ts"
import { type Layout, makeLayout, MARKS } from "./layout.ts"
import { type Code, commentsIn, lexerName, masked, tokenAfter, tokenBefore } from "./lexical.ts"
import { itemsOf, newOperators } from "./lists.ts"
import type { Pattern, Variable } from "./pattern.ts"
import { attributesIn, tokensOf } from "./tokens.ts"
import type { Piece } from "./precedence.ts"

export interface Rendering {
  readonly text: string
  /** Each piece comes after those that it holds. */
  readonly pieces: ReadonlyArray<Piece>
}

/** The template's literals with the file's unit of indent. A line that follows the match's indent starts with NUL. */
const literalsFor = (template: Pattern, { source, grammar }: FileMatches): ReadonlyArray<string> => {
  if (!template.text.includes("\n")) return template.literals
  const insideStrings = linesInsideStrings(template.text, lexerName(grammar))
  const { unit } = indentationOf(source.lines, source.file)
  const step = indentStep(template.text.split("\n").filter((_, index) => !insideStrings.has(index))) ?? 4
  let line = 0
  return template.literals.map((literal) =>
    literal.replace(/\n([ \t]*)(?=(\n)?)/g, (all, indent: string, blank: string | undefined) => {
      if (insideStrings.has(++line)) return all
      const columns = columnsOf(indent)
      // A step of one or of many columns is alignment, and no level.
      const levels = step > 1 && step <= 8 ? Math.floor(columns / step) : 0
      return blank ? "\n" : `\n\0${unit.repeat(levels)}${" ".repeat(columns - levels * step)}`
    })
  )
}

/** The space and comments between a capture and a `.` on a later line, which keep a chain of calls on its lines. */
export const chainBreak = (text: string, { end }: Range, match: Range, following: string): string =>
  following.startsWith(".") ? (/^\s*\n(?:\s|\/\/.*\n)*(?=\.)/.exec(text.slice(end, match.end))?.[0] ?? "") : ""

/** Gives a function that lays the template out for a match, once. */
export const layoutsFor = (found: FileMatches, template: Pattern, code: Code): ((match: PatternMatch) => Layout) => {
  const layOut = makeLayout(found.pattern, template, literalsFor(template, found), code)
  const known = new Map<PatternMatch, Layout>()
  return (match) => {
    const layout = known.get(match) ?? layOut(match)
    known.set(match, layout)
    return layout
  }
}

const MARK = new RegExp(`[\\n\\0${Object.values(MARKS).join("")}]`, "g")

/** Gives a function that renders one outermost match, with parentheses around the pieces that `wrapped` names. */
export const makeRenderer = (
  found: FileMatches,
  template: Pattern,
  layoutOf: (match: PatternMatch) => Layout
): ((match: PatternMatch, wrapped: ReadonlySet<number>) => Rendering) => {
  const { source, grammar } = found
  const { lines } = source
  const operands = new Set(
    template.variables.filter((_, at) => newOperators(template, at, found.pattern).includes(true))
  )
  const attributes = attributesIn(tokensOf(template.literals, template.variables, grammar))
  const indentAt = (offset: number): string => indentOf(lines.at(lines.indexAt(offset)))

  return (outermost, wrapped) => {
    const ending = lines.endingNear(lines.indexAt(outermost.start))
    const pieces: Array<Piece> = []
    let out = ""
    let nextId = 0

    const currentIndent = (): string => {
      const newline = out.lastIndexOf("\n")
      return newline === -1 ? indentAt(outermost.start) : indentOf(out.slice(newline + 1))
    }

    const writePiece = (original: Range, isCapture: boolean, write: () => void): void => {
      const id = nextId++
      const start = out.length
      if (wrapped.has(id)) out += "("
      write()
      if (wrapped.has(id)) out += ")"
      pieces.push({ id, start, end: out.length, original, isCapture })
    }

    /** Copies a range of the file, giving the indent `to` to the lines that have `from`. */
    const copy = (start: number, end: number, from: string, to: string): void => {
      const [first = "", ...rest] = lines.text.slice(start, end).split("\n")
      out += first
      rest.forEach((part, offset) => {
        const index = lines.indexAt(start) + offset + 1
        const isFixed = from === to || isBlank(lines.at(index)) || stringLinesOf(lines, source.file).has(index)
        out += `\n${isFixed || !part.startsWith(from) ? part : to + part.slice(from.length)}`
      })
    }

    const copyRewritten = (range: Range, match: PatternMatch, from: string, to: string): void => {
      let at = range.start
      for (const inner of match.inner) {
        if (!contains(range, inner)) continue
        copy(at, inner.start, from, to)
        writeMatch(inner)
        at = inner.end
      }
      copy(at, range.end, from, to)
    }

    /** A list that stood on lines of its own stays so. Gives what is left to write of the literal that follows it. */
    const writeList = (list: Capture, match: PatternMatch, following: string, variable: Variable): string => {
      const isPlaced = layoutOf(match).placed.has(variable)
      const before = tokenBefore(lines.text, list.start)
      const after = tokenAfter(lines.text, list.end)
      const captured = lines.text.slice(list.start, list.end)
      const keepsBreak = !isPlaced && before.onOtherLine && /[([{,:] *$/.test(out.slice(-8))
      const from = indentAt(keepsBreak ? before.start : list.start)
      const to = currentIndent()
      if (keepsBreak) {
        out = out.trimEnd()
        // Beside a comma on a line of its own, the list is one level further in than the bracket.
        const opening = before.token === "," ? indentAt(match.start) : from
        copy(before.start + before.token.length, list.start, opening, to)
      }
      const base = keepsBreak && before.token === "," ? indentAt(match.start) : from
      const keepsClosing =
        !isPlaced && after.onOtherLine && /^ *[)\]}]/.test(following) && (keepsBreak || captured.includes("\n"))
      const endsInComment = after.onOtherLine && commentsIn(captured, grammar).at(-1)?.end === captured.trimEnd().length
      const code = masked(captured, grammar).trimEnd()
      // In Python, `x[1,]` is not `x[1]`, and before a JSX tag a comma is text.
      const keepsComma =
        keepsClosing ||
        after.token.startsWith("<") ||
        (grammar === "python" && before.token === "[" && list.nodes === 2)
      const dropsComma = code.endsWith(",") && code.length === captured.length && !keepsComma
      const range = { start: list.start, end: list.end - (dropsComma ? 1 : 0) }
      const commaGoesAhead = endsInComment && /[^,]$/.test(code) && following.startsWith(",")
      // In a Rust macro every token is a node, so one expression may be many.
      const isOne = list.nodes === 1 || (operands.has(variable) && itemsOf(captured, grammar).length === 1)
      if (isOne && !endsInComment && !attributes.has(variable) && !after.token.startsWith("</"))
        writePiece(range, true, () => copyRewritten(range, match, base, to))
      else if (commaGoesAhead) {
        copyRewritten({ start: list.start, end: list.start + code.length }, match, base, to)
        out += ","
        copy(list.start + code.length, list.end, base, to)
      } else copyRewritten(range, match, base, to)

      const hasComma = commaGoesAhead || code === "" || (code.endsWith(",") && !dropsComma)
      const rest = hasComma ? following.replace(/^\s*,/, "") : following
      if (keepsClosing) {
        const comma = after.token === "," || (grammar === "go" && !hasComma && !endsInComment && /^ *\)/.test(rest))
        out += `${comma && !hasComma ? "," : ""}${ending}${to}`
      } else if (endsInComment && !/^ *\n/.test(rest) && rest !== "") out += ending + currentIndent()
      else return rest
      return rest.replace(/^ +/, "")
    }

    /** An empty list takes one comma beside it along, or the line that it has to itself. */
    const skipList = (following: string): string => {
      if (/^\s*,/.test(following)) return following.replace(/^\s*,[\s\0]*/, "")
      if (/^ *\n/.test(following)) out = out.replace(/\r?\n[ \t]*$/, "")
      out = out.replace(/,\s*$/, "")
      return out.endsWith(" ") ? following.replace(/^ +/, "") : following
    }

    const writeMatch = (match: PatternMatch): void =>
      writePiece(match, false, () => {
        const indent = currentIndent()
        const { literals, variables } = layoutOf(match)
        const listIndents: Array<string> = []
        const writeLiteral = (literal: string): void => {
          let at = 0
          for (const { 0: mark, index } of literal.matchAll(MARK)) {
            out += literal.slice(at, index)
            at = index + 1
            if (mark === MARKS.open) listIndents.push(currentIndent())
            else if (mark === MARKS.close) listIndents.pop()
            else out += mark === "\n" ? ending : mark === "\0" ? indent : (listIndents.at(-1) ?? mark)
          }
          out += literal.slice(at)
        }
        writeLiteral(literals[0] ?? "")
        variables.forEach((variable, at) => {
          const { name, typed, isList, inString } = variable
          const capture = match.captures.get(name)
          const following = literals[at + 1] ?? ""
          if (capture === undefined) return writeLiteral(isList ? skipList(following) : typed + following)
          if (isList && !inString) return writeLiteral(writeList(capture, match, following, variable))
          const from = indentAt(capture.start)
          const to = inString ? from : currentIndent()
          if (inString || attributes.has(variable)) copyRewritten(capture, match, from, to)
          else writePiece(capture, true, () => copyRewritten(capture, match, from, to))
          copy(capture.end, capture.end + chainBreak(lines.text, capture, match, following).length, from, to)
          return writeLiteral(following)
        })
      })

    writeMatch(outermost)
    return { text: out, pieces }
  }
}
