/** The spans that replace a symbol or its body, or put lines beside it. */
import * as Result from "effect/Result"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { quoted } from "../../model/names.ts"
import { type Surround, surroundLines } from "../../text/anchors/actions.ts"
import type { LineSpan } from "../../text/anchors/match.ts"
import { columnsOf } from "../../text/indent.ts"
import { isBlank, type Lines } from "../../text/lines.ts"
import type { Span } from "../../text/splice.ts"
import { withoutBlankEnds } from "./body.ts"
import { isCallable } from "./declarations.ts"
import { type WithLead, withLead } from "./lead.ts"
import { type Block, reindent, typedBlock, unitOf } from "./reindent.ts"
import { separateBeside, separateInside, separatorOf, withSeparator } from "./separators.ts"
import { blanksAbove, blanksBelow, isOutside, looksLikeDefinition, membersOf, usualGap } from "./spacing.ts"
import type { Body, CodeSymbol, Outline } from "./symbol.ts"

const blanks = (count: number): Array<string> => Array.from({ length: Math.max(0, count) }, () => "")

interface Gaps {
  readonly above: number
  readonly below: number
}

/** The blank lines that were typed around some code. */
const gapsOf = (typed: ReadonlyArray<string>): Gaps => ({
  above: Math.max(
    0,
    typed.findIndex((line) => !isBlank(line))
  ),
  below: typed.length - 1 - typed.findLastIndex((line) => !isBlank(line))
})

/** A line that stays keeps its own ending, and a last line without one stays without. */
const replaceLines = (lines: Lines, { from, to }: LineSpan, typed: ReadonlyArray<string>): Span => {
  const text = typed.map((line, at) => {
    const fromEnd = to - typed.length + at
    const same = [from + at, fromEnd].find((index) => index >= from && index < to && lines.at(index) === line)
    if (at === typed.length - 1 && to > from) return line + lines.ending(to - 1)
    return line + lines.endingNear(same ?? Math.min(from, to - 1))
  })
  return { start: lines.start(from), end: lines.start(to), text: text.join(""), wholeLines: from === to }
}

export const insertLines = (lines: Lines, at: number, typed: ReadonlyArray<string>, order: number = 0): Span => ({
  ...replaceLines(lines, { from: at, to: at }, typed),
  order
})

/** Orders the insertions at one place, so that each stays beside its own symbol. An anchor's, at ±1, stay nearest of all. */
const orderOf = (side: "before" | "after", indent: string): number =>
  (side === "before" ? 1 : -1) * (1 - 1 / (indent.length + 2))

export interface Replacement extends Omit<WithLead, "lines"> {
  readonly span: Span
}

const hasDocstring = ({ lines, indent, isFixed }: Block): boolean =>
  lines.some((line, at) => !isFixed(at) && /^[ru]?["']/i.test(line.slice(indent.length)))

export const replaceSymbol = (outline: Outline, symbol: CodeSymbol, text: string): Replacement => {
  const old = outline.lines.slice(symbol.from, symbol.to)
  const block = typedBlock(text, outline)
  const typed = reindent(block, symbol.indent, outline, old)
  const { lines, ...rest } = withLead(outline, symbol, withSeparator(typed, separatorOf(outline, symbol)))
  // An attribute's docstring stays, as the comments above it do, unless the new text has one.
  const to = hasDocstring(block) ? symbol.to : (symbol.docstringLine ?? symbol.to)
  return { ...rest, span: replaceLines(outline.lines, { from: symbol.from, to }, lines) }
}

/** Where a new declaration goes: before line `at`, among the members of `parent`. */
export interface Slot {
  readonly at: number
  readonly indent: string
  readonly parent: CodeSymbol | undefined
  readonly beside: CodeSymbol | undefined
  /** As in `Span`. */
  readonly order?: number
}

export const slotBeside = (symbol: CodeSymbol, side: "before" | "after"): Slot => ({
  at: side === "before" ? symbol.from : symbol.to,
  indent: symbol.indent,
  parent: symbol.parent,
  beside: symbol,
  order: orderOf(side, symbol.indent)
})

export interface SlotOptions {
  readonly isDefinition: boolean
  /** The batch puts another declaration just before it in the slot, or just after it. */
  readonly follows?: boolean
  readonly precedes?: boolean
  /** The blank lines above it, in place of the usual number. */
  readonly gapAbove?: number | undefined
  /** They are written on a side where it would otherwise touch its neighbour. */
  readonly typedGaps?: Gaps
}

/** The spans that put a declaration in a slot, spaced as its neighbours are. */
export const fillSlot = (
  outline: Outline,
  { at, indent, parent, beside, order }: Slot,
  block: Block,
  { isDefinition, follows = false, precedes = false, gapAbove, typedGaps }: SlotOptions
): Array<Span> => {
  const { lines, language } = outline
  // Without a blank line, an underlined heading would take the paragraph above it for its text.
  const least = language === undefined && block.lines[0]?.startsWith("#") === false ? 1 : 0
  const gap = Math.max(least, usualGap(outline, parent, beside, isDefinition))
  const above = blanksAbove(lines, at)
  const below = blanksBelow(lines, at)
  const isBefore = beside?.from === at
  const missing = (present: number, neighbour: number): number =>
    isOutside(lines, neighbour, indent) || (!isDefinition && beside) ? 0 : gap - present
  // Between two declarations the gap belongs to the new one, on the side that faces `beside`.
  const touchesAbove = follows || beside?.to === at
  const leading = touchesAbove ? (isBefore ? 0 : gap) : missing(above, at - above - 1)
  const trailing = isBefore ? gap : precedes ? 0 : missing(below, at + below)

  const position = { isNext: !isBefore && !follows, isLast: !isBefore && !precedes }
  const { lines: typed, spans } = separateBeside(outline, beside, reindent(block, indent, outline), position)
  const orTyped = (added: number, present: number, neighbour: number, wanted: number = 0): Array<string> =>
    blanks(added > 0 || present > 0 || isOutside(lines, neighbour, indent) ? added : wanted)
  const over = orTyped(gapAbove ?? leading, follows ? 0 : above, at - 1, typedGaps?.above)
  const under = orTyped(trailing, below, at, typedGaps?.below)
  return [...spans, insertLines(lines, at, [...over, ...typed, ...under], order)]
}

export const insertSibling = (
  outline: Outline,
  symbol: CodeSymbol,
  side: "before" | "after",
  typed: ReadonlyArray<string>,
  neighbours: Pick<SlotOptions, "follows" | "precedes"> = {}
): Result.Result<Array<Span>, Problem> => {
  if (typed.length === 0) return Result.succeed([])
  const slot = slotBeside(symbol, side)
  if (typed.every(isBlank)) return Result.succeed([insertLines(outline.lines, slot.at, typed, slot.order)])
  const block = typedBlock(typed.join("\n"), outline)
  const typedGaps = gapsOf(typed)
  if (columnsOf(block.indent) > columnsOf(symbol.indent)) {
    return Result.fail(
      invalidArgument(
        `insert_${side} is indented deeper than ${quoted(symbol.name)}, but would be put beside it.`,
        "To put it inside, add body: true. To put it beside, type it flush left."
      )
    )
  }
  // A comment or a decorator that is put before a symbol is meant for that symbol.
  const lines = reindent(block, symbol.indent, outline)
  if (side === "before" && withLead(outline, symbol, lines).code === "") {
    const isDecorator = outline.language?.decorators?.start.test(lines.at(-1)?.trim() ?? "") === true
    const below = outline.lines.indexAt(symbol.comments.end)
    if (isDecorator) return Result.succeed([insertLines(outline.lines, Math.max(symbol.from, below), lines, 1)])
    const over = blanks(typedGaps.above - blanksAbove(outline.lines, symbol.from))
    return Result.succeed([insertLines(outline.lines, symbol.from, [...over, ...lines, ...blanks(typedGaps.below)], 1)])
  }
  const isDefinition = outline.language === undefined || looksLikeDefinition(block.lines)
  return Result.succeed(fillSlot(outline, slot, block, { isDefinition, typedGaps, ...neighbours }))
}

export const requireBody = (symbol: CodeSymbol): Result.Result<Body, Problem> =>
  symbol.body
    ? Result.succeed(symbol.body)
    : Result.fail({
        ...invalidArgument(
          `${quoted(symbol.name)} has no body on lines of its own.`,
          "Leave out body, and send all of it as new."
        ),
        line: symbol.from + 1
      })

export const bodyIndent = (outline: Outline, symbol: CodeSymbol): string =>
  symbol.body?.indent ?? symbol.indent + unitOf(outline)

/** Puts `typed` in place of the body's lines, opening brackets that stand on one line. */
const fillBody = (outline: Outline, symbol: CodeSymbol, body: Body, typed: ReadonlyArray<string>): Span => {
  const { lines, language } = outline
  const isEmpty = body.from === body.to
  if (body.collapsed === undefined || typed.length === 0) {
    // The text of a section is set off from its heading, and the members of a class from its docstring.
    const isSetOff = language === undefined || (language.blocks === "indent" && symbol.kind === "class")
    const from = typed.length === 0 && !isEmpty ? body.from - blanksAbove(lines, body.from) : body.from
    const filled = isEmpty && isSetOff && typed.length > 0 ? ["", ...typed] : typed
    return { ...replaceLines(lines, { from, to: body.to }, filled), order: -1 }
  }
  return { ...body.collapsed, text: ["", ...typed, symbol.indent].join(lines.endingNear(body.from)) }
}

const DOCSTRING = /^\s*[ru]?("""|'''|["'])(?:(?!\1)[^])*\1[ \t]*(?:\r?\n|$)/i

export const replaceBody = (outline: Outline, symbol: CodeSymbol, inside: Body, text: string): Span => {
  // A docstring that is typed takes the place of the old one, below which it would mean nothing.
  const body = DOCSTRING.test(text) ? { ...inside, from: inside.docstringLine ?? inside.from } : inside
  const old = outline.lines.slice(body.from, body.to)
  return fillBody(outline, symbol, body, reindent(typedBlock(text, outline), bodyIndent(outline, symbol), outline, old))
}

const LIST_OR_TABLE = /^\s*(?:[-*+]\s|\d+[.)]\s|\|)/

/** A script's directives and Rust's inner attributes and comments count only at the top of a body. */
const PROLOGUE = /^\s*(?:(["'])use [\w :-]+\1;?\s*(?:\/\/.*)?$|#!\[.*\]\s*$|\/\/!)/

const belowPrologue = ({ lines, language }: Outline, body: Body): Body => {
  if (language?.blocks !== "brackets") return body
  let { from } = body
  for (let at = from; at < body.to; at++) {
    if (PROLOGUE.test(lines.at(at))) from = at + 1
    else if (!/^\s*(?:\/\/|$)/.test(lines.at(at))) break
  }
  return { ...body, ...withoutBlankEnds(lines, { from, to: body.to }) }
}

/** Adds first or last lines to a body, and shifts it by `indent` levels. */
export const surroundBody = (
  outline: Outline,
  symbol: CodeSymbol,
  inside: Body,
  typed: Surround
): Result.Result<Array<Span>, Problem> => {
  const { lines, language } = outline
  const body = belowPrologue(outline, inside)
  const indent = bodyIndent(outline, symbol)
  const opening = typedBlock(typed.before.join("\n"), outline)
  const closing = typedBlock(typed.after.join("\n"), outline)
  // The two halves of a wrapper share one margin, although the second may start deeper.
  const halves = typed.indent !== 0 && opening.lines.length > 0 ? { ...closing, indent: opening.indent } : closing
  const before = reindent(opening, indent, outline)
  const after = reindent(halves, indent, outline)
  const gaps = { before: gapsOf(typed.before), after: gapsOf(typed.after) }
  // Blank lines are kept on the side that faces the body.
  const spaced = {
    before: [...before, ...blanks(gaps.before.below)],
    after: after.length > 0 ? [...blanks(gaps.after.above), ...after] : typed.after
  }
  if (body.from === body.to) {
    const code = [...before, ...after]
    return Result.succeed([fillBody(outline, symbol, body, code.length > 0 ? code : [...typed.before, ...typed.after])])
  }
  if (typed.indent !== 0) return surroundLines(lines, body, { ...spaced, indent: typed.indent }, outline.file)

  const members = membersOf(outline, symbol)
  const add = (block: Block, added: ReadonlyArray<string>, side: "before" | "after"): Array<Span> => {
    const at = side === "before" ? body.from : body.to
    if (typed[side].length === 0) return []
    if (added.length === 0) return [insertLines(lines, at, typed[side], orderOf(side, indent))]
    const edge = side === "before" ? members.find(({ from }) => from === at) : members.findLast(({ to }) => to === at)
    const isDefinition = looksLikeDefinition(added)
    const holdsMembers = language !== undefined && !isCallable(symbol)
    if (holdsMembers && edge)
      return fillSlot(outline, slotBeside(edge, side), block, { isDefinition, typedGaps: gaps[side] })
    const touching = side === "before" ? [added.at(-1), lines.at(at)] : [lines.at(at - 1), added[0]]
    const isSetOff = language
      ? holdsMembers && isDefinition && symbol.kind !== "variable"
      : !touching.every((line) => LIST_OR_TABLE.test(line ?? ""))
    const gap = blanks(isSetOff ? 1 : spaced[side].length - added.length)
    const { lines: item, spans } = separateInside(outline, symbol, body, added, side)
    return [
      ...spans,
      insertLines(lines, at, side === "before" ? [...item, ...gap] : [...gap, ...item], orderOf(side, indent))
    ]
  }
  return Result.succeed([...add(opening, before, "before"), ...add(closing, after, "after")])
}
