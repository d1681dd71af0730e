/**
 * Finds the lines inside multi-line strings and heredocs, whose indent is part of a value. This is a lexer and no parser,
 * so it also reads fragments and broken code. A language is a list of the tokens that can hide a quote.
 */
import type { Lines } from "./lines.ts"
import { escapeRegex } from "./regex.ts"

interface Token {
  /** Matches the opening delimiter, or the whole token if there is no `close`. It has no capturing group. */
  readonly open: RegExp
  /** The source of a pattern for the closing delimiter. */
  readonly close?: (opener: string) => string
  readonly kind?: "comment" | "heredoc"
  /** What is passed over in the search for the closing delimiter. */
  readonly escape?: RegExp
  /** If the line ends first, the opener was something else, such as an apostrophe in JSX text. */
  readonly oneLine?: boolean
  /** Starts embedded code, which ends at the matching bracket. */
  readonly embeds?: RegExp
}

const sameQuotes = (opener: string): string => opener.replace(/[^"'`]/g, "")
const quotesAndHashes = (opener: string): string => sameQuotes(opener) + opener.replace(/[^#]/g, "")

const raw = (open: RegExp, close: Token["close"] = sameQuotes): Token => ({ open, close })
const escaped = (open: RegExp, more: Partial<Token> = {}): Token => ({
  ...raw(open),
  escape: /\\(?:\r\n|[^])/,
  ...more
})
const comment = (open: RegExp, close: string): Token => ({ open, close: () => close, kind: "comment" })
const heredoc = (open: RegExp, after: string = "[ \\t]*\\r?$"): Token => ({
  open,
  close: (opener) => `^[ \\t]*${escapeRegex(opener.replace(/^<+[-~]?\s*|["'`\\]/g, ""))}${after}`,
  kind: "heredoc"
})

const QUOTES = escaped(/["']/, { oneLine: true })
const TRIPLE_QUOTES = escaped(/"""|'''/)
const HASH_COMMENT: Token = { open: /#.*/, kind: "comment" }
const BLOCK_COMMENT = comment(/\/\*/, "\\*/")
const C_COMMENTS: ReadonlyArray<Token> = [{ open: /\/\/.*/, kind: "comment" }, BLOCK_COMMENT]
/** A slash starts a regular expression only where an operand is due. */
const REGEX: Token = {
  open: /\/(?<=(?:^|[(,=:[!&|?{;~]|=>|\b(?:return|case|when|if|unless))[ \t]{0,200}\/)(?!>)(?:\\.|\[(?:\\.|[^\]\\\n]){0,100}\]|[^/\\[\n]){1,500}\//
}
const SHELL_HEREDOC = heredoc(/(?<!<)<<-?[ \t]*(?:'[^'\n]+'|"[^"\n]+"|\\?[A-Za-z_][\w-]*)/)
const CLOSING_BRACKETS: Record<string, string> = { "(": ")", "[": "]", "{": "}", "<": ">" }
const closingBracket = (opener: string): string => CLOSING_BRACKETS[opener.slice(-1)] ?? opener.slice(-1)

/** The tokens of each language, under its extensions and the names of its interpreters. Longer openers come first. */
const LANGUAGES: Record<string, ReadonlyArray<Token>> = {
  "py pyi pyw python bzl bazel star ipynb jl ex exs graphql gql": [HASH_COMMENT, TRIPLE_QUOTES, QUOTES],
  "js jsx mjs cjs ts tsx mts cts vue svelte astro node deno bun": [
    ...C_COMMENTS,
    REGEX,
    escaped(/`/, { embeds: /\$\{/ }),
    QUOTES
  ],
  go: [...C_COMMENTS, raw(/`/), QUOTES],
  rs: [...C_COMMENTS, raw(/\b[bc]?r#*"/, quotesAndHashes), { open: /'(?:\\.|[^\\])'/ }, escaped(/"/)],
  "java groovy gradle dart": [...C_COMMENTS, TRIPLE_QUOTES, QUOTES],
  "kt kts scala": [...C_COMMENTS, { ...raw(/"""/, () => '"{3,}'), embeds: /\$\{/ }, QUOTES],
  swift: [...C_COMMENTS, raw(/#+"(?:""(?=\s))?/, quotesAndHashes), TRIPLE_QUOTES, QUOTES],
  "c h cc cpp cxx hh hpp hxx cu m mm": [
    ...C_COMMENTS,
    raw(/R"[^\s()\\"]{0,16}\(/, (opener) => escapeRegex(`)${opener.slice(2, -1)}"`)),
    { open: /\b\d[\w']*/ },
    QUOTES
  ],
  "cs csx": [...C_COMMENTS, escaped(/@\$?"/, { escape: /""/ }), raw(/"{3,}/), QUOTES],
  "rb rake gemspec ruby": [
    HASH_COMMENT,
    // The markers of a block comment count only at the margin, so it is kept in place like a string.
    raw(/^=begin\b/, () => "^=end\\b"),
    heredoc(/<<[-~]?(?:'[^'\n]+'|"[^"\n]+"|[A-Za-z_]\w*)/),
    { open: /\$["'`]|(?<![\w)\]])\?["'`#]/ },
    escaped(/(?<![\w)\]])%[qQwWiIrx]?[([{<|]/, {
      close: (opener) => escapeRegex(closingBracket(opener)),
      embeds: /#\{/
    }),
    REGEX,
    escaped(/["`]/, { embeds: /#\{/ }),
    escaped(/'/)
  ],
  "php phtml": [
    comment(/\?>|(?<![^])(?=\s*<[^?])/, "<\\?"),
    { open: /(?:\/\/|#(?!\[))(?:(?!\?>).){0,5000}/, kind: "comment" },
    BLOCK_COMMENT,
    heredoc(/<<<[ \t]*["']?\w+["']?/, "\\b"),
    escaped(/["']/)
  ],
  "sh bash zsh ksh dash bats": [
    { open: /\\.|(?<![^\s;(])#.*/ },
    SHELL_HEREDOC,
    escaped(/\$'/),
    raw(/'/),
    escaped(/"/, { embeds: /\$[({]/ })
  ],
  "tf hcl dockerfile": [HASH_COMMENT, SHELL_HEREDOC, QUOTES],
  toml: [HASH_COMMENT, escaped(/"""/), raw(/'''|'/), QUOTES],
  lua: [
    { ...raw(/--\[=*\[/, (opener) => `\\]${opener.slice(3, -1)}\\]`), kind: "comment" },
    { open: /--.*/, kind: "comment" },
    raw(/\[=*\[/, (opener) => `\\]${opener.slice(1, -1)}\\]`),
    QUOTES
  ],
  sql: [{ open: /--.*/, kind: "comment" }, BLOCK_COMMENT, raw(/["']/)]
}

const TOKENS = new Map(
  Object.entries(LANGUAGES).flatMap(([names, tokens]) => names.split(" ").map((name) => [name, tokens] as const))
)

const tokensOf = (text: string, file: string): ReadonlyArray<Token> | undefined => {
  const extension = /[^./\\]*$/.exec(file)?.[0] ?? ""
  const interpreter = /^#!\S*\/(?:env +(?:-S +)?)?([a-z]+)/.exec(text)?.[1] ?? ""
  return TOKENS.get(extension.toLowerCase()) ?? TOKENS.get(interpreter)
}

/** Past this depth embedded code is read as text, which keeps the stack bounded. */
const MAX_NESTING = 50

/** Matches nothing, and being sticky it says so at once. */
const NEVER = /(?!)/y

const search = (pattern: RegExp, text: string, from: number): RegExpExecArray | null => {
  pattern.lastIndex = from
  return pattern.exec(text)
}

/** A string, the body of a heredoc, or a comment. */
export interface Literal {
  readonly start: number
  readonly end: number
  readonly isComment: boolean
}

const scanLiterals = (text: string, tokens: ReadonlyArray<Token>): Array<Literal> => {
  const ranges: Array<Literal> = []
  const openers = new RegExp([...tokens.map(({ open }) => `(${open.source})`), "[(){}\\n]"].join("|"), "gm")
  const patterns = new Map<string, RegExp>()
  const compiled = (source: string): RegExp => {
    const pattern = patterns.get(source) ?? new RegExp(source, "gm")
    patterns.set(source, pattern)
    return pattern
  }

  /** How far each quote is known to have no partner, so that a long line is not searched again and again. */
  const unclosedUntil = new Map<string, number>()

  /** Where a token ends, given where its opener does. */
  const endOfToken = (token: Token, opener: string, start: number, nesting: number): number => {
    if (token.close === undefined) return start
    if (token.oneLine && start < (unclosedUntil.get(opener) ?? 0)) return start
    const embeds = nesting < MAX_NESTING ? token.embeds : undefined
    const source = `${(token.escape ?? NEVER).source}|(${token.close(opener)})|(${(embeds ?? NEVER).source})`
    const stops = compiled(token.oneLine ? `${source}|\\n` : source)
    let at = start
    for (let stop = search(stops, text, at); stop; stop = search(stops, text, at)) {
      at = stop.index + stop[0].length
      if (stop[1] !== undefined) return at
      if (stop[2] !== undefined) at = endOfCode(at, stop[2].slice(-1), nesting + 1)
      else if (stop[0] === "\n") break
    }
    if (!token.oneLine) return text.length
    unclosedUntil.set(opener, at)
    return start
  }

  /** Where the code that follows the opening `bracket` ends. With no bracket, that is the end of the text. */
  const endOfCode = (start: number, bracket: string, nesting: number): number => {
    const terminators: Array<string> = []
    let depth = 1
    let at = start
    for (let found = search(openers, text, at); found; found = search(openers, text, at)) {
      const opener = found[0]
      const token = tokens[found.findIndex((group, index) => index > 0 && group !== undefined) - 1]
      at = found.index + Math.max(1, opener.length)
      if (token?.kind === "heredoc") terminators.push(token.close?.(opener) ?? "")
      else if (token) {
        at = endOfToken(token, opener, at, nesting)
        if (nesting === 0) ranges.push({ start: found.index, end: at, isComment: token.kind === "comment" })
      } else if (opener === "\n") {
        for (const terminator of terminators.splice(0)) {
          // With no terminator, `<<` was an operator.
          const last = search(compiled(terminator), text, at)
          if (last === null) patterns.set(terminator, NEVER)
          else at = last.index + last[0].length
          if (last && nesting === 0) ranges.push({ start: found.index, end: at, isComment: false })
        }
      } else if (opener === bracket) depth++
      else if (opener === CLOSING_BRACKETS[bracket] && --depth === 0) return at
    }
    return text.length
  }

  endOfCode(0, "", 0)
  return ranges
}

/** The strings and comments of `text`, in order. Those in code that a string embeds are not listed. */
export const literalsOf = (text: string, file: string): Array<Literal> => {
  const tokens = tokensOf(text, file)
  return tokens ? scanLiterals(text, tokens) : []
}

/**
 * The lines of `text`, counted from 0, that start inside a string or heredoc. The line that closes one is among them,
 * and the line that opens it is not. The name `file`, or else a shebang, tells the language; an unknown one has none.
 */
export const linesInsideStrings = (text: string, file: string): ReadonlySet<number> => {
  const inside = new Set<number>()
  let line = 0
  let newline = text.indexOf("\n")
  for (const { start, end } of literalsOf(text, file).filter(({ isComment }) => !isComment)) {
    for (; newline !== -1 && newline < end; newline = text.indexOf("\n", newline + 1)) {
      line++
      if (newline >= start) inside.add(line)
    }
  }
  return inside
}

const known = new WeakMap<Lines, ReadonlySet<number>>()

/** `linesInsideStrings` for a whole file, which is read once however many edits ask. */
export const stringLinesOf = (lines: Lines, file: string): ReadonlySet<number> => {
  const inside = known.get(lines) ?? linesInsideStrings(lines.text, file)
  known.set(lines, inside)
  return inside
}
