/** The near-miss report: why an anchor was not found, and enough of the file's true text to retry without a read. */
import { finishSteps, flatMapInSteps, type Steps } from "../../model/steps.ts"
import { counted } from "../display/clip.ts"
import { closestWindows, type Window } from "./closest.ts"
import { changedRuns } from "../diffs/diff.ts"
import { firstDifference, renderDifference } from "../display/invisibles.ts"
import { isBlank, Lines, typedLines } from "../lines.ts"
import { clipMarksIn, numbered, parseNumbered } from "../display/listing.ts"
import { FragmentFinder, type NearFragment } from "./fragments.ts"
import { type Anchor, bareLine } from "./match.ts"
import { findLineRuns } from "./sequences.ts"

/** The lines of a file that are most like an anchor. */
export interface Candidate {
  /** Counted from 1. */
  readonly line: number
  /** How alike they are, from 0 to 1. */
  readonly ratio: number
  readonly text: string
}

export interface NearMiss {
  readonly candidate: Candidate | undefined
  readonly message: string
  readonly hint: string
}

const MAX_DIFFERENCES = 4
const MAX_LISTED = 24

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" }

const unescaped = (old: ReadonlyArray<string>): Array<string> => {
  const text = old.join("\n")
  const plain = text.replace(/\\([ntr"'`\\])/g, (_, escaped: string) => ESCAPES[escaped] ?? escaped)
  return plain === text ? [] : typedLines(plain)
}

/** The differing lines with their invisible differences marked, then the file's lines around them. */
const compare = (lines: Lines, old: ReadonlyArray<string>, { from }: Window): Array<string> => {
  const window = lines.slice(from, from + old.length + 3)
  const runs = changedRuns(old, window).flatMap((run) => {
    if (run.to < old.length) return [run]
    // The window is longer than the anchor, to catch up with lines that it forgot. What is left over is no difference.
    return run.from < run.to ? [{ ...run, newTo: Math.min(run.newTo, run.newFrom + run.to - run.from) }] : []
  })
  const pairs = runs.flatMap((run) =>
    Array.from({ length: Math.max(run.to - run.from, run.newTo - run.newFrom) }, (_, offset) => ({
      typed: run.from + offset < run.to ? old[run.from + offset] : undefined,
      actual: run.newFrom + offset < run.newTo ? window[run.newFrom + offset] : undefined,
      index: from + Math.min(run.newFrom + offset, run.newTo)
    }))
  )
  const differences = pairs.slice(0, MAX_DIFFERENCES).map(({ typed, actual, index }) => {
    if (typed === undefined) return `line ${index + 1} is missing from old`
    if (actual === undefined) return `not in the file, before line ${index + 1}: ${renderDifference(typed, "")}`
    return `line ${index + 1}, old:  ${renderDifference(typed, actual)}\nline ${index + 1}, file: ${renderDifference(actual, typed)}`
  })
  const more =
    pairs.length > MAX_DIFFERENCES ? [`and ${counted(pairs.length - MAX_DIFFERENCES, "more difference")}`] : []

  const focus = new Map(pairs.map(({ typed, actual, index }) => [index, firstDifference(actual ?? "", typed ?? "")]))
  const end = Math.min(lines.count, Math.max(from + old.length, (pairs.at(-1)?.index ?? 0) + 1))
  const relevant = (index: number): boolean => end - from <= 8 || [-1, 0, 1].some((step) => focus.has(index + step))
  const listed = Array.from({ length: end - from }, (_, offset) => from + offset).filter(relevant)
  const listing = listed.slice(0, MAX_LISTED).map((index) => numbered(lines, index, focus.get(index)))
  return [...differences, ...more, "The file has:", ...listing, ...(listed.length > MAX_LISTED ? ["…"] : [])]
}

/** The lines that hold the text from offset `start` to `end`, each clipped around that text if it is long. */
const listingOf = (lines: Lines, start: number, end: number): string => {
  const first = lines.indexAt(start)
  const last = lines.indexAt(Math.max(start, end - 1))
  const indices = last - first < 8 ? Array.from({ length: last - first + 1 }, (_, at) => first + at) : [first, last]
  return ["The file has:", ...indices.map((index) => numbered(lines, index, start - lines.start(index)))].join("\n")
}

const percent = (ratio: number): string => `${Math.min(99, Math.floor(ratio * 100))}% alike`

const describeFragment = (lines: Lines, typed: string, { start, ratio }: NearFragment): string => {
  const actual = lines.text.slice(start, start + typed.length)
  const differsAt = start + firstDifference(typed, actual)
  return [
    `Closest is part of line ${lines.indexAt(differsAt) + 1} (${percent(ratio)}).`,
    `old:  ${renderDifference(typed, actual)}`,
    `file: ${renderDifference(actual, typed)}`,
    listingOf(lines, Math.max(start, differsAt - 80), start + typed.length)
  ].join("\n")
}

/** Where `new` already stands: in the closest window, or anywhere if it is unique and more than a bracket. */
const alreadyThere = (
  anchor: Anchor,
  places: ReadonlyArray<number>,
  window: Window | undefined
): number | undefined => {
  const size = anchor.new.join("").trim().length
  const reach = anchor.old.length + anchor.new.length
  const inWindow = places.find((from) => window && Math.abs(from - window.from) < reach && size > 0)
  return inWindow ?? (places.length === 1 && size > 3 ? places[0] : undefined)
}

/** The lines that are most like `old`, or the part of a line if that is clearly more like it. */
const describeClosest = (
  lines: Lines,
  old: ReadonlyArray<string>,
  window: Window | undefined,
  fragments: FragmentFinder
): string | undefined => {
  const typed = old.join(lines.endingNear(0)).trim()
  const toBeat = (window?.ratio ?? 0) + 0.15
  const fragment = toBeat < 1 ? fragments.nearest(typed) : undefined
  if (fragment && fragment.ratio > toBeat) return describeFragment(lines, typed, fragment)
  return (
    window &&
    [`Closest is line ${window.from + 1} (${percent(window.ratio)}).`, ...compare(lines, old, window)].join("\n")
  )
}

/** A report for each of a file's missing anchors, in order. */
export function* explainMisses(lines: Lines, anchors: ReadonlyArray<Anchor>): Steps<Array<NearMiss>> {
  if (anchors.length === 0) return []
  const windows = yield* closestWindows(lines, anchors)
  const variants = anchors.flatMap((anchor) => [anchor.new, unescaped(anchor.old)].map((old) => old.map(bareLine)))
  const places = yield* findLineRuns(lines.count, (index) => bareLine(lines.at(index)), variants, 20)
  const fragments = new FragmentFinder(lines)

  return yield* flatMapInSteps(anchors, (anchor, which): NearMiss => {
    const { old } = anchor
    const window = windows[which]
    const text = window ? lines.slice(window.from, window.from + old.length).join("\n") : ""
    const candidate = window && { line: window.from + 1, ratio: window.ratio, text }
    const closest = (): string | undefined => describeClosest(lines, old, window, fragments)
    const report = (cause: string, hint: string, shown: string | undefined = closest()): NearMiss => ({
      candidate,
      message: shown === undefined ? cause : `${cause} ${shown}`,
      hint
    })
    /** The listing of the lines that hold `parts`, joined by `separator`, if the file has them. */
    const listingFor = (parts: ReadonlyArray<string>, separator: string): string | undefined => {
      const fragment = parts.join(separator)
      const offset = isBlank(parts.join("")) ? -1 : fragments.exact(fragment, window?.from ?? 0)
      return offset === -1 ? undefined : listingOf(lines, offset, offset + fragment.length)
    }

    const applied = alreadyThere(anchor, places[2 * which] ?? [], window)
    if (applied !== undefined) {
      const cause = `old is not in the file, but new is already there, at line ${applied + 1} (already applied?).`
      return report(cause, "If it is applied, leave this edit out. If not, copy old from the file's lines.")
    }
    const ending = lines.endingNear(window?.from ?? 0)
    const partial = listingFor(old, ending)
    if (partial)
      return report("old is only part of a line.", "Use substitute for part of a line, or send whole lines.", partial)
    const escaped = old.length > 1 ? listingFor(old, "\\n") : undefined
    if (escaped) {
      const cause = "old has a line break where the file has a backslash and an n."
      return report(cause, "Escape that backslash once more, in old and new.", escaped)
    }
    if (old.some((line) => clipMarksIn(line).length > 0)) {
      return report("old holds the mark of a clipped line.", "Change part of a long line with substitute or edit_file.")
    }
    const written = old.filter((line) => !isBlank(line))
    if (written.length > 0 && written.every(parseNumbered) && !parseNumbered(text)) {
      return report("old has line numbers pasted in.", "Send old and new without the numbers of the listing.")
    }
    const overEscaped = listingFor(unescaped(old), ending)
    if (overEscaped || places[2 * which + 1]?.length) {
      return report(
        "old is escaped once too often.",
        "Send old and new with one level of backslashes less.",
        overEscaped
      )
    }
    const shown = closest()
    const hint = shown ? "Copy old from the file's lines." : "Read the file again, or check that it is the right one."
    return report("old is not in the file.", hint, shown ?? "Nothing in the file is similar.")
  })
}

const explainOne = (lines: ReadonlyArray<string>, old: string): NearMiss | undefined => {
  const text = lines.map((line) => (line.endsWith("\n") ? line : `${line}\n`)).join("")
  return finishSteps(explainMisses(new Lines(text), [{ old: typedLines(old), new: [] }]))[0]
}

/** The window of `lines` that is most like `old`, or nothing if none is similar. */
export const closestCandidate = (lines: ReadonlyArray<string>, old: string): Candidate | undefined =>
  explainOne(lines, old)?.candidate

/** Why `old` is not among `lines`, as a refusal would say it. */
export const explainNearMiss = (
  lines: ReadonlyArray<string>,
  old: string
): { readonly candidate: Candidate | undefined; readonly message: string } => {
  const { candidate, message = "" } = explainOne(lines, old) ?? {}
  return { candidate, message }
}
