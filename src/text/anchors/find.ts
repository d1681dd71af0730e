/** Finds where anchors stand. All the anchors of a file share at most three passes over it, one for each way to compare. */
import { finishSteps, flatMapInSteps, forEachIndex, type Steps } from "../../model/steps.ts"
import { isBlank, Lines } from "../lines.ts"
import {
  type Anchor,
  bareLine,
  isExact,
  type LineSpan,
  type Match,
  matchAt,
  matchFromText,
  MatchLevel
} from "./match.ts"
import { findLineRuns } from "./sequences.ts"
import { plainLine } from "./typography.ts"

/** How far a hint may be off and still choose between matches. */
export const HINT_REACH = 5

/** The further the strictest match is from the hint, the further around the hint a looser one is a rival, up to this. */
const MAX_RIVAL_REACH = 20

/** An anchor with this many candidates is ambiguous without a look at the rest. */
const MAX_CANDIDATES = 100

/** The matches at the strictest level that has any. `more` says that there may be others. */
export interface Matches {
  readonly matches: ReadonlyArray<Match>
  readonly more: boolean
}

export type Resolution =
  | { readonly kind: "found"; readonly match: Match; readonly chosenByHint: boolean }
  | ({ readonly kind: "ambiguous" } & Matches)
  /** `new` stands at line `at`, nearer to the hint than `match` is, so the edit may have been sent twice. */
  | { readonly kind: "applied"; readonly at: number; readonly match: Match }
  | { readonly kind: "missing" }

/** Finds anchors whose lines equal the file's, both taken through `key`. Its matches count as being at `level`. */
export const findLineForLine = (level: MatchLevel, key: (line: string) => string): typeof findAtAnyLevel =>
  function* (lines, anchors, limit) {
    const patterns = anchors.map(({ old }) => old.map(key))
    const found = yield* findLineRuns(lines.count, (index) => key(lines.at(index)), patterns, limit)
    return found.map((places, which) => ({
      matches: places.map((from) => ({ level, from, to: from + (patterns[which]?.length ?? 0) })),
      more: places.length === limit
    }))
  }

/** Each anchor's matches at all levels together. An anchor of only blank lines has none. */
export function* findAtAnyLevel(lines: Lines, anchors: ReadonlyArray<Anchor>, limit: number): Steps<Array<Matches>> {
  const texts = new Uint32Array(lines.count)
  let textCount = 0
  yield* forEachIndex(lines.count, (index) => {
    if (!isBlank(lines.at(index))) texts[textCount++] = index
  })
  const patterns = anchors.map(({ old }) => old.map(bareLine).filter((line) => line !== ""))
  const found = yield* findLineRuns(textCount, (index) => bareLine(lines.at(texts[index] ?? 0)), patterns, limit)
  return yield* flatMapInSteps(anchors, (anchor, which) => {
    const places = found[which] ?? []
    const matches = places.flatMap((place) => matchFromText(lines, anchor, texts[place] ?? 0) ?? [])
    return { matches, more: places.length === limit }
  })
}

function* findBare(lines: Lines, anchors: ReadonlyArray<Anchor>, limit: number): Steps<Array<Matches>> {
  return (yield* findAtAnyLevel(lines, anchors, limit)).map(({ matches, more }) => {
    const stricter = matches.filter(({ level }) => level < MatchLevel.blankLines)
    return { matches: stricter.length > 0 ? stricter : matches, more }
  })
}

const PASSES = [
  findLineForLine(MatchLevel.exact, (line) => line),
  findLineForLine(MatchLevel.typography, plainLine),
  findBare
]

/** Each anchor's matches at the strictest level that has any, hints aside: at most `limit` of them. */
export function* findMatches(
  lines: Lines,
  anchors: ReadonlyArray<Anchor>,
  limit: number = MAX_CANDIDATES
): Steps<Array<Matches>> {
  const slots = anchors.map((anchor): { anchor: Anchor; found?: Matches } => ({ anchor }))
  for (const pass of PASSES) {
    const open = slots.filter(({ found }) => !found)
    if (open.length === 0) break
    const results = yield* pass(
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

/** The matches that start within `reach` lines of `hint`, in order. */
const matchesNear = (lines: Lines, anchor: Anchor, hint: number, reach: number = HINT_REACH): Array<Match> => {
  const first = bareLine(anchor.old[0] ?? "")
  const matches: Array<Match> = []
  for (let from = hint - reach; from <= Math.min(hint + reach, lines.count); from++) {
    const match = (first === "" || bareLine(lines.at(from)) === first) && matchAt(lines, anchor, from)
    if (match) matches.push(match)
  }
  return matches
}

const overlap = (a: LineSpan, b: LineSpan): boolean => a.from < b.to && b.from < a.to

const ambiguous = (matches: ReadonlyArray<Match>): Resolution => ({
  kind: "ambiguous",
  matches: matches.toSorted((a, b) => a.from - b.from),
  more: false
})

const resolveAtHint = (lines: Lines, anchor: Anchor): Resolution | undefined => {
  const { hint } = anchor
  const match = hint === undefined ? undefined : matchAt(lines, anchor, hint)
  if (hint === undefined || match === undefined) return undefined
  // A hint that is one off would otherwise pick the neighbouring brace. Other blank lines suggest another place.
  const reach = match.level === MatchLevel.blankLines ? MAX_RIVAL_REACH : HINT_REACH
  const rivals = isExact(match) ? [] : matchesNear(lines, anchor, hint, reach).filter(isExact)
  return rivals.length === 0 ? { kind: "found", match, chosenByHint: false } : ambiguous([match, ...rivals])
}

/** Why a match that is not at the anchor's hint may be the wrong place, if the lines at the hint give a reason. */
const doubtFromHint = (lines: Lines, anchor: Anchor, match: Match): Resolution | undefined => {
  const { hint } = anchor
  if (hint === undefined) return undefined
  const distanceOf = ({ from }: Match): number => Math.abs(from - hint)
  const distance = distanceOf(match)
  const reach = Math.max(HINT_REACH, Math.min(MAX_RIVAL_REACH, Math.floor(distance / 3)))
  // Close to the hint, a looser match is a rival if it is nearer, and an equal one unless it is twice as far away.
  const rivals =
    distance > HINT_REACH
      ? matchesNear(lines, anchor, hint, reach)
      : matchesNear(lines, anchor, hint, 2 * distance - 1).filter(
          (rival) => distanceOf(rival) < distance || rival.level <= match.level
        )
  if (rivals.some((rival) => !overlap(rival, match))) return ambiguous([match, ...rivals])

  // Other edits of a batch that was sent twice have moved the lines a little. Bare brackets stand everywhere, though.
  const text = anchor.new.join("")
  if (isBlank(text)) return undefined
  const applied = matchesNear(lines, { old: anchor.new, new: [] }, hint, /[\p{L}\p{N}]/u.test(text) ? reach : 0).find(
    (place) => distanceOf(place) < distance && !overlap(place, match)
  )
  return applied && { kind: "applied", at: applied.from, match }
}

const choose = (lines: Lines, anchor: Anchor, { matches, more }: Matches): Resolution => {
  const [first] = matches
  if (first === undefined) return more ? { kind: "ambiguous", matches, more } : { kind: "missing" }
  const found = (match: Match, chosenByHint: boolean): Resolution =>
    doubtFromHint(lines, anchor, match) ?? { kind: "found", match, chosenByHint }
  if (matches.length === 1 && !more) return found(first, false)
  const near = anchor.hint === undefined ? [] : matchesNear(lines, anchor, anchor.hint)
  const [match, rival] = near.filter(({ level }) => level === first.level)
  if (match && !rival) return found(match, true)
  // Matches near the hint are listed even if they are looser, since one of them is probably meant.
  const listed = more && near.length > 0 ? near : [...matches, ...near]
  return { kind: "ambiguous", matches: listed.toSorted((a, b) => a.from - b.from), more }
}

/** Resolves an anchor in a part of the file, as if there were no other lines. */
function* resolveWithin(lines: Lines, anchor: Anchor, { from, to }: LineSpan): Steps<Resolution> {
  const part = new Lines(lines.text.slice(lines.start(from), lines.start(to)))
  const hint = anchor.hint === undefined ? undefined : anchor.hint - from
  const [resolution = { kind: "missing" }] = yield* resolveAnchorsInSteps(part, [
    { ...anchor, hint, within: undefined }
  ])
  const inFile = (match: Match): Match => ({
    ...match,
    from: match.from + from,
    to: match.to + from,
    ...(match.places && { places: match.places.map((place) => (place === -1 ? place : place + from)) })
  })
  switch (resolution.kind) {
    case "found":
      return { ...resolution, match: inFile(resolution.match) }
    case "applied":
      return { ...resolution, at: resolution.at + from, match: inFile(resolution.match) }
    case "ambiguous":
      return { ...resolution, matches: resolution.matches.map(inFile) }
    case "missing":
      return resolution
  }
}

/** Where each anchor stands, in order. */
export function* resolveAnchorsInSteps(lines: Lines, anchors: ReadonlyArray<Anchor>): Steps<Array<Resolution>> {
  const settled: Array<Resolution | undefined> = []
  for (const anchor of anchors) {
    settled.push(anchor.within ? yield* resolveWithin(lines, anchor, anchor.within) : resolveAtHint(lines, anchor))
    if (anchor.within || anchor.hint !== undefined) yield undefined
  }
  const unsettled = anchors.filter((_, which) => !settled[which])
  const searched = (yield* findMatches(lines, unsettled)).values()
  return yield* flatMapInSteps(
    anchors,
    (anchor, which) => settled[which] ?? choose(lines, anchor, searched.next().value ?? { matches: [], more: false })
  )
}

export const resolveAnchors = (lines: Lines, anchors: ReadonlyArray<Anchor>): Array<Resolution> =>
  finishSteps(resolveAnchorsInSteps(lines, anchors))
