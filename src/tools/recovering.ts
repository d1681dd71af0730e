/** A tool that takes no lock must still not look at a tree that a crash left torn. */
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { withNotices } from "../commit/notices.ts"
import { recoverBeforeReading } from "../commit/recovery.ts"
import type { StoreServices } from "../commit/store.ts"
import { LIMITS } from "../model/limits.ts"
import { clip } from "../text/display/clip.ts"
import { resolveFile } from "../workspace/roots.ts"
import { afterStatus } from "./report.ts"
import type { Tool } from "./tool.ts"

/** The host's root that a call reads from. A commit that is stuck in another root must not hold the call up. */
const rootAround = (args: unknown) => {
  const path = Predicate.hasProperty(args, "path") && typeof args.path === "string" ? args.path : "."
  return Effect.match(resolveFile({ path }), { onSuccess: ({ root }) => root, onFailure: () => undefined })
}

export const afterRecovery = <Name extends string, Input, Data extends object, R>(
  tool: Tool<Name, Input, Data, R>
): Tool<Name, Input, Data & { readonly notices?: ReadonlyArray<string> }, R | StoreServices> => ({
  ...tool,
  run: Effect.fnUntraced(function* (args) {
    const { notices } = yield* withNotices(Effect.as(Effect.flatMap(rootAround(args), recoverBeforeReading), {}))
    const result = yield* tool.run(args)
    if (notices === undefined) return result
    const text = clip(afterStatus(result.text, notices), LIMITS.replyChars - 1)
    return Object.assign({}, result, { text, data: { ...result.data, notices } })
  })
})
