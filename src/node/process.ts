/** Runs other programs, with no shell. Each leads a process group of its own, which an interruption kills whole. */
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as ChildProcess from "effect/process/ChildProcess"
import { PreventSchedulerYield } from "effect/Scheduler"
import * as Stream from "effect/Stream"
import { causeOf } from "../model/diagnostic.ts"
import { MIB } from "../model/limits.ts"
import { layerFileSystem } from "./file-system.ts"
import { layerNodePath, layerNodeSpawner } from "./platform.ts"

export interface Launch {
  readonly command: string
  readonly args: ReadonlyArray<string>
  readonly cwd: string
  /** Added to this process's environment. An undefined value removes the variable. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined
  /** Without it, stdin is closed. */
  readonly stdin?: string | undefined
}

/** For editset's own Node programs, which connect to nothing. Reading extra certificates would double the time of a start. */
export const WITHOUT_CERTIFICATES = { NODE_EXTRA_CA_CERTS: undefined }

/** A program could not be started, or its output could not be taken. The message can follow a colon. */
export class ProcessError extends Data.TaggedError("ProcessError")<{
  readonly message: string
  readonly cause?: unknown
}> {}

export type Listener = (stream: "stdout" | "stderr", chunk: Buffer) => void

/** How long a program may take to end after SIGTERM, before it is killed. */
export const TERMINATION_GRACE_MS = 500

const layerSpawner = Layer.provide(layerNodeSpawner, [layerFileSystem, layerNodePath])

/** Runs a program to its end, and gives its exit code, or null after a signal. */
export const runProcess = Effect.fnUntraced(
  function* ({ command, args, cwd, env, stdin }: Launch, listen: Listener) {
    // Node discards the output of a child that ends before its pipes are read, so nothing may pause the spawner.
    const spawning = ChildProcess.make(command, args, {
      cwd,
      env,
      extendEnv: true,
      stdin: stdin === undefined ? "ignore" : Stream.succeed(Buffer.from(stdin)),
      forceKillAfter: TERMINATION_GRACE_MS
    })
    const child = yield* Effect.provideService(spawning, PreventSchedulerYield, true)
    const forward = (name: "stdout" | "stderr") =>
      Stream.runForEach(child[name], ({ buffer, byteOffset, length }) =>
        Effect.sync(() => listen(name, Buffer.from(buffer, byteOffset, length)))
      )
    yield* Effect.all([forward("stdout"), forward("stderr")], { concurrency: 2 })
    const status = yield* child.exitStatus
    const code: number | null = status._tag === "Exited" ? status.code : null
    return code
  },
  Effect.scoped,
  Effect.provide(layerSpawner),
  Effect.mapError((cause) => new ProcessError({ message: causeOf(cause), cause }))
)

export interface ProgramOutput {
  readonly code: number | null
  readonly stdout: string
  readonly stderr: string
}

const MAX_OUTPUT_BYTES = 256 * MIB

/** Runs a program to its end and gives all of its output. Too much output is a failure. */
export const runProgram = Effect.fnUntraced(function* (launch: Launch): Effect.fn.Return<ProgramOutput, ProcessError> {
  const chunks: Record<"stdout" | "stderr", Array<Buffer>> = { stdout: [], stderr: [] }
  let size = 0
  const code = yield* runProcess(launch, (stream, chunk) => {
    size += chunk.length
    if (size <= MAX_OUTPUT_BYTES) chunks[stream].push(chunk)
  })
  if (size > MAX_OUTPUT_BYTES) {
    return yield* new ProcessError({ message: `its output is past the limit of ${MAX_OUTPUT_BYTES / MIB} MiB` })
  }
  return { code, stdout: Buffer.concat(chunks.stdout).toString(), stderr: Buffer.concat(chunks.stderr).toString() }
})
