// An editing agent on Mastra.
import { Agent } from "@mastra/core/agent"
import type { MastraModelConfig } from "@mastra/core/llm"
import { mastraTools } from "editset/adapters"
import type { Workspace } from "editset/promise"

export async function edit(workspace: Workspace, model: MastraModelConfig, task: string, signal?: AbortSignal) {
  const agent = new Agent({
    id: "editor",
    name: "Editor",
    model,
    instructions: workspace.instructions,
    tools: mastraTools(workspace)
  })
  const { text } = await agent.generate(task, { maxSteps: 20, abortSignal: signal })
  return text
}
