/** `Shell` runs a command line, for `verify` and `run_command`. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { badArgument, type Refusal } from "../model/diagnostic.ts"

/** What a `Shell` is asked to run. */
export interface ShellCommand {
  readonly command: string
  /** Absolute. */
  readonly cwd: string
  /** Added to the environment. */
  readonly env?: Readonly<Record<string, string>>
  readonly timeoutMs: number
  /** How much of the output is kept: its head and its tail. */
  readonly maxChars: number
}

/** How a command ended, and what it printed. */
export interface ShellOutcome {
  readonly stdout: string
  readonly stderr: string
  /** Null if a signal ended the command. */
  readonly exit_code: number | null
  readonly timed_out: boolean
  readonly truncated: boolean
}

/** Runs a command line, for `verify` and `run_command`. */
export class Shell extends Context.Service<
  Shell,
  {
    /** Returns when the command exits. A timeout or an interruption kills its process group. */
    readonly run: (command: ShellCommand) => Effect.Effect<ShellOutcome, Refusal>
  }
>()("editset/Shell") {
  /** Refuses every command. */
  static readonly layerNone: Layer.Layer<Shell> = Layer.succeed(Shell, {
    run: () => Effect.fail(badArgument("Commands are turned off here.", "Ask the user to run it."))
  })
}
