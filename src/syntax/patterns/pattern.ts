/** A pattern or its replacement, as literal code and variables. */
import * as Result from "effect/Result"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { indentOf } from "../../text/indent.ts"
import { rebaseIndent } from "../../text/shift.ts"
import type { Grammar } from "../grammars.ts"
import { PATTERN_LANGUAGES } from "./languages.ts"
import { lexerName, literalsIn } from "./lexical.ts"

export interface Variable {
  /** As it was typed, such as `$A` or `$$$REST`. */
  readonly typed: string
  /** Without the dollars. An anonymous one gets a name that no caller can type by chance. */
  readonly name: string
  readonly isList: boolean
  /** It is text of a string, and not code that the string embeds. */
  readonly inString: boolean
  /** How the string around it opens, such as `f"`, also if it is embedded code. Otherwise "". */
  readonly opening: string
}

export interface Pattern {
  /** Flush left, with "\n" for line endings. */
  readonly text: string
  /** The code before each variable, and then that after the last. */
  readonly literals: ReadonlyArray<string>
  readonly variables: ReadonlyArray<Variable>
}

const VARIABLE = /(?<![\w$])(?:\$\$\$(?:[A-Z_][A-Z0-9_]*)?|\$\$?[A-Z_][A-Z0-9_]*)(?![\w$])/g

/** In a replacement a variable may also end a longer name, as in `get$NAME`. */
const VARIABLE_IN_REPLACEMENT = new RegExp(VARIABLE.source.replace("(?<![\\w$])", "(?<!\\$)"), "g")

const OPENING = /[a-zA-Z]*(?:"""|'''|["'`])/

const parse = (typed: string, grammar: Grammar, syntax: RegExp): Pattern => {
  const lines = typed.replaceAll("\r\n", "\n").replace(/^\s*\n/, "")
  const text = rebaseIndent(lines, indentOf(lines), "", lexerName(grammar)).trim()
  const strings = literalsIn(text, grammar)
  const literals: Array<string> = []
  const variables: Array<Variable> = []
  let at = 0
  for (const { 0: spelled, index } of text.matchAll(syntax)) {
    if (PATTERN_LANGUAGES[grammar]?.reserved?.test(spelled)) continue
    const name = spelled.replace(/^\$+/, "")
    const string = strings.find(({ start, end }) => start < index && index < end)
    literals.push(text.slice(at, index))
    variables.push({
      typed: spelled,
      name: /^[A-Z]/.test(name) ? name : `ANONYMOUS__${variables.length}`,
      isList: spelled.startsWith("$$$"),
      inString: string !== undefined && !/(?:\{[^}]*|\\\([^)]*)$/.test(text.slice(string.start, index)),
      opening: string
        ? (OPENING.exec(text.slice(0, string.start + 3).slice(Math.max(0, string.start - 2)))?.[0] ?? "")
        : ""
    })
    at = index + spelled.length
  }
  return { text, literals: [...literals, text.slice(at)], variables }
}

export const parsePattern = (typed: string, grammar: Grammar): Pattern => parse(typed, grammar, VARIABLE)

/** The pattern with what `spell` gives in place of each variable. */
export const spelledWith = ({ literals, variables }: Pattern, spell: (variable: Variable) => string): string =>
  variables.reduce((text, variable, at) => text + spell(variable) + literals[at + 1], literals[0] ?? "")

export const parseReplacement = (typed: string, old: Pattern, grammar: Grammar): Result.Result<Pattern, Problem> => {
  const replacement = parse(typed, grammar, VARIABLE_IN_REPLACEMENT)
  if (replacement.text === old.text) return Result.succeed(old)
  const bound = new Set(old.variables.filter(({ typed }) => /^\$+[A-Z]/.test(typed)).map(({ typed }) => typed))
  const unbound = new Set(replacement.variables.map(({ typed }) => typed).filter((name) => !bound.has(name)))
  if (unbound.size === 0) return Result.succeed(replacement)
  const usable = bound.size > 0 ? `Use only ${[...bound].join(", ")}, spelled as in old.` : "old names no variable."
  return Result.fail(
    invalidArgument(
      `new uses ${[...unbound].join(", ")}, which old does not bind.`,
      `${usable} $_ and a bare $$$ bind nothing.`
    )
  )
}

/** The words of a pattern that every match holds, or failing those its signs. The longest comes first. */
export const fixedWords = (typed: string): Array<string> => {
  const fixed = typed.replace(VARIABLE, " ")
  const words = fixed.match(/[\p{L}\p{N}_]+/gu) ?? fixed.match(/[^\s,;()]/gu) ?? fixed.match(/\S/gu) ?? []
  return words.toSorted((a, b) => b.length - a.length)
}
