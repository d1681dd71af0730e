/**
 * TypeScript matches types by their shape, so a member may have to follow a rename with which nothing links it. Only
 * the type errors of the renamed project can tell.
 */
import * as Effect from "effect/Effect"
import type { RenamedProject, Renaming } from "./renamed-project.ts"
import { isVariable } from "./uses/script-shapes.ts"
import { keyOf, type Occurrence, type Search, type Step } from "./uses/search.ts"

/** The other declarations of a member's name. */
export const findLookalikes: (search: Search) => Step<Array<Occurrence>> = Effect.fnUntraced(function* (search) {
  if (search.workspace.language !== "typescript" || [...search.edits.values()].some(isVariable)) return []
  return (yield* search.withDefinitions(search.untouched())).filter(
    (one) =>
      !isVariable(one) &&
      one.definitions.some((found) => keyOf(search.occurrenceAt(found) ?? { ...one, start: -1 }) === keyOf(one))
  )
})

/** Whether, once renamed, a type in the files that hold the name lacks the member under one of its names. */
export const breaksShapes: (renamed: RenamedProject, renaming: Renaming) => Step<boolean> = Effect.fnUntraced(
  function* (renamed, { search }) {
    yield* renamed.show([...renamed.workspace.documents.values()])
    const files = new Set(search.occurrences().map(({ document }) => document.file))
    const errors = yield* search.workspace.session.diagnostics([...files])
    const names = [search.name, search.newName]
    return errors.some(
      ({ severity, message }) =>
        severity === "error" &&
        (message.includes("no properties in common") ||
          names.some(
            (name) =>
              message.includes(`'${name}'`) || (message.includes("following properties") && message.includes(name))
          ))
    )
  }
)
