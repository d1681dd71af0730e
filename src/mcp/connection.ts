/** Serves one client on one transport, in whichever generation of the protocol it opens with. */
import type { Transport } from "@modelcontextprotocol/server"
import { serveStdio as serveConnection } from "@modelcontextprotocol/server/stdio"
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import type * as Scope from "effect/Scope"
import type { BatchServices } from "../batch/apply.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { makeServerFactory, type McpOptions } from "./server.ts"
import { StdioTransport } from "./stdio.ts"

/**
 * Stands between the SDK and `transport`, which it leaves to be started. The SDK would replace the listeners that the
 * transport's owner has set, and hide a failure to start.
 */
const relayOf = (transport: Transport, onClosed: () => void): Transport => {
  const relay: Transport = {
    start: async () => {},
    send: (message, options) => transport.send(message, options),
    close: () => transport.close(),
    setProtocolVersion: (version) => transport.setProtocolVersion?.(version)
  }
  const { onmessage, onerror, onclose } = transport
  transport.onmessage = (message, extra) => {
    onmessage?.(message, extra)
    relay.onmessage?.(message, extra)
  }
  transport.onerror = (error) => {
    onerror?.(error)
    relay.onerror?.(error)
  }
  transport.onclose = () => {
    relay.onclose?.()
    onClosed()
    onclose?.()
  }
  return relay
}

/** Serves until the scope closes, and gives an Effect that waits for the client to leave. */
const connect = Effect.fnUntraced(function* (
  transport: Transport,
  options: McpOptions
): Effect.fn.Return<Effect.Effect<void>, Refusal, BatchServices | Scope.Scope> {
  const newServer = yield* makeServerFactory(options)
  const disconnected = yield* Latch.make()
  const relay = relayOf(transport, () => disconnected.openUnsafe())
  yield* Effect.acquireRelease(
    Effect.sync(() => serveConnection(() => newServer(), { transport: relay })),
    (connection) => Effect.promise(() => connection.close())
  )
  yield* Effect.promise(() => transport.start())
  return disconnected.await
})

/** The server on any transport of the SDK, version 1 or 2, for as long as the Layer lives. */
export const layer = (transport: Transport, options: McpOptions = {}): Layer.Layer<never, Refusal, BatchServices> =>
  Layer.effectDiscard(connect(transport, options))

/** Serves this process's stdin and stdout until the client leaves. Logs go to stderr, since stdout is the protocol's. */
export const serveStdio = (options: McpOptions = {}): Effect.Effect<void, Refusal, BatchServices> =>
  Effect.suspend(() =>
    Effect.scoped(Effect.flatten(connect(new StdioTransport(process.stdin, process.stdout), options)))
  ).pipe(Effect.provideService(Logger.LogToStderr, true))
