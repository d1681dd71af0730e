/** A `Value` is data that is to be written. It keeps what JavaScript would lose: the digits of `1.10`, and key order. */
import { type Node, parseTree, visit } from "jsonc-parser"
import { sumOf } from "../model/group.ts"
import { LIMITS } from "../model/limits.ts"

/** The name that stands for a new item at the end of a list. */
export const APPEND = "-"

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

/** The value that a JSON text spells. It throws a `SyntaxError` if there is none, and a `RangeError` if it is too large. */
export const parseValue = (json: string): Value => {
  let count = 0
  const onValue = (): void => {
    if (++count > LIMITS.jsonValues) throw new RangeError(`It holds more than ${LIMITS.jsonValues} values`)
  }
  visit(json, { onLiteralValue: onValue, onArrayBegin: onValue, onObjectBegin: onValue })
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

/** How many values it is made of, itself included. */
export const sizeOf = (value: Value): number => 1 + sumOf(entriesOf(value), (entry) => sizeOf(entry.value))

/** Whether it is a collection with something in it. */
export const isNested = (value: Value): boolean => entriesOf(value).length > 0
