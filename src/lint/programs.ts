/** `Programs` is what lint needs of the machine: running a program on some text, and where programs are. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { Source } from "../syntax/checker.ts"
import { clip } from "../text/display/clip.ts"
import type { LintProblem } from "./linter.ts"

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
    /** Fails, in words, if the program cannot be run. */
    readonly run: (program: Program, stdin: string) => Effect.Effect<Output, string>
    /** The problems that the built-in Ruff finds in each source; nothing where it gave up. */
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

/** What a program prints for `text`. Any exit code but 0 is a failure, in words. */
export const outputOf = Effect.fnUntraced(function* (
  program: Program,
  args: ReadonlyArray<string>,
  text: string
): Effect.fn.Return<string, string, Programs> {
  const { code, stdout, stderr } = yield* (yield* Programs).run({ ...program, args: [...program.args, ...args] }, text)
  if (code === 0) return stdout
  const said = clip(stderr.trim().replace(/[\s━]+/g, " "), 300)
  return yield* Effect.fail(`${code === null ? "it was killed" : `it exited with ${code}`}${said && ` (${said})`}`)
})
