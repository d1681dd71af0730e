/**
 * Uses in TypeScript and JavaScript. The server stops at each module's edge, by writing `export { new as old }`, and
 * at built declaration files. The search starts again beyond those.
 */
import * as Effect from "effect/Effect"
import type { Refusal } from "../../model/diagnostic.ts"
import type { LanguageServerError, Location } from "../server.ts"
import { builtTwinsOf, keyOfLocation, sourceTwinOf } from "./declaration-files.ts"
import { type Edit, isForeign, keyOf, type Occurrence, type Search, type Step } from "./search.ts"

/** No list of imports or keys is longer. */
const REACH = 20_000

/** The code around the innermost braces that hold an occurrence, if they hold no others. */
const aroundBraces = ({ document: { text }, start }: Occurrence): { before: string; after: string } => {
  const open = text.lastIndexOf("{", start)
  const close = text.indexOf("}", start)
  const isInside = open >= 0 && close >= 0 && start - open < REACH && text.indexOf("}", open) === close
  return isInside
    ? { before: text.slice(Math.max(0, open - 100), open), after: text.slice(close + 1, close + 100) }
    : { before: "", after: "" }
}

const isImported = (at: Occurrence): boolean => /^\s*from\s*["']/.test(aroundBraces(at).after)
const isDestructured = (at: Occurrence): boolean => /^\s*=(?![=>])/.test(aroundBraces(at).after)
const isRequired = (at: Occurrence): boolean => /^\s*=\s*(?:require|await\s+import)\s*\(/.test(aroundBraces(at).after)
const isCommonJsExport = (at: Occurrence): boolean => /\bmodule\.exports\s*=\s*$/.test(aroundBraces(at).before)

const textBefore = ({ document, start }: Occurrence): string => document.text.slice(Math.max(0, start - 20), start)
const isDefaultImport = (at: Occurrence): boolean => /\bimport\s+(?:type\s+)?$/.test(textBefore(at))
const isAlias = (at: Occurrence): boolean =>
  /\bas\s+$/.test(textBefore(at)) && /\b(?:im|ex)port\s+(?:type\s+)?$/.test(aroundBraces(at).before)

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

export const findScriptUses: (search: Search, start: Occurrence) => Step<void> = Effect.fnUntraced(
  function* (search, start) {
    yield* renameFrom(search, start)
    if (search.edits.size === 0) return

    const untouched = yield* search.withDefinitions(search.untouched())
    const twins = yield* builtTwinsOf(
      search,
      untouched.flatMap(({ definitions }) => definitions)
    )
    for (const twin of twins.values()) {
      search.markRenamed(twin)
      // The server declines a file that it reached through node_modules. Its users are then taken one by one below.
      const declined = (error: Refusal | LanguageServerError): boolean =>
        error._tag !== "Refusal" && error.reason === "rejected"
      yield* follow(search, yield* Effect.catchIf(search.propose(twin), declined, () => Effect.succeed([])))
    }
    const isTwin = (location: Location): boolean => twins.has(keyOfLocation(location))
    // Behind `other as name` the name is an alias, which stays although it leads to the declaration.
    const hasAlias = search.untouched().some(isAlias)
    for (const one of untouched) {
      const { definitions } = one
      if (search.edits.has(keyOf(one)) || definitions.length === 0) continue
      const [first] = definitions.map((found) => search.occurrenceAt(found))
      const isUse = definitions.every((found) => search.isRenamed(search.occurrenceAt(found)) || isTwin(found))
      const isExported = first !== undefined && search.isRenamed(first) && isCommonJsExport(first)
      if (isUse || isExported) {
        if (hasAlias && !isDefaultImport(one)) search.doubt(one)
        else yield* follow(search, yield* search.propose(one))
      } else if (first !== undefined && definitions.length === 1 && !search.edits.has(keyOf(first))) {
        // An import that is not resolved, or a key taken from an untyped value, is its own definition.
        if (isImported(first) || isDestructured(first)) search.doubt(one)
      }
    }
  }
)
