/** A plan that waits outside the lock, and need not be made again if nothing that it rests on has changed. */
import * as Effect from "effect/Effect"
import { entriesIn, orStateUnavailable } from "../commit/store.ts"
import { survey } from "../commit/survey.ts"
import type { Plan } from "../model/plan.ts"
import type { Changes } from "../plan/edits.ts"

export interface WaitingPlan {
  readonly plan: Plan
  readonly lastCommit: string | undefined
}

const lastCommit = Effect.map(orStateUnavailable(entriesIn("history")), ([newest]) => newest?.id)

/**
 * Whether a batch names just the files that its plan changes, by their own paths. Any other also rests on what the plan
 * does not show, such as a glob's matches, a link or a copy's source. Prepared edits would be the same in a new plan.
 */
const restsOnItsFiles = (plan: Plan, { resolvers }: Changes): boolean => {
  const changed = new Set(plan.changes.map(({ path }) => path))
  const requests = resolvers.flatMap((resolver) => resolver.requests)
  if (requests.some(({ file, isGlob }) => isGlob || !changed.has(file))) return false
  return (
    resolvers.every(({ isPrepared }) => isPrepared) || new Set(requests.map(({ file }) => file)).size === changed.size
  )
}

/** The caller holds the lock. What a plan moves or removes may hold more than the plan shows, so it cannot wait. */
export const setAside = Effect.fnUntraced(function* (plan: Plan, changes: Changes) {
  const onlyWrites = plan.renames.length === 0 && plan.changes.every(({ after }) => after.kind === "file")
  return onlyWrites && restsOnItsFiles(plan, changes) ? { plan, lastCommit: yield* lastCommit } : undefined
})

/** The plan, if there has been no commit since and its files are as they were. The caller holds the lock. */
export const resume = Effect.fnUntraced(function* (waiting: WaitingPlan | undefined) {
  if (waiting === undefined || waiting.lastCommit !== (yield* lastCommit)) return undefined
  const { paths } = yield* survey(waiting.plan)
  const isCurrent = paths.every(({ status, missingParents }) => status === "before" && missingParents.length === 0)
  return isCurrent ? waiting.plan : undefined
})
