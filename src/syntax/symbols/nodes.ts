/** Turns a language's row into ast-grep rules, and indexes their matches by role. */
import { Lines } from "../../text/lines.ts"
import { outerFirst } from "../../text/offsets.ts"
import type { Match, Range, Rule } from "../ast-grep.ts"
import { all, any, child, holds, kinds, not } from "../rules.ts"
import type { Declaration, Language } from "./language.ts"

const UNLISTED = "unlisted"

export const rulesOf = (language: Language): Record<string, Rule> => {
  const { declarations, isLocal, wrappers, decorators, continuations } = language
  const rules: Record<string, Rule> = {
    comment: kinds(language.comments),
    string: all(kinds(language.strings), { regex: "\\n" }),
    error: language.faults ? any({ kind: "ERROR" }, language.faults) : { kind: "ERROR" },
    // A closing token that the grammar made up is a node of no width.
    unclosed: all(kinds(language.closed), holds(child({ regex: "^$" }))),
    ...(wrappers && { wrapper: wrappers }),
    ...(decorators && { decorator: decorators.rule }),
    ...(continuations && { continuation: kinds(continuations) })
  }
  declarations.forEach(({ rule, local }, index) => {
    rules[index] = local && isLocal ? all(rule, not(isLocal)) : rule
    if (local === "unlisted" && isLocal) rules[`${index} ${UNLISTED}`] = all(rule, isLocal)
  })
  return rules
}

export const isDeclaration = ({ rule }: Match): boolean => /^\d/.test(rule)

export const isFault = ({ rule }: Match): boolean => rule === "error" || rule === "unclosed"

export const moveMatch = ({ rule, start, end, captures, lists }: Match, move: (offset: number) => number): Match => {
  const moved: Record<string, Range> = {}
  for (const [name, range] of Object.entries(captures)) moved[name] = { start: move(range.start), end: move(range.end) }
  return { rule, start: move(start), end: move(end), captures: moved, lists }
}

/** A declaration, or with no `declaration` a wrapper. */
export interface Node extends Range {
  readonly declaration: Declaration | undefined
  readonly captures: Match["captures"]
  readonly local: boolean
}

/** Ranges that do not overlap, found by either end. */
class RangeIndex {
  readonly #byStart = new Map<number, Range>()
  readonly #byEnd = new Map<number, Range>()

  constructor(ranges: ReadonlyArray<Range>) {
    for (const range of ranges) {
      this.#byStart.set(range.start, range)
      this.#byEnd.set(range.end, range)
    }
  }

  startingAt(offset: number): Range | undefined {
    return this.#byStart.get(offset)
  }

  between(start: number, end: number): Array<Range> {
    const ranges: Array<Range> = []
    for (let at = start; at < end && this.#byStart.size > 0; at++) {
      const range = this.#byStart.get(at)
      if (range !== undefined) ranges.push(range)
    }
    return ranges
  }

  endingAt(offset: number): Range | undefined {
    return this.#byEnd.get(offset)
  }
}

export interface Parsed {
  readonly language: Language
  readonly lines: Lines
  /** Outer nodes come first. */
  readonly nodes: ReadonlyArray<Node>
  readonly comments: RangeIndex
  readonly decorators: RangeIndex
  readonly continuations: ReadonlyArray<Range>
  readonly errors: ReadonlyArray<Range>
  readonly unclosed: ReadonlyArray<Range>
  /** The lines that start inside a string, and those that start inside a comment. */
  readonly stringLines: ReadonlySet<number>
  readonly commentLines: ReadonlySet<number>
}

const isSpace = (character: string | undefined): boolean => character !== undefined && character <= " "

export const skipSpace = (text: string, from: number): number => {
  let at = from
  while (isSpace(text[at])) at++
  return at
}

export const skipSpaceBack = (text: string, from: number): number => {
  let at = from
  while (isSpace(text[at - 1])) at--
  return at
}

export const lastLineOf = (lines: Lines, { start, end }: Range): number => lines.indexAt(Math.max(start, end - 1))

const innerLines = (lines: Lines, ranges: ReadonlyArray<Range>): Set<number> => {
  const inner = new Set<number>()
  for (const range of ranges) {
    for (let line = lastLineOf(lines, range); lines.start(line) > range.start; line--) inner.add(line)
  }
  return inner
}

export const indexMatches = (language: Language, text: string, matches: ReadonlyArray<Match>): Parsed => {
  const lines = new Lines(text)
  // Some grammars count the line ending as part of a comment or a macro.
  const trimmed = ({ start, end }: Range): Range => ({ start, end: Math.max(start, skipSpaceBack(text, end)) })
  const rangesOf = (rule: string): Array<Range> => matches.filter((match) => match.rule === rule).map(trimmed)
  const nodes = matches.flatMap((match): Array<Node> => {
    const declaration = language.declarations[Number.parseInt(match.rule)]
    if (declaration === undefined && match.rule !== "wrapper") return []
    const { captures } = match
    const { start, end } = trimmed(captures["NODE"] ?? match)
    return [{ start, end, declaration, captures, local: match.rule.endsWith(UNLISTED) }]
  })
  const comments = rangesOf("comment")
  const rank = (node: Node): number => (node.declaration === undefined ? 0 : 1)
  return {
    language,
    lines,
    nodes: nodes.sort((a, b) => outerFirst(a, b) || rank(a) - rank(b)),
    comments: new RangeIndex(comments),
    decorators: new RangeIndex(rangesOf("decorator")),
    continuations: rangesOf("continuation"),
    errors: rangesOf("error"),
    unclosed: rangesOf("unclosed"),
    stringLines: innerLines(lines, rangesOf("string")),
    commentLines: innerLines(lines, comments)
  }
}
