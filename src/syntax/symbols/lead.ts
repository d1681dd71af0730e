/** A declaration's lead is the comments and decorators above it. A replacement keeps them, unless it brings its own. */
import { indentOf } from "../../text/indent.ts"
import { isBlank } from "../../text/lines.ts"
import type { Range } from "../ast-grep.ts"
import type { Language } from "./language.ts"
import { skipSpace } from "./nodes.ts"
import type { CodeSymbol, Outline } from "./symbol.ts"

const QUOTED = /("""|''')[^]*?\1|"(?:\\[^]|[^"\\])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`/y

/** A decorator ends at the first space outside its brackets and strings. */
const decoratorEnd = (text: string, start: number): number => {
  let depth = 0
  let at = start
  while (at < text.length && (depth > 0 || text.charAt(at) > " " || /^[ \t]+\(/.test(text.slice(at, at + 8)))) {
    QUOTED.lastIndex = at
    const character = text.charAt(at)
    depth += "([{".includes(character) ? 1 : ")]}".includes(character) ? -1 : 0
    at += QUOTED.exec(text)?.[0].length ?? 1
  }
  return at
}

interface TypedLead {
  readonly start: number
  readonly hasComments: boolean
  readonly decorators: ReadonlyArray<Range>
  readonly codeStart: number
}

/** Typed text is a fragment that may not parse alone, so its comments and decorators are found by their first characters. */
const leadAt = (text: string, from: number, { commentSyntax, decorators: syntax }: Language): TypedLead => {
  const start = skipSpace(text, from)
  const decorators: Array<Range> = []
  let hasComments = false
  for (let at = start; ;) {
    const rest = text.slice(at)
    const isDecorator = syntax?.start.test(rest) === true
    const comment = commentSyntax.exec(rest)?.[0]
    const end = isDecorator && comment === undefined ? decoratorEnd(text, at) : at + (comment?.length ?? 0)
    if (end === at) return { start, hasComments, decorators, codeStart: at }
    if (isDecorator) decorators.push({ start: at, end })
    else hasComments = true
    at = skipSpace(text, end)
  }
}

const WORD = /[\p{L}\p{N}_$]+/gu

export const wordsOf = (text: string): ReadonlyArray<string> => text.match(WORD) ?? []

export const withoutSpace = (code: string): string => code.replace(/\s+/g, "")

/** The identifier that declares a symbol, without a qualifier such as `Cart::`. */
export const ownName = ({ lines }: Outline, { nameRange }: CodeSymbol): string =>
  wordsOf(lines.text.slice(nameRange.start, nameRange.end)).at(-1) ?? ""

/** Whether `code` starts with a declaration of the symbol's name. */
const declaresName = (code: string, symbol: CodeSymbol, outline: Outline): boolean => {
  // The name comes before any parameter or value, apart from a Go receiver or Rust's `pub(crate)`.
  const head = /^(?:(?:func\s*|pub)\([^)]*\))?([^(={\n]*)/.exec(code)?.[1] ?? ""
  return !/^(?:import|from|use|return|await)\b/.test(head) && wordsOf(head).includes(ownName(outline, symbol))
}

/** The lead of the typed declaration that has the symbol's name. Imports or helpers may have been typed above it. */
const leadOfSameName = (
  typed: ReadonlyArray<string>,
  symbol: CodeSymbol,
  outline: Outline,
  language: Language
): TypedLead => {
  const text = typed.join("\n")
  const first = leadAt(text, 0, language)
  const hasSameName = ({ codeStart }: TypedLead): boolean => declaresName(text.slice(codeStart), symbol, outline)
  if (hasSameName(first)) return first
  let offset = 0
  for (const [at, line] of typed.entries()) {
    const above = typed[at - 1] ?? ""
    const followsStatement = isBlank(above) || /[;}]$/.test(above) || language.blocks !== "brackets"
    const startsStatement =
      offset > first.codeStart && followsStatement && !isBlank(line) && indentOf(line) === symbol.indent
    const lead = startsStatement ? leadAt(text, offset, language) : undefined
    if (lead && hasSameName(lead)) return lead
    offset += line.length + 1
  }
  return first
}

export interface WithLead {
  readonly lines: ReadonlyArray<string>
  /** The symbol's decorators, as text. */
  readonly kept: ReadonlyArray<string>
  readonly removed: ReadonlyArray<string>
  /** The typed code, from the signature on. Empty if it is only comments. */
  readonly code: string
  /** That code starts with a declaration of the same name. */
  readonly hasName: boolean
}

/** `typed` is already at the symbol's indent. */
export const withLead = (outline: Outline, symbol: CodeSymbol, typed: ReadonlyArray<string>): WithLead => {
  const { language, lines } = outline
  const text = typed.join("\n")
  if (language === undefined) return { lines: typed, kept: [], removed: [], code: text, hasName: false }
  const source = ({ start, end }: Range): string => lines.text.slice(start, end).replaceAll("\r\n", "\n")
  const withSpace = ({ start, end }: Range): string => source({ start, end: skipSpace(lines.text, end) })
  const lead = leadOfSameName(typed, symbol, outline, language)
  const code = text.slice(lead.codeStart)
  const old = symbol.decorators.map(source)
  if (code === "") return { lines: typed, kept: [], removed: old, code, hasName: false }

  // Comments may also stand between or below the decorators.
  const between = symbol.decorators.map(({ end }, at) => {
    const next = symbol.decorators[at + 1]?.start ?? (symbol.overloads > 0 ? end : symbol.code.start)
    const start = skipSpace(lines.text, end)
    return lead.hasComments || next <= start ? "" : source({ start, end: next })
  })
  const [own] = lead.decorators
  const decorators =
    own === undefined
      ? symbol.decorators.map((decorator, at) => withSpace(decorator) + between[at]).join("")
      : text.slice(own.start, lead.codeStart) + between.join("")
  const comments = lead.hasComments ? text.slice(lead.start, own?.start ?? lead.codeStart) : source(symbol.comments)
  // A comment that stays keeps its own indent, which may differ from the code's.
  const margin =
    lead.hasComments || comments === "" || lead.start > symbol.indent.length
      ? text.slice(0, lead.start)
      : indentOf(lines.at(symbol.from))

  const all = withoutSpace(text)
  return {
    lines: (margin + comments + decorators + code).split("\n"),
    kept: own === undefined ? old : [],
    removed: own === undefined ? [] : old.filter((decorator) => !all.includes(withoutSpace(decorator))),
    code,
    hasName: declaresName(code, symbol, outline)
  }
}
