/** Function tools for the OpenAI Agents SDK. */
import type { JsonSchema } from "../model/json-schema.ts"
import type { Workspace } from "../promise.ts"
import { toolsOf } from "./neutral.ts"

interface FunctionToolOptions {
  readonly name: string
  readonly description: string
  /** Strict mode would make every optional key required. */
  readonly strict: false
  readonly parameters: {
    readonly type: "object"
    readonly properties: Record<string, JsonSchema>
    readonly required: Array<string>
    readonly additionalProperties: true
  }
  readonly execute: (args: unknown, context?: unknown, details?: { readonly signal?: AbortSignal }) => Promise<string>
}

/** `tool` is the SDK's function of that name. */
export const openAiAgentsTools = <Tool>(
  workspace: Workspace,
  { tool }: { readonly tool: (options: FunctionToolOptions) => Tool }
): Array<Tool> =>
  Object.values(toolsOf(workspace)).map(({ name, description, jsonSchema, execute }) =>
    tool({
      name,
      description,
      strict: false,
      parameters: { properties: {}, required: [], ...jsonSchema, additionalProperties: true },
      execute: async (args, _, details) => (await execute(args, { abortSignal: details?.signal })).text
    })
  )
