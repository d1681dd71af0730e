/** The running servers. Each is used by one question at a time, and ends when idle, to make room, or with the scope. */
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as RcMap from "effect/RcMap"
import type { Scope } from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import type { Connection } from "./connection.ts"

export interface PoolLimits {
  readonly idleMs: number
  /** For loading, and for each request. */
  readonly deadlineMs: number
  readonly servers: number
}

interface Server {
  readonly connection: Connection
}

interface Slot<S extends Server> {
  readonly turn: Semaphore.Semaphore
  server?: S | undefined
  /** When it was last given back. Infinity while it is in use. */
  usedAt: number
}

export interface Lease<S, E> {
  /** Which server is wanted, as a rule by its project's top. */
  readonly key: string
  /** Whether one that is running can go on. If not, it is stopped and another is started. */
  readonly isCurrent?: (server: S) => boolean
  /** It should end as soon as the process is spawned, so that an interruption leaves that loading for next time. */
  readonly start: Effect.Effect<S, E>
}

/** The sole use of a server until the scope closes. Never ask for another, or for the project's lock, meanwhile. */
export type Pool<S> = <E>(lease: Lease<S, E>) => Effect.Effect<S, E, Scope>

/** What all pools share. */
export interface Servers {
  readonly deadlineMs: number
  /** A pool for one kind of server. */
  readonly pool: <S extends Server>() => Effect.Effect<Pool<S>, never, Scope>
}

const hold = (semaphore: Semaphore.Semaphore): Effect.Effect<unknown, never, Scope> =>
  Effect.acquireRelease(semaphore.take(1), () => semaphore.release(1), { interruptible: true })

const stop = async (slot: Slot<Server>): Promise<void> => {
  const { server } = slot
  slot.server = undefined
  await server?.connection.end()
}

/** An idle server's countdown must not keep a program from ending. */
const withoutKeepingAlive = (clock: Clock.Clock): Clock.Clock =>
  Object.assign(Object.create(clock), {
    sleep: (duration: Duration.Duration) =>
      Effect.callback<void>((resume) => {
        const timer = setTimeout(resume, Duration.toMillis(duration), Effect.void).unref()
        return Effect.sync(() => clearTimeout(timer))
      })
  })

export const makeServers = (limits: Partial<PoolLimits> = {}): Servers => {
  const { idleMs = 5 * 60_000, deadlineMs = 2 * 60_000, servers = 4 } = limits
  const slots = new Set<Slot<Server>>()
  const inUse = Semaphore.makeUnsafe(servers)

  /** Stops the server that has been idle longest. There is one, since fewer are in use than run. */
  const makeRoom = (): void => {
    const running = [...slots].filter(({ server }) => server && !server.connection.hasEnded)
    const [oldest] = running.toSorted((a, b) => a.usedAt - b.usedAt)
    if (oldest && running.length >= servers) void stop(oldest)
  }

  const pool = Effect.fnUntraced(function* <S extends Server>(): Effect.fn.Return<Pool<S>, never, Scope> {
    const open = Effect.sync((): Slot<S> => ({ turn: Semaphore.makeUnsafe(1), usedAt: 0 }))
    const close = (slot: Slot<S>) => Effect.promise(async () => slots.delete(slot) && stop(slot))
    const map = yield* Effect.provideService(
      RcMap.make({ lookup: (_: string) => Effect.acquireRelease(open, close), idleTimeToLive: idleMs }),
      Clock.Clock,
      withoutKeepingAlive(yield* Clock.Clock)
    )
    return Effect.fnUntraced(function* ({ key, isCurrent, start }) {
      const slot = yield* RcMap.get(map, key)
      slots.add(slot)
      yield* hold(slot.turn)
      yield* hold(inUse)
      slot.usedAt = Infinity
      yield* Effect.addFinalizer(() => Effect.sync(() => (slot.usedAt = performance.now())))
      const { server } = slot
      if (server && !server.connection.hasEnded && (isCurrent?.(server) ?? true)) return server
      void stop(slot)
      makeRoom()
      return yield* Effect.uninterruptibleMask((restore) =>
        Effect.map(restore(start), (started) => (slot.server = started))
      )
    })
  })
  return { deadlineMs, pool }
}
