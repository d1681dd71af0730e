/** Finds the parts of a file that a chunk's `@@` scopes can mean. */
import { lowerBound } from "../model/group.ts"
import { forEachIndex, type Steps } from "../model/steps.ts"
import { bareLine } from "../text/anchors/match.ts"
import type { Lines } from "../text/lines.ts"
import { blockEnd } from "./blocks.ts"
import type { Dialect } from "./section.ts"

/** The lines that follow line `scope`, up to but not including `end`. */
export interface Region {
  readonly scope: number
  readonly end: number
  /** `scope` opens a block, and is more than a place to start from. */
  readonly isBlock: boolean
}

/** A scope that gives no region. `places` are the lines that it names or starts, if there are any. */
export interface UnusableScope {
  readonly text: string
  readonly places: ReadonlyArray<number>
  readonly isAmbiguous: boolean
}

const WORD = /^[\p{L}\p{N}_$]{2}$/u

/** `class B` starts `class B {`, but not `class Bar {`. After the name it may stop inside a word, as in git's hunk headers. */
const startsLine = (start: string, line: string): boolean =>
  line.startsWith(start) && (start.includes("(") || !WORD.test(line.slice(start.length - 1, start.length + 1)))

/** From a chunk's scopes, and the line where the chunk before it ends, to the chunk's regions. */
type FindRegions = (scopes: ReadonlyArray<string>, cursor: number) => Array<Region> | UnusableScope

export function* regionFinder(lines: Lines, allScopes: ReadonlyArray<string>, dialect: Dialect): Steps<FindRegions> {
  const wholeLines = new Map(allScopes.map((scope): [string, Array<number>] => [bareLine(scope), []]))
  if (allScopes.length > 0) yield* forEachIndex(lines.count, (at) => wholeLines.get(bareLine(lines.at(at)))?.push(at))
  const partial = [...wholeLines].filter(([, places]) => places.length === 0)
  const startedLines = new Map(partial.map(([start]): [string, Array<number>] => [start, []]))
  if (startedLines.size > 0 && dialect !== "agents-sdk") {
    yield* forEachIndex(lines.count, (at) => {
      const line = bareLine(lines.at(at))
      for (const [start, places] of startedLines) if (startsLine(start, line)) places.push(at)
    })
  }
  const placesOf = (text: string): Array<number> => wholeLines.get(bareLine(text)) ?? []
  const ends = new Map<number, number | undefined>()

  const regionAt = (scope: number, outer: Region): Region => {
    if (!ends.has(scope)) ends.set(scope, blockEnd(lines, scope))
    const end = ends.get(scope)
    return { scope, end: end ?? outer.end, isBlock: end !== undefined }
  }

  /** Every line that the scopes can mean counts, and each scope is looked for inside the one before it. */
  const nestedRegions = (scopes: ReadonlyArray<string>, cursor: number): Array<Region> | UnusableScope => {
    let regions: Array<Region> = [{ scope: -1, end: lines.count, isBlock: true }]
    for (const text of scopes) {
      const whole = placesOf(text)
      const places = whole.length > 0 ? whole : (startedLines.get(bareLine(text)) ?? [])
      const inner = regions.flatMap((outer) => {
        const inside = places.slice(lowerBound(places, Number, outer.scope + 1), lowerBound(places, Number, outer.end))
        return inside.slice(0, outer.isBlock ? undefined : 1).map((scope) => regionAt(scope, outer))
      })
      const distinct = [...new Map(inner.map((region) => [region.scope, region])).values()]
      const isAmbiguous = whole.length === 0 && distinct.length > 1
      if (distinct.length === 0 || isAmbiguous) return { text, places, isAmbiguous }
      // A scope that an earlier chunk has entered may be named again.
      const open = distinct.filter(({ scope, end, isBlock }) => scope >= cursor || (isBlock && end > cursor))
      regions = open.length > 0 ? open : distinct.slice(-1)
    }
    return regions
  }

  /** Each scope means its first line and bounds nothing. A lone scope that is not in the file is passed over. */
  const firstRegion = (scopes: ReadonlyArray<string>, cursor: number): Array<Region> | UnusableScope => {
    let from = cursor
    for (const [level, text] of scopes.entries()) {
      const places = placesOf(text).filter((at) => level === 0 || at >= from)
      const found =
        places.find((at) => lines.at(at) === text) ?? places.find((at) => lines.at(at).trim() === text.trim())
      if (found === undefined) return scopes.length === 1 ? [] : { text, places: placesOf(text), isAmbiguous: false }
      from = Math.max(from, found + 1)
    }
    return [{ scope: from - 1, end: lines.count, isBlock: true }]
  }

  return (scopes, cursor) =>
    scopes.length === 0 ? [] : (dialect === "agents-sdk" ? firstRegion : nestedRegions)(scopes, cursor)
}
