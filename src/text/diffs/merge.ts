/** Three-way merge by lines. As in diff3 and git, changes that overlap or touch collide unless they are the same. */
import { changedText } from "./text-diff.ts"

/** `base` with the changes of both sides, or nothing if they collide. */
export const mergeTexts = (base: string, one: string, other: string): string | undefined => {
  const changes = [one, other].flatMap((side) =>
    Array.from(changedText(base, side), ({ from, to, newFrom, newTo }) => ({
      from,
      to,
      text: side.slice(newFrom, newTo)
    }))
  )
  let merged = ""
  let last: (typeof changes)[number] | undefined
  for (const change of changes.sort((a, b) => a.from - b.from)) {
    if (last?.from === change.from && last.to === change.to && last.text === change.text) continue
    if (last && change.from <= last.to) return undefined
    merged += base.slice(last?.to ?? 0, change.from) + change.text
    last = change
  }
  return merged + base.slice(last?.to ?? 0)
}
