/** Work on many files at once. */
import * as Effect from "effect/Effect"
import { IO_CONCURRENCY } from "./limits.ts"

const WORKERS = Array.from({ length: IO_CONCURRENCY })

/**
 * A concurrent `Effect.forEach` with a fiber for each worker and not for each item, since a fiber costs more than a
 * short file call. Where the calls are synchronous, the first worker does nearly all of them.
 */
export const forEachFile = <Item, A, E, R>(
  items: ReadonlyArray<Item>,
  work: (item: Item) => Effect.Effect<A, E, R>
): Effect.Effect<Array<A>, E, R> =>
  Effect.suspend(() => {
    if (items.length <= 1) return Effect.forEach(items, work)
    const results: Array<A> = []
    const queue = items.entries()
    let isDrained = false
    const worker = (): Effect.Effect<void, E, R> => {
      if (isDrained) return Effect.void
      const workOn = ([at, item]: [number, Item]): Effect.Effect<void, E, R> => {
        isDrained = at === items.length - 1
        return Effect.mapEager(work(item), (result) => void (results[at] = result))
      }
      return Effect.forEach(queue, workOn, { discard: true })
    }
    return Effect.as(Effect.forEach(WORKERS, worker, { concurrency: "unbounded", discard: true }), results)
  })

const TIME_SLICE_MS = 25

/** Maps files with a plain function, letting other calls and a cancellation through every so often. */
export const mapFiles = Effect.fnUntraced(function* <F, A>(files: Iterable<F>, read: (file: F) => A) {
  const results: Array<A> = []
  let sliceStart = performance.now()
  for (const file of files) {
    results.push(read(file))
    if (performance.now() - sliceStart < TIME_SLICE_MS) continue
    yield* Effect.yieldNow
    sliceStart = performance.now()
  }
  return results
})
