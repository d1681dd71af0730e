/** `verify` runs a command that the host declared. A model can only name one, so approving an edit approves no new command. */
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import { enclosingBatches } from "../commit/provisional.ts"
import type { StateFolder } from "../commit/state-folder.ts"
import { badArgument, type Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { quoted } from "../model/names.ts"
import { joined, sliceWhole } from "../text/display/clip.ts"
import { Host } from "../workspace/host.ts"
import { Shell, type ShellOutcome } from "./shell.ts"

export const commandFor = Effect.fnUntraced(function* (name: string): Effect.fn.Return<string, Refusal, Host> {
  const declared = new Map(Object.entries((yield* Host).verify))
  const command = declared.get(name)
  if (command !== undefined) return command
  const hint =
    declared.size > 0 ? `Use one of: ${[...declared.keys()].join(", ")}.` : "The host declared none: leave verify out."
  return yield* badArgument(`verify takes the name of a declared check, and ${quoted(name)} is none.`, hint)
})

/** Names the batches that a command is verifying, so that an editset which it starts does not wait for them. */
export const VERIFYING_VARIABLE = "EDITSET_VERIFYING"

const TAIL_CHARS = 3000

const tail = (text: string): string =>
  text.length > TAIL_CHARS ? `…${sliceWhole(text, text.length - TAIL_CHARS)}` : text

type VerifyOutcome = Pick<ShellOutcome, "exit_code" | "timed_out"> & {
  readonly passed: boolean
  readonly output: string
}

const notRun = (output: string): VerifyOutcome => ({ passed: false, exit_code: null, timed_out: false, output })

/** A command that cannot be started has not passed. Nor has one whose `Shell` throws: the batch must still be undone. */
export const runVerify = (root: string, command: string): Effect.Effect<VerifyOutcome, never, Shell | StateFolder> =>
  enclosingBatches.pipe(
    Effect.flatMap((ids) => {
      const env = { [VERIFYING_VARIABLE]: ids.join(",") }
      return Shell.use((shell) =>
        shell.run({ command, cwd: root, env, timeoutMs: LIMITS.verifyMs, maxChars: 4 * TAIL_CHARS })
      )
    }),
    Effect.match({
      onFailure: ({ message }) => notRun(message),
      onSuccess: ({ stdout, stderr, exit_code, timed_out }) => {
        const output = joined([stdout, stderr].map((stream) => tail(stream.trimEnd())))
        return { passed: exit_code === 0 && !timed_out, exit_code, timed_out, output }
      }
    }),
    Effect.catchDefect((defect) =>
      Effect.as(Effect.logError("The Shell threw.", Cause.die(defect)), notRun(`The Shell threw: ${String(defect)}`))
    )
  )
