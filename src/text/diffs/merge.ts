/** Three-way merge by lines. As in diff3 and git, changes that overlap or touch collide unless they are the same. */
import type { Steps } from "../../model/steps.ts"
import { changedText } from "./text-diff.ts"

interface Change {
  readonly from: number
  readonly to: number
  readonly text: string
}

/** Returns `base` with the changes of both sides, or nothing if they collide. */
export function* mergeTexts(base: string, one: string, other: string): Steps<string | undefined> {
  const changes: Array<Change> = []
  for (const side of [one, other]) {
    for (const run of changedText(base, side)) {
      if (run) changes.push({ from: run.from, to: run.to, text: side.slice(run.newFrom, run.newTo) })
      yield undefined
    }
  }
  let merged = ""
  let last: Change | undefined
  for (const change of changes.sort((a, b) => a.from - b.from)) {
    if (last?.from === change.from && last.to === change.to && last.text === change.text) continue
    if (last && change.from <= last.to) return undefined
    merged += base.slice(last?.to ?? 0, change.from) + change.text
    last = change
  }
  return merged + base.slice(last?.to ?? 0)
}
