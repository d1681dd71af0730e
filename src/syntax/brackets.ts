/** Finds unbalanced brackets in Go, Rust and Java. It needs only their comments and literals, which outlast any grammar. */
import { Lines } from "../text/lines.ts"
import { faultAt, malformed, PARSES, type ParseResult } from "./checker.ts"

type BracketLanguage = "go" | "rust" | "java"

/** Each matches a bracket, a whole comment or character that may hide one, or the start of a string or block comment. */
const TOKENS: Record<BracketLanguage, RegExp> = {
  go: /[()[\]{}"`]|\/\/.*|\/\*|'(?:\\.|[^\\\n])[^'\n]{0,8}'/g,
  // A quote that does not close after one character starts a lifetime.
  rust: /[()[\]{}"]|\/\/[^\n]*|\/\*|\b[bc]?r#*"|'(?:\\.[^'\n]{0,10}|[^\\\n])'|^#!(?!\s*\[).*/gu,
  java: /"""|[()[\]{}"]|\/\/[^\r\n]*|\/\*|'(?:\\.|[^\\\n])[^'\n]{0,8}'/g
}

const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" }

const endOfComment = (text: string, from: number, nests: boolean): number | undefined => {
  const marks = nests ? /\/\*|\*\//g : /\*\//g
  marks.lastIndex = from
  let depth = 1
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    depth += mark[0] === "/*" ? 1 : -1
    if (depth === 0) return marks.lastIndex
  }
  return undefined
}

const endOfString = (text: string, from: number, opener: string, language: BracketLanguage): number | undefined => {
  const isRaw = !opener.startsWith('"')
  const isMultiline = opener !== '"' || language === "rust"
  const closer = opener.replace(/^[bc]?r(#*)"/, '"$1')
  for (let at = from; at < text.length && (isMultiline || text[at] !== "\n"); at++) {
    if (text.startsWith(closer, at)) return at + closer.length
    if (text[at] === "\\" && !isRaw) at++
  }
  return undefined
}

const indentAt = (lines: Lines, offset: number): number => lines.at(lines.indexAt(offset)).search(/\S/)

const scan = (text: string, language: BracketLanguage): ParseResult => {
  const tokens = new RegExp(TOKENS[language])
  const open: Array<number> = []
  const blocks: Array<{ readonly from: number; readonly to: number }> = []

  // A count goes wrong far from its cause, usually at the end. The first block whose braces are not aligned is nearer.
  const broken = (offset: number, message: string, mayBeEarlier: boolean): ParseResult => {
    const lines = new Lines(text)
    const misaligned = mayBeEarlier
      ? blocks.find(({ from, to }) => {
          const indent = indentAt(lines, to)
          const startsLine = lines.start(lines.indexAt(to)) + indent === to
          const step = indentAt(lines, from) - indent
          // The last line of a wrapped header is deeper than its closing brace, and no shallower than its body.
          const isWrapped = step > 0 && indentAt(lines, lines.start(lines.indexAt(from) + 1)) <= indent + step
          return startsLine && step !== 0 && !isWrapped
        })
      : undefined
    const clue = misaligned
      ? `. By its indent, the block opened on line ${lines.indexAt(misaligned.from) + 1} should not end on line ${lines.indexAt(misaligned.to) + 1}`
      : ""
    return malformed(faultAt(lines, offset, message + clue))
  }

  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const { 0: token, index } = match
    if (/^(?:\/\/|'|#!)/.test(token)) continue
    if (token in CLOSERS) open.push(index)
    else if (")]}".includes(token)) {
      const from = open.pop()
      if (from === undefined) return broken(index, `This ${token} closes nothing`, true)
      const opener = text.charAt(from)
      if (CLOSERS[opener] !== token) return broken(from, `This ${opener} is closed by a ${token}`, opener === "{")
      if (token === "}") blocks.push({ from, to: index })
    } else {
      const end =
        token === "/*"
          ? endOfComment(text, tokens.lastIndex, language === "rust")
          : endOfString(text, tokens.lastIndex, token, language)
      if (end === undefined) return broken(index, `This ${token} is never closed`, false)
      tokens.lastIndex = end
    }
  }
  const unclosed = open.pop()
  return unclosed === undefined ? PARSES : broken(unclosed, `This ${text.charAt(unclosed)} is never closed`, true)
}

/** Java decodes `\u0022` before it reads anything else, so an escape can be a quote or a bracket. */
const decodeUnicodeEscapes = (text: string): string =>
  text.replace(/\\\\|\\u+([\da-f]{4})/gi, (escape, hex: string | undefined) =>
    hex === undefined ? escape : String.fromCharCode(Number.parseInt(hex, 16))
  )

export const checkBrackets = (text: string, language: BracketLanguage): ParseResult => {
  const result = scan(text, language)
  const mayBeEscaped = result.kind === "broken" && language === "java"
  return mayBeEscaped && scan(decodeUnicodeEscapes(text), language).kind === "parses" ? PARSES : result
}
