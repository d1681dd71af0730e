/**
 * Lays a pattern over the text that ast-grep matched. ast-grep passes over keywords such as `async` and over all that
 * follows the pattern, such as an `else`, and a rewrite would silently drop those.
 */
import { indentAt } from "../../text/indent.ts"
import type { Match, Range } from "../ast-grep.ts"
import type { Grammar } from "../grammars.ts"
import { LANGUAGES } from "../symbols/languages.ts"
import { itemName } from "./compile.ts"
import { masked } from "./lexical.ts"
import type { Pattern, Variable } from "./pattern.ts"

export interface Capture extends Range {
  /** How many nodes it holds, commas and comments included. */
  readonly nodes: number
}

export interface PatternMatch extends Range {
  /** A variable that matched nothing is absent: an empty list, or text in a string that only looks like one. */
  readonly captures: ReadonlyMap<string, Capture>
  /** Where each character of the pattern's literals is, and each variable, which counts as one character between them. */
  readonly offsets: ReadonlyArray<number | undefined>
  /** The matches inside its captures, in order. */
  readonly inner: Array<PatternMatch>
}

/** The offset of the code that the pattern does not have. */
export interface ExtraCode {
  readonly extraAt: number
}

const nodesOf = ({ name, isList }: Variable, { captures, lists }: Match): ReadonlyArray<Range> => {
  const single = captures[name]
  if (!isList) return single ? [single] : []
  const items: Array<Range> = []
  for (let item = captures[itemName(name, 0)]; item; item = captures[itemName(name, items.length)]) items.push(item)
  return items.length > 0 ? items : (lists[name] ?? [])
}

export const align = (pattern: Pattern, match: Match, text: string, grammar: Grammar): PatternMatch | ExtraCode => {
  const commentSyntax = LANGUAGES[grammar]?.commentSyntax
  let at = match.start

  /** In Python, `x[1,]` is not `x[1]`. */
  const makesTuple = (comma: number): boolean =>
    grammar === "python" && /[\w)\]]\[[^,[(]*$/.test(masked(text.slice(match.start, comma), grammar))

  /** Passes a space, a comment, or a separator that changes nothing, and says whether there was one. */
  const skipOne = (next: string): boolean => {
    const character = text.charAt(at)
    const isOptional =
      /\s/.test(character) ||
      (character === "\\" && /[\r\n]/.test(text.charAt(at + 1))) ||
      (character === "," && /^[)\]}>]/.test(next) && !(next === "]" && makesTuple(at))) ||
      (character === ";" && (next === "" || grammar !== "rust"))
    const length = isOptional ? 1 : /[/#]/.test(character) ? commentSyntax?.exec(text.slice(at))?.[0].length : 0
    if (at >= match.end || !length) return false
    at += length
    return true
  }

  const offsets: Array<number | undefined> = []
  const passLiteral = (literal: string, commaIsOptional: (index: number) => boolean, base?: number): boolean => {
    for (let index = 0; index < literal.length; index++) {
      const character = literal.charAt(index)
      if (/\s/.test(character)) continue
      const isThere = (): boolean =>
        text[at] === character && (!/^\/[/*]/.test(text.slice(at, at + 2)) || literal[index + 1] === text[at + 1])
      while (!isThere() && skipOne(character)) continue
      if (isThere() && base !== undefined) offsets[base + index] = at
      if (isThere()) at++
      else if (character !== "," || !commaIsOptional(index)) return false
    }
    return true
  }

  const captures = new Map<string, Capture>()
  let base = 0
  for (const [index, literal] of pattern.literals.entries()) {
    const variable = pattern.variables[index]
    const isBesideList = (comma: number): boolean =>
      (pattern.variables[index - 1]?.isList === true && literal.slice(0, comma).trim() === "") ||
      (variable?.isList === true && literal.slice(comma + 1).trim() === "")
    if (!passLiteral(literal, isBesideList, base)) return { extraAt: at }
    base += literal.length + 1
    if (variable === undefined) break
    const nodes = nodesOf(variable, match)
    const first = nodes[0]
    const last = nodes.at(-1)
    if (first === undefined || last === undefined) {
      if (variable.inString && text.startsWith(variable.typed, at)) at += variable.typed.length
      continue
    }
    const isRepeated = pattern.variables.some((other) => other !== variable && other.name === variable.name)
    if (isRepeated) {
      const from = at
      if (!passLiteral(text.slice(first.start, last.end), () => false)) return { extraAt: at }
      offsets[base - 1] = from + masked(text.slice(from, at), grammar).search(/\S/)
    } else {
      while (at < first.start && skipOne("x")) continue
      if (at < first.start) return { extraAt: at }
      offsets[base - 1] = first.start
      at = last.end
    }
    // In Python a list that stands for a block also takes the `else` or `except` below it.
    const clause = grammar === "python" && nodes.find(({ start }) => isClause(text, start, match))
    if (clause) return { extraAt: clause.start }
    captures.set(variable.name, { start: first.start, end: last.end, nodes: nodes.length })
  }
  const end = at
  while (skipOne("")) continue
  return at < match.end ? { extraAt: at } : { start: match.start, end, captures, offsets, inner: [] }
}

const isClause = (text: string, start: number, match: Range): boolean =>
  /^(?:else|elif|except|finally)\b/.test(text.slice(start, start + 8)) &&
  indentAt(text, start) === indentAt(text, match.start)
