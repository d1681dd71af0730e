/** Code that a pattern would match but for type arguments, `?.` or the like. It is left alone, and named. */
import { contains, type Range } from "../../text/offsets.ts"
import { escapeRegex } from "../../text/regex.ts"
import { type Grammar, SCRIPTS } from "../grammars.ts"
import type { PatternMatch } from "./align.ts"
import { masked } from "./lexical.ts"
import { fixedWords, type Pattern } from "./pattern.ts"

/** Type arguments, nested up to four deep. */
const ANGLES = Array.from({ length: 4 }).reduce<string>(
  (inner) => `<(?:[-=]>|(?![-=]>)[^<>]|${inner}){0,1000}?>`,
  "(?!)"
)

/** What can be taken out of code beside the pattern's words and leave its shape. */
const extrasFor = ({ text }: Pattern, grammar: Grammar): RegExp => {
  // A variable that is called, as in `$F($A)`, or that is a member, stands for any name.
  const hasNameVariable = /\$[A-Z_]\w*\s*\(|\.\$[A-Z_]/.test(text)
  const word = hasNameVariable ? String.raw`\w{1,200}` : `(?:${fixedWords(text).map(escapeRegex).join("|")})`
  const afterWord = String.raw`(?<=\b${word}\s{0,200})`
  const link = String.raw`${grammar === "ruby" ? "&" : grammar === "rust" ? "(?!)" : "[?!]!?"}(?=\s*(?:\.(?![([])|->))`
  const extras = [
    String.raw`${link}(?:(?<=\b${word}\s{0,200}[&?!]{1,2})|(?=\s*(?:\.|->)\s*${word}\b))`,
    grammar === "go"
      ? String.raw`(?=\[)${afterWord}\[[^\n()]*?\](?=[({])`
      : String.raw`(?=<|::<)(?<=\b${word})(?:::)?${ANGLES}`,
    grammar !== "rust" && String.raw`(?=[?!])${afterWord}(?:\?\.|[?!])(?=[([])`,
    grammar === "java" && String.raw`(?<=\.)${ANGLES}(?=${word}\b)`,
    /\b(?:const|let|var|val)\s/.test(text) &&
      String.raw`:(?<=\b(?:const|let|mut|var|val)\s+\w+\s*:)(?:=>|[^=;\n])+(?==)`,
    /\b(?:function|def|fn|fun|func)\b/.test(text) && String.raw`(?<=\)) ?(?::|->) [^{;\n]+?(?=\s*(?:\{|:\s*$))`
  ]
  return new RegExp(extras.filter(Boolean).join("|"), "gm")
}

export interface Simplified {
  /** The file's text with spaces for its extras. */
  readonly text: string
  readonly extras: ReadonlyArray<Range>
}

/** Gives a function that blanks a text's extras, or gives nothing if it has none. */
export const makeSimplifier = (pattern: Pattern, grammar: Grammar): ((text: string) => Simplified | undefined) => {
  const regex = extrasFor(pattern, grammar)
  return (text) => {
    if (text.search(regex) === -1) return undefined
    const extras = Array.from(masked(text, grammar).matchAll(regex), ({ 0: extra, index }) => ({
      start: index,
      end: index + extra.length
    }))
    let result = ""
    for (const { start, end } of extras) result += text.slice(result.length, start) + " ".repeat(end - start)
    return extras.length > 0 ? { text: result + text.slice(result.length), extras } : undefined
  }
}

/** The first extra in a match's fixed code. */
export const extraIn = (match: PatternMatch, { extras }: Simplified): Range | undefined =>
  extras.find((extra) => contains(match, extra) && ![...match.captures.values()].some((one) => contains(one, extra)))

/** For a JSX element with any attributes, where that element is written: with children or without. */
export const tagsLike = (pattern: Pattern, text: string, grammar: Grammar): Array<number> => {
  const name = /^<([\w.]+)\s+\$\$\$\w*\s*\/?>/.exec(pattern.text)?.[1]
  if (name === undefined || !SCRIPTS.includes(grammar)) return []
  const tag = new RegExp(String.raw`(?<![\w$])<${escapeRegex(name)}(?=[\s/>])`, "g")
  return Array.from(masked(text, grammar).matchAll(tag), ({ index }) => index)
}
