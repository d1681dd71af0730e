/** Tools for LangChain, built with the classes that the caller passes in. */
import type { JsonSchema } from "../model/json-schema.ts"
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

interface Options<Tool> {
  readonly DynamicStructuredTool: new (fields: ToolFields) => Tool
  readonly ToolMessage: new (fields: MessageFields) => unknown
  /** Shows every model the schemas of strict mode. By default only a strict request to OpenAI has them. */
  readonly strict?: boolean | undefined
}

/** Strict mode requires every key, so an optional one may be null, which the tools take for absent. */
const strictSchema = (schema: JsonSchema, isOptional: boolean = false): object => {
  const { type, enum: choices, items, properties, required = [] } = schema
  const entries = Object.entries(properties ?? {})
  return {
    ...schema,
    ...(isOptional && { type: [type, "null"] }),
    ...(isOptional && choices && { enum: [...choices, null] }),
    ...(items && { items: strictSchema(items) }),
    ...(type === "object" && {
      properties: Object.fromEntries(
        entries.map(([key, inner]) => [key, strictSchema(inner, !required.includes(key))])
      ),
      required: entries.map(([key]) => key),
      additionalProperties: false
    })
  }
}

/**
 * Makes a tool also a definition in OpenAI's format, which `ChatOpenAI` copies into its request. Under a
 * `responseFormat` it then marks every tool as strict, and no tool can opt out. Other requests should not make a model
 * type every unused key, so the schema is chosen only when the request is serialized and the mark can be seen.
 */
const openAiDefinition = (name: string, description: string, schema: JsonSchema): object => {
  const functionOf = (strict: boolean | null | undefined): object => ({
    name,
    description,
    parameters: strict ? strictSchema(schema) : schema,
    strict
  })
  return {
    type: "function",
    function: { name, description, parameters: schema },
    toJSON(this: { readonly function?: { readonly strict?: boolean }; readonly strict?: boolean | null }): object {
      // The Chat Completions API nests the function, and the Responses API does not.
      return this.function
        ? { type: "function", function: functionOf(this.function.strict) }
        : { type: "function", ...functionOf(this.strict) }
    }
  }
}

/** Tools for `bindTools` or `createAgent`. Each answers with a `ToolMessage` whose `artifact` is the result's `data`. */
export const langChainTools = <Tool extends { readonly invoke: (...args: Array<never>) => unknown }>(
  workspace: Workspace,
  { DynamicStructuredTool, ToolMessage, strict }: Options<Tool>
): Array<Tool> =>
  Object.values(toolsOf(workspace)).map(({ name, description, jsonSchema, execute }) => {
    const func: ToolFields["func"] = async (args, _, config) => {
      const { success, text, data } = await execute(args, { abortSignal: config?.signal })
      const id = config?.toolCall?.id
      const status = success ? "success" : "error"
      return id ? new ToolMessage({ name, tool_call_id: id, status, content: text, artifact: data }) : text
    }
    // LangChain checks arguments against the schema that it shows the model, so a twin with an open schema runs them.
    const twin = new DynamicStructuredTool({ name, description, schema: { type: "object" }, func })
    const schema = strict ? { ...strictSchema(jsonSchema), type: jsonSchema.type } : jsonSchema
    const shown = new DynamicStructuredTool({ name, description, schema, func })
    const definition = strict ? {} : openAiDefinition(name, description, jsonSchema)
    return Object.assign(shown, definition, { invoke: twin.invoke.bind(twin) })
  })
