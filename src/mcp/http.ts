/** Streamable HTTP, for both generations of the protocol. */
import { once } from "node:events"
import { createServer, type IncomingMessage, type ServerResponse } from "node:http"
import { Readable } from "node:stream"
import { pipeline } from "node:stream/promises"
import {
  createMcpHandler,
  isJSONRPCNotification,
  isJSONRPCRequest,
  type McpHttpHandler
} from "@modelcontextprotocol/server"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Result from "effect/Result"
import type * as Scope from "effect/Scope"
import type { BatchServices } from "../batch/apply.ts"
import { StateFolder } from "../commit/state-folder.ts"
import { badArgument, type Refusal } from "../model/diagnostic.ts"
import { errorResponse, makeAccessCheck, urlHostOf } from "./http-access.ts"
import { MessageBuffer } from "./message-buffer.ts"
import { makeServerFactory, type McpOptions } from "./server.ts"
import { makeSessions, type Sessions } from "./sessions.ts"

export interface Endpoint {
  readonly host: string
  /** With 0, any free port. */
  readonly port: number
  readonly token: string
  /** The names by which clients may reach the server, besides `host` and those of loopback. */
  readonly allowedHosts: ReadonlyArray<string>
}

const PATH = "/mcp"
const SESSION_HEADER = "mcp-session-id"

const sessionOf = (request: Request | undefined): string | undefined =>
  request?.headers.get(SESSION_HEADER) ?? undefined

/** Clients each count their requests from the start, so it takes the session too to tell calls apart. */
const callKey = (session: string | undefined, id: unknown): string => JSON.stringify([session, id])

type Exchange = (incoming: IncomingMessage, controller: AbortController) => Promise<Response>

/**
 * A client of 2026-07-28 cancels a call by closing its request. An older one sends a notification in another request,
 * so it is given a session id, by which that call is found.
 */
const makeExchange = (handler: McpHttpHandler, sessions: Sessions): Exchange => {
  const running = new Map<string, AbortController>()
  return async (incoming, controller) => {
    const buffer = new MessageBuffer()
    for await (const chunk of incoming) buffer.add(chunk)
    const body = buffer.read()
    // Clients read a JSON-RPC reply only from a response that has succeeded.
    if (Result.isFailure(body)) return Response.json(body.failure, { status: "result" in body.failure ? 200 : 413 })

    const message = Result.getOrUndefined(Result.try((): unknown => JSON.parse(body.success)))
    const request = new Request(`http://localhost${PATH}`, {
      method: "POST",
      headers: Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]),
      body: message === undefined ? body.success : null,
      signal: controller.signal
    })
    const session = sessionOf(request)
    if (session !== undefined && isJSONRPCRequest(message)) {
      const key = callKey(session, message.id)
      running.set(key, controller)
      controller.signal.addEventListener("abort", () => running.delete(key))
    }
    // Revision 2025-03-26 allows a list of messages.
    for (const one of [message].flat()) {
      if (isJSONRPCNotification(one) && one.method === "notifications/cancelled")
        running.get(callKey(session, one.params?.["requestId"]))?.abort()
    }
    // A `Request` stops following its signal once it has been collected, so it is held until the exchange ends.
    controller.signal.addEventListener("abort", () => request)

    const response = await handler.fetch(request, { parsedBody: message })
    if (isJSONRPCRequest(message) && message.method === "initialize")
      response.headers.set(SESSION_HEADER, sessions.open())
    return response
  }
}

const refuseRoute = ({ url = "", method }: IncomingMessage): Response | undefined => {
  if (url.split("?")[0] !== PATH) return errorResponse(404, `The server is at ${PATH}.`)
  return method === "POST" ? undefined : errorResponse(405, "Only POST is served.", { allow: "POST" })
}

const send = async ({ status, headers, body }: Response, outgoing: ServerResponse): Promise<void> => {
  outgoing.writeHead(status, Object.fromEntries(headers)).flushHeaders()
  await pipeline(body ?? Readable.from([]), outgoing)
}

const LISTEN_HINTS = new Map([
  ["EADDRINUSE", "The port is taken: name another, or 0 for any free one."],
  ["EACCES", "This user may not use the port: name one above 1023."]
])

const cannotListen = ({ host, port }: Endpoint, error: unknown): Refusal => {
  const code = error instanceof Error && "code" in error ? String(error.code) : String(error)
  const hint = LISTEN_HINTS.get(code) ?? "The host must be a name or an address of this machine."
  return badArgument(`Cannot listen on ${urlHostOf(host)}:${port} (${code}).`, hint)
}

/** Serves until the scope closes, which cancels the calls under way. It gives the server's URL. */
export const serveHttp = Effect.fnUntraced(function* (
  endpoint: Endpoint,
  options: McpOptions
): Effect.fn.Return<string, Refusal, BatchServices | Scope.Scope> {
  const { host, port, token, allowedHosts } = endpoint
  const newServer = yield* makeServerFactory(options)
  const log = yield* FiberSet.makeRuntime()
  const sessions = makeSessions(yield* StateFolder)
  const handler = createMcpHandler(({ requestInfo }) => newServer(sessions.folderOf(sessionOf(requestInfo))))
  const exchange = makeExchange(handler, sessions)
  const refuseAccess = makeAccessCheck(token, [host, ...allowedHosts])

  const respond = async (incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> => {
    const controller = new AbortController()
    outgoing.on("close", () => controller.abort())
    await send(refuseAccess(incoming) ?? refuseRoute(incoming) ?? (await exchange(incoming, controller)), outgoing)
  }
  const server = createServer((incoming, outgoing) => {
    respond(incoming, outgoing).catch((error: unknown) => {
      // A client that leaves in the middle of an exchange is no fault.
      if (!outgoing.destroyed) log(Effect.logWarning("A request over HTTP failed.", error))
      outgoing.destroy()
    })
  })
  yield* Effect.acquireRelease(
    Effect.tryPromise({
      try: () => once(server.listen(port, host), "listening"),
      catch: (error) => cannotListen(endpoint, error)
    }),
    () =>
      Effect.promise(() => {
        server.close().closeAllConnections()
        return handler.close()
      })
  )
  const address = server.address()
  return `http://${urlHostOf(host)}:${typeof address === "object" ? address?.port : port}${PATH}`
})
