/** Finds faults with ast-grep's grammars, for the languages that have no real parser here. They can only warn. */
import * as Effect from "effect/Effect"
import { groupBy } from "../model/group.ts"
import { Lines } from "../text/lines.ts"
import { type Match, type Rule, scan } from "./ast-grep.ts"
import { type Fault, faultAt, PARSES, type ParseResult, type Source } from "./checker.ts"
import { type Grammar, grammarOf } from "./grammars.ts"

interface NodeKinds {
  /** A rule must name kinds and gives one match a node, so the first missing token is looked for in each of these. */
  readonly scopes: ReadonlyArray<string>
  /** The nodes that rightly have an empty child. */
  readonly literals?: ReadonlyArray<string>
}

const KINDS = new Map<Grammar, NodeKinds>([
  ["go", { scopes: ["source_file", "block"], literals: ["raw_string_literal"] }],
  ["rust", { scopes: ["source_file", "block"], literals: ["raw_string_literal"] }],
  ["java", { scopes: ["program", "block"] }],
  ["c", { scopes: ["translation_unit", "compound_statement"] }],
  ["cpp", { scopes: ["translation_unit", "compound_statement"], literals: ["raw_string_literal"] }],
  ["csharp", { scopes: ["compilation_unit", "block"] }],
  ["kotlin", { scopes: ["source_file", "function_body"] }],
  ["swift", { scopes: ["source_file", "function_body"] }],
  ["ruby", { scopes: ["program", "method"], literals: ["heredoc_body"] }],
  ["php", { scopes: ["program", "compound_statement"] }],
  ["bash", { scopes: ["program", "compound_statement"], literals: ["heredoc_redirect", "heredoc_body"] }],
  ["css", { scopes: ["stylesheet", "block"] }]
])

const anyKind = (kinds: ReadonlyArray<string>): Rule => ({ any: kinds.map((kind) => ({ kind })) })

/** The parser marks what it skips with an ERROR node, and stands in for a token that it misses with an empty node. */
const rulesOf = ({ scopes, literals }: NodeKinds): Record<string, Rule> => ({
  skipped: { kind: "ERROR" },
  missing: {
    ...anyKind(scopes),
    has: { pattern: "$$MISSING", regex: "^$", stopBy: "end", ...(literals && { not: { inside: anyKind(literals) } }) }
  }
})

const resultOf = (text: string, matches: ReadonlyArray<Match>): ParseResult => {
  if (matches.length === 0) return PARSES
  const lines = new Lines(text)
  const faults = new Map<number, Fault>()
  for (const { start, captures } of matches) {
    const missing = captures["MISSING"]
    const offset = missing?.start ?? start
    faults.set(offset, faultAt(lines, offset, missing ? "Something is missing here" : "This is not understood"))
  }
  return { kind: "doubtful", faults: [...faults.values()] }
}

/** The result for each of `sources` that has such a grammar. */
export const checkByGrammar = Effect.fnUntraced(function* (
  sources: ReadonlyArray<Source>
): Effect.fn.Return<Map<Source, ParseResult>> {
  const results = new Map<Source, ParseResult>()
  for (const [grammar, group] of groupBy(sources, ({ file }) => grammarOf(file))) {
    const kinds = grammar && KINDS.get(grammar)
    if (grammar === undefined || kinds === undefined) continue
    const texts = group.map(({ text }) => text)
    yield* scan(grammar, rulesOf(kinds), texts).pipe(
      Effect.tapError((error) => Effect.logWarning("A file was not checked.", error)),
      Effect.match({
        onSuccess: (found) =>
          group.forEach((source, index) => results.set(source, resultOf(source.text, found[index] ?? []))),
        onFailure: ({ message }) =>
          group.forEach((source) => results.set(source, { kind: "unknown", reason: message.replace(/\.$/, "") }))
      })
    )
  }
  return results
})
