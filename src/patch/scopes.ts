/** Places a chunk by its `@@` scopes: the first match after the scope's line is meant. */
import { columnsOf, indentOf } from "../text/indent.ts"
import type { Lines } from "../text/lines.ts"
import type { Match } from "../text/anchors/match.ts"

/** The index of the first item of a list in line order that is on line `from` or later. */
export const firstFrom = <A>(sorted: ReadonlyArray<A>, lineOf: (item: A) => number, from: number): number => {
  let [low, high] = [0, sorted.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    const item = sorted[middle]
    if (item !== undefined && lineOf(item) < from) low = middle + 1
    else high = middle
  }
  return low
}

export const startOf = ({ from }: Match): number => from

/** The lines where a chunk's innermost scope could be. `places` has the lines of each scope, outermost first. */
export const scopeLines = (
  [outer = [], ...inner]: ReadonlyArray<ReadonlyArray<number>>,
  cursor: number
): Array<number> => {
  const next = firstFrom(outer, Number, cursor)
  // A scope that an earlier chunk has entered may be named again.
  const starts = next < outer.length ? outer.slice(next) : outer.slice(-1)
  const ends = starts.map((start) =>
    inner.reduce((at, lines) => lines[firstFrom(lines, Number, at + 1)] ?? Infinity, start)
  )
  return [...new Set(ends)].filter(Number.isFinite)
}

/** Whether line `index` is in the block that line `scope` opens, going by indents. Brackets alone do not end one. */
const isInBlock = (lines: Lines, scope: number, index: number): boolean => {
  const depthOf = (at: number): number => columnsOf(indentOf(lines.at(at)))
  for (let at = scope + 1; at <= index; at++) {
    if (depthOf(at) <= depthOf(scope) && /^\s*[^\s)\]{}]/.test(lines.at(at))) return false
  }
  return true
}

/**
 * Where a chunk could stand, on line `cursor` or later. `strict` are its matches on the file's first rung that has any,
 * and `loose` those on every rung: an exact match in the next function must not win over a loose one in this.
 */
export const afterScopes = (
  lines: Lines,
  scopes: ReadonlyArray<number>,
  cursor: number,
  strict: ReadonlyArray<Match>,
  loose: ReadonlyArray<Match>
): Array<Match> => {
  const chosen = (scope: number, at: number): Array<Match> => {
    const [exact, near] = [strict, loose].map((matches) => matches[firstFrom(matches, startOf, Math.max(at, cursor))])
    if (!exact || !near) return [exact ?? near].filter((match) => match !== undefined)
    if (exact.from <= near.from || isInBlock(lines, scope, exact.from)) return [exact]
    return isInBlock(lines, scope, near.from) ? [near] : [near, exact]
  }
  // A chunk may begin with its scope's own line.
  const byScope = scopes.map((scope) => {
    const [own, ...later] = [...chosen(scope, scope), ...chosen(scope, scope + 1)]
    return own ? [own, ...later.filter(({ rung }) => own.from !== scope || rung <= own.rung)] : []
  })
  const best = byScope.reduce((rung, [first]) => Math.min(rung, first?.rung ?? rung), Infinity)
  const possible = byScope.filter((matches) => matches.some(({ rung }) => rung <= best)).flat()
  return [...new Map(possible.map((match) => [match.from, match])).values()]
}
