/** Puts the symbols that `move_to` carries into the files that they go to. */
import * as Result from "effect/Result"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { quoted } from "../../model/names.ts"
import { type Finding, finding, type Subject } from "../../plan/edits.ts"
import type { TextFile } from "../../plan/tree.ts"
import { misfitOf, preambleFor, slotAt, slotAtEnd } from "../../syntax/symbols/destination.ts"
import { bodyIndent, fillSlot, insertLines, type Slot, slotBeside } from "../../syntax/symbols/edits.ts"
import { withoutParser } from "../../syntax/symbols/outline.ts"
import { type Block, blockAt, reindent } from "../../syntax/symbols/reindent.ts"
import { findSymbol, obstacleOf } from "../../syntax/symbols/select.ts"
import { blanksBelow, isDefinition } from "../../syntax/symbols/spacing.ts"
import type { Body, CodeSymbol, Outline } from "../../syntax/symbols/symbol.ts"
import { resolveAnchors } from "../../text/anchors/find.ts"
import { typedLines } from "../../text/lines.ts"
import type { Placement } from "./placement.ts"

/** Its subject names the destination. */
export interface Move extends Subject {
  readonly outline: Outline
  readonly symbol: CodeSymbol
  /** Only if the body alone is moved. */
  readonly body: Body | undefined
  readonly destination: TextFile
  /** The destination's outline, if it is in a language with symbols. */
  readonly there: Outline | undefined
  readonly after: string | undefined
}

interface Arrival extends Move {
  readonly there: Outline
  readonly slot: Slot
  readonly preamble: ReadonlyArray<string>
}

/** `after` is an anchor or, if no line reads so, a symbol. Nothing if it is neither. */
const slotOf = ({ after, symbol, body }: Move, there: Outline): Result.Result<Slot | undefined, Problem> => {
  if (after === undefined) return Result.succeed(slotAtEnd(there))
  const [found] = resolveAnchors(there.lines, [{ file: there.file, old: typedLines(after), new: [] }])
  const named = findSymbol(there, { symbol: after })
  // The text of a heading may also be a line of its own, and then means the section all the same.
  if (
    Result.isSuccess(named) &&
    (found?.kind === "missing" || (there.language === undefined && !after.startsWith("#")))
  ) {
    const obstacle = obstacleOf(there, named.success)
    return obstacle ? Result.fail(obstacle) : Result.succeed(slotBeside(named.success, "after"))
  }
  if (found?.kind === "found") return slotAt(there, found.match.to, body ? undefined : symbol)
  const isAmbiguous = found?.kind === "missing" && Result.isFailure(named) && named.failure.code === "SYMBOL_AMBIGUOUS"
  const hint = "Set after to a full name, or to the last lines of the one that is meant."
  return isAmbiguous ? Result.fail({ ...named.failure, hint }) : Result.succeed(undefined)
}

const intoItself = ({ outline, symbol, body }: Move, there: Outline, { parent }: Slot): Problem | undefined =>
  body === undefined && there === outline && parent && symbol.from <= parent.from && parent.to <= symbol.to
    ? invalidArgument(
        `after is inside ${quoted(symbol.name)}, which is what moves.`,
        "Set after to a place outside it."
      )
    : undefined

/** A file without an indented line has no style yet, so what moves to its top level keeps its own tabs or spaces. */
const blockOf = ({ outline, symbol, body, there, slot }: Arrival): Block => {
  const block = blockAt(outline, body ?? symbol, body ? bodyIndent(outline, symbol) : symbol.indent)
  if (slot.indent !== "" || /^(?:\t| {2})/m.test(there.lines.text)) return block
  return { lines: reindent(block, "", outline, block.lines), indent: "", isFixed: () => true }
}

const fill = (arrivals: ReadonlyArray<Arrival>): Array<Placement> =>
  arrivals.map((arrival, at) => {
    const { origin, file, outline, symbol, body, destination, there, slot, preamble } = arrival
    const block = blockOf(arrival)
    // Neighbours that move together stay as far apart as they were.
    const previous = arrivals[at - 1]
    const gap = previous?.outline === outline ? blanksBelow(outline.lines, previous.symbol.to) : undefined
    const wereNeighbours =
      gap !== undefined && previous?.symbol.to === symbol.from - gap && symbol.indent === slot.indent
    const spans = body
      ? [insertLines(there.lines, slot.at, reindent(block, slot.indent, there))]
      : fillSlot(there, slot, block, {
          isDefinition:
            isDefinition(symbol, outline) ||
            (previous !== undefined && isDefinition(previous.symbol, previous.outline)),
          follows: previous !== undefined,
          precedes: at < arrivals.length - 1,
          gapAbove: wereNeighbours ? gap : undefined
        })
    if (at === 0 && preamble.length > 0) spans.unshift(insertLines(there.lines, 0, preamble, -1))
    // A new file takes the line endings of the one that its lines come from.
    const ending = there.lines.text.includes("\n") ? undefined : outline.lines.endingNear(symbol.from)
    return {
      kind: "placement",
      origin,
      file,
      source: destination,
      spans: spans.map((span) => ({
        ...span,
        text: ending ? span.text.replaceAll("\n", ending) : span.text,
        origin,
        bySymbol: true
      }))
    }
  })

export const placeArrivals = (moves: ReadonlyArray<Move>): Array<Placement | Finding> => {
  const arrivals: Array<Arrival> = []
  const failures: Array<Placement | Finding> = []
  for (const move of moves) {
    const { origin, file, destination, after = "" } = move
    const there = move.there ?? withoutParser({ file: destination.at.path, text: destination.lines.text })
    const slot = Result.flatMap(slotOf(move, there), (found) => {
      const problem =
        found &&
        (intoItself(move, there, found) ?? (move.body ? undefined : misfitOf(move.outline, move.symbol, found)))
      return problem ? Result.fail(problem) : Result.succeed(found)
    })
    const preamble = preambleFor(move.outline, there)
    if (Result.isFailure(slot)) failures.push(finding(move, slot.failure))
    else if (Result.isFailure(preamble)) failures.push(finding(move, preamble.failure))
    else if (slot.success) arrivals.push({ ...move, there, slot: slot.success, preamble: preamble.success })
    else {
      // The search for anchors explains why this one is missing or ambiguous.
      const anchor = { origin, file: there.file, old: typedLines(after), new: [], insertion: "" }
      failures.push({ kind: "placement", origin, file, source: destination, anchor })
    }
  }
  const bySlot = groupBy(arrivals, ({ destination, slot }) => `${destination.at.fileId}\0${slot.at}`)
  return [...failures, ...[...bySlot.values()].flatMap(fill)]
}
