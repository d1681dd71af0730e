/** YAML: from the parser's nodes to a tree of places. */
import {
  type Document,
  isAlias,
  isMap,
  isPair,
  isScalar,
  isSeq,
  type ParsedNode,
  parseAllDocuments,
  visit,
  type YAMLMap,
  type YAMLSeq
} from "yaml"
import { LIMITS } from "../model/limits.ts"
import { lineEnd, type Range } from "../text/offsets.ts"
import type { Span } from "../text/splice.ts"
import { bracketed } from "./brackets.ts"
import { type DataNode, emptyFile, type Format, leaf, type Member } from "./format.ts"
import { indentBefore, lineDeletions } from "../text/layout.ts"
import type { Value } from "./value.ts"
import {
  columnOf,
  insertInBlock,
  quoteAt,
  removeFromBlock,
  replaceInBlock,
  sharedQuote,
  type YamlMember
} from "./yaml-block.ts"
import { outlineYaml } from "./yaml-outline.ts"
import { renderBlockEntry, renderInline, renderInlineEntry, type YamlStyle } from "./yaml-text.ts"

type Collection = YAMLMap.Parsed | YAMLSeq.Parsed

interface Context {
  readonly text: string
  readonly document: Document.Parsed
  readonly style: YamlStyle
  /** The anchors that an alias refers to. */
  readonly shared: ReadonlySet<string>
}

const YAML_11_BOOLEAN = /^(?:yes|no|on|off)$/i
const TAG_OF_NO_STRING = /^tag:yaml\.org,2002:(?!str$)/

/** Where a node's own text ends. The parser's end of a block takes in the blank lines and comments after it. */
const endOf = (text: string, node: ParsedNode): number => {
  const [start, end] = node.range
  const last = (isMap(node) || isSeq(node)) && !node.flow ? node.items.at(-1) : undefined
  const inner = isPair<ParsedNode, ParsedNode | null>(last) ? (last.value ?? last.key) : last
  if (inner) return endOf(text, inner)
  if (!isScalar(node) || !node.type?.startsWith("BLOCK")) return end
  const own = text.slice(start, end)
  const keepsBlankLines = /^[|>]\d?\+/.test(own)
  return keepsBlankLines ? start + own.replace(/\r?\n$/, "").length : lineEnd(text, start + own.trimEnd().length)
}

const formOf = (node: ParsedNode | null): YamlMember["form"] => {
  if (node === null || node.range[0] === node.range[1]) return "blank"
  if (isMap(node) || isSeq(node)) return node.flow ? "brackets" : "block"
  return isScalar(node) && node.type?.startsWith("BLOCK") ? "blockScalar" : "scalar"
}

const LAYOUT_TOKENS = new Set(["space", "newline", "comment", "comma"])

/** Each member of a collection with its place. */
const membersOf = (
  text: string,
  collection: Collection
): Array<YamlMember & { name: string; value: ParsedNode | null }> => {
  const parent = isMap(collection) ? "map" : "list"
  const token = collection.srcToken
  const dashes =
    token?.type === "block-seq"
      ? token.items.flatMap(({ start }) => start.filter(({ type }) => type === "seq-item-ind"))
      : []
  return collection.items.map((item, index) => {
    const pair = isPair<ParsedNode, ParsedNode | null>(item) ? item : undefined
    const value = isPair<ParsedNode, ParsedNode | null>(item) ? item.value : item
    const opening = pair?.srcToken?.start.find(({ type }) => !LAYOUT_TOKENS.has(type)) ?? dashes[index]
    const start = opening?.offset ?? pair?.key.range[0] ?? value?.range[0] ?? 0
    const colon = pair?.srcToken?.sep?.find(({ type }) => type === "map-value-ind")
    const indicator = pair ? (colon ? colon.offset + 1 : pair.key.range[1]) : start + 1
    const form = formOf(value)
    const end = value && form !== "blank" ? endOf(text, value) : indicator
    const name = !pair ? String(index) : isScalar(pair.key) ? pair.key.source : text.slice(start, pair.key.range[1])
    return {
      parent,
      name,
      value,
      start,
      end,
      indicator,
      valueStart: form === "blank" ? indicator : (value?.range[0] ?? end),
      form
    }
  })
}

/** The member that a map takes from the maps that its `<<` names. */
const inheritedFrom = (
  context: Context,
  map: unknown,
  name: string,
  seen: Set<unknown> = new Set()
): DataNode | undefined => {
  const merged = isMap(map) ? map.get("<<", true) : undefined
  for (const source of isSeq(merged) ? merged.items : [merged]) {
    const base = isAlias(source) ? source.resolve(context.document) : source
    if (!isMap(base) || seen.has(base)) continue
    const own: unknown = base.get(name, true)
    const found =
      own === undefined
        ? inheritedFrom(context, base, name, seen.add(base))
        : leaf("scalar", isScalar(own) ? own.value : undefined)
    if (found) return found
  }
  return undefined
}

const bracketsNode = (context: Context, collection: Collection): DataNode => {
  const { text, style } = context
  const kind = isMap(collection) ? "map" : "list"
  const slots = membersOf(text, collection)
  const members = slots.map(({ name, value, start, end, valueStart, form }): Member & Range => ({
    name,
    start,
    end,
    node: nodeOf(context, value),
    replace: (fresh) => {
      const typed = renderInline(fresh, style, true, quoteAt(text, valueStart))
      return [
        { start: valueStart, end, text: form !== "blank" ? typed : text[end - 1] === ":" ? ` ${typed}` : `: ${typed}` }
      ]
    }
  }))
  const quote = sharedQuote(
    text,
    slots.filter(({ value }) => isScalar(value) && typeof value.value === "string")
  )
  const [start, end] = collection.range
  const punctuation = { comment: String.raw`#[^\r\n]*`, space: " ", padding: "" }
  return bracketed(text, punctuation, {
    kind,
    start,
    end,
    members,
    render: (entry) => renderInlineEntry(kind, entry, style, quote)
  })
}

const blockNode = (context: Context, collection: Collection, replace: Member["replace"] | undefined): DataNode => {
  const { text, style } = context
  const kind = isMap(collection) ? "map" : "list"
  const members = membersOf(text, collection).map((slot) => {
    const replaceMember = (fresh: Value): Array<Span> => replaceInBlock(text, slot, fresh, style)
    return { ...slot, node: nodeOf(context, slot.value, replaceMember), replace: replaceMember }
  })
  const empty: Value = kind === "map" ? { kind, entries: [] } : { kind, items: [] }
  // A block cannot be empty, so one that loses all its members becomes a pair of brackets.
  const emptied = (): ReadonlyArray<Span> => {
    const lines = lineDeletions(text, members)
    const followsDash = members.some(({ start }) => indentBefore(text, start) === undefined)
    // Only the change to the key's own line is taken, so that the comment lines among the members stay.
    if (replace) return followsDash ? replace(empty) : [...replace(empty).slice(0, 1), ...lines]
    const [first, ...rest] = lines
    return first
      ? [{ ...first, text: renderInline(empty, style, false) + (text.endsWith("\n") ? "\n" : "") }, ...rest]
      : []
  }
  return {
    kind,
    members,
    insert: (entries) => insertInBlock(text, members, entries, style),
    remove: (gone) => (gone.size === members.length ? emptied() : removeFromBlock(text, members, gone))
  }
}

const nodeOf = (context: Context, node: ParsedNode | null, replace?: Member["replace"]): DataNode => {
  if (isAlias(node)) return leaf("alias", node.source)
  const sharedAs = node?.anchor !== undefined && context.shared.has(node.anchor) ? node.anchor : undefined
  if (node === null || isScalar(node)) {
    const isYaml11Boolean = node?.type === "PLAIN" && YAML_11_BOOLEAN.test(node.source)
    // This parser reads `!!float x` as the string "x", where others fail. With the tag, it equals no value that was set.
    const isMistagged = typeof node?.value === "string" && TAG_OF_NO_STRING.test(node.tag ?? "")
    return {
      ...leaf("scalar", isMistagged ? `${node.tag} ${node.source}` : node ? node.value : null, node?.source),
      sharedAs,
      isYaml11Boolean,
      isBlank: formOf(node) === "blank"
    }
  }
  const collection = node.flow ? bracketsNode(context, node) : blockNode(context, node, replace)
  return { ...collection, sharedAs, inherited: (name) => inheritedFrom(context, node, name) }
}

const contextOf = (text: string, document: Document.Parsed): Context => {
  const shared = new Set<string>()
  const indents = new Map<string, number>()
  let singles = 0
  const column = (node: unknown): number =>
    columnOf(text, isScalar(node) || isMap(node) || isSeq(node) ? (node.range?.[0] ?? 0) : 0)
  visit(document, {
    Alias: (_, { source }) => void shared.add(source),
    Scalar: (_, { type }) => void (singles += Number(type === "QUOTE_SINGLE") - Number(type === "QUOTE_DOUBLE")),
    Pair: (_, { key, value }) => {
      const kind = isMap(value) ? "map" : "list"
      if ((isMap(value) || isSeq(value)) && !value.flow && !indents.has(kind))
        indents.set(kind, column(value) - column(key))
    }
  })
  const mapIndent = Math.max(1, indents.get("map") ?? 2)
  const style = { mapIndent, listIndent: Math.max(0, indents.get("list") ?? mapIndent), quote: singles > 0 ? "'" : '"' }
  return { text, document, style, shared }
}

/** The text of a block scalar whose value ends in a line break, if the file ends with it and has none there. */
const unendedBlock = (text: string): string | undefined => {
  const document = text.endsWith("\n") ? undefined : parseAllDocuments(text, { logLevel: "silent" }).at(-1)
  let block: string | undefined
  visit(document ?? null, {
    Scalar: (_, { type, range, source }) => {
      if (type?.startsWith("BLOCK") && range?.[1] === text.length && source?.endsWith("\n")) block = source
    }
  })
  return block
}

const DEFAULT_STYLE: YamlStyle = { mapIndent: 2, listIndent: 2, quote: '"' }

export const yaml: Format = {
  name: "YAML",
  extension: "yaml",
  maxBytes: LIMITS.yamlTomlBytes,
  maxValues: LIMITS.yamlTomlValues,
  outline: outlineYaml,
  // PyYAML and libyaml give such a block no last line break, although this parser does.
  needsFinalNewline: (before, after) => {
    const block = unendedBlock(after)
    return block !== undefined && block !== unendedBlock(before)
  },
  parse: (text) => {
    const documents = [...parseAllDocuments(text, { keepSourceTokens: true, logLevel: "silent", uniqueKeys: false })]
    const [error] = documents.flatMap(({ errors }) => errors)
    if (error) throw new SyntaxError(error.message.split(":\n")[0])
    const filled = documents.filter(({ contents }) => formOf(contents) !== "blank")
    return filled.length === 0
      ? [
          emptyFile(text, (entries) =>
            entries.map((entry) => renderBlockEntry("map", entry, 0, DEFAULT_STYLE)).join("\n")
          )
        ]
      : filled.map((document) => nodeOf(contextOf(text, document), document.contents))
  }
}
