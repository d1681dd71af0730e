/** A toolkit for `effect/ai`. */
import type * as Tool from "effect/ai/Tool"
import type * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Workspace } from "../promise.ts"
import { type NeutralTool, toolsOf } from "./neutral.ts"

type TextTool = Tool.Tool<
  string,
  {
    readonly parameters: typeof Schema.Unknown
    readonly success: typeof Schema.String
    readonly failure: typeof Schema.String
    readonly failureMode: "return"
  }
>

const handlerOf =
  ({ execute }: NeutralTool) =>
  (args: unknown): Effect.Effect<string, string> =>
    Effect.callback((resume, abortSignal) => {
      const ended = execute(args, { abortSignal }).then(
        ({ success, text }) => resume(success ? Effect.succeed(text) : Effect.fail(text)),
        (defect: unknown) => resume(Effect.die(defect))
      )
      // An interruption is over only once the call is undone.
      return Effect.promise(() => ended)
    })

/** The `toolkit` of `LanguageModel.generateText` or a `Chat`, with its handlers. */
export const effectToolkit = Effect.fnUntraced(function* (
  workspace: Workspace
): Effect.fn.Return<Toolkit.WithHandler<Record<string, TextTool>>> {
  // Loaded here, so that users of other frameworks do not wait for them.
  const [{ dynamic, Readonly }, { make }] = yield* Effect.promise(() =>
    Promise.all([import("effect/ai/Tool"), import("effect/ai/Toolkit")])
  )
  const tools = Object.values(toolsOf(workspace))
  const declared = tools.map(({ name, description, jsonSchema, readOnly }): TextTool =>
    dynamic(name, {
      description,
      parameters: jsonSchema,
      success: Schema.String,
      failure: Schema.String,
      failureMode: "return"
    }).annotate(Readonly, readOnly)
  )
  const toolkit = make(...declared)
  const handlers = Object.fromEntries(tools.map((tool) => [tool.name, handlerOf(tool)]))
  return yield* Effect.provide(toolkit, toolkit.toLayer(handlers))
})
