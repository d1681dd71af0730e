/** A `Revision` is all the edits to the content and mode of one file. This groups them, and finds spans that collide. */
import { describeOrigin, type Origin } from "../model/change.ts"
import type { Problem } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import type { EditSpan } from "../text/anchors/spans.ts"
import { overlaps, sortSpans } from "../text/splice.ts"
import type { FileEdit } from "./edits.ts"
import type { Findings } from "./findings.ts"
import type { Target } from "./targets.ts"
import { mixedEncodings, type TextFile } from "./tree.ts"

export interface Revision {
  /** The target of the first edit. */
  readonly target: Target
  readonly edits: ReadonlyArray<FileEdit>
  readonly write: Extract<FileEdit, { kind: "write" }> | undefined
  readonly mode: Extract<FileEdit, { kind: "mode" }> | undefined
  /** The text that `spans` belong to. */
  readonly source: TextFile | undefined
  /** Sorted, and without those in `repeats`. */
  readonly spans: ReadonlyArray<EditSpan>
  /** Spans that say the same as one in `spans`, and so count once. */
  readonly repeats: ReadonlyArray<EditSpan>
  /** Reports against the file as the operation in question spelled it. */
  readonly report: (origin: Origin, problem: Problem) => void
}

const isRepeat = (span: EditSpan, previous: EditSpan | undefined): boolean =>
  span.end > span.start && span.start === previous?.start && span.end === previous.end && span.text === previous.text

const reportOverlaps = ({ spans, report }: Revision, { lines }: TextFile): void => {
  const reported = new Set<Origin>()
  for (const [earlier, { origin, start }] of overlaps(spans)) {
    if (reported.has(origin)) continue
    reported.add(origin)
    const line = lines.indexAt(start) + 1
    const message = `This overlaps ${describeOrigin(earlier.origin)} at line ${line}.`
    const hint = "Every edit sees the original text: make the two one edit, or let them share no line."
    report(origin, { code: "OVERLAPPING_EDITS", message, hint, line })
  }
}

const revisionOf = (targets: readonly [Target, ...Array<Target>], findings: Findings): Revision => {
  const [target] = targets
  const edits = targets.map(({ edit }) => edit)
  const report: Revision["report"] = (origin, problem) => {
    const { file } = edits.find((edit) => edit.origin.op === origin.op) ?? target.edit
    findings.report({ origin, file }, problem)
  }
  const splices = edits.filter((edit) => edit.kind === "splice")
  const source = splices[0]?.source
  const charsets = new Set(
    splices.map(({ source: { charset } }) => (charset.bom ? `${charset.name} with a BOM` : charset.name))
  )
  if (charsets.size > 1) report(target.edit.origin, mixedEncodings(charsets))
  const sorted = sortSpans(
    splices
      .flatMap(({ spans }) => spans)
      .sort((a, b) => a.origin.op - b.origin.op || (a.origin.edit ?? 0) - (b.origin.edit ?? 0))
  )
  const revision: Revision = {
    target,
    edits,
    write: edits.find((edit) => edit.kind === "write"),
    mode: edits.find((edit) => edit.kind === "mode"),
    source,
    spans: sorted.filter((span, at) => !isRepeat(span, sorted[at - 1])),
    repeats: sorted.filter((span, at) => isRepeat(span, sorted[at - 1])),
    report
  }
  if (source) reportOverlaps(revision, source)
  return revision
}

/** One revision for each file. Two spellings or links of one file are one file. */
export const revisionsOf = (targets: ReadonlyArray<Target>, findings: Findings): Array<Revision> => {
  const revising = targets.filter(({ edit }) => edit.kind !== "remove" && edit.kind !== "rename")
  return Array.from(groupBy(revising, ({ at }) => at.fileId).values(), (own) => revisionOf(own, findings))
}
