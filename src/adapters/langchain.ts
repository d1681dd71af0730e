/** Tools for LangChain, built with the classes that the caller passes in. */
import type { ToolInfo, ToolResult, Workspace } from "../promise.ts"
import { toolsOf } from "./neutral.ts"

interface ToolFields {
  readonly name: string
  readonly description: string
  readonly schema: ToolInfo["jsonSchema"]
  readonly func: (
    args: unknown,
    runManager?: unknown,
    config?: { readonly signal?: AbortSignal; readonly toolCall?: { readonly id?: string } }
  ) => Promise<unknown>
}

interface MessageFields {
  readonly name: string
  readonly tool_call_id: string
  readonly status: "success" | "error"
  readonly content: string
  readonly artifact: ToolResult<object>["data"]
}

interface Classes<Tool> {
  readonly DynamicStructuredTool: new (fields: ToolFields) => Tool
  readonly ToolMessage: new (fields: MessageFields) => unknown
}

/** Each tool answers a tool call with a `ToolMessage` whose `artifact` is the result's `data`. */
export const langChainTools = <Tool extends { readonly invoke: (...args: Array<never>) => unknown }>(
  workspace: Workspace,
  { DynamicStructuredTool, ToolMessage }: Classes<Tool>
): Array<Tool> =>
  Object.values(toolsOf(workspace)).map(({ name, description, jsonSchema, execute }) => {
    const func: ToolFields["func"] = async (args, _, config) => {
      const { success, text, data } = await execute(args, { abortSignal: config?.signal })
      const [id, status] = [config?.toolCall?.id, success ? "success" : "error"] as const
      return id ? new ToolMessage({ name, tool_call_id: id, status, content: text, artifact: data }) : text
    }
    // LangChain checks arguments against the schema that it shows the model, so a twin with an open schema runs them.
    const twin = new DynamicStructuredTool({ name, description, schema: { type: "object" }, func })
    const shown = new DynamicStructuredTool({ name, description, schema: jsonSchema, func })
    return Object.assign(shown, { invoke: twin.invoke.bind(twin) })
  })
