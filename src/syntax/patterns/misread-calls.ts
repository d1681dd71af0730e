/** Swift's grammar reads `a + f(b)` as a call of `a + f`, which hides the call of `f` from every pattern. */
import * as Effect from "effect/Effect"
import { type AstGrepError, type Match, type Rule, scan } from "../ast-grep.ts"
import type { Grammar } from "../grammars.ts"
import { tokenBefore } from "./lexical.ts"

/** The text at the same offsets, with `|` for the operator before each callee, or nothing for a prefix. */
const respelled = (text: string, calls: ReadonlyArray<Match>): string => {
  const characters = text.split("")
  for (const call of calls) {
    const { token, start } = tokenBefore(text, call.captures["CALLEE"]?.start ?? 0)
    characters.fill(" ", start, start + token.length)
    if (start > call.start) characters[start] = "|"
  }
  return characters.join("")
}

/** Scans as usual, and then again with operators that the grammar reads rightly, for the calls that were hidden. */
export const scanPastMisreadCalls = Effect.fnUntraced(function* (
  grammar: Grammar,
  match: Rule,
  misread: Rule,
  others: Readonly<Record<string, Rule>>,
  texts: ReadonlyArray<string>
): Effect.fn.Return<ReadonlyArray<ReadonlyArray<Match>>, AstGrepError> {
  const first = yield* scan(grammar, { ...others, match, misread }, texts)
  const calls = first.map((nodes) => nodes.filter(({ rule }) => rule === "misread"))
  const chain: Rule = { all: [match, { any: [{ kind: "call_expression" }, { kind: "navigation_expression" }] }] }
  const again = texts.map((text, at) => (calls[at]?.length ? respelled(text, calls[at]) : ""))
  const second = yield* scan(grammar, { match: chain }, again.some((text) => text !== "") ? again : [])
  return first.map((nodes, at) => {
    const callees = new Set(calls[at]?.map(({ captures }) => captures["CALLEE"]?.start))
    const hidden = (second[at] ?? []).filter(({ start }) => callees.has(start))
    const hiddenEnds = new Set(hidden.map(({ end }) => end))
    const misreadRanges = new Set(calls[at]?.map(({ start, end }) => `${start}-${end}`))
    const misreadStarts = new Set(calls[at]?.map(({ start }) => start))
    const isWrong = ({ start, end }: Match): boolean =>
      misreadRanges.has(`${start}-${end}`) || (misreadStarts.has(start) && hiddenEnds.has(end))
    return [...nodes.filter((node) => !isWrong(node)), ...hidden].sort((a, b) => a.start - b.start || b.end - a.end)
  })
})
