/** Refuses a new Python module under a name that its package already binds, and warns of one that hides a library. */
import * as Effect from "effect/Effect"
import { changeBy } from "../code/change.ts"
import { codeOf, languageFinder, openProject } from "../code/front-ends.ts"
import { occurrencesOf } from "../code/names.ts"
import { baseName, childOf, parentOf } from "../model/plan.ts"
import { assemble } from "../plan/assemble.ts"
import { finding } from "../plan/edits.ts"
import type { Outcome } from "../plan/outcomes.ts"
import type { Guard } from "../plan/planner.ts"

/** The file of the module that an outcome makes or brings, if it may be one. */
const arrivalOf = ({ rename, change, target: { at } }: Outcome): string | undefined => {
  if (rename && at.info?.type === "Directory") return `${rename.to}/__init__.py`
  const path = rename?.to ?? (change?.before.kind === "absent" ? change.path : undefined)
  return path?.endsWith(".py") ? path : undefined
}

export const moduleNames: Guard = Effect.fnUntraced(function* (outcomes, tree) {
  if (!outcomes.some(arrivalOf)) return []
  const suspects: Array<readonly [Outcome, string]> = []
  const written = new Map(outcomes.flatMap(({ text }) => (text ? [[text.path, text.after] as const] : [])))
  // Most packages do not even spell the name, and then the project need not be opened.
  for (const outcome of outcomes) {
    const path = arrivalOf(outcome)
    if (path === undefined) continue
    const place = path.replace(/(?:\/__init__)?\.py$/, "")
    const holder = childOf(parentOf(place), "__init__.py")
    const onDisk = Effect.match(tree.text(holder), { onSuccess: ({ lines }) => lines.text, onFailure: () => undefined })
    const text = written.get(holder) ?? (yield* onDisk)
    const name = baseName(place)
    // Only a module outside a package can hide a library, and none has the name of a test.
    const isSuspect =
      text === undefined
        ? !/^test_|_test$|^conftest$/.test(name)
        : /import\s*\*/.test(text) || occurrencesOf(name, text, "python").length > 0
    if (isSuspect) suspects.push([outcome, path])
  }
  if (suspects.length === 0 || (yield* languageFinder)("a.py") !== "python") return []

  const findings = Effect.gen(function* () {
    const { before, after } = changeBy(yield* openProject(tree.root), assemble(tree.root, outcomes))
    const { modules } = yield* codeOf(after, "python")
    const found = []
    for (const [{ target }, path] of suspects.filter(([, one]) => after.files.has(after.fileOf(one)))) {
      const problem = yield* modules?.conflictOfNew?.(before, after.fileOf(path)) ?? Effect.undefined
      if (problem) found.push(finding(target.edit, problem))
    }
    return found
  })
  return yield* Effect.catch(findings, ({ message }) => {
    const problem = {
      message: `Whether this name is taken was not checked. ${message}`,
      hint: "Look at its package's __init__.py, and at the imports of that name."
    }
    return Effect.succeed(suspects.map(([{ target }]) => finding(target.edit, { code: "NOT_CHECKED", ...problem })))
  })
})
