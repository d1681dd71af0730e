/** The matches and replacements of a `substitute` with `is_regex`. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { Refusal } from "../../model/diagnostic.ts"
import { sumOf } from "../../model/group.ts"
import { LIMITS, TOO_LARGE } from "../../model/limits.ts"
import { orRefuse } from "../../plan/tree.ts"
import type { Lines } from "../../text/lines.ts"
import {
  groupsOf,
  lengthOfReplacements,
  parseRegex,
  parseTemplate,
  type RegexMatch,
  replaceMatches
} from "../../text/regex.ts"
import type { Span } from "../../text/splice.ts"
import { Finder, type TextPattern } from "../../workspace/finder.ts"

/** Works on all of an operation's texts at once, since each call starts a process. */
export interface Replacer {
  /** Says which texts hold a match. */
  readonly test: (texts: ReadonlyArray<string>) => Effect.Effect<Array<boolean>, Refusal>
  /** `limitWritten` is given the length of all the replacements before they are built. */
  readonly replace: (
    texts: ReadonlyArray<Lines>,
    limitWritten: (length: number) => Effect.Effect<void, Refusal>
  ) => Effect.Effect<Array<Array<Span>>, Refusal>
}

export const makeRegexReplacer = Effect.fnUntraced(function* (
  pattern: TextPattern,
  replacement: string
): Effect.fn.Return<Replacer, Refusal, Finder> {
  const { match } = yield* Finder
  const regex = parseRegex(pattern.pattern)
  const parsed = parseTemplate(replacement, regex.groups)
  // A pattern that does not parse is the first thing to correct, whatever its groups seem to be.
  if (Result.isFailure(parsed)) yield* match([], pattern, [])
  const template = yield* orRefuse(parsed)

  // A text that was tested is not matched again to be replaced.
  const known = new Map<string, ReadonlyArray<RegexMatch>>()
  let hasRun = false
  const matchAll = Effect.fnUntraced(function* (texts: ReadonlyArray<string>) {
    const fresh = [...new Set(texts.filter((text) => !known.has(text)))]
    // The first run is made even with no text, since it is what refuses a bad pattern.
    const found = hasRun && fresh.length === 0 ? [] : yield* match(fresh, pattern, groupsOf(template))
    hasRun = true
    fresh.forEach((text, index) => known.set(text, found[index] ?? []))
    return texts.map((text) => known.get(text) ?? [])
  })
  return {
    test: (texts) => Effect.map(matchAll(texts), (found) => found.map((matches) => matches.length > 0)),
    replace: Effect.fnUntraced(function* (texts, limitWritten) {
      const found = yield* matchAll(texts.map(({ text }) => text))
      const lengths = found.map((matches) => lengthOfReplacements(matches, template))
      if (lengths.some((length) => length > LIMITS.fileBytes)) return yield* new Refusal(TOO_LARGE)
      yield* limitWritten(sumOf(lengths, Number))
      return texts.map((lines, index) => replaceMatches(lines, found[index] ?? [], template, regex))
    })
  }
})
