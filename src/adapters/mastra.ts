/** Tools for a Mastra agent. */
import type { ToolResult, Workspace } from "../promise.ts"
import { type ModelOutput, type NeutralTool, toolsOf } from "./neutral.ts"

interface MastraTool extends Pick<NeutralTool, "description" | "inputSchema" | "execute"> {
  readonly id: string
  readonly toModelOutput: (output: ToolResult<object>) => ModelOutput
}

/** The `tools` of an `Agent`. */
export const mastraTools = (workspace: Workspace): Record<string, MastraTool> =>
  Object.fromEntries(
    Object.values(toolsOf(workspace)).map(({ name, description, inputSchema, execute, toModelOutput }) => [
      name,
      { id: name, description, inputSchema, execute, toModelOutput: (output) => toModelOutput({ output }) }
    ])
  )
