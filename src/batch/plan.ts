/** From a batch to its plan: reads operations or a patch, and runs the planner with every guard. */
import * as Effect from "effect/Effect"
import { danglingImports } from "../guards/dangling-imports.ts"
import { protectedPaths } from "../guards/protected-paths.ts"
import { suspectContent } from "../guards/suspect-content.ts"
import { symbols } from "../guards/symbols.ts"
import { syntax } from "../guards/syntax.ts"
import type { AllowableCode } from "../model/diagnostic.ts"
import type { Plan } from "../model/plan.ts"
import { readOperations } from "../operations/read.ts"
import { readPatch } from "../patch/read-patch.ts"
import type { Changes } from "../plan/edits.ts"
import { makePlan, type PlanServices } from "../plan/planner.ts"
import { prepareChanges } from "../plan/prepare.ts"

/** Operations as they were sent, the text of a patch, or what a one-file tool has made of its arguments. */
export type Body = ReadonlyArray<unknown> | string | Changes

const GUARDS = [protectedPaths, suspectContent, syntax, symbols, danglingImports]

export const changesOf = (body: Body, allow: ReadonlyArray<AllowableCode> = []): Changes => {
  if (typeof body === "string") return readPatch(body, allow.includes("CREATE_ON_EXISTING"))
  return "resolvers" in body ? body : readOperations(body)
}

/** `CREATE_ON_EXISTING` can be allowed for a patch alone: an operation has `overwrite`. */
export const plan = (
  root: string,
  body: Body,
  allow: ReadonlyArray<AllowableCode> = []
): Effect.Effect<Plan, never, PlanServices> =>
  Effect.flatMap(prepareChanges(root, changesOf(body, allow)), (changes) =>
    makePlan(
      root,
      changes,
      GUARDS,
      allow.filter((code) => code !== "CREATE_ON_EXISTING")
    )
  )
