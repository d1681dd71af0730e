/** The symbols of texts. A file's name decides its language. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { invalidArgument, Refusal } from "../../model/diagnostic.ts"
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

const withoutParser = ({ file, text }: SourceText): Outline => {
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
      wanted.map(({ text }) => text)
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

/** The outline of a file in which a caller named a symbol, or the reason why there is none. */
export const outlineOf = Effect.fnUntraced(function* (source: SourceText): Effect.fn.Return<Outline, Refusal> {
  const hint = "Name the lines by their text or their numbers instead."
  if (!hasSymbols(source.file)) {
    const known =
      "JavaScript, TypeScript, Python, Go, Rust, Java, C, C++, C#, Kotlin, Swift, Ruby, PHP, Markdown and notebooks"
    return yield* new Refusal(invalidArgument(`This kind of file has no symbols. Only ${known} have.`, hint))
  }
  const [outline] = yield* Effect.mapError(
    outlinesOf([source]),
    ({ message }) => new Refusal({ code: "IO_ERROR", message: `Symbols cannot be read. ${message}`, hint })
  )
  return outline ?? withoutParser(source)
})
