/** `TrackedFiles` and `AskGit` on the user's git. */
import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { AskGit, TrackedFiles } from "../workspace/git.ts"
import { ProcessError, runProgram } from "./process.ts"

const TIMEOUT_MS = 20_000

const ENVIRONMENT = {
  // Inside a git hook, these would name another repository than the folder's own.
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_COMMON_DIR: undefined,
  // A partial clone would fetch what it lacks, which runs the programs that its configuration names.
  GIT_ALLOW_PROTOCOL: "",
  // Git's messages are read below, so they must not be translated.
  LC_ALL: "C"
}

const runGit = Effect.fnUntraced(
  function* (folder: string, args: ReadonlyArray<string>, stdin?: string) {
    const { code, stdout, stderr } = yield* runProgram({
      command: "git",
      args: ["-C", folder, "-c", "core.fsmonitor=false", ...args],
      // Windows looks for a program in the working directory first, so that must not be the project.
      cwd: dirname(process.execPath),
      env: ENVIRONMENT,
      stdin
    })
    // Git exits with 1 for the answer "none", and with 128 or more for a failure.
    const hasAnswered = code === 0 || (code === 1 && stderr === "")
    return hasAnswered ? stdout.split("\0").slice(0, -1) : yield* new ProcessError({ message: stderr.trim() })
  },
  // Git blocks for ever on an ignore file that is a pipe.
  Effect.timeoutOrElse({
    duration: TIMEOUT_MS,
    orElse: () => Effect.fail(new ProcessError({ message: `it did not finish within ${TIMEOUT_MS / 1000} s` }))
  })
)

const listTracked = (folder: string, patterns: ReadonlyArray<string>) => {
  const list = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]
  return Effect.catch(
    runGit(folder, [...list, ...patterns.map((pattern) => `--exclude=${pattern}`)]),
    ({ message }) => {
      // Having no git, or a `.git` that is no repository, is ordinary. Git's refusal to read a real one is not.
      const note = `Git cannot list the tracked files of ${folder}: ${message}`
      const isOrdinary = /ENOENT|not a git repository|invalid gitfile format/.test(message)
      return isOrdinary ? Effect.as(Effect.logDebug(note), []) : Effect.as(Effect.logWarning(note), undefined)
    }
  )
}

const askGit = (folder: string, args: ReadonlyArray<string>, stdin?: string) =>
  Effect.catch(runGit(folder, args, stdin), ({ message }) =>
    Effect.as(Effect.logDebug(`Git gave no answer in ${folder}: ${message}`), undefined)
  )

export const layerTrackedFiles: Layer.Layer<never> = Layer.merge(
  Layer.succeed(TrackedFiles, listTracked),
  Layer.succeed(AskGit, askGit)
)
