/** Adds and removes members between brackets, where commas separate them: all of JSON, and inline YAML and TOML. */
import { indentAt } from "../text/indent.ts"
import { lineEnd, lineStart, type Range } from "../text/offsets.ts"
import type { Span } from "../text/splice.ts"
import { type DataNode, type Member, byPosition } from "./format.ts"
import { aboveComments, deletions, indentBefore, insertion } from "./layout.ts"
import type { Entry } from "./value.ts"

/** A format's comments, and how its file spaces things. */
export interface Punctuation {
  /** The source of a pattern for one comment. */
  readonly comment: string
  /** What follows a comma on one line. */
  readonly space: string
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

/** Where a sticky `pattern` ends if it matches at `at`. */
const endOf = (pattern: string, text: string, at: number): number | undefined => {
  const sticky = new RegExp(pattern, "y")
  sticky.lastIndex = at
  return sticky.test(text) ? sticky.lastIndex : undefined
}

const commaAfter = (text: string, { comment }: Punctuation, { end }: Range): number | undefined => {
  const at = endOf(`(?:\\s|${comment})*`, text, end) ?? end
  return text[at] === "," ? at : undefined
}

/** The end of the line after a member, if only its comma and comments stand there. */
const restOfLine = (text: string, { comment }: Punctuation, { end }: Range): number | undefined => {
  const at = endOf(`(?:[ \\t,]|${comment})*`, text, end) ?? end
  return /[\r\n]/.test(text.charAt(at)) ? at : undefined
}

const endsLine = (text: string, { end }: Range): boolean => endOf("[ \\t]*,[ \\t]*\\r?\\n", text, end) !== undefined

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
  const [first, second] = members
  if (first === undefined) return [intoEmpty(text, punctuation, collection, entries)]
  const between = second && text.slice(first.end, second.start)
  const space = between && /^,[ \t]*$/.test(between) ? between.slice(1) : punctuation.space
  const names = members.map(({ name }) => (kind === "map" ? name : ""))
  return [...byPosition(names, entries)].flatMap(([place, added]) => {
    const neighbour = members[place - 1] ?? first
    const indent = indentBefore(text, neighbour.start)
    const gap = indent === undefined ? space : `\n${indent}`
    const typed = added.map((entry) => render(entry, indent)).join(`,${gap}`)
    if (place === 0 && indent === undefined) return insertion(first.start, `${typed},${gap}`)
    if (place === 0) {
      return insertion(
        aboveComments(text, first.start, new RegExp(`^(?:${punctuation.comment})`)),
        `${indent}${typed},\n`
      )
    }
    // A comment at the end of the neighbour's line stays with the neighbour.
    const end = indent === undefined ? undefined : restOfLine(text, punctuation, neighbour)
    const comma = commaAfter(text, punctuation, neighbour)
    if (end === undefined || (comma !== undefined && comma > end)) return insertion(neighbour.end, `,${gap}${typed}`)
    return comma === undefined
      ? [insertion(neighbour.end, ","), insertion(end, gap + typed)]
      : insertion(end, `${gap}${typed},`)
  })
}

/** Takes members out of any list in brackets, each with its comma, and with its line if it has one to itself. */
export const removeMembers = <M>(
  text: string,
  punctuation: Punctuation,
  collection: Range & { readonly members: ReadonlyArray<M & Range> },
  gone: ReadonlySet<M>
): Array<Span> => {
  const { members, start, end } = collection
  const lastKept = members.findLast((member) => !gone.has(member))
  const commaOf = (member: Range | undefined): Array<Range> => {
    const at = member && commaAfter(text, punctuation, member)
    return at === undefined ? [] : [{ start: at, end: at + 1 }]
  }
  const ranges = members.flatMap((member, index): Array<Range> => {
    if (!gone.has(member)) return []
    const comma = commaOf(member)
    const rest = indentBefore(text, member.start) === undefined ? undefined : restOfLine(text, punctuation, member)
    if (rest !== undefined) {
      return [{ start: lineEnd(text, lineStart(text, lineStart(text, member.start) - 1)), end: rest }, ...comma]
    }
    if (lastKept && lastKept.start > member.start && !endsLine(text, member)) {
      return [member, ...comma.map((range) => ({ ...range, end: endOf("[ \\t]*", text, range.end) ?? range.end }))]
    }
    let from = member.start
    while (/[ \t]/.test(text.charAt(from - 1))) from--
    // The line before may end in a comment, which must not swallow the closing bracket.
    const previous = commaOf(members[index - 1])[0]
    if (previous && text.slice(previous.end, from).trim() === "") from = previous.end
    return [{ start: from, end: member.end }, ...comma]
  })
  const last = members.at(-1)
  if (last && gone.has(last) && commaOf(last).length === 0) ranges.push(...commaOf(lastKept))
  const spans = deletions(ranges)
  const left = [...spans, { start: end - 1 }].map((span, at) => text.slice(spans[at - 1]?.end ?? start + 1, span.start))
  return left.join("").trim() === "" ? [{ start: start + 1, end: end - 1, text: "" }] : spans
}

export const bracketed = (text: string, punctuation: Punctuation, collection: Bracketed): DataNode => ({
  kind: collection.kind,
  members: collection.members,
  insert: (entries) => insert(text, punctuation, collection, entries),
  remove: (gone) => removeMembers(text, punctuation, collection, gone)
})
