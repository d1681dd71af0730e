/** Finds a pattern in files of any language. `search_files` and `substitute` both count what this gives. */
import * as Effect from "effect/Effect"
import { invalidArgument, type Problem, Refusal } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { clip } from "../../text/display/clip.ts"
import type { Lines } from "../../text/lines.ts"
import { contains } from "../../text/offsets.ts"
import { escapeRegex } from "../../text/regex.ts"
import { type AstGrepError, type Match, type Rule, scan } from "../ast-grep.ts"
import { type Grammar, grammarOf } from "../grammars.ts"
import { kinds } from "../rules.ts"
import { align, type PatternMatch } from "./align.ts"
import { compilePattern } from "./compile.ts"
import { PATTERN_LANGUAGES, type PatternLanguage } from "./languages.ts"
import { masked } from "./lexical.ts"
import { extraIn, makeSimplifier, tagsLike } from "./near-matches.ts"
import { fixedWords, parsePattern, type Pattern } from "./pattern.ts"

export interface CodeFile {
  /** It tells the language. */
  readonly file: string
  readonly lines: Lines
  /** How a reply names the text, and the line of an offset in it. */
  readonly shown: string
  readonly lineAt: (offset: number) => number
}

export interface FileMatches<F extends CodeFile = CodeFile> {
  readonly source: F
  readonly grammar: Grammar
  readonly pattern: Pattern
  /** The outermost matches, in order. */
  readonly matches: ReadonlyArray<PatternMatch>
  /** Where each match starts, the inner ones too. */
  readonly starts: ReadonlyArray<number>
}

export interface PatternResults<F extends CodeFile> {
  readonly files: ReadonlyArray<FileMatches<F>>
  /** Sentences on what may have been meant but is in no total. */
  readonly omissions: ReadonlyArray<string>
}

export const PATTERN_HINT =
  "A pattern is one whole expression, statement or declaration; $A is one node and $$$A several. Comments and strings never match."

export const NO_PATTERNS = invalidArgument(
  "Patterns work only in JavaScript, TypeScript, Python, Go, Rust, Java, C, C++, C#, Kotlin, Swift, Ruby and PHP.",
  "Leave is_pattern out, and use literal text or is_regex."
)

export const hasPatterns = (file: string): boolean => PATTERN_LANGUAGES[grammarOf(file) ?? "markdown"] !== undefined

export const astGrepRefusal = ({ message }: AstGrepError): Refusal =>
  new Refusal({ code: "IO_ERROR", message: `The pattern cannot be matched. ${message}`, hint: NO_PATTERNS.hint })

/** Literal text that every file with a match holds, by which the others are passed over unparsed. */
export const requiredText = (
  pattern: string,
  flags: { readonly is_regex?: boolean; readonly ignore_case?: boolean }
): Effect.Effect<string, Refusal> => {
  const refuse = (problem: Problem): Effect.Effect<never, Refusal> => Effect.fail(new Refusal(problem))
  const other = flags.is_regex ? "is_regex" : flags.ignore_case ? "ignore_case" : undefined
  if (other) return refuse(invalidArgument(`is_pattern and ${other} exclude each other.`, "Send one of them."))
  const [word] = fixedWords(pattern)
  return word === undefined
    ? refuse(invalidArgument("The pattern has no code but variables.", PATTERN_HINT))
    : Effect.succeed(word)
}

/** Each text's matches, and its unparsed parts that hold the pattern's text. Nothing if the pattern does not parse. */
const scanFor = Effect.fnUntraced(function* (
  pattern: Pattern,
  grammar: Grammar,
  language: PatternLanguage,
  texts: ReadonlyArray<string>
): Effect.fn.Return<ReadonlyArray<ReadonlyArray<Match>> | undefined, AstGrepError> {
  const rules = yield* compilePattern(pattern, grammar, language)
  if (rules === undefined) return undefined
  // In a Rust macro `$A` is one token, so a call with a longer argument is passed over.
  const missesMacros =
    grammar === "rust" && /^[\w:#]+!\s*[([{]/.test(pattern.text) && pattern.variables.some(({ isList }) => !isList)
  const unparsed: Rule = {
    ...kinds(["ERROR", language.unparsed, missesMacros && "macro_invocation"].filter(Boolean).join(" ")),
    regex: escapeRegex(fixedWords(pattern.text)[0] ?? "")
  }
  // ast-grep rejects a pattern that is several nodes, or that needs a context.
  for (const any of [[...rules.inContext, ...rules.bare], rules.inContext]) {
    if (any.length === 0) break
    const found = yield* Effect.catchIf(
      (language.scanFor?.(pattern.text) ?? scan)(grammar, { match: { any }, unparsed }, texts),
      ({ reason }) => reason === "invalid-rule",
      (error) => Effect.as(Effect.logDebug("ast-grep rejected a form of the pattern.", error), undefined)
    )
    if (found) return found
  }
  return undefined
})

/** Puts each match under the one whose capture holds it. One that overlaps another's fixed code is no match. */
const nest = (sorted: ReadonlyArray<PatternMatch>): Pick<FileMatches, "matches" | "starts"> => {
  const matches: Array<PatternMatch> = []
  const starts: Array<number> = []
  const open: Array<PatternMatch> = []
  for (const match of sorted) {
    while ((open.at(-1)?.end ?? Infinity) <= match.start) open.pop()
    const outer = open.at(-1)
    const holders = [...(outer?.captures.values() ?? [])]
    if (outer && !holders.some((holder) => contains(holder, match))) continue
    const siblings = outer?.inner ?? matches
    siblings.push(match)
    starts.push(match.start)
    open.push(match)
  }
  return { matches, starts }
}

const MAX_NAMED = 5

const omission = (why: string, places: ReadonlyArray<string>): Array<string> => {
  const distinct = [...new Set(places)]
  const more = distinct.length > MAX_NAMED ? ` and ${distinct.length - MAX_NAMED} more` : ""
  const named = distinct.slice(0, MAX_NAMED).map((place) => clip(place, 200))
  return named.length > 0 ? [`${why}: ${named.join(", ")}${more}.`] : []
}

export const findPattern = Effect.fnUntraced(function* <F extends CodeFile>(
  typed: string,
  sources: ReadonlyArray<F>
): Effect.fn.Return<PatternResults<F>, Refusal> {
  const files: Array<FileMatches<F>> = []
  const unsupported: Array<string> = []
  const unfit: Array<string> = []
  const unfitLanguages = new Set<string>()
  const longer: Array<string> = []
  const otherTags: Array<string> = []
  const unparsed: Array<string> = []
  const words = fixedWords(typed).map((word) => new RegExp(/^\w+$/.test(word) ? `\\b${word}\\b` : escapeRegex(word)))

  for (const [grammar, group] of groupBy(sources, ({ file }) => grammarOf(file))) {
    const language = grammar && PATTERN_LANGUAGES[grammar]
    if (grammar === undefined || language === undefined) {
      for (const { shown, lines } of group) if (words.every((word) => word.test(lines.text))) unsupported.push(shown)
      continue
    }
    const pattern = parsePattern(typed, grammar)
    const texts = group.map(({ lines }) => lines.text)
    const found = yield* Effect.mapError(scanFor(pattern, grammar, language, texts), astGrepRefusal)
    if (found === undefined) {
      unfitLanguages.add(language.name)
      for (const { shown } of group) unfit.push(shown)
      continue
    }
    const simplified = texts.map(makeSimplifier(pattern, grammar))
    const others = simplified.filter((one) => one !== undefined)
    const rescan =
      others.length > 0
        ? scanFor(
            pattern,
            grammar,
            language,
            others.map(({ text }) => text)
          )
        : Effect.succeed([])
    const rescanned = yield* Effect.mapError(rescan, astGrepRefusal)
    const nearNodes = new Map(others.map((one, at) => [one, rescanned?.[at]]))
    group.forEach((source, at) => {
      const { text } = source.lines
      const placeOf = (offset: number): string => `${source.shown}:${source.lineAt(offset)}`
      const nodes = found[at] ?? []
      const aligned = nodes.flatMap((node) => {
        const result = node.rule === "match" ? align(pattern, node, text, grammar) : []
        if (!("extraAt" in result)) return result
        const extra = /^(?:\w+|\S*)/.exec(text.slice(result.extraAt, result.extraAt + 20))?.[0]
        longer.push(`${placeOf(result.extraAt)} (${extra})`)
        return []
      })
      const nested = nest(aligned)
      const seen = new Set(
        nodes.flatMap(({ rule, start, end }) => (rule === "match" ? [start, `${start}-${end}`] : []))
      )
      const simple = simplified[at]
      for (const node of (simple && nearNodes.get(simple)) ?? []) {
        if (!simple || node.rule !== "match" || seen.has(`${node.start}-${node.end}`)) continue
        const near = align(pattern, node, simple.text, grammar)
        const extra = "extraAt" in near ? undefined : extraIn(near, simple)
        const shown = extra && text.slice(extra.start, extra.end + Number(text[extra.end] === "."))
        if (shown) longer.push(`${placeOf(extra.start)} (${clip(shown.replace(/\s+/g, " ").trim(), 30)})`)
      }
      for (const start of tagsLike(pattern, text, grammar)) if (!seen.has(start)) otherTags.push(placeOf(start))
      for (const { rule, start, end } of nodes) {
        if (rule !== "unparsed" || nested.starts.some((offset) => offset >= start && offset < end)) continue
        const code = masked(text.slice(start, end), grammar)
        if (words.every((word) => word.test(code))) unparsed.push(placeOf(start + code.search(words[0] ?? "")))
      }
      files.push({ source, grammar, pattern, ...nested })
    })
  }

  const doesNotParse = `The pattern does not parse as one piece of ${[...unfitLanguages].join(" or ")}`
  if (files.length === 0 && unfit.length > 0)
    return yield* new Refusal(invalidArgument(`${doesNotParse}.`, PATTERN_HINT))
  return {
    files,
    omissions: [
      ...omission("Not matched, for code that the pattern lacks", longer),
      ...omission("Not matched, for being closed otherwise or having other children", otherTags),
      ...omission("Not searched, in a macro or in code that does not parse", unparsed),
      ...omission(`${doesNotParse}, so these were not searched`, unfit),
      ...omission("Not searched, being in no language that has patterns", unsupported)
    ]
  }
})
