/** Resolves the chunks of a `*** Begin Patch` to spans. They have no line numbers: scopes and their order place them. */
import type { Origin } from "../model/change.ts"
import type { ChunkEdit } from "./section.ts"
import { findMatches, findOnAnyRung, type Matches } from "../text/anchors/find.ts"
import { isBlank, type Lines, typedLines, withEnding } from "../text/lines.ts"
import { bareLine, type Match, matchAt, Rung } from "../text/anchors/match.ts"
import { findLineRuns } from "../text/anchors/sequences.ts"
import {
  type AnchorRequest,
  type EditSpan,
  lineList,
  normalization,
  type Report,
  reportMisses,
  spanOfMatch
} from "../text/anchors/spans.ts"
import { withoutContext } from "./hunk-spans.ts"
import { afterScopes, firstFrom, scopeLines, startOf } from "./scopes.ts"

type Chunk = ChunkEdit & { readonly origin: Origin }

/** How many matches are kept for all of a file's chunks together. */
const MATCH_BUDGET = 2_000_000

const limitFor = (count: number): number => Math.max(100, Math.floor(MATCH_BUDGET / count))

const NONE: Matches = { matches: [], more: false }

/** The matches of each chunk, by its old lines. Chunks that have the same ones share them. */
const matchesBy = (find: typeof findOnAnyRung, lines: Lines, chunks: ReadonlyArray<Chunk>): Map<string, Matches> => {
  const olds = [...new Set(chunks.map(({ old }) => old))].filter((old) => old !== "")
  if (olds.length === 0) return new Map()
  const anchors = olds.map((old) => ({ old: typedLines(old), new: [] }))
  const found = find(lines, anchors, limitFor(olds.length))
  return new Map(olds.map((old, which) => [old, found[which] ?? NONE]))
}

const atEndOf = (lines: Lines, request: AnchorRequest, { matches }: Matches): Matches => {
  const last = matches.at(-1)
  const endsFile = last && lines.slice(last.to, last.to + 100).every(isBlank) && last.to + 100 >= lines.count
  const match = matchAt(lines, request, lines.count - request.old.length) ?? (endsFile ? last : undefined)
  return { matches: match ? [match] : [], more: false }
}

/** Where a chunk with no scope could stand. It must leave room for the chunks after it, which start by `latest`. */
const candidates = (
  matches: ReadonlyArray<Match>,
  previous: Pick<Match, "from" | "to">,
  latest: number
): Array<Match> => {
  const after = firstFrom(matches, startOf, previous.to)
  const [first, ...rest] = matches
    .slice(after < matches.length ? after : firstFrom(matches, startOf, previous.from + 1))
    .slice(0, 20)
  return first ? [first, ...rest.filter(({ to }) => first.to > latest || to <= latest)] : []
}

export const chunkSpans = (lines: Lines, chunks: ReadonlyArray<Chunk>, report: Report): Array<EditSpan> => {
  if (chunks.length === 0) return []
  const strict = matchesBy(findMatches, lines, chunks)
  const loose = matchesBy(
    findOnAnyRung,
    lines,
    chunks.filter(({ scopes, atEnd }) => scopes.length > 0 && !atEnd)
  )
  const scopes = chunks.flatMap((chunk) => chunk.scopes.map((scope) => [bareLine(scope)]))
  const scopePlaces = findLineRuns(
    scopes.length > 0 ? lines.count : 0,
    (index) => bareLine(lines.at(index)),
    scopes,
    limitFor(chunks.length)
  ).values()
  const slots = chunks.map((chunk) => {
    const request = { origin: chunk.origin, old: typedLines(chunk.old), new: typedLines(chunk.new) }
    const all = strict.get(chunk.old) ?? NONE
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

    const nearby = (!chunk.atEnd && !found.more && loose.get(chunk.old)) || NONE
    const possible = scoped
      ? afterScopes(lines, scoped, previous.to, found.matches, nearby.matches)
      : candidates(found.matches, previous, latest)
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
    // The shared match knew nothing of this chunk's new lines, which may tell the width of a tab.
    const own = (match.indents && matchAt(lines, request, match.from)) || match
    const placed = spanOfMatch(lines, request, own, report)
    if (placed.length > 0 && match.rung !== Rung.exact) report(origin, normalization(lines, request, match, false))
    return placed.map((span) => withoutContext(lines, chunk, span))
  })
  reportMisses(lines, missing, report)
  return spans
}
