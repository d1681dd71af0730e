/** Shared and exclusive kernel locks on files. The system releases a lock when its process dies, so none is ever stale. */
import { closeSync, mkdirSync, openSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import type { PlatformError } from "effect/PlatformError"
import * as Scope from "effect/Scope"
import { loadBunLock, type TryLock } from "./bun-locks.ts"
import { attempt } from "./system-errors.ts"

type LockMode = "shared" | "exclusive"

// The addon calls `uv_get_osfhandle`, which Bun lacks outside Windows. That is a panic, and cannot be caught.
const loadTryLock: Effect.Effect<TryLock> = Effect.try((): TryLock =>
  process.versions["bun"] !== undefined && process.platform !== "win32"
    ? loadBunLock()
    : createRequire(import.meta.url)("fs-native-extensions").tryLock
).pipe(
  Effect.catch(({ cause }) =>
    Effect.as(
      Effect.logWarning(
        "There is no file lock on this system, so only one editset may edit a project at a time.",
        cause
      ),
      () => true
    )
  )
)

let loadedTryLock: TryLock | undefined

/**
 * Opens a file, and gives an Effect that tries to lock it until the scope closes. The file is opened anew for each
 * lock, in case it was deleted.
 */
export const openLock = Effect.fnUntraced(function* (
  file: string,
  mode: LockMode
): Effect.fn.Return<Effect.Effect<boolean, PlatformError>, PlatformError, Scope.Scope> {
  const tryLock = (loadedTryLock ??= yield* loadTryLock)
  // Windows does not lock a file that is open for appending alone.
  const open = attempt("open", () => openSync(file, "a+", 0o600))
  const makeFolder = attempt("makeDirectory", () => mkdirSync(dirname(file), { recursive: true, mode: 0o700 }))
  const descriptor = yield* Effect.acquireRelease(
    Effect.catch(open, () => Effect.andThen(makeFolder, open)),
    (opened) => Effect.sync(() => closeSync(opened))
  )
  return attempt("lock", () => tryLock(descriptor, { shared: mode === "shared" }))
})

/** After this many polls, about a second, a waiter stops giving way to the holder of the turnstile. */
const POLLS_IN_TURN = 240

const pollDelayMs = (polls: number): number => (polls < 200 ? 1 : 20)

/**
 * Holds the lock on `file` until the scope closes. A waiter holds `turnstile`, so that a busy process cannot take the
 * lock again and again ahead of it. The turnstile is only for fairness, and is passed over in the end, since its holder
 * may be suspended or waiting for a project that has nothing to do with this one.
 */
export const holdLock = Effect.fnUntraced(function* (
  file: string,
  turnstile: string,
  mode: LockMode
): Effect.fn.Return<void, PlatformError, Scope.Scope> {
  const tryFile = yield* openLock(file, mode)
  yield* Effect.scopedWith(
    Effect.fnUntraced(function* (waiting) {
      const tryTurnstile = yield* Scope.provide(openLock(turnstile, mode), waiting)
      let inTurn = false
      for (let polls = 0; ; polls++) {
        inTurn ||= yield* tryTurnstile
        if ((inTurn || polls >= POLLS_IN_TURN) && (yield* tryFile)) return
        yield* Effect.sleep(pollDelayMs(polls))
      }
    })
  )
})
