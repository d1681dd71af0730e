/** Work on many files at once. */
import * as Effect from "effect/Effect"
import { IO_CONCURRENCY } from "./limits.ts"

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
    const worker = Effect.forEach(
      queue,
      ([at, item]) => Effect.map(work(item), (result) => void (results[at] = result)),
      { discard: true }
    )
    const workers = Array.from({ length: Math.min(IO_CONCURRENCY, items.length) }, () => worker)
    return Effect.as(Effect.all(workers, { concurrency: "unbounded", discard: true }), results)
  })
