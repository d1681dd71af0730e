/** The text of a move: what governs the two files, where the statements land, and what they leave. */
import * as Effect from "effect/Effect"
import type { Code } from "../../code/code.ts"
import { importSyntaxOf } from "../../code/import-edits.ts"
import { readsOnLoad, type Unit, unitsOf } from "../../code/loading.ts"
import { bindingsOf } from "../../code/meanings.ts"
import { keyOf, linesOf } from "../../code/places.ts"
import type { Project } from "../../code/project.ts"
import type { FileSpan } from "../../code/stage.ts"
import { type Passage, removalOf } from "../../code/statements.ts"
import { badArgument, invalidArgument } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { quoted } from "../../model/names.ts"
import { openingEnd, preambleEnd, type PreambleKind, preambleOf } from "../../syntax/preamble.ts"
import { blanksAbove, blanksBelow, isDefinition, usualGap } from "../../syntax/symbols/spacing.ts"
import { asWholeLines, type Ending, isBlank, withEnding } from "../../text/lines.ts"
import { contains } from "../../text/offsets.ts"
import { applySpans } from "../../text/splice.ts"
import { type Move, rangeOf, type Side } from "./move.ts"

/** The pragmas that describe their own file, and so are not copied. */
const DESCRIBING =
  /@(?:file(?:overview)?|module|packageDocumentation|ts-self-types)\b|UserScript|^# \/\/\/ |<amd-|<reference\s+path/

/** What changes the meaning of the code below it, or whether that is built or checked. Lint's pragmas do not. */
const GOVERNING =
  /(?<=^["'])use (?!strict)[^"']+|@(?:ts-(?:no)?check|flow)\b|@jsx\w*\s+[^\s*]+|@\w+-environment\s+[^\s*]+|go:build .*\S/g

interface Rule {
  readonly kind: PreambleKind
  readonly text: string
  /** What it governs, such as "use client" or "annotations". */
  readonly governs: ReadonlyArray<string>
  readonly isSpaced: boolean
}

const rulesOf = (project: Project, file: string): Array<Rule> => {
  const lines = linesOf(project, file)
  return preambleOf(lines, file).items.flatMap(({ kind, start, end }) => {
    const text = lines.text.slice(start, end).trimEnd()
    if (kind === "import" || kind === "docstring" || (kind === "pragma" && DESCRIBING.test(text))) return []
    const isAnnotations = /^from\s+__future__[^]*\bannotations\b/.test(text)
    const governs = isAnnotations ? ["from __future__ import annotations"] : (text.match(GOVERNING) ?? [])
    return { kind, text, governs, isSpaced: blanksBelow(lines, lines.indexAt(end - 1) + 1) > 0 }
  })
}

const endingFor = (project: Project, from: string, to: string): Ending =>
  linesOf(project, project.read(to)?.includes("\n") ? to : from).endingNear(0)

/** Gives a new target the directives and pragmas of the source. One that has code must be governed alike already. */
export const governAlike = Effect.fnUntraced(function* ({ project }: Code, from: string, to: string, isNew: boolean) {
  const [ours, theirs] = [rulesOf(project, from), rulesOf(project, to)]
  const lacking = (some: ReadonlyArray<Rule>, others: ReadonlyArray<Rule>): Array<string> =>
    some.flatMap(({ governs }) => governs).filter((what) => !others.some(({ governs }) => governs.includes(what)))
  const [lost, gained] = [lacking(ours, theirs), lacking(theirs, ours)]
  if (gained.length > 0 || (!isNew && lost.length > 0)) {
    const [what = "", file] = gained.length > 0 ? [gained[0], to] : [lost[0], from]
    const message = `Only ${project.pathOf(file)} is governed by ${quoted(what)}, so the code would not mean the same.`
    return yield* badArgument(message, "Make the two files alike with an edit in this batch, or move to a new file.")
  }
  const lines = linesOf(project, to)
  const isMissing = ({ kind, text, governs }: Rule): boolean =>
    governs.length > 0
      ? governs.some((what) => lost.includes(what))
      : !theirs.some((rule) => rule.text === text || (kind === "package" && rule.kind === kind))
  const spans = (isNew ? ours.filter(isMissing) : []).map(({ kind, text, isSpaced }, at, all): FileSpan => {
    const start = preambleEnd(lines, to, kind)
    const isLast = at === all.length - 1 && (start === lines.text.length || isBlank(lines.at(lines.indexAt(start))))
    const typed = withEnding(text + (isSpaced && !isLast ? "\n\n" : "\n"), endingFor(project, from, to))
    return { file: to, start, end: start, text: typed, wholeLines: true }
  })
  return project.files.has(to) ? spans : [...spans, { file: to, start: 0, end: 0, text: "" }]
})

/** For each moved statement, how many of the target's statements stand above it. */
const slotsOf = (move: Move, landing: ReadonlyArray<Passage>): Array<number> => {
  const { source, target } = move
  const [ours, theirs] = [unitsOf(source.scope, landing), unitsOf(target.scope, target.statements)]
  const main = target.statements.findIndex(({ kind }) => kind === "main")
  const last = main < 0 ? theirs.length : main
  const renamed = (file: string) => (unit: Unit) => ({
    ...unit,
    references: unit.references.map((one) => ({
      ...one,
      name: move.renamed.get(keyOf({ file, start: one.start })) ?? one.name
    }))
  })
  const [arriving, present] = [ours.map(renamed(source.file)), theirs.map(renamed(target.file))]
  const reads = readsOnLoad([...arriving, ...present])
  const needs = (unit: Unit): Set<string> => new Set(Array.from(reads([unit]), ({ name }) => name))
  const firstNeed = new Map<string, number>()
  for (const [at, unit] of present.entries()) {
    for (const name of unit.references.length > 0 ? needs(unit) : []) if (!firstNeed.has(name)) firstNeed.set(name, at)
  }
  const boundAt = (name: string): number => {
    const [binding] = move.names.has(name) && !move.twins.has(name) ? [] : bindingsOf(target.scope, name)
    return binding ? target.statements.findLastIndex(({ start }) => start <= binding.start) + 1 : 0
  }
  const needed = arriving.map(needs)
  const lowest = needed.map((names) => Math.max(0, ...Array.from(names, boundAt)))
  const slots: Array<number> = []
  for (let at = landing.length - 1; at >= 0; at--) {
    const { declares = [], completes } = landing[at] ?? {}
    const own = completes === undefined ? declares : [completes]
    const users = needed.flatMap(
      (names, other) => (other > at && own.some((name) => names.has(name)) && slots[other]) || []
    )
    const highest = Math.min(theirs.length, ...users, ...own.map((name) => firstNeed.get(name) ?? Infinity))
    const least = lowest[at] ?? 0
    slots[at] = Math.max(least, Math.min(highest, last, slots[at + 1] ?? last))
    if (least <= highest) continue
    const message = `${own.join(", ")} would have to stand both above ${move.where(target.file, target.statements.slice(highest, highest + 1))}, which may need it on loading, and below ${move.where(target.file, target.statements.slice(least - 1, least))}.`
    move.problems.push(invalidArgument(message, "Reorder those with move_to in this batch, or choose another file."))
  }
  return slots
}

/** The comments between the statements of a module that is merged, and its docstring, by the statement that they precede. */
const looseText = (
  { source, target, moved }: Move,
  landing: ReadonlyArray<Passage>
): Map<Passage | undefined, string> => {
  const { outline, statements, text, file } = source
  const { lines } = outline
  const ruled = preambleOf(lines, file).items.filter(({ kind }) => kind !== "docstring")
  const taken = statements.filter((one) => one.kind !== "preamble" || moved.has(one)).map((one) => rangeOf(source, one))
  const ends = [{ start: 0, end: openingEnd(lines) }, ...ruled, ...taken].sort((a, b) => a.start - b.start)
  const pieces = ends.map(({ end }, at) => ({ end, text: text.slice(end, ends[at + 1]?.start ?? text.length).trim() }))
  const kept = pieces.filter(
    (piece) => piece.text !== "" && !withEnding(target.text, "\n").includes(withEnding(piece.text, "\n"))
  )
  const byNext = groupBy(kept, ({ end }) => landing.find((one) => rangeOf(source, one).start >= end))
  return new Map(Array.from(byNext, ([next, some]) => [next, some.map((piece) => `${piece.text}\n`).join("\n")]))
}

const isSetApart = ({ outline }: Side, passage: Passage | undefined): boolean => {
  const symbol =
    passage &&
    outline.symbols.find(({ parent, code }) => !parent && contains(passage, { start: code.start, end: code.start }))
  return symbol ? isDefinition(symbol, outline) : passage?.kind === "main"
}

/** The blank lines between two statements that meet in the target. */
const gapBetween = (
  { source, target }: Move,
  above: readonly [Side, Passage | undefined],
  below: readonly [Side, Passage | undefined]
): number => {
  const { outline } = target.outline.symbols.length > 1 ? target : source
  if (isSetApart(...above) || isSetApart(...below)) return usualGap(outline, undefined, undefined, true)
  const isPlain = ([, passage]: typeof above): boolean =>
    passage?.kind === "declaration" && passage.to === passage.from + 1
  const beside = outline.symbols.findLast((symbol) => !symbol.parent && !isDefinition(symbol, outline))
  return isPlain(above) && isPlain(below) && beside ? usualGap(outline, undefined, beside, false) : 1
}

/** The specifiers inside the moved code, such as that of an import in a function, as the target must spell them. */
export const respellSpecifiers = Effect.fnUntraced(function* (move: Move) {
  const { source, target, code } = move
  const syntax = yield* importSyntaxOf(code)
  for (const from of source.scope.module.imports) {
    if (from.form === "implicit" || from.form === "path" || !move.takes(from.start)) continue
    const own = source.scope.sites.find((site) => site.from.start === from.start)
    const site = own ?? { file: source.file, from, item: undefined, isType: false, nesting: "local" }
    const text = yield* syntax.specifier(target.file, { sameAs: site }, site)
    if (text !== from.specifier) move.spans.push({ file: source.file, start: from.start, end: from.end, text })
  }
})

/** The spans that take the statements from the source to the target, with all the other spans of the move. */
export const moveText = (move: Move): Array<FileSpan> => {
  const { source, target, code, isMerge } = move
  const ending = endingFor(code.project, source.file, target.file)
  const carried = new Set(move.spans.filter(({ file, start }) => file === source.file && move.takes(start)))
  const textOf = (from: number, to: number): string => {
    const range = rangeOf(source, { from, to })
    const spans = [...carried].filter((span) => contains(range, span))
    const shifted = spans.map((span) => ({ ...span, start: span.start - range.start, end: span.end - range.start }))
    return asWholeLines(applySpans(source.text.slice(range.start, range.end), shifted), ending)
  }
  const landing = [...move.moved].filter(({ declares }) => !declares.some((name) => move.twins.has(name)))
  const slots = slotsOf(move, landing)
  const loose = isMerge ? looseText(move, landing) : new Map<Passage | undefined, string>()
  const { lines } = target.outline
  const bySlot = groupBy(landing.entries(), ([at]) => slots[at] ?? 0)
  const arrivals = Array.from(bySlot, ([slot, group]): FileSpan => {
    const below = target.statements[slot]
    const line = below?.from ?? lines.count
    const at = line - blanksAbove(lines, line)
    const parts: Array<string> = []
    let previous: Passage | undefined
    for (const [, passage] of group) {
      const { from, to } = passage
      const blanks = blanksAbove(source.outline.lines, from)
      const above = previous ? ([source, previous] as const) : ([target, target.statements[slot - 1]] as const)
      const usual = previous || at > 0 ? gapBetween(move, above, [source, passage]) : 0
      // Neighbours that move together stay as far apart as they were.
      parts.push("\n".repeat(previous && previous.to >= from - blanks ? from - Math.min(from, previous.to) : usual))
      if (loose.has(passage)) parts.push(loose.get(passage) ?? "", "\n".repeat(blanks))
      parts.push(textOf(Math.max(from, previous?.to ?? 0), to))
      previous = passage
    }
    if (previous === landing.at(-1) && loose.has(undefined)) parts.push("\n", loose.get(undefined) ?? "")
    if (below) parts.push("\n".repeat(Math.max(0, gapBetween(move, [source, previous], [target, below]) - (line - at))))
    const start = lines.start(at)
    return { file: target.file, start, end: start, text: withEnding(parts.join(""), ending), wholeLines: true }
  })
  const departures = isMerge
    ? []
    : removalOf(
        source.outline,
        [...move.moved].filter((one) => !move.copied.has(one))
      )
  return [
    ...move.spans.filter((span) => !carried.has(span) && !(isMerge && span.file === source.file)),
    ...departures.map((span) => ({ ...span, file: source.file })),
    ...arrivals
  ]
}
