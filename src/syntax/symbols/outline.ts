/** The symbols of texts. A file's name decides its language. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import { invalidArgument, type Problem, Refusal } from "../../model/diagnostic.ts"
import { MIB } from "../../model/limits.ts"
import { Lines } from "../../text/lines.ts"
import { AstGrep, type AstGrepError, type Match, scan } from "../ast-grep.ts"
import { grammarOf } from "../grammars.ts"
import { symbolsOf } from "./declarations.ts"
import type { Language } from "./language.ts"
import { LANGUAGES } from "./languages.ts"
import { sectionsOf } from "./markdown.ts"
import { rulesOf, sortMatches } from "./nodes.ts"
import type { Outline } from "./symbol.ts"

export interface SourceText {
  readonly file: string
  /** Without a BOM. */
  readonly text: string
}

export const languageOf = (file: string): Language | undefined => LANGUAGES[grammarOf(file) ?? "markdown"]

export const hasSymbols = (file: string): boolean => grammarOf(file) === "markdown" || languageOf(file) !== undefined

/**
 * An outline is usually followed by a read and an edit of the same text. It depends on the name and the text alone, so
 * the latest few are kept under those.
 */
const RECENT = { count: 4, chars: 2 * MIB }
const recentByService = new WeakMap<object, Array<Outline>>()

const toOutline = (language: Language, { file, text }: SourceText, matches: ReadonlyArray<Match>): Outline => {
  const parsed = sortMatches(language, text, matches)
  const { lines, stringLines, errors, unclosed } = parsed
  const error = errors[0]?.start ?? unclosed[0]?.end
  const errorLine = error === undefined ? undefined : lines.indexAt(error)
  return { file, lines, language, symbols: symbolsOf(parsed), stringLines, errorLine }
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
  const recent = recentByService.get(service) ?? []
  recentByService.set(service, recent)
  const outlines = sources.map(({ file, text }) =>
    recent.find((outline) => outline.file === file && outline.lines.text === text)
  )
  for (const grammar of new Set(sources.map(({ file }) => grammarOf(file)))) {
    const language = grammar && LANGUAGES[grammar]
    if (grammar === undefined || language === undefined) continue
    const wanted = sources.flatMap(({ file, text }, at) =>
      outlines[at] === undefined && grammarOf(file) === grammar ? [{ file, text, at }] : []
    )
    const found = yield* scan(
      grammar,
      rulesOf(language),
      wanted.map(({ text }) =>
        language.masked ? text.replace(language.masked, ({ length }) => " ".repeat(length)) : text
      )
    )
    wanted.forEach(({ file, text, at }, which) => {
      const outline = toOutline(language, { file, text }, found[which] ?? [])
      outlines[at] = outline
      if (text.length <= RECENT.chars) recent.unshift(outline)
      recent.splice(RECENT.count)
    })
  }
  return sources.map((source, at) => outlines[at] ?? withoutParser(source))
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
  for (const grammar of new Set([...distinct.keys()].map(grammarOf))) {
    const group = [...distinct.values()].filter(({ file }) => grammarOf(file) === grammar)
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
