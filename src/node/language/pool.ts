/** The running servers: one for each project and language, each in one session at a time. */
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import type { LanguageServerError, Session } from "../../language/server.ts"
import { Progress } from "../../model/progress.ts"
import { type Adapter, unavailable } from "./adapter.ts"
import { attempt, Client } from "./client.ts"
import { listFiles } from "./disk.ts"
import { declaredServer } from "./servers/declared.ts"
import { gopls } from "./servers/gopls.ts"
import { pyright } from "./servers/pyright.ts"
import { rustAnalyzer } from "./servers/rust-analyzer.ts"
import { typescript } from "./servers/typescript.ts"

export interface PoolLimits {
  readonly idleMs: number
  /** For loading, and for each request. */
  readonly deadlineMs: number
  readonly servers: number
}

interface PoolOptions {
  readonly commands: boolean
  /** The host's command lines, by language. */
  readonly declared: ReadonlyMap<string, string>
  readonly limits: Partial<PoolLimits> | undefined
}

export interface Pool {
  readonly session: (root: string, language: string) => Effect.Effect<Session, LanguageServerError, Scope>
  readonly stopAll: () => void
}

interface Slot {
  readonly turn: Semaphore.Semaphore
  client?: Client | undefined
  /** It is set while the server is in no session. */
  idle?: { readonly since: number; readonly timer: NodeJS.Timeout } | undefined
}

const BUNDLED = new Map([
  ["typescript", typescript],
  ["python", pyright]
])
const INSTALLED = new Map<string, (root: string) => Adapter>([
  ["go", gopls],
  ["rust", rustAnalyzer]
])

const hold = (semaphore: Semaphore.Semaphore): Effect.Effect<unknown, never, Scope> =>
  Effect.acquireRelease(semaphore.take(1), () => semaphore.release(1), { interruptible: true })

const stop = (slot: Slot): void => {
  slot.client?.connection.stop("was stopped")
  slot.client = undefined
}

export const makePool = ({ commands, declared, limits }: PoolOptions): Pool => {
  const { idleMs = 5 * 60_000, deadlineMs = 2 * 60_000, servers = 4 } = limits ?? {}
  const slots = new Map<string, Slot>()
  const sessions = Semaphore.makeUnsafe(servers)

  const adapterFor = (root: string, language: string): Effect.Effect<Adapter, LanguageServerError> => {
    const bundled = BUNDLED.get(language)
    if (bundled) return Effect.succeed(bundled(root))
    const command = declared.get(language)
    const other = command === undefined ? INSTALLED.get(language)?.(root) : declaredServer(language, command)
    if (other === undefined) return Effect.fail(unavailable(`There is no language server for ${language}.`))
    if (commands) return Effect.succeed(other)
    return Effect.fail(unavailable(`${other.name} is not started, because the host runs no commands (--no-commands).`))
  }

  /** Stops the server that has been idle longest. There is one, since fewer sessions are open than servers run. */
  const makeRoom = (): void => {
    const running = [...slots.values()].filter(({ client }) => client && !client.connection.hasEnded)
    const [oldest] = running.toSorted((a, b) => (a.idle?.since ?? Infinity) - (b.idle?.since ?? Infinity))
    if (oldest && running.length >= servers) stop(oldest)
  }

  const session: Pool["session"] = Effect.fnUntraced(function* (root, language) {
    const adapter = yield* adapterFor(root, language)
    const key = `${language}\0${root}`
    const slot = slots.get(key) ?? { turn: Semaphore.makeUnsafe(1) }
    slots.set(key, slot)
    yield* hold(slot.turn)
    yield* hold(sessions)
    yield* Effect.acquireRelease(
      Effect.sync(() => {
        clearTimeout(slot.idle?.timer)
        slot.idle = undefined
      }),
      () => Effect.sync(() => (slot.idle = { since: performance.now(), timer: setTimeout(stop, idleMs, slot).unref() }))
    )
    const progress = yield* Progress
    return yield* attempt(adapter.name, async (signal) => {
      const listing = await listFiles(root, (file) => adapter.watches(file) || adapter.configuredBy?.(file) === true)
      signal.throwIfAborted()
      const running = slot.client
      if (running && (await running.catchUp(listing, signal))) return running.session()
      signal.throwIfAborted()
      stop(slot)
      await adapter.check?.([...listing.files.keys()], signal)
      signal.throwIfAborted()
      makeRoom()
      progress(`Starting ${adapter.name}`)
      const client = new Client(root, adapter, listing, deadlineMs)
      slot.client = client
      await client.catchUp(listing, signal)
      return client.session()
    })
  })

  return { session, stopAll: () => slots.forEach(stop) }
}
