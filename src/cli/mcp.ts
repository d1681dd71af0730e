/** `editset mcp`. */
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import type { Endpoint } from "../mcp/http.ts"
import type { McpOptions } from "../mcp/server.ts"
import { allowWatching } from "../node/folder-watch.ts"
import { layer } from "../node/layer.ts"
import { endpointOf, takeToken, TOKEN_VARIABLE } from "./endpoint.ts"
import { lintFlags, pathFlags, repeatedFlag, stateDir, switchFlag, textFlag, typecheckFlag } from "./flags.ts"
import { misuse } from "./input.ts"

const config = {
  roots: Argument.String("root").pipe(
    Argument.withDescription("Directories to open (default: the host's roots, else the working directory)"),
    Argument.variadic()
  ),
  readOnly: switchFlag("read-only", "Offer only the tools that never write"),
  ...pathFlags,
  tools: textFlag("tools", "A,B", "Offer only these tools"),
  runCommand: switchFlag(
    "run-command",
    "Offer run_command too, a shell that the host's sandbox and rules do not cover"
  ),
  noCommands: switchFlag("no-commands", "Run nothing from the project: no run_command, verify or project linters"),
  checks: repeatedFlag("verify", "NAME=COMMAND", "Declare a check that an edit's verify can name"),
  typecheck: typecheckFlag("For edits that name none (default: report where a checker is configured, within 3 s)"),
  structured: switchFlag("structured", "Send each result's data as structuredContent too"),
  http: textFlag("http", "[HOST:]PORT", `Serve over HTTP, on loopback by default, with the token in ${TOKEN_VARIABLE}`),
  allowedHosts: repeatedFlag("allow-host", "NAME", "With --http, a name by which clients reach the server"),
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

const overStdio = Effect.fnUntraced(function* (options: McpOptions) {
  const { serveStdio } = yield* Effect.promise(() => import("../mcp/connection.ts"))
  yield* serveStdio(options)
})

const overHttp = Effect.fnUntraced(function* (endpoint: Endpoint, options: McpOptions) {
  const { serveHttp } = yield* Effect.promise(() => import("../mcp/http.ts"))
  yield* Console.error(`editset: serving ${yield* serveHttp(endpoint, options)}`)
  return yield* Effect.never
}, Effect.scoped)

export const mcp = Command.make(
  "mcp",
  config,
  Effect.fnUntraced(function* ({
    roots,
    tools,
    runCommand,
    noCommands,
    checks,
    structured,
    typecheck,
    http,
    allowedHosts,
    ...options
  }) {
    const verify = Object.fromEntries(yield* Effect.forEach(checks, declared))
    const commands = !noCommands
    const token = yield* takeToken
    if (http === undefined && allowedHosts.length > 0) return yield* misuse("--allow-host needs --http.")
    const endpoint = http === undefined ? undefined : yield* endpointOf(http, token, allowedHosts)
    const named = tools?.split(",").map((name) => name.trim())
    const offered = { structured, typecheck, tools: named, ...(runCommand && { runCommand }) }
    allowWatching()
    yield* Effect.provide(
      // Over HTTP a client's roots are those of another machine, and following them would open any folder to it.
      endpoint ? overHttp(endpoint, offered) : overStdio({ ...offered, followRoots: roots.length === 0 }),
      layer({ ...options, roots: roots.length > 0 ? roots : ["."], commands, verify })
    )
  })
).pipe(
  Command.withDescription("Serve the tools over MCP, on stdio or HTTP"),
  Command.withExamples([
    { command: 'editset mcp ~/project --verify "test=npm test"' },
    { command: "editset mcp --no-commands --tools batch_edit,batch_rollback,read_file" }
  ])
)
