/** Which operations may share a path: any number of edits, and one move. Order never decides. */
import { parentsOf } from "../model/plan.ts"
import type { Findings } from "./findings.ts"
import { identityOf, mayCreate, type Target } from "./targets.ts"

type Role = Target["change"]["kind"] | "arrive"

interface Claim {
  readonly target: Target
  readonly role: Role
  readonly path: string
  /** The path is, or will be, a directory that moves. */
  readonly folder: boolean
}

const VERBS: Record<Role, string> = {
  edit: "edits",
  create: "creates",
  copy: "creates",
  rewrite: "rewrites",
  delete: "deletes",
  move: "moves",
  arrive: "moves something to"
}

const mayShare = (a: Role, b: Role): boolean =>
  a === "edit" ? b === "edit" || b === "move" : a === "move" && b === "edit"

const claimsOf = (target: Target): Array<readonly [string, Claim]> => {
  const { change, name, at, to } = target
  const folder = at.info?.type === "Directory"
  const own: Claim = { target, role: change.kind, path: at.path, folder }
  const keys = change.kind === "delete" || to ? [at.path] : [...new Set([at.path, name.path, identityOf(at)])]
  const arrival = to && to.path !== at.path ? [[to.path, { ...own, role: "arrive", path: to.path }] as const] : []
  return [...keys.map((key) => [key, own] as const), ...arrival]
}

/** Files in a directory that moves can still be changed where they are. Nothing else can go on inside a claimed path. */
const mayLieWithin = ({ target, role }: Claim, outer: Claim): boolean => {
  if (!outer.folder) return false
  if (outer.role !== "move" && outer.role !== "arrive") return true
  if (role === "move" || role === "arrive") return false
  return target.movesAlong === true || target.at.info !== undefined || !mayCreate(target.change)
}

/** Reports each conflict, and returns the targets that are in none. */
export const withoutConflicts = (targets: ReadonlyArray<Target>, findings: Findings): Array<Target> => {
  const byKey = new Map<string, Map<Role, Claim>>()
  const losers = new Set<Target>()
  const conflict = (claim: Claim, other: Claim, relation: string, hint: string): void => {
    if (losers.has(claim.target)) return
    losers.add(claim.target)
    const { op, patchLine } = other.target.change.origin
    const rival = patchLine === undefined ? `operation ${op + 1}` : `patch line ${patchLine}`
    const message = `This ${VERBS[claim.role]} ${claim.path}, ${relation} ${rival} ${VERBS[other.role]} ${other.path}.`
    findings.report(claim.target.change, { code: "CONFLICTING_OPERATIONS", message, hint })
  }

  const claims = targets.flatMap(claimsOf)
  for (const [key, claim] of claims) {
    const earlier = byKey.get(key) ?? new Map<Role, Claim>()
    const other = [...earlier.values()].find(({ role }) => !mayShare(claim.role, role))
    if (other) {
      const hint = "Every operation sees the files as they were before the batch: make these one, or send two batches."
      conflict(claim, other, "and", hint)
    }
    if (!earlier.has(claim.role)) byKey.set(key, earlier.set(claim.role, claim))
  }
  for (const [key, claim] of claims) {
    if (key !== claim.path) continue
    for (const parent of parentsOf(claim.path)) {
      const outer = [...(byKey.get(parent)?.values() ?? [])].find((other) => !mayLieWithin(claim, other))
      if (!outer) continue
      const hint = outer.folder
        ? "Give a new file its path after the move; send moves within a moved directory in a second batch."
        : "A path cannot be both a file and a directory in one batch: send two batches."
      conflict(claim, outer, "but", hint)
    }
  }
  return targets.filter((target) => !losers.has(target))
}
