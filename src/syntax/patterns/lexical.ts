/** What can be told of a piece of code from its characters, once its strings and comments are out of the way. */
import { extensionOf } from "../../model/file-kinds.ts"
import { literalsOf } from "../../text/multiline-strings.ts"
import type { Grammar } from "../grammars.ts"
import type { Range } from "../ast-grep.ts"

/** A name by which the lexer knows the grammar's language. */
export const lexerName = (grammar: Grammar): string => `.${extensionOf(grammar)}`

const MAY_HOLD_LITERAL = /["'`/#%]|<<|=begin/

export const literalsIn = (text: string, grammar: Grammar): ReturnType<typeof literalsOf> =>
  MAY_HOLD_LITERAL.test(text) ? literalsOf(text, lexerName(grammar)) : []

export const commentsIn = (text: string, grammar: Grammar): Array<Range> =>
  literalsIn(text, grammar).filter(({ isComment }) => isComment)

/** `text` at the same offsets, with spaces for its comments and, unless they are kept, quotes for its strings. */
export const masked = (text: string, grammar: Grammar, keepStrings: boolean = false): string => {
  let result = ""
  for (const { start, end, isComment } of literalsIn(text, grammar)) {
    if (!isComment && keepStrings) continue
    const literal = text.slice(start, end)
    result += text.slice(result.length, start)
    result += isComment ? literal.replace(/[^\r\n]/g, " ") : '"'.repeat(literal.length)
  }
  return result + text.slice(result.length)
}

const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" }

/** The code with its outermost brackets emptied, as in `a.b() + c[]`. Nothing if its brackets do not pair up. */
export const topLevelOf = (text: string, grammar: Grammar): string | undefined => {
  const expected: Array<string> = []
  let result = ""
  for (const part of masked(text, grammar).split(/([()[\]{}])/)) {
    if (/^[)\]}]$/.test(part) && expected.pop() !== part) return undefined
    if (expected.length === 0) result += part
    const closer = part.length === 1 ? CLOSERS[part] : undefined
    if (closer !== undefined) expected.push(closer)
  }
  return expected.length === 0 ? result.trim() : undefined
}

/** A file's text for questions about what surrounds a place. */
export class Code {
  readonly source: string
  /** With its comments blanked. Strings stay, since they can embed code. */
  readonly text: string
  readonly grammar: Grammar
  #openers: Int32Array | undefined

  constructor(text: string, grammar: Grammar) {
    this.source = text
    this.text = masked(text, grammar, true)
    this.grammar = grammar
  }

  /** The offset of the innermost bracket that is open at `offset`, or -1. */
  openerAt(offset: number): number {
    if (this.#openers === undefined) {
      const openers = new Int32Array(this.text.length + 1).fill(-1)
      const open: Array<number> = []
      let from = 0
      for (const { 0: bracket, index } of masked(this.text, this.grammar).matchAll(/[()[\]{}]/g)) {
        openers.fill(open.at(-1) ?? -1, from, index + 1)
        from = index + 1
        if (bracket in CLOSERS) open.push(index)
        else open.pop()
      }
      this.#openers = openers
    }
    return this.#openers[offset] ?? -1
  }
}

/** A word, a run of operator characters, or one other character. It is "" at an end of the text. */
export interface Neighbour {
  readonly token: string
  readonly onOtherLine: boolean
  /** The offset of its first character. */
  readonly start: number
}

const LONGEST_TOKEN = 24

export const tokenBefore = (code: string, offset: number): Neighbour => {
  let end = offset
  while (end > 0 && /[\s\\]/.test(code.charAt(end - 1))) end--
  const token = /(?:\w+|[-+*/%&|^<>=!~?.:@]+|\S)$/.exec(code.slice(Math.max(0, end - LONGEST_TOKEN), end))?.[0] ?? ""
  return { token, start: end - token.length, onOtherLine: /(?<!\\\r?)\n/.test(code.slice(end, offset)) }
}

export const tokenAfter = (code: string, offset: number): Neighbour => {
  let start = offset
  while (/[\s\\]/.test(code.charAt(start))) start++
  const token = /^(?:\w+|[-+*/%&|^<>=!~?.:@]+|\S)/.exec(code.slice(start, start + LONGEST_TOKEN))?.[0] ?? ""
  return { token, start, onOtherLine: /(?<!\\\r?)\n/.test(code.slice(offset, start)) }
}
