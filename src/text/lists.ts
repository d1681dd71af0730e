/** The one editor of lists that commas separate: in data, imports, parameters and arguments. New lines end in "\n". */
import { aboveComments, deletions, indentBefore, insertion } from "./layout.ts"
import { lineEnd, lineStart, type Range } from "./offsets.ts"
import type { Span } from "./splice.ts"

/** A language's comments, and how its file spaces a list. */
export interface ListStyle {
  /** The source of a pattern for one comment. */
  readonly comment: string
  /** What follows a comma on one line. */
  readonly space: string
}

/** Where a sticky `pattern` ends if it matches at `at`. */
const endOf = (pattern: string, text: string, at: number): number | undefined => {
  const sticky = new RegExp(pattern, "y")
  sticky.lastIndex = at
  return sticky.test(text) ? sticky.lastIndex : undefined
}

const commaAfter = (text: string, { comment }: ListStyle, { end }: Range): number | undefined => {
  const at = endOf(`(?:\\s|${comment})*`, text, end) ?? end
  return text[at] === "," ? at : undefined
}

/** The end of the line after a member, if only its comma and comments stand there. */
const restOfLine = (text: string, { comment }: ListStyle, { end }: Range): number | undefined => {
  const at = endOf(`(?:[ \\t,]|${comment})*`, text, end) ?? end
  return /[\r\n]/.test(text.charAt(at)) ? at : undefined
}

const endsLine = (text: string, { end }: Range): boolean => endOf("[ \\t]*,[ \\t]*\\r?\\n", text, end) !== undefined

/**
 * Adds to a list that has members. `places` gives the new ones by how many of `members` go before them, and `render`
 * is given the indent of a member that gets a line to itself.
 */
export const insertMembers = <A>(
  text: string,
  style: ListStyle,
  members: ReadonlyArray<Range>,
  places: ReadonlyMap<number, ReadonlyArray<A>>,
  render: (added: A, indent: string | undefined) => string
): Array<Span> => {
  const [first, second] = members
  if (first === undefined) return []
  const between = second && text.slice(first.end, second.start)
  const space = between && /^,[ \t]*$/.test(between) ? between.slice(1) : style.space
  const sharesLine = second !== undefined && !text.slice(first.end, members.at(-1)?.start).includes("\n")
  return [...places].flatMap(([place, added]) => {
    const neighbour = members[place - 1] ?? first
    const indent = sharesLine ? undefined : indentBefore(text, neighbour.start)
    const gap = indent === undefined ? space : `\n${indent}`
    const typed = added.map((entry) => render(entry, indent)).join(`,${gap}`)
    if (place === 0 && indent === undefined) return insertion(first.start, `${typed},${gap}`)
    if (place === 0) {
      return insertion(aboveComments(text, first.start, new RegExp(`^(?:${style.comment})`)), `${indent}${typed},\n`)
    }
    // A comment at the end of the neighbour's line stays with the neighbour.
    const end = indent === undefined ? undefined : restOfLine(text, style, neighbour)
    const comma = commaAfter(text, style, neighbour)
    if (end === undefined || (comma !== undefined && comma > end)) return insertion(neighbour.end, `,${gap}${typed}`)
    return comma === undefined
      ? [insertion(neighbour.end, ","), insertion(end, gap + typed)]
      : insertion(end, `${gap}${typed},`)
  })
}

/** Takes members out of any list in brackets, each with its comma, and with its line if it has one to itself. */
export const removeMembers = <M>(
  text: string,
  style: ListStyle,
  collection: Range & { readonly members: ReadonlyArray<M & Range> },
  gone: ReadonlySet<M>
): Array<Span> => {
  const { members, start, end } = collection
  const lastKept = members.findLast((member) => !gone.has(member))
  const commaOf = (member: Range | undefined): Array<Range> => {
    const at = member && commaAfter(text, style, member)
    return at === undefined ? [] : [{ start: at, end: at + 1 }]
  }
  const ranges = members.flatMap((member, index): Array<Range> => {
    if (!gone.has(member)) return []
    const comma = commaOf(member)
    const rest = indentBefore(text, member.start) === undefined ? undefined : restOfLine(text, style, member)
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

/** Takes members out of a list without brackets, of which at least one stays. */
export const removeBareMembers = <M extends Range>(members: ReadonlyArray<M>, gone: ReadonlySet<M>): Array<Span> => {
  const lastKept = members.findLastIndex((member) => !gone.has(member))
  return members.flatMap((member, at) => {
    if (!gone.has(member)) return []
    return at < lastKept
      ? { start: member.start, end: members[at + 1]?.start ?? member.end, text: "" }
      : { start: members[at - 1]?.end ?? member.start, end: member.end, text: "" }
  })
}
