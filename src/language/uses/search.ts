/** One search for the uses of a name. It collects a server's edits, and checks the text under each. */
import * as Effect from "effect/Effect"
import type { Refusal } from "../../model/diagnostic.ts"
import { quoted } from "../../model/names.ts"
import type { Rename } from "../../model/plan.ts"
import type { ResolveServices } from "../../plan/edits.ts"
import type { Tree } from "../../plan/tree.ts"
import { endingOf, withEnding } from "../../text/lines.ts"
import type { Span } from "../../text/splice.ts"
import { lineStart } from "../../text/offsets.ts"
import type { Document } from "../document.ts"
import { occurrencesOf } from "../names.ts"
import { LanguageServerError, type Location, type Session } from "../server.ts"

export type Step<A> = Effect.Effect<A, Refusal | LanguageServerError, ResolveServices>

/** A place where the name stands as a word. */
export interface Occurrence {
  readonly document: Document
  readonly start: number
}

export type Edit = Occurrence & Span

export interface Workspace {
  readonly session: Session
  readonly tree: Tree
  readonly language: string
  /** The files that hold the name. Only in TypeScript may some of them not be open yet. */
  readonly documents: ReadonlyMap<string, Document>
  /** Shows the server these texts, and says whether any of them is new to it. */
  readonly open: (documents: ReadonlyArray<Document>) => Step<boolean>
  /** A file that a server names, by any of its paths. Nothing if it lies outside the root. */
  readonly load: (file: string) => Step<Document | undefined>
}

const QUESTIONS_AT_ONCE = 16

/** What stands before an occurrence on its line. */
export const lineBefore = ({ document: { text }, start }: Occurrence): string =>
  text.slice(lineStart(text, start), start)

/** The path of an installed file from the folder of packages that holds it. */
export const installedPathOf = (file: string): string | undefined =>
  /^(?:.*[/\\])?(?:node_modules|site-packages)[/\\](.*)/.exec(file)?.[1]

/** It lies outside the root, or belongs to an installed package. */
export const isForeign = (file: string): boolean =>
  /^(?:[/\\]|[a-z]:)/i.test(file) || installedPathOf(file) !== undefined

export const keyOf = ({ document, start }: Occurrence): string => `${start}:${document.file}`

export class Search {
  readonly workspace: Workspace
  readonly name: string
  readonly newName: string
  readonly edits = new Map<string, Edit>()
  readonly moves: Array<Rename> = []
  /** The foreign files that would have to change too. */
  readonly foreign = new Set<string>()
  /** Built files, which name it too but are not edited. */
  readonly generated = new Set<string>()
  /** Occurrences that may mean it, whatever the server says. */
  readonly doubtful = new Map<string, Occurrence>()
  readonly #definitions = new Map<string, ReadonlyArray<Location>>()
  readonly #occurrences = new Map<Document, ReadonlyArray<number>>()

  constructor(workspace: Workspace, name: string, newName: string) {
    this.workspace = workspace
    this.name = name
    this.newName = newName
  }

  #offsetsIn(document: Document): ReadonlyArray<number> {
    const found = this.#occurrences.get(document) ?? occurrencesOf(this.name, document.text, this.workspace.language)
    this.#occurrences.set(document, found)
    return found
  }

  /** In all the files that hold the name. */
  occurrences(): Array<Occurrence> {
    return [...this.workspace.documents.values()].flatMap((document) =>
      this.#offsetsIn(document).map((start) => ({ document, start }))
    )
  }

  /** The occurrences that no edit has reached. */
  untouched(): Array<Occurrence> {
    const wide = [...this.edits.values()].filter(({ start, end }) => end - start > this.name.length)
    return this.occurrences().filter(
      (one) =>
        !this.edits.has(keyOf(one)) &&
        !wide.some(({ document, start, end }) => document === one.document && start <= one.start && one.start < end)
    )
  }

  /** The occurrence that a location starts with, if it is in an open file. A quote, "#" or "**" may come first. */
  occurrenceAt({ file, start: from, end: to }: Location): Occurrence | undefined {
    const document = this.workspace.documents.get(file)
    if (document === undefined) return undefined
    const start = document.offsetAt(from)
    const inside = document.text.slice(start, document.offsetAt(to))
    const lead = inside.slice(0, this.name.length + 2).indexOf(this.name)
    return this.#offsetsIn(document).includes(start + lead) && lead >= 0 ? { document, start: start + lead } : undefined
  }

  /** Whether it becomes the new name, and nothing more. */
  isRenamed(occurrence: Occurrence | undefined): boolean {
    return occurrence !== undefined && this.edits.get(keyOf(occurrence))?.text === this.newName
  }

  markRenamed({ document, start }: Occurrence): void {
    this.edits.set(keyOf({ document, start }), { document, start, end: start + this.name.length, text: this.newName })
  }

  doubt(occurrence: Occurrence): void {
    this.doubtful.set(keyOf(occurrence), occurrence)
  }

  definitionsOf(occurrence: Occurrence): Step<ReadonlyArray<Location>> {
    const known = this.#definitions.get(keyOf(occurrence))
    if (known) return Effect.succeed(known)
    const { document, start } = occurrence
    return this.workspace.session.definitions(document.file, document.positionAt(start)).pipe(
      // Some servers answer with an error where there is no identifier.
      Effect.catch((error) => (error.reason === "failed" ? Effect.fail(error) : Effect.succeed([]))),
      Effect.tap((found) => Effect.sync(() => this.#definitions.set(keyOf(occurrence), found)))
    )
  }

  withDefinitions(
    occurrences: ReadonlyArray<Occurrence>
  ): Step<Array<Occurrence & { readonly definitions: ReadonlyArray<Location> }>> {
    return Effect.forEach(
      occurrences,
      (one) => Effect.map(this.definitionsOf(one), (definitions) => ({ ...one, definitions })),
      { concurrency: QUESTIONS_AT_ONCE }
    )
  }

  /** The server's edits for a rename from one occurrence. They are not yet among `edits`. */
  readonly propose = Effect.fnUntraced(
    { self: this },
    function* (this: Search, { document: from, start: at }: Occurrence) {
      const { name, newName, workspace } = this
      const sigil = workspace.language === "typescript" && from.text[at - 1] === "#" ? "#" : ""
      const answer = yield* workspace.session.rename(from.file, from.positionAt(at), sigil + newName)
      const edits: Array<Edit> = []
      for (const edit of answer.edits) {
        const document = isForeign(edit.file) ? undefined : yield* workspace.load(edit.file)
        if (document === undefined) {
          this.foreign.add(edit.file)
          continue
        }
        const skipped = sigil !== "" && edit.text.startsWith(sigil) ? 1 : 0
        const start = document.offsetAt(edit.start) + skipped
        const end = document.offsetAt(edit.end)
        const text = edit.text.slice(skipped)
        const holdsName = (offset: number): boolean =>
          start === end
            ? start === offset || start === offset + name.length
            : start <= offset && offset + name.length <= end && (text !== newName || end - start <= name.length + 2)
        if (!this.#offsetsIn(document).some(holdsName)) {
          const message = `The language server gave an edit for ${edit.file}:${edit.start.line + 1}, where ${quoted(name)} does not stand.`
          return yield* new LanguageServerError({ reason: "rejected", message })
        }
        const ending = text.includes("\n") ? endingOf(document.text) : undefined
        edits.push({ document, start, end, text: ending && ending !== "mixed" ? withEnding(text, ending) : text })
      }
      for (const move of answer.moves) {
        if (!this.moves.some(({ from: known }) => known === move.from)) this.moves.push(move)
      }
      return edits
    }
  )

  /** An occurrence that has an edit keeps it. */
  add(edits: ReadonlyArray<Edit>): void {
    for (const edit of edits) if (!this.edits.has(keyOf(edit))) this.edits.set(keyOf(edit), edit)
  }
}
