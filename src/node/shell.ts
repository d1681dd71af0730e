/** `Shell` on the system's shell. */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { Shell, type ShellCommand, type ShellOutcome } from "../batch/shell.ts"
import { Refusal } from "../model/diagnostic.ts"
import { Progress } from "../model/progress.ts"
import { Excerpt } from "../text/display/excerpt.ts"
import { runShell } from "./shell-process.ts"

const reportSeconds = Effect.gen(function* () {
  const progress = yield* Progress
  for (let seconds = 1; ; seconds++) {
    yield* Effect.sleep(1000)
    progress(`The command has run for ${seconds} s`)
  }
})

const run = Effect.fnUntraced(function* ({
  command,
  cwd,
  env,
  timeoutMs,
  maxChars
}: ShellCommand): Effect.fn.Return<ShellOutcome, Refusal> {
  const kept = { stdout: new Excerpt(maxChars), stderr: new Excerpt(maxChars) }
  const decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() }
  const exit = yield* runShell({ command, cwd, env }, (stream, chunk) =>
    kept[stream].add(decoders[stream].decode(chunk, { stream: true }))
  ).pipe(
    Effect.raceFirst(reportSeconds),
    Effect.timeoutOption(timeoutMs),
    Effect.mapError(
      ({ message }) =>
        new Refusal({
          code: "IO_ERROR",
          message: `The command cannot be started: ${message}.`,
          hint: "Check the command and its directory."
        })
    )
  )
  const { stdout, stderr } = kept
  // Each stream gets half, and whatever the other leaves.
  const forStderr = Math.min(stderr.length, Math.max(Math.floor(maxChars / 2), maxChars - stdout.length))
  return {
    stdout: stdout.within(maxChars - forStderr),
    stderr: stderr.within(forStderr),
    exit_code: Option.getOrNull(exit),
    timed_out: Option.isNone(exit),
    truncated: stdout.length + stderr.length > maxChars
  }
})

export const layerShell: Layer.Layer<Shell> = Layer.succeed(Shell, { run })
