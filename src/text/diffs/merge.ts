/** Three-way merge by lines. As in diff3 and git, changes that overlap or touch collide unless they are the same. */
import { changedRuns } from "./diff.ts"
import { linesWithEndings } from "../lines.ts"

/** `base` with the changes of both sides, or nothing if they collide. */
export const mergeTexts = (base: string, one: string, other: string): string | undefined => {
  const lines = linesWithEndings(base)
  const changes = [one, other].flatMap((side) => {
    const changed = linesWithEndings(side)
    const runs = changedRuns(lines, changed)
    return runs.map(({ from, to, newFrom, newTo }) => ({ from, to, text: changed.slice(newFrom, newTo).join("") }))
  })
  let merged = ""
  let last: (typeof changes)[number] | undefined
  for (const change of changes.sort((a, b) => a.from - b.from)) {
    if (last?.from === change.from && last.to === change.to && last.text === change.text) continue
    if (last && change.from <= last.to) return undefined
    merged += lines.slice(last?.to ?? 0, change.from).join("") + change.text
    last = change
  }
  return merged + lines.slice(last?.to ?? 0).join("")
}
