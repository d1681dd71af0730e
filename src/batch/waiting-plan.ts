/** A plan that waits outside the lock, and need not be made again if nothing that it rests on has changed. */
import * as Effect from "effect/Effect"
import { entriesIn, orStateUnavailable } from "../commit/store.ts"
import { survey } from "../commit/survey.ts"
import type { Plan } from "../model/plan.ts"

export interface WaitingPlan {
  readonly plan: Plan
  readonly lastCommit: string | undefined
}

const lastCommit = Effect.map(orStateUnavailable(entriesIn("history")), ([newest]) => newest?.id)

/** The caller holds the lock. What a plan moves or removes may hold more than the plan shows, so it cannot wait. */
export const setAside = Effect.fnUntraced(function* (plan: Plan) {
  const onlyWrites = plan.renames.length === 0 && plan.changes.every(({ after }) => after.kind === "file")
  return onlyWrites ? { plan, lastCommit: yield* lastCommit } : undefined
})

/** The plan, if there has been no commit since and its files are as they were. The caller holds the lock. */
export const resume = Effect.fnUntraced(function* (waiting: WaitingPlan | undefined) {
  if (waiting === undefined || waiting.lastCommit !== (yield* lastCommit)) return undefined
  const { paths } = yield* survey(waiting.plan)
  const isCurrent = paths.every(({ status, missingParents }) => status === "before" && missingParents.length === 0)
  return isCurrent ? waiting.plan : undefined
})
