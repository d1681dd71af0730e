/** Places where a grammar reads a piece of code as one node, although the language rejects it or reads it otherwise. */
import type { Range } from "../ast-grep.ts"
import { type Grammar, SCRIPTS } from "../grammars.ts"
import { type Code, topLevelOf } from "./lexical.ts"

interface Case {
  readonly grammars: ReadonlyArray<Grammar>
  /** Matches the piece with its outermost brackets emptied. */
  readonly piece: RegExp
  /** Matches the end of the code before it, and the start of the code after it. */
  readonly before?: RegExp
  readonly after?: RegExp
}

const POSTFIX = /^(?:\s*(?:\??\.(?!\.)|\??->)|::|[([])/
const OPERAND = /(?:&&|\|\||\?\?|[!=]=| [<>]=| (?:[-+*/%&|^]|\*\*|<+|>+) |(?<![-+\w)\]])[-+!~]|\b(?:await|typeof)) *$/
const COMPARISON = /[!=]=| [<>]=? /
const ASSIGNMENT = / (?:[-+*/%&|^?]{1,2}|<<|>>>?)?= /.source
/** At the start of a statement or a match arm, Rust ends an expression such as `if a {} else {}` at its last brace. */
const RUST_BLOCK = /^(?:(?:if|match|loop|while|unsafe|const)\b[^{]*)?\{\}(?:\s*else\b[^{]*\{\})*/.source
const RUST_OPERATOR = / *(?:[-+*/%&|^<>([]|[!=]=|\.\.|as\b)/.source
const RUST_STATEMENT_START = /(?:[;{}]|=>)\s*$/
const CONDITION = /\b(?:if|while|match|switch|for)\b(?:[^{};()[\]]|\([^()]*\)|\[[^[\]]*\])*$/

const CASES: ReadonlyArray<Case> = [
  // Casts and other operators that look like a part of a chain, as in `(T)a.b` and `a as T.b`.
  { grammars: ["c", "cpp", "csharp", "java"], piece: /^\(\) *[\w"(]/, after: POSTFIX },
  {
    grammars: [...SCRIPTS, "rust", "csharp", "php", "swift"],
    piece: /\S (?:as[?!]?|is|instanceof|satisfies|switch) |^(?:try[?!]?|await) |(?:\+\+|--)$/,
    after: POSTFIX
  },
  { grammars: ["cpp", "php"], piece: /^new /, after: POSTFIX },
  { grammars: ["java"], piece: /^switch\b/, after: POSTFIX },
  {
    grammars: ["rust"],
    piece: new RegExp(`${RUST_BLOCK}$`),
    before: RUST_STATEMENT_START,
    after: new RegExp(`^${RUST_OPERATOR}`)
  },
  { grammars: ["rust"], piece: new RegExp(RUST_BLOCK + RUST_OPERATOR), before: RUST_STATEMENT_START },
  { grammars: ["rust"], piece: /^[\w:]+! *\{\}/, before: RUST_STATEMENT_START, after: new RegExp(`^${RUST_OPERATOR}`) },
  { grammars: ["rust"], piece: / as /, after: /^\s*[<?]/ },
  // A range, a jump or a number such as `1.` takes in what follows it.
  {
    grammars: ["rust"],
    piece: /^(?![^]*;$)(?:return\b|break\b|.*\.\.|[\d_]+\.$)/,
    after: new RegExp(`^(?:${RUST_OPERATOR}|[.?])`)
  },
  // The value of a `let` ends at these where it is a condition or has an `else`.
  { grammars: ["rust"], piece: /&&|\|\||\.\.|\{\}/, before: /(?:\bif|\bwhile|&&) let [^=;]*= *$/ },
  { grammars: ["rust"], piece: /&&|\|\||\}$/, before: /= *$/, after: /^\s*else\b/ },
  // In a condition, a jump would take the block for its value, and a literal's braces would be taken for the block.
  { grammars: ["rust"], piece: /\b(?:return|break)\b[^;]*$/, before: CONDITION, after: /^\s*\{/ },
  {
    grammars: ["rust", "go"],
    piece: /^(?!(?:if|match|loop|while|for|unsafe|async|const|func|let)\b|[[|]|map\b).*[\w>] ?\{\}/,
    before: CONDITION
  },
  // A field that holds a function is not a method.
  { grammars: ["rust"], piece: /[^.]\.\w+$/, after: /^\(/ },

  // Operators that may not be mixed or chained.
  { grammars: SCRIPTS, piece: /^(?:[~!<]|-(?!-)|\+(?!\+)|(?:await|typeof|void|delete)\b)/, after: /^\s*\*\*/ },
  { grammars: SCRIPTS, piece: /&&|\|\|/, after: /^\s*\?\?/ },
  { grammars: SCRIPTS, piece: /&&|\|\|/, before: /\?\?\s*$/ },
  { grammars: SCRIPTS, piece: /\?\?/, after: /^\s*(?:&&|\|\|)/ },
  { grammars: SCRIPTS, piece: /\?\?/, before: /(?:&&|\|\|)\s*$/ },
  { grammars: ["rust", "swift"], piece: COMPARISON, after: /^\s*(?:[!=]=|[<>]=? )/ },
  { grammars: ["php"], piece: / \?[ :]/, after: /^\s*\?[ :]/ },
  { grammars: ["java"], piece: /^(?:\+\+|--)/, before: /[=(,] *\([A-Z][\w.]*\) *$/ },
  { grammars: ["go"], piece: /^-/, before: /[-<]$/ },

  // Operators that bind more loosely than the grammar has it.
  { grammars: SCRIPTS, piece: /&&|\|\||\?\?|[!=]=/, after: /^ +(?:as|satisfies) / },
  { grammars: SCRIPTS, piece: new RegExp(`=>|${ASSIGNMENT}|^yield\\b`), before: OPERAND },
  { grammars: SCRIPTS, piece: /\S (?:as|satisfies) /, before: /(?:\bawait|\*\*) +$/ },
  { grammars: ["java", "c", "cpp", "csharp"], piece: new RegExp(ASSIGNMENT), before: OPERAND },
  { grammars: ["java"], piece: new RegExp(ASSIGNMENT), before: /(?:\?[^;:]*:|[-+]|[=(,] *\(\w+\)) *$/ },
  { grammars: ["python"], piece: /\*\*/, before: /\bawait +$/ },
  { grammars: ["python"], piece: /^(?:lambda|not|yield)\b/, before: /(?:[!=]=|[-+~<>]) *$/ },
  { grammars: ["python"], piece: /^(?:lambda|yield)\b/, before: /\b(?:and|or|not|in) +$/ },
  { grammars: ["python"], piece: /^\w+ *:=/, before: /(?:=|\b(?:in|return)) +$/ },
  { grammars: ["python"], piece: /^\w+ *:=/, after: /^ +if\b/ },
  { grammars: ["python"], piece: /^\{|^\w+ *:=|^lambda\b/, before: /\b[rR]?[fF][rR]?(?:"[^"\n]*|'[^'\n]*)\{$/ },
  { grammars: ["php", "ruby"], piece: / (?:and|x?or) /, before: /= *$/ },
  { grammars: ["swift"], piece: /^(?:try[?!]?|await) /, before: /(?:[-+*/<>]|&&|\|\||[!=]=) $/ },

  // An `if` would take the `else` of the one around it.
  {
    grammars: [...SCRIPTS, "c", "cpp", "csharp", "java", "kotlin", "php"],
    piece: /^(?:(?:for|foreach|while)\s*\(\)\s*)*if\b(?![^]*\belse\b(?!\s*if\b))/,
    before: /(?:\)|\belse)\s*$/,
    after: /^;?\s*else\b/
  }
]

const CONTEXT_CHARS = 120

const hasContext = ({ before, after }: Case, { text }: Code, { start, end }: Range): boolean =>
  before?.test(text.slice(Math.max(0, start - CONTEXT_CHARS), start)) !== false &&
  after?.test(text.slice(end, end + CONTEXT_CHARS)) !== false

export interface Place {
  readonly code: Code
  readonly range: Range
}

/** `top` is the piece with its outermost brackets emptied. A case that held before the rewrite too is left alone. */
export const needsParentheses = (top: string, now: Place, old: Place): boolean => {
  const { grammar, text } = old.code
  const wasSoBefore = (known: Case): boolean =>
    hasContext(known, old.code, old.range) &&
    known.piece.test(topLevelOf(text.slice(old.range.start, old.range.end), grammar) ?? "")
  return CASES.some(
    (known) =>
      known.grammars.includes(grammar) &&
      known.piece.test(top) &&
      hasContext(known, now.code, now.range) &&
      !wasSoBefore(known)
  )
}
