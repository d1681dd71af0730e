/**
 * What a rename does to TypeScript that only the type errors of the renamed project can tell. Types match by their
 * shape, so a member may have to follow with which nothing links it. And a name may be taken by one that arrives
 * through an intersection, a second base or `export *`, which no request for references reports.
 */
import * as Effect from "effect/Effect"
import type { Problem } from "../model/diagnostic.ts"
import { groupBy, surplus } from "../model/group.ts"
import { quoted } from "../model/names.ts"
import { listPlaces } from "../plan/leftovers.ts"
import { clip, counted } from "../text/display/clip.ts"
import { findStranger, nameConflict } from "./conflicts.ts"
import { EditedDocument } from "./edited.ts"
import { filesNear } from "./nearby.ts"
import type { RenamedProject, Renaming } from "./renamed-project.ts"
import type { ServerDiagnostic } from "./server.ts"
import { isAccessed, isImported, isInMixin, isInTypePattern, isOptional, isVariable } from "./uses/script-shapes.ts"
import { keyOf, type Occurrence, type Search, type Step } from "./uses/search.ts"

/** The most files that are checked beside those that hold the name. */
const MAX_FILES = 200
/** Checking broken code is slow, so a clash is looked for in only so many of the files that break. */
const MAX_CLASH_FILES = 20
const MAX_MESSAGE_CHARS = 200

export interface Fallout {
  readonly conflict?: Problem
  readonly warnings: ReadonlyArray<Problem>
  /** The other declarations of the name that may have to follow. */
  readonly lookalikes: ReadonlyArray<Occurrence>
}

/** The other declarations of a member's name. */
export const findLookalikes: (search: Search) => Step<Array<Occurrence>> = Effect.fnUntraced(function* (search) {
  if (search.workspace.language !== "typescript" || [...search.edits.values()].some(isVariable)) return []
  return (yield* search.withDefinitions(search.untouched())).filter(
    (one) =>
      !isVariable(one) &&
      one.definitions.some((found) => keyOf(search.occurrenceAt(found) ?? { ...one, start: -1 }) === keyOf(one))
  )
})

/** Whether it says that a type lacks the member under one of its names. */
const isAboutShape = ({ name, newName }: Search, { message }: ServerDiagnostic): boolean =>
  message.includes("no properties in common") ||
  [name, newName].some(
    (one) => message.includes(`'${one}'`) || (message.includes("following properties") && message.includes(one))
  )

/** A rename moves no line, but it changes columns, words and even codes. */
const lineOf = ({ file, start }: ServerDiagnostic): string => `${start.line}:${file}`

const described = (errors: ReadonlyArray<ServerDiagnostic>): string => {
  const places = listPlaces(errors.map(({ file, start }) => ({ file, line: start.line + 1 })))
  return `${places}: ${clip(errors[0]?.message.split("\n")[0] ?? "", MAX_MESSAGE_CHARS)}`
}

/** The renamed documents with a name that nothing else has in place of the new one. */
const withUnusedName = (renamed: RenamedProject, search: Search): Array<EditedDocument> =>
  [...groupBy(renamed.namesOf(search), ({ document }) => document)].map(([document, own]) => {
    const ends = own.map(({ start }) => start + search.newName.length)
    return new EditedDocument(
      document,
      ends.map((end) => ({ start: end, end, text: "_unused_" }))
    )
  })

export const findFallout: (renamed: RenamedProject, renaming: Renaming) => Step<Fallout> = Effect.fnUntraced(
  function* (renamed, renaming) {
    const { search, lookalikes } = renaming
    const { session, documents, language } = renamed.workspace
    const near = language === "typescript" ? yield* filesNear(renaming) : []
    if (near.length === 0) return { warnings: [], lookalikes: [] }
    const errorsIn = (files: Iterable<string>) =>
      Effect.map(session.diagnostics([...new Set(files)]), (all) => all.filter(({ severity }) => severity === "error"))

    yield* renamed.show([...documents.values()])
    const uses = renamed.namesOf(search).filter((one) => isAccessed(one) || isImported(one))
    const stranger = yield* findStranger(renamed, search, uses)
    if (stranger) return { conflict: stranger, warnings: [], lookalikes: [] }
    const checked = near.slice(0, near.filter((file) => documents.has(file)).length + MAX_FILES)
    const errors = yield* errorsIn(checked)
    if (errors.length > 0) yield* renamed.hide
    const fresh = surplus(errors, yield* errorsIn(errors.map(({ file }) => file)), lineOf)

    const warnings: Array<Problem> = []
    if (fresh.length > 0) {
      // An error that any other name would give too comes of a use that was missed, and not of this name.
      yield* renamed.show([...documents.values()])
      yield* renamed.show(withUnusedName(renamed, search))
      const nearest = [...new Set(fresh.map(({ file }) => file))].slice(0, MAX_CLASH_FILES)
      const unavoidable = new Set((yield* errorsIn(nearest)).map(lineOf))
      yield* renamed.hide
      const clashes = fresh.filter((error) => nearest.includes(error.file) && !unavoidable.has(lineOf(error)))
      if (clashes.length > 0) {
        const conflict = nameConflict(`${quoted(search.newName)} would clash at ${described(clashes)}`)
        return { conflict, warnings: [], lookalikes: [] }
      }
      warnings.push({
        code: "LEFTOVERS",
        severity: "warning",
        message: `Taken alone, renaming gives ${counted(fresh.length, "new type error")}, at ${described(fresh)}`,
        hint: "Change what still needs the old name."
      })
    }
    if (checked.length < near.length) {
      warnings.push({
        code: "NOT_CHECKED",
        message: `${counted(near.length - checked.length, "file")} that the rename may affect went without a type check.`,
        hint: "Run the project's compiler."
      })
    }
    // No error tells of a missing optional member, a conditional type that stops matching or a lost override in a mixin.
    const mayBeNeeded =
      errors.some((error) => isAboutShape(search, error)) ||
      [...search.edits.values()].some((edit) => isOptional(edit, search.name))
    return {
      warnings,
      lookalikes: mayBeNeeded ? lookalikes : lookalikes.filter((one) => isInTypePattern(one) || isInMixin(one))
    }
  }
)
