/** Line diffs at a bounded cost. A `Run` is one stretch where two lists of lines differ. */
import * as TextDiff from "effect/TextDiff"

/** `before.slice(from, to)` became `after.slice(newFrom, newTo)`. */
export interface Run {
  readonly from: number
  readonly to: number
  readonly newFrom: number
  readonly newTo: number
}

type Texts = ReadonlyArray<string>

/** Myers' diff costs lines times edits, so past this many edits a stretch counts as replaced whole. */
const MAX_EDITS = 1000

const myers = (before: Texts, after: Texts, within: Run, runs: Array<Run>): void => {
  let [at, newAt] = [within.from, within.newFrom]
  const [a, b] = [before.slice(at, within.to), after.slice(newAt, within.newTo)]
  for (const { _tag, items } of TextDiff.diff(a, b, { maxEdits: MAX_EDITS })) {
    const [from, newFrom] = [at, newAt]
    if (_tag !== "Insert") at += items.length
    if (_tag !== "Delete") newAt += items.length
    if (_tag === "Equal") continue
    const last = runs.at(-1)
    const joined = last?.to === from && last.newTo === newFrom ? runs.pop() : undefined
    runs.push({ from: joined?.from ?? from, to: at, newFrom: joined?.newFrom ?? newFrom, newTo: newAt })
  }
}

interface Landmark {
  readonly at: number
  readonly newAt: number
  readonly previous: Landmark | undefined
}

/** The longest chain of lines that occur once on each side and in the same order, as in patience diff. */
const landmarks = (before: Texts, after: Texts): Array<Landmark> => {
  const once = (lines: Texts): Map<string, number> => {
    const places = new Map<string, number>()
    lines.forEach((line, at) => places.set(line, places.has(line) ? -1 : at))
    return places
  }
  const newPlaces = once(after)
  const chains: Array<Landmark> = []
  for (const [line, at] of once(before)) {
    const newAt = newPlaces.get(line) ?? -1
    if (at === -1 || newAt === -1) continue
    let [low, high] = [0, chains.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if ((chains[middle]?.newAt ?? 0) < newAt) low = middle + 1
      else high = middle
    }
    chains[low] = { at, newAt, previous: chains[low - 1] }
  }
  const chain: Array<Landmark> = []
  for (let mark = chains.at(-1); mark; mark = mark.previous) chain.push(mark)
  return chain.reverse()
}

/** Where two lists of lines differ, in order. */
export const changedRuns = (before: Texts, after: Texts): Array<Run> => {
  const runs: Array<Run> = []
  const marks = before.length + after.length > MAX_EDITS ? landmarks(before, after) : []
  let [from, newFrom] = [0, 0]
  for (const { at, newAt } of [...marks, { at: before.length, newAt: after.length }]) {
    if (from < at || newFrom < newAt) myers(before, after, { from, to: at, newFrom, newTo: newAt }, runs)
    from = at + 1
    newFrom = newAt + 1
  }
  return runs
}

/** The hunks of a unified diff between two lists of lines with their endings. */
export const unifiedHunks = (before: Texts, after: Texts): string => {
  const script: Array<TextDiff.Edit<string>> = []
  let at = 0
  for (const { from, to, newFrom, newTo } of changedRuns(before, after)) {
    script.push(
      { _tag: "Equal", items: before.slice(at, from) },
      { _tag: "Delete", items: before.slice(from, to) },
      { _tag: "Insert", items: after.slice(newFrom, newTo) }
    )
    at = to
  }
  script.push({ _tag: "Equal", items: before.slice(at) })
  const unified = TextDiff.unified(script.filter(({ items }) => items.length > 0))
  return unified.slice(Math.max(0, unified.search(/^@@/m)))
}
