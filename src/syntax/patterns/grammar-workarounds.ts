/**
 * Some grammars apply a postfix operator to too much, or leave an argument without a node. Such places are respelled in a
 * way that the grammar reads rightly, and scanned again.
 */
import * as Effect from "effect/Effect"
import { lowerBound } from "../../model/group.ts"
import { outerFirst } from "../../text/offsets.ts"
import { type AstGrepError, type Match, type Range, type Rule, scan } from "../ast-grep.ts"
import type { Grammar } from "../grammars.ts"
import { kinds, parent } from "../rules.ts"
import { masked, tokenBefore } from "./lexical.ts"

/** Scans as `scan` does, with a rule for the pattern's matches and one for code that cannot be searched. */
export type PatternScan = (
  grammar: Grammar,
  rules: { readonly match: Rule; readonly unparsed: Rule },
  texts: ReadonlyArray<string>
) => Effect.Effect<ReadonlyArray<ReadonlyArray<Match>>, AstGrepError>

/** Gives each text's matches, its misread nodes and, if it has any, its matches once `respell` has changed those. */
const scanTwice = Effect.fnUntraced(function* (
  [grammar, rules, texts]: Parameters<PatternScan>,
  misread: Rule,
  respell: (characters: Array<string>, node: Match, text: string) => void,
  secondRules: Readonly<Record<string, Rule>>
) {
  const results = (yield* scan(grammar, { ...rules, misread }, texts)).map((nodes, at) => ({
    text: texts[at] ?? "",
    first: nodes.filter(({ rule }) => rule !== "misread"),
    misread: nodes.filter(({ rule }) => rule === "misread")
  }))
  const affected = results.filter((result) => result.misread.length > 0)
  const respelled = affected.map((result) => {
    const characters = result.text.split("")
    for (const node of result.misread) respell(characters, node, result.text)
    return characters.join("")
  })
  const second = new Map((yield* scan(grammar, secondRules, respelled)).map((nodes, at) => [affected[at], nodes]))
  return results.map((result) => ({ ...result, second: second.get(result) }))
})

const MISREAD_CALL: Rule = {
  kind: "call_expression",
  has: {
    nthChild: 1,
    any: [kinds("additive_expression multiplicative_expression"), { kind: "prefix_expression", regex: "^[-+!~&]" }],
    has: { nthChild: { position: 1, reverse: true, ofRule: { pattern: "$_" } }, pattern: "$CALLEE" }
  }
}

/** Swift's grammar reads `a + f(b)` as a call of `a + f`. It reads `a | f(b)` rightly. */
export const scanSwift: PatternScan = Effect.fnUntraced(function* (grammar, rules, texts) {
  const results = yield* scanTwice(
    [grammar, rules, texts],
    MISREAD_CALL,
    (characters, call, text) => {
      const { token, start } = tokenBefore(text, call.captures["CALLEE"]?.start ?? 0)
      characters.fill(" ", start, start + token.length)
      if (start > call.start) characters[start] = "|"
    },
    { match: { all: [rules.match, kinds("call_expression navigation_expression")] } }
  )
  return results.map(({ first, misread, second = [] }) => {
    const callees = new Set(misread.map(({ captures }) => captures["CALLEE"]?.start))
    const hidden = second.filter(({ start }) => callees.has(start))
    const hiddenEnds = new Set(hidden.map(({ end }) => end))
    const ranges = new Set(misread.map(({ start, end }) => `${start}-${end}`))
    const starts = new Set(misread.map(({ start }) => start))
    const isWrong = ({ start, end }: Match): boolean =>
      ranges.has(`${start}-${end}`) || (starts.has(start) && hiddenEnds.has(end))
    return [...first.filter((node) => !isWrong(node)), ...hidden].sort(outerFirst)
  })
})

const MISREAD_ASSERTION: Rule = {
  kind: "non_null_expression",
  has: kinds(
    "binary_expression unary_expression await_expression ternary_expression assignment_expression augmented_assignment_expression arrow_function"
  )
}

/**
 * TypeScript's grammar reads `a && b!.c` as `(a && b)!.c`. Such a `!` is blanked, and given back to the capture that it
 * ends. A pattern that `asserts` with a `!` of its own cannot match there, so those places are reported as unparsed.
 */
export const scanTypeScript = (asserts: boolean): PatternScan =>
  Effect.fnUntraced(function* (grammar, rules, texts) {
    const results = yield* scanTwice(
      [grammar, rules, texts],
      MISREAD_ASSERTION,
      (characters, { end }) => void characters.fill(" ", end - 1, end),
      rules
    )
    return results.map(({ first, misread, second }) => {
      if (second === undefined) return first
      const blanked = new Set(misread.map(({ end }) => end - 1))
      const widened = ({ start, end }: Range): Range => ({ start, end: blanked.has(end) ? end + 1 : end })
      const restored = second.map((match): Match => {
        const captures = Object.entries(match.captures).map(([name, node]) => [name, widened(node)] as const)
        const lists = Object.entries(match.lists).map(([name, nodes]) => [name, nodes.map(widened)] as const)
        const end = Math.max(match.end, ...captures.map(([, node]) => node.end))
        return { ...match, end, captures: Object.fromEntries(captures), lists: Object.fromEntries(lists) }
      })
      const unparsed = asserts ? misread.map((node) => ({ ...node, rule: "unparsed" })) : []
      return [...restored, ...unparsed].sort(outerFirst)
    })
  })

const BARE_GENERATOR: Rule = { kind: "generator_expression", all: [parent({ kind: "call" })], follows: { regex: "" } }

/** Python's grammar reads `f(x for x in y)` as a call without a list of arguments. Further parentheses give it one. */
export const scanPython: PatternScan = Effect.fnUntraced(function* (grammar, rules, texts) {
  const results = (yield* scan(grammar, { ...rules, generator: BARE_GENERATOR }, texts)).map((nodes, at) => {
    const text = texts[at] ?? ""
    const generators = nodes.flatMap(({ rule, start, end }): Array<Range> => {
      if (rule !== "generator") return []
      const inside = masked(text.slice(start + 1, end - 1), grammar)
      return [{ start: start + 1 + inside.search(/\S/), end: start + 1 + inside.trimEnd().length }]
    })
    const added = generators
      .flatMap(({ start, end }) => [
        { offset: start, bracket: "(" },
        { offset: end, bracket: ")" }
      ])
      .sort((a, b) => a.offset - b.offset)
    return { text, generators, added, first: nodes.filter(({ rule }) => rule !== "generator") }
  })
  const affected = results.filter(({ added }) => added.length > 0)
  const respelled = affected.map(
    ({ text, added }) =>
      added.map(({ offset, bracket }, at) => text.slice(added[at - 1]?.offset ?? 0, offset) + bracket).join("") +
      text.slice(added.at(-1)?.offset)
  )
  const found = yield* scan(grammar, { match: rules.match }, respelled)
  const second = new Map(affected.map((result, at) => [result, found[at]]))
  return results.map((result) => {
    const places = result.added.map(({ offset }, at) => offset + at)
    const original = (offset: number): number => offset - lowerBound(places, Number, offset)
    const restore = ({ start, end }: Range): Range => ({ start: original(start), end: original(end) })
    const keyOf = ({ start, end }: Range): string => `${start}-${end}`
    const known = new Set(result.first.map(keyOf))
    const generators = new Set(result.generators.map(keyOf))
    const further = (second.get(result) ?? []).flatMap((match): Array<Match> => {
      const captures = Object.entries(match.captures).map(([name, node]) => [name, restore(node)] as const)
      const lists = Object.entries(match.lists).map(([name, nodes]) => [name, nodes.map(restore)] as const)
      const nodes = [...captures.map(([, node]) => node), ...lists.flatMap(([, items]) => items)]
      const range = restore(match)
      return known.has(keyOf(range)) || !nodes.some((node) => generators.has(keyOf(node)))
        ? []
        : [{ ...match, ...range, captures: Object.fromEntries(captures), lists: Object.fromEntries(lists) }]
    })
    return further.length > 0 ? [...result.first, ...further].sort(outerFirst) : result.first
  })
})
