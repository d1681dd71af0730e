/** The MCP server: the one list of tools behind the SDK's low-level `Server`. */
import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type Transport
} from "@modelcontextprotocol/server"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import { Scheduler } from "effect/Scheduler"
import type * as Scope from "effect/Scope"
import type { BatchServices } from "../batch/apply.ts"
import { refuseIgnoredRestrictions } from "../batch/host-settings.ts"
import type { TypecheckMode } from "../batch/options.ts"
import { RepliesFollow } from "../batch/late.ts"
import { reportWhereConfigured, TypecheckDefault } from "../batch/typecheck.ts"
import { OnRead, warmingUp } from "../batch/warm-up.ts"
import { passOnNotices, UnreadNotices } from "../commit/notices.ts"
import { StateFolder } from "../commit/state-folder.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { Progress } from "../model/progress.ts"
import { VERSION } from "../model/version.ts"
import { callTool, type ToolChoice } from "../tools/all.ts"
import { offer } from "../tools/offer.ts"
import { Host } from "../workspace/host.ts"
import { trackCalls } from "./cancellation.ts"
import { ClientRoots } from "./client-roots.ts"
import { bugReply, describeTool, progressReporter, replyOf } from "./replies.ts"
import { withTimeSlices } from "./scheduler.ts"

/** Which tools the server offers, and how it answers. Roots and restrictions are options of the services' Layer. */
export interface McpOptions extends Omit<ToolChoice, "readOnly"> {
  /** Send each result's `data` as `structuredContent` too. Several hosts then hide the text from the model. */
  readonly structured?: boolean | undefined
  /** For a batch that names none. By default new type errors are reported where a checker is configured and quick. */
  readonly typecheck?: TypecheckMode | undefined
  /** Work in the roots that the client lists, if it does, instead of the Layer's. It can then open any directory. */
  readonly followRoots?: boolean | undefined
}

class ToolServer extends Server {
  readonly #onCancel: (id: unknown) => void

  constructor(instructions: string, onCancel: (id: unknown) => void) {
    super({ name: "editset", version: VERSION }, { capabilities: { tools: {} }, instructions })
    this.#onCancel = onCancel
  }

  /** The SDK keeps the listener that it finds on a transport, and calls it before its own. */
  override connect(transport: Transport): Promise<void> {
    transport.onmessage = (message) => {
      if ("method" in message && message.method === "notifications/cancelled")
        this.#onCancel(message.params?.["requestId"])
    }
    return super.connect(transport)
  }
}

/**
 * Gives the function that makes a `Server`, since the SDK wants a new one for each connection and each request over HTTP.
 * Closing the scope interrupts their calls, and waits until each has been undone.
 */
export const makeServerFactory = Effect.fnUntraced(function* (
  options: McpOptions
): Effect.fn.Return<(ownFolder?: StateFolder["Service"]) => Server, Refusal, BatchServices | Scope.Scope> {
  const { roots, readOnly, protect, hide } = yield* Host
  yield* refuseIgnoredRestrictions(options, [
    ...(readOnly ? ["readOnly"] : []),
    ...(protect.length > 0 ? ["protect"] : []),
    ...(hide.length > 0 ? ["hide"] : [])
  ])
  const { tools, instructions } = yield* offer(options)
  const typecheck = options.typecheck ?? (yield* reportWhereConfigured)
  const onRead = tools.every((tool) => tool.readOnly) ? () => Effect.void : yield* warmingUp
  const run = yield* FiberSet.makeRuntimePromise<BatchServices, CallToolResult | void, never>().pipe(
    Effect.provideService(TypecheckDefault, typecheck),
    Effect.provideService(RepliesFollow, true),
    Effect.provideService(OnRead, onRead)
  )
  const calls = trackCalls()
  const scheduler = withTimeSlices(yield* Scheduler)
  const folder = yield* StateFolder

  return (ownFolder = folder) => {
    const inSession = Effect.provideService(StateFolder, ownFolder)
    const server = new ToolServer(instructions, (id) => calls.cancelled(ownFolder, id))
    const clientRoots = options.followRoots ? new ClientRoots(server, roots) : undefined
    server.setRequestHandler("tools/list", () => ({ tools: tools.map(describeTool) }))
    // The SDK's own route for tools/call would make a protocol error of arguments that arrive as a string or as null.
    server.fallbackRequestHandler = async ({ id, method, params }, { mcpReq: request }) => {
      if (method !== "tools/call") throw new ProtocolError(ProtocolErrorCode.MethodNotFound, "Method not found")
      const question = clientRoots?.question(request)
      if (question) return question
      const { signal, notify } = request
      const token = params?._meta?.progressToken
      const tool = callTool(tools, String(params?.["name"]), params?.["arguments"])
      const call = (clientRoots?.within(request, tool) ?? tool).pipe(
        Effect.map((result) => replyOf(result, options.structured)),
        Effect.tapDefect((defect) => Effect.logError("A tool call died.", Cause.die(defect))),
        Effect.catchDefect((defect) => Effect.succeed(bugReply(defect)))
      )
      const reporting =
        token === undefined ? call : Effect.provideService(call, Progress, progressReporter(token, notify))
      return calls.run(
        ownFolder,
        id,
        signal,
        (unread) => run(inSession(Effect.provideService(reporting, UnreadNotices, unread)), { signal, scheduler }),
        (unread) => run(inSession(passOnNotices(unread)))
      )
    }
    return server
  }
})
