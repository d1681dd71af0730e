// An editing agent on effect/ai. Interrupting it undoes the call under way.
import { effectToolkit } from "editset/adapters"
import type { Workspace } from "editset/promise"
import * as Chat from "effect/ai/Chat"
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Effect from "effect/Effect"

export const edit = (workspace: Workspace, model: LanguageModel.LanguageModel, task: string) =>
  Effect.gen(function* () {
    const toolkit = yield* effectToolkit(workspace)
    const chat = yield* Chat.fromPrompt([{ role: "system", content: workspace.instructions }])
    let reply = yield* chat.generateText({ prompt: task, toolkit })
    for (let step = 1; step < 20 && reply.toolCalls.length > 0; step++) {
      reply = yield* chat.generateText({ prompt: [], toolkit })
    }
    return reply.text
  }).pipe(Effect.provideService(LanguageModel.LanguageModel, model))
