/** Regular expressions in ripgrep's syntax: what a pattern holds, and what replaces its matches. Nothing here matches one. */
import * as Result from "effect/Result"
import { invalidArgument, type Problem } from "../model/diagnostic.ts"
import { groupBy, sumOf } from "../model/group.ts"
import { quoted } from "../model/names.ts"
import { type Lines, withEnding } from "./lines.ts"
import type { Span } from "./splice.ts"

export interface ParsedRegex {
  /** The pattern on one line, without group names, and with each line feed standing for CRLF too. */
  readonly source: string
  /** The name of each capturing group in order, or "" for one that has none. */
  readonly groups: ReadonlyArray<string>
  /** It asks for a line ending, a file's start or end, or a dot that matches any character. */
  readonly spansLines: boolean
  /** It asks for a CR. */
  readonly namesReturn: boolean
}

const TOKEN = /\\x0[aAdD]|\\[^]?|\[\^?\]?|\(\?P?<[\p{L}_][\p{L}\p{N}_.[\]]*>|\(\?[a-zA-Z-]*|[^]/gu
const LINE_FEED = /^(?:\\?\n|\\n|\\x0a)$/i
const CARRIAGE_RETURN = /^(?:\\?\r|\\r|\\x0d)$/i

/** Reads as much of a pattern as is needed here. One that is not valid is left for ripgrep to refuse. */
export const parseRegex = (pattern: string): ParsedRegex => {
  const tokens = pattern.match(TOKEN) ?? []
  const groups: Array<string> = []
  /** Whether each open character class is negated. */
  const classes: Array<boolean> = []
  let spansLines = false
  let namesReturn = false
  let verbose = false
  let inComment = false

  const translate = (token: string, index: number): string => {
    inComment = inComment ? !token.endsWith("\n") : verbose && token === "#"
    if (inComment) return ""
    if (verbose && (token === "\n" || token === "\r")) return " "
    const isLineFeed = LINE_FEED.test(token) && token !== "\\N"
    const isReturn = CARRIAGE_RETURN.test(token) && token !== "\\R"
    if ((isLineFeed || isReturn) && !classes.includes(true)) spansLines = true
    if (isReturn && !classes.includes(true)) namesReturn = true
    if (isReturn) return String.raw`\r`
    if (isLineFeed && classes.length === 0) return String.raw`(?:\r?\n)`
    // A line feed at either end of a range must stay one character.
    if (isLineFeed) return tokens[index - 1] === "-" || tokens[index + 1] === "-" ? String.raw`\n` : String.raw`\r\n`
    if (token.startsWith("[")) classes.push(token.startsWith("[^"))
    if (token === "]") classes.pop()
    if (classes.length > 0) return token
    if (token === "\\A" || token === "\\z" || /^\(\?[a-zA-Z]*s[^>]*$/.test(token)) spansLines = true
    if (/^\(\?[a-zA-Z]*x[^>]*$/.test(token)) verbose = true
    if (token !== "(" && !(token.startsWith("(") && token.endsWith(">"))) return token
    groups.push(/<(.*)>/.exec(token)?.[1] ?? "")
    return "("
  }
  return { source: tokens.map(translate).join(""), groups, spansLines, namesReturn }
}

export const escapeRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")

/** Escapes literal text for a search. Either line ending matches both, and `bareReturn` a CR that ends no line. */
export const escapeLiteral = (text: string, bareReturn: string): string =>
  escapeRegex(withEnding(text, "\n")).replace(/[\n\r]/g, (found) => (found === "\n" ? String.raw`\r?\n` : bareReturn))

/** A replacement as literal text and the numbers of groups, where 0 is the whole match. */
export type Template = ReadonlyArray<string | number>

const REFERENCE = /(\$\$|\$\d+|\$\{[^}]*\}?|\$<\w+>|\$&|\$[\p{L}_][\p{L}\p{N}_]*)/u

/** Reads `$1`, `${1}`, `${name}`, `$name` and `$$`. A dollar before anything else stands for itself. */
export const parseTemplate = (text: string, groups: ReadonlyArray<string>): Result.Result<Template, Problem> => {
  const template: Array<string | number> = []
  for (const [index, part] of text.split(REFERENCE).entries()) {
    if (index % 2 === 0 || part === "$$") {
      template.push(index % 2 === 0 ? part : "$")
      continue
    }
    const name = /^\$\{(.+)\}$/.exec(part)?.[1] ?? part.slice(1)
    const group = /^\d+$/.test(name) ? Number(name) : groups.indexOf(name) + 1 || Infinity
    if (group > groups.length) {
      const known = ["$0 (the match)", ...groups.map((own, at) => (own ? `\${${own}}` : `$${at + 1}`))].join(", ")
      const hint = `Its groups are ${known}. Write $$ for a dollar, and \${1}0 for a group before a digit.`
      return Result.fail(invalidArgument(`new holds ${quoted(part)}, but old has no such group.`, hint))
    }
    if (group > 0 && groups.lastIndexOf(name) > group - 1) {
      return Result.fail(invalidArgument(`old has two groups named ${quoted(name)}.`, "Give each its own name."))
    }
    template.push(group)
  }
  const sedReference = /\\[1-9]/.exec(text)?.[0]
  if (sedReference && groups.length > 0 && template.every((part) => typeof part === "string")) {
    const hint = `Write $${sedReference.slice(1)} for the group. If the backslash is meant, write old's groups as (?:…).`
    return Result.fail(invalidArgument(`new holds ${sedReference}, which is no group here.`, hint))
  }
  return Result.succeed(template)
}

/** The groups that a template needs, besides the whole match. */
export const groupsOf = (template: Template): Array<number> => [
  ...new Set(template.filter((part) => typeof part === "number").filter((group) => group > 0))
]

/** One match of a regular expression. */
export interface RegexMatch {
  readonly start: number
  readonly end: number
  /** The text of each group that was asked for, in that order; "" for one that took no part. */
  readonly captures: ReadonlyArray<string>
}

/** How long the replacements of all `matches` are, line endings aside, known before any is built. */
export const lengthOfReplacements = (matches: ReadonlyArray<RegexMatch>, template: Template): number => {
  const typed = sumOf(template, (part) => (typeof part === "string" ? part.length : 0))
  const uses = groupBy(template, (part) => part)
  const weights = groupsOf(template).map((group) => uses.get(group)?.length ?? 0)
  const captured = ({ start, end, captures }: RegexMatch): number =>
    captures.reduce(
      (sum, { length }, at) => sum + length * (weights[at] ?? 0),
      (end - start) * (uses.get(0)?.length ?? 0)
    )
  return typed * matches.length + sumOf(matches, captured)
}

/** The replacement of each match. Typed lines take the file's endings, and only a pattern that names CR can split a CRLF. */
export const replaceMatches = (
  lines: Lines,
  matches: ReadonlyArray<RegexMatch>,
  template: Template,
  { namesReturn }: ParsedRegex
): Array<Span> => {
  const { text } = lines
  const groups = groupsOf(template)
  const splitsEnding = (offset: number): boolean => !namesReturn && text[offset - 1] === "\r" && text[offset] === "\n"
  return matches.map(({ start, end, captures }, index) => {
    const ending = lines.endingNear(lines.indexAt(start))
    const expand = (part: string | number): string => {
      if (typeof part === "string") return withEnding(part, ending)
      return part === 0 ? text.slice(start, end) : (captures[groups.indexOf(part)] ?? "")
    }
    const written = template.map(expand).join("")
    if (start === end) return { start, end, text: splitsEnding(start) ? "" : written }
    // A class such as \s has matched half of a line ending, which in a file with LF endings would be all of it.
    const takesReturn = splitsEnding(start) && matches[index - 1]?.end !== start
    const takesLineFeed = splitsEnding(end) && matches[index + 1]?.start !== end && !written.endsWith("\r")
    return {
      start: takesReturn ? start - 1 : start,
      end: takesLineFeed ? end + 1 : end,
      text: takesReturn ? withEnding(written, ending) : written
    }
  })
}
