/** Changes to YAML's block collections, where lines and indents separate the members. */
import { lineEnd, lineStart, nextLine, type Range } from "../text/offsets.ts"
import type { Span } from "../text/splice.ts"
import { type Member, byPosition } from "./format.ts"
import { aboveComments, deletions, indentBefore, insertion, lineDeletions } from "../text/layout.ts"
import { type Entry, isNested, type Value } from "./value.ts"
import { renderAfterIndicator, renderBlockEntry, renderBlockString, renderInline, type YamlStyle } from "./yaml-text.ts"

/** A member of a block collection, from its key or dash to the end of its value. */
export interface YamlMember extends Range {
  readonly parent: "map" | "list"
  /** The offset just after its colon or dash. */
  readonly indicator: number
  /** Where its value starts, after any anchor or tag. */
  readonly valueStart: number
  readonly form: "blank" | "scalar" | "brackets" | "blockScalar" | "block"
}

export const columnOf = (text: string, at: number): number => at - lineStart(text, at)

/** The quote of a value that starts at `at`, if it has one. */
export const quoteAt = (text: string, at: number): string | undefined => /["']/.exec(text.charAt(at))?.[0]

/** The quote that the values of all `strings` have. */
export const sharedQuote = (text: string, strings: ReadonlyArray<YamlMember>): string | undefined => {
  const quotes = new Set(strings.map(({ valueStart }) => quoteAt(text, valueStart)))
  return quotes.size === 1 ? [...quotes][0] : undefined
}

/** A comment on the line of the colon or dash stays there, as do an anchor and a tag. */
export const replaceInBlock = (text: string, slot: YamlMember, value: Value, style: YamlStyle): Array<Span> => {
  const { parent, indicator, valueStart, end, form } = slot
  if (form === "brackets" || (form === "scalar" && !isNested(value))) {
    return [{ start: valueStart, end, text: renderInline(value, style, false, quoteAt(text, valueStart)) }]
  }
  const column = columnOf(text, slot.start)
  const firstLineEnd = lineEnd(text, indicator)
  const bodyIndent = form === "blockScalar" ? /\n( +)\S/.exec(text.slice(valueStart, end))?.[1] : undefined
  const block =
    bodyIndent && value.kind === "string" && renderBlockString(value.text, bodyIndent, text.charAt(valueStart))
  const typed = block ? ` ${block}` : renderAfterIndicator(parent, value, column, style)
  const [head = ""] = typed.split("\n", 1)
  const startsHere = form !== "blank" && valueStart < firstLineEnd
  const upToValue = text.slice(indicator, startsHere ? valueStart : firstLineEnd)
  const start = indicator + (/^(?:[ \t]+[&!]\S*)*/.exec(upToValue)?.[0].length ?? 0)
  const header = form === "blockScalar" ? /^\S*/.exec(text.slice(valueStart, firstLineEnd))?.[0] : undefined
  const headEnd = !startsHere ? start : header ? valueStart + header.length : end
  const body = { start: lineEnd(text, headEnd), end: lineEnd(text, Math.max(headEnd, end)) }
  return [
    { start, end: headEnd, text: head },
    { ...body, text: typed.slice(head.length) }
  ]
}

/** The end of a member's last line, and of the comments after it that are indented as its content is. */
const endWithComments = (text: string, { start, end }: Range): number => {
  const deeper = new RegExp(`^ {${columnOf(text, start) + 1},}#`)
  let at = lineEnd(text, end)
  while (at < text.length && deeper.test(text.slice(nextLine(text, at), lineEnd(text, nextLine(text, at))))) {
    at = lineEnd(text, nextLine(text, at))
  }
  return at
}

export const insertInBlock = (
  text: string,
  slots: ReadonlyArray<YamlMember & Member>,
  entries: ReadonlyArray<Entry>,
  style: YamlStyle
): Array<Span> => {
  const [first] = slots
  if (first === undefined) return []
  const column = columnOf(text, first.start)
  const indent = " ".repeat(column)
  const strings = slots.filter(({ form, node }) => form === "scalar" && typeof node.value === "string")
  const quote = sharedQuote(text, strings)
  const names = slots.map(({ name }) => (first.parent === "map" ? name : ""))
  return [...byPosition(names, entries)].map(([place, added]) => {
    const typed = added.map((entry) => renderBlockEntry(first.parent, entry, column, style, quote)).join(`\n${indent}`)
    const previous = slots[place - 1]
    if (previous) return insertion(endWithComments(text, previous), `\n${indent}${typed}`)
    if (indentBefore(text, first.start) === undefined) return insertion(first.start, `${typed}\n${indent}`)
    return insertion(aboveComments(text, first.start, /^#/), `${indent}${typed}\n`)
  })
}

/** Removes members, of which at least one stays. */
export const removeFromBlock = (
  text: string,
  slots: ReadonlyArray<YamlMember & Member>,
  gone: ReadonlySet<Member>
): Array<Span> => {
  const [first] = slots
  const removed = slots.filter((slot) => gone.has(slot))
  const ranges = lineDeletions(text, removed)
  if (first === undefined || !gone.has(first) || indentBefore(text, first.start) !== undefined) return ranges
  // The first member follows a dash, so the next line moves up to take its place.
  const [leading, ...others] = ranges
  const indent = /^ */.exec(text.slice(leading?.end))?.[0] ?? ""
  return deletions([{ start: first.start, end: (leading?.end ?? first.end) + indent.length }, ...others])
}
