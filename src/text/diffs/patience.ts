/** The first step of patience diff: lines that occur once on each side cut a large diff into small ones. */
import { lowerBound } from "../../model/group.ts"

const REPEATED = -1

/** Records where `line` stands, or that it stands in several places. */
export const noteLine = (places: Map<string, number>, line: string, at: number): void =>
  void places.set(line, places.has(line) ? REPEATED : at)

interface Match {
  readonly line: string
  readonly at: number
  readonly newAt: number
  readonly previous: Match | undefined
}

/** The longest chain of lines that occur once on each side, and in the same order. */
export const longestCommonChain = (
  places: ReadonlyMap<string, number>,
  newPlaces: ReadonlyMap<string, number>
): Array<Match> => {
  const chainEnds: Array<Match> = []
  for (const [line, at] of places) {
    const newAt = newPlaces.get(line)
    if (at === REPEATED || newAt === REPEATED || newAt === undefined) continue
    const length = lowerBound(chainEnds, (end) => end.newAt, newAt)
    chainEnds[length] = { line, at, newAt, previous: chainEnds[length - 1] }
  }
  const chain: Array<Match> = []
  for (let match = chainEnds.at(-1); match; match = match.previous) chain.push(match)
  return chain.reverse()
}
