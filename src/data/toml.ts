/** TOML. A table may be spread over the file, in sections and dotted keys, so each keeps all the places that define it. */
import { type AST, ParseError, parseTOML } from "toml-eslint-parser"
import { LIMITS } from "../model/limits.ts"
import { indentAt } from "../text/indent.ts"
import { lineEnd, lineStart, nextLine, type Range } from "../text/offsets.ts"
import type { Span } from "../text/splice.ts"
import { bracketed } from "./brackets.ts"
import { type DataNode, type Format, keyError, leaf, type Member, byPosition } from "./format.ts"
import { aboveComments, insertion, lineDeletions } from "../text/layout.ts"
import { outlineToml } from "./toml-outline.ts"
import { renderPair, renderSections, renderValue } from "./toml-text.ts"
import type { Entry, Value } from "./value.ts"

/** A `key = value` by which a table gets a member. `prefix` holds the dotted names that lead to the table. */
interface Statement {
  readonly pair: AST.TOMLKeyValue
  readonly prefix: ReadonlyArray<string>
  readonly name: string
}

/** A table, or an array of tables, that is not written between brackets. */
interface Table {
  readonly kind: "map" | "list"
  /** Its name in a header, which leaves out indices. */
  readonly path: ReadonlyArray<string>
  readonly children: Map<string, Table | AST.TOMLKeyValue>
  readonly statements: Array<Statement>
  /** The sections and statements that define it or anything in it, in order. */
  readonly parts: Array<AST.TOMLTable | AST.TOMLKeyValue>
  section?: AST.TOMLTable
}

const PUNCTUATION = { comment: String.raw`#[^\r\n]*`, space: " ", padding: " " }

const newTable = (kind: Table["kind"], path: Table["path"]): Table => ({
  kind,
  path,
  children: new Map(),
  statements: [],
  parts: []
})
const namesOf = ({ keys }: AST.TOMLKey): Array<string> =>
  keys.map((key) => (key.type === "TOMLBare" ? key.name : key.value))
const rangeOf = ({ range: [start, end] }: AST.TOMLNode): Range => ({ start, end })
const sourceOf = (text: string, { range }: AST.TOMLNode): string => text.slice(...range)

const childTable = (parent: Table, name: string, kind: Table["kind"], part: Table["parts"][number]): Table => {
  const known = parent.children.get(name)
  const table =
    known && "children" in known ? known : newTable(kind, parent.kind === "list" ? parent.path : [...parent.path, name])
  parent.children.set(name, table)
  table.parts.push(part)
  return table
}

const addPair = (owner: Table, pair: AST.TOMLKeyValue): void => {
  const names = namesOf(pair.key)
  let table = owner
  for (const [depth, name] of names.entries()) {
    table.statements.push({ pair, prefix: names.slice(0, depth), name })
    if (depth === names.length - 1) table.children.set(name, pair)
    else table = childTable(table, name, "map", pair)
  }
}

const tablesOf = (body: AST.TOMLTopLevelTable["body"]): Table => {
  const root = newTable("map", [])
  for (const part of body) {
    root.parts.push(part)
    if (part.type === "TOMLKeyValue") {
      addPair(root, part)
      continue
    }
    const keys = part.resolvedKey
    let table = root
    for (const [depth, key] of keys.entries())
      table = childTable(table, String(key), typeof keys[depth + 1] === "number" ? "list" : "map", part)
    table.section = part
    for (const pair of part.body) addPair(table, pair)
  }
  return root
}

const valueMember = (text: string, name: string, value: AST.TOMLContentNode): Member => ({
  name,
  node: valueNode(text, value),
  replace: (fresh) => [{ ...rangeOf(value), text: renderValue(fresh, sourceOf(text, value)) }]
})

/** The quote of a string among siblings, for a new one to take. */
const quoteOf = (text: string, values: ReadonlyArray<AST.TOMLContentNode>): string | undefined =>
  values.map(({ range }) => text.charAt(range[0])).findLast((first) => first === "'" || first === '"')

const valueNode = (text: string, value: AST.TOMLContentNode): DataNode => {
  if (value.type === "TOMLValue") return leaf("scalar", value.value, sourceOf(text, value))
  const values = value.type === "TOMLArray" ? value.elements : value.body.map((pair) => pair.value)
  const like = quoteOf(text, values)
  if (value.type === "TOMLArray") {
    const members = values.map((item, index) => ({ ...valueMember(text, String(index), item), ...rangeOf(item) }))
    return bracketed(text, PUNCTUATION, {
      kind: "list",
      ...rangeOf(value),
      members,
      render: (entry) => renderValue(entry.value, like)
    })
  }
  const members = value.body.map((pair) => {
    const [name = "", ...inner] = namesOf(pair.key)
    const member = valueMember(text, name, pair.value)
    return { ...(inner.length === 0 ? member : dottedInBraces(name, inner, member)), ...rangeOf(pair) }
  })
  return bracketed(text, PUNCTUATION, {
    kind: "map",
    ...rangeOf(value),
    members,
    render: (entry) => renderPair([], entry, " = ", like)
  })
}

/** A dotted key between braces. Its value can be replaced, but the tables on the way to it have no place of their own. */
const dottedInBraces = (name: string, inner: ReadonlyArray<string>, last: Member): Member => {
  const refuse = (): never => {
    throw keyError(`${name} is made by a dotted key between braces.`, "Set the whole inline table with json.")
  }
  const [next = "", ...rest] = inner
  const member = rest.length === 0 ? { ...last, name: next } : dottedInBraces(next, rest, last)
  return { name, node: { kind: "map", members: [member], insert: refuse, remove: refuse }, replace: refuse }
}

/** New sections after all that defines a table. */
const sectionsAfter = (text: string, { parts }: Table, sections: ReadonlyArray<string>): Span => {
  const last = parts.at(-1)
  const typed = sections.join("\n\n")
  if (last === undefined) return { ...insertion(text.length, `${typed}\n`), wholeLines: true, order: 1 }
  // The statements that follow a dotted key would fall into the new section, so it goes after all of them.
  const owner = last.type === "TOMLKeyValue" ? last.parent : last
  const end = owner.type === "TOMLTopLevelTable" ? owner.body.findLast(({ type }) => type === "TOMLKeyValue") : owner
  return { ...insertion(lineEnd(text, (end ?? last).range[1]), `\n\n${typed}`), order: 1 }
}

const insertStatements = (text: string, table: Table, entries: ReadonlyArray<Entry>): Array<Span> => {
  const { statements, section, path, parts } = table
  const [first] = statements
  if (first) {
    const values = statements.map(({ pair }) => pair.value)
    const like = quoteOf(text, values)
    const names = statements.map(({ name }) => name)
    return [...byPosition(names, entries)].map(([place, added]) => {
      const { pair, prefix } = statements[place - 1] ?? first
      const between = text.slice(pair.key.range[1], pair.value.range[0])
      const indent = indentAt(text, pair.range[0])
      const lines = added
        .map((entry) => indent + renderPair(prefix, entry, between === "=" ? between : " = ", like))
        .join("\n")
      return place === 0
        ? insertion(aboveComments(text, pair.range[0], /^#/), `${lines}\n`)
        : insertion(lineEnd(text, pair.range[1]), `\n${lines}`)
    })
  }
  const lines = entries.map((entry) => renderPair([], entry)).join("\n")
  if (section) return [insertion(lineEnd(text, section.range[1]), `\n${lines}`)]
  if (path.length > 0)
    return [
      { ...sectionsAfter(text, table, [renderSections(path, { kind: "map", entries: [] }) + `\n${lines}`]), order: 0 }
    ]
  if (parts[0]) return [insertion(aboveComments(text, parts[0].range[0], /^#/), `${lines}\n\n`)]
  return [{ ...insertion(text.length, `${lines}\n`), wholeLines: true }]
}

/** A new map is a section of its own, unless the table's other members are all written on their lines. */
const insertInTable = (text: string, table: Table, entries: ReadonlyArray<Entry>): Array<Span> => {
  const { kind, path, statements, parts, section } = table
  const hasInlineTables = statements.some(({ pair }) => pair.value.type === "TOMLInlineTable")
  const hasSections = parts.some((part) => part.type === "TOMLTable" && part !== section)
  const takesSections = path.length === 0 || (hasSections && !hasInlineTables)
  const sections: Array<string> = []
  const inline = entries.filter(({ name, value }) => {
    const typed =
      kind === "list"
        ? renderSections(path, { kind, items: [value] })
        : takesSections
          ? renderSections([...path, name], value)
          : undefined
    if (typed === undefined && kind === "list") throw keyError("This is a list of tables.", "Send an object as json.")
    if (typed !== undefined) sections.push(typed)
    return typed === undefined
  })
  return [
    ...(inline.length > 0 ? insertStatements(text, table, inline) : []),
    ...(sections.length > 0 ? [sectionsAfter(text, table, sections)] : [])
  ]
}

/** A section goes with one of the blank lines around it. */
const withSpacing = (text: string, { start, end }: Range): Range => {
  const above = lineStart(text, Math.max(0, lineStart(text, start) - 1))
  if (above < lineStart(text, start) && text.slice(above, start).trim() === "") return { start: above, end }
  const below = nextLine(text, end)
  return { start, end: below < text.length && text.slice(below, nextLine(text, below)).trim() === "" ? below : end }
}

const partRange = (text: string, part: Table["parts"][number]): Range =>
  part.type === "TOMLTable" ? withSpacing(text, rangeOf(part)) : rangeOf(part)

const removeFromTable = (text: string, table: Table, gone: ReadonlySet<Member>): Array<Span> => {
  const { children, statements, section, path } = table
  const names = new Set([...gone].map(({ name }) => name))
  const ranges = [...children].flatMap(([name, child]) =>
    names.has(name) ? ("children" in child ? child.parts : [child]).map((part) => partRange(text, part)) : []
  )
  // Where only sections remain in it, a table needs no header, and the root no blank line after its statements.
  const last = statements.at(-1)
  if (last && children.size > names.size && statements.every(({ name }) => names.has(name))) {
    const { end } = withSpacing(text, { start: 0, end: last.pair.range[1] })
    if (path.length === 0) ranges.push({ start: last.pair.range[0], end })
    if (
      section &&
      !text.slice(section.range[0], statements[0]?.pair.range[0]).includes("#") &&
      section.kind === "standard"
    ) {
      ranges.push(withSpacing(text, { start: section.range[0], end: section.key.range[1] }))
    }
  }
  return lineDeletions(text, ranges)
}

const replaceTable = (text: string, parent: Table, name: string, table: Table, value: Value): Array<Span> => {
  const [first, ...others] = table.parts
  const { prefix } = parent.statements.find(({ pair }) => pair === first) ?? {}
  const typed = prefix
    ? renderPair(prefix, { name, value })
    : renderSections(table.path, parent.kind === "list" ? { kind: "list", items: [value] } : value)
  if (first === undefined || typed === undefined) {
    throw keyError(
      `${table.path.join(".")} is a table with sections of its own.`,
      "Send an object as json, or unset it in a batch before."
    )
  }
  const rest = others.map((part) => partRange(text, part))
  return [{ ...rangeOf(first), text: typed }, ...lineDeletions(text, rest)]
}

const tableNode = (text: string, table: Table): DataNode => ({
  kind: table.kind,
  members: [...table.children].map(([name, child]) =>
    "children" in child
      ? { name, node: tableNode(text, child), replace: (value) => replaceTable(text, table, name, child, value) }
      : valueMember(text, name, child.value)
  ),
  insert: (entries) => insertInTable(text, table, entries),
  remove: (gone) => removeFromTable(text, table, gone)
})

export const toml: Format = {
  name: "TOML",
  extension: "toml",
  maxBytes: LIMITS.yamlTomlBytes,
  maxValues: LIMITS.yamlTomlValues,
  outline: outlineToml,
  parse: (text) => {
    try {
      return [tableNode(text, tablesOf(parseTOML(text, { tomlVersion: "1.1" }).body[0].body))]
    } catch (error) {
      throw error instanceof ParseError ? new SyntaxError(`${error.message} at line ${error.lineNumber}`) : error
    }
  }
}
