/** Places the chunks of a `*** Begin Patch`. Their scopes and their order decide, and line numbers only for want of old lines. */
import type { Origin } from "../model/change.ts"
import { lowerBound } from "../model/group.ts"
import { quoted } from "../model/names.ts"
import type { Steps } from "../model/steps.ts"
import { findAtAnyLevel, findLineForLine, findMatches, type Matches } from "../text/anchors/find.ts"
import { exactMatch, type Match, matchAt, MatchLevel } from "../text/anchors/match.ts"
import { type AnchorRequest, lineList, type Report, reportMisses } from "../text/anchors/spans.ts"
import { isBlank, type Lines, typedLines } from "../text/lines.ts"
import { type Region, regionFinder } from "./scopes.ts"
import type { ChunkEdit, Dialect } from "./section.ts"

export type Chunk = ChunkEdit & { readonly origin: Origin; readonly file: string }

/** A chunk's matches under each way to compare lines, strictest first. */
type Tiers = ReadonlyArray<ReadonlyArray<Match>>

/** How many matches are kept for all of a file's chunks together. */
const MATCH_BUDGET = 2_000_000
const MAX_LISTED = 20

const SDK_SEARCHES = [
  findLineForLine(MatchLevel.exact, (line) => line),
  findLineForLine(MatchLevel.exact, (line) => line.trimEnd()),
  findLineForLine(MatchLevel.exact, (line) => line.trim())
]

/** The results of each search, by a chunk's old lines. Chunks that have the same ones share them. */
function* search(lines: Lines, chunks: ReadonlyArray<Chunk>, dialect: Dialect): Steps<Map<string, Array<Matches>>> {
  const olds = [...new Set(chunks.map(({ old }) => old))].filter((old) => old !== "")
  const anchors = olds.map((old) => ({ old: typedLines(old), new: [] }))
  const limit = Math.max(100, Math.floor(MATCH_BUDGET / olds.length))
  // An exact match outside a scope must not hide a loose one inside it.
  const own = chunks.some(({ scopes }) => scopes.length > 0) ? [findMatches, findAtAnyLevel] : [findMatches]
  const results: Array<Array<Matches>> = []
  for (const find of dialect === "agents-sdk" ? SDK_SEARCHES : own) results.push(yield* find(lines, anchors, limit))
  return new Map(olds.map((old, which) => [old, results.flatMap((found) => found[which] ?? [])]))
}

export const requestOf = (chunk: Chunk): AnchorRequest => ({
  origin: chunk.origin,
  file: chunk.file,
  old: typedLines(chunk.old),
  new: typedLines(chunk.new)
})

const startOf = ({ from }: Match): number => from
const endOf = ({ to }: Match): number => to

/** The match at the end of the file, blank lines aside. */
const matchAtEnd = (lines: Lines, chunk: Chunk, last: Match | undefined): Array<Match> => {
  const request = requestOf(chunk)
  const endsFile = last && last.to + 100 >= lines.count && lines.slice(last.to).every(isBlank)
  const match = matchAt(lines, request, lines.count - request.old.length) ?? (endsFile ? last : undefined)
  return match ? [match] : []
}

/** The first match on line `from` or later, then those that also leave room for the next chunk, which starts by `latest`. */
const inOrder = (tiers: Tiers, from: number, latest: number): Array<Match> => {
  const matches = tiers.find((tier) => (tier.at(-1)?.from ?? -1) >= from) ?? []
  const index = lowerBound(matches, startOf, from)
  const [first, ...rest] = matches.slice(index, index + MAX_LISTED)
  return first ? [first, ...rest.filter(({ to }) => first.to > latest || to <= latest)] : []
}

/** The first match in each region, on line `cursor` or later. Only those of the strictest tier count. */
const inRegions = (chunk: Chunk, tiers: Tiers, regions: ReadonlyArray<Region>, cursor: number): Array<Match> => {
  // Context may be the line just after a block, as when lines are added at the block's end.
  const reach = /^\+* /.test(chunk.marks) ? 1 : 0
  const firstIn = (matches: ReadonlyArray<Match>, { scope, end }: Region): Array<Match> => {
    const after = lowerBound(matches, startOf, Math.max(cursor, scope + 1))
    // A chunk may also include its scope's own line.
    const around = matches.slice(Math.max(0, after - 1), after).filter(({ from, to }) => from >= cursor && to > scope)
    return [...around, ...matches.slice(after, after + 1).filter(({ from }) => from < end + reach)]
  }
  const strictest = tiers.map((tier) => regions.flatMap((region) => firstIn(tier, region))).find(({ length }) => length)
  // Where no block shows how far a scope reaches, a loose match before the strict one is as likely to be meant.
  const loose = regions
    .filter((region) => !region.isBlock && firstIn(tiers[0] ?? [], region).length > 0)
    .flatMap((region) => firstIn(tiers.at(-1) ?? [], region))
    .filter(({ from }) => strictest?.some((match) => from < match.from))
  return [...new Map([...loose, ...(strictest ?? [])].map((match) => [match.from, match])).values()]
}

/** For each chunk, the last line on which the chunks after it can start. */
const latestStarts = (found: ReadonlyArray<Matches | undefined>): Array<number> => {
  const starts = [Infinity]
  for (const { matches, more } of found.map((one) => one ?? { matches: [], more: false }).toReversed()) {
    const latest = starts.at(-1) ?? Infinity
    starts.push(more ? latest : (matches[lowerBound(matches, endOf, latest + 1) - 1]?.from ?? latest))
  }
  return starts.toReversed().slice(1)
}

/** Places the chunks that have only added lines and line numbers. Nothing else confirms those, so any doubt refuses. */
const placeNumbered = (lines: Lines, chunks: ReadonlyArray<Chunk>, placed: Map<Chunk, Match>, report: Report): void => {
  const isOff = ({ old, numbered }: Chunk, { from }: Match): boolean =>
    old !== "" && typeof numbered === "number" && numbered !== from
  const areStale = [...placed].some(([chunk, match]) => isOff(chunk, match))
  for (const chunk of chunks) {
    const { old, numbered, scopes, atEnd, origin } = chunk
    const match = placed.get(chunk)
    if (old !== "" || numbered === undefined || match === undefined) continue
    const fits = numbered !== "unclear" && numbered <= lines.count
    if (fits && (scopes.length > 0 || atEnd ? numbered === match.from : !areStale)) {
      placed.set(chunk, exactMatch(numbered, numbered))
      continue
    }
    placed.delete(chunk)
    const message = `The chunk has only added lines, and its line numbers do not fit ${fits ? "the rest of the patch" : "it or the file"}.`
    report(origin, { code: "ANCHOR_NOT_FOUND", message, hint: "Add the lines around it as context." })
  }
}

/**
 * The match of each chunk that has exactly one place; the others are reported. A chunk of only added lines has an empty
 * match. In the SDK's dialect, `lines` must end with the empty line that follows a final newline.
 */
export function* placeChunks(
  lines: Lines,
  chunks: ReadonlyArray<Chunk>,
  dialect: Dialect,
  report: Report
): Steps<Map<Chunk, Match>> {
  const found = yield* search(lines, chunks, dialect)
  const strictestOf = ({ old }: Chunk) => found.get(old)?.find(({ matches, more }) => more || matches.length > 0)
  const latest = latestStarts(chunks.map(strictestOf))
  const allScopes = chunks.flatMap(({ scopes }) => scopes)
  const regionsOf = yield* regionFinder(lines, allScopes, dialect)
  let previous = { from: -1, to: 0 }

  const ownPlaces = (chunk: Chunk, tiers: Tiers, regions: ReadonlyArray<Region>, room: number): Array<Match> => {
    if (chunk.old === "") {
      const ahead = regions.filter(({ scope }) => scope >= previous.to)
      const after = (ahead.length > 0 ? ahead : regions).map(({ scope }) => scope + 1)
      return (chunk.atEnd || after.length === 0 ? [lines.count] : after).map((at) => exactMatch(at, at))
    }
    const strict = chunk.atEnd ? [matchAtEnd(lines, chunk, tiers[0]?.at(-1))] : tiers.slice(0, 1)
    if (regions.length > 0) return inRegions(chunk, chunk.atEnd ? strict : tiers, regions, previous.to)
    const after = inOrder(strict, previous.to, room)
    // Two chunks may share context.
    return after.length > 0 ? after : inOrder(strict, previous.from + 1, room)
  }

  const sdkPlaces = (chunk: Chunk, tiers: Tiers, [region]: ReadonlyArray<Region>, room: number): Array<Match> => {
    const from = region ? region.scope + 1 : previous.to
    const end = lines.count > 1 && lines.at(lines.count - 1) === "" ? lines.count - 1 : lines.count
    if (chunk.old === "") {
      const isGuess = !region && chunk.scopes.length > 0 && from < end
      return (chunk.atEnd ? [end] : isGuess ? [from, end] : [from]).map((at) => exactMatch(at, at))
    }
    const usable = chunk.atEnd ? tiers.map((tier) => tier.filter(({ to }) => to <= end)) : tiers
    const last = chunk.atEnd ? usable.at(-1)?.at(-1) : undefined
    if (last?.to === end) return [last]
    return inOrder(usable, from, room).filter(({ to }, index) => index === 0 || (!region && to <= end))
  }

  const placed = new Map<Chunk, Match>()
  const missing: Array<AnchorRequest> = []
  for (const [index, chunk] of chunks.entries()) {
    yield undefined
    const { origin } = chunk
    const refuse = (code: "ANCHOR_AMBIGUOUS" | "ANCHOR_NOT_FOUND", message: string, hint: string): void =>
      report(origin, { code, message, hint, expected: chunk.old || chunk.scopes.join("\n") })
    const regions = regionsOf(chunk.scopes, previous.to)
    if ("text" in regions) {
      const { text, places, isAmbiguous } = regions
      const scope = `The scope ${quoted(text)} is at ${lineList(places.map((at) => at + 1))}`
      if (places.length === 0) missing.push({ origin, old: [text], new: [] })
      else if (isAmbiguous) refuse("ANCHOR_AMBIGUOUS", `${scope}.`, "Put the whole line after @@.")
      else refuse("ANCHOR_NOT_FOUND", `${scope}, outside the scope before it.`, "Put the outer scope first.")
      continue
    }
    const { matches = [], more = false } = strictestOf(chunk) ?? {}
    if (chunk.old !== "" && matches.length === 0 && !more) {
      missing.push(requestOf(chunk))
      continue
    }

    const tiers = found.get(chunk.old)?.map((tier) => tier.matches) ?? []
    const places = (dialect === "agents-sdk" ? sdkPlaces : ownPlaces)(chunk, tiers, regions, latest[index] ?? Infinity)
    const [match, rival] = places
    const listed = lineList(
      (rival ? places : matches.slice(0, MAX_LISTED)).map(({ from }) => from + 1),
      more
    )
    if (rival || (more && !chunk.atEnd && (!match || regions.length === 0))) {
      const hint = "Name the line of its function or class after @@, or add context lines."
      refuse("ANCHOR_AMBIGUOUS", `The chunk could stand at ${listed}.`, hint)
    } else if (match) {
      placed.set(chunk, match)
      // Added lines with no scope go at the end of the file, and the next chunk is still looked for from here.
      if (dialect === "agents-sdk" || chunk.old !== "" || (regions.length > 0 && !chunk.atEnd)) previous = match
    } else {
      const scope = regions.length > 0 ? "inside its scope and " : ""
      const where = chunk.atEnd ? `${scope}at the end of the file` : `${scope}after the chunk before it`
      const hint = "Send the chunks in the file's order, each under its own scope or a bare @@."
      refuse("ANCHOR_NOT_FOUND", `The chunk matches ${listed}, but not ${where}.`, hint)
    }
  }
  placeNumbered(lines, chunks, placed, report)
  yield* reportMisses(lines, missing, report)
  return placed
}
