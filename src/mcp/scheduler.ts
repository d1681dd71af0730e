/** Effect lets the event loop turn after 2,048 steps, however long they take. A server must answer pings meanwhile. */
import type { Scheduler } from "effect/Scheduler"

const SLICE_MS = 25

/** Most steps take less time than a look at the clock. */
const STEPS_PER_LOOK = 8

/** A scheduler that also yields once fibers have kept the event loop for a slice of time. */
export const withTimeSlices = (scheduler: Scheduler): Scheduler => {
  let sliceEnd: number | undefined
  let steps = 0
  return {
    executionMode: scheduler.executionMode,
    makeDispatcher: () => scheduler.makeDispatcher(),
    shouldYield: (fiber) => {
      if (sliceEnd === undefined) {
        sliceEnd = performance.now() + SLICE_MS
        setImmediate(() => (sliceEnd = undefined))
      }
      return scheduler.shouldYield(fiber) || (++steps % STEPS_PER_LOOK === 0 && performance.now() > sliceEnd)
    }
  }
}
