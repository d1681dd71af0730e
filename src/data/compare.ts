/** Compares data, to show that an edit changed the keys that it was asked to and no other. */
import { groupBy } from "../model/group.ts"
import type { DataNode, Member } from "./format.ts"
import { type Entry, entriesOf, type Value } from "./value.ts"

/** All that is to happen to a document, by the nodes of the tree as it was. */
export interface Intent {
  readonly replaced: Map<Member, Value>
  readonly added: Map<DataNode, ReadonlyArray<Entry>>
  readonly removed: Set<Member>
}

type Expected = { readonly name: string; readonly holds: (node: DataNode) => boolean; readonly mayVanish?: boolean }

const hasMembers = (node: DataNode, expected: ReadonlyArray<Expected>): boolean => {
  if (node.kind === "list") {
    return (
      node.members.length === expected.length && node.members.every((member, at) => expected[at]?.holds(member.node))
    )
  }
  const left = groupBy(node.members, ({ name }) => name)
  const allThere = expected.every(({ name, holds, mayVanish }) => {
    const found = left.get(name)?.shift()
    return found ? holds(found.node) : mayVanish
  })
  return allThere && [...left.values()].every((nodes) => nodes.length === 0)
}

const expectEntry = ({ name, value }: Entry): Expected => ({ name, holds: (node) => holdsValue(node, value) })

const holdsValue = (node: DataNode, value: Value): boolean => {
  if (value.kind === "string") return node.kind === "scalar" && node.value === value.text
  if (value.kind === "literal") return node.kind === "scalar" && node.value === JSON.parse(value.text)
  return node.kind === value.kind && hasMembers(node, entriesOf(value).map(expectEntry))
}

/** Whether writing `value` would change nothing for any reader: its digits and the order of its keys count too. */
export const spellsValue = (node: DataNode, value: Value): boolean => {
  if (value.kind === "string") return holdsValue(node, value) && !node.isYaml11Boolean
  if (value.kind === "literal")
    return typeof node.value === "number" ? node.source === value.text : holdsValue(node, value)
  const entries = entriesOf(value)
  const isSpelt = ({ name, value: inner }: Entry, at: number): boolean => {
    const member = node.members[at]
    return member !== undefined && (node.kind === "list" || member.name === name) && spellsValue(member.node, inner)
  }
  return node.kind === value.kind && node.members.length === entries.length && entries.every(isSpelt)
}

const sameScalar = (a: unknown, b: unknown): boolean =>
  typeof a === "object" && a !== null ? JSON.stringify(a) === JSON.stringify(b) : Object.is(a, b)

/** In TOML, a table that has no header of its own goes with its last member. */
const isEmptied = (node: DataNode, intent: Intent): boolean =>
  node.members.length > 0 &&
  !intent.added.has(node) &&
  node.members.every((member) => intent.removed.has(member) || isEmptied(member.node, intent))

/** Whether `after` is `before` with all of `intent` done, and nothing else. */
export const isAsIntended = (before: DataNode, after: DataNode, intent: Intent): boolean => {
  if (before.kind !== after.kind) return false
  if (before.kind === "scalar" || before.kind === "alias") return sameScalar(before.value, after.value)
  const kept = before.members
    .filter((member) => !intent.removed.has(member))
    .map((member): Expected => {
      const { name, node } = member
      const value = intent.replaced.get(member)
      if (value) return expectEntry({ name, value })
      return {
        name,
        holds: (found) => isAsIntended(node, found, intent),
        mayVanish: intent.removed.size > 0 && isEmptied(node, intent)
      }
    })
  return hasMembers(after, [...kept, ...(intent.added.get(before) ?? []).map(expectEntry)])
}
