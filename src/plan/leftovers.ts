/** Mentions that an operation left as they were. They are found before the batch, and reported as they lie after it. */
import * as Result from "effect/Result"
import type { Leftover, Problem } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { distinctPlaces } from "../model/leftover.ts"
import { quoted } from "../model/names.ts"
import { renamer } from "../model/plan.ts"
import { clip, counted, takeFitting } from "../text/display/clip.ts"
import { decodeText } from "../text/encoding/codec.ts"
import { Lines } from "../text/lines.ts"
import { type Outcome, renamesOf } from "./outcomes.ts"
import type { Revision } from "./revisions.ts"

const MAX_CHARS = 400
const MAX_LINES_A_FILE = 6

/**
 * The warning that `text` still stands at `places`, the likeliest first. `when` says whether their lines are numbered as
 * before or after the batch. `leftoversAfter` words it once it knows where the lines end up, ahead of any message.
 */
export const leftoversOf = (
  text: string,
  places: ReadonlyArray<Leftover>,
  when: "before" | "after" = "before"
): Problem => ({
  code: "LEFTOVERS",
  severity: "warning",
  message: "",
  hint: "Look at them, and change those that meant it.",
  leftovers: { text, places, when }
})

/** Such as "a.ts:3,9 b.md:1", cut short. */
export const listPlaces = (places: ReadonlyArray<Leftover>): string => {
  const lines = groupBy(distinctPlaces(places), ({ file }) => file)
  const entries = [...lines].map(([file, own]) => {
    const numbers = own.slice(0, MAX_LINES_A_FILE).map(({ line }) => line)
    return `${clip(file, 200)}:${numbers.join()}${own.length > MAX_LINES_A_FILE ? ",…" : ""}`
  })
  const shown = takeFitting(entries, MAX_CHARS, (entry) => entry.length + 1)
  return shown.join(" ") + (shown.length < lines.size ? ` and ${counted(lines.size - shown.length, "more file")}` : "")
}

const lineBreaksIn = (text: string): number => text.split("\n").length - 1

/** The number that a line has after its file's edits. It has none if they take `text` from it. */
const lineAfter = ({ source, spans, write }: Revision, line: number, text: string): number | undefined => {
  if (write || source === undefined) return write ? undefined : line
  const { lines } = source
  const start = lines.start(line - 1)
  const end = start + lines.at(line - 1).length
  let shift = 0
  for (const span of spans) {
    if (span.start > start) break
    if (span.end >= end && span.end > start) {
      const kept = span.text.indexOf(text)
      return kept < 0 ? undefined : lines.indexAt(span.start) + 1 + shift + lineBreaksIn(span.text.slice(0, kept))
    }
    if (span.end <= start) shift += lineBreaksIn(span.text) - lineBreaksIn(lines.text.slice(span.start, span.end))
  }
  return line + shift
}

const INSIDE_WORD = /(?<=[\p{ID_Continue}$])[\p{ID_Continue}$]/uy

const holdsWord = (line: string, word: string): boolean => {
  const isBoundary = (offset: number): boolean => {
    INSIDE_WORD.lastIndex = offset
    return !INSIDE_WORD.test(line)
  }
  for (let at = line.indexOf(word); at >= 0; at = line.indexOf(word, at + 1)) {
    if (isBoundary(at) && isBoundary(at + word.length)) return true
  }
  return false
}

/** The lines, as numbered after the batch, on which an edit other than a rename writes `word`. */
const linesWriting = ({ source, spans, write }: Revision, { text, change }: Outcome, word: string): Array<number> => {
  const linesOf = (added: string, first: number): Array<number> =>
    added.includes(word) ? added.split("\n").flatMap((line, at) => (holdsWord(line, word) ? first + at : [])) : []
  if (write) {
    const copied = !text && change?.after.kind === "file" ? decodeText(change.after.bytes) : undefined
    return linesOf(text?.after ?? (copied && Result.getOrUndefined(copied)?.text) ?? "", 1)
  }
  if (source === undefined || text === undefined || spans.every((span) => span.renames)) return []
  const after = new Lines(text.after)
  let shift = 0
  return spans.flatMap((span) => {
    // Whole lines after an unfinished one are given a line break first.
    const at = span.start + shift
    const isPushed = span.wholeLines && span.text !== "" && at > 0 && after.text[at - 1] !== "\n"
    const start = isPushed ? after.text.indexOf("\n", at) + 1 : at
    shift = start + span.text.length - span.end
    return span.renames ? [] : linesOf(span.text, after.indexAt(start) + 1)
  })
}

/** Gives a warning of `leftoversOf` its words and the places of after the batch, or nothing if none is left. */
export const leftoversAfter = (
  revisions: ReadonlyArray<Revision>,
  outcomes: ReadonlyArray<Outcome>
): ((problem: Problem) => Problem | undefined) => {
  const revised = new Map(revisions.map((revision) => [revision.target.at.path, revision]))
  const removed = new Set(outcomes.flatMap(({ change }) => (change?.after.kind === "absent" ? change.path : [])))
  const renamed = renamer(renamesOf(outcomes))
  return (problem) => {
    const { text = "", places: given = [], when } = problem.leftovers ?? {}
    const kept = distinctPlaces(given).flatMap(({ file, line: old }) => {
      if (when === "after") return { file, line: old }
      const revision = revised.get(file)
      const line = revision ? lineAfter(revision, old, text) : old
      return line === undefined || removed.has(file) ? [] : { file: renamed(file), line }
    })
    const written = (when === "after" ? [] : outcomes).flatMap((outcome) => {
      const { path } = outcome.target.at
      const revision = revised.get(path)
      return (revision ? linesWriting(revision, outcome, text) : []).map((line) => ({ file: renamed(path), line }))
    })
    const places = distinctPlaces([...written, ...kept])
    if (places.length === 0) return undefined
    const message = `${quoted(text)} still stands on ${counted(places.length, "line")}: ${listPlaces(places)}`
    return { ...problem, message: message + problem.message, leftovers: { text, places } }
  }
}
