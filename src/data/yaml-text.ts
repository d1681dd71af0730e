/** Values as YAML text that versions 1.1 and 1.2 read alike. */
import * as Result from "effect/Result"
import { parse } from "yaml"
import { unicodeEscape } from "../text/display/invisibles.ts"
import { entriesOf, type Entry, isNested, type Value } from "./value.ts"

export interface YamlStyle {
  /** The indent of a map, and of a list's dashes, from their key. */
  readonly mapIndent: number
  readonly listIndent: number
  /** The quote for a string that needs one. */
  readonly quote: string
}

/** Characters that only a double-quoted string can hold, as escapes. */
const UNPRINTABLE = /[^\t\n -~\u00a0-\u2027\u202a-\ufefe\uff00-\ufffd\u{10000}-\u{10ffff}]/u

const readsAsItself = (text: string, version: "1.1" | "1.2"): boolean =>
  Result.getOrUndefined(Result.try((): unknown => parse(text, { version, logLevel: "silent" }))) === text

const mayBePlain = (text: string, inBrackets: boolean): boolean =>
  !/[\n\t]|^[-?:](?: |$)|^(?:=|<<)$|^[,[\]{}#&*!|>'"%@`]|: |:$| #/.test(text) &&
  !(inBrackets && /[,[\]{}:?]/.test(text)) &&
  readsAsItself(text, "1.1") &&
  readsAsItself(text, "1.2")

/** A string on one line: in `quote` if that is given and can hold it, else plain if it can be. */
const renderString = (text: string, style: YamlStyle, inBrackets: boolean, quote?: string): string => {
  const isPrintable = !UNPRINTABLE.test(text) && !text.includes("\n")
  if (quote === undefined && isPrintable && mayBePlain(text, inBrackets)) return text
  if ((quote ?? style.quote) === "'" && isPrintable) return `'${text.replaceAll("'", "''")}'`
  return JSON.stringify(text).replace(new RegExp(UNPRINTABLE, "gu"), unicodeEscape)
}

/** A string as a block scalar whose lines have `indent`; nothing if a block cannot hold it as it is. */
export const renderBlockString = (text: string, indent: string, indicator: string = "|"): string | undefined => {
  const body = text.replace(/\n$/, "")
  if (UNPRINTABLE.test(text) || /^\s|\n\s*$/.test(body) || body === "") return undefined
  const lines = body.split("\n").map((line) => (line === "" ? "" : indent + line))
  return `${lines.length > 1 ? "|" : indicator}${body === text ? "-" : ""}\n${lines.join("\n")}`
}

/** YAML 1.1 reads `1e-4` as a string: its exponents need a point before them, and a sign. */
const renderLiteral = (text: string): string => {
  const [, whole, fraction = ".0", sign = "+", exponent] = /^(-?\d+)(\.\d+)?e([-+])?(\d+)$/i.exec(text) ?? []
  return whole === undefined ? text : `${whole}${fraction}e${sign}${exponent}`
}

/** A value on one line, with collections in brackets. */
export const renderInline = (value: Value, style: YamlStyle, inBrackets: boolean, quote?: string): string => {
  if (value.kind === "string") return renderString(value.text, style, inBrackets, quote)
  if (value.kind === "literal") return renderLiteral(value.text)
  const members = entriesOf(value).map((entry) => renderInlineEntry(value.kind, entry, style))
  return value.kind === "map" ? `{${members.join(", ")}}` : `[${members.join(", ")}]`
}

export const renderInlineEntry = (kind: "map" | "list", entry: Entry, style: YamlStyle, quote?: string): string =>
  (kind === "map" ? `${renderString(entry.name, style, true)}: ` : "") + renderInline(entry.value, style, true, quote)

/** What follows the colon or dash of a member of a block `parent`, whose members stand at `column`. */
export const renderAfterIndicator = (
  parent: "map" | "list",
  value: Value,
  column: number,
  style: YamlStyle,
  quote?: string
): string => {
  const step = parent === "list" ? 2 : value.kind === "list" ? style.listIndent : style.mapIndent
  const indent = " ".repeat(column + step)
  if ((value.kind === "map" || value.kind === "list") && isNested(value)) {
    const members = entriesOf(value).map((entry) => renderBlockEntry(value.kind, entry, column + step, style))
    return (parent === "list" ? " " : `\n${indent}`) + members.join(`\n${indent}`)
  }
  const block = value.kind === "string" && value.text.includes("\n") ? renderBlockString(value.text, indent) : undefined
  return ` ${block ?? renderInline(value, style, false, quote)}`
}

export const renderBlockEntry = (
  kind: "map" | "list",
  entry: Entry,
  column: number,
  style: YamlStyle,
  quote?: string
): string =>
  (kind === "map" ? `${renderString(entry.name, style, false)}:` : "-") +
  renderAfterIndicator(kind, entry.value, column, style, quote)
