/** Widens a statement to the whole lines of its symbol: comments and decorators above, and what ends its last line. */
import { indentWidth } from "../../text/indent.ts"
import type { Range } from "../ast-grep.ts"
import { codeEndBefore, codeIndent } from "./body.ts"
import { lastLineOf, type Parsed, skipSpace, skipSpaceBack } from "./nodes.ts"
import type { CodeSymbol } from "./symbol.ts"

/** Comments that are about the file wherever they stand. */
const FILE_COMMENT = /^(?:\/\/!|\/\*!|\/\/\/\s*<(?:reference|amd-)|\/\/go:build\b|\/\/ \+build\b)/

/** Comments that are about the file if no code comes before them. */
const PRAGMA =
  /^#!|^#.*?coding[:=]\s*[-\w.]+|^#\s*(?:frozen_string_literal|typed|mypy|pyright|ruff|flake8|vim?):|-\*-.*-\*-|@(?:ts-(?:no)?check|flow|jsx\w*|file|fileoverview|module|packageDocumentation)\b|^\/\*\s*eslint-disable\s/

const LICENCE =
  /^\W*copyright\b|\bcopyright\s+(?:\(c\)|©|\d{4})|©|\bSPDX-|@licen[cs]e\b|\blicen[cs]ed (?:under|to)\b|\ball rights reserved\b|^\W*licen[cs]e\s*:|\b(?:MIT|BSD|ISC|Apache|Public)[\w -]* licen[cs]e\b|^\W*\(c\) \d{4}|\bis free software\b|\bpermission is hereby granted\b|\bLICEN[CS]E(?:\.\w+)? file\b|\bpublic domain\b/im

const lineBreaksIn = (text: string, start: number, end: number): number => text.slice(start, end).split("\n").length - 1

/** Where the comments that belong to the file end. */
export const fileHeaderEnd = ({ lines: { text }, comments }: Parsed): number => {
  let headerEnd = /^(?:#!(?!\[).*\s*)?(?:<\?php)?/.exec(text)?.[0].trimEnd().length ?? 0
  let licence: Range | undefined
  for (let comment = comments.startingAt(skipSpace(text, headerEnd)); comment !== undefined;) {
    const words = text.slice(comment.start, comment.end)
    // A licence in line comments runs on for as long as the lines do, in the same style.
    const runsOn =
      licence !== undefined &&
      !words.startsWith("/*") &&
      /^\W{1,3}/.exec(words)?.[0].trim() === /^\W{1,3}/.exec(text.slice(licence.start, licence.end))?.[0].trim() &&
      lineBreaksIn(text, licence.end, comment.start) === 1
    licence = runsOn || LICENCE.test(words) ? comment : undefined
    if (licence !== undefined || PRAGMA.test(words)) headerEnd = comment.end
    comment = comments.startingAt(skipSpace(text, comment.end))
  }
  return headerEnd
}

const startsLine = ({ lines }: Parsed, offset: number): boolean =>
  skipSpaceBack(lines.text, offset) <= lines.start(lines.indexAt(offset))

const columnOf = ({ lines }: Parsed, line: number): number => indentWidth(lines.at(line))

/** Where the comments and decorators before `start` begin. */
const leadStart = (parsed: Parsed, start: number, headerEnd: number): number => {
  const { lines, language, comments, decorators } = parsed
  const { text } = lines
  const column = columnOf(parsed, lines.indexAt(start))
  let attached = start
  let adjacent = true
  for (let at = start; ;) {
    const end = skipSpaceBack(text, at)
    const decorator = decorators.endingAt(end)
    const previous = decorator ?? comments.endingAt(end)
    if (previous === undefined || previous.start < headerEnd) return attached
    const words = text.slice(previous.start, previous.end)
    if (decorator === undefined && FILE_COMMENT.test(words)) return attached
    // Where indents make the blocks, a deeper comment is the end of the block above.
    if (language.blocks === "indent" && columnOf(parsed, lines.indexAt(previous.start)) > column) return attached
    const binds = decorator !== undefined || language.docComment?.test(words) === true
    adjacent = binds || (adjacent && lineBreaksIn(text, end, at) <= 1)
    at = previous.start
    if (decorator !== undefined || (adjacent && startsLine(parsed, at))) attached = at
  }
}

/** An indented block ends with its last comment that is indented further than its head. */
const blockEnd = (parsed: Parsed, statement: Range): number => {
  const { lines, comments } = parsed
  const column = columnOf(parsed, lines.indexAt(statement.start))
  let end = codeEndBefore(parsed, statement.end)
  for (let next = comments.startingAt(skipSpace(lines.text, end)); next !== undefined;) {
    if (startsLine(parsed, next.start) && columnOf(parsed, lines.indexAt(next.start)) <= column) break
    end = next.end
    next = comments.startingAt(skipSpace(lines.text, end))
  }
  return end
}

const statementEnd = (parsed: Parsed, statement: Range, hasBlock: boolean): number => {
  const { lines, language, continuations, comments, decorators } = parsed
  const { text } = lines
  let end = hasBlock && language.blocks === "indent" ? blockEnd(parsed, statement) : statement.end
  // Some grammars let a declaration without a terminator swallow the comments of the next one.
  for (let last = comments.endingAt(end); last && language.blocks !== "indent"; last = comments.endingAt(end)) {
    end = Math.max(statement.start, skipSpaceBack(text, last.start))
  }
  // Code without semicolons puts one before a line that starts with a bracket, and the grammar gives it to the line above.
  if (text[end - 1] === ";" && startsLine(parsed, end - 1) && /[^\s/]/.test(text.charAt(end))) {
    end = codeEndBefore(parsed, end - 1)
  }
  for (const next of continuations) {
    if (next.end <= end) continue
    let at = skipSpace(text, end)
    for (let between; at < next.start && (between = comments.startingAt(at) ?? decorators.startingAt(at));) {
      at = skipSpace(text, between.end)
    }
    if (at < next.start) break
    end = next.end
  }
  return end
}

export interface Extent extends Pick<CodeSymbol, "from" | "to" | "indent" | "comments" | "decorators" | "code"> {
  readonly sharesLine: boolean
}

export const extentOf = (parsed: Parsed, statement: Range, hasBlock: boolean, headerEnd: number): Extent => {
  const { lines, comments } = parsed
  const { text } = lines
  const start = leadStart(parsed, statement.start, headerEnd)

  const decorators: Array<Range> = []
  let codeStart = start
  for (;;) {
    const decorator = parsed.decorators.startingAt(codeStart)
    const lead = decorator ?? comments.startingAt(codeStart)
    if (lead === undefined || lead.end >= statement.end) break
    if (decorator !== undefined) decorators.push(decorator)
    codeStart = skipSpace(text, lead.end)
  }

  let codeEnd = statementEnd(parsed, statement, hasBlock)
  codeEnd += /^[ \t]*[,;]+/.exec(text.slice(codeEnd, codeEnd + 80))?.[0].length ?? 0
  let end = codeEnd
  const endsLine = (): boolean => {
    const next = skipSpace(text, end)
    return next === text.length || startsLine(parsed, next)
  }
  for (let comment; !endsLine() && (comment = comments.startingAt(skipSpace(text, end)));) end = comment.end

  const head = lines.indexAt(decorators[0]?.start ?? codeStart)
  return {
    from: lines.indexAt(start),
    to: lastLineOf(lines, { start, end }) + 1,
    indent: codeIndent(text.slice(lines.start(head), codeEnd), parsed.language),
    comments: { start, end: decorators[0]?.start ?? codeStart },
    decorators,
    code: { start: codeStart, end: codeEnd },
    sharesLine: !startsLine(parsed, start) || !endsLine()
  }
}
