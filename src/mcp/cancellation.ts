/** A client reads no reply to a call that it has cancelled, so the next reply must say what that call left behind. */
import type { Notice } from "../commit/notices.ts"

/** Tells calls apart. Clients over HTTP each count their requests from the start, so their session is part of it. */
export const callKey = (session: string | undefined, id: unknown): string => JSON.stringify([session, id])

export interface Calls {
  /** Runs a call. `start` collects in `unread` what `passOn` is given if the call is cancelled. */
  readonly run: <A>(
    key: string,
    signal: AbortSignal,
    start: (unread: Array<Notice>) => Promise<A>,
    passOn: (unread: Array<Notice>) => Promise<void>
  ) => Promise<A>
  /** Takes each cancel as it arrives. One can cross its call's reply, and the SDK has forgotten the call by then. */
  readonly cancelled: (key: string) => void
}

export const trackCalls = (): Calls => {
  const justAnswered = new Map<string, () => void>()
  let undoing: Promise<unknown> = Promise.resolve()

  return {
    cancelled: (key) => justAnswered.get(key)?.(),
    run: (key, signal, start, passOn) => {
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
        justAnswered.set(key, cancel)
      })
    }
  }
}
