/**
 * Parses a long text that differs from a known one only inside one function's body. The function's siblings are left out of what
 * the parser sees, and keep the matches that they had.
 */
import { lineStart } from "../../text/diffs/text-diff.ts"
import type { Match, Range } from "../ast-grep.ts"
import { isCallable } from "./declarations.ts"
import type { Language } from "./language.ts"
import { isDeclaration, isFault, moveMatch } from "./nodes.ts"

export interface Known {
  readonly text: string
  readonly matches: ReadonlyArray<Match>
}

export interface Shortcut {
  readonly excerpt: string
  /** The matches of the whole text, or nothing if those of the excerpt show that the function's bounds changed. */
  readonly complete: (matches: ReadonlyArray<Match>) => Array<Match> | undefined
}

/** The part of `old` that is not in `text`. */
const changedRange = (old: string, text: string): Range => {
  const shorter = Math.min(old.length, text.length)
  let start = 0
  let tail = 0
  while (start < shorter && old[start] === text[start]) start++
  while (tail < shorter - start && old[old.length - 1 - tail] === text[text.length - 1 - tail]) tail++
  return { start, end: old.length - tail }
}

const isInside = (inner: Range, outer: Range): boolean => outer.start <= inner.start && inner.end <= outer.end

/** The part of a body that can change without a say in how the code after it is read. */
const interiorOf = ({ captures: { BODY: body } }: Match, text: string, { blocks }: Language): Range | undefined => {
  if (blocks === "indent") return body
  return blocks === "brackets" && body && text[body.start] === "{"
    ? { start: body.start + 1, end: body.end - 1 }
    : undefined
}

export const shortcutFrom = (known: Known, text: string, language: Language): Shortcut | undefined => {
  const change = changedRange(known.text, text)
  const declarations = known.matches.filter((match) => isDeclaration(match) && match.captures["NODE"] === undefined)
  const target = declarations.find((match) => {
    const declaration = language.declarations[Number.parseInt(match.rule)]
    const interior = interiorOf(match, known.text, language)
    return declaration !== undefined && isCallable(declaration) && interior !== undefined && isInside(change, interior)
  })
  const parent = target && declarations.findLast((match) => match.start < target.start && isInside(target, match))
  if (target === undefined || parent === undefined || known.matches.some(isFault)) return undefined

  const members = declarations.filter((match) => match !== parent && isInside(match, parent))
  const head = known.text.slice(0, lineStart(known.text, members[0]?.start ?? target.start))
  const tail = known.text.slice(members.reduce((end, member) => Math.max(end, member.end), 0))
  const growth = text.length - known.text.length
  const from = lineStart(text, target.start)
  const now = { start: target.start, end: target.end + growth }
  const bodyEnd = (target.captures["BODY"]?.end ?? 0) + growth
  const complete = (matches: ReadonlyArray<Match>): Array<Match> | undefined => {
    const moved = matches.map((match) => moveMatch(match, (offset) => offset + from - head.length))
    const inside = moved.filter((match) => isInside(match, now))
    const isSame = inside.some(
      ({ rule, start, end, captures }) =>
        rule === target.rule && start === now.start && end === now.end && captures["BODY"]?.end === bodyEnd
    )
    if (!isSame || matches.some(isFault)) return undefined
    const outside = known.matches
      .filter((match) => !isInside(match, target))
      .map((match) => moveMatch(match, (offset) => (offset >= target.end ? offset + growth : offset)))
    return [...outside, ...inside].sort((a, b) => a.start - b.start || b.end - a.end)
  }
  return { excerpt: head + text.slice(from, now.end) + tail, complete }
}
