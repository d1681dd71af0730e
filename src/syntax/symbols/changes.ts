/** Which symbols a change of text removes, and which it declares a second time. */
import { surplus } from "../../model/group.ts"
import { typedLines } from "../../text/lines.ts"
import type { Span } from "../../text/splice.ts"
import { isCallable } from "./declarations.ts"
import type { CodeSymbol, Outline } from "./symbol.ts"

/** What the span of an edit by symbol is known to do. */
export interface SymbolSpan {
  readonly bySymbol: true
  readonly removes?: CodeSymbol
  readonly moves?: CodeSymbol
  /** It replaces the name of a symbol, or the lines of its members. */
  readonly mayRemove?: boolean
}

/** Unicode's classes of letters would take longer to compile than an edit takes. */
const NAME = String.raw`[A-Za-z_$\xa1-\uffff][\w$\xa1-\uffff]*`
const KEYWORDS =
  "def|class|function|fn|func|fun|struct|enum|union|trait|interface|protocol|type|typealias|mod|module|namespace|object|record|define|macro_rules!"
const STATEMENTS = "if|else|for|foreach|while|switch|catch|return|throw|await|new|match|with|using|lock|yield|assert"

/** What the first line of a declaration looks like in any of the languages. The group is its name. */
const DECLARATION_SHAPES = [
  String.raw`^[^"'=(]*?(?:pub\(\w+\) [\w ]*?)?\b(?:${KEYWORDS})[\s*]+(?:\([^)]*\)\s*|self\.)?(${NAME})`,
  String.raw`^(?:\w+ +)*(?:(?:const|let|var|val|static) +)?(${NAME})\s*(?::[^=]*)?=[^=]`,
  String.raw`^\s*(?:export|pub\S*|public|private|protected|internal|static)\b[^=(]*?(${NAME})\s*[=(;:<]`,
  String.raw`^\s*(?!\}|(?:${STATEMENTS})\b)[^=(.]*?(${NAME})\s*(?:<[^(]*>)?\([^;]*\)[^;=]*\{\s*\}?\s*$`,
  String.raw`^\s*(?!(?:${STATEMENTS})\b)(?:[\w:<>,*&[\]]+ +)+[*&]*(?:\w+::)*(${NAME})\(`,
  String.raw`^\s*(?!(?:${STATEMENTS})\b)(${NAME})(?:<[^(]*>)?\((?:\s*$|[^;]*\)[^;=()]*\{.*\}\s*$)`,
  String.raw`^\s*(${NAME})\s*=\s*(?:async\s*)?(?:\([^)]*\)[^=]*|${NAME}\s*)=>`,
  String.raw`^(?:const|let|var|val) +(${NAME})`,
  String.raw`^(${NAME})\([^;]*\)\s*$`
].map((source) => new RegExp(source))

/** An underline stands for the heading above it. */
const HEADING_SHAPES = [/^#{1,6} +(.*)/, /^(=+|-+)\s*$/]

const MAX_LINE_CHARS = 300

const apparentNames = (text: string, isMarkdown: boolean): Array<string> =>
  typedLines(text).flatMap((line) => {
    const start = line.slice(0, MAX_LINE_CHARS)
    for (const shape of isMarkdown ? HEADING_SHAPES : DECLARATION_SHAPES) {
      const name = shape.exec(start)?.[1]
      if (name !== undefined) return [name]
    }
    return []
  })

/**
 * The names that spans seem to stop and to start declaring, judged by the look of their lines. It only decides whether a
 * file is worth parsing, so that most edits cost no parse.
 */
export const apparentChanges = (
  { text, isMarkdown }: { readonly text: string; readonly isMarkdown: boolean },
  spans: ReadonlyArray<Span>
): { readonly gone: Array<string>; readonly added: Array<string> } => {
  const before: Array<string> = []
  const after: Array<string> = []
  for (const { start, end, text: typed } of spans) {
    // A span may start or end inside a line.
    const above = text.slice(Math.max(0, start - MAX_LINE_CHARS), start)
    const head = above.slice(above.lastIndexOf("\n") + 1)
    const tail = text[end - 1] === "\n" ? "" : (/.*/.exec(text.slice(end, end + MAX_LINE_CHARS))?.[0] ?? "")
    for (const name of apparentNames(head + text.slice(start, end) + tail, isMarkdown)) before.push(name)
    for (const name of apparentNames(head + typed + tail, isMarkdown)) after.push(name)
  }
  return { gone: surplus(before, after, String), added: surplus(after, before, String) }
}

const listed = ({ symbols }: Outline): Array<CodeSymbol> => symbols.filter(({ local }) => !local)

/** The outermost of the symbols that `before` has and `after` lacks. */
export const removedSymbols = (before: Outline, after: Outline): Array<CodeSymbol> => {
  // Of several with one name, those that kept their signatures are not the ones that went.
  const exactly = ({ name, signature }: CodeSymbol): string => `${name}\0${signature}`
  const changed = surplus(listed(before), listed(after), exactly)
  const arrived = surplus(listed(after), listed(before), exactly)
  const gone = new Set<CodeSymbol | undefined>(surplus(changed, arrived, ({ name }) => name))
  return changed.filter((symbol) => gone.has(symbol) && !gone.has(symbol.parent))
}

/** Symbols with one key cannot both be meant. Decorators tell accessors, overloads and conditional items apart. */
const conflictKey = ({ lines, language }: Outline, symbol: CodeSymbol): string | undefined => {
  const { name, kind, signature, decorators, parent, indent, secondary } = symbol
  const mayRepeat =
    ["namespace", "module", "interface", "variable", "section", "macro"].includes(kind) ||
    /(?:^|\.)(?:_|init)$/.test(name)
  if (secondary || mayRepeat || signature.includes("partial ")) return undefined
  const marks = decorators
    .map(({ start, end }) => lines.text.slice(start, end))
    .filter((mark) => /cfg|etter\b|deleter|register|overload/.test(mark))
  const form =
    isCallable(symbol) && language?.overloading
      ? signature.replace(/\s+/g, "")
      : /\b(?:[gs]et|static)\s|self\./.exec(signature)?.[0]
  const isPrototype = lines.text[symbol.code.end - 1] === ";" && symbol.body === undefined
  const role = isCallable(symbol) ? `callable ${isPrototype}` : kind
  return [name, role, indent, form, parent?.signature, ...marks].join("\0")
}

const duplicatesIn = (outline: Outline): Array<CodeSymbol> => {
  const seen = new Set<string>()
  return outline.symbols.filter((symbol) => {
    const key = conflictKey(outline, symbol)
    return key !== undefined && seen.size === seen.add(key).size
  })
}

/** The outermost of the symbols that `after` declares twice and `before` did not. */
export const newDuplicates = (before: Outline, after: Outline): Array<CodeSymbol> => {
  const added = new Set<CodeSymbol | undefined>(surplus(duplicatesIn(after), duplicatesIn(before), ({ name }) => name))
  return after.symbols.filter((symbol) => added.has(symbol) && !added.has(symbol.parent))
}
