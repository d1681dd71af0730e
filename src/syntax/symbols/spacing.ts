/** The blank lines between declarations: how many to put around a new one, and which go with a removed one. */
import { groupBy } from "../../model/group.ts"
import type { LineSpan } from "../../text/anchors/match.ts"
import { columnsOf, indentWidth } from "../../text/indent.ts"
import { isBlank, type Lines } from "../../text/lines.ts"
import { isCallable } from "./declarations.ts"
import type { CodeSymbol, Outline } from "./symbol.ts"

export const blanksAbove = (lines: Lines, line: number): number => {
  let at = line
  while (at > 0 && isBlank(lines.at(at - 1))) at--
  return line - at
}

export const blanksBelow = (lines: Lines, line: number): number => {
  let at = line
  while (at < lines.count && isBlank(lines.at(at))) at++
  return at - line
}

/** Whether line `at` is outside the file, or outside the block whose lines have `indent`. */
export const isOutside = (lines: Lines, at: number, indent: string): boolean =>
  at < 0 || at >= lines.count || indentWidth(lines.at(at)) < columnsOf(indent)

const SMALL_KINDS = new Set(["variable", "constant", "field", "property", "member", "type", "macro"])

/** Definitions are set apart by blank lines, where constants and fields often stand close together. */
export const isDefinition = ({ kind, body, signature, code }: CodeSymbol, { lines }: Outline): boolean =>
  SMALL_KINDS.has(kind) || isCallable({ kind })
    ? body !== undefined || (isCallable({ kind }) && (/\bdef\b/.test(signature) || lines.text[code.end - 1] === "}"))
    : true

const DEFINES =
  /^\s*(?:\S+\s+){0,4}?(?:def|class|function|impl|struct|enum|trait|interface|module|func|fun)\b|^\s*\}|\)[^=;]*\{/

export const looksLikeDefinition = (typed: ReadonlyArray<string>): boolean => typed.some((line) => DEFINES.test(line))

const commonest = (gaps: ReadonlyArray<number>): number | undefined =>
  [...groupBy(gaps, Number).values()].sort((a, b) => b.length - a.length)[0]?.[0]

export const membersOf = ({ symbols }: Outline, parent: CodeSymbol | undefined): Array<CodeSymbol> =>
  symbols.filter((symbol) => symbol.parent === parent)

/** The blank lines to put between a new member of `parent` and its neighbour `beside`. */
export const usualGap = (
  outline: Outline,
  parent: CodeSymbol | undefined,
  beside: CodeSymbol | undefined,
  addsDefinition: boolean
): number => {
  const { lines, language } = outline
  const members = language ? membersOf(outline, parent) : outline.symbols
  const pairs = members.flatMap((below, at) => {
    const above = members[at - 1]
    const gap = blanksAbove(lines, below.from)
    if (above === undefined || (language && above.to + gap !== below.from)) return []
    const definitions = [above, below].filter((symbol) => isDefinition(symbol, outline)).length
    return [{ gap, definitions, isNear: above === beside || below === beside }]
  })
  const usual = (definitions: number): number | undefined => {
    const alike = pairs.filter((pair) => pair.definitions === definitions)
    return alike.findLast(({ isNear }) => isNear)?.gap ?? commonest(alike.map(({ gap }) => gap))
  }
  const standard = parent === undefined ? (language?.topLevelGap ?? 1) : 1
  if (addsDefinition || beside === undefined || isDefinition(beside, outline)) {
    // One definition that touches a constant says nothing about the usual gap.
    return usual(2) ?? (usual(1) || standard)
  }
  return usual(0) ?? (parent === undefined && language?.blocks !== "indent" ? Math.min(1, usual(1) ?? 0) : 0)
}

export interface Removal extends LineSpan {
  readonly indent: string
}

/**
 * For each removal, the lines that go with it, blank ones included. Removals with only blank lines between them leave
 * one gap: the wider of the two around them, or at the edge of a block the one at that edge.
 */
export const withLeftoverBlanks = (lines: Lines, removals: ReadonlyArray<Removal>): Map<Removal, LineSpan> => {
  const runs: Array<Array<Removal>> = []
  for (const removal of removals.toSorted((a, b) => a.from - b.from)) {
    const end = runs.at(-1)?.at(-1)?.to
    if (end !== undefined && end + blanksBelow(lines, end) === removal.from) runs.at(-1)?.push(removal)
    else runs.push([removal])
  }
  const spans = new Map<Removal, LineSpan>()
  for (const run of runs) {
    const [first] = run
    const last = run.at(-1)
    if (first === undefined || last === undefined) continue
    const above = blanksAbove(lines, first.from)
    const below = blanksBelow(lines, last.to)
    const atStart = isOutside(lines, first.from - above - 1, first.indent)
    const atEnd = isOutside(lines, last.to + below, last.indent)
    const dropsAbove = atEnd || (!atStart && above < below)
    run.forEach((removal, at) =>
      spans.set(removal, {
        from: removal === first && dropsAbove ? first.from - above : removal.from,
        to: run[at + 1]?.from ?? (dropsAbove ? last.to : last.to + below)
      })
    )
  }
  return spans
}
