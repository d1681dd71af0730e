/** Resolves the chunks of a `*** Begin Patch` to spans. */
import type { Steps } from "../model/steps.ts"
import { isExact, type Match, matchAt } from "../text/anchors/match.ts"
import { type EditSpan, normalization, type Report, spanOfMatch } from "../text/anchors/spans.ts"
import { Lines, typedLines } from "../text/lines.ts"
import { sortSpans } from "../text/splice.ts"
import { type Chunk, placeChunks, requestOf } from "./chunk-places.ts"
import { withoutContext, withoutEnding } from "./hunk-spans.ts"
import type { Dialect } from "./section.ts"

/** One span for each run of changed lines, with the added lines as they were sent. */
const literalSpans = (lines: Lines, chunk: Chunk, match: Match): Array<EditSpan> => {
  const added = typedLines(chunk.new)
  let at = match.from
  return (chunk.marks.match(/ +|[-+]+/g) ?? []).flatMap((run) => {
    const from = at
    const typed = added.splice(0, run.replaceAll("-", "").length)
    at += run.replaceAll("+", "").length
    if (run.startsWith(" ")) return []
    const ending = lines.endingNear(at > from ? from : Math.max(0, from - 1))
    const text = typed.map((line) => line + ending).join("")
    return { origin: chunk.origin, start: lines.start(from), end: lines.start(at), text, wholeLines: true }
  })
}

/** The span of a chunk whose added lines are corrected for whatever its match forgave. */
const correctedSpans = (lines: Lines, chunk: Chunk, match: Match, report: Report): Array<EditSpan> => {
  const request = requestOf(chunk)
  // The shared match knew nothing of this chunk's new lines, which may tell the width of a tab.
  const own = (match.indents && matchAt(lines, request, match.from)) || match
  const spans = spanOfMatch(lines, request, own, report)
  if (spans.length > 0 && !isExact(match)) report(chunk.origin, normalization(lines, request, match, false))
  return spans.map((span) => withoutContext(lines, chunk, span))
}

/** Takes the ending that `padded` has added to the file out of the spans that reach it, by joining them into one. */
const withoutPadding = (padded: Lines, length: number, spans: ReadonlyArray<EditSpan>): Array<EditSpan> => {
  const kept = sortSpans(spans)
  const tail: Array<EditSpan> = []
  while (kept.at(-1)?.end === (tail[0]?.start ?? padded.text.length)) tail.unshift(...kept.splice(-1))
  const [first] = tail
  if (first === undefined) return kept
  const before = first.start === 0 ? "" : padded.ending(padded.indexAt(first.start - 1))
  const text = withoutEnding(before + tail.map((span) => span.text).join(""))
  return [...kept, { origin: first.origin, start: first.start - before.length, end: length, text }]
}

/** Resolves the chunks of one section. */
export function* chunkSpans(
  lines: Lines,
  chunks: ReadonlyArray<Chunk>,
  report: Report,
  dialect: Dialect = "editset"
): Steps<Array<EditSpan>> {
  if (chunks.length === 0) return []
  if (dialect === "editset") {
    return [...(yield* placeChunks(lines, chunks, dialect, report))].flatMap(([chunk, match]) =>
      chunk.old === "" ? literalSpans(lines, chunk, match) : correctedSpans(lines, chunk, match, report)
    )
  }
  // To the SDK a newline separates lines rather than ending one, so one more ending makes each of its lines whole.
  const padded = new Lines(lines.text + lines.endingNear(lines.count - 1))
  const placed = [...(yield* placeChunks(padded, chunks, dialect, report))]
  const spans = placed.flatMap(([chunk, match]) => literalSpans(padded, chunk, match))
  return withoutPadding(padded, lines.text.length, spans)
}
