// Editing agents on the Anthropic SDK's tool runner.
import type Anthropic from "@anthropic-ai/sdk"
import { anthropicTextEditor, anthropicTools } from "editset/adapters"
import type { Workspace } from "editset/promise"

export async function edit(workspace: Workspace, client: Anthropic, model: string, task: string, signal?: AbortSignal) {
  const reply = await client.beta.messages.toolRunner(
    {
      model,
      max_tokens: 16_000,
      max_iterations: 20,
      system: workspace.instructions,
      tools: anthropicTools(workspace),
      messages: [{ role: "user", content: task }]
    },
    { signal }
  )
  return reply.content.find((block) => block.type === "text")?.text
}

export async function editText(workspace: Workspace, client: Anthropic, model: string, task: string) {
  const reply = await client.beta.messages.toolRunner({
    model,
    max_tokens: 16_000,
    max_iterations: 20,
    system: `The project is in ${workspace.root}.`,
    tools: [anthropicTextEditor(workspace)],
    messages: [{ role: "user", content: task }]
  })
  return reply.content.find((block) => block.type === "text")?.text
}
