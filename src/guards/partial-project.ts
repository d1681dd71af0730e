/** Warns that an operation on the whole project has seen only a part: that of a sparse checkout, or of the host's roots. */
import * as Effect from "effect/Effect"
import { findEdge, PARTIAL_PROJECT } from "../code/edge.ts"
import { type Changes, finding } from "../plan/edits.ts"
import type { Guard } from "../plan/planner.ts"
import { sparseCheckoutWarning } from "../workspace/git.ts"

export const partialProject = ({ resolvers }: Changes): Guard =>
  Effect.fnUntraced(function* (outcomes, { root }) {
    const requests = resolvers.flatMap((resolver) => resolver.requests)
    const refactoring = requests.find(({ isRefactoring }) => isRefactoring)
    // A plain move is checked for the imports that it breaks, and a folder may have files that are not checked out.
    const move = outcomes.find(({ rename }) => rename)?.target.edit
    const request = refactoring ?? move ?? requests.find(({ isGlob }) => isGlob)
    if (request === undefined) return []
    const warning = (message: string, hint: string) =>
      finding({ origin: request.origin, file: "" }, { code: "NOT_CHECKED", message, hint })
    const sparse = yield* sparseCheckoutWarning(root, refactoring || move ? "repository" : "root")
    const isCut = refactoring !== undefined && (yield* findEdge(root)).isPartial
    return [
      ...(sparse === undefined ? [] : [warning(sparse, "Widen it with git sparse-checkout, and look at the rest.")]),
      ...(isCut ? [warning(PARTIAL_PROJECT, "Ask the user to look at the rest, or to open it.")] : [])
    ]
  })
