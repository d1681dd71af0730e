/** What an undo may still write when some of its paths cannot be restored, without losing text from both places. */
import { isomorphicDecode } from "@exodus/bytes/encoding.js"
import type { Item } from "../../commit/schedule.ts"
import type { PathChange, State, TreeChange } from "../../model/plan.ts"

/** Lines by their ASCII words alone, because a block that moved may have changed its indent and its encoding. */
const linesOf = (state: State): Set<string> => {
  const text = state.kind === "file" ? isomorphicDecode(state.bytes) : ""
  return new Set(text.split(/[\r\n]/).map((line) => line.replace(/[^!-~]+/g, "") || line.trim()))
}

/** The lines that `state` has and `other` lacks. */
const linesOnlyIn = (state: State, other: State): Array<string> => {
  const others = linesOf(other)
  return [...linesOf(state)].filter((line) => line !== "" && !others.has(line))
}

const linkedPaths = ({ before, after }: PathChange): Array<string> =>
  [before, after].flatMap((state) => (state.kind === "file" && state.sameAs) || [])

const removesEntry = ({ before, after }: PathChange): boolean =>
  before.kind !== "absent" && (before.kind !== after.kind || before.kind === "symlink")

/**
 * `tree` without the `failed` items and without those that must wait for them. While anything is still to be restored,
 * nothing is removed, and no file gives up a line that a waiting file is to get back. The names of one file wait together.
 */
export const withoutDependents = (tree: TreeChange, failed: ReadonlyArray<Item>): TreeChange => {
  const waiting = new Set(failed)
  const waitingPaths = new Set<string>()
  const awaitedLines = new Set<string>()
  let restoring = false
  const mustWait = (change: PathChange): boolean =>
    (restoring && removesEntry(change)) ||
    [change.path, ...linkedPaths(change)].some((path) => waitingPaths.has(path)) ||
    (awaitedLines.size > 0 && linesOnlyIn(change.before, change.after).some((line) => awaitedLines.has(line)))

  let added = failed
  while (added.length > 0) {
    for (const item of added) {
      waiting.add(item)
      restoring ||= "from" in item || item.after.kind !== "absent"
      if ("from" in item) continue
      for (const path of [item.path, ...linkedPaths(item)]) waitingPaths.add(path)
      for (const line of linesOnlyIn(item.after, item.before)) awaitedLines.add(line)
    }
    added = tree.changes.filter((change) => !waiting.has(change) && mustWait(change))
  }
  return {
    root: tree.root,
    changes: tree.changes.filter((change) => !waiting.has(change)),
    renames: tree.renames.filter((rename) => !waiting.has(rename))
  }
}
