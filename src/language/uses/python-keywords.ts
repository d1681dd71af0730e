/**
 * Which parameters a keyword argument reaches. Pyright links a keyword with the first function of a union only, and
 * with a positional-only parameter although the keyword goes to `**kwargs`.
 */
import * as Effect from "effect/Effect"
import { Code, tokenBefore } from "../../syntax/patterns/lexical.ts"
import { lineEnd } from "../../text/offsets.ts"
import type { Document } from "../document.ts"
import type { Location } from "../server.ts"
import { keyOf, type Occurrence, type Search, type Step } from "./search.ts"

export interface KeywordUse {
  readonly use: Occurrence
  /** The parameters that it is passed to. */
  readonly parameters: ReadonlyArray<Occurrence>
  /** Those of the functions that are named where a called variable is assigned. */
  readonly possible: ReadonlyArray<Occurrence>
}

/** An occurrence that starts an item in the parentheses after a name, which is at `callee`. */
interface Item extends Occurrence {
  readonly callee: number
  readonly kind: "keyword" | "parameter" | "positional-only"
}

const LAST_NAME = /(\bdef\s+)?\p{ID_Continue}+\s*(?:\[[^\]]*\])?$/u
const CONTEXT_CHARS = 200
const MAX_SIGNATURE_CHARS = 10_000

const itemAt = (code: Code, { document, start }: Occurrence, name: string): Array<Item> => {
  const { text } = code
  const opener = code.openerAt(start)
  if (text[opener] !== "(" || !/^[(,]$/.test(tokenBefore(text, start).token)) return []
  const [head, def] = LAST_NAME.exec(text.slice(Math.max(0, opener - CONTEXT_CHARS), opener)) ?? []
  if (head === undefined) return []
  const callee = opener - head.length + (def?.length ?? 0)
  if (def) {
    const slashes = [...text.slice(start, start + MAX_SIGNATURE_CHARS).matchAll(/,\s*\/\s*[,)]/g)]
    const isPositional = slashes.some(({ index }) => code.openerAt(start + index) === opener)
    return [{ document, start, callee, kind: isPositional ? "positional-only" : "parameter" }]
  }
  const isAssigned = /^\s*=(?!=)/.test(text.slice(start + name.length, start + CONTEXT_CHARS))
  const isOfLambda = /\blambda\b[^:]*$/.test(text.slice(opener, start))
  return isAssigned && !isOfLambda ? [{ document, start, callee, kind: "keyword" }] : []
}

export const itemsOf = (search: Search): Array<Item> => {
  const codes = new Map<Document, Code>()
  return search.occurrences().flatMap((one) => {
    const code = codes.get(one.document) ?? new Code(one.document.text, "python")
    codes.set(one.document, code)
    return itemAt(code, one, search.name)
  })
}

/** No keyword reaches a positional-only parameter, so if only such are renamed, the keywords stay. */
export const keepUnreachedKeywords = (search: Search, items: ReadonlyArray<Item>): void => {
  const renamed = items.filter((one) => search.isRenamed(one))
  const kinds = new Set(renamed.map(({ kind }) => kind))
  if (!kinds.has("positional-only") || kinds.has("parameter")) return
  for (const one of renamed) if (one.kind === "keyword") search.edits.delete(keyOf(one))
}

/** There are none unless a parameter is being renamed, and another of that name is not. */
export const findKeywordUses: (search: Search, items: ReadonlyArray<Item>) => Step<Array<KeywordUse>> =
  Effect.fnUntraced(function* (search, items) {
    const declared = items.filter(({ kind }) => kind === "parameter")
    if (new Set(declared.map((one) => search.isRenamed(one))).size < 2) return []

    const parametersOf = (functions: ReadonlyArray<Location>): Array<Occurrence> =>
      declared.filter(({ document, callee }) =>
        functions.some(({ file, start }) => file === document.file && document.offsetAt(start) === callee)
      )
    const namedInAssignment = Effect.fnUntraced(function* ({ file, end }: Location) {
      const document = search.workspace.documents.get(file)
      if (document === undefined) return []
      const from = document.offsetAt(end)
      const rest = document.text.slice(from, lineEnd(document.text, from))
      const words = /^\s*[:=]/.test(rest) ? [...rest.matchAll(/\p{ID_Continue}+/gu)] : []
      const named = yield* search.withDefinitions(words.map(({ index }) => ({ document, start: from + index })))
      return named.flatMap(({ definitions }) => definitions)
    })
    return yield* Effect.forEach(
      items.filter(({ kind }) => kind === "keyword"),
      Effect.fnUntraced(function* ({ document, start, callee }) {
        const callees = yield* search.definitionsOf({ document, start: callee })
        const named = yield* Effect.forEach(callees, namedInAssignment)
        return { use: { document, start }, parameters: parametersOf(callees), possible: parametersOf(named.flat()) }
      })
    )
  })
