/** From a batch to its plan: reads operations or a patch, and runs the planner with every guard. */
import * as Effect from "effect/Effect"
import { danglingImports } from "../guards/dangling-imports.ts"
import { ignoredDestinations } from "../guards/ignored-destinations.ts"
import { movedRepositories } from "../guards/moved-repositories.ts"
import { protectedPaths } from "../guards/protected-paths.ts"
import { sparseCheckout } from "../guards/sparse-checkout.ts"
import { suspectContent } from "../guards/suspect-content.ts"
import { symbols } from "../guards/symbols.ts"
import { syntax } from "../guards/syntax.ts"
import type { AllowableCode } from "../model/diagnostic.ts"
import type { Plan } from "../model/plan.ts"
import { readOperations } from "../operations/read.ts"
import type { Changes } from "../plan/edits.ts"
import { type Guard, makePlan, type PlanServices } from "../plan/planner.ts"
import { prepareChanges } from "../plan/prepare.ts"

/** Operations as they were sent, the text of a patch, or what a one-file tool has made of its arguments. */
export type Body = ReadonlyArray<unknown> | string | Changes

const GUARDS = [
  protectedPaths,
  movedRepositories,
  suspectContent,
  syntax,
  symbols,
  danglingImports,
  ignoredDestinations
]

const changesOf = (body: Body, allow: ReadonlyArray<AllowableCode>): Effect.Effect<Changes> =>
  typeof body === "string"
    ? Effect.map(
        Effect.promise(() => import("../patch/read-patch.ts")),
        ({ readPatch }) => readPatch(body, allow.includes("CREATE_ON_EXISTING"))
      )
    : Effect.sync(() => ("resolvers" in body ? body : readOperations(body)))

/** Reads a batch, and does the part of its work that must come before the lock. */
export const prepare = (
  root: string,
  body: Body,
  allow: ReadonlyArray<AllowableCode> = []
): ReturnType<typeof prepareChanges> =>
  Effect.flatMap(changesOf(body, allow), (changes) => prepareChanges(root, changes))

/** `CREATE_ON_EXISTING` can be allowed for a patch alone: an operation has `overwrite`. */
export const plan = (
  root: string,
  body: Body,
  allow: ReadonlyArray<AllowableCode> = [],
  moreGuards: ReadonlyArray<Guard> = []
): Effect.Effect<Plan, never, PlanServices> =>
  Effect.flatMap(prepare(root, body, allow), (changes) =>
    makePlan(
      root,
      changes,
      [...GUARDS, sparseCheckout(changes), ...moreGuards],
      allow.filter((code) => code !== "CREATE_ON_EXISTING")
    )
  )
