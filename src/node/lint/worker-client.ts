/** Asks the linters' workers, one for each installed copy of a tool. A worker never keeps its parent alive. */
import { type ChildProcess, fork } from "node:child_process"
import { createRequire } from "node:module"
import { Socket } from "node:net"
import { extname } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import { exitError, LintError, untrusted, type WorkerJob } from "../../lint/programs.ts"
import { clip } from "../../text/display/clip.ts"
import { type Answer, type Question, REFUSED, UNSURE } from "./protocol.ts"
import type { WrittenFiles } from "./written-files.ts"

/** A worker with no questions for this long is ended, to give its memory back. A model's turn can take minutes. */
const IDLE_MS = 300_000
/** How long stderr may stay open after the worker's end, as it does while a child of the worker lives. */
const LAST_WORDS_MS = 200
const KEPT_STDERR_CHARS = 8000
const MAX_ATTEMPTS = 4

interface Running {
  readonly child: ChildProcess
  stderr: string
  /** What it was last told. */
  written?: WrittenFiles
}

const start = (): Running => {
  const { resolve } = createRequire(import.meta.url)
  const env = {
    ...process.env,
    // Unlike `execArgv`, this reaches the threads that a plugin starts with arguments of their own.
    NODE_OPTIONS: `${process.env["NODE_OPTIONS"] ?? ""} --require ${JSON.stringify(resolve("#lint-guard"))}`,
    // Where `CI` is set, typescript-eslint would otherwise take the files for unchanging.
    TSESTREE_SINGLE_RUN: "false"
  }
  const child = fork(resolve("#lint-worker"), {
    env,
    // The guard needs V8, which Bun lacks.
    execPath: process.versions["bun"] ? "node" : process.execPath,
    execArgv: [],
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    serialization: "json"
  })
  const running: Running = { child, stderr: "" }
  child.stderr?.setEncoding("utf8").on("data", (chunk: string) => {
    running.stderr = (running.stderr + chunk).slice(-KEPT_STDERR_CHARS)
  })
  // An error between questions needs no handling, because the next question finds the process gone.
  child.on("error", () => {}).unref()
  child.channel?.unref?.()
  if (child.stderr instanceof Socket) child.stderr.unref()
  return running
}

const answerOfEnded = ({ child, stderr }: Running): Effect.Effect<Answer, LintError> => {
  const last = stderr.trimEnd().split("\n").at(-1) ?? ""
  if (last === UNSURE) return Effect.succeed({ stale: true })
  return last.startsWith(REFUSED) ? untrusted(last.slice(REFUSED.length)) : exitError(child.exitCode, stderr)
}

const send = (running: Running, question: Question): Effect.Effect<Answer, LintError> =>
  Effect.callback((resume) => {
    const { child } = running
    let timer: NodeJS.Timeout | undefined
    const release = (): void => {
      clearTimeout(timer)
      child.off("message", onAnswer).off("exit", onExit).off("close", onEnd).off("error", onError).unref()
    }
    const finish = (outcome: Effect.Effect<Answer, LintError>): void => {
      release()
      resume(outcome)
    }
    const onAnswer = (answer: Answer): void => finish(Effect.succeed(answer))
    const onEnd = (): void => finish(answerOfEnded(running))
    const onExit = (): void => void (timer = setTimeout(onEnd, LAST_WORDS_MS))
    const onError = (cause: Error): void => finish(new LintError({ reason: "failed", message: cause.message, cause }))
    child.on("message", onAnswer).on("exit", onExit).on("close", onEnd).on("error", onError).ref()
    running.stderr = ""
    if (child.connected) child.send(question)
    return Effect.sync(release)
  })

interface Worker {
  readonly ask: (job: WorkerJob) => Effect.Effect<unknown, LintError>
  readonly stop: () => void
}

const makeWorker = (writtenFiles: () => WrittenFiles): Worker => {
  const turns = Semaphore.makeUnsafe(1)
  /** A refusal holds until the configuration changes, and is kept so that no edit starts a process to meet it again. */
  const refusals = new Map<string, LintError>()
  let running: Running | undefined
  let idleTimer: NodeJS.Timeout | undefined
  const stop = (): void => {
    clearTimeout(idleTimer)
    running?.child.kill("SIGKILL")
    running = undefined
  }

  const exchange = Effect.fnUntraced(
    function* (job: WorkerJob) {
      clearTimeout(idleTimer)
      if (!running?.child.connected) {
        running = yield* Effect.try({
          try: start,
          catch: (cause) => new LintError({ reason: "failed", message: "its worker could not be started", cause })
        })
      }
      const written = writtenFiles()
      const news = written === running.written ? undefined : { paths: [...written.paths], inodes: [...written.inodes] }
      running.written = written
      const answer = yield* send(running, { job, written: news, askedAt: Date.now() })
      idleTimer = setTimeout(stop, IDLE_MS).unref()
      return answer
    },
    Effect.onError(() => Effect.sync(stop))
  )

  const askUntilFresh = Effect.fnUntraced(function* (job: WorkerJob) {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const answer = yield* exchange(job)
      if ("value" in answer) return answer.value
      if ("error" in answer) {
        // Node remembers a module that failed to load, even once what it lacked has been installed.
        if (!answer.isAboutText) stop()
        const message = `it failed (${clip(answer.error.trim().replace(/\s+/g, " "), 300)})`
        return yield* new LintError({ reason: "failed", message })
      }
      stop()
    }
    return yield* new LintError({ reason: "failed", message: "the files that it loads keep changing" })
  })

  const ask = (job: WorkerJob): Effect.Effect<unknown, LintError> => {
    const key = JSON.stringify([job.cwd, job.configuration, extname(job.path)])
    const asking = Effect.tapError(askUntilFresh(job), (error) =>
      Effect.sync(() => error.reason === "untrusted" && refusals.set(key, error))
    )
    return turns.withPermit(Effect.suspend(() => refusals.get(key) ?? asking))
  }
  return { ask, stop }
}

/** The workers end with the scope. Interrupting a question ends its worker, which is how a hang is survived. */
export const makeWorkers = Effect.fnUntraced(function* (
  writtenFiles: () => WrittenFiles
): Effect.fn.Return<Worker["ask"], never, Scope.Scope> {
  const workers = new Map<string, Worker>()
  yield* Effect.addFinalizer(() => Effect.sync(() => workers.forEach(({ stop }) => stop())))
  return (job) => {
    const worker = workers.get(job.home) ?? makeWorker(writtenFiles)
    workers.set(job.home, worker)
    return worker.ask(job)
  }
})
