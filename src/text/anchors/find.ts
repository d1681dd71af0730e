/** Finds where anchors stand. All the anchors of a file share at most three passes over it, one for each way to compare. */
import { isBlank, type Lines } from "../lines.ts"
import { type Anchor, bareLine, type Match, matchAt, matchFromText, MatchLevel } from "./match.ts"
import { findLineRuns } from "./sequences.ts"
import { plainLine } from "./typography.ts"

/** How far a hint may be off and still choose between matches. */
export const HINT_REACH = 5

/** An anchor with this many candidates is ambiguous without a look at the rest. */
const MAX_CANDIDATES = 100

/** The matches on the first rung that has any. `more` says that there may be others. */
export interface Matches {
  readonly matches: ReadonlyArray<Match>
  readonly more: boolean
}

export type Resolution =
  | { readonly kind: "found"; readonly match: Match; readonly chosenByHint: boolean }
  | ({ readonly kind: "ambiguous" } & Matches)
  | { readonly kind: "missing" }

const findLineForLine =
  (rung: MatchLevel, key: (line: string) => string) =>
  (lines: Lines, anchors: ReadonlyArray<Anchor>, limit: number): Array<Matches> => {
    const patterns = anchors.map(({ old }) => old.map(key))
    return findLineRuns(lines.count, (index) => key(lines.at(index)), patterns, limit).map((places, which) => ({
      matches: places.map((from) => ({ rung, from, to: from + (patterns[which]?.length ?? 0) })),
      more: places.length === limit
    }))
  }

/** Each anchor's matches on all rungs together. An anchor of only blank lines has none. */
export const findAtAnyLevel = (lines: Lines, anchors: ReadonlyArray<Anchor>, limit: number): Array<Matches> => {
  const texts = Uint32Array.from({ length: lines.count }, (_, index) => index).filter((at) => !isBlank(lines.at(at)))
  const patterns = anchors.map(({ old }) => old.map(bareLine).filter((line) => line !== ""))
  const found = findLineRuns(texts.length, (index) => bareLine(lines.at(texts[index] ?? 0)), patterns, limit)
  return anchors.map((anchor, which) => {
    const places = found[which] ?? []
    const matches = places.flatMap((place) => matchFromText(lines, anchor, texts[place] ?? 0) ?? [])
    return { matches, more: places.length === limit }
  })
}

const findBare: typeof findAtAnyLevel = (lines, anchors, limit) =>
  findAtAnyLevel(lines, anchors, limit).map(({ matches, more }) => {
    const stricter = matches.filter(({ rung }) => rung < MatchLevel.blankLines)
    return { matches: stricter.length > 0 ? stricter : matches, more }
  })

const PASSES = [
  findLineForLine(MatchLevel.exact, (line) => line),
  findLineForLine(MatchLevel.typography, plainLine),
  findBare
]

/** Each anchor's matches on the first rung that has any, hints aside: at most `limit` of them. */
export const findMatches = (
  lines: Lines,
  anchors: ReadonlyArray<Anchor>,
  limit: number = MAX_CANDIDATES
): Array<Matches> => {
  const slots = anchors.map((anchor): { anchor: Anchor; found?: Matches } => ({ anchor }))
  for (const pass of PASSES) {
    const open = slots.filter(({ found }) => !found)
    if (open.length === 0) break
    const results = pass(
      lines,
      open.map(({ anchor }) => anchor),
      limit
    )
    open.forEach((slot, which) => {
      const found = results[which]
      if (found && (found.more || found.matches.length > 0)) slot.found = found
    })
  }
  return slots.map(({ found }) => found ?? { matches: [], more: false })
}

const matchesNear = (lines: Lines, anchor: Anchor, hint: number, rung: MatchLevel): Array<Match> =>
  Array.from({ length: 2 * HINT_REACH + 1 }, (_, step) => matchAt(lines, anchor, hint - HINT_REACH + step)).flatMap(
    (match) => (match?.rung === rung ? match : [])
  )

const resolveAtHint = (lines: Lines, anchor: Anchor): Resolution | undefined => {
  const { hint } = anchor
  const match = hint === undefined ? undefined : matchAt(lines, anchor, hint)
  if (hint === undefined || match === undefined) return undefined
  // A hint that is one off would otherwise pick the neighbouring brace.
  const rivals = match.rung === MatchLevel.exact ? [] : matchesNear(lines, anchor, hint, MatchLevel.exact)
  if (rivals.length === 0) return { kind: "found", match, chosenByHint: false }
  return { kind: "ambiguous", matches: [match, ...rivals].sort((a, b) => a.from - b.from), more: false }
}

const choose = (lines: Lines, anchor: Anchor, { matches, more }: Matches): Resolution => {
  const [first] = matches
  if (first === undefined && !more) return { kind: "missing" }
  if (first && matches.length === 1 && !more) return { kind: "found", match: first, chosenByHint: false }
  const near = first && anchor.hint !== undefined ? matchesNear(lines, anchor, anchor.hint, first.rung) : []
  const [match, rival] = near
  if (match && !rival) return { kind: "found", match, chosenByHint: true }
  return { kind: "ambiguous", matches: more && rival ? near : matches, more }
}

/** Where each anchor stands, in order. */
export const resolveAnchors = (lines: Lines, anchors: ReadonlyArray<Anchor>): Array<Resolution> => {
  const hinted = anchors.map((anchor) => resolveAtHint(lines, anchor))
  const searched = findMatches(
    lines,
    anchors.filter((_, which) => !hinted[which])
  ).values()
  return anchors.map(
    (anchor, which) => hinted[which] ?? choose(lines, anchor, searched.next().value ?? { matches: [], more: false })
  )
}

/** @deprecated Use `findAtAnyLevel`. */
export const findOnAnyRung = findAtAnyLevel
