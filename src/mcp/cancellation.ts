/** A client reads no reply to a call that it has cancelled, so the next reply must say what that call left behind. */
import type { Notice } from "../commit/notices.ts"

/** The calls of one client, whose request ids are its own. */
export interface ClientCalls {
  /** Runs a call. `start` collects in `unread` what must be passed on if the call is cancelled. */
  readonly run: <A>(id: unknown, signal: AbortSignal, start: (unread: Array<Notice>) => Promise<A>) => Promise<A>
  /** Takes each cancel as it arrives. One can cross its call's reply, and the SDK has forgotten the call by then. */
  readonly cancelled: (id: unknown) => void
}

/** Gives the function that makes each client's `ClientCalls`. All of them wait for a cancelled call to be undone. */
export const trackCancels = (passOn: (unread: Array<Notice>) => Promise<void>): (() => ClientCalls) => {
  let undoing: Promise<unknown> = Promise.resolve()

  return () => {
    const justAnswered = new Map<unknown, () => void>()
    return {
      cancelled: (id) => justAnswered.get(id)?.(),
      run: (id, signal, start) => {
        // Some clients cancel every call of a turn, long after they have read its reply.
        justAnswered.clear()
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
          justAnswered.set(id, cancel)
        })
      }
    }
  }
}
