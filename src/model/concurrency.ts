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
