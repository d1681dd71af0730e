/** The neutral shape of a tool, from which every framework's is made. The Vercel AI SDK takes it as it is. */
import type { ToolInfo, ToolResult, Workspace } from "../promise.ts"

/** A Standard Schema with its JSON Schema. */
export interface InputSchema {
  readonly "~standard": {
    readonly version: 1
    readonly vendor: string
    readonly validate: (value: unknown) => { readonly value: unknown }
    readonly jsonSchema: Readonly<Record<"input" | "output", () => Record<string, unknown>>>
  }
}

export interface ModelOutput {
  readonly type: "text" | "error-text"
  readonly value: string
}

/** A tool in the shape that the Vercel AI SDK takes, and from which the other adapters make theirs. */
export interface NeutralTool extends ToolInfo {
  /** Passes every value: a framework that refused one would send its own error in place of the remedy. */
  readonly inputSchema: InputSchema
  /** Takes arguments as the model sent them. A refusal is a result; aborting undoes the call and rejects. */
  readonly execute: (
    args: unknown,
    options?: { readonly abortSignal?: AbortSignal | undefined }
  ) => Promise<ToolResult<object>>
  /** The part of a result that is for the model. */
  readonly toModelOutput: (call: { readonly output: ToolResult<object> }) => ModelOutput
}

const neutralTool = (workspace: Workspace, info: ToolInfo): NeutralTool => {
  // Frameworks change the schemas that they are handed, so each gets a copy.
  const copy = (): ToolInfo["jsonSchema"] => structuredClone(info.jsonSchema)
  return {
    ...info,
    jsonSchema: copy(),
    inputSchema: {
      "~standard": {
        version: 1,
        vendor: "editset",
        validate: (value) => ({ value }),
        jsonSchema: { input: copy, output: copy }
      }
    },
    execute: (args, options) => workspace.call(info.name, args, { signal: options?.abortSignal }),
    toModelOutput: ({ output }) => ({ type: output.success ? "text" : "error-text", value: output.text })
  }
}

/** The tools that the workspace offers, by name. */
export const toolsOf = (workspace: Workspace): Record<string, NeutralTool> =>
  Object.fromEntries(workspace.tools.map((info) => [info.name, neutralTool(workspace, info)]))
