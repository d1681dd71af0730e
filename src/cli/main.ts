/** The `editset` command. It exits with 0 when done, 1 when refused or failed, and 2 when misused. */
import { Console as NodeConsole } from "node:console"
import { Writable } from "node:stream"
import * as NodeChildProcessSpawner from "@effect/platform-node-shared/NodeChildProcessSpawner"
import * as NodeFileSystem from "@effect/platform-node-shared/NodeFileSystem"
import * as NodePath from "@effect/platform-node-shared/NodePath"
import * as NodeRuntime from "@effect/platform-node-shared/NodeRuntime"
import * as NodeStdio from "@effect/platform-node-shared/NodeStdio"
import * as NodeTerminal from "@effect/platform-node-shared/NodeTerminal"
import * as Cause from "effect/Cause"
import * as CliConfig from "effect/cli/CliConfig"
import * as Command from "effect/cli/Command"
import * as GlobalFlag from "effect/cli/GlobalFlag"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import { VERSION } from "../model/version.ts"
import { apply } from "./apply.ts"
import { call } from "./call.ts"
import { doctor } from "./doctor.ts"
import { init } from "./init.ts"
import { log } from "./log.ts"
import { mcp } from "./mcp.ts"
import { show } from "./show.ts"
import { redo, undo } from "./undo.ts"
import { reworded } from "./wording.ts"

const COMMANDS = [init, mcp, apply, log, show, undo, redo, call, doctor] as const

const editset = Command.make("editset").pipe(
  Command.withDescription("All-or-nothing file editing for AI agents"),
  Command.withSubcommands(COMMANDS),
  Command.withExamples([
    { command: "editset init", description: "Set up the hosts on this machine" },
    { command: "editset mcp ~/project", description: "Serve a project to an MCP host" },
    { command: "editset apply change.patch", description: "Apply a patch or a batch" },
    { command: "editset undo", description: "Take it back" }
  ])
)

const environment = Layer.mergeAll(
  NodeChildProcessSpawner.layer,
  NodeStdio.layer,
  NodeTerminal.layer,
  CliConfig.layer({ builtIns: [GlobalFlag.Help, GlobalFlag.Version, GlobalFlag.Completions] })
).pipe(Layer.provideMerge(Layer.merge(NodeFileSystem.layer, NodePath.layer)))

// Help that was asked for belongs on stdout, and after a misuse stdout must stay clean, so it is held until that is known.
let help = ""
const held = new Writable({
  write: (chunk: Buffer, _encoding, done) => {
    help += chunk.toString()
    done()
  }
})

const misused = (message: string): Effect.Effect<void> =>
  Effect.sync(() => {
    help = ""
    process.stderr.write(`editset: ${message.trim()}\n`)
    process.exitCode = 2
  })

// A closed terminal must undo the call under way, as the signals that `runMain` handles do.
process.on("SIGHUP", () => process.emit("SIGTERM"))

const [first, ...rest] = process.argv.slice(2)
const [topic = "-"] = rest
// With --help an unknown command would be passed over, so it is sent without and reported.
const isKnownTopic = topic.startsWith("-") || topic === "help" || COMMANDS.some(({ name }) => name === topic)
const helpArgs = isKnownTopic ? [...rest, "--help"] : [topic]
const args = first === "help" ? helpArgs : process.argv.slice(2)

Command.runWith(editset, { version: VERSION, renderErrors: false })(args).pipe(
  Effect.catchTags({
    Refusal: ({ message, hint }) => misused(`${message} ${reworded(hint)}`),
    ShowHelp: ({ errors, commandPath }) =>
      errors.length === 0
        ? Effect.void
        : misused([...errors.map(({ message }) => message), `See ${commandPath.join(" ")} --help.`].join("\n"))
  }),
  Effect.andThen(Effect.sync(() => help !== "" && process.stdout.write(help))),
  Effect.provideService(Console.Console, new NodeConsole(held, process.stderr)),
  Effect.provideService(Logger.LogToStderr, true),
  Effect.provide(environment),
  Effect.tapCause((cause) =>
    Effect.sync(() => Cause.hasInterruptsOnly(cause) || process.stderr.write(`${Cause.pretty(cause)}\n`))
  ),
  NodeRuntime.runMain({ disableErrorReporting: true })
)
