/** The matches and replacements of a `substitute` with `is_pattern`. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { Refusal } from "../model/diagnostic.ts"
import { type Finding, finding, type Request, type Splice, splice } from "../plan/edits.ts"
import { findPattern, hasPatterns, NO_PATTERNS } from "../syntax/patterns/find.ts"
import { rewriteMatches } from "../syntax/patterns/rewrite.ts"
import type { Selected } from "./selection.ts"

/** Matches inside matches share a span, so spans cannot be counted in their place. */
export type PatternSplice = Splice & { readonly matchStarts: ReadonlyArray<number> }

export const replacePattern = Effect.fnUntraced(function* (
  operation: Request & { readonly old: string; readonly new: string },
  selected: ReadonlyArray<Selected>
): Effect.fn.Return<Array<PatternSplice | Finding>, Refusal> {
  const sources = selected.map((one) => ({ file: one.source.at.path, lines: one.source.lines, selected: one }))
  if (!operation.isGlob && sources.some(({ file }) => !hasPatterns(file))) return yield* new Refusal(NO_PATTERNS)
  const { files, omissions } = yield* findPattern(operation.old, sources)
  const rewritten = yield* rewriteMatches(files, operation.new)
  const results = files.flatMap(({ source: { selected: one }, starts }, at): Array<PatternSplice | Finding> => {
    const result = rewritten[at]
    if (result === undefined || starts.length === 0) return []
    if (Result.isFailure(result)) return [finding(one, result.failure)]
    const spans = result.success.map((span) => ({ origin: one.origin, ...span }))
    return [{ matchStarts: starts, ...splice(one, one.source, spans) }]
  })
  const hint = "If they are meant, edit them in another operation."
  return [
    ...results,
    ...omissions.map((message) => finding(operation, { code: "FILE_SKIPPED", severity: "warning", message, hint }))
  ]
})
