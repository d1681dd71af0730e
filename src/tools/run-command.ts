import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Shell, type ShellOutcome } from "../batch/shell.ts"
import { badArgument } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { quoted } from "../model/names.ts"
import { optional } from "../resolvers/fields.ts"
import { joined } from "../text/display/clip.ts"
import { makeLocate } from "../workspace/locate.ts"
import { resolveRoot } from "../workspace/roots.ts"
import { deniedIn } from "./denylist.ts"
import { countArgument, defineTool, pathArgument, succeeded } from "./tool.ts"

const MAX_SECONDS = 24 * 60 * 60
/** The most that Linux passes to a shell as one argument. */
const MAX_COMMAND_CHARS = 128 * 1024

const textOf = ({ stdout, stderr, exit_code, timed_out }: ShellOutcome, seconds: number): string => {
  const status = timed_out
    ? `✗ timed out after ${seconds} s`
    : exit_code === null
      ? "✗ killed by a signal"
      : `${exit_code === 0 ? "✓" : "✗"} exit ${exit_code}`
  return joined([`run_command ${status}`, stdout.trimEnd(), stderr.trim() && `stderr:\n${stderr.trimEnd()}`])
}

export const runCommand = defineTool({
  name: "run_command",
  title: "Run a command",
  description:
    "Run a shell command in the project, with stdin closed. Gives its exit code and the head and tail of its output. What it changes cannot be undone by batch_rollback. A short denylist stops a few destructive commands; it is no sandbox.",
  input: Schema.Struct({
    path: pathArgument,
    command: Schema.NonEmptyString,
    cwd: optional(Schema.NonEmptyString, "Relative to the root."),
    timeout: optional(
      Schema.Finite.check(Schema.isBetween({ minimum: 0, maximum: MAX_SECONDS })),
      "Seconds. Default 30."
    ),
    max_chars: countArgument("Of output. Default 8000.")
  }),
  readOnly: false,
  openWorld: true,
  handle: Effect.fnUntraced(function* ({ path, command, cwd = ".", timeout, max_chars }) {
    if (command.length > MAX_COMMAND_CHARS)
      return yield* badArgument("The command is longer than a shell takes.", "Write it to a script.")
    const denied = deniedIn(command)
    if (denied)
      return yield* badArgument(`The command is blocked: ${denied} is on the denylist.`, "Ask the user to run it.")
    const { absolute, info } = yield* (yield* makeLocate(yield* resolveRoot(path)))(cwd, { follow: true, write: false })
    if (info?.type !== "Directory")
      return yield* badArgument(`cwd ${quoted(cwd)} is not a directory.`, "Name one inside the root.")
    const seconds = timeout || 30
    const maxChars = Math.min(max_chars || 8000, LIMITS.replyChars - 100)
    const outcome = yield* (yield* Shell).run({ command, cwd: absolute, timeoutMs: seconds * 1000, maxChars })
    return succeeded(outcome, textOf(outcome, seconds))
  })
})
