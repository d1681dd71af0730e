/** The MCP server: the one list of tools behind the SDK's low-level `Server`. */
import { Server } from "@modelcontextprotocol/sdk/server/index.js"
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js"
import {
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type ServerNotification,
  type Tool
} from "@modelcontextprotocol/sdk/types.js"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Latch from "effect/Latch"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import { Scheduler } from "effect/Scheduler"
import type * as Scope from "effect/Scope"
import type { BatchServices } from "../batch/apply.ts"
import { refuseIgnoredRestrictions, withHostSettings } from "../batch/host-settings.ts"
import type { TypecheckMode } from "../batch/options.ts"
import { reportWhereConfigured, TypecheckDefault } from "../batch/typecheck.ts"
import { passOnNotices, UnreadNotices } from "../commit/notices.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { MIB } from "../model/limits.ts"
import { Progress } from "../model/progress.ts"
import { VERSION } from "../model/version.ts"
import { lineStart } from "../text/diffs/text-diff.ts"
import { type AnyTool, callTool, type ToolChoice } from "../tools/all.ts"
import { offer } from "../tools/offer.ts"
import { Host } from "../workspace/host.ts"
import { watchCancels } from "./cancellation.ts"
import { withTimeSlices } from "./scheduler.ts"
import { StdioTransport } from "./stdio.ts"

export interface McpOptions extends Omit<ToolChoice, "readOnly"> {
  /** Send each result's `data` as `structuredContent` too. Several hosts then hide the text from the model. */
  readonly structured?: boolean | undefined
  /** For a batch that names none. By default new type errors are reported where a checker is configured and quick. */
  readonly typecheck?: TypecheckMode | undefined
}

const describeTool = ({ name, title, description, jsonSchema, readOnly, openWorld = false }: AnyTool): Tool => ({
  name,
  title,
  description,
  inputSchema: { ...jsonSchema(), type: "object" },
  annotations: { readOnlyHint: readOnly, destructiveHint: !readOnly, openWorldHint: openWorld }
})

const MAX_DIFF_CHARS = 8 * MIB

/** Replies share one stream, so a ping would wait for as long as a huge diff takes to send. */
const structuredContentOf = (data: object): Record<string, unknown> =>
  "diff" in data && typeof data.diff === "string" && data.diff.length > MAX_DIFF_CHARS
    ? { ...data, diff: data.diff.slice(0, lineStart(data.diff, MAX_DIFF_CHARS)), diff_truncated: true }
    : { ...data }

const PROGRESS_EVERY_MS = 200

const progressReporter = (
  progressToken: string | number,
  send: (notification: ServerNotification) => Promise<void>
) => {
  let progress = 0
  let last = -Infinity
  return (message: string): void => {
    if (performance.now() - last < PROGRESS_EVERY_MS) return
    last = performance.now()
    // Sending fails only when the client has left, which ends the call anyway.
    send({ method: "notifications/progress", params: { progressToken, progress: ++progress, message } }).catch(() => {})
  }
}

/** Serves until the scope closes, and gives an Effect that waits for the client to leave. */
const connect = Effect.fnUntraced(function* (
  transport: Transport,
  options: McpOptions
): Effect.fn.Return<Effect.Effect<void>, Refusal, BatchServices | Scope.Scope> {
  yield* refuseIgnoredRestrictions(options, (yield* Host).readOnly ? ["readOnly"] : [])
  const { tools, instructions } = yield* offer(options)
  const server = new Server({ name: "editset", version: VERSION }, { capabilities: { tools: {} }, instructions })
  const typecheck = options.typecheck ?? (yield* reportWhereConfigured)
  // Closing the scope interrupts the calls in the set, and waits until each has been undone.
  const run = yield* FiberSet.makeRuntimePromise<BatchServices, CallToolResult | void, never>()
  const runCall = watchCancels(transport, (unread) => run(passOnNotices(unread)))
  const scheduler = withTimeSlices(yield* Scheduler)

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(describeTool) }))
  // The SDK's own route for tools/call would make a protocol error of arguments that arrive as a string or as null.
  server.fallbackRequestHandler = async ({ id, method, params }, { signal, sendNotification }) => {
    if (method !== "tools/call") throw new McpError(ErrorCode.MethodNotFound, "Method not found")
    const token = params?._meta?.progressToken
    const call = callTool(tools, String(params?.["name"]), params?.["arguments"]).pipe(
      Effect.provideService(TypecheckDefault, typecheck),
      Effect.map(({ success, text, data }): CallToolResult => ({
        content: [{ type: "text", text }],
        ...(!success && { isError: true }),
        ...(options.structured && { structuredContent: structuredContentOf(data) })
      })),
      Effect.tapDefect((defect) => Effect.logError("A tool call died.", Cause.die(defect))),
      Effect.catchDefect((defect) => {
        const text = `editset has a bug; please report it.\n${Cause.pretty(Cause.die(defect)).slice(0, 2000)}`
        return Effect.succeed<CallToolResult>({ content: [{ type: "text", text }], isError: true })
      })
    )
    const reporting =
      token === undefined ? call : Effect.provideService(call, Progress, progressReporter(token, sendNotification))
    return runCall(id, signal, (unread) =>
      run(Effect.provideService(reporting, UnreadNotices, unread), { signal, scheduler })
    )
  }

  const disconnected = yield* Latch.make()
  server.onclose = () => disconnected.openUnsafe()
  yield* Effect.acquireRelease(
    Effect.promise(() => server.connect(transport)),
    () => Effect.promise(() => server.close())
  )
  return disconnected.await
}, withHostSettings)

/** The server on any transport of the SDK, for as long as the Layer lives. */
export const layer = (transport: Transport, options: McpOptions = {}): Layer.Layer<never, Refusal, BatchServices> =>
  Layer.effectDiscard(connect(transport, options))

/** Serves this process's stdin and stdout until the client leaves. Logs go to stderr, since stdout is the protocol's. */
export const serveStdio = (options: McpOptions = {}): Effect.Effect<void, Refusal, BatchServices> =>
  Effect.suspend(() =>
    Effect.scoped(Effect.flatten(connect(new StdioTransport(process.stdin, process.stdout), options)))
  ).pipe(Effect.provideService(Logger.LogToStderr, true))
