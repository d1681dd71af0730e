/** `search_files` with `is_pattern`. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { isNotebook } from "../data/notebook/notebook.ts"
import { codeIn, searchedPassages } from "../data/notebook/passages.ts"
import { forEachFile } from "../model/concurrency.ts"
import { Refusal } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { byPath } from "../model/plan.ts"
import { findPattern, hasPatterns, NO_PATTERNS, PATTERN_HINT, requiredText } from "../syntax/patterns/find.ts"
import { decodeText } from "../text/encoding/codec.ts"
import { looseText } from "../text/encoding/spellings.ts"
import { Lines } from "../text/lines.ts"
import { type Found, foundOf, hitsAt, type SearchQuery } from "../workspace/finder.ts"
import { makeLocate } from "../workspace/locate.ts"
import { readBytes } from "../workspace/read.ts"
import { searchText } from "./search-notebooks.ts"

/** `notes` are sentences for the reply, on what is in no total. */
export const searchPattern = Effect.fnUntraced(function* (root: string, query: SearchQuery) {
  const required = yield* requiredText(query.pattern, { is_regex: query.isRegex, ignore_case: query.ignoreCase })
  if (query.file !== undefined && !hasPatterns(query.file) && !isNotebook(query.file))
    return yield* new Refusal(NO_PATTERNS)
  const { counts, skipped } = yield* searchText(root, { ...query, pattern: required, word: false, lines: 0 })
  const locate = yield* makeLocate(root)
  const read = Effect.fnUntraced(function* (file: string) {
    const bytes = yield* Effect.flatMap(locate(`./${file}`, { follow: true, write: false }), readBytes)
    const decoded = decodeText(bytes, undefined)
    const whole = new Lines(Result.isSuccess(decoded) ? decoded.success.text : looseText(bytes))
    return codeIn(file, whole, searchedPassages(file, whole)).map((code) => ({ ...code, whole }))
  })
  // A file that was named is parsed in any case, so that a bad pattern is refused.
  const names = query.file !== undefined && skipped.length === 0 ? [query.file] : counts.map(({ file }) => file)
  const sources = (yield* forEachFile(names, read)).flat()
  const { files, omissions } = yield* findPattern(query.pattern, sources)
  const matching = [...groupBy(files, ({ source }) => source.shown)]
    .map(([file, own]) => ({
      file,
      lines: own[0].source.whole,
      starts: own.flatMap(({ source, starts }) => starts.map(source.passage.offsetInFile))
    }))
    .filter(({ starts }) => starts.length > 0)
    .sort((a, b) => byPath(a.file, b.file))
  const found: Found = foundOf(
    matching.flatMap(({ file, lines, starts }) => hitsAt(file, lines, starts, query.lines)).slice(0, query.lines),
    matching.map(({ file, starts }) => ({ file, count: starts.length })),
    skipped.filter(({ file }) => hasPatterns(file))
  )
  return { ...found, notes: matching.length > 0 ? omissions : [...omissions, PATTERN_HINT] }
})
