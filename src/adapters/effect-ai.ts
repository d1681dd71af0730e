/** A toolkit for `effect/ai`. */
import type * as Tool from "effect/ai/Tool"
import type * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ToolResult, Workspace } from "../promise.ts"
import { engineOf } from "./engine.ts"
import { toolsOf } from "./neutral.ts"

type TextTool = Tool.Tool<
  string,
  {
    readonly parameters: typeof Schema.Unknown
    readonly success: typeof Schema.String
    readonly failure: typeof Schema.String
    readonly failureMode: "return"
  }
>

const callTool = (workspace: Workspace, name: string, args: unknown): Effect.Effect<ToolResult<object>> => {
  const engine = engineOf(workspace)
  if (engine?.call === workspace.call) return engine.callEffect(name, args)
  // The host has wrapped `call`, perhaps to approve each edit, so it must not be bypassed.
  return Effect.callback((resume, signal) => {
    const result = workspace.call(name, args, { signal })
    const ended = Promise.allSettled([result]).then(() => resume(Effect.promise(() => result)))
    // An interruption is over only once the call is undone.
    return Effect.promise(() => ended)
  })
}

/** The `toolkit` of `LanguageModel.generateText` or a `Chat`, with its handlers. */
export const effectToolkit = Effect.fnUntraced(function* (
  workspace: Workspace
): Effect.fn.Return<Toolkit.WithHandler<Record<string, TextTool>>> {
  // These are loaded here, so that users of other frameworks do not wait for them.
  const { dynamic, Readonly, Strict } = yield* Effect.promise(() => import("effect/ai/Tool"))
  const { make } = yield* Effect.promise(() => import("effect/ai/Toolkit"))
  const tools = Object.values(toolsOf(workspace))
  const declared = tools.map(({ name, description, jsonSchema, readOnly }): TextTool =>
    dynamic(name, {
      description,
      parameters: jsonSchema,
      success: Schema.String,
      failure: Schema.String,
      failureMode: "return"
    })
      .annotate(Readonly, readOnly)
      // OpenAI's provider is strict by default, and OpenAI then rejects a schema with optional keys.
      .annotate(Strict, false)
  )
  const toolkit = make(...declared)
  const handlerOf = (name: string) => (args: unknown) =>
    Effect.flatMap(callTool(workspace, name, args), ({ success, text }) =>
      success ? Effect.succeed(text) : Effect.fail(text)
    )
  const handlers = Object.fromEntries(tools.map(({ name }) => [name, handlerOf(name)]))
  return yield* Effect.provide(toolkit, toolkit.toLayer(handlers))
})
