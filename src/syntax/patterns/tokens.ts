/** A pattern or its replacement as tokens, and the lists that its brackets and JSX tags hold. */
import { type Grammar, SCRIPTS } from "../grammars.ts"
import { masked } from "./lexical.ts"
import type { Variable } from "./pattern.ts"

/** Stands for a variable where the literals of a pattern are joined into one text. */
export const HOLE = "\uE000"

export interface Token {
  readonly text: string
  /** The space before it. */
  readonly gap: string
  /** Its place among the tokens, and in the joined text. */
  readonly index: number
  readonly offset: number
  /** Those in a string or a longer name too. */
  readonly variables: ReadonlyArray<Variable>
  /** The innermost one that is open at its gap. */
  readonly list: List | undefined
}

/** What stands between two brackets, or between the name of a JSX tag and its end. */
export interface List {
  readonly open: Token
  close: Token | undefined
  readonly isTag: boolean
  /** Each without its comma, and with the tokens of inner lists. */
  readonly items: Array<Array<Token>>
}

export interface Tokens {
  readonly tokens: ReadonlyArray<Token>
  readonly lists: ReadonlyArray<List>
}

/** NUL marks an indent in a replacement. */
const TOKEN = /([\s\0]*)("+|[\p{L}\p{N}_$\uE000]+|[-=/]>|[-+*%&|^=!~?.:@]+|[^\s\0])/gu

export const isWord = (token: Token | undefined): boolean => /^[\p{L}\p{N}_$\uE000]/u.test(token?.text ?? "")

/** Whether the last of `tokens` ends the name of a JSX tag, given the gap and the text that follow. */
const endsTagName = (tokens: ReadonlyArray<Token>, gap: string, next: string): boolean => {
  if (gap === "" && !/^\/?>$/.test(next)) return false
  const at = tokens.findLastIndex((token) => token.gap !== "" || !(isWord(token) || token.text === "."))
  const [before, angle, name] = [tokens[at - 1], tokens[at], tokens[at + 1]]
  const followsOperand = angle?.gap === "" && (isWord(before) || /^[)\]]$/.test(before?.text ?? ""))
  return angle?.text === "<" && isWord(name) && !followsOperand
}

export const tokensOf = (
  literals: ReadonlyArray<string>,
  variables: ReadonlyArray<Variable>,
  grammar: Grammar
): Tokens => {
  const joined = literals.join(HOLE)
  const hasJsx = SCRIPTS.includes(grammar) && grammar !== "typescript"
  const tokens: Array<Token> = []
  const lists: Array<List> = []
  const open: Array<List> = []
  const unplaced = [...variables]
  const start = (token: Token, isTag: boolean): void => {
    const list: List = { open: token, close: undefined, isTag, items: [[]] }
    lists.push(list)
    open.push(list)
  }
  for (const { 1: gap = "", 2: spelled = "", index } of masked(joined, grammar).matchAll(TOKEN)) {
    const offset = index + gap.length
    const text = joined.slice(offset, offset + spelled.length)
    const previous = tokens.at(-1)
    if (hasJsx && previous && !open.at(-1)?.isTag && endsTagName(tokens, gap, text)) start(previous, true)
    const list = open.at(-1)
    const own = unplaced.splice(0, text.split(HOLE).length - 1)
    const token: Token = { text, gap, index: tokens.length, offset, variables: own, list }
    tokens.push(token)
    const closes = list !== undefined && (list.isTag ? /^\/?>$/ : /^[)\]}]$/).test(text)
    const isComma = list?.isTag === false && text === ","
    if (isComma || (list?.isTag && !closes && gap !== "" && text !== "=" && previous?.text !== "=")) list.items.push([])
    if (closes) list.close = token
    if (closes) open.pop()
    for (const outer of open) if (outer !== list || !isComma) outer.items.at(-1)?.push(token)
    if (/^[([{]$/.test(text)) start(token, false)
  }
  return { tokens, lists: lists.filter(({ close }) => close) }
}

/** The variables that are JSX attributes or their values, which take no parentheses. */
export const attributesIn = ({ tokens }: Tokens): Set<Variable> =>
  new Set(tokens.flatMap(({ list, variables }) => (list?.isTag && list.close ? variables : [])))
