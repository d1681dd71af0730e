/** Where import statements go among others, and what goes with them, in any language. New lines end in "\n". */
import { groupBy } from "../model/group.ts"
import { parentOf } from "../model/plan.ts"
import { preambleEnd, preambleOf } from "../syntax/preamble.ts"
import { indentBefore, insertion, lineDeletions, deletions } from "../text/layout.ts"
import { Lines } from "../text/lines.ts"
import { insertMembers, type ListStyle } from "../text/lists.ts"
import { commonEnds, lineEnd, lineStart, nextLine, type Range } from "../text/offsets.ts"
import type { Span } from "../text/splice.ts"
import { foldersAbove } from "./paths.ts"
import { perShape, type Project } from "./project.ts"

export type Order<A> = (a: A, b: A) => number

export const byCodePoint: Order<string> = (a, b) => (a < b ? -1 : Number(a > b))

export const ignoringCase: Order<string> = (a, b) => byCodePoint(a.toLowerCase(), b.toLowerCase())

const orderOf = <A>(items: ReadonlyArray<A>, orders: ReadonlyArray<Order<A>>): Order<A> | undefined =>
  orders.find((order) => items.every((item, at) => order(items[at - 1] ?? item, item) <= 0))

/** Adds items to a statement's list: in their places if one of `orders` holds in it, and otherwise last. */
export const joinList = <A>(
  text: string,
  style: ListStyle,
  members: ReadonlyArray<A & Range>,
  added: ReadonlyArray<A & { readonly text: string }>,
  orders: ReadonlyArray<Order<A>>
): Array<Span> => {
  const order = orderOf<A>(members, orders)
  const places = groupBy(order ? added.toSorted(order) : added, (one) =>
    order ? members.filter((member) => order(member, one) <= 0).length : members.length
  )
  return insertMembers(text, style, members, places, (one) => one.text)
}

/** What a statement is sorted by. */
export interface Sortable {
  readonly specifier: string
  /** Its kind of module, such as the standard library's. Lower ones usually come first. */
  readonly section: number
}

export type NewStatement<A> = A & { readonly text: string }

/** A comment that speaks to a tool about the next line, and so stays and goes with that line. */
const ABOUT_NEXT_LINE =
  /^\s*(?:\/[/*]+|#)\s*(?:@ts-(?:ignore|expect-error)|@deno-types|\S*(?:disable-next|-ignore(?![-\w]))|noinspection)/

const withCommentsAbove = (text: string, at: number): number => {
  let start = lineStart(text, at)
  while (start > 0 && ABOUT_NEXT_LINE.test(text.slice(lineStart(text, start - 1), start)))
    start = lineStart(text, start - 1)
  return start
}

const endsItsLine = (text: string, { end }: Range): boolean =>
  /^[\s;]*(?:(?:#|\/\/).*|\/\*(?:(?!\*\/).)*\*\/\s*)?$/.test(text.slice(end, lineEnd(text, end)))

const indented = (lines: ReadonlyArray<string>, indent: string): string =>
  lines.map((line) => (line === "" ? line : indent + line)).join("\n")

/** Puts lines below a statement, with its indent. */
export const linesBelow = (text: string, statement: Range, lines: ReadonlyArray<string>): Span => {
  const indent = indentBefore(text, statement.start)
  if (indent !== undefined && endsItsLine(text, statement)) {
    return insertion(lineEnd(text, statement.end), `\n${indented(lines, indent)}`)
  }
  const code = lines.flatMap((line) => (line === "" ? [] : line.replace(/;$/, ""))).join("; ")
  return insertion(statement.end, text[statement.end - 1] === ";" ? ` ${code};` : `; ${code}`)
}

const linesAbove = (text: string, statement: Range, lines: ReadonlyArray<string>): Span => {
  const indent = indentBefore(text, statement.start)
  if (indent === undefined) return linesBelow(text, statement, lines)
  return insertion(withCommentsAbove(text, statement.start), `${indented(lines, indent)}\n`)
}

/** New statements in order, with a blank line between sections if `isSpaced`. */
export const inSections = <A extends Sortable>(
  added: ReadonlyArray<NewStatement<A>>,
  order: Order<A> | undefined,
  isSpaced: boolean
): Array<string> =>
  added
    .toSorted((a, b) => a.section - b.section || (order?.(a, b) ?? 0))
    .flatMap((one, at, all) => (isSpaced && (all[at - 1] ?? one).section !== one.section ? ["", one.text] : one.text))

export interface BlockStyle<A> {
  /** The usual ways to sort a section, the likeliest first. */
  readonly orders: ReadonlyArray<Order<A>>
  /** Whether blank lines part the sections, where the file does not show it. */
  readonly isSpaced: boolean
}

/** Adds statements to a run of others, which is not empty. Each goes among those of its section. */
export const joinBlock = <A extends Sortable>(
  text: string,
  block: ReadonlyArray<A & Range>,
  added: ReadonlyArray<NewStatement<A>>,
  { orders, isSpaced: isUsuallySpaced }: BlockStyle<A>
): Array<Span> => {
  let count = 0
  const opensGroup = ({ start }: Range, at: number): boolean =>
    /\n\s*\n/.test(text.slice(block[at - 1]?.end ?? start, start))
  const numbered = block.map((one, at) => ({ one, group: opensGroup(one, at) ? ++count : count }))
  const groups = Array.from(groupBy(numbered, ({ group }) => group).values(), (group) => group.map(({ one }) => one))
  const isMixed = (group: ReadonlyArray<A>): boolean => group.some(({ section }) => section !== group[0]?.section)
  const isSpaced = !groups.some(isMixed) && (groups.length > 1 || isUsuallySpaced)
  const ignoresSections = (group: ReadonlyArray<A>): boolean =>
    group.some(({ section }, at) => section < (group[at - 1]?.section ?? section)) &&
    orderOf(group, orders) !== undefined

  const placeOf = (
    one: A
  ): { readonly anchor: (A & Range) | undefined; readonly isAbove: boolean; readonly order?: Order<A> | undefined } => {
    const likeness = (peers: ReadonlyArray<A>): number =>
      Math.max(...peers.map(({ specifier }) => commonEnds(specifier, one.specifier).head))
    const [peers] = groups
      .map((group) => (ignoresSections(group) ? group : group.filter(({ section }) => section === one.section)))
      .filter((some) => some.length > 0)
      .sort((a, b) => likeness(b) - likeness(a))
    if (peers === undefined) {
      const earlier = block.findLast(({ section }) => section < one.section)
      return { anchor: earlier ?? block[0], isAbove: earlier === undefined, order: orders[0] }
    }
    const order = orderOf<A>(peers, orders)
    const earlier = peers.findLast((peer) => order === undefined || order(peer, one) <= 0)
    return { anchor: earlier ?? peers[0], isAbove: earlier === undefined, order }
  }

  const placed = added.map((one) => ({ one, ...placeOf(one) }))
  return [...groupBy(placed, ({ anchor, isAbove }) => `${anchor?.start} ${isAbove}`).values()].flatMap((some) => {
    const [{ anchor, isAbove, order }] = some
    if (anchor === undefined) return []
    const lines = inSections(
      some.map(({ one }) => one),
      order,
      isSpaced
    )
    const gap = isSpaced && some.every(({ one }) => one.section !== anchor.section) ? [""] : []
    return isAbove ? linesAbove(text, anchor, [...lines, ...gap]) : linesBelow(text, anchor, [...gap, ...lines])
  })
}

/**
 * A file's first imports. They go below its preamble and the comments that stand apart, such as a licence, and above
 * those that belong to its first code. `gapAbove` gives the number of blank lines that such code wants.
 */
export const firstImports = (
  file: string,
  text: string,
  { comment }: ListStyle,
  lines: ReadonlyArray<string>,
  gapAbove: (code: string) => number = () => 1
): Span => {
  const whole = new Lines(text)
  const top = preambleEnd(whole, file)
  const isHeader = preambleOf(whole, file).items.every(({ kind }) => kind === "pragma")
  const trivia = new RegExp(`[ \\t]*(?:(\\r?\\n)|(?:${comment})[ \\t]*(?:\\r?\\n)?)`, "y")
  let at = top
  let code = top
  let blanks = 0
  let isLegal = false
  trivia.lastIndex = top
  for (let part = trivia.exec(text); part; part = trivia.exec(text)) {
    const isBlank = part[1] !== undefined
    isLegal = isHeader && !isBlank && (isLegal || /copyright|licen[cs]e|DO NOT EDIT/i.test(part[0]))
    if (isLegal || (isBlank && (code !== at || blanks === 0) && code > 0 && !/\n\s*\n$/.test(text.slice(0, code)))) {
      at = trivia.lastIndex
      blanks = 0
    } else if (isBlank) blanks++
    code = trivia.lastIndex
  }
  const head = text.slice(0, at)
  const above = at === 0 || /\n\s*\n$/.test(head) ? "" : head.endsWith("\n") ? "\n" : "\n\n"
  const below = text.slice(at).trim() === "" ? 0 : Math.max(0, gapAbove(text.slice(code, code + 20)) - blanks)
  return { ...insertion(at, `${above}${lines.join("\n")}\n${"\n".repeat(below)}`), order: -1 }
}

/** Deletes whole statements, with their lines if they have them to themselves, and leaves no doubled gap. */
export const statementDeletions = (text: string, statements: ReadonlyArray<Range>): Array<Span> => {
  const withSeparator = ({ start, end }: Range): Range => ({
    start,
    end: end + (/^[ \t]*;?[ \t]*/.exec(text.slice(end, lineEnd(text, end)))?.[0].length ?? 0)
  })
  const runs = deletions(statements.map(withSeparator))
  const isAlone = (run: Range): boolean => indentBefore(text, run.start) !== undefined && endsItsLine(text, run)
  const shared = runs
    .filter((run) => !isAlone(run))
    .map(({ start, end }) => {
      const head = text.slice(lineStart(text, start), start)
      const isLast = endsItsLine(text, { start, end }) && !text.slice(start, end).trimEnd().endsWith(";")
      return { start: isLast ? start - (/[ \t;]*$/.exec(head)?.[0].length ?? 0) : start, end }
    })
  const blanksFrom = (at: number): number => {
    while (at < text.length && text.slice(at, nextLine(text, at)).trim() === "") at = nextLine(text, at)
    return at
  }
  const whole = lineDeletions(
    text,
    runs.filter(isAlone).map(({ start, end }) => ({ start: withCommentsAbove(text, start), end }))
  )
  const joined = deletions(
    whole.map((span, at) =>
      whole[at + 1]?.start === blanksFrom(span.end) ? { ...span, end: blanksFrom(span.end) } : span
    )
  )
  const tidied = joined.map(({ start, end }): Range => {
    const head = text.slice(0, start).trimEnd()
    const above = head === "" ? 0 : Math.min(start, nextLine(text, head.length))
    const below = blanksFrom(end)
    if (/^(?:\)|$)/.test(text.slice(below, below + 1))) return { start: above, end: below }
    if (head === "" || /[:(]$/.test(head)) return { start, end: below }
    return start - above > below - end ? { start, end: below } : { start: above, end }
  })
  return deletions([...shared, ...tidied])
}

const byFolder = perShape((project) =>
  groupBy([...project.files.keys()].filter((file) => project.isOwn(file)).sort(), parentOf)
)

const MAX_NEIGHBOURS = 12

/** The files whose style a file takes where it shows none: `models`, and then some of those nearest to it. */
export const neighboursOf = (
  project: Project,
  file: string,
  models: ReadonlyArray<string | undefined>,
  isAlike: (other: string) => boolean
): Array<string> => {
  const found = new Set(models.flatMap((model) => model ?? []))
  for (const folder of foldersAbove(file)) {
    for (const other of byFolder(project).get(folder) ?? []) {
      if (found.size >= MAX_NEIGHBOURS) break
      if (isAlike(other)) found.add(other)
    }
  }
  found.delete(file)
  return [...found]
}
