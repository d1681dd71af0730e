/** The project as it would be after all the renames of a batch, so that two names can be swapped. */
import * as Effect from "effect/Effect"
import { groupBy } from "../model/group.ts"
import { overlaps, sortSpans } from "../text/splice.ts"
import type { Document } from "./document.ts"
import { EditedDocument } from "./edited.ts"
import { occurrencesOf } from "./names.ts"
import type { Occurrence, Search, Step, Workspace } from "./uses/search.ts"

/** The files that name one of some declarations, but hold neither the old name nor the new. */
export interface Naming {
  readonly names: ReadonlyArray<string>
  readonly documents: ReadonlyArray<Document>
}

export interface Renaming {
  readonly search: Search
  /** One of the declarations, as far as the server can say. */
  readonly declaration: Occurrence
  /** The other declarations of a TypeScript member's name. */
  readonly lookalikes: ReadonlyArray<Occurrence>
  /** Of the type in which the search started. */
  readonly naming: Naming
}

export interface RenamedProject {
  readonly workspace: Workspace
  /** Shows the server those of its documents that differ from the disk. */
  readonly show: (documents: ReadonlyArray<Document>) => Step<unknown>
  /** Shows it the project as it is again. */
  readonly hide: Step<unknown>
  /** Where the new name of one search stands. */
  readonly namesOf: (search: Search) => Array<Occurrence>
  /** Where an occurrence is before the renames. */
  readonly before: (occurrence: Occurrence) => Occurrence
}

/** Nothing if the renames overlap, which the planner refuses. */
export const renamedProject = (workspace: Workspace, searches: ReadonlyArray<Search>): RenamedProject | undefined => {
  const distinct = new Map(
    searches.flatMap(({ edits }) => [...edits].map(([key, edit]) => [`${edit.text} ${key}`, edit]))
  )
  const edits = groupBy(distinct.values(), ({ document }) => document)
  if ([...edits.values()].some((own) => overlaps(sortSpans(own)).length > 0)) return undefined

  const originals = new Map([...workspace.documents.values(), ...edits.keys()].map((one) => [one.file, one]))
  const documents = new Map([...originals].map(([file, one]) => [file, new EditedDocument(one, edits.get(one) ?? [])]))
  const shown = new Set<Document>()
  const open: Workspace["open"] = (wanted) => {
    for (const document of wanted) shown.add(originals.get(document.file) ?? document)
    return workspace.open(wanted)
  }
  const load: Workspace["load"] = (file) =>
    Effect.map(workspace.load(file), (document) => documents.get(document?.file ?? "") ?? document)
  return {
    workspace: { ...workspace, documents, open, load },
    show: (wanted) => open(wanted.filter(({ file, text }) => originals.get(file)?.text !== text)),
    hide: Effect.suspend(() => workspace.open([...shown])),
    namesOf: (search) =>
      [...search.edits.values()].flatMap(({ document: { file }, start, text }) => {
        const document = documents.get(file)
        const offsets = occurrencesOf(search.newName, text, workspace.language)
        return document ? offsets.map((at) => ({ document, start: document.forward(start) + at })) : []
      }),
    before: ({ document, start }) => ({
      document: originals.get(document.file) ?? document,
      start: documents.get(document.file)?.back(start) ?? start
    })
  }
}
