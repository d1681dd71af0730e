/** Adds and removes members between brackets, where commas separate them: all of JSON, and inline YAML and TOML. */
import { indentAt } from "../text/indent.ts"
import type { Range } from "../text/offsets.ts"
import type { Span } from "../text/splice.ts"
import { type DataNode, type Member, byPosition } from "./format.ts"
import { insertion } from "../text/layout.ts"
import { insertMembers, type ListStyle, removeMembers } from "../text/lists.ts"
import type { Entry } from "./value.ts"

/** A format's comments, and how its file spaces things. */
export interface Punctuation extends ListStyle {
  /** What stands just inside the braces of a map that was empty. */
  readonly padding: string
  /** One level of indent, if an empty map that gains a member is spread over lines. */
  readonly unit?: string | undefined
}

/** A collection with its brackets, and each member from its key to the end of its value. */
export interface Bracketed extends Range {
  readonly kind: "map" | "list"
  readonly members: ReadonlyArray<Member & Range>
  /** One member as text. `indent` is that of its own line, and nothing if it shares one. */
  readonly render: (entry: Entry, indent: string | undefined) => string
}

const intoEmpty = (
  text: string,
  punctuation: Punctuation,
  collection: Bracketed,
  entries: ReadonlyArray<Entry>
): Span => {
  const { kind, start, end, render } = collection
  const inner = text.slice(start + 1, end - 1)
  const indent = indentAt(text, start)
  const isSpread = inner.includes("\n")
  const staysInline = kind === "list" && entries.every(({ value }) => value.kind !== "map")
  const at = start + 1 + inner.trimEnd().length
  if (isSpread || (punctuation.unit !== undefined && !staysInline)) {
    const deeper = indent + (punctuation.unit ?? "  ")
    const lines = entries.map((entry) => `\n${deeper}${render(entry, deeper)}`).join(",")
    return isSpread ? insertion(at, lines) : { start: at, end: end - 1, text: `${lines}\n${indent}` }
  }
  const padding = kind === "map" ? punctuation.padding : ""
  const members = entries.map((entry) => render(entry, undefined)).join(`,${punctuation.space}`)
  return { start: at, end: end - 1, text: padding + members + padding }
}

const insert = (
  text: string,
  punctuation: Punctuation,
  collection: Bracketed,
  entries: ReadonlyArray<Entry>
): Array<Span> => {
  const { kind, members, render } = collection
  if (members.length === 0) return [intoEmpty(text, punctuation, collection, entries)]
  const names = members.map(({ name }) => (kind === "map" ? name : ""))
  return insertMembers(text, punctuation, members, byPosition(names, entries), render)
}

export const bracketed = (text: string, punctuation: Punctuation, collection: Bracketed): DataNode => ({
  kind: collection.kind,
  members: collection.members,
  insert: (entries) => insert(text, punctuation, collection, entries),
  remove: (gone) => removeMembers(text, punctuation, collection, gone)
})
