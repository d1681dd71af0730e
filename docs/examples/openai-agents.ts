// Editing agents on the OpenAI Agents SDK.
import { Agent, applyPatchTool, type Model, run, tool } from "@openai/agents"
import { openAiAgentsEditor, openAiAgentsTools } from "editset/adapters"
import type { Workspace } from "editset/promise"

export async function edit(workspace: Workspace, model: Model | string, task: string, signal?: AbortSignal) {
  const agent = new Agent({
    name: "Editor",
    model,
    instructions: workspace.instructions,
    tools: openAiAgentsTools(workspace, { tool })
  })
  const { finalOutput } = await run(agent, task, { maxTurns: 20, signal })
  return finalOutput
}

export async function patch(workspace: Workspace, model: Model | string, task: string, signal?: AbortSignal) {
  const editor = openAiAgentsEditor(workspace, { signal })
  const agent = new Agent({ name: "Patcher", model, tools: [applyPatchTool({ editor })] })
  const { finalOutput } = await run(agent, task, { maxTurns: 20, signal })
  return finalOutput
}
