/** Starts other programs. Each leads a process group of its own, which an interruption kills whole. */
import { type ChildProcess, spawn } from "node:child_process"
import { closeSync } from "node:fs"
import { Socket } from "node:net"
import type { Readable } from "node:stream"
import { finished } from "node:stream/promises"
import { setImmediate, setTimeout } from "node:timers/promises"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { MIB } from "../model/limits.ts"
import { outputPipes } from "./pipes.ts"

export interface Launch {
  readonly command: string
  /** Without them, `command` is a line for the shell. */
  readonly args?: ReadonlyArray<string>
  readonly cwd: string
  /** Added to this process's environment. */
  readonly env?: Readonly<Record<string, string>> | undefined
  /** Without it, stdin is closed. */
  readonly stdin?: string | undefined
}

export type Listener = (stream: "stdout" | "stderr", chunk: Buffer) => void

/** How long a program may take to end when asked, and how long output is awaited from a pipe that outlives it. */
const GRACE_MS = { term: 500, drain: 100 }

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

/** A program and its stdout and stderr. */
interface Started {
  readonly child: ChildProcess
  readonly outputs: ReadonlyArray<Readable>
}

const start = ({ command, args, cwd, env, stdin }: Launch): Started => {
  const pipes = args === undefined ? outputPipes() : []
  try {
    const child = spawn(command, args ?? [], {
      cwd,
      env: env && { ...process.env, ...env },
      shell: args === undefined,
      detached: !WINDOWS,
      windowsHide: true,
      stdio: [stdin === undefined ? "ignore" : "pipe", pipes[0]?.descriptor ?? "pipe", pipes[1]?.descriptor ?? "pipe"]
    })
    // A program may exit without reading its input.
    child.stdin?.on("error", () => {}).end(stdin)
    return { child, outputs: [child.stdout, child.stderr].flatMap((own, which) => own ?? pipes[which]?.reader ?? []) }
  } finally {
    for (const { descriptor } of pipes) closeSync(descriptor)
  }
}

/** Gives the exit code, or null after a signal. It fails, in words, if the program cannot be started. */
export const runProcess = (launch: Launch, listen: Listener): Effect.Effect<number | null, string> =>
  Effect.callback((resume) => {
    const started = Result.try(() => start(launch))
    if (Result.isFailure(started)) return resume(Effect.fail(String(started.failure)))
    const { child, outputs } = started.success
    let listening = true
    outputs.forEach((output, which) =>
      output.on("data", (chunk: Buffer) => listening && listen(which === 0 ? "stdout" : "stderr", chunk))
    )
    child.on("error", (error) => resume(Effect.fail(error.message)))
    const exited = new Promise<number | null>((resolve) => child.on("exit", resolve))
    const drained = Promise.allSettled([exited, ...outputs.map((output) => finished(output, { writable: false }))])

    // A shell's child in the background keeps the pipes open. They are drained, not closed, which would kill it.
    void exited.then(async (code) => {
      const patience = launch.args
        ? drained
        : setTimeout(GRACE_MS.drain, undefined, { ref: false }).then(() => setImmediate())
      await Promise.race([drained, patience])
      listening = false
      for (const output of outputs) if (output instanceof Socket) output.unref()
      resume(Effect.succeed(code))
    })
    return Effect.promise(async () => {
      signalGroup(child, "SIGTERM")
      await Promise.race([drained, setTimeout(GRACE_MS.term)])
      signalGroup(child, "SIGKILL")
      for (const pipe of [child.stdin, ...outputs]) pipe?.destroy()
    })
  })

export interface Captured {
  readonly code: number | null
  readonly stdout: string
  readonly stderr: string
}

const MAX_CAPTURED = 256 * MIB

/** Runs a program to its end and gives all of its output. A flood of it is a failure. */
export const capture = (launch: Launch): Effect.Effect<Captured, string> =>
  Effect.suspend(() => {
    const chunks: Record<"stdout" | "stderr", Array<Buffer>> = { stdout: [], stderr: [] }
    let size = 0
    const keep: Listener = (stream, chunk) => {
      if ((size += chunk.length) <= MAX_CAPTURED) chunks[stream].push(chunk)
    }
    const text = (stream: keyof typeof chunks): string => Buffer.concat(chunks[stream]).toString()
    return Effect.flatMap(runProcess(launch, keep), (code) =>
      size > MAX_CAPTURED
        ? Effect.fail(`its output is past the limit of ${MAX_CAPTURED / MIB} MiB`)
        : Effect.succeed({ code, stdout: text("stdout"), stderr: text("stderr") })
    )
  })
