/** The edits of `replace` that name a symbol. Those of one file are placed together, since removals share blank lines. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { badArgument, type Problem, type Refusal } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { quoted } from "../../model/names.ts"
import { type Finding, finding, forEachSubject, type Note, note, type Subject } from "../../plan/edits.ts"
import { orRefuse, type TextFile } from "../../plan/tree.ts"
import type { SymbolSpan } from "../../syntax/symbols/changes.ts"
import {
  checkBody,
  checkReplacement,
  keywordInGroup,
  macroAboveConstructor,
  meantForExtension,
  methodAmongFields,
  notesOn
} from "../../syntax/symbols/checks.ts"
import { insertSibling, replaceBody, replaceSymbol, requireBody, surroundBody } from "../../syntax/symbols/edits.ts"
import { notesOnGroup, notesOnLeaving, semicolonAfter } from "../../syntax/symbols/neighbours.ts"
import { outlinesByFile } from "../../syntax/symbols/outline.ts"
import { findSymbol, obstacleOf, type Selector } from "../../syntax/symbols/select.ts"
import { semicolonLeftBy } from "../../syntax/symbols/separators.ts"
import { membersOf, withLeftoverBlanks } from "../../syntax/symbols/spacing.ts"
import type { Body, CodeSymbol, Outline } from "../../syntax/symbols/symbol.ts"
import type { Surround } from "../../text/anchors/actions.ts"
import type { AnchorRequest } from "../../text/anchors/spans.ts"
import { isBlank } from "../../text/lines.ts"
import type { Span } from "../../text/splice.ts"
import { type Move, placeArrivals } from "./moved-symbols.ts"
import type { Placement } from "./placement.ts"

export type SymbolAction =
  | { readonly kind: "anchor"; readonly anchor: AnchorRequest }
  | { readonly kind: "replace"; readonly text: string }
  | ({ readonly kind: "surround" } & Surround)
  | { readonly kind: "move"; readonly to: Subject; readonly destination: TextFile; readonly after: string | undefined }

export interface SymbolEdit extends Subject, Selector {
  readonly kind: "symbol"
  readonly source: TextFile
  readonly body: boolean
  readonly action: SymbolAction
}

interface Target {
  readonly outline: Outline
  readonly symbol: CodeSymbol
  /** Only if the edit is about the body. */
  readonly body: Body | undefined
}

/** A symbol that leaves its place. */
interface Departure {
  readonly kind: "departure"
  readonly edit: SymbolEdit
  readonly target: Target
}

const typedText = (action: SymbolAction): string =>
  action.kind === "replace"
    ? action.text
    : action.kind === "surround"
      ? [...action.before, ...action.after].join("\n")
      : ""

const targetOf = (edit: SymbolEdit, outline: Outline): Result.Result<Target, Problem> =>
  Result.flatMap(findSymbol(outline, edit), (symbol) => {
    const isSibling = edit.action.kind === "surround" && !edit.body
    const isWhole = !edit.body && (edit.action.kind === "replace" || edit.action.kind === "move")
    const typed = typedText(edit.action)
    const problem =
      obstacleOf(outline, symbol) ??
      (isWhole ? macroAboveConstructor(outline, symbol) : undefined) ??
      (edit.line || isSibling ? undefined : meantForExtension(outline, symbol, typed)) ??
      (edit.body ? methodAmongFields : keywordInGroup)(outline, symbol, typed)
    if (problem) return Result.fail(problem)
    return Result.map(edit.body ? requireBody(symbol) : Result.succeed(undefined), (body) => ({
      outline,
      symbol,
      body
    }))
  })

const placement = (
  { origin, file, source }: Pick<SymbolEdit, "origin" | "file" | "source">,
  spans: ReadonlyArray<Span & Partial<SymbolSpan>>
): Placement => ({
  kind: "placement",
  origin,
  file,
  source,
  spans: spans.map((span) => ({ ...span, origin, bySymbol: true }))
})

const place = Effect.fnUntraced(function* (
  edit: SymbolEdit,
  target: Target,
  /** All the edits that put a sibling after the same symbol, in order. */
  adding: ReadonlyArray<SymbolEdit> = []
): Effect.fn.Return<Array<Placement | Departure | Finding | Note>, Refusal> {
  const { action } = edit
  const { outline, symbol, body } = target
  switch (action.kind) {
    case "anchor": {
      // A line that was copied from a selector says nothing about the anchor.
      const hint = edit.line === symbol.from + 1 ? undefined : action.anchor.hint
      return [{ ...placement(edit, []), anchor: { ...action.anchor, hint, within: body ?? symbol } }]
    }
    case "move":
      return [{ kind: "departure", edit, target }]
    case "replace": {
      const mayRemove = membersOf(outline, symbol).some(({ local }) => !local)
      if (body) {
        const span = { ...replaceBody(outline, symbol, body, action.text), mayRemove }
        const slip = checkBody(outline, symbol, action.text)
        return [placement(edit, [span]), ...(slip ? [finding(edit, slip)] : [])]
      }
      if (isBlank(action.text)) return [{ kind: "departure", edit, target }]
      const replacement = replaceSymbol(outline, symbol, action.text)
      const slip = yield* checkReplacement(outline, symbol, replacement)
      return [
        placement(edit, [{ ...replacement.span, mayRemove: mayRemove || !replacement.hasName }]),
        ...(slip ? [finding(edit, slip)] : []),
        ...notesOn(outline, symbol, replacement).map((text) => note(edit, text))
      ]
    }
    case "surround": {
      if (body) return [placement(edit, yield* orRefuse(surroundBody(outline, symbol, body, action)))]
      if (action.indent !== 0) {
        const hint = "Add body: true to shift the lines inside it. To shift all of it, name its lines as a range."
        return yield* badArgument(`indent would take ${quoted(symbol.name)} out of its place.`, hint)
      }
      const before = yield* orRefuse(insertSibling(outline, symbol, "before", action.before))
      const neighbours = { follows: adding[0] !== edit, precedes: adding.at(-1) !== edit }
      const after = yield* orRefuse(insertSibling(outline, symbol, "after", action.after, neighbours))
      return [placement(edit, [...before, ...after]), ...notesOnGroup(outline, symbol).map((text) => note(edit, text))]
    }
  }
})

/** The removals of one file, with the blank lines that they would leave over. */
const placeDepartures = (departures: readonly [Departure, ...Array<Departure>]): Array<Placement | Note> => {
  const { outline } = departures[0].target
  const { lines } = outline
  const leaving = departures.flatMap(({ target }) => (target.body ? [] : [target.symbol]))
  const widened = withLeftoverBlanks(lines, leaving)
  return departures.flatMap(({ edit, target: { symbol, body } }) => {
    const { from, to } = body ?? widened.get(symbol) ?? symbol
    const fate = body ? {} : edit.action.kind === "move" ? { moves: symbol } : { removes: symbol }
    const semicolon = body ? [] : semicolonLeftBy(outline, symbol, leaving)
    return [
      placement(edit, [{ start: lines.start(from), end: lines.start(to), text: "", ...fate }, ...semicolon]),
      ...(body ? [] : notesOnLeaving(outline, symbol)).map((text) => note(edit, text))
    ]
  })
}

/** The semicolons that keep the lines below one file's placements from joining the code above them. */
const placeSemicolons = (outline: Outline, placements: ReadonlyArray<Placement>): Array<Placement> => {
  const all = placements.flatMap(({ spans = [] }) => spans)
  return placements.flatMap(({ origin, file, source, spans = [] }) => {
    const semicolons = spans.flatMap((span) => semicolonAfter(outline, span, all))
    return semicolons.length > 0 ? placement({ origin, file, source }, semicolons) : []
  })
}

export const placeSymbolEdits = Effect.fnUntraced(function* (
  edits: ReadonlyArray<SymbolEdit>
): Effect.fn.Return<Array<Placement | Finding | Note>, Refusal> {
  const textOf = ({ at, lines }: TextFile) => ({ file: at.path, text: lines.text })
  const files = edits.flatMap(({ source, action }) =>
    action.kind === "move" ? [source, action.destination] : [source]
  )
  const outlineOf = yield* outlinesByFile(files.map(textOf))
  const targeted = edits.map((edit) => ({
    ...edit,
    edit,
    found: Result.flatMap(outlineOf(edit.source.at.path), (outline) => targetOf(edit, outline))
  }))
  const adding = groupBy(targeted, ({ action, found }) => {
    const target = action.kind === "surround" && action.after.length > 0 ? Result.getOrUndefined(found) : undefined
    return target?.body ? undefined : target?.symbol
  })
  const results = yield* forEachSubject(targeted, ({ edit, found }) =>
    Effect.flatMap(orRefuse(found), (target) =>
      place(
        edit,
        target,
        adding.get(target.symbol)?.map((one) => one.edit)
      )
    )
  )
  const departures = results.filter((result) => result.kind === "departure")
  const moves = departures.flatMap(({ edit: { action }, target }): Array<Move> => {
    if (action.kind !== "move") return []
    const there = Result.getOrUndefined(outlineOf(action.destination.at.path))
    return [{ ...action.to, ...target, destination: action.destination, there, after: action.after }]
  })
  const placed = [
    ...results.filter((result) => result.kind !== "departure"),
    ...[...groupBy(departures, ({ target }) => target.outline).values()].flatMap(placeDepartures),
    ...placeArrivals(moves)
  ]
  const placements = placed.filter((result) => result.kind === "placement")
  const semicolons = [...groupBy(placements, ({ source }) => source.at.path)].flatMap(([path, group]) => {
    const outline = Result.getOrUndefined(outlineOf(path))
    return outline ? placeSemicolons(outline, group) : []
  })
  return [...placed, ...semicolons]
})
