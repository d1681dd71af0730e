/** Refuses to move a submodule or a linked worktree, since git records where those are and only git can update that. */
import * as Effect from "effect/Effect"
import { Path } from "effect/Path"
import type { Problem } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { baseName, isAtOrBelow, parentOf, type Rename, renamer } from "../model/plan.ts"
import { type Finding, finding } from "../plan/edits.ts"
import type { Guard } from "../plan/planner.ts"
import { filesBelow } from "../workspace/files-below.ts"
import { gitPointerIn, indexEntries, linkedWorktrees } from "../workspace/git.ts"
import { isWithin } from "../workspace/roots.ts"

const KINDS = {
  submodule: { name: "a git submodule", command: "git mv" },
  worktree: { name: "a linked git worktree", command: "git worktree move" }
}

/** The submodules and worktrees at or below `folder`. A repository that is whole inside it moves unharmed. */
const checkoutsIn = Effect.fnUntraced(function* (root: string, folder: string) {
  const paths = yield* Path
  const found = new Map<string, keyof typeof KINDS>()
  // Only the index knows a submodule that is not checked out, or that has a .git folder of its own.
  for (const { path, isSubmodule } of yield* indexEntries(root, folder)) if (isSubmodule) found.set(path, "submodule")
  for (const path of yield* linkedWorktrees(root)) if (isAtOrBelow(path, new Set([folder]))) found.set(path, "worktree")
  // Those of other repositories are known by their .git files.
  for (const { path } of yield* Effect.orElseSucceed(filesBelow(root, folder, LIMITS.batchFiles), () => [])) {
    const checkout = paths.join(root, parentOf(path))
    const pointer = baseName(path) === ".git" ? yield* gitPointerIn(checkout) : undefined
    if (pointer === undefined) continue
    const leavesFolder = !isWithin(paths, paths.join(root, folder), paths.resolve(checkout, pointer))
    if (paths.basename(paths.dirname(pointer)) === "worktrees") found.set(parentOf(path), "worktree")
    else if (leavesFolder && !paths.isAbsolute(pointer)) found.set(parentOf(path), "submodule")
  }
  return found
})

const refusal = (rename: Rename, path: string, kind: keyof typeof KINDS): Problem => {
  const { name, command } = KINDS[kind]
  const rest = path === rename.from ? "" : " Then move the folder's other entries one by one."
  return {
    code: "PATH_REFUSED",
    message: `${path} is ${name}, and a plain move would cut it off from its repository.`,
    hint: `Move it to ${renamer([rename])(path)} with ${command}, or ask the user to.${rest}`
  }
}

export const movedRepositories: Guard = Effect.fnUntraced(function* (outcomes, { root }) {
  const findings: Array<Finding> = []
  for (const { target, rename } of outcomes) {
    if (rename === undefined || target.at.info?.type !== "Directory") continue
    for (const [path, kind] of yield* checkoutsIn(root, rename.from))
      findings.push(finding(target.edit, refusal(rename, path, kind)))
  }
  return findings
})
