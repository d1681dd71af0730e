/** Warns that an operation on the whole project has seen only the part that a sparse checkout holds. */
import * as Effect from "effect/Effect"
import { asObject } from "../model/arguments.ts"
import { type Changes, finding, type Request } from "../plan/edits.ts"
import type { Guard } from "../plan/planner.ts"
import { sparseCheckoutWarning } from "../workspace/git.ts"

const PROJECT_WIDE = new Set<unknown>(["rename", "signature", "move_symbols", "delete_symbols"])

const followsUses = (request: Request): boolean => {
  const { op, update_imports } = asObject(request) ?? {}
  return PROJECT_WIDE.has(op) || update_imports === true
}

export const sparseCheckout = ({ resolvers }: Changes): Guard =>
  Effect.fnUntraced(function* (_outcomes, { root }) {
    const requests = resolvers.flatMap((resolver) => resolver.requests)
    const refactoring = requests.find(followsUses)
    const request = refactoring ?? requests.find(({ isGlob }) => isGlob)
    const message = request && (yield* sparseCheckoutWarning(root, refactoring ? "repository" : "root"))
    if (request === undefined || message === undefined) return []
    const hint = "Widen it with git sparse-checkout, and look at the rest."
    return [finding({ origin: request.origin, file: "" }, { code: "NOT_CHECKED", message, hint })]
  })
