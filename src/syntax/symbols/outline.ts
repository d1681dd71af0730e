/** The symbols of texts. A file's name decides its language. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import { invalidArgument, type Problem, Refusal } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { Lines } from "../../text/lines.ts"
import { AstGrep, type AstGrepError, type Match, type Range } from "../ast-grep.ts"
import { grammarOf } from "../grammars.ts"
import { MatchCache, matchesOf } from "./chunks.ts"
import { symbolsOf } from "./declarations.ts"
import { type Extent, extentOf, fileHeaderEnd } from "./extent.ts"
import type { Language } from "./language.ts"
import { LANGUAGES } from "./languages.ts"
import { sectionsOf } from "./markdown.ts"
import { indexMatches } from "./nodes.ts"
import type { Outline } from "./symbol.ts"

export interface SourceText {
  readonly file: string
  /** Without a BOM. */
  readonly text: string
}

const languageOf = (file: string): Language | undefined => LANGUAGES[grammarOf(file) ?? "markdown"]

export const hasSymbols = (file: string): boolean => grammarOf(file) === "markdown" || languageOf(file) !== undefined

/** Each service has its own, so that a host without ast-grep is never served what another one parsed. */
const caches = new WeakMap<object, MatchCache>()

const toOutline = (language: Language, { file, text }: SourceText, matches: ReadonlyArray<Match>): Outline => {
  const parsed = indexMatches(language, text, matches)
  const { lines, stringLines, errors, unclosed } = parsed
  const error = errors[0]?.start ?? unclosed[0]?.end
  const errorLine = error === undefined ? undefined : lines.indexAt(error)
  const headerEnd = fileHeaderEnd(parsed)
  const extent = (statement: Range): Extent => extentOf(parsed, statement, true, headerEnd)
  return { file, lines, language, symbols: symbolsOf(parsed), stringLines, errorLine, extentOf: extent }
}

/** Markdown has its sections, and any other text has no symbols. */
export const withoutParser = ({ file, text }: SourceText): Outline => {
  const lines = new Lines(text)
  const symbols = grammarOf(file) === "markdown" ? sectionsOf(lines) : []
  return { file, lines, language: undefined, symbols, stringLines: new Set(), errorLine: undefined }
}

/** One outline for each text, in order, from one run for each language. A file of any other kind has no symbols. */
export const outlinesOf = Effect.fnUntraced(function* (
  sources: ReadonlyArray<SourceText>
): Effect.fn.Return<Array<Outline>, AstGrepError> {
  const service = Option.getOrElse(yield* Effect.serviceOption(AstGrep), () => ({}))
  const cache = caches.get(service) ?? new MatchCache()
  caches.set(service, cache)
  const outlines = new Map<SourceText, Outline>()
  for (const [grammar, group] of groupBy(sources, ({ file }) => grammarOf(file))) {
    const language = grammar && LANGUAGES[grammar]
    if (grammar === undefined || language === undefined) continue
    const texts = group.map(({ text }) => text)
    const found = yield* matchesOf(grammar, language, texts, cache)
    group.forEach((source, at) => outlines.set(source, toOutline(language, source, found[at] ?? [])))
  }
  return sources.map((source) => outlines.get(source) ?? withoutParser(source))
})

const WITHOUT_SYMBOLS = "Name the lines by their text or their numbers instead."

const NO_SYMBOLS = invalidArgument(
  "Only JavaScript, TypeScript, Python, Go, Rust, Java, C, C++, C#, Kotlin, Swift, Ruby, PHP, Markdown and notebooks have symbols.",
  WITHOUT_SYMBOLS
)

/** Parses the files in which a caller named symbols. The function gives a file's outline, or why there is none. */
export const outlinesByFile = Effect.fnUntraced(function* (
  sources: ReadonlyArray<SourceText>
): Effect.fn.Return<(file: string) => Result.Result<Outline, Problem>> {
  const distinct = new Map(sources.filter(({ file }) => hasSymbols(file)).map((source) => [source.file, source]))
  const outlines = new Map<string, Result.Result<Outline, Problem>>()
  // One language's failure must not cost the others their outlines.
  for (const group of groupBy([...distinct.values()], ({ file }) => grammarOf(file)).values()) {
    const parsed = yield* Effect.result(outlinesOf(group))
    if (Result.isSuccess(parsed)) {
      for (const outline of parsed.success) outlines.set(outline.file, Result.succeed(outline))
      continue
    }
    const message = `Symbols cannot be read. ${parsed.failure.message}`
    for (const { file } of group) outlines.set(file, Result.fail({ code: "IO_ERROR", message, hint: WITHOUT_SYMBOLS }))
  }
  return (file) => outlines.get(file) ?? Result.fail(NO_SYMBOLS)
})

export const outlineOf = (source: SourceText): Effect.Effect<Outline, Refusal> =>
  Effect.flatMap(outlinesByFile([source]), (outlineByFile) =>
    Effect.fromResult(Result.mapError(outlineByFile(source.file), (problem) => new Refusal(problem)))
  )
