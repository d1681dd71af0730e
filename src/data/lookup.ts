/** Follows a key through a document, and refuses the paths and values that would change more than was asked. */
import { groupBy } from "../model/group.ts"
import { nearestName, quoted } from "../model/names.ts"
import type { Survey } from "./excerpt.ts"
import { type DataNode, KeyError, keyError, type Member } from "./format.ts"
import type { Value } from "./value.ts"

/** How far a key leads. */
export interface Reached {
  /** The members on the path, from the root. */
  readonly members: ReadonlyArray<Member>
  /** The collection that holds the last of them, and the value that the path ends in. */
  readonly parent: DataNode
  readonly node: DataNode
  /** The names that exist, and those that do not. */
  readonly path: ReadonlyArray<string>
  readonly missing: ReadonlyArray<string>
  /** What the file has there, if `node` is from an excerpt. */
  readonly survey: Survey | undefined
}

export const keyText = (key: ReadonlyArray<string>): string => `[${key.map(quoted).join(", ")}]`

const indexes = new WeakMap<DataNode, Map<string, Array<Member>>>()

const membersNamed = (node: DataNode, name: string): ReadonlyArray<Member> => {
  const index = indexes.get(node) ?? groupBy(node.members, (member) => member.name)
  indexes.set(node, index)
  return index.get(name) ?? []
}

/** The items of a list have other indices in an excerpt. */
const nameIn = (node: DataNode, survey: Survey | undefined, name: string): string =>
  survey && node.kind === "list" ? String(survey.kept.get(name)) : name

/** Whether the parser finds those members in an excerpt that were kept for it. */
export const agreesWith = (node: DataNode, survey: Survey): boolean =>
  new Set(node.members.map(({ name }) => name)).size === survey.kept.size &&
  [...survey.kept.keys()].every((name) => {
    const [member, twin] = membersNamed(node, nameIn(node, survey, name))
    const inner = survey.children.get(name)
    return member !== undefined && (twin !== undefined || inner === undefined || agreesWith(member.node, inner))
  })

export const follow = (root: DataNode, key: ReadonlyArray<string>, ofRoot: Survey | undefined): Reached => {
  let survey = ofRoot
  const members: Array<Member> = []
  let parent = root
  let node = root
  for (const name of key) {
    const [member, twin] = membersNamed(node, nameIn(node, survey, name))
    if (twin) throw keyError(`${keyText(key.slice(0, members.length + 1))} stands twice in the file.`, "Use replace.")
    if (member === undefined) break
    members.push(member)
    parent = node
    node = member.node
    survey = survey?.children.get(name)
  }
  return { members, parent, node, survey, path: key.slice(0, members.length), missing: key.slice(members.length) }
}

const sharedWithin = (node: DataNode): string | undefined =>
  node.sharedAs ?? node.members.map((member) => sharedWithin(member.node)).find((name) => name !== undefined)

/** Refuses a change to a value that YAML's aliases repeat elsewhere. */
export const requireUnshared = ({ members, node, missing }: Reached): void => {
  const anchor =
    members.map((member) => member.node.sharedAs).find(Boolean) ?? (missing.length === 0 && sharedWithin(node))
  if (!anchor) return
  throw keyError(
    `This would also change every place that says *${anchor}.`,
    "If that is meant, edit the line with replace."
  )
}

/** Refuses a path that ends in something that cannot hold the next name. */
export const requireCollection = ({ path: names, node, missing }: Reached): void => {
  const [name] = missing
  const path = names.length === 0 ? "The file's value" : keyText(names)
  if (name === undefined || node.isBlank) return
  if (node.kind === "alias" || (missing.length > 1 && node.inherited?.(name))) {
    const source =
      node.kind === "alias"
        ? `${path} is the YAML alias *${String(node.value)}`
        : `${quoted(name)} comes from << in ${path}`
    throw keyError(
      `${source}, so its keys stand elsewhere.`,
      "Set all of its value with json, or edit the anchor with replace."
    )
  }
  if (node.kind === "scalar")
    throw keyError(`${path} is a single value, so it has no ${quoted(name)}.`, "Set all of it with json.")
}

export const keyNotFound = ({ path, node, survey, missing: [name = ""] }: Reached): KeyError => {
  const names = survey?.names ?? node.members.map((member) => member.name)
  const nearest = node.kind === "map" ? nearestName(name, names) : undefined
  const known =
    names.length === 0
      ? "It is empty."
      : `Its keys: ${names.slice(0, 20).map(quoted).join(", ")}${names.length > 20 ? ", …" : ""}.`
  const indices = `It is a list of ${survey?.length ?? names.length}: a name is an index from 0, and "-" adds at the end.`
  return new KeyError({
    code: "KEY_NOT_FOUND",
    message: `There is no ${quoted(name)} in ${path.length === 0 ? "the file" : keyText(path)}.`,
    hint:
      nearest !== undefined ? `Did you mean ${keyText([...path, nearest])}?` : node.kind === "list" ? indices : known
  })
}

const YAML_11_BOOLEAN = /^(?:true|false|yes|no|on|off)$/i
const SPELLINGS = new Map([
  ["boolean", /^(?:true|false)$/i],
  ["number", /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i]
])

/** Refuses a string that spells the boolean or number which it would replace, since either could be meant. */
export const requireClearType = (old: DataNode | undefined, value: Value): void => {
  if (old?.kind !== "scalar" || value.kind !== "string") return
  const type = old.isYaml11Boolean ? "boolean" : typeof old.value
  const spelling = old.isYaml11Boolean ? YAML_11_BOOLEAN : SPELLINGS.get(type)
  if (!spelling?.test(value.text)) return
  const literal = type === "boolean" ? String(/^(?:true|yes|on)$/i.test(value.text)) : value.text
  throw keyError(
    `The key holds a ${type}, but value is always a string.`,
    `Send json: ${JSON.stringify(literal)} for the ${type}, or json: ${JSON.stringify(JSON.stringify(value.text))} for the string.`
  )
}
