/** A `Revision` is a document's changes as spans. This makes one for each document, and finds the spans that collide. */
import { editsOf, type RangeEdit } from "../model/change.ts"
import { withoutBom } from "../text/encoding/codec.ts"
import { endingOf, withEnding } from "../text/lines.ts"
import { overlaps, sortSpans } from "../text/splice.ts"
import type { EditSpan, Report } from "../text/anchors/spans.ts"
import type { Tally } from "./counts.ts"
import type { Document } from "./documents.ts"
import type { Findings } from "./findings.ts"
import { rangeFaults, type RangeTexts, resolveEdits } from "./spans.ts"
import type { Target } from "./targets.ts"

export interface Revision {
  readonly document: Document
  /** Sorted. */
  readonly spans: ReadonlyArray<EditSpan>
  /** Reports against the file as the operation in question spelled it. */
  readonly report: Report
}

/** Checks every range first, since its lines may go to another file. */
export const readRanges = (documents: ReadonlyArray<Document>, findings: Findings): RangeTexts => {
  const texts = new Map<RangeEdit, string>()
  for (const { targets, lines } of documents) {
    for (const target of targets) {
      for (const edit of editsOf(target.change).filter((edit) => edit.kind === "range")) {
        const faults = rangeFaults(lines, edit)
        for (const fault of faults) findings.report({ origin: edit.origin, file: target.change.file }, fault)
        if (faults.length === 0)
          texts.set(edit, lines.text.slice(lines.start(edit.line - 1), lines.start(edit.endLine)))
      }
    }
  }
  return texts
}

const wholeFile = ({ targets: [{ change }], lines, charset }: Document): Array<EditSpan> | undefined => {
  if (change.kind !== "create" && change.kind !== "rewrite") return undefined
  const content = charset.bom ? withoutBom(change.content) : change.content
  const text = change.kind === "create" && endingOf(lines.text) === "\r\n" ? withEnding(content, "\r\n") : content
  return [{ origin: change.origin, start: 0, end: lines.text.length, text }]
}

const reportOverlaps = ({ document, spans, report }: Revision): void => {
  const reported = new Set<EditSpan["origin"]>()
  for (const [earlier, { origin, start }] of overlaps(spans)) {
    if (reported.has(origin)) continue
    reported.add(origin)
    const { op, edit, patchLine } = earlier.origin
    const other = patchLine
      ? `patch line ${patchLine}`
      : `operation ${op + 1}${edit === undefined ? "" : `, edit ${edit + 1}`}`
    const line = document.lines.indexAt(start) + 1
    const hint = "Every edit sees the original text: make the two one edit, or let them share no line."
    report(origin, { code: "OVERLAPPING_EDITS", message: `This overlaps ${other} at line ${line}.`, hint, line })
  }
}

/** Resolves a document's changes, and adds its `substitute` matches to `tallies`. */
export const revise = (
  document: Document,
  ranges: RangeTexts,
  tallies: Map<number, Tally>,
  findings: Findings
): Revision => {
  const { targets, lines, charset } = document
  const spellings = new Map(targets.map(({ change }) => [change.origin.op, change.file]))
  const report: Report = (origin, problem) => findings.report({ origin, file: spellings.get(origin.op) ?? "" }, problem)

  // Globs can select two hard links to one file. Its matches count under each name, as in a search, but change once.
  const isSubstitute = (target: Target): boolean => editsOf(target.change)[0]?.kind === "substitute"
  const edits = targets.filter(
    (target) => !isSubstitute(target) || spellings.get(target.change.origin.op) === target.change.file
  )
  const found =
    wholeFile(document) ??
    resolveEdits(
      lines,
      charset.bom,
      edits.flatMap(({ change }) => editsOf(change)),
      ranges,
      report
    )
  const inOrder = found.sort((a, b) => a.origin.op - b.origin.op || (a.origin.edit ?? 0) - (b.origin.edit ?? 0))
  const revision = { document, spans: sortSpans(inOrder), report }
  reportOverlaps(revision)

  const matches = new Map<number, Array<number>>()
  for (const { change } of targets.filter(isSubstitute)) {
    const { op } = change.origin
    const places = matches.get(op) ?? []
    matches.set(op, places)
    tallies.set(op, (tallies.get(op) ?? new Map()).set(change.file, places))
  }
  for (const { origin, start } of revision.spans) matches.get(origin.op)?.push(lines.indexAt(start) + 1)
  return revision
}
