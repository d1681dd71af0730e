/** Tools, their results and their progress, in the protocol's shapes. */
import type { CallToolResult, Notification, Tool } from "@modelcontextprotocol/server"
import * as Cause from "effect/Cause"
import { MIB } from "../model/limits.ts"
import { lineStart } from "../text/offsets.ts"
import type { AnyTool, ToolName } from "../tools/all.ts"
import type { ToolResult } from "../tools/tool.ts"

/** Claude Code shows a model only the names of other tools, until it searches for them. */
const ALWAYS_LOADED: ReadonlyArray<ToolName> = ["batch_edit", "batch_rollback", "read_file", "search_files"]

export const describeTool = ({ name, title, description, jsonSchema, readOnly, openWorld = false }: AnyTool): Tool => ({
  name,
  title,
  description,
  inputSchema: { ...jsonSchema(), type: "object" },
  annotations: { readOnlyHint: readOnly, destructiveHint: !readOnly, openWorldHint: openWorld },
  ...(ALWAYS_LOADED.includes(name) && { _meta: { "anthropic/alwaysLoad": true } })
})

const MAX_DIFF_CHARS = 8 * MIB

/** Replies share one stream, so a ping would wait for as long as a huge diff takes to send. */
const structuredContentOf = (data: object): Record<string, unknown> =>
  "diff" in data && typeof data.diff === "string" && data.diff.length > MAX_DIFF_CHARS
    ? { ...data, diff: data.diff.slice(0, lineStart(data.diff, MAX_DIFF_CHARS)), diff_truncated: true }
    : { ...data }

export const replyOf = ({ success, text, data }: ToolResult<object>, structured = false): CallToolResult => ({
  content: [{ type: "text", text }],
  ...(!success && { isError: true }),
  ...(structured && { structuredContent: structuredContentOf(data) })
})

export const bugReply = (defect: unknown): CallToolResult => {
  const text = `editset has a bug; please report it.\n${Cause.pretty(Cause.die(defect)).slice(0, 2000)}`
  return { content: [{ type: "text", text }], isError: true }
}

const PROGRESS_EVERY_MS = 200

export const progressReporter = (
  progressToken: string | number,
  send: (notification: Notification) => Promise<void>
): ((message: string) => void) => {
  let progress = 0
  let last = -Infinity
  return (message) => {
    if (performance.now() - last < PROGRESS_EVERY_MS) return
    last = performance.now()
    // Sending fails only when the client has left, which ends the call anyway.
    send({ method: "notifications/progress", params: { progressToken, progress: ++progress, message } }).catch(() => {})
  }
}
