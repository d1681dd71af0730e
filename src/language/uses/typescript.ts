/**
 * Uses in TypeScript and JavaScript. The server stops at each module's edge, by writing `export { new as old }`, and
 * at built declaration files. The search starts again beyond those.
 */
import * as Effect from "effect/Effect"
import type { Location } from "../server.ts"
import { builtTwinsOf, keyOfLocation, sourceTwinOf } from "./declaration-files.ts"
import {
  isAccessed,
  isAlias,
  isCommonJsExport,
  isDefaultImport,
  isDestructured,
  isImported,
  isQuoted,
  isRequired,
  isTopLevel,
  isVariable
} from "./script-shapes.ts"
import { type Edit, isForeign, keyOf, type Occurrence, type Search, type Step } from "./search.ts"

/** Takes the server's edits, and goes on from each import or export where it kept the old name as an alias. */
const follow = Effect.fnUntraced(function* (search: Search, first: ReadonlyArray<Edit>) {
  const { name, newName } = search
  const isEdge = (edit: Edit): boolean =>
    edit.text === `${newName} as ${name}` ||
    edit.text === `${name} as ${newName}` ||
    (edit.text !== newName && (isRequired(edit) || isCommonJsExport(edit)))
  const rounds = [first]
  for (const edits of rounds) {
    const edges = edits.filter((edit) => isEdge(edit) && !search.edits.has(keyOf(edit)))
    for (const edge of edges) search.markRenamed(edge)
    search.add(edits)
    for (const edge of edges) if (!search.generated.has(edge.document.file)) rounds.push(yield* search.propose(edge))
  }
})

/** From an import the server would only add an alias, so such a rename starts at the declaration. */
const renameFrom = Effect.fnUntraced(function* (search: Search, start: Occurrence) {
  const definitions = yield* search.definitionsOf(start)
  const declarations = definitions.flatMap((found) => search.occurrenceAt(found) ?? [])
  const built = definitions.find(({ file }) => !isForeign(file))
  const source = built && (yield* sourceTwinOf(search, built))
  if (source) return yield* follow(search, yield* search.propose(source))

  const edits = yield* search.propose(start)
  const addsAlias = (edit: Edit): boolean =>
    edit.text === `${search.name} as ${search.newName}` ||
    (edit.text === `${search.name}: ${search.newName}` && isRequired(edit))
  if (!edits.some(addsAlias)) return yield* follow(search, edits)
  const declaration = declarations.find((found) => !isImported(found) && !isRequired(found))
  if (declaration) return yield* follow(search, yield* search.propose(declaration))
  const [elsewhere] = definitions.filter((found) => search.occurrenceAt(found) === undefined)
  search.foreign.add(elsewhere?.file ?? "a module that cannot be found")
})

/** The server searches only the projects that it has loaded, and loads those of the open files. */
const renameEverywhere = Effect.fnUntraced(function* (search: Search, start: Occurrence) {
  yield* renameFrom(search, start)
  if (!(yield* search.workspace.open(search.untouched().map(({ document }) => document)))) return
  search.edits.clear()
  yield* renameFrom(search, start)
})

/** A type and a value of one name are imported and exported as one, so neither can be renamed alone. */
const followMerged = Effect.fnUntraced(function* (search: Search) {
  const declaring = new Set([...search.edits.values()].filter(isTopLevel).map(({ document }) => document))
  for (const one of search.untouched()) {
    if (declaring.has(one.document) && isTopLevel(one) && !search.isRenamed(one)) {
      yield* follow(search, yield* search.propose(one))
    }
  }
})

/** A use whose receiver has several types needs the new name in all of them. */
const followUnions = Effect.fnUntraced(function* (search: Search) {
  const asked = new Set<string>()
  for (let size = -1; size < search.edits.size;) {
    size = search.edits.size
    const uses = [...search.edits.values()].filter(isAccessed)
    for (const use of yield* search.withDefinitions(uses)) {
      const key = use.definitions.map(keyOfLocation).join()
      const isLeft = (found: Location): boolean => !search.isRenamed(search.occurrenceAt(found))
      if (use.definitions.length < 2 || !use.definitions.some(isLeft) || asked.has(key)) continue
      asked.add(key)
      yield* follow(search, yield* search.propose(use))
    }
  }
})

const proposeIfAllowed = (search: Search, from: Occurrence): Step<ReadonlyArray<Edit>> =>
  Effect.catch(search.propose(from), (error) =>
    error._tag !== "Refusal" && error.reason === "rejected" ? Effect.succeed([]) : Effect.fail(error)
  )

/** Takes the uses that lead to the declaration, or to what was built from it, although the server left them. */
const followDefinitions = Effect.fnUntraced(function* (search: Search) {
  const untouched = yield* search.withDefinitions(search.untouched())
  const twins = yield* builtTwinsOf(
    search,
    untouched.flatMap(({ definitions }) => definitions)
  )
  // The server declines a file that it reached through node_modules. Its users are then taken one by one below.
  for (const twin of twins.values()) {
    search.markRenamed(twin)
    yield* follow(search, yield* proposeIfAllowed(search, twin))
  }
  // Behind `other as name` the name is an alias, which stays although it leads to the declaration.
  const hasAlias = search.untouched().some(isAlias)
  for (const one of untouched) {
    const { definitions } = one
    if (search.edits.has(keyOf(one)) || definitions.length === 0) continue
    const [first] = definitions.map((found) => search.occurrenceAt(found))
    const isUse = definitions.every(
      (found) => search.isRenamed(search.occurrenceAt(found)) || twins.has(keyOfLocation(found))
    )
    const isExported = first !== undefined && search.isRenamed(first) && isCommonJsExport(first)
    if (isUse || isExported) {
      if (!hasAlias || isDefaultImport(one)) yield* follow(search, yield* proposeIfAllowed(search, one))
      if (search.edits.has(keyOf(one))) continue
      // The server knows what the key in `T["name"]` means, but does not rename it.
      if (isUse && isQuoted(one, search.name)) search.markRenamed(one)
      else search.doubt(one)
    } else if (isQuoted(one, search.name)) {
      // A string leads to the type or key that accepts it, which does not say what it stands for.
      if (
        first === undefined ||
        keyOf(first) === keyOf(one) ||
        definitions.some((found) => search.isRenamed(search.occurrenceAt(found)))
      )
        search.doubt(one)
    } else if (first !== undefined && definitions.length === 1 && !search.edits.has(keyOf(first))) {
      // An import that is not resolved, or a key taken from an untyped value, is its own definition.
      if (isImported(first) || isDestructured(first)) search.doubt(one)
    }
  }
})

export const findScriptUses: (search: Search, start: Occurrence) => Step<void> = Effect.fnUntraced(
  function* (search, start) {
    yield* renameEverywhere(search, start)
    if (search.edits.size === 0) return
    yield* followMerged(search)
    if (![...search.edits.values()].some(isVariable)) yield* followUnions(search)
    yield* followDefinitions(search)
  }
)
