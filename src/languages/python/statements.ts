/** Edits one Python import statement so that it imports other things, keeping its layout and comments. */
import { groupBy } from "../../model/group.ts"
import type { Lines } from "../../text/lines.ts"
import { type ListStyle, removeBareMembers, removeMembers } from "../../text/lists.ts"
import { lineEnd, lineStart, type Range } from "../../text/offsets.ts"
import type { Span } from "../../text/splice.ts"
import type { ImportItem, ImportStatement } from "./syntax.ts"

/** `from module import name as alias`. With an empty module it is a plain `import`. */
export interface Wanted {
  readonly module: string
  readonly name: string
  readonly alias: string | undefined
  /** The item that it takes the place of. */
  readonly item?: ImportItem
}

export const LIST_STYLE: ListStyle = { comment: "#[^\\r\\n]*", space: " " }

export const itemText = ({ name, alias }: Pick<Wanted, "name" | "alias">): string =>
  alias === undefined ? name : `${name} as ${alias}`

export const statementsFor = (module: string, group: ReadonlyArray<Wanted>): Array<string> =>
  module === ""
    ? group.map((wanted) => `import ${itemText(wanted)}`)
    : [`from ${module} import ${group.map(itemText).join(", ")}`]

/** What stands before and after a range on its lines. */
const marginsOf = (text: string, { start, end }: Range): { readonly left: string; readonly right: string } => ({
  left: text.slice(lineStart(text, start), start),
  right: text.slice(end, lineEnd(text, end))
})

/** The comment by which a statement's first line speaks to a linter or type checker, with the space before it. */
export const directiveOf = (text: string, { start }: Range): string =>
  /\s*#.*\b(?:noqa|type:|pylint:|pyright:).*/.exec(text.slice(start, lineEnd(text, start)))?.[0] ?? ""

/** At least one item stays. */
export const removals = (
  text: string,
  { start, end, items }: ImportStatement,
  gone: ReadonlySet<ImportItem>
): Array<Span> =>
  text[end - 1] === ")"
    ? removeMembers(text, LIST_STYLE, { start: text.indexOf("(", start), end, members: items }, gone)
    : removeBareMembers(items, gone)

const respelling = (wanted: Wanted): Array<Span> => {
  const { item, name, alias } = wanted
  if (item === undefined || (item.name === name && item.alias === alias)) return []
  return item.alias === alias
    ? [{ start: item.start, end: item.nameEnd, text: name }]
    : [{ start: item.start, end: item.end, text: itemText(wanted) }]
}

/**
 * `wanted` is all that the statement is to import, and is not empty. What is new, or of another module than the rest,
 * goes to statements of its own below this one.
 */
export const editStatement = (lines: Lines, statement: ImportStatement, wanted: ReadonlyArray<Wanted>): Array<Span> => {
  const { text } = lines
  const { start, end, from, items } = statement
  const inPlace = wanted.filter(({ item, module }) => item !== undefined && (module === "") === (from === undefined))
  const module = (inPlace.find((one) => one.module === from?.name) ?? inPlace[0])?.module
  const kept = inPlace.filter((one) => one.module === module)
  const leaving = wanted.filter((one) => !kept.includes(one))

  const { left, right } = marginsOf(text, statement)
  const standsAlone = left.trim() === "" && /^\s*(?:#.*)?$/.test(right)
  const separator = standsAlone ? lines.endingNear(lines.indexAt(start)) + left : "; "
  // A linter's directive was about every item, and a comment on an item's own line goes where the item goes.
  const directive = directiveOf(text, statement)
  const commentOf = ({ item }: Wanted): string => {
    const margins = item && marginsOf(text, item)
    return margins?.left.trim() === "" ? (/^\s*,?(\s*#.*)/.exec(margins.right)?.[1] ?? "") : ""
  }
  const added = [...groupBy(leaving, (one) => one.module)].flatMap(([name, group]) => {
    const comment = standsAlone ? directive + group.map(commentOf).join("") : ""
    return statementsFor(name, group).map((code) => code + comment)
  })
  const below = standsAlone ? end + right.length : end
  if (module === undefined) {
    const keepsComment = directive === "" || !right.includes("#")
    return [{ start, end: keepsComment ? end : below, text: added.join(separator) }]
  }
  return [
    ...(from && from.name !== module ? [{ start: from.start, end: from.end, text: module }] : []),
    ...kept.flatMap(respelling),
    ...removals(text, statement, new Set(items.filter((item) => !kept.some((one) => one.item === item)))),
    ...(added.length > 0 ? [{ start: below, end: below, text: separator + added.join(separator) }] : [])
  ]
}
