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
  readonly reason: "missing" | "unusable" | "unsafe" | "untrusted" | "skipped" | "failed"
  readonly message: string
  readonly cause?: unknown
}> {}

/** `path` is absolute. */
export const untrusted = (path: string): LintError =>
  new LintError({
    reason: "untrusted",
    message: `it would load ${path}, which editset has written; restart editset to accept that`
  })

export const exitError = (code: number | null, stderr: string): LintError => {
  const ending = code === null ? "it was killed" : `it exited with ${code}`
  const detail = clip(stderr.trim().replace(/[\s━]+/g, " "), 300)
  return new LintError({ reason: "failed", message: detail ? `${ending} (${detail})` : ending })
}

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

/** A text for a tool that stays loaded in a worker. */
export interface WorkerJob {
  readonly tool: "prettier" | "eslint"
  /** The folder of the tool's package. */
  readonly home: string
  readonly cwd: string
  readonly configFiles: ReadonlyArray<string>
  /** Differs whenever the text of a configuration file does. */
  readonly configuration: string
  readonly path: string
  readonly text: string
  /** Settings that were read before this time may be out of date. */
  readonly notBefore: number
}

export class Programs extends Context.Service<
  Programs,
  {
    /** Fails if the program cannot be started, or if this process has written it. */
    readonly run: (program: Program, stdin: string) => Effect.Effect<Output, LintError>
    /** Fails, with none of it run, if the tool comes to load a file that this process has written. */
    readonly ask: (job: WorkerJob) => Effect.Effect<unknown, LintError>
    /** The first file, at or below one of these absolute paths, that this process has written. */
    readonly findWritten: (paths: ReadonlyArray<string>) => string | undefined
    /** Whether one of these files may have changed at or after a time. */
    readonly changedSince: (paths: ReadonlyArray<string>, time: number) => boolean
    /** The problems that the embedded Ruff finds in each source, or undefined where it gave up. */
    readonly embeddedRuff: (
      sources: ReadonlyArray<Source>
    ) => Effect.Effect<ReadonlyArray<ReadonlyArray<LintProblem> | undefined>>
    /** The folders of `PATH`. */
    readonly searchPath: ReadonlyArray<string>
    readonly activeVirtualEnv: string | undefined
    /** The Python runtime that the host declared, and the files and folders from which it loads Ruff. */
    readonly python: (Pick<Program, "command" | "env"> & { readonly parts: ReadonlyArray<string> }) | undefined
    /** The Node that runs a package's script. */
    readonly node: string
    /** How npm packages of native programs name this machine, such as `linux-x64`. */
    readonly nativeTarget: string
    /** How many programs to run at once. */
    readonly concurrency: number
  }
>()("editset/Programs") {}

/** Any exit code but 0 is a failure. */
export const stdoutOf = ({ code, stdout, stderr }: Output): Effect.Effect<string, LintError> =>
  code === 0 ? Effect.succeed(stdout) : exitError(code, stderr)

/** What a program prints when given `text`. */
export const outputOf = Effect.fnUntraced(function* (
  program: Program,
  args: ReadonlyArray<string>,
  text: string
): Effect.fn.Return<string, LintError, Programs> {
  const { run } = yield* Programs
  return yield* stdoutOf(yield* run({ ...program, args: [...program.args, ...args] }, text))
})
