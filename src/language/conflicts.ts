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
import { overlaps, sortSpans } from "../text/splice.ts"
import type { Document } from "./document.ts"
import { EditedDocument } from "./edited.ts"
import { occurrencesOf } from "./names.ts"
import { findUses } from "./uses/find.ts"
import { keyOf, type Occurrence, Search, type Step, type Workspace } from "./uses/search.ts"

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

const isIndented = ({ document: { text }, start }: Occurrence): boolean =>
  /[ \t]/.test(text[text.lastIndexOf("\n", start - 1) + 1] ?? "")

export interface Renaming {
  readonly search: Search
  readonly from: Occurrence
}

/** The conflict of each renaming, if it has one. All are judged together, so that two names can be swapped. */
export const findConflicts: (
  workspace: Workspace,
  renamings: ReadonlyArray<Renaming>
) => Step<Array<Problem | undefined>> = Effect.fnUntraced(function* (workspace, renamings) {
  const { language, session } = workspace
  const edits = new Map(
    renamings.flatMap(({ search }) => [...search.edits].map(([key, edit]) => [`${edit.text} ${key}`, edit] as const))
  )
  const byDocument = groupBy([...edits.values()], ({ document }) => document)
  // gopls refuses conflicts itself, and the planner refuses edits that overlap.
  if (language === "go" || [...byDocument.values()].some((own) => overlaps(sortSpans(own)).length > 0)) return []

  const originals = new Map([...workspace.documents.values(), ...byDocument.keys()].map((one) => [one.file, one]))
  const edited = new Map(
    [...originals].map(([file, one]) => [file, new EditedDocument(one, byDocument.get(one) ?? [])])
  )
  const after: Workspace = {
    ...workspace,
    documents: edited,
    load: (file) =>
      Effect.map(workspace.load(file), (document): Document | undefined => edited.get(document?.file ?? "") ?? document)
  }
  const before = ({ document, start }: Occurrence): Occurrence => ({
    document: originals.get(document.file) ?? document,
    start: edited.get(document.file)?.back(start) ?? start
  })

  const judge = Effect.fnUntraced(function* ({ search, from }: Renaming) {
    const { newName } = search
    const own = [...search.edits.values()].flatMap(({ document, start, text }) => {
      const shown = edited.get(document.file)
      return shown
        ? occurrencesOf(newName, text, language).map((at) => ({ document: shown, start: shown.forward(start) + at }))
        : []
    })
    const ownKeys = new Set(own.map(keyOf))
    const others = new Search(after, newName, newName).occurrences().filter((one) => !ownKeys.has(keyOf(one)))
    // A member may also meet a name that its class inherits from a library.
    const [first] = yield* search.definitionsOf(from)
    const declaration = (first && search.occurrenceAt(first)) ?? from
    const start = own.find((one) => keyOf(before(one)) === keyOf(declaration)) ?? own[0]
    if (start === undefined || (others.length === 0 && !isIndented(declaration))) return undefined

    yield* session.open([...edited.values()])
    const taken = yield* declaredBeside(after, own, others)
    if (taken.length > 0)
      return nameConflict(`${quoted(newName)} is already declared at ${placesOf(taken.map(before))}.`)
    // A server that is to move a file cannot be shown that.
    if (search.moves.length > 0) return undefined
    const again = yield* Effect.result(findUses(after, start, newName, `${newName}_`))
    if (again._tag === "Failure") {
      const { failure } = again
      if (failure._tag === "Refusal" || failure.reason !== "rejected") return yield* failure
      return nameConflict(`${quoted(newName)} would mean something else there. ${failure.message}`)
    }
    const { edits: uses, foreign } = again.success
    if (foreign.size > 0) return nameConflict(`${quoted(newName)} is already declared in ${[...foreign][0]}.`)

    const crowded = new Set<Document>(others.map(({ document }) => document))
    const hidden = own.filter((one) => crowded.has(one.document) && !uses.has(keyOf(one)))
    if (hidden.length > 0) {
      return nameConflict(`Another ${quoted(newName)} would hide it at ${placesOf(hidden.map(before))}.`)
    }
    const gained = others.filter((one) => uses.has(keyOf(one))).map(before)
    if (gained.length === 0) return undefined
    // An alias that has the new name meant the same thing before.
    yield* session.open([...originals.values()])
    const captured = (yield* new Search(workspace, newName, newName).withDefinitions(gained)).filter(
      ({ definitions }) => !definitions.some((found) => search.isRenamed(search.occurrenceAt(found)))
    )
    if (captured.length === 0) return undefined
    return nameConflict(`${quoted(newName)} means something else at ${placesOf(captured)}, and would then mean this.`)
  })
  // Definitions are remembered, and these must be those of before.
  yield* Effect.forEach(renamings, ({ search, from }) => search.definitionsOf(from))
  return yield* Effect.forEach(renamings, judge)
})
