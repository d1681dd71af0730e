/** `editset call`. */
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { type AnyTool, callTool, chooseTools, TOOLS } from "../tools/all.ts"
import { common, inRoot, lintFlags, pathFlags } from "./flags.ts"
import { parseJson, readInput } from "./input.ts"
import { print } from "./output.ts"

const config = {
  tool: Argument.Literals("tool", Object.keys(TOOLS)).pipe(Argument.withDescription("The tool's name")),
  args: Argument.String("json").pipe(Argument.withDescription("Its arguments; - is stdin"), Argument.withDefault("{}")),
  ...pathFlags,
  ...common,
  ...lintFlags
}

const toolLine = ({ name, title }: AnyTool): string => `  ${name.padEnd(18)}${title}`

export const call = Command.make(
  "call",
  config,
  Effect.fnUntraced(function* ({ tool, args, json, ...options }) {
    const sent = yield* parseJson(args === "-" ? yield* readInput(args) : args)
    const result = yield* inRoot(options, callTool(yield* chooseTools({ tools: [tool] }), tool, sent))
    // A command that failed, or a check that found errors, is a successful call to a model but a failure to a shell.
    yield* print(result, json, result.success && !result.text.startsWith(`${tool} ✗`))
  })
).pipe(
  Command.withShortDescription("Call any tool, as an agent would"),
  Command.withDescription(["Call any tool, as an agent would:", "", ...Object.values(TOOLS).map(toolLine)].join("\n")),
  Command.withExamples([
    { command: `editset call search_files '{"pattern":"getUser","word":true}'` },
    { command: "editset call batch_edit - < arguments.json" }
  ])
)
