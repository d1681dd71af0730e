/** Finds the block that a line opens, by indents and brackets, in any language. */
import { indentWidth } from "../text/indent.ts"
import { isBlank, type Lines } from "../text/lines.ts"

const COMMENT = /^(?:#|\/[/*])/
/** At the indent of a block's first line, these continue its signature or close it. */
const DELIMITER = /^(?:[)\]{}>]|<\/|(?:where|end|fi|done|esac)\b(?!\s*[:=]))(?!\s*(?:else|catch|finally)\b)/
const OPENS_BRACE = /\{\s*(?:\/\/.*)?$/

const togglesString = (text: string): boolean => text.split(/"""|'''/).length % 2 === 0

/** The header of a table in TOML or of a section in an INI file. */
const TABLE = /^\[\[?([\w"][\w"' .:/-]*)\]\]?\s*(?:[#;].*)?$/

/** A table has no indent, and reaches to the next one that is not part of it. */
const tableEnd = (lines: Lines, head: number, name: string): number | undefined => {
  for (let at = head + 1; at < lines.count; at++) {
    if (TABLE.exec(lines.at(at))?.[1]?.startsWith(`${name}.`) === false) return at
  }
  return undefined
}

/** The index after the block that line `head` opens and the blank lines below it; nothing if it opens none. */
export const blockEnd = (lines: Lines, head: number): number | undefined => {
  const depthOf = (at: number): number => indentWidth(lines.at(at))
  if (COMMENT.test(lines.at(head).trim())) return undefined
  const table = TABLE.exec(lines.at(head))?.[1]
  if (table !== undefined) return tableEnd(lines, head, table)
  const depth = depthOf(head)
  // YAML lets the items of a list stand at the indent of its key.
  const mayOpenList = /^\s*[^\s-].*:\s*(?:#.*)?$/.test(lines.at(head))
  let inBraces = OPENS_BRACE.test(lines.at(head))
  let inString = false
  let end: number | undefined
  for (let at = head + 1; at < lines.count; at++) {
    const text = lines.at(at).trim()
    if (text === "") continue
    const isItem = mayOpenList && depthOf(at) === depth && /^-(?: |$)/.test(text)
    if (inString || isItem || depthOf(at) > depth) {
      end = at + 1
      if (togglesString(text)) inString = !inString
    } else if (depthOf(at) === depth && DELIMITER.test(text)) {
      const closes = inBraces && text.startsWith("}")
      if (end !== undefined || closes) end = at + 1
      inBraces = OPENS_BRACE.test(text)
      if (closes && !inBraces && !/[(:]$/.test(text)) break
    } else {
      // Labels and the lines of a template string may stand at the margin until the closing brace.
      const isInside = inBraces && !text.startsWith("}") && (end !== undefined || text.endsWith(":"))
      if (!isInside && !COMMENT.test(text)) break
    }
  }
  if (end === undefined) return undefined
  while (end < lines.count && isBlank(lines.at(end))) end++
  return end
}
