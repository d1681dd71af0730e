/** Turns a pattern into ast-grep's rules, one for each way in which the language can read it. */
import * as Effect from "effect/Effect"
import { type AstGrepError, byKind, type Rule, scan } from "../ast-grep.ts"
import type { Grammar } from "../grammars.ts"
import type { PatternLanguage } from "./languages.ts"
import { masked, topLevelOf } from "./lexical.ts"
import { type Pattern, spelledWith } from "./pattern.ts"

/** How many items a list may have where a single variable follows it. */
const MAX_LEADING_ITEMS = 24

/** The name of one item of a list that was spelled out. */
export const itemName = (list: string, index: number): string => `${list}__ITEM${index}`

const LIST = "\\$\\$\\$\\w+"

/**
 * ast-grep takes the comma beside a list literally, so it misses the empty list. It also ends a list at the first node
 * that fits what follows, which for a variable is any node. Both are made up for by further spellings.
 */
const spellingsOf = (pattern: Pattern): Array<string> => {
  const named = spelledWith(pattern, ({ typed, name, inString }) =>
    inString ? typed : typed.replace(/[^$]*$/, () => name)
  )
  const leading = /\$\$\$(\w+)\s*,(?=\s*\$[A-Z]\w*\s*[,)\]}>])/.exec(named)
  const spelledOut = Array.from({ length: leading ? MAX_LEADING_ITEMS : 0 }, (_, last) => {
    const items = Array.from({ length: last + 1 }, (__, index) => `$${itemName(leading?.[1] ?? "", index)},`)
    return named.replace(leading?.[0] ?? "", () => items.join(" "))
  })
  const spellings = [named, ...spelledOut]
    .flatMap((text) => [text, text.replace(new RegExp(`,\\s*${LIST}(?=\\s*[)\\]}>])`, "g"), "")])
    .flatMap((text) => [text, text.replace(new RegExp(`${LIST}\\s*,`, "g"), "")])
  return [...new Set(spellings)]
}

/** The pattern as plain code. No one stand-in suits a list everywhere, so lists are also left out. */
const samplesOf = (pattern: Pattern): Array<string> => {
  const named = spelledWith(pattern, ({ isList }) => (isList ? "\0" : "V"))
  const samples = [named, named.replace(/(?<=[{};]\s*)\0(?!\s*,)/g, ""), named.replace(/,\s*\0|\0\s*,?/g, "")]
  return [...new Set(samples.map((sample) => sample.replaceAll("\0", "V")))]
}

/** A grammar makes up a missing bracket or operand without reporting an error. */
const isUnfinished = ({ text }: Pattern, grammar: Grammar): boolean =>
  !topLevelOf(text, grammar) || /(?:[^+]\+|[^-]-|[=|%^/]|&&|[^.]\.)\s*$/.test(masked(text, grammar))

export interface PatternRules {
  /** The pattern as it stands, which ast-grep may reject. */
  readonly bare: ReadonlyArray<Rule>
  readonly inContext: ReadonlyArray<Rule>
}

/** Nothing if the pattern parses in none of the language's contexts. */
export const compilePattern = Effect.fnUntraced(function* (
  pattern: Pattern,
  grammar: Grammar,
  { contexts, operands, others }: PatternLanguage
): Effect.fn.Return<PatternRules | undefined, AstGrepError> {
  if (isUnfinished(pattern, grammar)) return undefined
  const probes = contexts.flatMap((context) => samplesOf(pattern).map((sample) => ({ context, sample })))
  const found = yield* scan(
    grammar,
    byKind(`ERROR ${operands} ${others}`.split(" ")),
    probes.map(({ context, sample }) => context.replace("…", () => sample))
  )
  const contextByKind = new Map<string, string>()
  let parses = false
  for (const [at, { context, sample }] of probes.entries()) {
    const nodes = found[at] ?? []
    if (nodes.some(({ rule }) => rule === "ERROR")) continue
    parses = true
    const from = context.indexOf("…")
    for (const { rule, start, end } of nodes) {
      // A selector picks the first node of its kind, which must be the pattern and no part of the context.
      const isFirst = nodes.find((node) => node.rule === rule)?.start === start
      const isPattern = start === from && end === from + sample.length
      if (isFirst && isPattern && !contextByKind.has(rule)) contextByKind.set(rule, context)
    }
  }
  if (!parses) return undefined
  const spellings = spellingsOf(pattern)
  return {
    bare: spellings.map((spelling) => ({ pattern: spelling })),
    inContext: [...contextByKind].flatMap(([selector, context]) =>
      spellings.map((spelling) => ({ pattern: { context: context.replace("…", () => spelling), selector } }))
    )
  }
})
