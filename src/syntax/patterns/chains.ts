/** Optional chains: in `a?.b.f()`, a null `a` skips the call too. A rewrite to `f(a?.b)` would make it. */
import type { Range } from "../ast-grep.ts"
import { type Grammar, SCRIPTS } from "../grammars.ts"
import type { PatternMatch } from "./align.ts"
import type { FileMatches } from "./find.ts"
import { topLevelOf } from "./lexical.ts"
import type { Pattern } from "./pattern.ts"

/** In Kotlin and Ruby a null skips only the next link. */
const SKIPS_REST_OF_CHAIN: ReadonlyArray<Grammar> = [...SCRIPTS, "csharp", "php", "swift"]

const OPTIONAL_LINK = /\?(?:\.(?!\d)|->)/
const NEXT_LINK = /^(?:\s*(?:\.(?!\.)|->)|[([])/
const NEXT_LINK_OF_ANY_KIND = /^(?:\s*\??(?:\.(?!\.)|->)|[([])/

/** The captures that guard the rest of their chain, and that the template takes out of any chain. */
export const lostGuards = (
  { source, grammar, pattern }: FileMatches,
  matches: ReadonlyArray<PatternMatch>,
  template: Pattern
): Array<Range> => {
  if (!SKIPS_REST_OF_CHAIN.includes(grammar)) return []
  const namesWhere = ({ variables, literals }: Pattern, test: (following: string) => boolean): Array<string> =>
    variables.flatMap(({ name, isList }, at) => (!isList && test(literals[at + 1] ?? "") ? name : []))
  const chained = namesWhere(pattern, (following) => NEXT_LINK.test(following))
  return namesWhere(template, (following) => !NEXT_LINK_OF_ANY_KIND.test(following))
    .filter((name) => chained.includes(name))
    .flatMap((name) => matches.flatMap(({ captures }) => captures.get(name) ?? []))
    .filter(({ start, end }) => OPTIONAL_LINK.test(topLevelOf(source.lines.text.slice(start, end), grammar) ?? ""))
}
