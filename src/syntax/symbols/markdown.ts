/** A Markdown file's symbols are its headings, each with its section. This needs no parser. */
import type { LineSpan } from "../../text/anchors/match.ts"
import { isBlank, type Lines } from "../../text/lines.ts"
import { withoutBlankEnds } from "./body.ts"
import type { CodeSymbol } from "./symbol.ts"

export interface Heading extends LineSpan {
  readonly level: number
  readonly title: string
}

const ATX = /^ {0,3}(#{1,6})(?:[ \t]+(.*))?$/
const UNDERLINE = /^ {0,3}(?:(=+)|-+)[ \t]*$/
/** A fence may open in a list item. */
const FENCE = /^(\s*(?:(?:[-*+]|\d+[.)])\s+)*)(`{3,}(?!.*`)|~{3,})/
const RAW_HTML = /^ {0,3}<(?:!--|(pre|script|style|textarea)\b)/i
/** Lists, quotes, tables and HTML, under which a line of dashes is no underline. */
const OTHER_BLOCK = /^ {0,3}(?:(?:[-*+]|\d+[.)])\s|[>|]|<\/?[a-z][\w-]*(?:[\s>]|$))/i
const RULE = /^ {0,3}([-*_])(?:\s*\1){2,}\s*$/

/** The last line of the code block, comment or front matter that starts at `first`. */
const literalBlockEnd = (lines: Lines, first: number): number | undefined => {
  const line = lines.at(first)
  const find = (from: number, closes: (line: string) => boolean): number | undefined => {
    for (let at = from; at < lines.count; at++) if (closes(lines.at(at))) return at
    return undefined
  }
  if (first === 0 && /^(?:---|\+\+\+)\s*$/.test(line) && !isBlank(lines.at(1))) {
    return find(1, (other) => other.trimEnd() === line.trimEnd())
  }
  const [, lead = "", fence] = FENCE.exec(line) ?? []
  if (fence !== undefined) {
    const closes = (other: string): boolean =>
      other.trimStart().startsWith(fence) &&
      /^(?:`+|~+)$/.test(other.trim()) &&
      other.length - other.trimStart().length < lead.length + 4
    // Four spaces may also make it a line of an indented code block.
    return find(first + 1, closes) ?? (lead.length < 4 ? lines.count : undefined)
  }
  const html = RAW_HTML.exec(line)
  if (html === null) return undefined
  const closer = html[1] === undefined ? "-->" : `</${html[1].toLowerCase()}>`
  return find(first, (other) => other.toLowerCase().includes(closer)) ?? lines.count
}

const headingsOf = (lines: Lines): Array<Heading> => {
  const headings: Array<Heading> = []
  let paragraph: number | "other" | undefined
  for (let at = 0; at < lines.count; at++) {
    const line = lines.at(at)
    const blockEnd = literalBlockEnd(lines, at)
    const atx = ATX.exec(line)
    const underline = UNDERLINE.exec(line)
    if (blockEnd !== undefined) at = blockEnd
    else if (atx) {
      const title = (atx[2] ?? "")
        .trim()
        .replace(/(?:^|[ \t])#+$/, "")
        .trim()
      // An indented heading under a list item is part of that item.
      if (paragraph !== "other" || line.startsWith("#"))
        headings.push({ level: atx[1]?.length ?? 1, title, from: at, to: at + 1 })
    } else if (underline && typeof paragraph === "number") {
      const title = lines.slice(paragraph, at).map((part) => part.trim())
      headings.push({ level: underline[1] ? 1 : 2, title: title.join(" "), from: paragraph, to: at + 1 })
    } else if (!isBlank(line) && !RULE.test(line)) {
      if (OTHER_BLOCK.test(line)) paragraph = "other"
      else if (!/^(?: {4}|\t)/.test(line)) paragraph ??= at
      continue
    }
    paragraph = undefined
  }
  return headings
}

export const sectionsOf = (lines: Lines): Array<CodeSymbol> => {
  const headings = headingsOf(lines)
  const open: Array<{ readonly level: number; readonly path: ReadonlyArray<string>; readonly symbol: CodeSymbol }> = []
  return headings.map(({ level, title, from, to: below }, index) => {
    while ((open.at(-1)?.level ?? 0) >= level) open.pop()
    let next = index + 1
    while ((headings[next]?.level ?? 0) > level) next++
    const { to } = withoutBlankEnds(lines, { from, to: headings[next]?.from ?? lines.count })
    const start = lines.start(from)
    const titleStart = start + Math.max(0, lines.at(from).indexOf(title))
    const signature = `${"#".repeat(level)} ${title}`
    const path = [...(open.at(-1)?.path ?? []), title]
    const symbol: CodeSymbol = {
      name: title,
      bareName: title.replaceAll("*", ""),
      aliases: [signature, ...path.slice(0, -1).map((_, at) => path.slice(at).join("."))],
      kind: "section",
      from,
      to,
      parent: open.at(-1)?.symbol,
      nameRange: { start: titleStart, end: titleStart + title.length },
      signature,
      indent: "",
      local: false,
      comments: { start, end: start },
      decorators: [],
      innerDecorators: [],
      code: { start, end: lines.start(to) - lines.ending(to - 1).length },
      overloads: 0,
      body: { ...withoutBlankEnds(lines, { from: below, to }), indent: "" },
      obstacle: undefined
    }
    open.push({ level, path, symbol })
    return symbol
  })
}
