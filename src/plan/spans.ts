/** Resolves every kind of text edit on one file to spans of its original text. */
import type { RangeEdit, TextEdit } from "../model/change.ts"
import type { Problem } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { BOM } from "../text/encoding/codec.ts"
import { renderDifference } from "../text/display/invisibles.ts"
import { endingOf, type Lines, typedLines, withEnding } from "../text/lines.ts"
import { Rung } from "../text/anchors/match.ts"
import { findOccurrences, type Occurrences } from "../text/substring.ts"
import { type AnchorRequest, anchorSpans, type EditSpan, lineList, type Report, spanOfMatch } from "../text/anchors/spans.ts"
import { chunkSpans } from "../patch/chunk-spans.ts"
import { hunkSpans } from "../patch/hunk-spans.ts"

/** The text of each range that stands where it was said to. */
export type RangeTexts = ReadonlyMap<RangeEdit, string>

type Of<Kind> = Extract<TextEdit, { kind: Kind }>

/** What is wrong with the ends of a range. */
export const rangeFaults = (lines: Lines, { line, old, endLine, endOld }: RangeEdit): Array<Problem> => {
  const ends = [["old", old, line] as const, ["end_old", endOld, endLine] as const]
  return ends.flatMap(([key, sent, number]): Array<Problem> => {
    const [typed = "", ...more] = typedLines(sent)
    const actual = lines.at(number - 1)
    if (number <= lines.count && typed === actual && more.length === 0) return []
    const found =
      number > lines.count
        ? `The file has only ${lines.count} lines.`
        : `\n${key}: ${renderDifference(typed, actual)}\n${number}|${renderDifference(actual, typed)}`
    const hint = "old and end_old are exactly the range's first and last line, indent included, at line and end_line."
    const message = `${key} is not line ${number}. ${found}`.replace(" \n", "\n")
    return [{ code: "ANCHOR_NOT_FOUND", message, hint, line: number, expected: sent, actual }]
  })
}

/** Whole lines that are added to a file end as its lines do. */
const asLinesOf = (text: string, ending: ReturnType<typeof endingOf>): string => {
  const own = ending === "mixed" ? undefined : ending
  const ended = text === "" || text.endsWith("\n") ? text : text + (own ?? (text.includes("\r\n") ? "\r\n" : "\n"))
  return own ? withEnding(ended, own) : ended
}

/** A model that copied the first line with the file's BOM would otherwise write a second one. */
const anchorRequest = (
  { origin, old, new: typed, ...edit }: Of<"anchor" | "substring">,
  bom: boolean
): AnchorRequest => {
  const read = (text: string): Array<string> =>
    typedLines(bom && old.startsWith(BOM) && text.startsWith(BOM) ? text.slice(1) || "\n" : text)
  return { origin, old: read(old), new: read(typed), hint: "line" in edit && edit.line ? edit.line - 1 : undefined }
}

/** The matches that a substring edit takes, or why it takes none. */
const taken = (
  lines: Lines,
  edit: Of<"substitute" | "substring">,
  found: Occurrences
): Occurrences["spans"] | Problem => {
  const { spans, overlapping } = found
  const count = edit.kind === "substring" ? edit.count : -1
  const wanted = count > 1 ? spans.slice(0, count) : spans
  const ambiguous = (message: string, hint: string): Problem => ({
    code: "ANCHOR_AMBIGUOUS",
    message,
    hint,
    expected: edit.old
  })
  const places = (some: Occurrences["spans"]): string =>
    lineList(some.slice(0, 100).map(({ start }) => lines.indexAt(start) + 1))
  if (overlapping && (count <= 1 || spans.length <= count + 1)) {
    return ambiguous(
      `Two matches of old overlap each other at ${places(spans.slice(-1))}.`,
      "Add the text around it to old."
    )
  }
  if (count === 1 && spans.length > 1) {
    const hint = `Add neighbouring text to old, or set count to -1 to replace all ${spans.length}.`
    return ambiguous(`old matches ${spans.length} times, at ${places(spans)}.`, hint)
  }
  return wanted
}

export const resolveEdits = (
  lines: Lines,
  bom: boolean,
  edits: ReadonlyArray<TextEdit>,
  ranges: RangeTexts,
  report: Report
): Array<EditSpan> => {
  const spans: Array<ReadonlyArray<EditSpan>> = []
  const anchors: Array<AnchorRequest> = []
  const end = lines.text.length
  const substrings = edits.filter((edit) => edit.kind === "substitute" || edit.kind === "substring")
  const needles = substrings.map((edit) => ({ word: false, ...edit }))
  const occurrences = findOccurrences(lines, needles, LIMITS.batchEdits).values()
  const ending = edits.some(({ kind }) => kind === "arrival") ? endingOf(lines.text) : undefined

  for (const edit of edits) {
    const { origin } = edit
    switch (edit.kind) {
      case "anchor":
        anchors.push(anchorRequest(edit, bom))
        break
      case "range": {
        if (!ranges.has(edit)) break
        const match = { rung: Rung.exact, from: edit.line - 1, to: edit.endLine }
        const request = { origin, old: lines.slice(match.from, match.to), new: typedLines(edit.new) }
        spans.push(spanOfMatch(lines, request, match, report))
        break
      }
      case "arrival": {
        const text = asLinesOf(ranges.get(edit.range) ?? "", ending)
        if (edit.after === undefined) spans.push([{ origin, start: end, end, text, wholeLines: true }])
        else anchors.push({ origin, old: typedLines(edit.after), new: [], insertion: text })
        break
      }
      case "append": {
        const text = asLinesOf(edit.content, lines.count > 0 ? lines.endingNear(lines.count - 1) : undefined)
        spans.push([{ origin, start: end, end, text, wholeLines: true }])
        break
      }
      case "substitute":
      case "substring": {
        const found = taken(lines, edit, occurrences.next().value ?? { spans: [], overlapping: false })
        if ("code" in found) report(origin, found)
        else if (found.length === 0 && edit.kind === "substring") anchors.push(anchorRequest(edit, bom))
        else spans.push(found.map((span) => ({ ...span, origin })))
      }
    }
  }
  return [
    ...spans.flat(),
    ...anchorSpans(lines, anchors, report),
    ...hunkSpans(
      lines,
      edits.filter((edit) => edit.kind === "hunk"),
      report
    ),
    ...chunkSpans(
      lines,
      edits.filter((edit) => edit.kind === "chunk"),
      report
    )
  ]
}
