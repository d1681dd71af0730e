/** Starts other programs. Each leads a process group of its own, which an interruption kills whole. */
import { type ChildProcess, spawn } from "node:child_process"
import * as Effect from "effect/Effect"
import { MIB } from "../model/limits.ts"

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

const terminate = (child: ChildProcess): Effect.Effect<void> =>
  Effect.callback((resume) => {
    const finish = (): void => {
      clearTimeout(timer)
      signalGroup(child, "SIGKILL")
      for (const pipe of child.stdio) pipe?.destroy()
      resume(Effect.void)
    }
    const timer = setTimeout(finish, GRACE_MS.term)
    child.removeAllListeners("exit").removeAllListeners("close").once("close", finish)
    signalGroup(child, "SIGTERM")
  })

/** Gives the exit code, or null after a signal. It fails, in words, if the program cannot be started. */
export const runProcess = (launch: Launch, listen: Listener): Effect.Effect<number | null, string> => {
  const { command, args, cwd, env, stdin } = launch
  const start = (): ChildProcess =>
    spawn(command, args ?? [], {
      cwd,
      env: env && { ...process.env, ...env },
      shell: args === undefined,
      detached: !WINDOWS,
      windowsHide: true,
      stdio: [stdin === undefined ? "ignore" : "pipe", "pipe", "pipe"]
    })
  return Effect.callback((resume) => {
    let child: ChildProcess
    try {
      child = start()
    } catch (error) {
      return resume(Effect.fail(error instanceof Error ? error.message : String(error)))
    }
    let listening = true
    for (const name of ["stdout", "stderr"] as const) {
      child[name]?.on("data", (chunk: Buffer) => listening && listen(name, chunk))
    }
    // A program may exit without reading its input.
    child.stdin?.on("error", () => {}).end(stdin)
    child.on("error", (error) => resume(Effect.fail(error.message)))
    child.on("close", (code) => resume(Effect.succeed(code)))
    // A child left in the background keeps the pipes open. They are drained, not closed, which would kill it.
    const leave = (code: number | null): void => {
      listening = false
      for (const pipe of child.stdio) if (pipe && "unref" in pipe && typeof pipe.unref === "function") pipe.unref()
      resume(Effect.succeed(code))
    }
    if (args === undefined)
      child.on("exit", (code) => setTimeout(() => setImmediate(leave, code), GRACE_MS.drain).unref())
    return terminate(child)
  })
}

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
