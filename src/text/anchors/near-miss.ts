/** The near-miss report: why an anchor was not found, and enough of the file's true text to retry without a read. */
import { counted } from "../display/clip.ts"
import { closestWindows, type Window } from "./closest.ts"
import { changedRuns } from "../diffs/diff.ts"
import { firstDifference, renderDifference } from "../display/invisibles.ts"
import { isBlank, Lines, typedLines } from "../lines.ts"
import { numbered, parseNumbered } from "../display/listing.ts"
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
/** How many characters may be scanned, over all the anchors of a file, for an anchor that is part of a line. */
const SCAN_BUDGET = 100_000_000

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

/** Finds an anchor as part of a line: in its closest window, then in the whole file while the budget lasts. */
const fragmentFinder = (lines: Lines): ((old: ReadonlyArray<string>, from: number) => number) => {
  let budget = SCAN_BUDGET
  const search = (fragment: string, start: number, end: number): number => {
    if ((budget -= end - start) < 0 && end - start > 100 * fragment.length) return -1
    const offset = lines.text.slice(start, end).indexOf(fragment)
    return offset === -1 ? -1 : start + offset
  }
  return (old, from) => {
    const fragment = old.join(lines.endingNear(from))
    const nearby = search(fragment, lines.start(from), lines.start(from + old.length))
    return nearby === -1 ? search(fragment, 0, lines.text.length) : nearby
  }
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

const describeClosest = (lines: Lines, old: ReadonlyArray<string>, window: Window | undefined): string => {
  if (!window) return "Nothing in the file is similar."
  const percent = Math.min(99, Math.floor(window.ratio * 100))
  return [`Closest is line ${window.from + 1} (${percent}% alike).`, ...compare(lines, old, window)].join("\n")
}

/** A report for each of a file's missing anchors, in order. */
export const explainMisses = (lines: Lines, anchors: ReadonlyArray<Anchor>): Array<NearMiss> => {
  if (anchors.length === 0) return []
  const windows = closestWindows(lines, anchors)
  const variants = anchors.flatMap((anchor) => [anchor.new, unescaped(anchor.old)].map((old) => old.map(bareLine)))
  const places = findLineRuns(lines.count, (index) => bareLine(lines.at(index)), variants, 20)
  const findFragment = fragmentFinder(lines)

  return anchors.map((anchor, which): NearMiss => {
    const { old } = anchor
    const window = windows[which]
    const text = window ? lines.slice(window.from, window.from + old.length).join("\n") : ""
    const candidate = window && { line: window.from + 1, ratio: window.ratio, text }
    const report = (cause: string, hint: string, shown: string = describeClosest(lines, old, window)): NearMiss => ({
      candidate,
      message: `${cause} ${shown}`,
      hint
    })

    const applied = alreadyThere(anchor, places[2 * which] ?? [], window)
    if (applied !== undefined) {
      const cause = `old is not in the file, but new is already there, at line ${applied + 1} (already applied?).`
      return report(cause, "If it is applied, leave this edit out. If not, copy old from the file's lines.")
    }
    const written = old.filter((line) => !isBlank(line))
    const offset = written.length > 0 ? findFragment(old, window?.from ?? 0) : -1
    if (offset !== -1) {
      const first = lines.indexAt(offset)
      const ends = [...new Set([first, first + old.length - 1])]
      const shown = ends.map((index) => numbered(lines, index, offset - lines.start(index)))
      const hint = "Use substitute for part of a line, or send whole lines."
      return report("old is only part of a line.", hint, ["The file has:", ...shown].join("\n"))
    }
    if (written.length > 0 && written.every(parseNumbered) && !parseNumbered(text)) {
      return report("old has line numbers pasted in.", "Send old and new without the numbers of the listing.")
    }
    if (places[2 * which + 1]?.length) {
      return report("old is escaped once too often.", "Send old and new with one level of backslashes less.")
    }
    const hint = window ? "Copy old from the file's lines." : "Read the file again, or check that it is the right one."
    return report("old is not in the file.", hint)
  })
}

const explainOne = (lines: ReadonlyArray<string>, old: string): NearMiss | undefined => {
  const text = lines.map((line) => (line.endsWith("\n") ? line : `${line}\n`)).join("")
  return explainMisses(new Lines(text), [{ old: typedLines(old), new: [] }])[0]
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
