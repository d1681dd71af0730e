/** `editset mcp`. */
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { layer } from "../node/layer.ts"
import { lintFlags, stateDir, switchFlag, textFlag, typecheckFlag } from "./flags.ts"
import { misuse } from "./input.ts"

const config = {
  roots: Argument.String("root").pipe(
    Argument.withDescription("Directories to open (default: the working directory)"),
    Argument.variadic()
  ),
  readOnly: switchFlag("read-only", "Offer only the tools that never write"),
  tools: textFlag("tools", "A,B", "Offer only these tools"),
  noCommands: switchFlag("no-commands", "Run nothing from the project: no run_command, verify or project linters"),
  checks: Flag.String("verify").pipe(
    Flag.withMetavar("NAME=COMMAND"),
    Flag.withDescription("Declare a check that an edit's verify can name; may be repeated"),
    Flag.atLeast(0)
  ),
  typecheck: typecheckFlag("For edits that name none (default: report where a checker is configured, within 3 s)"),
  structured: switchFlag("structured", "Send each result's data as structuredContent too"),
  stateDir,
  ...lintFlags
}

const declared = (check: string) => {
  const [, name, command] = /^([^=\s]+)=(.*\S.*)$/s.exec(check) ?? []
  return name && command
    ? Effect.succeed([name, command] as const)
    : Effect.fail(
        misuse(`--verify takes NAME=COMMAND, not ${JSON.stringify(check)}.`, 'For example: --verify "test=npm test".')
      )
}

export const mcp = Command.make(
  "mcp",
  config,
  Effect.fnUntraced(function* ({ roots, tools, noCommands, checks, structured, typecheck, ...options }) {
    const verify = Object.fromEntries(yield* Effect.forEach(checks, declared))
    const commands = !noCommands
    const { serveStdio } = yield* Effect.promise(() => import("../mcp/connection.ts"))
    yield* Effect.provide(
      serveStdio({ commands, structured, typecheck, tools: tools?.split(",").map((name) => name.trim()) }),
      layer({ ...options, roots: roots.length > 0 ? roots : ["."], commands, verify })
    )
  })
).pipe(
  Command.withDescription("Serve the tools over MCP, on stdio"),
  Command.withExamples([
    { command: 'editset mcp ~/project --verify "test=npm test"' },
    { command: "editset mcp --no-commands --tools batch_edit,batch_rollback,read_file" }
  ])
)
