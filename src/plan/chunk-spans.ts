/** Resolves the chunks of a `*** Begin Patch` to spans. They have no line numbers: scopes and their order place them. */
import type { ChunkEdit, Origin } from "../model/change.ts"
import { findMatches, type Matches } from "../text/anchors.ts"
import { isBlank, type Lines, typedLines, withEnding } from "../text/lines.ts"
import { bareLine, type Match, matchAt, Rung } from "../text/match.ts"
import { findLineRuns } from "../text/sequences.ts"
import {
  type AnchorRequest,
  type EditSpan,
  lineList,
  normalization,
  type Report,
  reportMisses,
  spanOfMatch
} from "./anchor-spans.ts"
import { withoutContext } from "./hunk-spans.ts"

type Chunk = ChunkEdit & { readonly origin: Origin }

/** How many matches are kept for all of a file's chunks together. */
const MATCH_BUDGET = 2_000_000

/** The first item of a list in line order that is on line `from` or later. */
const firstFrom = <A>(sorted: ReadonlyArray<A>, lineOf: (item: A) => number, from: number): number => {
  let [low, high] = [0, sorted.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    const item = sorted[middle]
    if (item !== undefined && lineOf(item) < from) low = middle + 1
    else high = middle
  }
  return low
}

const startOf = ({ from }: Match): number => from

/** The lines where a chunk's innermost scope could be. `places` has the lines of each scope, outermost first. */
const scopeLines = ([outer = [], ...inner]: ReadonlyArray<ReadonlyArray<number>>, cursor: number): Array<number> => {
  const next = firstFrom(outer, Number, cursor)
  // A scope that an earlier chunk has entered may be named again.
  const starts = next < outer.length ? outer.slice(next) : outer.slice(-1)
  const ends = starts.map((start) =>
    inner.reduce((at, lines) => lines[firstFrom(lines, Number, at + 1)] ?? Infinity, start)
  )
  return [...new Set(ends)].filter(Number.isFinite)
}

const atEndOf = (lines: Lines, request: AnchorRequest, { matches }: Matches): Matches => {
  const last = matches.at(-1)
  const endsFile = last && lines.slice(last.to, last.to + 100).every(isBlank) && last.to + 100 >= lines.count
  const match = matchAt(lines, request, lines.count - request.old.length) ?? (endsFile ? last : undefined)
  return { matches: match ? [match] : [], more: false }
}

/** Where a chunk could stand. Unscoped, it must leave room for the chunks after it, which start by `latest`. */
const candidates = (
  matches: ReadonlyArray<Match>,
  scopes: ReadonlyArray<number> | undefined,
  previous: Pick<Match, "from" | "to">,
  latest: number
): Array<Match> => {
  if (scopes) {
    // A chunk may begin with its scope's own line.
    const firsts = scopes.flatMap((scope) =>
      [scope, scope + 1].map((at) => firstFrom(matches, startOf, Math.max(at, previous.to)))
    )
    return [...new Set(firsts)].flatMap((index) => matches[index] ?? [])
  }
  const after = firstFrom(matches, startOf, previous.to)
  const [first, ...rest] = matches
    .slice(after < matches.length ? after : firstFrom(matches, startOf, previous.from + 1))
    .slice(0, 20)
  return first ? [first, ...rest.filter(({ to }) => first.to > latest || to <= latest)] : []
}

export const chunkSpans = (lines: Lines, chunks: ReadonlyArray<Chunk>, report: Report): Array<EditSpan> => {
  if (chunks.length === 0) return []
  const limit = Math.max(100, Math.floor(MATCH_BUDGET / chunks.length))
  const requests = chunks.map(({ origin, old, new: typed }) => ({
    origin,
    old: typedLines(old),
    new: typedLines(typed)
  }))
  const everywhere = findMatches(
    lines,
    requests.filter(({ old }) => old.length > 0),
    limit
  ).values()
  const scopes = chunks.flatMap((chunk) => chunk.scopes.map((scope) => [bareLine(scope)]))
  const scopePlaces = findLineRuns(
    scopes.length > 0 ? lines.count : 0,
    (index) => bareLine(lines.at(index)),
    scopes,
    limit
  ).values()
  const slots = chunks.map((chunk, which) => {
    const request = requests[which] ?? { origin: chunk.origin, old: [], new: [] }
    const all = (chunk.old !== "" && everywhere.next().value) || { matches: [], more: false }
    const found = chunk.atEnd && chunk.old !== "" ? atEndOf(lines, request, all) : all
    return {
      chunk,
      request,
      all,
      found,
      places: chunk.scopes.map(() => scopePlaces.next().value ?? []),
      latest: Infinity
    }
  })
  slots.reduceRight((latest, slot) => {
    const { matches, more } = slot.found
    slot.latest = latest
    return more ? latest : (matches[firstFrom(matches, ({ to }) => to, latest + 1) - 1]?.from ?? latest)
  }, Infinity)

  const missing: Array<AnchorRequest> = []
  let previous = { from: -1, to: 0 }
  const spans = slots.flatMap(({ chunk, request, all, found, places, latest }): Array<EditSpan> => {
    const { origin } = chunk
    const refuse = (code: "ANCHOR_AMBIGUOUS" | "ANCHOR_NOT_FOUND", message: string, hint: string): [] => {
      report(origin, { code, message, hint, expected: chunk.old || chunk.scopes.join("\n") })
      return []
    }
    const twoPlaces = (at: ReadonlyArray<number>): [] =>
      refuse(
        "ANCHOR_AMBIGUOUS",
        `The chunk could stand at ${lineList(
          at.map((index) => index + 1),
          found.more
        )}.`,
        "Name the line of its function or class after @@, or add context lines."
      )

    const unknownScope = chunk.scopes.find((_, level) => places[level]?.length === 0)
    if (unknownScope !== undefined) missing.push({ origin, old: [unknownScope], new: [] })
    else if (chunk.old !== "" && all.matches.length === 0 && !all.more) missing.push(request)
    if (missing.at(-1)?.origin === origin) return []

    const scoped = places.length > 0 ? scopeLines(places, previous.to) : undefined
    if (scoped?.length === 0)
      return refuse("ANCHOR_NOT_FOUND", "The scopes are not in this order.", "Put the outer one first.")
    if (chunk.old === "") {
      const [scope, rival] = chunk.atEnd ? [] : (scoped ?? [])
      if (rival !== undefined) return twoPlaces(scoped ?? [])
      const [at, ending] = [lines.start((scope ?? lines.count) + 1), lines.endingNear(scope ?? lines.count - 1)]
      if (scope !== undefined) previous = { from: scope, to: scope + 1 }
      return [{ origin, start: at, end: at, text: withEnding(chunk.new, ending), wholeLines: true }]
    }

    const possible = candidates(found.matches, scoped, previous, latest)
    const [match, rival] = possible
    if (rival || (found.more && (!match || !scoped)))
      return twoPlaces((rival ? possible : found.matches.slice(0, 20)).map(startOf))
    if (!match) {
      const where = chunk.atEnd
        ? "at the end of the file"
        : scoped
          ? "after its scope and the chunk before it"
          : "after the chunk before it"
      const message = `The chunk matches ${lineList(all.matches.slice(0, 20).map(({ from }) => from + 1))}, but not ${where}.`
      return refuse("ANCHOR_NOT_FOUND", message, "Send the chunks in the file's order, each under its own scope.")
    }
    previous = match
    const placed = spanOfMatch(lines, request, match, report)
    if (placed.length > 0 && match.rung !== Rung.exact) report(origin, normalization(lines, request, match, false))
    return placed.map((span) => withoutContext(lines, chunk, span))
  })
  reportMisses(lines, missing, report)
  return spans
}
