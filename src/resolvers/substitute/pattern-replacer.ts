/** The matches and replacements of a `substitute` with `is_pattern`. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { codeIn, type Passage } from "../../data/notebook/passages.ts"
import { Refusal } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { type Finding, finding, type Request, type Splice, splice } from "../../plan/edits.ts"
import { findPattern, hasPatterns, NO_PATTERNS } from "../../syntax/patterns/find.ts"
import { rewriteMatches } from "../../syntax/patterns/rewrite.ts"
import type { Selected } from "../selection.ts"

/** Matches inside matches share a span, so spans cannot be counted in their place. */
export type PatternSplice = Splice & { readonly matchStarts: ReadonlyArray<number> }

export const replacePattern = Effect.fnUntraced(function* (
  operation: Request & { readonly old: string; readonly new: string },
  selected: ReadonlyArray<Selected & { readonly passages: ReadonlyArray<Passage> }>,
  limitWritten: (length: number) => Effect.Effect<void, Refusal>
): Effect.fn.Return<Array<PatternSplice | Finding>, Refusal> {
  const sources = selected.flatMap((one) =>
    codeIn(one.source.at.path, one.source.lines, one.passages).map((code) => ({ ...code, selected: one }))
  )
  if (!operation.isGlob && sources.some(({ file }) => !hasPatterns(file))) return yield* new Refusal(NO_PATTERNS)
  const { files, omissions } = yield* findPattern(operation.old, sources)
  const rewritten = yield* rewriteMatches(files, operation.new, limitWritten)
  const matching = files.flatMap(({ source, starts }, at) => {
    const result = rewritten[at]
    return result === undefined || starts.length === 0 ? [] : { ...source, starts, result }
  })
  const results = [...groupBy(matching, (code) => code.selected)].flatMap(
    ([one, own]): Array<PatternSplice | Finding> => {
      const findings = own.flatMap(({ result }) => (Result.isFailure(result) ? finding(one, result.failure) : []))
      if (findings.length > 0) return findings
      const spans = own
        .flatMap(({ passage, result }) => passage.spansInFile(Result.getOrElse(result, () => [])))
        .map((span) => ({ origin: one.origin, ...span }))
      const matchStarts = own.flatMap(({ passage, starts }) => starts.map(passage.offsetInFile))
      return [{ matchStarts, ...splice(one, one.source, spans) }]
    }
  )
  const hint = "If they are meant, edit them in another operation."
  return [
    ...results,
    ...omissions.map((message) => finding(operation, { code: "FILE_SKIPPED", severity: "warning", message, hint }))
  ]
})
