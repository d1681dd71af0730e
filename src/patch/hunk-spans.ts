/** Resolves the hunks of a unified diff to spans: byte for byte where they match so, and else as anchors. */
import type { Origin } from "../model/change.ts"
import type { ChunkEdit, HunkEdit } from "./section.ts"
import { endingOf, type Lines, linesWithEndings, typedLines, withEnding } from "../text/lines.ts"
import { anchorSpans, type EditSpan, type Report } from "../text/anchors/spans.ts"

type Hunk = HunkEdit & { readonly origin: Origin }

const unended = (text: string): string => text.replace(/\r?\n$/, "")

const lastOf = (text: string): string | undefined => linesWithEndings(text).at(-1)

/** A patch's context is not part of its edit: it keeps its bytes, and two hunks may share it. */
export const withoutContext = (lines: Lines, edit: HunkEdit | ChunkEdit, span: EditSpan): EditSpan => {
  const [old, fresh] = [linesWithEndings(lines.text.slice(span.start, span.end)), linesWithEndings(span.text)]
  const endsInContext = lastOf(edit.old) === lastOf(edit.new) && old.at(-1) === unended(fresh.at(-1) ?? "\0")
  if (endsInContext) fresh[fresh.length - 1] = old.at(-1) ?? ""
  let [head, tail] = [0, 0]
  while (head < old.length && old[head] === fresh[head]) head++
  while (head + tail < Math.min(old.length, fresh.length) && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++
  const start = span.start + old.slice(0, head).join("").length
  const end = span.end - old.slice(old.length - tail).join("").length
  return { ...span, start, end, text: fresh.slice(head, fresh.length - tail).join("") }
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

const insertion = (lines: Lines, hunk: Hunk, ending: ReturnType<typeof endingOf>, report: Report): Array<EditSpan> => {
  const { line = lines.count === 0 ? 1 : Infinity, origin, verbatim } = hunk
  if (line > lines.count + 1) {
    const message = `The hunk has no old lines, and no line number within the file's ${lines.count}.`
    report(origin, { code: "ANCHOR_NOT_FOUND", message, hint: "Add the lines around it as context." })
    return []
  }
  const [start, text] = [
    lines.start(line - 1),
    !verbatim && ending === "\r\n" ? withEnding(hunk.new, ending) : hunk.new
  ]
  return [{ ...spanAt(lines, hunk, start, start, text), wholeLines: true }]
}

export const hunkSpans = (lines: Lines, hunks: ReadonlyArray<Hunk>, report: Report): Array<EditSpan> => {
  const ending = hunks.some(({ old }) => old === "") ? endingOf(lines.text) : undefined
  const sought = new Map<Origin, Hunk>()
  const placed = hunks.flatMap((hunk) => {
    if (hunk.old === "") return insertion(lines, hunk, ending, report)
    const exact = hunk.line === undefined ? undefined : exactSpan(lines, hunk, lines.start(hunk.line - 1))
    if (exact === undefined) sought.set(hunk.origin, hunk)
    return exact ? withoutContext(lines, hunk, exact) : []
  })
  const requests = [...sought.values()].map(({ origin, old, new: typed, line }) => ({
    origin,
    old: typedLines(old),
    new: typedLines(typed),
    hint: line && line - 1
  }))
  const found = anchorSpans(lines, requests, report).flatMap((span) => {
    const hunk = sought.get(span.origin)
    if (hunk === undefined) return []
    const text = hunk.new.endsWith("\n") || lastOf(hunk.old) === lastOf(hunk.new) ? span.text : unended(span.text)
    return withoutContext(
      lines,
      hunk,
      exactSpan(lines, hunk, span.start) ?? spanAt(lines, hunk, span.start, span.end, text)
    )
  })
  return [...placed, ...found]
}
