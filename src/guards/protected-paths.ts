/** Reports the operations that would change a protected path. The commit would refuse them too, but only the first. */
import * as Effect from "effect/Effect"
import { parentsOf, renamer } from "../model/plan.ts"
import { type Finding, finding } from "../plan/edits.ts"
import { renamesOf } from "../plan/outcomes.ts"
import type { Guard } from "../plan/planner.ts"
import { Host } from "../workspace/host.ts"
import { makeProtection } from "../workspace/protection.ts"

const HINT = 'Leave it out (in include, with "!" before its path), or ask the user to change it.'

export const protectedPaths: Guard = Effect.fnUntraced(function* (outcomes, tree) {
  const { protect } = yield* Host
  if (protect.length === 0) return []
  const { ofName, ofChange, ofRename } = yield* makeProtection(tree.root, protect)
  const renamed = renamer(renamesOf(outcomes))
  const findings = new Map<string, Finding>()
  for (const { target, change, rename } of outcomes) {
    const { edit, name, at } = target
    // A directory that is refused stands for all that the same operation does in it.
    if ([...parentsOf(at.path)].some((parent) => findings.get(parent)?.origin.op === edit.origin.op)) continue
    const problem =
      (change && (yield* ofChange(change, renamed))) ??
      (rename && (yield* ofRename(rename))) ??
      // A protected name may be a link, which the plan has already followed.
      ofName(name.path) ??
      ofName(edit.file) ??
      (edit.kind === "rename" ? ofName(edit.to) : undefined)
    if (problem) findings.set(at.path, finding(edit, { ...problem, hint: HINT }))
  }
  return [...findings.values()]
})
