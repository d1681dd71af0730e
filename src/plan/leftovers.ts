/** Leftovers are judged on the result of a batch: they follow its later changes, and get their words when all are known. */
import type { Problem } from "../model/diagnostic.ts"
import { groupBy, sumOf } from "../model/group.ts"
import type { Leftover, Pending } from "../model/leftover.ts"
import { byKind, inOrder, listByKind, listLines } from "./line-lists.ts"
import { quoted } from "../model/names.ts"
import { clip, counted, joined, takeFitting } from "../text/display/clip.ts"
import { Lines } from "../text/lines.ts"
import { applySpans, shiftedBy, sortSpans } from "../text/splice.ts"
import type { Retouch } from "./edits.ts"

const LINE_CHARS = 160
const QUOTED_CHARS = 1500

/** The line of `lines` that holds an offset, cut short around it. */
export const lineWithText = (lines: Lines, offset: number): Pick<Leftover, "line" | "text"> => {
  const index = lines.indexAt(offset)
  const whole = lines.at(index)
  const indent = whole.length - whole.trimStart().length
  return { line: index + 1, text: clip(whole.trim(), LINE_CHARS, offset - lines.start(index) - indent) }
}

/** Where each leftover stands after a refactoring's changes. One that they replace is gone, unless they carry its line off. */
export const following = (retouches: ReadonlyArray<Retouch>): ((pending: Pending) => Array<Pending>) => {
  const results = new Map<Retouch, string>()
  const resultOf = (retouch: Retouch): string => {
    results.set(retouch, results.get(retouch) ?? applySpans(retouch.text, retouch.spans ?? []))
    return results.get(retouch) ?? ""
  }
  const byFile = new Map(retouches.map((retouch) => [retouch.file, retouch]))
  return (pending) => {
    const { source, start, end } = pending
    const own = byFile.get(pending.file)
    if (own === undefined || own.text !== source) return [pending]
    const to = (retouch: Retouch, at: number): Array<Pending> => [
      { ...pending, file: retouch.file, source: resultOf(retouch), start: at, end: at + end - start }
    ]
    const spans = sortSpans(own.spans ?? [])
    if (own.spans && !spans.some((span) => span.start < end && start < span.end)) {
      const earlier = spans.filter((span) => span.end <= start)
      return to(own, start + sumOf(earlier, (span) => span.text.length - (span.end - span.start)))
    }
    const word = source.slice(start, end)
    // An argument that changes places may stand in any span of its list. The nearest is the likeliest.
    const [holder] = spans
      .filter(({ text, rearranges }) => rearranges && text.includes(word))
      .sort((a, b) => Math.abs(a.start - start) - Math.abs(b.start - start))
    if (holder && spans.some((span) => span.rearranges && span.start < end && start < span.end))
      return to(own, shiftedBy(spans.slice(0, spans.indexOf(holder)))(holder.start) + holder.text.indexOf(word))
    const lineStart = source.lastIndexOf("\n", start) + 1
    const head = source.slice(lineStart, end).trimStart()
    const carrier = retouches.find((retouch) =>
      retouch.spans?.some(({ text, renames }) => !renames && text.includes(head))
    )
    return carrier ? to(carrier, resultOf(carrier).lastIndexOf(head) + head.length - (end - start)) : []
  }
}

/** As many lines as fit, each with its place and text, and then where the others are. */
export const quoteLines = (lines: ReadonlyArray<Omit<Leftover, "kind">>): string => {
  const quotes = lines.map(({ file, line, text }) => `${file}:${line}: ${text}`)
  const shown = takeFitting(quotes, QUOTED_CHARS, (quote) => quote.length + 1)
  const rest = lines.slice(shown.length)
  return joined([...shown, rest.length > 0 && `and ${rest.length} more, in ${listLines(rest)}`])
}

const refusal = (name: string, lines: ReadonlyArray<Omit<Leftover, "kind">>): string =>
  `${counted(lines.length, "line")} may use ${quoted(name)}, but no compiler can tell:\n${quoteLines(lines)}`

export interface Judged {
  readonly problem: Problem | undefined
  readonly leftovers: ReadonlyArray<Leftover>
}

/** The refusal or warning for a problem's `leftovers`. `renamed` gives the path that a file has after the batch. */
export const judgeLeftovers = (
  { leftovers: given, ...problem }: Problem,
  renamed: (path: string) => string,
  isAllowed: boolean
): Judged => {
  const { name = "", places = [] } = given ?? {}
  const leftovers = byKind(
    [...groupBy(places, ({ file }) => file)].flatMap(([file, own]) => {
      const lines = new Lines(own[0].source)
      return own.map(({ start, kind }) => {
        const { line, text } = lineWithText(lines, start)
        return { file: renamed(file), line, kind, text }
      })
    })
  )
  const refusing = isAllowed ? [] : inOrder(places.flatMap((one) => one.refusing ?? []))
  if (refusing.length > 0) {
    return { leftovers, problem: { code: "UNSURE_USES", message: refusal(name, refusing), hint: given?.retry ?? "" } }
  }
  const message = `${quoted(name)} is left ${listByKind(leftovers)}${problem.message}`
  return { leftovers, problem: leftovers.length > 0 ? { ...problem, message } : undefined }
}
