/** Resolves a file's anchors to spans, and words what went wrong or was forgiven. */
import * as Result from "effect/Result"
import type { Origin } from "../../model/change.ts"
import type { Problem } from "../../model/diagnostic.ts"
import { flatMapInSteps, type Steps } from "../../model/steps.ts"
import { isBlank, type Lines } from "../lines.ts"
import type { Span } from "../splice.ts"
import { isPastedListing } from "../suspect.ts"
import { repeatedLines, replacementSpan, type Surround, surroundMatch } from "./actions.ts"
import { forgivenIn } from "./correct.ts"
import { findMatches, HINT_REACH, type Matches, resolveAnchorsInSteps } from "./find.ts"
import { type Anchor, isExact, type Match } from "./match.ts"
import { explainMisses } from "./near-miss.ts"

export interface EditSpan extends Span {
  readonly origin: Origin
  /** The span gives one name a new spelling, so it neither removes a symbol nor writes new text. */
  readonly renames?: boolean
  /** The span puts a list in another order, so what it covers may stand in its text again. */
  readonly rearranges?: boolean
  /** What the span takes away stands in another file afterwards. */
  readonly relocates?: boolean
}

export type Report = (origin: Origin, problem: Problem) => void

export interface AnchorRequest extends Anchor {
  readonly origin: Origin
  /** Text to put after the anchor, which then stays as it is. */
  readonly insertion?: string
  /** Takes the place of `new`. */
  readonly surround?: Surround | undefined
}

/** Names what encloses a line, which is counted from 0. */
export type DescribeLine = (index: number) => string | undefined

const MAX_LISTED = 12

/** "lines 3, 9 and more". */
export const lineList = (numbers: ReadonlyArray<number>, more: boolean = false, describe?: DescribeLine): string => {
  const distinct = [...new Set(numbers)]
  const rest = more || distinct.length > MAX_LISTED ? " and more" : ""
  const listed = distinct.slice(0, MAX_LISTED).map((number) => {
    const name = describe?.(number - 1)
    return name === undefined ? number : `${number} (${name})`
  })
  return `${distinct.length === 1 ? "line" : "lines"} ${listed.join(", ")}${rest}`
}

const ambiguity = ({ matches, more }: Matches, request: AnchorRequest, describe?: DescribeLine): Problem => {
  const { hint, insertion, origin } = request
  const numbers = matches.map(({ from }) => from + 1)
  const places = matches.length > 0 ? lineList(numbers, more, describe) : "too many places to tell"
  const unsettled = hint === undefined ? "" : `, and line ${hint + 1} does not single one out`
  const takesLine = insertion === undefined && origin.edit !== undefined && origin.patchLine === undefined
  return {
    code: "ANCHOR_AMBIGUOUS",
    message: `The anchor matches at ${places}${unsettled}.`,
    hint: `${takesLine ? "Set line to the one that is meant and type its indent, or add" : "Add"} neighbouring lines to the anchor.`
  }
}

export const normalization = (lines: Lines, anchor: Anchor, match: Match, chosenByHint: boolean): Problem => {
  const forgiven = isExact(match) ? [] : [` ignoring ${forgivenIn(lines, anchor, match).join(", ")}`]
  const chosen = chosenByHint ? [" as the only one of several matches near the given line"] : []
  return {
    code: "ANCHOR_NORMALIZED",
    message: `Matched line ${match.from + 1}${[...forgiven, ...chosen].join(" and")}.`,
    hint: chosenByHint ? "Check that this is the place." : "The new lines were corrected likewise.",
    line: match.from + 1
  }
}

/** Text inside a symbol is meant to be typed flush left, so that alone needs no warning. */
const isFlushLeftInSymbol = (lines: Lines, anchor: Anchor, match: Match): boolean =>
  anchor.within !== undefined &&
  anchor.old.some((line) => /^\S/.test(line)) &&
  forgivenIn(lines, anchor, match).every((difference) => difference === "indentation")

const sentTwice = (at: number, match: Match): Problem => ({
  code: "ANCHOR_NOT_FOUND",
  message: `old is not at the given line, but new is, at line ${at + 1} (already applied?). old matches only elsewhere, at line ${match.from + 1}.`,
  hint: `If it is applied, leave this edit out. If line ${match.from + 1} is meant, give that line.`,
  line: at + 1
})

/** A removal of at most this many lines, this far from its hint, is as likely to have found a twin as to be stale. */
const TWIN_LINES = 3
const TWIN_DISTANCE = 20

/** A removal leaves no trace, so one that is sent twice cannot be told from one with a stale line number. */
const farRemoval = ({ hint, origin, old, new: typed, surround }: AnchorRequest, match: Match): Problem | undefined => {
  const distance = Math.abs(match.from - (hint ?? match.from))
  if (hint === undefined || typed.length > 0 || surround || origin.patchLine || distance <= HINT_REACH) return undefined
  const line = match.from + 1
  const where = `at line ${line}, far from the given line ${hint + 1}`
  if (distance <= TWIN_DISTANCE || old.filter((text) => !isBlank(text)).length > TWIN_LINES) {
    return {
      code: "ANCHOR_NORMALIZED",
      message: `Removed the only match, ${where}.`,
      hint: "Check that this is the place.",
      line
    }
  }
  return {
    code: "ANCHOR_NOT_FOUND",
    message: `old matches only ${where} (already applied?).`,
    hint: `If it is applied, leave this edit out. If line ${line} is meant, give that line.`,
    line
  }
}

const linesWritten = ({ old, new: typed, surround }: AnchorRequest): ReadonlyArray<string> =>
  surround ? [...surround.before, ...old, ...surround.after] : typed

/** The spans for a matched anchor, if its new lines can be read in one way only. */
export const spanOfMatch = (lines: Lines, request: AnchorRequest, match: Match, report: Report): Array<EditSpan> => {
  const { origin, insertion, surround } = request
  const end = lines.start(match.to)
  if (insertion !== undefined) return [{ origin, start: end, end, text: insertion, wholeLines: true }]
  // The guard against suspect content sees an insertion without its neighbours, and so cannot tell a listing from data.
  if (surround?.indent === 0 && isPastedListing(request.old, linesWritten(request), match.from + 1)) {
    const message = "The lines to insert have the line numbers of a listing, and they would be written into the file."
    const hint = 'Send them without the numbers. If they are meant, set allow to ["SUSPECT_CONTENT"].'
    report(origin, { code: "SUSPECT_CONTENT", message, hint, line: match.from + 1 })
  }
  const spans = surround
    ? surroundMatch(lines, request, match, surround)
    : Result.map(replacementSpan(lines, request, match), (span) => [span])
  if (Result.isSuccess(spans)) return spans.success.map((span) => ({ origin, ...span }))
  report(origin, { ...spans.failure, expected: request.old.join("\n") })
  return []
}

const PATCH_HINT =
  "Context, removed lines and a scope after @@ are whole lines, copied from the file. Leave out what is already applied."

/** Reports anchors that are not in the file, each with its near miss. */
export function* reportMisses(lines: Lines, missing: ReadonlyArray<AnchorRequest>, report: Report): Steps<void> {
  const misses = yield* explainMisses(lines, missing)
  missing.forEach(({ origin, old }, which) => {
    const { message = "", hint = "", candidate } = misses[which] ?? {}
    const seen = { line: candidate?.line, expected: old.join("\n"), actual: candidate?.text }
    report(origin, { code: "ANCHOR_NOT_FOUND", message, hint: origin.patchLine ? PATCH_HINT : hint, ...seen })
  })
}

/** The problem of an anchor that is missing from the lines it is confined to, but stands elsewhere. */
const foundOutside = (
  { within }: AnchorRequest,
  found: Matches | undefined,
  describe?: DescribeLine
): Problem | undefined => {
  const numbers = (found?.matches ?? []).map(({ from }) => from + 1)
  if (within === undefined || numbers.length === 0) return undefined
  return {
    code: "ANCHOR_NOT_FOUND",
    message: `old is not within lines ${within.from + 1}-${within.to}, but at ${lineList(numbers, false, describe)}.`,
    hint: "Name the symbol that holds it, or none."
  }
}

export function* anchorSpans(
  lines: Lines,
  requests: ReadonlyArray<AnchorRequest>,
  report: Report,
  describe?: DescribeLine
): Steps<Array<EditSpan>> {
  const resolutions = yield* resolveAnchorsInSteps(lines, requests)
  const confined = requests.filter(({ within }, which) => within && resolutions[which]?.kind === "missing")
  const elsewhere = new Map((yield* findMatches(lines, confined)).map((found, which) => [confined[which], found]))
  const missing: Array<AnchorRequest> = []
  const spans = yield* flatMapInSteps(requests, (request, which): Array<EditSpan> => {
    const resolution = resolutions[which] ?? { kind: "missing" }
    const tell = (problem: Problem): [] => {
      report(request.origin, { ...problem, expected: request.old.join("\n") })
      return []
    }
    switch (resolution.kind) {
      case "ambiguous":
        return tell(ambiguity(resolution, request, describe))
      case "applied":
        return tell(sentTwice(resolution.at, resolution.match))
      case "missing": {
        const outside = foundOutside(request, elsewhere.get(request), describe)
        if (outside) return tell(outside)
        missing.push({ ...request, hint: request.hint ?? request.within?.from })
        return []
      }
      case "found": {
        const { match, chosenByHint } = resolution
        const removal = farRemoval(request, match)
        if (removal?.code === "ANCHOR_NOT_FOUND") return tell(removal)
        const found = spanOfMatch(lines, request, match, report)
        const forgiven = chosenByHint || !(isExact(match) || isFlushLeftInSymbol(lines, request, match))
        const warning = removal ?? (forgiven && normalization(lines, request, match, chosenByHint))
        const repeated = repeatedLines(lines, { old: request.old, new: linesWritten(request) }, match)
        for (const problem of [warning, repeated]) if (problem && found.length > 0) tell(problem)
        return found
      }
    }
  })
  yield* reportMisses(lines, missing, report)
  return spans
}
