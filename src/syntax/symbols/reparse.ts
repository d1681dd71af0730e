/**
 * Parses a long text that differs from a known one only inside one function's body. The function's siblings are left out of what
 * the parser sees, and keep the matches that they had.
 */
import { commonEnds, contains, lineStart, outerFirst } from "../../text/offsets.ts"
import type { Match, Range } from "../ast-grep.ts"
import { isCallable } from "./declarations.ts"
import type { Language } from "./language.ts"
import { isDeclaration, isFault, moveMatch } from "./nodes.ts"

export interface ParsedText {
  readonly text: string
  readonly matches: ReadonlyArray<Match>
}

export interface PartialParse {
  readonly excerpt: string
  /** The matches of the whole text, or nothing if those of the excerpt show that the function's bounds changed. */
  readonly complete: (matches: ReadonlyArray<Match>) => Array<Match> | undefined
}

/** The part of a body that can change without affecting how the code after it is parsed. */
const interiorOf = ({ captures: { BODY: body } }: Match, text: string, { blocks }: Language): Range | undefined => {
  if (blocks === "indent") return body
  return blocks === "brackets" && body && text[body.start] === "{"
    ? { start: body.start + 1, end: body.end - 1 }
    : undefined
}

export const partialParse = (known: ParsedText, text: string, language: Language): PartialParse | undefined => {
  const same = commonEnds(known.text, text)
  const change = { start: same.head, end: known.text.length - same.tail }
  const declarations = known.matches.filter((match) => isDeclaration(match) && match.captures["NODE"] === undefined)
  const target = declarations.find((match) => {
    const declaration = language.declarations[Number.parseInt(match.rule)]
    const interior = interiorOf(match, known.text, language)
    return declaration !== undefined && isCallable(declaration) && interior !== undefined && contains(interior, change)
  })
  const parent = target && declarations.findLast((match) => match.start < target.start && contains(match, target))
  if (target === undefined || parent === undefined || known.matches.some(isFault)) return undefined

  const members = declarations.filter((match) => match !== parent && contains(parent, match))
  const head = known.text.slice(0, lineStart(known.text, members[0]?.start ?? target.start))
  const tail = known.text.slice(members.reduce((end, member) => Math.max(end, member.end), 0))
  const growth = text.length - known.text.length
  const from = lineStart(text, target.start)
  const now = { start: target.start, end: target.end + growth }
  const bodyEnd = (target.captures["BODY"]?.end ?? 0) + growth
  const complete = (matches: ReadonlyArray<Match>): Array<Match> | undefined => {
    const moved = matches.map((match) => moveMatch(match, (offset) => offset + from - head.length))
    const inside = moved.filter((match) => contains(now, match))
    const isSame = inside.some(
      ({ rule, start, end, captures }) =>
        rule === target.rule && start === now.start && end === now.end && captures["BODY"]?.end === bodyEnd
    )
    if (!isSame || matches.some(isFault)) return undefined
    const outside = known.matches
      .filter((match) => !contains(target, match))
      .map((match) => moveMatch(match, (offset) => (offset >= target.end ? offset + growth : offset)))
    return [...outside, ...inside].sort(outerFirst)
  }
  return { excerpt: head + text.slice(from, now.end) + tail, complete }
}
