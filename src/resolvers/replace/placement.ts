/** Turns the placed edits of `replace` into splices. */
import * as Effect from "effect/Effect"
import { isNotebook } from "../../data/notebook/notebook.ts"
import type { Problem } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { runSteps, type Steps } from "../../model/steps.ts"
import { type Finding, finding, type Resolution, splice, type Subject } from "../../plan/edits.ts"
import type { TextFile } from "../../plan/tree.ts"
import { hasSymbols, outlinesOf } from "../../syntax/symbols/outline.ts"
import { enclosingSymbol } from "../../syntax/symbols/select.ts"
import {
  type AnchorRequest,
  anchorSpans,
  type DescribeLine,
  type EditSpan,
  type Report
} from "../../text/anchors/spans.ts"

/** One edit in one file: a span that is known already, or an anchor that is still to be found. */
export interface Placement extends Subject {
  readonly kind: "placement"
  readonly source: TextFile
  readonly spans?: ReadonlyArray<EditSpan>
  readonly anchor?: AnchorRequest
}

type OfOneText = readonly [Placement, ...Array<Placement>]

/** No refusal has room for the candidates of more files than this. */
const MAX_DESCRIBED = 20

/** A cell's source is stored as JSON strings, so its lines are never lines of the file. */
const withCellHint = (problem: Problem, file: string): Problem =>
  problem.code === "ANCHOR_NOT_FOUND" && isNotebook(file)
    ? {
        ...problem,
        hint: 'To edit a cell as plain source, add symbol: its id, or "#2" as in the outline. Or use substitute.'
      }
    : problem

/** All the anchors of one text share a pass over it. */
function* spliceText(placements: OfOneText, describe?: DescribeLine): Steps<Resolution> {
  const byOrigin = new Map(placements.map((placement) => [placement.origin, placement]))
  const findings: Array<Finding> = []
  const report: Report = (origin, problem) => {
    const { file } = byOrigin.get(origin) ?? placements[0]
    findings.push(finding({ origin, file }, withCellHint(problem, file)))
  }
  const anchors = placements.flatMap(({ anchor }) => anchor ?? [])
  const spans = [
    ...placements.flatMap((one) => one.spans ?? []),
    ...(yield* anchorSpans(placements[0].source.lines, anchors, report, describe))
  ]
  const spansOf = groupBy(spans, ({ origin }) => origin.op)
  const splices = [...groupBy(placements, ({ origin }) => origin.op)].map(([op, [first]]) =>
    splice(first, first.source, spansOf.get(op) ?? [])
  )
  return [...splices, ...findings]
}

const listsCandidates = (placements: OfOneText, resolution: Resolution): boolean => {
  const codes = new Set(resolution.map((found) => found.kind === "finding" && found.problem.code))
  return (
    codes.has("ANCHOR_AMBIGUOUS") || (codes.has("ANCHOR_NOT_FOUND") && placements.some(({ anchor }) => anchor?.within))
  )
}

/** A text is parsed only if a refusal lists places in it, which are then named by their symbols. */
export const spliceAll = Effect.fnUntraced(function* (all: ReadonlyArray<Placement>): Effect.fn.Return<Resolution> {
  const texts = [...groupBy(all, ({ source }) => `${source.at.fileId}\0${source.charset.name}`).values()]
  const resolutions = new Map<OfOneText, Resolution>()
  for (const placements of texts) resolutions.set(placements, yield* runSteps(spliceText(placements)))
  const unclear = texts
    .filter((one) => hasSymbols(one[0].source.at.path) && listsCandidates(one, resolutions.get(one) ?? []))
    .slice(0, MAX_DESCRIBED)
  const outlines = yield* Effect.catch(
    outlinesOf(unclear.map(([{ source }]) => ({ file: source.at.path, text: source.lines.text }))),
    (error) => Effect.as(Effect.logDebug("Candidates are not named by their symbols.", error), [])
  )
  for (const [at, placements] of unclear.entries()) {
    const outline = outlines[at]
    if (!outline) continue
    const describe: DescribeLine = (line) => enclosingSymbol(outline, line)?.name
    resolutions.set(placements, yield* runSteps(spliceText(placements, describe)))
  }
  return [...resolutions.values()].flat()
})
