/** Warns of the imports that a batch breaks by moving or removing a file, or by taking a name from its exports. */
import * as Effect from "effect/Effect"
import type { Dangling } from "../language/imports/dangling.ts"
import { type Loss, lostExports, mayRemoveExport } from "../language/imports/exports.ts"
import { isGo, isImportable, isPython, isScript } from "../language/imports/paths.ts"
import type { Delta } from "../language/imports/snapshot.ts"
import type { Problem } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { inOrder } from "../model/leftover.ts"
import { MIB } from "../model/limits.ts"
import { parentsOf, renamer, reversed } from "../model/plan.ts"
import { finding } from "../plan/edits.ts"
import { listPlaces } from "../plan/leftovers.ts"
import { type Outcome, renamesOf } from "../plan/outcomes.ts"
import type { Guard } from "../plan/planner.ts"
import { clip, counted } from "../text/display/clip.ts"

/** A larger file is generated, and reading its exports would slow down every edit of it. */
const MAX_CHARS = 2 * MIB

const isRemoval = ({ change }: Outcome): boolean => change?.after.kind === "absent"

const isDirectory = ({ target }: Outcome): boolean => target.at.info?.type === "Directory"

const takesModule = (outcome: Outcome): boolean =>
  outcome.rename
    ? isDirectory(outcome) || isImportable(outcome.rename.from)
    : isRemoval(outcome) && isImportable(outcome.target.at.path)

const lossOf = ({ text, replacements = [] }: Outcome): Loss | undefined => {
  if (text?.before === undefined || text.before.length > MAX_CHARS) return undefined
  const { path, before, after } = text
  if (!isScript(path) && !isPython(path)) return undefined
  const mayLose = replacements.some(({ lines, spans }) => spans.some((span) => mayRemoveExport(path, lines, span)))
  return mayLose ? lostExports(path, before, after) : undefined
}

const deltaOf = (outcomes: ReadonlyArray<Outcome>): Delta => {
  const files = outcomes.filter((outcome) => !isDirectory(outcome))
  const writes = files.filter(({ change }) => change?.after.kind === "file" || change?.after.kind === "symlink")
  return {
    renames: renamesOf(outcomes),
    named: files.flatMap(({ target: { at } }) => (at.info ? at.path : [])),
    removed: new Set(files.filter(isRemoval).map(({ target }) => target.at.path)),
    written: new Map(writes.map(({ target, text }) => [target.at.path, text?.after]))
  }
}

const warning = (found: ReadonlyArray<Dangling>, { rename }: Outcome): Problem => {
  const places = inOrder(found)
  const names = [...new Set(found.flatMap(({ name }) => name ?? []))]
  const what = names.length > 0 ? ` of ${clip(names.join(", "), 120)}` : ""
  return {
    code: "IMPORTS_LEFT",
    severity: "warning",
    message: `This breaks ${counted(places.length, "import")}${what}: ${listPlaces(places)}`,
    hint:
      rename && !found.every(({ file }) => isGo(file))
        ? "Mend them. A move with update_imports does so, unless they go through a name in a configuration."
        : "Mend or remove them."
  }
}

export const danglingImports: Guard = Effect.fnUntraced(function* (outcomes, tree) {
  const taking = outcomes.filter(takesModule)
  const losing = outcomes.flatMap((outcome) => {
    const loss = lossOf(outcome)
    return loss ? { outcome, path: outcome.target.at.path, loss } : []
  })
  const first = taking[0] ?? losing[0]?.outcome
  if (first === undefined) return []

  const delta = deltaOf(outcomes)
  const takers = new Map(taking.map((outcome) => [outcome.target.at.path, outcome]))
  const takerOf = (path: string) => [path, ...parentsOf(path)].map((one) => takers.get(one)).find(Boolean)
  const backward = renamer(delta.renames.map(reversed))
  const causeOf = ({ file, target, name }: Dangling): Outcome => {
    const losers = losing.filter(({ loss }) => name !== undefined && (loss.stars || loss.names.includes(name)))
    const loser = losers.find(({ path }) => path === target) ?? losers[0]
    return loser?.outcome ?? takerOf(target) ?? takerOf(backward(file)) ?? first
  }

  const { findDangling } = yield* Effect.promise(() => import("../language/imports/dangling.ts"))
  return yield* Effect.match(findDangling(tree, delta, new Map(losing.map(({ path, loss }) => [path, loss]))), {
    onSuccess: (found) =>
      [...groupBy(found, (one) => causeOf(one).target.edit.origin.op).values()].map((group) =>
        finding(causeOf(group[0]).target.edit, warning(group, causeOf(group[0])))
      ),
    onFailure: ({ message }) => [
      finding(first.target.edit, {
        code: "NOT_CHECKED",
        message: `Whether this breaks imports was not checked. ${message}`,
        hint: "Look for importers with search_files."
      })
    ]
  })
})
