/**
 * Whether new names are free. The server is shown the project as renamed, and each name must then have the same uses
 * as before: one more has been captured by it, and one less is hidden from it.
 */
import * as Effect from "effect/Effect"
import type { Problem } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { quoted } from "../model/names.ts"
import { listPlaces } from "../plan/leftovers.ts"
import { hasSymbols, outlineOf } from "../syntax/symbols/outline.ts"
import type { RenamedProject, Renaming } from "./renamed-project.ts"
import type { Document } from "./document.ts"
import { isPython } from "./imports/paths.ts"
import type { Location } from "./server.ts"
import { findUses } from "./uses/find.ts"
import { isMemberRead } from "./uses/script-shapes.ts"
import {
  installedPathOf,
  isForeign,
  keyOf,
  lineBefore,
  type Occurrence,
  Search,
  type Step,
  type Workspace
} from "./uses/search.ts"

/** TypeScript's errors for a name that is declared, imported or exported twice. */
const DUPLICATE_CODES = new Set(["1117", "2300", "2323", "2393", "2395", "2440", "2451", "2484", "2567", "2865"])

export const nameConflict = (message: string): Problem => ({
  code: "NAME_CONFLICT",
  message,
  hint: "Choose another name."
})

const placesOf = (occurrences: ReadonlyArray<Occurrence>): string =>
  listPlaces(
    occurrences.map(({ document, start }) => ({ file: document.file, line: document.positionAt(start).line + 1 }))
  )

/** The declarations among `others` that share their scope with one among `own`. */
const declaredBeside = Effect.fnUntraced(function* (
  workspace: Workspace,
  own: ReadonlyArray<Occurrence>,
  others: ReadonlyArray<Occurrence>
) {
  const taken: Array<Occurrence> = []
  for (const [document, here] of groupBy(others, (other) => other.document)) {
    const renamed = new Set(own.flatMap((one) => (one.document === document ? one.start : [])))
    if (renamed.size === 0 || !hasSymbols(document.file)) continue
    const symbols = (yield* outlineOf(document)).symbols.filter(({ local }) => !local)
    const names = new Set(symbols.flatMap(({ name, nameRange }) => (renamed.has(nameRange.start) ? name : [])))
    const twins = new Set(symbols.flatMap(({ name, nameRange }) => (names.has(name) ? nameRange.start : [])))
    // In Rust a field and a method, or the methods of two traits, may share a name.
    if (workspace.language !== "rust" || [...names].every((name) => !name.includes("."))) {
      taken.push(...here.filter(({ start }) => twins.has(start)))
    }
    if (workspace.language !== "typescript" || taken.length > 0) continue
    const errors = (yield* workspace.session.diagnostics([document.file])).filter(({ code }) =>
      DUPLICATE_CODES.has(code)
    )
    const starts = errors.map(({ start }) => document.offsetAt(start))
    if (starts.some((start) => renamed.has(start) || here.some((other) => other.start === start))) {
      const marked = here.filter(({ start }) => starts.includes(start))
      taken.push(...(marked.length > 0 ? marked : here))
    }
  }
  return taken
})

/** It may be where a member is declared. */
const mayDeclareMember = (at: Occurrence): boolean => /^[ \t]|\bclass\b/.test(lineBefore(at))

/** In Python it may get its meaning from an import of all of a module's names. */
const mayBeStarred = ({ document: { file, text } }: Occurrence): boolean => isPython(file) && /\bimport\s*\*/.test(text)

const mayInherit = ({ text }: Document): boolean => /\b(?:extends|implements)\b/.test(text)

/** The library file that declares the new name in a type which the project augments. No rename reports such a merge. */
const mergedWith = Effect.fnUntraced(function* (renamed: RenamedProject, declaration: Occurrence, newName: string) {
  const { workspace } = renamed
  const { document } = declaration
  if (workspace.language !== "typescript" || !/\bdeclare\s+(?:global|module)\b/.test(document.text)) return undefined
  yield* renamed.show([document])
  const definitions = yield* new Search(workspace, newName, newName).definitionsOf(declaration)
  // An import's own name leads to the library alone.
  const isDeclaredHere = definitions.some(({ file }) => file === document.file)
  return isDeclaredHere ? definitions.find(({ file }) => isForeign(file))?.file : undefined
})

/**
 * The renamed documents that decide whether there is a conflict, where nothing else declares the new name. A file that
 * only reads the member has no part in that, and TypeScript takes in one changed file much faster than many.
 */
const decidingDocuments = (
  { workspace: before, newName }: Search,
  after: Workspace,
  own: ReadonlyArray<Occurrence>
): Array<Document> => {
  const deciding = new Set(
    own.filter((one) => !isMemberRead(one) || mayInherit(one.document)).map(({ document }) => document)
  )
  return [...after.documents.values()].filter(
    (document) => deciding.has(document) || before.documents.get(document.file)?.text.includes(newName)
  )
}

/** `gained` would be new uses. An alias that has the new name meant the same thing before, and is no conflict. */
const findCapture = Effect.fnUntraced(function* (
  renamed: RenamedProject,
  search: Search,
  gained: ReadonlyArray<Occurrence>
) {
  if (gained.length === 0) return undefined
  const { workspace, newName } = search
  yield* renamed.hide
  const captured = (yield* new Search(workspace, newName, newName).withDefinitions(gained.map(renamed.before))).filter(
    ({ definitions }) => !definitions.some((found) => search.isRenamed(search.occurrenceAt(found)))
  )
  if (captured.length === 0) return undefined
  return nameConflict(`${quoted(newName)} means something else at ${placesOf(captured)}, and would then mean this.`)
})

/** The conflict if one of `uses` would lead to a declaration that is not renamed. The server has been shown the renames. */
export const findStranger = Effect.fnUntraced(function* (
  renamed: RenamedProject,
  search: Search,
  uses: ReadonlyArray<Occurrence>
) {
  const after = new Search(renamed.workspace, search.newName, search.newName)
  const own = new Set(renamed.namesOf(search).map(keyOf))
  const isStranger = (found: Location): boolean => {
    const occurrence = after.occurrenceAt(found)
    return occurrence ? !own.has(keyOf(occurrence)) : isForeign(found.file)
  }
  const misled = (yield* after.withDefinitions(uses)).filter(({ definitions }) => definitions.some(isStranger))
  if (misled.length === 0) return undefined
  return nameConflict(`Another ${quoted(search.newName)} would be meant at ${placesOf(misled.map(renamed.before))}.`)
})

/** The conflict of one renaming, if it has one. */
export const findConflict: (renamed: RenamedProject, renaming: Renaming) => Step<Problem | undefined> =
  Effect.fnUntraced(function* (renamed, { search, declaration }) {
    const { newName } = search
    const after = renamed.workspace
    const placesBefore = (occurrences: ReadonlyArray<Occurrence>): string => placesOf(occurrences.map(renamed.before))
    const own = renamed.namesOf(search)
    const ownKeys = new Set(own.map(keyOf))
    const others = new Search(after, newName, newName).occurrences().filter((one) => !ownKeys.has(keyOf(one)))
    const start = own.find((one) => keyOf(renamed.before(one)) === keyOf(declaration)) ?? own[0]
    // A name that is nowhere in the project may still come from a library, through a base class or `import *`.
    const mayArrive = mayDeclareMember(declaration) || own.some(mayBeStarred)
    if (start === undefined || (others.length === 0 && !mayArrive)) return undefined
    const library = yield* mergedWith(renamed, start, newName)
    if (library)
      return nameConflict(`${quoted(newName)} is already declared in ${installedPathOf(library) ?? library}.`)
    const isUndeclared = after.language === "typescript" && others.every(isMemberRead)
    const isAlone = isUndeclared && !own.some(({ document }) => mayInherit(document))
    if (isAlone && others.length === 0) return undefined
    const shown = isUndeclared ? [start.document, ...decidingDocuments(search, after, own)] : after.documents.values()
    const documents = new Map([...shown].map((one) => [one.file, one]))
    yield* renamed.show([...documents.values()])
    if (isAlone) {
      // No declaration can clash with it or hide it. It can only capture a member that is read.
      const reads = new Search(after, newName, newName)
      const isOwn = (found: Location): boolean => {
        const occurrence = reads.occurrenceAt(found)
        return occurrence !== undefined && ownKeys.has(keyOf(occurrence))
      }
      const gained = (yield* reads.withDefinitions(others)).filter(({ definitions }) => definitions.some(isOwn))
      return yield* findCapture(renamed, search, gained)
    }

    const taken = yield* declaredBeside(after, own, others)
    if (taken.length > 0) return nameConflict(`${quoted(newName)} is already declared at ${placesBefore(taken)}.`)
    // A server that is to move a file cannot be shown that.
    if (search.moves.length > 0) return undefined
    const again = yield* Effect.result(findUses({ ...after, documents }, start, newName, `${newName}_`))
    if (again._tag === "Failure") {
      const { failure } = again
      if (failure._tag === "Refusal" || failure.reason !== "rejected") return yield* failure
      return nameConflict(`${quoted(newName)} would mean something else there. ${failure.message}`)
    }
    const { edits: uses, foreign } = again.success
    if (foreign.size > 0) return nameConflict(`${quoted(newName)} is already declared in ${[...foreign][0]}.`)

    const crowded = new Set(others.map(({ document }) => document))
    const hidden = own.filter((one) => crowded.has(one.document) && !uses.has(keyOf(one)))
    if (hidden.length > 0) return nameConflict(`Another ${quoted(newName)} would hide it at ${placesBefore(hidden)}.`)
    // A file that holds no other such name may still import one, through a module that passes all of its names on.
    const exposed = after.language === "python" ? own.filter((one) => mayBeStarred(one) || !uses.has(keyOf(one))) : []
    const starred = yield* again.success.withDefinitions(newName.startsWith("_") ? exposed.filter(mayBeStarred) : [])
    const unbound = starred.filter((one) => one.definitions.length === 0 && !uses.has(keyOf(one)))
    if (unbound.length > 0) {
      return nameConflict(
        `"import *" leaves ${quoted(newName)} out, so it would be unknown at ${placesBefore(unbound)}.`
      )
    }
    const gained = others.filter((one) => uses.has(keyOf(one)))
    return (yield* findStranger(renamed, search, exposed)) ?? (yield* findCapture(renamed, search, gained))
  })
