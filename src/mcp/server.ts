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
import { refuseIgnoredRestrictions, withHostSettings } from "../batch/host-settings.ts"
import type { TypecheckMode } from "../batch/options.ts"
import { reportWhereConfigured, TypecheckDefault } from "../batch/typecheck.ts"
import { passOnNotices, UnreadNotices } from "../commit/notices.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { Progress } from "../model/progress.ts"
import { VERSION } from "../model/version.ts"
import { callTool, type ToolChoice } from "../tools/all.ts"
import { offer } from "../tools/offer.ts"
import { Host } from "../workspace/host.ts"
import { type ClientCalls, trackCancels } from "./cancellation.ts"
import { bugReply, describeTool, progressReporter, replyOf } from "./replies.ts"
import { withTimeSlices } from "./scheduler.ts"

export interface McpOptions extends Omit<ToolChoice, "readOnly"> {
  /** Send each result's `data` as `structuredContent` too. Several hosts then hide the text from the model. */
  readonly structured?: boolean | undefined
  /** For a batch that names none. By default new type errors are reported where a checker is configured and quick. */
  readonly typecheck?: TypecheckMode | undefined
}

class ToolServer extends Server {
  readonly calls: ClientCalls

  constructor(instructions: string, calls: ClientCalls) {
    super({ name: "editset", version: VERSION }, { capabilities: { tools: {} }, instructions })
    this.calls = calls
  }

  /** The SDK keeps the listener that it finds on a transport, and calls it before its own. */
  override connect(transport: Transport): Promise<void> {
    transport.onmessage = (message) => {
      if ("method" in message && message.method === "notifications/cancelled")
        this.calls.cancelled(message.params?.["requestId"])
    }
    return super.connect(transport)
  }
}

/**
 * Gives the function that makes a `Server`, since the SDK wants a new one for each client. Closing the scope
 * interrupts their calls, and waits until each has been undone.
 */
export const makeServerFactory = Effect.fnUntraced(function* (
  options: McpOptions
): Effect.fn.Return<() => Server, Refusal, BatchServices | Scope.Scope> {
  yield* refuseIgnoredRestrictions(options, (yield* Host).readOnly ? ["readOnly"] : [])
  const { tools, instructions } = yield* offer(options)
  const typecheck = options.typecheck ?? (yield* reportWhereConfigured)
  const run = yield* FiberSet.makeRuntimePromise<BatchServices, CallToolResult | void, never>()
  const newClientCalls = trackCancels((unread) => run(passOnNotices(unread)))
  const scheduler = withTimeSlices(yield* Scheduler)

  return () => {
    const server = new ToolServer(instructions, newClientCalls())
    server.setRequestHandler("tools/list", () => ({ tools: tools.map(describeTool) }))
    // The SDK's own route for tools/call would make a protocol error of arguments that arrive as a string or as null.
    server.fallbackRequestHandler = async ({ id, method, params }, { mcpReq: { signal, notify } }) => {
      if (method !== "tools/call") throw new ProtocolError(ProtocolErrorCode.MethodNotFound, "Method not found")
      const token = params?._meta?.progressToken
      const call = callTool(tools, String(params?.["name"]), params?.["arguments"]).pipe(
        Effect.provideService(TypecheckDefault, typecheck),
        Effect.map((result) => replyOf(result, options.structured)),
        Effect.tapDefect((defect) => Effect.logError("A tool call died.", Cause.die(defect))),
        Effect.catchDefect((defect) => Effect.succeed(bugReply(defect)))
      )
      const reporting =
        token === undefined ? call : Effect.provideService(call, Progress, progressReporter(token, notify))
      return server.calls.run(id, signal, (unread) =>
        run(Effect.provideService(reporting, UnreadNotices, unread), { signal, scheduler })
      )
    }
    return server
  }
}, withHostSettings)
