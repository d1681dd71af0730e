/** Long work on text is a generator that pauses now and then, so that a server can answer a ping or a cancel meanwhile. */
import * as Effect from "effect/Effect"

export type Pause = undefined

export type Steps<A> = Generator<Pause, A>

const ITEMS_PER_STEP = 2048

/** Calls `work` with each index below `count`. */
export function* forEachIndex(count: number, work: (index: number) => void): Steps<void> {
  for (let index = 0; index < count; index++) {
    work(index)
    if (index % ITEMS_PER_STEP === ITEMS_PER_STEP - 1) yield undefined
  }
}

export function* flatMapInSteps<A, B>(
  items: ReadonlyArray<A>,
  work: (item: A, index: number) => B | ReadonlyArray<B>
): Steps<Array<B>> {
  if (items.length <= ITEMS_PER_STEP) return items.flatMap(work)
  const blocks: Array<Array<B>> = []
  for (let from = 0; from < items.length; from += ITEMS_PER_STEP) {
    if (from > 0) yield undefined
    blocks.push(items.slice(from, from + ITEMS_PER_STEP).flatMap((item, offset) => work(item, from + offset)))
  }
  return blocks.flat()
}

/** Other fibers can run, and this one can be interrupted, at each pause. The Effect can be run only once. */
export const runSteps = <A>(steps: Steps<A>): Effect.Effect<A> => {
  const rest: Effect.Effect<A> = Effect.suspend(() => {
    const step = steps.next()
    return step.done ? Effect.succeed(step.value) : rest
  })
  return rest
}

/** For a caller that cannot pause, or whose input is small. */
export const finishSteps = <A>(steps: Steps<A>): A => {
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value
}
