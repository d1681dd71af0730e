// An editing agent on the Vercel AI SDK.
import { generateText, type LanguageModel, stepCountIs } from "ai"
import { toolsOf } from "editset/adapters"
import type { Workspace } from "editset/promise"

export async function edit(workspace: Workspace, model: LanguageModel, task: string, signal?: AbortSignal) {
  const { text } = await generateText({
    model,
    instructions: workspace.instructions,
    tools: toolsOf(workspace),
    stopWhen: stepCountIs(20),
    prompt: task,
    abortSignal: signal
  })
  return text
}
