/** The commas between the members of an enum, a struct or a literal, and the semicolon after an enum's last constant. */
import type { Span } from "../../text/splice.ts"
import { membersOf } from "./spacing.ts"
import type { Body, CodeSymbol, Outline } from "./symbol.ts"

export type Separator = "," | ";" | ""

/** What ends a symbol as one item of a list. A statement's own semicolon is no separator. */
export const separatorOf = ({ lines, language }: Outline, { code, kind }: CodeSymbol): Separator => {
  const last = language?.blocks === "brackets" ? lines.text[code.end - 1] : undefined
  return last === "," || (last === ";" && kind === "member" && language?.enumsHaveMembers) ? last : ""
}

/** Code, up to a comment that ends the line. */
const CODE = /^(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|(?!\/\/|\/\*.*\*\/\s*$).)*/

const codeOf = (line: string): string => CODE.exec(line)?.[0].trimEnd() ?? ""

/** A comment line, or a line that opens a block, needs no separator. */
const lacksSeparator = (code: string): boolean => !/^\s*(?:\*.*)?$|(?:[,;([{]|\*\/)$|[,;] +\/\/ /.test(code)

const withoutSeparator = (typed: ReadonlyArray<string>): ReadonlyArray<string> => {
  const last = typed.at(-1) ?? ""
  const code = codeOf(last)
  return typed.with(-1, code.replace(/[,;]$/, "") + last.slice(code.length))
}

/** Ends typed lines with a separator, unless they have one. */
export const withSeparator = (typed: ReadonlyArray<string>, separator: Separator): ReadonlyArray<string> => {
  const last = typed.at(-1) ?? ""
  const code = codeOf(last)
  if (separator === "" || !lacksSeparator(code)) return typed
  return typed.with(-1, code + separator + last.slice(code.length))
}

/** The span takes in the character before the separator, so that two edits which both add it count once. */
const separatorSpan = ({ lines }: Outline, start: number, end: number, separator: Separator): Span => ({
  start: start - 1,
  end,
  text: lines.text.charAt(start - 1) + separator
})

const setSeparator = (outline: Outline, symbol: CodeSymbol, separator: Separator): Span =>
  separatorSpan(outline, symbol.code.end - separatorOf(outline, symbol).length, symbol.code.end, separator)

export interface Separated {
  /** The typed lines, ended as their place needs. */
  readonly lines: ReadonlyArray<string>
  /** What ends the item above them. */
  readonly spans: ReadonlyArray<Span>
}

const isLiteral = ({ lines }: Outline, { kind, code }: CodeSymbol): boolean => {
  const opening = codeOf(lines.at(lines.indexAt(code.start)))
  return kind === "variable" && /[{[]$/.test(opening) && !/\bclass\b|=>|\bfunction\b/.test(opening)
}

const isListItem = (outline: Outline, symbol: CodeSymbol): boolean =>
  separatorOf(outline, symbol) !== "" ||
  (outline.lines.text[symbol.code.end - 1] !== ";" &&
    ((symbol.kind === "member" && !/\bcase\b/.test(symbol.signature)) ||
      (symbol.parent !== undefined && isLiteral(outline, symbol.parent)) ||
      membersOf(outline, symbol.parent).some((sibling) => separatorOf(outline, sibling) === ",")))

/** A constant starts with its name, where any other member starts with a keyword, a type or the enum's name. */
const isConstant = (typed: ReadonlyArray<string>, enumName: string): boolean => {
  const first = typed.find((line) => !/^\s*(?:[@*]|\/[/*]|$)/.test(line)) ?? ""
  const name = /^\s*([\p{L}\p{N}_$]+)\s*(?:[({,;]|$)/u.exec(codeOf(first))?.[1]
  return name !== undefined && !["static", "init", "constructor", enumName.split(".").at(-1)].includes(name)
}

export interface Position {
  /** The new member comes directly after the old one. */
  readonly isNext: boolean
  /** It comes after the old one, and the batch puts nothing after it. */
  readonly isLast: boolean
}

/** For a member that is put beside another. */
export const separateBeside = (
  outline: Outline,
  beside: CodeSymbol | undefined,
  typed: ReadonlyArray<string>,
  { isNext, isLast }: Position
): Separated => {
  const { language } = outline
  if (beside === undefined || language === undefined) return { lines: typed, spans: [] }
  const separator = separatorOf(outline, beside)
  const ending = (text: Separator): Array<Span> =>
    isNext && separator !== text ? [setSeparator(outline, beside, text)] : []
  const own = isLast ? separator : ","
  if (!language.enumsHaveMembers) {
    return isListItem(outline, beside)
      ? { lines: withSeparator(typed, own), spans: ending(",") }
      : { lines: typed, spans: [] }
  }
  if (beside.kind !== "member") return { lines: typed, spans: [] }
  if (!isConstant(typed, beside.parent?.name ?? "")) {
    const isLastConstant = membersOf(outline, beside.parent).findLast(({ kind }) => kind === "member") === beside
    return { lines: typed, spans: isLastConstant ? ending(";") : [] }
  }
  return { lines: withSeparator(own === "" ? typed : withoutSeparator(typed), own), spans: ending(",") }
}

/** For lines that are put first or last in a body, which may be that of an object or array literal. */
export const separateInside = (
  outline: Outline,
  symbol: CodeSymbol,
  body: Body,
  typed: ReadonlyArray<string>,
  side: "before" | "after"
): Separated => {
  if (!isLiteral(outline, symbol)) return { lines: typed, spans: [] }
  const code = codeOf(outline.lines.at(body.to - 1))
  if (side === "before" || !lacksSeparator(code)) return { lines: withSeparator(typed, ","), spans: [] }
  const end = outline.lines.start(body.to - 1) + code.length
  return { lines: typed, spans: [separatorSpan(outline, end, end, ",")] }
}

/** When an enum's last constant goes, its semicolon passes to the last one that stays, or to a line of its own. */
export const semicolonLeftBy = (
  outline: Outline,
  symbol: CodeSymbol,
  leaving: ReadonlyArray<CodeSymbol>
): Array<Span> => {
  if (separatorOf(outline, symbol) !== ";") return []
  const staying = membersOf(outline, symbol.parent).filter((member) => !leaving.includes(member))
  const last = staying.findLast(({ kind }) => kind === "member")
  if (last !== undefined) return [setSeparator(outline, last, ";")]
  const start = outline.lines.start(symbol.parent?.body?.from ?? symbol.from)
  return [{ start, end: start, text: `${symbol.indent};${outline.lines.endingNear(symbol.from)}` }]
}
