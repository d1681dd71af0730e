/** A `Value` is data that is to be written. It keeps what JavaScript would lose: the digits of `1.10`, and key order. */
import { type Node, parseTree } from "jsonc-parser"

export type Value =
  | { readonly kind: "string"; readonly text: string }
  /** A number, boolean or null, as JSON spells it. */
  | { readonly kind: "literal"; readonly text: string }
  | { readonly kind: "list"; readonly items: ReadonlyArray<Value> }
  | { readonly kind: "map"; readonly entries: ReadonlyArray<Entry> }

export interface Entry {
  readonly name: string
  readonly value: Value
}

const fromNode = (node: Node, json: string): Value => {
  const { type, children = [], offset, length } = node
  if (type === "string") return { kind: "string", text: String(node.value) }
  if (type === "array") return { kind: "list", items: children.map((child) => fromNode(child, json)) }
  if (type !== "object") return { kind: "literal", text: json.slice(offset, offset + length) }
  const entries = children.flatMap(({ children: [key, value] = [] }) =>
    key && value ? { name: String(key.value), value: fromNode(value, json) } : []
  )
  if (new Set(entries.map(({ name }) => name)).size < entries.length) throw new SyntaxError("A key stands twice")
  return { kind: "map", entries }
}

/** The value that a JSON text spells. It throws a `SyntaxError` if there is none. */
export const parseValue = (json: string): Value => {
  JSON.parse(json)
  const root = parseTree(json)
  if (root === undefined) throw new SyntaxError("It is empty")
  return fromNode(root, json)
}

/** The members of a collection, with a list's items unnamed. A scalar has none. */
export const entriesOf = (value: Value): ReadonlyArray<Entry> => {
  if (value.kind === "list") return value.items.map((item) => ({ name: "", value: item }))
  return value.kind === "map" ? value.entries : []
}

/** Whether it is a collection with something in it. */
export const isNested = (value: Value): boolean => entriesOf(value).length > 0
