/** `Programs` is what lint needs of the machine: running a program on some text, and where programs are. */
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import type { Source } from "../syntax/checker.ts"
import { clip } from "../text/display/clip.ts"
import type { LintProblem } from "./linter.ts"

/** Why a tool did not lint a file. `message` completes the sentence "Ruff did not lint a.py: ". */
export class LintError extends Data.TaggedError("LintError")<{
  /** Every reason but `failed` will hold for the next batch too, so its warning is shown only once. */
  readonly reason: "missing" | "unusable" | "unsafe" | "skipped" | "failed"
  readonly message: string
  readonly cause?: unknown
}> {}

export interface Program {
  readonly command: string
  readonly args: ReadonlyArray<string>
  readonly cwd: string
  readonly env?: Readonly<Record<string, string>> | undefined
}

export interface Output {
  readonly code: number | null
  readonly stdout: string
  readonly stderr: string
}

export class Programs extends Context.Service<
  Programs,
  {
    /** Fails if the program cannot be started. */
    readonly run: (program: Program, stdin: string) => Effect.Effect<Output, LintError>
    /** The problems that the embedded Ruff finds in each source, or undefined where it gave up. */
    readonly embeddedRuff: (
      sources: ReadonlyArray<Source>
    ) => Effect.Effect<ReadonlyArray<ReadonlyArray<LintProblem> | undefined>>
    /** The folders of `PATH`. */
    readonly searchPath: ReadonlyArray<string>
    readonly activeVirtualEnv: string | undefined
    /** The Python runtime that the host declared. */
    readonly python: Pick<Program, "command" | "env"> | undefined
    /** The Node that runs a package's script. */
    readonly node: string
    /** How many programs to run at once. */
    readonly concurrency: number
  }
>()("editset/Programs") {}

/** What a program prints when given `text`. Any exit code but 0 is a failure. */
export const outputOf = Effect.fnUntraced(function* (
  program: Program,
  args: ReadonlyArray<string>,
  text: string
): Effect.fn.Return<string, LintError, Programs> {
  const { run } = yield* Programs
  const { code, stdout, stderr } = yield* run({ ...program, args: [...program.args, ...args] }, text)
  if (code === 0) return stdout
  const ending = code === null ? "it was killed" : `it exited with ${code}`
  const detail = clip(stderr.trim().replace(/[\s━]+/g, " "), 300)
  return yield* new LintError({ reason: "failed", message: detail ? `${ending} (${detail})` : ending })
})
