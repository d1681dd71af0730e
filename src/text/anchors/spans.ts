/** Resolves a file's anchors to spans, and words what went wrong or was forgiven. */
import * as Result from "effect/Result"
import type { Origin } from "../../model/change.ts"
import type { Problem } from "../../model/diagnostic.ts"
import { HINT_REACH, type Matches, resolveAnchors } from "./find.ts"
import { forgivenIn, replacementFor } from "./correct.ts"
import type { Lines } from "../lines.ts"
import { type Anchor, type Match, MatchLevel } from "./match.ts"
import { explainMisses } from "./near-miss.ts"
import type { Span } from "../splice.ts"

export interface EditSpan extends Span {
  readonly origin: Origin
}

export type Report = (origin: Origin, problem: Problem) => void

export interface AnchorRequest extends Anchor {
  readonly origin: Origin
  /** Text to put after the anchor, which then stays as it is. */
  readonly insertion?: string
}

const MAX_LISTED = 12

/** "lines 3, 9 and more". */
export const lineList = (numbers: ReadonlyArray<number>, more: boolean = false): string => {
  const distinct = [...new Set(numbers)]
  const rest = more || distinct.length > MAX_LISTED ? " and more" : ""
  return `${distinct.length === 1 ? "line" : "lines"} ${distinct.slice(0, MAX_LISTED).join(", ")}${rest}`
}

const ambiguity = ({ matches, more }: Matches, { hint, insertion, origin }: AnchorRequest): Problem => {
  const places =
    matches.length > 0
      ? lineList(
          matches.map(({ from }) => from + 1),
          more
        )
      : "too many places to tell"
  const unsettled =
    hint === undefined ? "" : `, and line ${hint + 1} does not single one out within ${HINT_REACH} lines`
  const takesLine = insertion === undefined && origin.edit !== undefined && origin.patchLine === undefined
  return {
    code: "ANCHOR_AMBIGUOUS",
    message: `The anchor matches at ${places}${unsettled}.`,
    hint: `${takesLine ? "Set line to the one that is meant and type its indent, or add" : "Add"} neighbouring lines to the anchor.`
  }
}

export const normalization = (lines: Lines, anchor: Anchor, match: Match, chosenByHint: boolean): Problem => {
  const forgiven = match.rung === MatchLevel.exact ? [] : [` ignoring ${forgivenIn(lines, anchor, match).join(", ")}`]
  const chosen = chosenByHint ? [" as the only one of several matches near the given line"] : []
  return {
    code: "ANCHOR_NORMALIZED",
    message: `Matched line ${match.from + 1}${[...forgiven, ...chosen].join(" and")}.`,
    hint: chosenByHint ? "Check that this is the place." : "The new lines were corrected likewise.",
    line: match.from + 1
  }
}

/** The span for a matched anchor, if its replacement can be read in one way only. */
export const spanOfMatch = (lines: Lines, request: AnchorRequest, match: Match, report: Report): Array<EditSpan> => {
  const { origin, insertion } = request
  const [start, end] = [lines.start(match.from), lines.start(match.to)]
  if (insertion !== undefined) return [{ origin, start: end, end, text: insertion, wholeLines: true }]
  const text = replacementFor(lines, request, match)
  if (Result.isSuccess(text)) return [{ origin, start, end, text: text.success }]
  report(origin, {
    code: "ANCHOR_AMBIGUOUS",
    message: `The anchor matches line ${match.from + 1}, but ${text.failure}.`,
    hint: `Type old and new with their full indents; the line starts with ${JSON.stringify(/^\s{0,80}/.exec(lines.at(match.from))?.[0])}.`,
    line: match.from + 1,
    expected: request.old.join("\n")
  })
  return []
}

const PATCH_HINT =
  "Context, removed lines and a scope after @@ are whole lines, copied from the file. Leave out what is already applied."

/** Reports anchors that are not in the file, each with its near miss. */
export const reportMisses = (lines: Lines, missing: ReadonlyArray<AnchorRequest>, report: Report): void => {
  const misses = explainMisses(lines, missing)
  missing.forEach(({ origin, old }, which) => {
    const { message = "", hint = "", candidate } = misses[which] ?? {}
    const seen = { line: candidate?.line, expected: old.join("\n"), actual: candidate?.text }
    report(origin, { code: "ANCHOR_NOT_FOUND", message, hint: origin.patchLine ? PATCH_HINT : hint, ...seen })
  })
}

export const anchorSpans = (lines: Lines, requests: ReadonlyArray<AnchorRequest>, report: Report): Array<EditSpan> => {
  const resolutions = resolveAnchors(lines, requests)
  reportMisses(
    lines,
    requests.filter((_, which) => resolutions[which]?.kind === "missing"),
    report
  )
  return requests.flatMap((request, which) => {
    const resolution = resolutions[which]
    const tell = (problem: Problem): void => report(request.origin, { ...problem, expected: request.old.join("\n") })
    if (resolution?.kind === "ambiguous") tell(ambiguity(resolution, request))
    if (resolution?.kind !== "found") return []
    const { match, chosenByHint } = resolution
    const spans = spanOfMatch(lines, request, match, report)
    if (spans.length > 0 && (chosenByHint || match.rung !== MatchLevel.exact))
      tell(normalization(lines, request, match, chosenByHint))
    return spans
  })
}
