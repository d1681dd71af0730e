/** `StateFolder` on disk, with a kernel lock: the system releases it when its process dies, so it is never stale. */
import { closeSync, mkdirSync, openSync } from "node:fs"
import { createRequire } from "node:module"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import * as Scope from "effect/Scope"
import envPaths from "env-paths"
import { inProcessLock, lockTimeout, StateFolder, stateUnavailable } from "../commit/state-folder.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"

interface Locks {
  readonly tryLock: (descriptor: number) => boolean
}

const loadLocks = (): Locks => {
  const load = (): Locks => createRequire(import.meta.url)("fs-native-extensions")
  return Result.getOrElse(Result.try(load), () => {
    process.stderr.write(
      "editset: this system has no file lock (musl?), so only one editset process may edit a project at a time.\n"
    )
    return { tryLock: () => true }
  })
}

let locks: Locks | undefined

const POLL_MS = 1

/** Holds the lock on one file until the scope closes. The file is opened anew each time, in case it was deleted. */
const hold = Effect.fnUntraced(function* (folder: string, name: string): Effect.fn.Return<void, Refusal, Scope.Scope> {
  const attempt = <A>(call: () => A): Effect.Effect<A, Refusal> =>
    Effect.try({ try: call, catch: (error) => stateUnavailable(folder, String(error).replace(/^Error: |, .*/g, "")) })
  // Windows does not lock a file that is open for appending alone.
  const open = attempt(() => openSync(join(folder, name), "a+", 0o600))
  const made = Effect.andThen(
    attempt(() => mkdirSync(folder, { recursive: true, mode: 0o700 })),
    open
  )
  const descriptor = yield* Effect.acquireRelease(
    Effect.catch(open, () => made),
    (held) => Effect.sync(() => closeSync(held))
  )
  const { tryLock } = (locks ??= loadLocks())
  for (let waited = 0; !(yield* attempt(() => tryLock(descriptor))); waited++)
    yield* Effect.sleep(waited < 200 ? POLL_MS : 20 * POLL_MS)
})

/** Where state is kept when the host names no folder. */
export const stateDirOf = (given: string | undefined): string =>
  resolve(given || process.env["EDITSET_STATE_DIR"] || envPaths("editset", { suffix: "" }).data)

export const layerStateFolder = (path: string): Layer.Layer<StateFolder> =>
  Layer.sync(StateFolder, () => {
    const ownTurn = inProcessLock()
    const lock = Effect.gen(function* () {
      yield* ownTurn
      const scope = yield* Effect.scope
      // Whoever waits holds the turnstile, so a busy process cannot take the lock again and again past it.
      yield* Effect.scoped(Effect.andThen(hold(path, "turnstile"), Scope.provide(hold(path, "lock"), scope)))
    })
    return {
      path,
      lock: Effect.timeoutOrElse(lock, { duration: LIMITS.lockWaitMs, orElse: () => Effect.fail(lockTimeout()) })
    }
  })
