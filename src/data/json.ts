/** JSON, with comments and trailing commas too. */
import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser"
import { LIMITS } from "../model/limits.ts"
import type { Steps } from "../model/steps.ts"
import { indentAt } from "../text/indent.ts"
import type { Range } from "../text/offsets.ts"
import { bracketed, type Punctuation } from "./brackets.ts"
import { type DataNode, emptyFile, type Format, leaf, type Member } from "./format.ts"
import { indentBefore } from "../text/layout.ts"
import { BracketOutline, type OutlineReader, TOKENS_PER_STEP } from "./outline.ts"
import { entriesOf, type Entry, isNested, type Value } from "./value.ts"

interface Style extends Punctuation {
  /** What stands between a key and its value. */
  readonly colon: string
}

/** A new list of scalars stays on one line up to this length. */
const INLINE_LENGTH = 60

const styleOf = (text: string, root: Pick<Node, "type" | "offset" | "children">): Style => {
  const [first] = root.children ?? []
  const [key, value] = (root.type === "object" ? first : first?.children?.[0])?.children ?? []
  const between = key && value ? text.slice(key.offset + key.length, value.offset) : ": "
  const colon = /^ *: ?$/.test(between) ? between : ": "
  const space = colon === ":" ? "" : " "
  const unit = first ? indentBefore(text, first.offset) : "  "
  const padding = unit !== undefined || text[root.offset + 1] === " " ? space : ""
  return { comment: String.raw`//[^\r\n]*|/\*[^]*?\*/`, colon, space, padding, unit }
}

/** A value as text. `indent` is that of its line, and nothing keeps it on one line. */
const render = (value: Value, indent: string | undefined, style: Style, spread: boolean = false): string => {
  if (value.kind === "string") return JSON.stringify(value.text)
  if (value.kind === "literal") return value.text
  const entries = entriesOf(value)
  const [open, close] = value.kind === "map" ? "{}" : "[]"
  const typed = (at: string | undefined): Array<string> =>
    entries.map((entry) => renderEntry(value.kind, entry, at, style))
  const padding = value.kind === "map" && entries.length > 0 ? style.padding : ""
  if (indent !== undefined && style.unit !== undefined && entries.length > 0) {
    const deeper = indent + style.unit
    const lines = typed(deeper)
    const isShort = !entries.some((entry) => isNested(entry.value)) && lines.join(", ").length <= INLINE_LENGTH
    if (spread || value.kind === "map" || !isShort)
      return `${open}\n${deeper}${lines.join(`,\n${deeper}`)}\n${indent}${close}`
  }
  return `${open}${padding}${typed(undefined).join(`,${style.space}`)}${padding}${close}`
}

const renderEntry = (kind: "map" | "list", { name, value }: Entry, indent: string | undefined, style: Style): string =>
  (kind === "map" ? JSON.stringify(name) + style.colon : "") + render(value, indent, style)

const nodeOf = (text: string, node: Node, style: Style): DataNode => {
  if (node.type !== "object" && node.type !== "array") {
    return leaf("scalar", node.value, text.slice(node.offset, node.offset + node.length))
  }
  const kind = node.type === "object" ? "map" : "list"
  const members = (node.children ?? []).map((child, index): Member & Range => {
    const [key, value = child] = kind === "map" ? (child.children ?? []) : []
    const start = value.offset
    const end = start + value.length
    const replace = (fresh: Value) => {
      const wasSpread = text.slice(start, end).includes("\n")
      const isInline = !wasSpread && (Boolean(value.children?.length) || indentBefore(text, child.offset) === undefined)
      return [{ start, end, text: render(fresh, isInline ? undefined : indentAt(text, start), style, wasSpread) }]
    }
    return {
      name: String(key ? key.value : index),
      node: nodeOf(text, value, style),
      start: child.offset,
      end,
      replace
    }
  })
  const range = { start: node.offset, end: node.offset + node.length }
  return bracketed(text, style, {
    kind,
    ...range,
    members,
    render: (entry, indent) => renderEntry(kind, entry, indent, style)
  })
}

function* outline(text: string, reader: OutlineReader): Steps<void> {
  const scanner = createScanner(text, true)
  const brackets = new BracketOutline(reader)
  reader.openDocument(0)
  for (let count = 1; scanner.getPosition() < text.length; count++) {
    if (count % TOKENS_PER_STEP === 0) yield undefined
    scanner.scan()
    const start = scanner.getTokenOffset()
    const first = text.charAt(start)
    if (first === '"' && brackets.expectsKey) brackets.member(start, [scanner.getTokenValue()])
    else {
      brackets.token(start, first)
      if (first === '"') reader.string({ start: start + 1, end: scanner.getPosition() - 1 })
    }
  }
  reader.close()
}

export const json: Format = {
  name: "JSON",
  extension: "jsonc",
  maxBytes: LIMITS.fileBytes,
  maxValues: LIMITS.jsonValues,
  outline,
  parse: (text) => {
    const errors: Array<ParseError> = []
    const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
    const [error] = errors
    if (error) {
      const line = text.slice(0, error.offset).split("\n").length
      throw new SyntaxError(`${printParseErrorCode(error.error)} at line ${line}`)
    }
    const style = styleOf(text, root ?? { type: "object", offset: 0 })
    return [
      root ? nodeOf(text, root, style) : emptyFile(text, (entries) => render({ kind: "map", entries }, "", style))
    ]
  }
}
