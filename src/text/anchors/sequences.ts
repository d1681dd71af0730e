/** Finds many patterns in one pass (Aho and Corasick). Symbols are numbers: character codes, or ids of lines. */
import type { Steps } from "../../model/steps.ts"

export interface SearchBounds {
  /** How many places are kept for one pattern. */
  readonly each: number
  /** The search stops once this many are kept in all. */
  readonly total?: number
}

interface State {
  readonly id: number
  readonly depth: number
  /** The longest proper suffix that is also a state. */
  readonly fallback: State | undefined
  /** The longest suffix, this state included, at which a pattern ends. */
  output: State | undefined
  places: Array<number> | undefined
}

const SYMBOLS_PER_STEP = 8192

/** For each pattern, the first places where it starts among `length` symbols. An empty pattern is found nowhere. */
export function* findSequences(
  length: number,
  symbolAt: (index: number) => number,
  patterns: ReadonlyArray<ArrayLike<number>>,
  { each, total = Infinity }: SearchBounds
): Steps<Array<ReadonlyArray<number>>> {
  const start: State = { id: 0, depth: 0, fallback: undefined, output: undefined, places: undefined }
  const edges = new Map<number, Map<number, State>>()
  const step = (from: State | undefined, symbol: number): State => {
    const bySource = edges.get(symbol)
    for (let state = bySource && from; state; state = state.fallback) {
      const next = bySource?.get(state.id)
      if (next) return next
    }
    return start
  }

  // Level by level, so that a new state's fallback, which is shallower, is always complete.
  const tips = patterns.map((symbols) => ({ symbols, state: start }))
  let states = 1
  let growing = tips.filter(({ symbols }) => symbols.length > 0)
  for (let depth = 1; growing.length > 0; depth++) {
    for (const tip of growing) {
      const symbol = tip.symbols[depth - 1] ?? 0
      const bySource = edges.get(symbol) ?? new Map<number, State>()
      let next = bySource.get(tip.state.id)
      if (!next) {
        const fallback = step(tip.state.fallback, symbol)
        next = { id: states++, depth, fallback, output: fallback.output, places: undefined }
        edges.set(symbol, bySource.set(tip.state.id, next))
      }
      if (depth === tip.symbols.length) {
        next.output = next
        next.places ??= []
      }
      tip.state = next
    }
    growing = growing.filter(({ symbols }) => symbols.length > depth)
  }

  let kept = 0
  let current = start
  const scan = (from: number, to: number): void => {
    for (let at = from; at < to && kept < total; at++) {
      current = step(current, symbolAt(at))
      // A pattern's suffixes occur at least as often as it does, so the first full list ends the chain.
      for (let end = current.output; end?.places && end.places.length < each; end = end.fallback?.output) {
        end.places.push(at + 1 - end.depth)
        kept++
      }
    }
  }
  for (let from = 0; from < length; from += SYMBOLS_PER_STEP) {
    if (from > 0) yield undefined
    scan(from, Math.min(length, from + SYMBOLS_PER_STEP))
  }
  return tips.map(({ state }) => state.places ?? [])
}

/** A small integer made of about 16 evenly spread characters. */
const sampleOf = (line: string): number => {
  const stride = 1 + (line.length >> 4)
  let sample = 0
  for (let at = line.length - 1; at >= 0; at -= stride) sample = (Math.imul(sample, 31) + line.charCodeAt(at)) | 0
  return sample >> 2
}

/** `findSequences` for runs of lines, compared as strings. */
export function* findLineRuns(
  count: number,
  lineAt: (index: number) => string,
  patterns: ReadonlyArray<ReadonlyArray<string>>,
  each: number
): Steps<Array<ReadonlyArray<number>>> {
  if (patterns.length === 0) return []
  const ids = new Map<string, number>()
  const idOf = (line: string): number => ids.get(line) ?? ids.set(line, ids.size).size - 1
  const numbered = patterns.map((lines) => lines.map(idOf))
  // Most lines are ruled out by their length or a sample of their characters, which are far cheaper than their hash.
  const lengths = new Set([...ids.keys()].map(({ length }) => length))
  const samples = new Set([...ids.keys()].map(sampleOf))
  const symbolOf = (line: string): number =>
    lengths.has(line.length) && samples.has(sampleOf(line)) ? (ids.get(line) ?? -1) : -1
  return yield* findSequences(count, (index) => symbolOf(lineAt(index)), numbered, { each })
}
