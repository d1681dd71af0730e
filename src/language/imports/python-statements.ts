/** Edits one Python import statement so that it imports other things, keeping its layout and comments. */
import { groupBy } from "../../model/group.ts"
import type { Lines } from "../../text/lines.ts"
import type { Span } from "../../text/splice.ts"
import type { ImportedName, PythonImport } from "./python-imports.ts"

/** `from module import name as alias`. With an empty module it is a plain `import`. */
export interface Wanted {
  readonly module: string
  readonly name: string
  readonly alias: string | undefined
  /** The item that it takes the place of. */
  readonly item?: ImportedName
}

const itemText = ({ name, alias }: Wanted): string => (alias === undefined ? name : `${name} as ${alias}`)

const statementsFor = (module: string, group: ReadonlyArray<Wanted>): Array<string> =>
  module === ""
    ? group.map((wanted) => `import ${itemText(wanted)}`)
    : [`from ${module} import ${group.map(itemText).join(", ")}`]

/** What stands before and after a range on its lines. */
const marginsOf = (lines: Lines, start: number, end: number): { readonly left: string; readonly right: string } => {
  const last = lines.indexAt(end - 1)
  return {
    left: lines.text.slice(lines.start(lines.indexAt(start)), start),
    right: lines.at(last).slice(end - lines.start(last))
  }
}

const removals = (lines: Lines, { start, end, names }: PythonImport, gone: ReadonlySet<ImportedName>): Array<Span> => {
  const hasOwnLines = names.every((item) => {
    const { left, right } = marginsOf(lines, item.start, item.end)
    return left.trim() === "" && /^\s*,?\s*(?:#.*)?$/.test(right)
  })
  const isBracketed = lines.text[end - 1] === ")"
  const hasComments = lines.text.slice(start, end).includes("#")
  const lastKept = names.findLastIndex((item) => !gone.has(item))
  return names.flatMap((item, at) => {
    if (!gone.has(item)) return []
    const line = lines.indexAt(item.start)
    if (hasOwnLines && isBracketed) return { start: lines.start(line), end: lines.start(line + 1), text: "" }
    const comma = /^[ \t]*,?/.exec(lines.text.slice(item.end, end))?.[0] ?? ""
    if (hasComments) return { start: item.start, end: item.end + comma.length, text: "" }
    return at < lastKept
      ? { start: item.start, end: names[at + 1]?.start ?? item.end, text: "" }
      : { start: names[at - 1]?.end ?? item.start, end: item.end, text: "" }
  })
}

/** Items whose module is another than the rest's go to statements of their own, below this one. */
export const editStatement = (lines: Lines, statement: PythonImport, wanted: ReadonlyArray<Wanted>): Array<Span> => {
  const { start, end, from } = statement
  const inPlace = wanted.filter(({ item, module }) => item !== undefined && (module === "") === (from === undefined))
  const module = (inPlace.find((one) => one.module === from?.name) ?? inPlace[0])?.module
  const kept = inPlace.filter((one) => one.module === module)
  const leaving = wanted.filter((one) => !kept.includes(one))

  const { left, right } = marginsOf(lines, start, end)
  const standsAlone = left.trim() === "" && /^\s*(?:#.*)?$/.test(right)
  const separator = standsAlone ? lines.endingNear(lines.indexAt(start)) + left : "; "
  // A linter's directive was about every item, and a comment on an item's own line goes where the item goes.
  const directive = /\s*#.*\b(?:noqa|type:|pylint:|pyright:).*/.exec(lines.at(lines.indexAt(start)))?.[0] ?? ""
  const commentOf = ({ item }: Wanted): string =>
    item &&
    lines.indexAt(item.start) > lines.indexAt(start) &&
    marginsOf(lines, item.start, item.end).left.trim() === ""
      ? (/^\s*,?(\s*#.*)/.exec(marginsOf(lines, item.start, item.end).right)?.[1] ?? "")
      : ""
  const added = [...groupBy(leaving, (one) => one.module)].flatMap(([name, group]) => {
    const comment = standsAlone ? directive + group.map(commentOf).join("") : ""
    return statementsFor(name, group).map((text) => text + comment)
  })
  const lineEnd = standsAlone ? end + right.length : end
  if (module === undefined) {
    const keepsComment = directive === "" || !right.includes("#")
    return [{ start, end: keepsComment ? end : lineEnd, text: added.join(separator) }]
  }

  return [
    ...(from && from.name !== module ? [{ start: from.start, end: from.end, text: module }] : []),
    ...kept.flatMap((one): Array<Span> => {
      const { item, name, alias } = one
      if (item === undefined || (item.name === name && item.alias === alias)) return []
      return item.alias === alias
        ? [{ start: item.start, end: item.nameEnd, text: name }]
        : [{ start: item.start, end: item.end, text: itemText(one) }]
    }),
    ...removals(lines, statement, new Set(leaving.flatMap(({ item }) => item ?? []))),
    ...(added.length > 0 ? [{ start: lineEnd, end: lineEnd, text: separator + added.join(separator) }] : [])
  ]
}
