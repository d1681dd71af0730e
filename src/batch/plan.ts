/** From a batch to its plan: reads operations or a patch, and runs the planner with every guard. */
import * as Effect from "effect/Effect"
import { onOneProject } from "../code/front-ends.ts"
import type { Project } from "../code/project.ts"
import { danglingImports } from "../guards/dangling-imports.ts"
import { ignoredDestinations } from "../guards/ignored-destinations.ts"
import { moduleNames } from "../guards/module-names.ts"
import { movedRepositories } from "../guards/moved-repositories.ts"
import { partialProject } from "../guards/partial-project.ts"
import { protectedPaths } from "../guards/protected-paths.ts"
import { suspectContent } from "../guards/suspect-content.ts"
import { symbols } from "../guards/symbols.ts"
import { syntax } from "../guards/syntax.ts"
import type { AllowableCode } from "../model/diagnostic.ts"
import type { Plan } from "../model/plan.ts"
import type { Changes } from "../plan/edits.ts"
import { type Guard, makePlan, type PlanServices } from "../plan/planner.ts"
import { readOperations } from "./read-operations.ts"

/** Operations as they were sent, the text of a patch, or what a one-file tool has made of its arguments. */
export type Body = ReadonlyArray<unknown> | string | Changes

const GUARDS = [
  protectedPaths,
  movedRepositories,
  suspectContent,
  syntax,
  symbols,
  danglingImports,
  moduleNames,
  ignoredDestinations
]

export const changesOf = (body: Body, allow: ReadonlyArray<AllowableCode> = []): Effect.Effect<Changes> =>
  typeof body === "string"
    ? Effect.map(
        Effect.promise(() => import("../patch/read-patch.ts")),
        ({ readPatch }) => readPatch(body, allow.includes("CREATE_ON_EXISTING"))
      )
    : Effect.sync(() => ("resolvers" in body ? body : readOperations(body)))

/**
 * The plan, and the project that it rests on if it asked about one. `CREATE_ON_EXISTING` can be allowed for a patch
 * alone: an operation has `overwrite`.
 */
export const planOnProject = (
  root: string,
  changes: Changes,
  allow: ReadonlyArray<AllowableCode> = [],
  moreGuards: ReadonlyArray<Guard> = []
): Effect.Effect<[Plan, Project | undefined], never, PlanServices> => {
  const guards = [...GUARDS, partialProject(changes), ...moreGuards]
  const allowed = allow.filter((code) => code !== "CREATE_ON_EXISTING")
  return onOneProject(makePlan(root, changes, guards, allowed))
}

export const plan = (
  root: string,
  body: Body,
  allow?: ReadonlyArray<AllowableCode>,
  moreGuards?: ReadonlyArray<Guard>
): Effect.Effect<Plan, never, PlanServices> =>
  Effect.flatMap(changesOf(body, allow), (changes) =>
    Effect.map(planOnProject(root, changes, allow, moreGuards), ([planned]) => planned)
  )
