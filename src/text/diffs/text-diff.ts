/**
 * Line diffs of whole texts. A string for each line of a large file would take many times the file's memory, so only
 * small stretches that differ are ever split into lines. A `Run` here holds offsets, each at the start of a line.
 */
import type { Pause } from "../../model/steps.ts"
import { countLines, lineStart, nextLine } from "../offsets.ts"
import { changedRuns, type Run } from "./diff.ts"
import { longestCommonChain, noteLine } from "./patience.ts"

/** The most lines, of both sides together, that are split at once. It is also the size of a sample. */
const MAX_LINES = 20_000

/** Comparing slices is native, and many times faster than comparing characters. */
const COMPARE_STEPS = [4096, 64, 1]

const withoutCommonEnds = (before: string, after: string, { from, to, newFrom, newTo }: Run): Run => {
  const shorter = Math.min(to - from, newTo - newFrom)
  const same = (at: number, newAt: number, length: number): boolean =>
    before.slice(at, at + length) === after.slice(newAt, newAt + length)
  let start = 0
  for (const step of COMPARE_STEPS)
    while (start + step <= shorter && same(from + start, newFrom + start, step)) start += step
  start = lineStart(before, from + start) - from
  let end = 0
  for (const step of COMPARE_STEPS)
    while (start + end + step <= shorter && same(to - end - step, newTo - end - step, step)) end += step
  const startsLine = (text: string, at: number): boolean => at === 0 || text[at - 1] === "\n"
  if (end > 0 && !(startsLine(before, to - end) && startsLine(after, newTo - end)))
    end = to - nextLine(before, to - end)
  return { from: from + start, to: to - end, newFrom: newFrom + start, newTo: newTo - end }
}

const splitLines = (text: string, from: number, to: number) => {
  const lines: Array<string> = []
  const starts: Array<number> = []
  for (let at = from; at < to;) {
    starts.push(at)
    lines.push(text.slice(at, (at = nextLine(text, at))))
  }
  return { lines, offsetOf: (line: number): number => starts[line] ?? to }
}

const diffSmall = (before: string, after: string, within: Run): Array<Run> => {
  const old = splitLines(before, within.from, within.to)
  const fresh = splitLines(after, within.newFrom, within.newTo)
  return changedRuns(old.lines, fresh.lines).map(({ from, to, newFrom, newTo }) => ({
    from: old.offsetOf(from),
    to: old.offsetOf(to),
    newFrom: fresh.offsetOf(newFrom),
    newTo: fresh.offsetOf(newTo)
  }))
}

const CHARS_BETWEEN_PAUSES = 1 << 20

/** Picks about `rate` lines for each character. A line's hash decides, so both texts pick the same ones. */
const sampleInto = (places: Map<string, number>, text: string, from: number, to: number, rate: number): void => {
  const threshold = rate * 2 ** 32
  let start = from
  let hash = 0
  for (let at = from; at < to; at++) {
    const code = text.charCodeAt(at)
    hash = Math.imul(hash ^ code, 0x9e3779b1)
    if (code !== 10) continue
    if (hash >>> 0 < threshold * (at + 1 - start)) noteLine(places, text.slice(start, at + 1), start)
    start = at + 1
    hash = 0
  }
}

function* sampleLines(text: string, from: number, to: number, rate: number): Generator<Pause, Map<string, number>> {
  const places = new Map<string, number>()
  for (let at = from; at < to;) {
    const end = Math.min(to, nextLine(text, at + CHARS_BETWEEN_PAUSES))
    sampleInto(places, text, at, end, rate)
    at = end
    yield undefined
  }
  return places
}

const WINDOW_LINES = 500
const MAX_WINDOW_EDITS = 2000

/** For a large stretch whose lines repeat: diffs a window at each difference. Past the limit, the rest is replaced whole. */
function* diffByWindows(before: string, after: string, within: Run): Generator<Run> {
  const windowEnd = (text: string, from: number, to: number): number => {
    let end = from
    for (let count = 0; count < WINDOW_LINES && end < to; count++) end = nextLine(text, end)
    return end
  }
  let rest = within
  for (let edits = 0; edits < MAX_WINDOW_EDITS && rest.from < rest.to && rest.newFrom < rest.newTo;) {
    const to = windowEnd(before, rest.from, rest.to)
    const newTo = windowEnd(after, rest.newFrom, rest.newTo)
    const runs = diffSmall(before, after, { ...rest, to, newTo })
    if (to === rest.to && newTo === rest.newTo) return yield* runs
    // What differs toward the end of a window may match something beyond it, so the next window starts there.
    const middle = (rest.from + to) / 2
    const unsure = runs.findIndex((run, at) => (at > 0 && run.from > middle) || (run.to === to && run.newTo === newTo))
    const [unfinished] = unsure === -1 ? [] : runs.splice(unsure)
    if (runs.length === 0) break
    for (const run of runs) edits += countLines(before, run.from, run.to) + countLines(after, run.newFrom, run.newTo)
    yield* runs
    rest = withoutCommonEnds(before, after, {
      ...rest,
      from: unfinished?.from ?? to,
      newFrom: unfinished?.newFrom ?? newTo
    })
  }
  if (rest.from < rest.to || rest.newFrom < rest.newTo) yield rest
}

function* diffWithin(before: string, after: string, within: Run, samplesLeft: number): Generator<Run | Pause> {
  const whole = withoutCommonEnds(before, after, within)
  const { to, newTo } = whole
  let { from, newFrom } = whole
  if (from === to && newFrom === newTo) return
  if (from === to || newFrom === newTo) return yield whole
  const isSmall = countLines(before, from, to, MAX_LINES) + countLines(after, newFrom, newTo, MAX_LINES) < MAX_LINES
  if (isSmall) return yield* diffSmall(before, after, whole)
  const rate = MAX_LINES / (to - from + newTo - newFrom)
  const matches =
    samplesLeft === 0
      ? []
      : longestCommonChain(yield* sampleLines(before, from, to, rate), yield* sampleLines(after, newFrom, newTo, rate))
  if (matches.length === 0) return yield* diffByWindows(before, after, whole)
  for (const { line, at, newAt } of [...matches, { line: "", at: to, newAt: newTo }]) {
    yield* diffWithin(before, after, { from, to: at, newFrom, newTo: newAt }, samplesLeft - 1)
    from = at + line.length
    newFrom = newAt + line.length
  }
}

/** Each sample reads its stretch again, so this bounds how often a character is read. */
const MAX_SAMPLES = 3

/** Where two texts differ, by whole lines and in order. At least one common line lies between two runs. */
export const changedText = (before: string, after: string): Iterable<Run | Pause> =>
  diffWithin(before, after, { from: 0, to: before.length, newFrom: 0, newTo: after.length }, MAX_SAMPLES)
