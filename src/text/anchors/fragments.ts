/** Finds a missing anchor as part of the file's lines, exactly or nearly. This only ever explains a refusal. */
import type { Lines } from "../lines.ts"
import { lineSimilarity } from "./closest.ts"

/** The stretch of the file's text that is most like a fragment. */
export interface NearFragment {
  readonly start: number
  /** From 0 to 1. */
  readonly ratio: number
}

/** How many characters may be scanned for all the anchors of a file together. */
const SCAN_BUDGET = 200_000_000
/** Scoring one place costs about as much as scanning this many characters. */
const SCORE_COST = 10_000
const MIN_RATIO = 0.6
const MAX_CHARS = 400
const MAX_PLACES = 30

export class FragmentFinder {
  readonly #lines: Lines
  #budget = SCAN_BUDGET

  constructor(lines: Lines) {
    this.#lines = lines
  }

  #indexOf(fragment: string, start: number): number {
    if (this.#budget < 0) return -1
    const offset = this.#lines.text.indexOf(fragment, start)
    this.#budget -= (offset === -1 ? this.#lines.text.length : offset) - start
    return offset
  }

  /** The offset of `fragment`, looked for in a few lines from line `from` on and then everywhere; -1 if it has none. */
  exact(fragment: string, from: number): number {
    const start = this.#lines.start(from)
    const nearby = this.#lines.text.slice(start, start + 100 * fragment.length).indexOf(fragment)
    return nearby === -1 ? this.#indexOf(fragment, 0) : start + nearby
  }

  /** A few slips leave some piece of the fragment whole, so only the places of its pieces are scored. */
  nearest(whole: string): NearFragment | undefined {
    const { text } = this.#lines
    const fragment = whole.slice(0, MAX_CHARS)
    let best: NearFragment | undefined
    for (const pieces of [2, 6]) {
      const size = Math.max(3, Math.floor(fragment.length / pieces))
      for (let at = 0; at < fragment.length; at += size) {
        const from = Math.max(0, Math.min(at, fragment.length - size))
        const piece = fragment.slice(from, from + size)
        let offset = this.#indexOf(piece, 0)
        for (let seen = 0; offset !== -1 && seen < MAX_PLACES; seen++) {
          const start = Math.max(0, offset - from)
          const actual = text.slice(start, start + fragment.length)
          const ratio = lineSimilarity(fragment, actual)
          if (ratio >= MIN_RATIO && ratio > (best?.ratio ?? 0)) {
            best = { start, ratio }
          }
          this.#budget -= SCORE_COST
          offset = this.#indexOf(piece, offset + 1)
        }
      }
    }
    return best
  }
}
