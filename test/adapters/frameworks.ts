// Each example, run by its real framework on a scripted model that makes one call and then says "done".
import { AIMessage } from "@langchain/core/messages"
import { fakeModel } from "@langchain/core/testing"
import { setTracingDisabled } from "@openai/agents"
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing"
import { MockLanguageModelV3 } from "ai/test"
import type { Workspace } from "editset/promise"
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Tool from "effect/ai/Tool"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { vi } from "vitest"
import * as anthropic from "../../docs/examples/anthropic.ts"
import * as effectAi from "../../docs/examples/effect-ai.ts"
import * as langchain from "../../docs/examples/langchain.ts"
import * as mastra from "../../docs/examples/mastra.ts"
import * as openAiAgents from "../../docs/examples/openai-agents.ts"
import * as vercelAi from "../../docs/examples/vercel-ai.ts"
import { scriptedClient } from "./anthropic-client.ts"

vi.hoisted(() => {
  const off = ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"]
  for (const name of off) delete process.env[name]
  process.env.MASTRA_TELEMETRY_DISABLED = "1"
})
setTracingDisabled(true)

/** What the model was sent. `isError` is absent where the framework has no such flag. */
export interface Seen {
  readonly answer: unknown
  readonly schemas: Record<string, any>
  readonly text: string
  readonly isError?: boolean
}

type Run = (workspace: Workspace, name: string, args: any, signal?: AbortSignal) => Promise<Seen>

const byName = (tools, schemaOf) => Object.fromEntries(tools.map((tool) => [tool.name, schemaOf(tool)]))

const onAiSdkModel =
  (edit, names = {}): Run =>
  async (workspace, toolName, args, signal) => {
    const usage: any = { inputTokens: { total: 1 }, outputTokens: { total: 1 } }
    const step = (part, unified) => ({ content: [part], finishReason: { unified, raw: unified }, usage, warnings: [] })
    const steps = [
      step({ type: "tool-call", toolCallId: "call_1", toolName, input: JSON.stringify(args) }, "tool-calls"),
      step({ type: "text", text: "done" }, "stop")
    ]
    const model = new MockLanguageModelV3({ ...names, doGenerate: async () => steps.shift()! })
    const answer = await edit(workspace, model, "Edit.", signal)
    const { tools, prompt }: any = model.doGenerateCalls.at(-1)
    const { type, value } = prompt.at(-1).content[0].output ?? {}
    return { answer, schemas: byName(tools, (tool) => tool.inputSchema), text: value, isError: type === "error-text" }
  }

export const FRAMEWORKS: Record<string, Run> = {
  "Vercel AI SDK": onAiSdkModel(vercelAi.edit),

  Mastra: onAiSdkModel(mastra.edit),

  // Mastra reworks schemas for the providers that it knows.
  "Mastra on OpenAI": onAiSdkModel(mastra.edit, { provider: "openai.responses", modelId: "gpt-5" }),
  "Mastra on Anthropic": onAiSdkModel(mastra.edit, { provider: "anthropic.messages", modelId: "claude-sonnet-4-5" }),
  "Mastra on Google": onAiSdkModel(mastra.edit, { provider: "google.generative-ai", modelId: "gemini-2.5-pro" }),

  LangChain: async (workspace, name, args, signal) => {
    const model = fakeModel()
      .respondWithTools([{ name, args, id: "call_1" }])
      .respond(new AIMessage("done"))
    const bindTools = vi.spyOn(model, "bindTools")
    const answer = await langchain.edit(workspace, model, "Edit.", signal)
    const { content, status }: any = model.calls[1].messages.at(-1)
    const schemas = byName(bindTools.mock.calls[0][0], (tool) => tool.schema)
    return { answer, schemas, text: content, isError: status === "error" }
  },

  "OpenAI Agents SDK": async (workspace, name, args, signal) => {
    const model = new ScriptedModel([[functionCall(name, args, { callId: "call_1" })], [assistantMessage("done")]])
    const answer = await openAiAgents.edit(workspace, model, "Edit.", signal)
    const { tools, input }: any = model.lastCall!.request
    return { answer, schemas: byName(tools, (tool) => tool.parameters), text: input.at(-1).output.text }
  },

  "Anthropic SDK": async (workspace, name, args, signal) => {
    const { client, requests } = scriptedClient([{ name, args }])
    const answer = await anthropic.edit(workspace, client, "scripted", "Edit.", signal)
    const [{ content, is_error = false }] = requests[1].messages.at(-1).content
    const schemas = byName(requests[0].tools, (tool) => tool.input_schema)
    return { answer, schemas, text: is_error ? content.replace(/^Error: /, "") : content, isError: is_error }
  },

  "effect/ai": async (workspace, name, params, signal) => {
    const requests: Array<any> = []
    const model = LanguageModel.make({
      generateText: (request) =>
        Effect.succeed([
          requests.push(request) === 1
            ? { type: "tool-call", id: "call_1", name, params }
            : { type: "text", text: "done" }
        ]),
      streamText: () => Stream.empty
    })
    const run = Effect.flatMap(model, (made) => effectAi.edit(workspace, made, "Edit."))
    const answer = await Effect.runPromise(run, { signal })
    const [{ result, isFailure }] = requests[1].prompt.content.at(-1).content
    const schemas = byName(requests[0].tools, (tool) => Tool.getJsonSchema(tool))
    return { answer, schemas, text: result, isError: isFailure }
  }
}
