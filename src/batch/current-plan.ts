/** A batch's plan as it holds under the lock. A refactoring may take long, so it is planned first and then confirmed. */
import * as Effect from "effect/Effect"
import { openProject } from "../code/front-ends.ts"
import { changedFiles, type Project } from "../code/project.ts"
import { exclusively, recoverBeforeReading } from "../commit/recovery.ts"
import type { StoreServices } from "../commit/store.ts"
import { survey } from "../commit/survey.ts"
import { Refusal } from "../model/diagnostic.ts"
import type { Plan } from "../model/plan.ts"
import type { Changes } from "../plan/edits.ts"
import type { PlanServices } from "../plan/planner.ts"

type Made = readonly [Plan, Project | undefined]

/** The first file that has changed since a plan was made, and on which that plan may rest. */
const changedSince = Effect.fnUntraced(function* ([plan, then]: Made) {
  const now = then && (yield* Effect.orElseSucceed(openProject(plan.root), () => then))
  const changed = then && now ? changedFiles(then.files, now.files) : []
  // A build or a development server may be writing ignored files all the time.
  const own = changed.find((file) => then?.disk.searched.has(file) || now?.disk.searched.has(file))
  if (own !== undefined) return then?.pathOf(own)
  const { paths, renames } = yield* survey(plan)
  return (
    paths.find(({ status }) => status !== "before")?.path ??
    renames.find(({ status }) => status !== "before")?.rename.from
  )
})

export const withCurrentPlan = Effect.fnUntraced(function* <A, R>(
  root: string,
  { resolvers }: Changes,
  planning: Effect.Effect<Made, never, PlanServices>,
  use: (plan: Plan) => Effect.Effect<A, Refusal, R>
): Effect.fn.Return<A, Refusal, R | PlanServices | StoreServices> {
  if (!resolvers.some(({ requests }) => requests.some(({ isRefactoring }) => isRefactoring))) {
    return yield* exclusively(
      root,
      Effect.flatMap(planning, ([plan]) => use(plan))
    )
  }
  yield* recoverBeforeReading(root)
  const first = yield* planning
  const confirmed = Effect.gen(function* () {
    if ((yield* changedSince(first)) === undefined) return first[0]
    // The compilers are warm by now, and no other batch can come in between again.
    const second = yield* planning
    const file = yield* changedSince(second)
    if (file === undefined) return second[0]
    const message = `The project kept changing while the batch was being worked out, last in ${file}.`
    return yield* new Refusal({ code: "CHECKSUM_STALE", message, hint: "Send the batch again." })
  })
  return yield* exclusively(root, Effect.flatMap(confirmed, use))
})
