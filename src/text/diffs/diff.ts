/** Diffs of lists of lines, at a bounded cost. */
import { diffArrays } from "diff"
import { longestCommonChain, noteLine } from "./patience.ts"

/** One stretch where two sequences differ: `before.slice(from, to)` became `after.slice(newFrom, newTo)`. */
export interface Run {
  readonly from: number
  readonly to: number
  readonly newFrom: number
  readonly newTo: number
}

type Texts = ReadonlyArray<string>

/** Myers' diff costs lines times edits, so past this many edits a stretch counts as replaced whole. */
const MAX_EDITS = 1000

const withoutCommonEnds = (before: Texts, after: Texts, { from, to, newFrom, newTo }: Run): Run => {
  const shorter = Math.min(to - from, newTo - newFrom)
  let start = 0
  while (start < shorter && before[from + start] === after[newFrom + start]) start++
  let end = 0
  while (start + end < shorter && before[to - end - 1] === after[newTo - end - 1]) end++
  return { from: from + start, to: to - end, newFrom: newFrom + start, newTo: newTo - end }
}

const myers = (before: Texts, after: Texts, within: Run): Array<Run> => {
  const whole = withoutCommonEnds(before, after, within)
  const removedCount = whole.to - whole.from
  const addedCount = whole.newTo - whole.newFrom
  if (removedCount + addedCount === 0) return []
  if (removedCount * addedCount <= 1) return [whole]
  const parts = diffArrays(before.slice(whole.from, whole.to), after.slice(whole.newFrom, whole.newTo), {
    maxEditLength: MAX_EDITS
  })
  if (parts === undefined) return [whole]
  const runs: Array<Run> = []
  let to = whole.from
  let newTo = whole.newFrom
  for (const { added, removed, count } of parts) {
    const last = runs.at(-1)
    const start = { from: to, newFrom: newTo }
    const continues = last?.to === to && last.newTo === newTo
    if (!added) to += count
    if (!removed) newTo += count
    if (!added && !removed) continue
    const { from, newFrom } = (continues && runs.pop()) || start
    runs.push({ from, to, newFrom, newTo })
  }
  return runs
}

const placesOf = (lines: Texts, from: number, to: number): Map<string, number> => {
  const places = new Map<string, number>()
  lines.slice(from, to).forEach((line, at) => noteLine(places, line, from + at))
  return places
}

/** Where two lists of lines differ, in order. At least one common line lies between two runs. */
export const changedRuns = (before: Texts, after: Texts): Array<Run> => {
  const whole = withoutCommonEnds(before, after, { from: 0, to: before.length, newFrom: 0, newTo: after.length })
  let { from, newFrom } = whole
  if (whole.to - from + whole.newTo - newFrom <= MAX_EDITS) return myers(before, after, whole)
  const matches = longestCommonChain(placesOf(before, from, whole.to), placesOf(after, newFrom, whole.newTo))
  return [...matches, { at: whole.to, newAt: whole.newTo }].flatMap(({ at, newAt }) => {
    const gap = { from, to: at, newFrom, newTo: newAt }
    from = at + 1
    newFrom = newAt + 1
    return myers(before, after, gap)
  })
}
