/** Tells which pieces of a rewrite could come apart beside their new neighbours. Only those cost a second parse. */
import type { Range } from "../ast-grep.ts"
import { type Grammar, SCRIPTS } from "../grammars.ts"
import { PATTERN_LANGUAGES } from "./languages.ts"
import { type Code, type Neighbour, tokenAfter, tokenBefore, topLevelOf } from "./lexical.ts"
import { needsParentheses } from "./parentheses.ts"

/** A part of the new text that must stay one node: a capture, or the whole replacement of a match. */
export interface Piece extends Range {
  /** It names the piece from one rendering to the next. */
  readonly id: number
  /** The code that it carries or replaces. */
  readonly original: Range
  readonly isCapture: boolean
}

/** Names, calls and indexes in a chain, which bind more tightly than any operator. */
const PRIMARY = /^(?!!|@|#|->|\.)(?:[\p{L}\p{N}_$"]|!?\(\)|!?\[\]|\s*\??\.(?!\.)|::|->)+$/u
const OPERATOR = /^[-+*/%&|^<>=!~?.:@]+$/
/** These bind more loosely than any operator but the comma. */
const LOOSE_BEFORE = /^(?:[-+*/%&|^:]?=|=>|->|:)$/
/** After these words comes a whole expression or statement. Any other word may be an operator. */
const STARTS_AFRESH = /^(?:return|throw|raise|else|do|then|case|default|export|go|defer|echo|assert)$/
const CONTINUES_LINE = /^(?:\??\.|[?:+|%^/<>=]|&&|!=|->|[-*&]$|(?:in|is|as|instanceof|satisfies)$)/

const isInBrackets = (code: Code, { start }: Range): boolean => code.openerAt(start) !== -1

const neighboursOf = ({ text }: Code, { start, end }: Range): readonly [Neighbour, Neighbour] => [
  tokenBefore(text, start),
  tokenAfter(text, end)
]

const bindsFromLeft = (code: Code, range: Range, { token, onOtherLine }: Neighbour): boolean => {
  const isPython = code.grammar === "python"
  if (onOtherLine && isPython && !isInBrackets(code, range)) return false
  if (OPERATOR.test(token)) return !LOOSE_BEFORE.test(token) && !(onOtherLine && /^(?:\+\+|--)$/.test(token))
  if (onOtherLine && !isPython) return /^(?:and|or|in|instanceof)$/.test(token)
  return token === ")" || (/^\w/.test(token) && (!STARTS_AFRESH.test(token) || (isPython && token === "else")))
}

const bindsFromRight = (code: Code, range: Range, { token, onOtherLine }: Neighbour): boolean => {
  if (onOtherLine && code.grammar !== "python") return CONTINUES_LINE.test(token)
  return token !== ":" && /^[-+*/%&|^<>=!~?.:@([`\w]/.test(token) && (!onOtherLine || isInBrackets(code, range))
}

/** `top` is code with its outermost brackets emptied. */
const isStatement = (top: string, grammar: Grammar): boolean => {
  const keywords = PATTERN_LANGUAGES[grammar]?.keywords.split(" ") ?? []
  return top === "" || top.endsWith(";") || keywords.includes(/^[\p{L}\p{N}_$]*/u.exec(top)?.[0] ?? "")
}

const isScript = ({ grammar }: Code): boolean => SCRIPTS.includes(grammar)

/** Whether an object follows an arrow, after which a brace would open a block. */
const isObjectAfterArrow = (piece: Piece, before: Code, after: Code): boolean => {
  if (after.text[piece.start] !== "{" || !isScript(after)) return false
  if (tokenBefore(after.text, piece.start).token !== "=>") return false
  const { start } = piece.original
  return piece.isCapture
    ? /^(?:[([,=:?]|return)$/.test(tokenBefore(before.text, start).token)
    : before.text[start] !== "{"
}

/** "safe" needs no parentheses and "unsafe" does. For "unknown" the parser decides. */
type Safety = "safe" | "unsafe" | "unknown"

export const safetyOf = (piece: Piece, before: Code, after: Code): Safety => {
  const { grammar } = after
  const { original, isCapture } = piece
  const text = after.text.slice(piece.start, piece.end)
  const [left, right] = neighboursOf(after, piece)
  if (isObjectAfterArrow(piece, before, after)) return "unsafe"
  // After a slash, `*p` would open a comment.
  if (after.source.startsWith("/*", piece.start - 1) && piece.start > 0) return "unsafe"
  // Without a semicolon, a line that starts with a bracket continues the one above.
  const mayJoin = isScript(after) && !isCapture && left.onOtherLine && /[\w)\]}"'`]$/.test(left.token)
  if (mayJoin && /^[([`]/.test(text) && text[0] !== before.text[original.start]) return "unknown"
  if (/^\d[\d_]*$/.test(text)) return right.token.startsWith(".") && !right.token.startsWith("..") ? "unknown" : "safe"
  const top = topLevelOf(text, grammar) ?? text
  // A generator goes without parentheses of its own only as the one argument of a call.
  if (
    grammar === "python" &&
    isCapture &&
    /^(?!async\b)\S.*\bfor\b/s.test(top) &&
    tokenBefore(before.text, original.start).token === "("
  ) {
    return left.token === "(" && right.token === ")" ? "safe" : "unsafe"
  }
  if (needsParentheses(top, { code: after, range: piece }, { code: before, range: original })) return "unsafe"
  if (isStatement(top, grammar)) return "safe"
  // Python ends a statement with its line, so an expression on several that leaves its brackets needs new ones.
  const spansLines = grammar === "python" && isCapture && /(?<!\\\r?)\n/.test(top)
  if (spansLines && isInBrackets(before, original) && !isInBrackets(after, piece)) return "unsafe"
  if (PRIMARY.test(top)) return left.token === "new" && top.includes("(") ? "unknown" : "safe"
  // The grammar would confirm `a + b` as the operand of the `!` in `a + b!`.
  if (isScript(after) && /^!(?!=)/.test(right.token) && !right.onOtherLine) return "unsafe"
  // These are the brackets of type arguments, unless a space before the first makes it a comparison.
  if (left.token === "<" && right.token.startsWith(">") && after.text[left.start - 1] !== " ") return "safe"

  const [oldLeft, oldRight] = neighboursOf(before, original)
  const isUnmoved = left.token === oldLeft.token && right.token === oldRight.token
  if (isUnmoved && isCapture && text === before.text.slice(original.start, original.end)) return "safe"
  const isAmongCommas = [left.token, right.token].some((token) => /^[,([]$/.test(token))
  const hasComma = isCapture && top.replace(/<.*>|\|.*\||lambda.*?:/gs, "").includes(",")
  const binds = bindsFromLeft(after, piece, left) || bindsFromRight(after, piece, right)
  return binds || (hasComma && isAmongCommas) ? "unknown" : "safe"
}

/** Parentheses do not mend everything, so the parser confirms them, except in Swift, whose grammar reads `!(a)` as a call. */
export const safetyInParentheses = ({ start, end }: Piece, { grammar, text }: Code): Safety => {
  // A grammar may find its way past a statement in parentheses.
  const opening = /^\((if|for|foreach|while)\b/.exec(text.slice(start, end))?.[1]
  if (opening !== undefined && grammar !== "rust" && isStatement(opening, grammar)) return "unsafe"
  return grammar === "swift" && /[-!~]/.test(text.charAt(start - 1)) ? "safe" : "unknown"
}

export const isPrimary = (top: string): boolean => PRIMARY.test(top)

/** Whether a range is one of a block's statements, so that several, or none, can take its place. */
export const isInBlock = (code: Code, range: Range): boolean => {
  const { text, grammar } = code
  const [left, right] = neighboursOf(code, range)
  const ends =
    text[range.end - 1] === ";" ||
    /^[;}]?$/.test(right.token) ||
    (right.onOtherLine && !bindsFromRight(code, range, right))
  if (!ends || /[([]/.test(text.charAt(code.openerAt(range.start)))) return false
  if (left.token === "" || grammar === "python") return left.token === "" || left.onOtherLine
  if (/^[;{}]$/.test(left.token)) return true
  if (left.token === ")") {
    const keyword = tokenBefore(text, code.openerAt(left.start)).token
    const hasBareBodies = grammar !== "ruby" && grammar !== "go" && grammar !== "swift"
    return left.onOtherLine && !(hasBareBodies && /^(?:if|for|foreach|while|using|lock)$/.test(keyword))
  }
  const awaitsOperand = OPERATOR.test(left.token) && !/^(?::|\+\+|--|\|)$/.test(left.token)
  return left.onOtherLine && !awaitsOperand && (grammar === "ruby" || !/^(?:else|do|,)$/.test(left.token))
}

/** Whether flush-left code is several statements. */
export const isSeveralStatements = (text: string, grammar: Grammar): boolean =>
  /;\s*\S|(?<![-+*/%&|^=,.\\]|^@.*)\n+(?!else|elif|except|catch|finally|end\b|rescue|ensure)[\w$]/m.test(
    topLevelOf(text, grammar) ?? ""
  )
