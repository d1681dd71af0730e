/** Warns of tracked files that move to where git ignores them, since the next commit would record them as deleted. */
import * as Effect from "effect/Effect"
import { groupBy } from "../model/group.ts"
import { baseName, parentOf, parentsOf, renamer } from "../model/plan.ts"
import { finding } from "../plan/edits.ts"
import { renamesOf } from "../plan/outcomes.ts"
import type { Guard } from "../plan/planner.ts"
import { someOf } from "../text/display/clip.ts"
import { ignoredAmong, indexEntries } from "../workspace/git.ts"

export const ignoredDestinations: Guard = Effect.fnUntraced(function* (outcomes, { root }) {
  const moves = new Map(outcomes.flatMap(({ rename, target }) => (rename ? [[rename.from, target] as const] : [])))
  if (moves.size === 0) return []
  const renamed = renamer(renamesOf(outcomes))
  const trackedIn = (folder: string) => Effect.map(indexEntries(root, folder), (all) => all.map(({ path }) => path))
  const moved = yield* Effect.forEach(moves, ([from, { at }]) =>
    at.info?.type === "Directory" ? trackedIn(from) : Effect.succeed([from])
  )
  const ignored = yield* ignoredAmong(root, moved.flat().map(renamed))
  if (ignored.size === 0) return []

  // Git has judged by the ignore files as they are, and the batch may change one.
  const unsettled = new Set(
    outcomes.flatMap(({ change }) => (change && baseName(change.path) === ".gitignore" ? parentOf(change.path) : []))
  )
  const tracked = new Set(yield* trackedIn("."))
  const lost = moved.flat().filter((path) => tracked.has(path) && ignored.has(renamed(path)))
  const byMove = groupBy(lost, (path) => moves.get([path, ...parentsOf(path)].find((one) => moves.has(one)) ?? path))
  return [...byMove].flatMap(([target, paths]) => {
    if (target === undefined) return []
    const arrived = paths.map(renamed)
    const isSure = arrived.every((path) => ![...parentsOf(path), ""].some((folder) => unsettled.has(folder)))
    return finding(target.edit, {
      code: "IGNORED_BY_GIT",
      severity: "warning",
      message: `Git ignores ${someOf(arrived)}${isSure ? "" : ", unless the batch's change to .gitignore ends that"}. Without git add -f, a commit would drop what was tracked.`,
      hint: "Choose another place, or change the ignore rule."
    })
  })
})
