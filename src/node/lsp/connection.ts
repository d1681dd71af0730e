/** A language server's process, and JSON-RPC with it. */
import { type ChildProcess, spawn } from "node:child_process"
import { isAbsolute, join, relative, sep } from "node:path"
import type { Writable } from "node:stream"
import { fileURLToPath, pathToFileURL } from "node:url"
import {
  AbstractMessageWriter,
  CancellationTokenSource,
  createMessageConnection,
  ErrorCodes,
  type Message,
  type MessageConnection,
  ResponseError,
  StreamMessageReader
} from "vscode-jsonrpc/node"
import * as Effect from "effect/Effect"
import { LanguageServerError } from "../../code/code.ts"
import { clip } from "../../text/display/clip.ts"
import { unrefStream } from "../pipes.ts"

export interface Launch {
  readonly command: string
  readonly args: ReadonlyArray<string>
  /** `command` is a command line of the host's. */
  readonly shell?: boolean
  /** The default is the root. */
  readonly cwd?: string
  /** Added to this process's environment. An undefined value removes the variable. */
  readonly env?: Readonly<Record<string, string | undefined>>
}

const WINDOWS = process.platform === "win32"
const STDERR_CHARS = 2000
/** How long the last output of a server that has exited is awaited. */
const DRAIN_MS = 100
/** With these codes a server says that it was still loading, and that the request may be sent again. */
const RETRY_CODES = new Set([-32801, -32802])
const RETRY_MS = 50
const SHUTDOWN_MS = 1000

/**
 * Kills a process group once this process has gone, however it went: `read` returns when the pipe closes. On Windows,
 * Node's job object does the same.
 */
const startWatchdog = (group: number): ChildProcess =>
  spawn("/bin/sh", ["-c", 'read -r _; kill -s KILL -- "-$1"', "editset-watchdog", String(group)], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"]
  })

/** An idle server must not keep a program from ending. A request's deadline keeps it alive meanwhile. */
const unref = (child: ChildProcess): void => {
  child.unref()
  child.stdio.forEach(unrefStream)
}

/** Sends the messages of one tick in one system call. The library's writer takes two, and a turn of the event loop, for each. */
class BatchingWriter extends AbstractMessageWriter {
  readonly #stream: Writable

  constructor(stream: Writable) {
    super()
    this.#stream = stream.on("error", (error) => this.fireError(error))
  }

  write(message: Message): Promise<void> {
    const body = JSON.stringify(message)
    this.#stream.cork()
    process.nextTick(() => this.#stream.uncork())
    return new Promise((resolve, reject) => {
      const framed = `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`
      this.#stream.write(framed, (error) => (error ? reject(error) : resolve()))
    })
  }

  end(): void {
    this.#stream.end()
  }
}

/** Runs a step of talking to the server called `name`. An interruption aborts `signal`. */
export const attempt = <A>(
  name: string,
  step: (signal: AbortSignal) => Promise<A>
): Effect.Effect<A, LanguageServerError> =>
  Effect.tryPromise({
    try: step,
    catch: (cause) =>
      cause instanceof LanguageServerError
        ? cause
        : new LanguageServerError({ reason: "failed", message: `${name} failed: ${String(cause)}`, cause })
  })

export const unavailable = (message: string, cause?: unknown): LanguageServerError =>
  new LanguageServerError({ reason: "unavailable", message, cause })

export class Connection {
  readonly name: string
  readonly root: string
  readonly rpc: MessageConnection
  /** Why it stopped. */
  failure: LanguageServerError | undefined
  readonly #child: ChildProcess
  readonly #watchdog: ChildProcess | undefined
  readonly #deadlineMs: number
  /** The same few paths are converted again and again, at a cost that shows beside a request's. */
  readonly #uris = new Map<string, string>()
  readonly #files = new Map<string, string>()
  readonly #waiting = new Set<(failure: LanguageServerError) => void>()

  constructor(name: string, root: string, { command, args, shell, cwd = root, env }: Launch, deadlineMs: number) {
    this.name = name
    this.root = root
    this.#deadlineMs = deadlineMs
    const options = { cwd, shell, env: { ...process.env, ...env }, detached: !WINDOWS, windowsHide: true }
    const child = spawn(command, args, options)
    this.#child = child
    this.#watchdog = WINDOWS || child.pid === undefined ? undefined : startWatchdog(child.pid)
    for (const started of this.#watchdog ? [child, this.#watchdog] : [child]) {
      started.on("error", (cause) => this.stop(`cannot be started: ${cause.message}`, cause))
      unref(started)
    }
    let stderr = ""
    child.stderr.on("data", (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(-STDERR_CHARS)))
    const exited = (): void => {
      const lastLine = clip(stderr.trim().split("\n").at(-1) ?? "", 200).replace(/\.$/, "")
      this.stop(`stopped (${child.signalCode ?? `exit ${child.exitCode}`})${lastLine && `: ${lastLine}`}`, stderr)
    }
    child.on("close", exited)
    child.on("exit", () => setTimeout(exited, DRAIN_MS).unref())
    this.rpc = createMessageConnection(new StreamMessageReader(child.stdout), new BatchingWriter(child.stdin))
    this.rpc.listen()
  }

  get hasEnded(): boolean {
    return this.failure !== undefined || this.#child.exitCode !== null || this.#child.signalCode !== null
  }

  uriOf(file: string): string {
    const uri = this.#uris.get(file) ?? pathToFileURL(isAbsolute(file) ? file : join(this.root, file)).href
    this.#uris.set(file, uri)
    return uri
  }

  /** A URI that names no file, such as one of a built-in library, counts as outside the root. */
  fileOf(uri: string): string {
    if (!uri.startsWith("file:")) return `/${uri}`
    const known = this.#files.get(uri)
    if (known !== undefined) return known
    const path = fileURLToPath(uri)
    const fromRoot = relative(this.root, path)
    const file = isAbsolute(fromRoot) || fromRoot.split(sep)[0] === ".." ? path : fromRoot.replaceAll(sep, "/")
    this.#files.set(uri, file)
    return file
  }

  /** Kills the server with all that it started, and fails whatever waits for it. `why` follows its name. */
  stop(why: string, cause?: unknown): LanguageServerError {
    if (this.failure) return this.failure
    const failure = new LanguageServerError({ reason: "failed", message: `${this.name} ${why}.`, cause })
    this.failure = failure
    const { pid } = this.#child
    try {
      if (pid !== undefined && !WINDOWS) process.kill(-pid, "SIGKILL")
      else if (pid !== undefined) spawn("taskkill", ["/pid", String(pid), "/t", "/f"]).on("error", () => {})
    } catch {
      // The group has already ended.
    }
    this.#watchdog?.kill("SIGKILL")
    for (const fail of this.#waiting) fail(failure)
    this.rpc.dispose()
    return failure
  }

  /** Lets an idle server put its caches and temporary files away, and then stops it. */
  async end(): Promise<void> {
    if (this.failure) return
    const late = setTimeout(() => this.stop("was stopped"), SHUTDOWN_MS)
    await this.request("shutdown")
      .then(() => this.rpc.sendNotification("exit"))
      .catch(() => {})
    this.stop("was stopped")
    clearTimeout(late)
  }

  onStop(listener: () => void): void {
    this.#waiting.add(listener)
  }

  /** Waits for `work`, unless the server stops first. Past the deadline it is stopped. */
  wait<A>(work: Promise<A>, signal?: AbortSignal): Promise<A> {
    return new Promise((resolve, reject) => {
      const late = (): void => void this.stop(`gave no answer within ${this.#deadlineMs / 1000} s`)
      const timer = setTimeout(late, this.#deadlineMs)
      // The deadline of abandoned work still stands, so that a server that hangs is replaced.
      const abandon = (): void => void timer.unref()
      const release = (): void => {
        signal?.removeEventListener("abort", abandon)
        clearTimeout(timer)
        this.#waiting.delete(fail)
      }
      const fail = (error: unknown): void => {
        release()
        reject(error)
      }
      this.#waiting.add(fail)
      signal?.addEventListener("abort", abandon)
      work.then(resolve, fail).finally(release)
      if (this.failure) fail(this.failure)
    })
  }

  /** A notice that cannot be sent is not reported, since the next request fails for the same reason. */
  notify(method: string, params: object): void {
    const send = async (): Promise<void> => this.rpc.sendNotification(method, params)
    send().catch(() => {})
  }

  request(method: string, params?: object, signal?: AbortSignal): Promise<unknown> {
    const cancellation = new CancellationTokenSource()
    signal?.addEventListener("abort", () => this.failure ?? cancellation.cancel())
    const send = async (): Promise<unknown> => {
      try {
        return await this.rpc.sendRequest(method, ...(params ? [params] : []), cancellation.token)
      } catch (cause) {
        if (!(cause instanceof ResponseError) || cause.code === ErrorCodes.MessageWriteError || this.failure) {
          await new Promise((resolve) => setTimeout(resolve, 2 * DRAIN_MS))
          throw this.stop("closed its connection", cause)
        }
        if (RETRY_CODES.has(cause.code) && !signal?.aborted) {
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS))
          return send()
        }
        const reason = cause.code === ErrorCodes.MethodNotFound ? "unsupported" : "rejected"
        const message = `${this.name} refused: ${clip(cause.message.trim(), 500).replace(/\.$/, "")}.`
        throw new LanguageServerError({ reason, message, cause })
      }
    }
    return this.wait(send(), signal)
  }
}
