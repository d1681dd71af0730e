/** A client reads no reply to a call that it has cancelled, so the next reply must say what that call left behind. */
import type { Notice } from "../commit/notices.ts"

export interface Calls {
  /** Runs a call. `start` collects in `unread` what `passOn` is given if the call is cancelled. `caller` stands for its client. */
  readonly run: <A>(
    caller: object,
    id: unknown,
    signal: AbortSignal,
    start: (unread: Array<Notice>) => Promise<A>,
    passOn: (unread: Array<Notice>) => Promise<void>
  ) => Promise<A>
  /** Takes each cancel as it arrives. One can cross its call's reply, and the SDK has forgotten the call by then. */
  readonly cancelled: (caller: object, id: unknown) => void
}

export const trackCalls = (): Calls => {
  const justAnswered = new WeakMap<object, Map<unknown, () => void>>()
  let undoing: Promise<unknown> = Promise.resolve()

  return {
    cancelled: (caller, id) => justAnswered.get(caller)?.get(id)?.(),
    run: (caller, id, signal, start, passOn) => {
      // Some clients cancel every call of a turn, long after they have read its reply.
      justAnswered.delete(caller)
      const unread: Array<Notice> = []
      // A call must neither see a cancelled batch that is still being undone, nor build on it.
      const reply = undoing.then(() => {
        signal.throwIfAborted()
        return start(unread)
      })
      const cancel = (): void => {
        undoing = Promise.allSettled([undoing, reply])
          .then(() => passOn(unread.splice(0)))
          // This fails only when the server is closing, and then no call is left to wait for it.
          .catch(() => {})
      }
      signal.addEventListener("abort", cancel)
      return reply.finally(() => {
        // Over HTTP the signal also fires when an exchange ends well.
        signal.removeEventListener("abort", cancel)
        justAnswered.set(caller, (justAnswered.get(caller) ?? new Map<unknown, () => void>()).set(id, cancel))
      })
    }
  }
}
