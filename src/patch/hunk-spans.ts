/** Resolves the hunks of a unified diff to spans: byte for byte where they match so, and otherwise as anchors. */
import type { Origin } from "../model/change.ts"
import type { Steps } from "../model/steps.ts"
import { anchorSpans, type EditSpan, type Report } from "../text/anchors/spans.ts"
import { type Lines, linesWithEndings, typedLines, withEnding } from "../text/lines.ts"
import { commonEnds } from "../text/offsets.ts"
import { sortSpans, splice } from "../text/splice.ts"
import { isBlob } from "./blob.ts"
import { type ChunkEdit, CUT_SHORT, type HunkEdit } from "./section.ts"

type Hunk = HunkEdit & { readonly origin: Origin; readonly file: string }

export const withoutEnding = (text: string): string => text.replace(/\r?\n$/, "")

const endsInContext = (edit: HunkEdit | ChunkEdit): boolean =>
  linesWithEndings(edit.old).at(-1) === linesWithEndings(edit.new).at(-1)

/** A patch's context is not part of its edit: it keeps its bytes, and two hunks may share it. */
export const withoutContext = (lines: Lines, edit: HunkEdit | ChunkEdit, span: EditSpan): EditSpan => {
  const before = linesWithEndings(lines.text.slice(span.start, span.end))
  const after = linesWithEndings(span.text)
  const last = after.at(-1)
  if (last !== undefined && endsInContext(edit) && before.at(-1) === withoutEnding(last)) {
    after[after.length - 1] = withoutEnding(last)
  }
  const { head, tail } = commonEnds(before, after)
  const start = span.start + before.slice(0, head).join("").length
  const end = span.end - before.slice(before.length - tail).join("").length
  return { ...span, start, end, text: after.slice(head, after.length - tail).join("") }
}

/** Only at the end of the file can a line go without its ending. */
const spanAt = (lines: Lines, { origin }: Hunk, start: number, end: number, text: string): EditSpan => {
  const joinsNext = end < lines.text.length && text !== "" && !text.endsWith("\n")
  return { origin, start, end, text: joinsNext ? text + lines.endingNear(lines.indexAt(start)) : text }
}

const exactSpan = (lines: Lines, hunk: Hunk, start: number): EditSpan | undefined => {
  const end = start + hunk.old.length
  const matches = lines.text.startsWith(hunk.old, start) && (hunk.old.endsWith("\n") || end === lines.text.length)
  return matches ? spanAt(lines, hunk, start, end, hunk.new) : undefined
}

/** The span of each hunk that has old lines, context included. */
function* matchHunks(lines: Lines, hunks: ReadonlyArray<Hunk>, report: Report): Steps<Map<Hunk, EditSpan>> {
  const spans = new Map<Hunk, EditSpan>()
  const sought = new Map<Origin, Hunk>()
  for (const hunk of hunks.filter(({ old }) => old !== "")) {
    const exact = hunk.line === undefined ? undefined : exactSpan(lines, hunk, lines.start(hunk.line - 1))
    if (exact) spans.set(hunk, exact)
    else sought.set(hunk.origin, hunk)
  }
  const requests = [...sought.values()].map((hunk) => ({
    origin: hunk.origin,
    file: hunk.file,
    old: typedLines(hunk.old),
    new: typedLines(hunk.new),
    hint: hunk.line && hunk.line - 1
  }))
  for (const span of yield* anchorSpans(lines, requests, report)) {
    const hunk = sought.get(span.origin)
    if (hunk === undefined) continue
    const text = hunk.new.endsWith("\n") || endsInContext(hunk) ? span.text : withoutEnding(span.text)
    spans.set(hunk, exactSpan(lines, hunk, span.start) ?? spanAt(lines, hunk, span.start, span.end, text))
  }
  return spans
}

/** How many lines below its number a hunk was found. */
const offsetOf = (lines: Lines, { line = 0, old }: Hunk, { end }: EditSpan): number =>
  lines.indexAt(end - 1) + 2 - (line + linesWithEndings(old).length)

/**
 * A hunk may have found a twin if it also fits at the offset of the hunk before or after it, or at the end of the file
 * where its last line has no newline.
 */
const reportTwins = (
  lines: Lines,
  matched: ReadonlyMap<Hunk, EditSpan>,
  hunks: ReadonlyArray<Hunk>,
  report: Report
): void => {
  const placed = hunks.flatMap((hunk) => {
    const span = matched.get(hunk)
    return span && hunk.line !== undefined ? { hunk, line: hunk.line, offset: offsetOf(lines, hunk, span) } : []
  })
  placed.forEach(({ hunk, line, offset }, at) => {
    const places = [placed[at - 1], placed[at + 1]].flatMap((other) => (other ? line + other.offset : []))
    if (/[^\n]$/.test(hunk.new)) places.push(lines.count + 1 - linesWithEndings(hunk.old).length)
    const twin = places.find(
      (other) => other > 0 && other !== line + offset && exactSpan(lines, hunk, lines.start(other - 1))
    )
    if (twin === undefined) return
    report(hunk.origin, {
      code: "ANCHOR_AMBIGUOUS",
      message: `The hunk matches at line ${line + offset}, but also at line ${twin}, where the rest of the patch would put it.`,
      hint: "Correct the line numbers of the hunks, or add neighbouring lines as context."
    })
  })
}

/** Resolves the hunks of one section. */
export function* hunkSpans(lines: Lines, hunks: ReadonlyArray<Hunk>, report: Report): Steps<Array<EditSpan>> {
  const matched = yield* matchHunks(lines, hunks, report)
  reportTwins(lines, matched, hunks, report)
  const oldBlob = hunks.find(({ old }) => old === "")?.oldBlob
  // Added lines keep the patch's endings only if the file has none, or if git made the patch from these very bytes.
  const keepsEndings = lines.ending(0) === "" || (oldBlob !== undefined && isBlob(lines.text, oldBlob))
  // A hunk with no old lines has only its number, which is taken to be as far off as that of the hunk before it.
  let offset = 0
  const spans = hunks.flatMap((hunk): Array<EditSpan> => {
    const span = matched.get(hunk)
    if (span && hunk.line !== undefined) offset = offsetOf(lines, hunk, span)
    if (hunk.old !== "") return span ? [withoutContext(lines, hunk, span)] : []

    const index = (hunk.line ?? (lines.count === 0 ? 1 : Infinity)) - 1 + offset
    if (index < 0 || index > lines.count) {
      const message = `The hunk has no old lines, and no line number within the file's ${lines.count}.`
      report(hunk.origin, { code: "ANCHOR_NOT_FOUND", message, hint: "Add the lines around it as context." })
      return []
    }
    const text = keepsEndings ? hunk.new : withEnding(hunk.new, lines.endingNear(Math.max(0, index - 1)))
    return [{ ...spanAt(lines, hunk, lines.start(index), lines.start(index), text), wholeLines: true }]
  })

  const last = hunks.at(-1)
  if (last?.requiredBlob) {
    const isWhole = lines.text.includes(last.old) && isBlob(splice(lines, sortSpans(spans)).text, last.requiredBlob)
    if (!isWhole) report(last.origin, { code: "INVALID_PATCH", ...CUT_SHORT })
  }
  return spans
}
