/** `editset call`. */
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { callTool, chooseTools, TOOLS } from "../tools/all.ts"
import { common, inRoot, lintFlags } from "./flags.ts"
import { parseJson, readInput } from "./input.ts"
import { print } from "./output.ts"

const config = {
  tool: Argument.Literals("tool", Object.keys(TOOLS)).pipe(Argument.withDescription("The tool's name")),
  args: Argument.String("json").pipe(Argument.withDescription("Its arguments; - is stdin"), Argument.withDefault("{}")),
  ...common,
  ...lintFlags
}

export const call = Command.make(
  "call",
  config,
  Effect.fnUntraced(function* ({ tool, args, json, ...options }) {
    const sent = yield* parseJson(args === "-" ? yield* readInput(args) : args)
    yield* print(yield* inRoot(options, callTool(yield* chooseTools({}), tool, sent)), json)
  })
).pipe(
  Command.withDescription("Call any tool, as an agent would"),
  Command.withExamples([
    { command: `editset call search_files '{"pattern":"getUser","word":true}'` },
    { command: "editset call batch_edit - < arguments.json" }
  ])
)
