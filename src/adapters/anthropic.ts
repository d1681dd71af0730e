/** Tools for the Anthropic SDK's tool runner. */
import type { ToolInfo, Workspace } from "../promise.ts"
import { type NeutralTool, toolsOf } from "./neutral.ts"

export interface Runnable {
  readonly parse: (input: unknown) => unknown
  /** Gives the result's text. A failure is thrown, with that text as its message: the runner then sets `is_error`. */
  readonly run: (input: unknown, context?: { readonly signal?: AbortSignal | null | undefined }) => Promise<string>
}

interface AnthropicTool extends Runnable {
  readonly type: "custom"
  readonly name: string
  readonly description: string
  readonly input_schema: ToolInfo["jsonSchema"]
}

export const runnable = (execute: NeutralTool["execute"]): Runnable => ({
  parse: (input) => input,
  run: async (input, context) => {
    const { success, text } = await execute(input, { abortSignal: context?.signal ?? undefined })
    if (!success) throw new Error(text)
    return text
  }
})

/** The `tools` of `client.beta.messages.toolRunner`. */
export const anthropicTools = (workspace: Workspace): Array<AnthropicTool> =>
  Object.values(toolsOf(workspace)).map(({ name, description, jsonSchema, execute }) => ({
    type: "custom",
    name,
    description,
    input_schema: jsonSchema,
    ...runnable(execute)
  }))
