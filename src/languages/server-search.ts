/** Finds a name's uses with a language server. Its rename is only the start: each occurrence that it left is asked about. */
import * as Effect from "effect/Effect"
import { type Answer, LanguageServerError, type Use, type Uses, type UsesQuery } from "../code/code.ts"
import { occurrencesOf } from "../code/names.ts"
import { isForeign } from "../code/paths.ts"
import { passagesIn } from "../code/places.ts"
import type { Project } from "../code/project.ts"
import type { Problem } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import type { Rename } from "../model/plan.ts"
import type { Client, Location } from "../node/lsp/client.ts"
import { Document } from "../node/lsp/document.ts"
import { outlineOf } from "../syntax/symbols/outline.ts"
import { endingOf, withEnding } from "../text/lines.ts"
import { literalsOf } from "../text/multiline-strings.ts"
import { commonEnds, type Range } from "../text/offsets.ts"
import { candidatesOf } from "./sources.ts"

const QUESTIONS_AT_ONCE = 16

/** gopls and rust-analyzer say in these words that a name is taken or unfit. */
const CONFLICT = /conflict|shadow|invalid (?:name|identifier)|unexported/i

/** A place where the name stands as a word. */
export interface Occurrence {
  readonly document: Document
  readonly start: number
}

const keyOf = (file: string, start: number): string => `${start}:${file}`

export class Search {
  readonly files: ReadonlyArray<string>
  readonly occurrences: ReadonlyArray<Occurrence>
  readonly start: Occurrence
  readonly problems: Array<Problem> = []
  readonly #project: Project
  readonly #isLocal: boolean
  readonly #query: UsesQuery
  readonly #documents = new Map<string, Document>()
  readonly #uses = new Map<string, Use>()
  /** The occurrences that are known to mean something else, with their definitions. */
  readonly #others = new Map<Occurrence, ReadonlyArray<Occurrence>>()
  readonly #doubted = new Set<Occurrence>()
  readonly #foreign = new Set<string>()
  readonly #moves = new Map<string, Rename>()

  /** `files` are those that hold the name. A local is confined to `reach`. */
  constructor(project: Project, query: UsesQuery, files: ReadonlyArray<string>, reach?: Range) {
    this.files = files
    this.#isLocal = reach !== undefined
    this.#project = project
    this.#query = query
    this.occurrences = files.flatMap((file) => {
      const document = this.#document(file)
      return occurrencesOf(query.name, document.text, undefined)
        .filter((start) => !reach || (reach.start <= start && start < reach.end))
        .map((start) => ({ document, start }))
    })
    this.start = { document: this.#document(query.file), start: query.offset }
  }

  #document(file: string): Document {
    const document = this.#documents.get(file) ?? new Document(file, this.#project.read(file) ?? "")
    this.#documents.set(file, document)
    return document
  }

  isUse({ document, start }: Occurrence): boolean {
    return this.#uses.has(keyOf(document.file, start))
  }

  #add({ document: { file }, start }: Occurrence): void {
    const { name, newName } = this.#query
    this.#uses.set(keyOf(file, start), { file, start, end: start + name.length, kind: "use", respelled: newName })
  }

  /** Makes an occurrence unsure, whatever the server says of it, unless it is a use. */
  doubt(occurrence: Occurrence): void {
    this.#doubted.add(occurrence)
  }

  /** The places that a server gives. Some answer with an error where there is no identifier. */
  ask(
    client: Client,
    method: "definition" | "implementation",
    { document, start }: Occurrence
  ): Answer<Array<Occurrence>> {
    return client.locations(method, document.file, document.positionAt(start)).pipe(
      Effect.catch((error) => (error.reason === "failed" ? error : Effect.succeed([]))),
      Effect.map((found) =>
        found.map(({ file, start: position }) => {
          const there = isForeign(file) ? new Document(file, "") : this.#document(file)
          const offset = there.offsetAt(position)
          return (
            this.occurrences.find((one) => one.document === there && one.start === offset) ?? {
              document: there,
              start: offset
            }
          )
        })
      )
    )
  }

  /** Takes an edit as a use, if the name stands under it or beside it. */
  #take(edit: Location & { readonly text: string }): boolean {
    const { name, newName } = this.#query
    const { file } = edit
    const document = this.#document(file)
    const [from, to] = [document.offsetAt(edit.start), document.offsetAt(edit.end)]
    const lead = Math.max(0, from - name.length - 1)
    const at = occurrencesOf(name, document.text.slice(lead, to + name.length + 1), undefined)
      .map((offset) => lead + offset)
      .find((offset) =>
        from === to ? from === offset || from === offset + name.length : from <= offset && offset + name.length <= to
      )
    if (at === undefined || (edit.text === newName && to - from > name.length + 2)) return false
    const [start, end] = [Math.min(from, at), Math.max(to, at + name.length)]
    const ending = edit.text.includes("\n") ? endingOf(document.text) : undefined
    const written = ending && ending !== "mixed" ? withEnding(edit.text, ending) : edit.text
    const text = document.text.slice(start, from) + written + document.text.slice(to, end)
    // What the edit leaves as it is, around the name, is no part of the use.
    const head = commonEnds(document.text.slice(start, at), text).head
    const tail = text.endsWith(document.text.slice(at + name.length, end)) ? end - at - name.length : 0
    const respelled = newName === undefined ? undefined : text.slice(head, text.length - tail)
    const use: Use = { file, start: start + head, end: end - tail, kind: "use", respelled }
    if (!this.#uses.has(keyOf(file, at))) this.#uses.set(keyOf(file, at), use)
    return true
  }

  /** Takes what the server would rename from one occurrence. */
  readonly renameFrom = Effect.fnUntraced(
    { self: this },
    function* (this: Search, client: Client, { document, start }: Occurrence) {
      const { name, newName } = this.#query
      const rename = (to: string) => client.rename(document.file, document.positionAt(start), to)
      const freeName = `${name}_editset`
      const { edits, moves } = yield* Effect.catch(rename(newName ?? freeName), (error) => {
        if (newName === undefined || error.reason !== "rejected" || !CONFLICT.test(error.message)) return error
        const conflict: Problem = { code: "NAME_CONFLICT", message: error.message, hint: "Choose another name." }
        return Effect.tap(rename(freeName), () => Effect.sync(() => this.problems.push(conflict)))
      })
      for (const edit of edits) {
        if (isForeign(edit.file)) this.#foreign.add(edit.file)
        else if (!this.#take(edit)) {
          const message = `The language server gave an edit for ${this.#project.pathOf(edit.file)}:${edit.start.line + 1}, where ${quoted(name)} does not stand.`
          return yield* new LanguageServerError({ reason: "rejected", message })
        }
      }
      if (newName !== undefined) for (const move of moves) this.#moves.set(move.from, move)
    }
  )

  /** Classes the occurrences that the rename left. A server leaves out other platforms' files unless it starts there. */
  readonly settle = Effect.fnUntraced(
    { self: this },
    function* (this: Search, client: Client, occurrences: ReadonlyArray<Occurrence>) {
      // A server follows a link in a comment to its definition, but cannot rename from there.
      const isCode = ({ document, start }: Occurrence): boolean =>
        passagesIn(this.#project, document.file).at(start) !== "docs"
      const left = occurrences.filter((one) => !this.isUse(one) && isCode(one))
      const answers = yield* Effect.forEach(left, (one) => this.ask(client, "definition", one), {
        concurrency: QUESTIONS_AT_ONCE
      })
      for (const [at, one] of left.entries()) {
        const definitions = answers[at] ?? []
        if (definitions.some((found) => this.isUse(found))) {
          // gopls starts no rename at an embedded field, although that is a use of its type.
          const take = (error: LanguageServerError) =>
            error.reason === "rejected" ? Effect.sync(() => this.#add(one)) : error
          if (!this.isUse(one)) yield* Effect.catchTag(this.renameFrom(client, one), "LanguageServerError", take)
        } else if (definitions.length > 0) this.#others.set(one, definitions)
      }
    }
  )

  /** A declaration that the server does not link may be this one's twin for another platform or configuration. */
  readonly doubtTwins = Effect.fnUntraced(
    { self: this },
    function* (this: Search, client: Client, conditional: ReadonlyArray<Occurrence>) {
      for (const one of conditional.filter((each) => !this.isUse(each))) {
        if ((yield* this.ask(client, "definition", one)).includes(one)) this.doubt(one)
      }
    }
  )

  /** Whether some occurrence is known to mean something else. */
  get hasOthers(): boolean {
    return this.#others.size > 0
  }

  /** Adds another declaration with its uses, as sure or as unsure ones. */
  join(declaration: Occurrence, isSure: boolean): void {
    for (const [one, definitions] of this.#others) {
      if (!definitions.includes(declaration)) continue
      if (isSure) this.#add(one)
      else this.doubt(one)
    }
  }

  get result(): Uses {
    const { name, newName } = this.#query
    const uses = [...this.#uses.values()]
    const literals = new Map([...this.#documents].map(([file, { text }]) => [file, literalsOf(text, file)]))
    for (const one of this.occurrences) {
      const { file } = one.document
      const { start } = one
      if (this.isUse(one)) continue
      const literal = literals.get(file)?.find((range) => range.start <= start && start < range.end)
      if (!literal && this.#others.has(one) && !this.#doubted.has(one)) continue
      const kind = literal ? (literal.isComment ? "comment" : "string") : "unsure"
      uses.push({ file, start, end: start + name.length, kind, respelled: newName })
    }
    const moves = [...this.#moves.values()]
    return {
      uses,
      foreign: [...this.#foreign],
      moves,
      isLocal: this.#isLocal,
      problems: this.problems,
      conflicts: () => Effect.succeed([])
    }
  }
}

/** A search in the files that hold the name, or only in its function if it is a parameter or a local. */
export const openSearch = Effect.fnUntraced(function* (
  project: Project,
  sources: ReadonlyArray<string>,
  query: UsesQuery,
  serve: <A>(work: (client: Client) => Answer<A>) => Answer<A>
) {
  const { file, offset } = query
  const outline = yield* Effect.orElseSucceed(outlineOf({ file, text: project.read(file) ?? "" }), () => undefined)
  const around = outline?.symbols.find(
    ({ kind, nameRange, code }) =>
      /function|method/.test(kind) && code.start <= offset && offset < code.end && offset !== nameRange.start
  )
  if (around) {
    const search = new Search(project, query, [file], { start: around.comments.start, end: around.code.end })
    const [declaration] = yield* serve((client) => search.ask(client, "definition", search.start))
    if (declaration && search.occurrences.includes(declaration) && declaration.start !== around.nameRange.start)
      return search
  }
  return new Search(project, query, yield* candidatesOf(project, sources, query))
})
