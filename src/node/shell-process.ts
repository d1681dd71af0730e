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
import { type Launch, type Listener, ProcessError, TERMINATION_GRACE_MS } from "./process.ts"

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

/** Reads a process group's id, and ends the group unless a second line comes before the input closes. */
const WATCHDOG = `read -r group || exit; read -r released && exit
kill -s TERM -- "-$group" && sleep ${TERMINATION_GRACE_MS / 1000}; kill -s KILL -- "-$group"`

/**
 * Starts a child that leads a process group, and ends the group if this process dies before `release` is called. No
 * handler runs on SIGKILL, but the kernel closes the watchdog's input. Windows ends the child itself, by libuv's job object.
 */
const watched = (spawnChild: () => ChildProcess): Pick<Started, "child" | "release"> => {
  if (WINDOWS) return { child: spawnChild(), release: () => {} }
  const watchdog = spawn(WATCHDOG, { shell: true, cwd: "/", detached: true, stdio: ["pipe", "ignore", "ignore"] })
  // What keeps the watchdog from starting stops the child's shell too, and is reported there.
  watchdog.on("error", () => {})
  const input = watchdog.stdin.on("error", () => {})
  try {
    const child = spawnChild()
    if (child.pid === undefined) input.end()
    else input.write(`${child.pid}\n`)
    return { child, release: () => void input.end("\n") }
  } catch (error) {
    input.end()
    throw error
  }
}

type ShellLaunch = Pick<Launch, "command" | "cwd" | "env">

interface Started {
  readonly child: ChildProcess
  /** Lets what is left of its process group outlive this process. */
  readonly release: () => void
  /** Its stdout and its stderr. */
  readonly outputs: ReadonlyArray<Readable>
}

const start = ({ command, cwd, env }: ShellLaunch, pipes: ReadonlyArray<Pipe>): Started => {
  try {
    const { child, release } = watched(() =>
      spawn(command, {
        cwd,
        env: { ...process.env, ...env },
        shell: true,
        detached: !WINDOWS,
        windowsHide: true,
        stdio: ["ignore", pipes[0]?.descriptor ?? "pipe", pipes[1]?.descriptor ?? "pipe"]
      })
    )
    return {
      child,
      release,
      outputs: [child.stdout, child.stderr].flatMap((own, index) => own ?? pipes[index]?.reader ?? [])
    }
  } finally {
    for (const { descriptor } of pipes) closeSync(descriptor)
  }
}

const cannotStart = (cause: unknown): Effect.Effect<never, ProcessError> =>
  Effect.fail(new ProcessError({ message: cause instanceof Error ? cause.message : String(cause), cause }))

/** Gives the shell's exit code, or null after a signal. An interruption kills its process group, as does the death of this process. */
export const runShell = (launch: ShellLaunch, listen: Listener): Effect.Effect<number | null, ProcessError> =>
  Effect.flatMap(outputPipes, (pipes) =>
    Effect.callback((resume) => {
      const started = Result.try(() => start(launch, pipes))
      if (Result.isFailure(started)) return resume(cannotStart(started.failure))
      const { child, release, outputs } = started.success
      let listening = true
      let isInterrupted = false
      outputs.forEach((output, index) =>
        output.on("data", (chunk: Buffer) => listening && listen(index === 0 ? "stdout" : "stderr", chunk))
      )
      child.on("error", (error) => resume(cannotStart(error)))
      const exited = new Promise<number | null>((resolve) => child.on("exit", resolve))
      const drained = Promise.allSettled([exited, ...outputs.map((output) => finished(output, { writable: false }))])

      // A child in the background keeps the pipes open. They are drained and not closed, since closing would kill it.
      void exited.then(async (code) => {
        if (!isInterrupted) release()
        await Promise.race([drained, setTimeout(DRAIN_MS, undefined, { ref: false }).then(() => setImmediate())])
        listening = false
        outputs.forEach(unrefStream)
        resume(Effect.succeed(code))
      })
      return Effect.promise(async () => {
        isInterrupted = true
        signalGroup(child, "SIGTERM")
        await Promise.race([drained, setTimeout(TERMINATION_GRACE_MS)])
        signalGroup(child, "SIGKILL")
        release()
        for (const output of outputs) output.destroy()
      })
    })
  )
