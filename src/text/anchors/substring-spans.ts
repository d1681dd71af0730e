/** Resolves `edit_file`'s literal text to spans. Text that misjudges an indent is treated as an anchor. */
import type { Origin } from "../../model/change.ts"
import type { Problem } from "../../model/diagnostic.ts"
import { LIMITS } from "../../model/limits.ts"
import type { Steps } from "../../model/steps.ts"
import { numbered } from "../display/listing.ts"
import { indentOf } from "../indent.ts"
import { isBlank, type Lines, typedLines } from "../lines.ts"
import type { Span } from "../splice.ts"
import { findOccurrences, type Occurrences } from "../substring.ts"
import { repeatedLines } from "./actions.ts"
import { exactMatch, matchAt, typedAnchor } from "./match.ts"
import { anchorSpans, type EditSpan, lineList, normalization, type Report, spanOfMatch } from "./spans.ts"

export interface SubstringRequest {
  readonly origin: Origin
  readonly file: string
  readonly old: string
  readonly new: string
  /** How many of the first matches are replaced; -1 is all. With 1, there must be no other. */
  readonly count: number
  /** Whether the file starts with a BOM. */
  readonly bom: boolean
}

const ambiguity = (lines: Lines, count: number, { spans, overlapping }: Occurrences): Problem | undefined => {
  const places = (some: ReadonlyArray<Span>): string =>
    lineList(some.slice(0, 100).map(({ start }) => lines.indexAt(start) + 1))
  if (overlapping && (count <= 1 || spans.length <= count + 1)) {
    const message = `Two matches of old overlap each other at ${places(spans.slice(-1))}.`
    return { code: "ANCHOR_AMBIGUOUS", message, hint: "Add the text around it to old." }
  }
  if (count !== 1 || spans.length <= 1) return undefined
  const hint = `Add neighbouring text to old, or set count to -1 to replace all ${spans.length}.`
  return { code: "ANCHOR_AMBIGUOUS", message: `old matches ${spans.length} times, at ${places(spans)}.`, hint }
}

/** The ends of `old` at which a match inside an indent would leave some line at an indent that nobody typed. */
const riskyEnds = ({ old, new: typed }: SubstringRequest): { readonly start: boolean; readonly end: boolean } => {
  const indents = (text: string): string => text.split("\n").map(indentOf).join("\n")
  if (isBlank(old) || (typed !== "" && indents(old) === indents(typed))) return { start: false, end: false }
  const removesLines = typed === "" && old.endsWith("\n") && !/^\r?\n/.test(old)
  // One space before a word is a common way to match the whole word, and says nothing about the indent.
  const lead = indentOf(old)
  return { start: removesLines || (lead !== "" && (lead !== " " || typed.startsWith(" "))), end: /\n[ \t]+$/.test(old) }
}

const insideIndent = (lines: Lines, index: number, verb: string): Problem => ({
  code: "ANCHOR_AMBIGUOUS",
  message: `old ${verb} inside the indent of line ${index + 1}, so it is unclear at which indent new is meant. The file has:\n${numbered(lines, index)}`,
  hint: "Type old and new as whole lines, with their full indents.",
  line: index + 1
})

/** Replaces the whole lines of a match that starts inside an indent, and gives `new` the indent that `old` lacked. */
const asWholeLines = (lines: Lines, request: SubstringRequest, span: Span, report: Report): Array<EditSpan> => {
  const { origin, file, old, new: typed } = request
  const first = lines.indexAt(span.start)
  const last = lines.indexAt(span.end - 1)
  const rest = lines.at(last).slice(span.end - lines.start(last))
  const anchor = { origin, file, old: typedLines(old + rest), new: typedLines(typed + rest) }
  const joinsLines = old.endsWith("\n") && typed !== "" && !typed.endsWith("\n")
  const match = joinsLines ? undefined : matchAt(lines, anchor, first)
  if (match === undefined) {
    report(origin, { ...insideIndent(lines, first, "starts"), expected: old })
    return []
  }
  const spans = spanOfMatch(lines, anchor, match, report)
  if (spans.length > 0) report(origin, normalization(lines, anchor, match, false))
  const unended = lines.ending(last) === "" && !typed.endsWith("\n")
  return spans.map((whole) => (unended ? { ...whole, text: whole.text.replace(/\r?\n$/, "") } : whole))
}

export function* substringSpans(lines: Lines, request: SubstringRequest, report: Report): Steps<Array<EditSpan>> {
  const { origin, file, old, count } = request
  const [found] = yield* findOccurrences(lines, [{ old, new: request.new, word: false }], LIMITS.batchEdits)
  if (!found?.spans.length) {
    return yield* anchorSpans(lines, [{ origin, file, ...typedAnchor(old, request.new, request.bom) }], report)
  }
  const refuse = (problem: Problem): [] => {
    report(origin, { ...problem, expected: old })
    return []
  }
  const problem = ambiguity(lines, count, found)
  if (problem) return refuse(problem)

  const [only] = found.spans
  if (only && count === 1) {
    const match = exactMatch(lines.indexAt(only.start), lines.indexAt(only.end - 1) + 1)
    const head = lines.text.slice(lines.start(match.from), only.start)
    const tail = lines.text.slice(only.end, lines.start(match.to))
    const whole = { old: lines.slice(match.from, match.to), new: typedLines(head + only.text + tail) }
    const repeated = repeatedLines(lines, whole, match)
    if (repeated) report(origin, repeated)
  }

  const risky = riskyEnds(request)
  return (count > 1 ? found.spans.slice(0, count) : found.spans).flatMap((span) => {
    if (risky.end && /[ \t]/.test(lines.text.charAt(span.end))) {
      return refuse(insideIndent(lines, lines.indexAt(span.end), "ends"))
    }
    const lead = risky.start ? lines.text.slice(lines.start(lines.indexAt(span.start)), span.start) : ""
    return /^[ \t]+$/.test(lead) ? asWholeLines(lines, request, span, report) : [{ ...span, origin }]
  })
}
