/**
 * Runs a command line in the system's shell. It does not use Effect's `ChildProcessSpawner`, which ends the whole process
 * group once its leader has failed or its scope closes: a server that a command starts in the background must live on.
 */
import { type ChildProcess, spawn } from "node:child_process"
import { closeSync } from "node:fs"
import type { Readable } from "node:stream"
import { finished } from "node:stream/promises"
import { setImmediate, setTimeout } from "node:timers/promises"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { outputPipes, type Pipe, unrefStream } from "./pipes.ts"
import { type Listener, ProcessError, TERMINATION_GRACE_MS } from "./process.ts"

/** How long output is awaited from a pipe that outlives the shell. */
const DRAIN_MS = 100

const WINDOWS = process.platform === "win32"

const signalGroup = ({ pid }: ChildProcess, signal: NodeJS.Signals): void => {
  if (pid === undefined) return
  try {
    if (WINDOWS) spawn("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true }).on("error", () => {})
    else process.kill(-pid, signal)
  } catch {
    // The group has already ended.
  }
}

interface Started {
  readonly child: ChildProcess
  /** Its stdout and its stderr. */
  readonly outputs: ReadonlyArray<Readable>
}

const start = (command: string, cwd: string, pipes: ReadonlyArray<Pipe>): Started => {
  try {
    const child = spawn(command, {
      cwd,
      shell: true,
      detached: !WINDOWS,
      windowsHide: true,
      stdio: ["ignore", pipes[0]?.descriptor ?? "pipe", pipes[1]?.descriptor ?? "pipe"]
    })
    return { child, outputs: [child.stdout, child.stderr].flatMap((own, index) => own ?? pipes[index]?.reader ?? []) }
  } finally {
    for (const { descriptor } of pipes) closeSync(descriptor)
  }
}

const cannotStart = (cause: unknown): Effect.Effect<never, ProcessError> =>
  Effect.fail(new ProcessError({ message: cause instanceof Error ? cause.message : String(cause), cause }))

/** Gives the shell's exit code, or null after a signal. An interruption kills its process group. */
export const runShell = (command: string, cwd: string, listen: Listener): Effect.Effect<number | null, ProcessError> =>
  Effect.flatMap(outputPipes, (pipes) =>
    Effect.callback((resume) => {
      const started = Result.try(() => start(command, cwd, pipes))
      if (Result.isFailure(started)) return resume(cannotStart(started.failure))
      const { child, outputs } = started.success
      let listening = true
      outputs.forEach((output, index) =>
        output.on("data", (chunk: Buffer) => listening && listen(index === 0 ? "stdout" : "stderr", chunk))
      )
      child.on("error", (error) => resume(cannotStart(error)))
      const exited = new Promise<number | null>((resolve) => child.on("exit", resolve))
      const drained = Promise.allSettled([exited, ...outputs.map((output) => finished(output, { writable: false }))])

      // A child in the background keeps the pipes open. They are drained and not closed, since closing would kill it.
      void exited.then(async (code) => {
        await Promise.race([drained, setTimeout(DRAIN_MS, undefined, { ref: false }).then(() => setImmediate())])
        listening = false
        outputs.forEach(unrefStream)
        resume(Effect.succeed(code))
      })
      return Effect.promise(async () => {
        signalGroup(child, "SIGTERM")
        await Promise.race([drained, setTimeout(TERMINATION_GRACE_MS)])
        signalGroup(child, "SIGKILL")
        for (const output of outputs) output.destroy()
      })
    })
  )
