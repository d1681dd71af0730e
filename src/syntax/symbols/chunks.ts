/**
 * Parses a long file in chunks of top-level statements. They are parsed in parallel, and after an edit only the chunk that
 * changed is parsed again. The places to cut are guessed from the layout, and the parser then confirms them.
 */
import * as Effect from "effect/Effect"
import { MIB } from "../../model/limits.ts"
import { type AstGrepError, type Match, scan } from "../ast-grep.ts"
import type { Grammar } from "../grammars.ts"
import type { Language } from "./language.ts"
import { isDeclaration, moveMatch, rulesOf } from "./nodes.ts"
import { type ParsedText, type PartialParse, partialParse } from "./reparse.ts"

const CHUNK_CHARS = 12_000
/** A chunk this long, such as one large class, is compared with the last long one so that only the change is parsed. */
const LONG_CHARS = 2 * CHUNK_CHARS
const CACHED_CHARS = 4 * MIB

/** The matches of recent texts, which depend on nothing but the grammar and the text. */
export class MatchCache {
  readonly #matches = new Map<string, ReadonlyArray<Match>>()
  #chars = 0
  readonly lastLong = new Map<Grammar, ParsedText>()

  get(grammar: Grammar, text: string): ReadonlyArray<Match> | undefined {
    return this.#matches.get(`${grammar} ${text}`)
  }

  set(grammar: Grammar, text: string, matches: ReadonlyArray<Match>): void {
    const key = `${grammar} ${text}`
    if (!this.#matches.has(key)) this.#chars += key.length
    this.#matches.set(key, matches)
    if (text.length > LONG_CHARS && text.length <= CACHED_CHARS) this.lastLong.set(grammar, { text, matches })
    for (const oldest of this.#matches.keys()) {
      if (this.#chars <= CACHED_CHARS) break
      this.#matches.delete(oldest)
      this.#chars -= oldest.length
    }
  }
}

const split = (text: string, { statementBreak }: Language): Array<string> => {
  const chunks: Array<string> = []
  let start = 0
  for (const { index, 0: gap } of statementBreak ? text.matchAll(statementBreak) : []) {
    if (index - start < CHUNK_CHARS || text.length - index < CHUNK_CHARS) continue
    chunks.push(text.slice(start, index + gap.length))
    start = index + gap.length
  }
  return [...chunks, text.slice(start)]
}

/** A cut inside a block, a string or a comment leaves a bracket or a quote open. An unknown word does not. */
const standsAlone = (chunk: string, matches: ReadonlyArray<Match>): boolean =>
  matches.every(
    ({ rule, start, end }) =>
      rule !== "unclosed" &&
      // Rust's grammar lets a block comment run to the end of the text without an error.
      (rule !== "comment" || !chunk.startsWith("/*", start) || chunk.endsWith("*/", end)) &&
      (rule !== "error" ||
        (/^[\w ]*$/.test(chunk.slice(start, end)) &&
          matches.some((outer) => isDeclaration(outer) && outer.start < start && end < outer.end)))
  )

/** The matches of a language's rules in each text. */
export const matchesOf = Effect.fnUntraced(function* (
  grammar: Grammar,
  language: Language,
  texts: ReadonlyArray<string>,
  cache: MatchCache
): Effect.fn.Return<Array<ReadonlyArray<Match>>, AstGrepError> {
  const found = new Map<string, ReadonlyArray<Match> | undefined>()
  const { masked } = language
  const mask = (text: string): string => (masked ? text.replace(masked, ({ length }) => " ".repeat(length)) : text)
  const parse = Effect.fnUntraced(function* (wanted: ReadonlyArray<string>, known?: ParsedText) {
    for (const text of wanted) found.set(text, found.get(text) ?? cache.get(grammar, text))
    const missing = [...new Set(wanted)].filter((text) => found.get(text) === undefined)
    const parses = missing.map(
      (text): PartialParse =>
        (known && text.length > LONG_CHARS && partialParse(known, text, language)) || {
          excerpt: text,
          complete: (matches) => [...matches]
        }
    )
    const excerpts = parses.map(({ excerpt }) => mask(excerpt))
    const scanned = yield* scan(grammar, rulesOf(language), excerpts)
    missing.forEach((text, at) => {
      const matches = parses[at]?.complete(scanned[at] ?? [])
      found.set(text, matches)
      if (matches) cache.set(grammar, text, matches)
    })
  })

  const guessed = texts.map((text) => split(text, language))
  yield* parse(guessed.flat(), cache.lastLong.get(grammar))
  // This parses in full what a partial parse could not settle.
  yield* parse(guessed.flat())
  const confirmed = guessed.map((chunks) =>
    chunks.length === 1 || chunks.every((chunk) => standsAlone(chunk, found.get(chunk) ?? []))
      ? chunks
      : [chunks.join("")]
  )
  yield* parse(confirmed.flat())
  return confirmed.map((chunks) => {
    let offset = 0
    return chunks.flatMap((chunk) => {
      const start = offset
      offset += chunk.length
      return (found.get(chunk) ?? []).map((match) => moveMatch(match, (at) => at + start))
    })
  })
})
