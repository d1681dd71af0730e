// An editing agent on LangChain's core.
import type { BaseChatModel } from "@langchain/core/language_models/chat_models"
import { type BaseMessage, HumanMessage, SystemMessage, ToolMessage } from "@langchain/core/messages"
import { DynamicStructuredTool } from "@langchain/core/tools"
import { langChainTools } from "editset/adapters"
import type { Workspace } from "editset/promise"

export async function edit(workspace: Workspace, model: BaseChatModel, task: string, signal?: AbortSignal) {
  const tools = langChainTools(workspace, { DynamicStructuredTool, ToolMessage })
  const withTools = model.bindTools?.(tools)
  if (!withTools) throw new Error("The model cannot call tools.")

  const messages: Array<BaseMessage> = [new SystemMessage(workspace.instructions), new HumanMessage(task)]
  for (let step = 0; step < 20; step++) {
    const reply = await withTools.invoke(messages, { signal })
    if (!reply.tool_calls?.length) return reply.text
    messages.push(reply)
    for (const call of reply.tool_calls) {
      const tool = tools.find(({ name }) => name === call.name)
      if (!tool) throw new Error(`There is no tool ${call.name}.`)
      messages.push(await tool.invoke(call, { signal }))
    }
  }
  throw new Error("The model did not finish in 20 steps.")
}
