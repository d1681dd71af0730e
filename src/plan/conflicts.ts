/** Decides which edits may share a path. Their order never matters. */
import { describeOrigin } from "../model/change.ts"
import { parentsOf } from "../model/plan.ts"
import type { FileEdit } from "./edits.ts"
import type { Findings } from "./findings.ts"
import { mayCreate, type Target } from "./targets.ts"

/** What an edit does to a path. A rename has two roles, one at each end. */
type Role = FileEdit["kind"] | "spliceWritten" | "rewrite" | "arrive"

interface Claim {
  readonly target: Target
  readonly role: Role
  readonly path: string
  /** The path is, or will be, a directory. */
  readonly isDirectory: boolean
}

const ROLES: Record<Role, { readonly verb: string; readonly sharesWith: ReadonlyArray<Role> }> = {
  splice: { verb: "edits", sharesWith: ["splice", "mode", "rename"] },
  spliceWritten: { verb: "edits", sharesWith: ["spliceWritten", "mode", "write"] },
  write: { verb: "creates", sharesWith: ["spliceWritten", "mode"] },
  rewrite: { verb: "rewrites", sharesWith: ["mode"] },
  mode: { verb: "changes the mode of", sharesWith: ["splice", "spliceWritten", "write", "rewrite", "rename"] },
  remove: { verb: "deletes", sharesWith: [] },
  rename: { verb: "moves", sharesWith: ["splice", "mode"] },
  arrive: { verb: "moves something to", sharesWith: [] }
}

const roleOf = (edit: FileEdit): Role => {
  if (edit.kind === "splice" && edit.source.isWritten) return "spliceWritten"
  return edit.kind === "write" && edit.existing === "require" ? "rewrite" : edit.kind
}

/** Claims can conflict only if they share a key: the name, and for a change of content also the file behind it. */
const claimsOf = (target: Target): Array<{ readonly key: string; readonly claim: Claim }> => {
  const { edit, name, at, to } = target
  const isDirectory = edit.kind === "write" ? edit.entry.kind === "directory" : at.info?.type === "Directory"
  const claim: Claim = { target, role: roleOf(edit), path: at.path, isDirectory }
  const keys = edit.kind === "remove" || to ? [at.nameId] : [...new Set([at.nameId, name.nameId, at.fileId])]
  const claims = keys.map((key) => ({ key, claim }))
  if (to && to.nameId !== at.nameId) claims.push({ key: to.nameId, claim: { ...claim, role: "arrive", path: to.path } })
  return claims
}

/** Why `claim` cannot lie inside the path of `outer`, as a hint. */
const nestingHint = ({ target, role }: Claim, outer: Claim): string | undefined => {
  if (!outer.isDirectory) return "A path cannot be both a file and a directory in one batch: send two batches."
  if (outer.role === "remove") {
    return role === "remove" ? undefined : "Nothing else can change in a directory that is deleted: send two batches."
  }
  if (outer.role !== "rename" && outer.role !== "arrive") return undefined
  const changesCaseOnly = outer.target.to?.nameId === outer.target.at.nameId
  const staysInPlace =
    changesCaseOnly || target.movesAlong === true || target.at.info !== undefined || !mayCreate(target.edit)
  return role !== "rename" && role !== "arrive" && staysInPlace
    ? undefined
    : "Give a new file its path after the move; send moves within a moved directory in a second batch."
}

/** Reports each conflict, and returns the targets that are in none. */
export const withoutConflicts = (targets: ReadonlyArray<Target>, findings: Findings): Array<Target> => {
  const byKey = new Map<string, Map<Role, Claim>>()
  const losers = new Set<Target>()
  const reported = new Set<string>()
  const conflict = (claim: Claim, other: Claim, relation: string, hint: string): void => {
    const { edit } = claim.target
    const rival = describeOrigin(other.target.edit.origin)
    // Two operations on whole directories would otherwise report every file in them.
    const pair = `${edit.origin.op} ${rival}`
    const isNew = !losers.has(claim.target) && !reported.has(pair)
    losers.add(claim.target)
    if (!isNew) return
    reported.add(pair)
    const message = `This ${ROLES[claim.role].verb} ${claim.path}, ${relation} ${rival} ${ROLES[other.role].verb} ${other.path}.`
    findings.report(edit, { code: "CONFLICTING_OPERATIONS", message, hint })
  }

  const claims = targets.flatMap(claimsOf)
  for (const { key, claim } of claims) {
    const earlier = byKey.get(key) ?? new Map<Role, Claim>()
    const other = [...earlier.values()].find(({ role }) => !ROLES[claim.role].sharesWith.includes(role))
    if (other) {
      const hint = "Every operation sees the files as they were before the batch: make these one, or send two batches."
      conflict(claim, other, "and", hint)
    }
    if (!earlier.has(claim.role)) byKey.set(key, earlier.set(claim.role, claim))
  }
  for (const { claim } of claims) {
    for (const parent of parentsOf(claim.path)) {
      for (const outer of byKey.get(parent)?.values() ?? []) {
        const hint = nestingHint(claim, outer)
        if (hint) conflict(claim, outer, "but", hint)
      }
    }
  }
  return targets.filter((target) => !losers.has(target))
}
