/** A client reads no reply to a call that it has cancelled, so the next reply must say what that call left behind. */
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js"
import type { Notice } from "../commit/notices.ts"

/** Runs a call. `start` collects in `unread` what must be passed on if the call is cancelled. */
type RunCall = <A>(id: unknown, signal: AbortSignal, start: (unread: Array<Notice>) => Promise<A>) => Promise<A>

/** Call this before the server connects, which keeps the listener that it finds on `transport`. */
export const watchCancels = (transport: Transport, passOn: (unread: Array<Notice>) => Promise<void>): RunCall => {
  /** A cancel can cross its call's reply, and the SDK has forgotten the call by then. */
  const justAnswered = new Map<unknown, () => void>()
  let undoing: Promise<unknown> = Promise.resolve()

  const { onmessage } = transport
  transport.onmessage = (message, extra) => {
    onmessage?.(message, extra)
    if ("method" in message && message.method === "notifications/cancelled")
      justAnswered.get(message.params?.["requestId"])?.()
  }

  return (id, signal, start) => {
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
    return reply.finally(() => justAnswered.set(id, cancel))
  }
}
