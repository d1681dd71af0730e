/**
 * The window of a file that is most like a missing anchor. Similarity only ever explains a refusal. Rare words nominate
 * a few windows and only those are scored, so many anchors still share one pass over the file.
 */
import { flatMapInSteps, forEachIndex, type Steps } from "../../model/steps.ts"
import type { Lines } from "../lines.ts"
import type { Anchor } from "./match.ts"

export interface Window {
  readonly from: number
  /** From 0 to 1. */
  readonly ratio: number
}

/** Below this, showing a window would mislead more than help. */
const MIN_RATIO = 0.5
const WORD = /[\p{L}\p{N}_]+/gu
const MAX_POSTINGS = 50
const MAX_NOMINATED = 4
const MAX_WORDS = 12
/** Up to this many comparisons of lines, every window is scored. */
const EXHAUSTIVE = 5000
/** Only the first lines of an anchor, and the first characters of a line, are compared. */
const MAX_LINES = 200
const MAX_CHARS = 400

/** Counts of character pairs. It is shared between calls, and each leaves it at zero. */
const tally = new Uint16Array(0x10000)

/** Twice the number of character pairs that two lines share (Dice's coefficient before its division). */
const sharedPairs = (a: string, b: string): number => {
  if (a === b) return 2 * (a.length + 1)
  const pairAt = (line: string, at: number): number =>
    (((line.charCodeAt(at - 1) || 0) << 8) ^ (line.charCodeAt(at) || 0)) & 0xffff
  let shared = 0
  for (let at = 0; at <= a.length; at++) tally[pairAt(a, at)] = (tally[pairAt(a, at)] ?? 0) + 1
  for (let at = 0; at <= b.length; at++) {
    const left = tally[pairAt(b, at)] ?? 0
    if (left === 0) continue
    tally[pairAt(b, at)] = left - 1
    shared++
  }
  for (let at = 0; at <= a.length; at++) tally[pairAt(a, at)] = 0
  return 2 * shared
}

const comparable = (line: string): string => line.slice(0, MAX_CHARS).trim().replace(/\s+/g, " ")

/** How alike two lines are, from 0 to 1, whitespace aside. */
export const lineSimilarity = (first: string, second: string): number => {
  const a = comparable(first)
  const b = comparable(second)
  return sharedPairs(a, b) / (a.length + b.length + 2)
}

/** A line may sit one or two off its place, where the anchor forgot or invented a line. */
const ratioAt = (lines: Lines, old: ReadonlyArray<string>, from: number): number => {
  const window = lines.slice(from, from + old.length + 2).map(comparable)
  let shared = 0
  let size = 0
  old.forEach((typed, index) => {
    const actual = window[index] ?? ""
    const moved = old.length > 2 && typed !== actual && window.slice(Math.max(0, index - 2), index + 3).includes(typed)
    shared += moved ? 1.8 * (typed.length + 1) : sharedPairs(typed, actual)
    size += typed.length + (moved ? typed : actual).length + 2
  })
  return shared / size
}

const wordsOf = (line: string): ReadonlyArray<string> => line.slice(0, MAX_CHARS).match(WORD) ?? []

/** For each word of the anchors, the first lines that hold it. */
function* postingsFor(lines: Lines, anchors: ReadonlyArray<Anchor>): Steps<Map<string, Array<number>>> {
  const words = anchors.flatMap(({ old }) => old.slice(0, MAX_LINES).flatMap(wordsOf))
  const postings = new Map(words.map((word): [string, Array<number>] => [word, []]))
  yield* forEachIndex(lines.count, (index) => {
    for (const word of wordsOf(lines.at(index))) {
      const places = postings.get(word)
      if (places && places.length < MAX_POSTINGS && places.at(-1) !== index) places.push(index)
    }
  })
  return postings
}

const nominate = (old: ReadonlyArray<string>, postings: Map<string, Array<number>>): Array<number> => {
  const rarest = old
    .flatMap((line, offset) => wordsOf(line).map((word) => ({ offset, places: postings.get(word) ?? [] })))
    .filter(({ places }) => places.length > 0)
    .sort((a, b) => a.places.length - b.places.length)
  const votes = new Map<number, number>()
  for (const { offset, places } of rarest.slice(0, MAX_WORDS)) {
    if (places.length === MAX_POSTINGS && votes.size > 0) break
    for (const place of places) votes.set(place - offset, (votes.get(place - offset) ?? 0) + 1 / places.length)
  }
  return [...votes]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_NOMINATED)
    .map(([from]) => Math.max(0, from))
}

/** The closest window for each anchor, or nothing where no window is similar. */
export function* closestWindows(lines: Lines, anchors: ReadonlyArray<Anchor>): Steps<Array<Window | undefined>> {
  const comparisons = lines.count * anchors.reduce((sum, { old }) => sum + Math.min(old.length, MAX_LINES), 0)
  const postings = comparisons > EXHAUSTIVE ? yield* postingsFor(lines, anchors) : undefined
  const everywhere = postings ? [] : Array.from({ length: lines.count }, (_, from) => from)
  return yield* flatMapInSteps(anchors, ({ old, hint }) => {
    const typed = old.slice(0, MAX_LINES).map(comparable)
    const hinted = hint !== undefined && hint < lines.count ? [hint] : []
    let best: Window | undefined
    for (const from of [...hinted, ...(postings ? nominate(typed, postings) : everywhere)]) {
      const ratio = ratioAt(lines, typed, from)
      if (ratio >= MIN_RATIO && ratio > (best?.ratio ?? 0)) best = { from, ratio }
    }
    return best
  })
}
