/** Shared and exclusive kernel locks on files. The system releases a lock when its process dies, so none is ever stale. */
import { closeSync, existsSync, mkdirSync, openSync } from "node:fs"
import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import type { PlatformError } from "effect/PlatformError"
import type * as Scope from "effect/Scope"
import type { LockMode } from "../commit/state-folder.ts"
import type { TryLock } from "./bun-locks.ts"
import { lockCall } from "./lock-calls.ts"
import { attempt } from "./system-errors.ts"

/** Node's recursive mkdir never returns where a folder that exists answers ENOENT, as /proc does. */
const makeFolder = (folder: string): void => {
  if (dirname(folder) !== folder && !existsSync(dirname(folder))) makeFolder(dirname(folder))
  try {
    mkdirSync(folder, 0o700)
  } catch (error) {
    if (!existsSync(folder)) throw error
  }
}

/** A lock file is opened anew for each lock, in case it was deleted. Windows does not lock one that is open for appending alone. */
const open = (file: string): number => {
  try {
    return openSync(file, "a+", 0o600)
  } catch {
    makeFolder(dirname(file))
    return openSync(file, "a+", 0o600)
  }
}

/** Opens a file, and gives an Effect that tries to lock it until the scope closes. */
export const openLock = Effect.fnUntraced(function* (
  file: string,
  mode: LockMode
): Effect.fn.Return<Effect.Effect<boolean, PlatformError>, PlatformError, Scope.Scope> {
  const { tryLock } = yield* lockCall
  const descriptor = yield* Effect.acquireRelease(
    attempt("open", () => open(file)),
    (opened) => Effect.sync(() => closeSync(opened))
  )
  return attempt("lock", () => tryLock(descriptor, { shared: mode === "shared" }))
})

/** Whether someone holds `file` exclusively. It is not made if it is missing. */
export const isLocked = Effect.fnUntraced(
  function* (file: string) {
    const { tryLock } = yield* lockCall
    return yield* Effect.acquireUseRelease(
      attempt("open", () => openSync(file, "r")),
      (descriptor) => attempt("lock", () => !tryLock(descriptor, { shared: true })),
      (descriptor) => Effect.sync(() => closeSync(descriptor))
    )
  },
  Effect.catchReason("PlatformError", "NotFound", () => Effect.succeed(false))
)

/**
 * A waiter for `file` holds `turnstile`, so that a busy process cannot take the lock again and again ahead of it. The
 * turnstile is only for fairness, and is passed over in the end, since its holder may be suspended or waiting for a
 * project that has nothing to do with this one.
 */
export interface FileLock {
  readonly file: string
  readonly turnstile: string
  readonly mode: LockMode
}

/** After this many polls, about a second, a waiter stops giving way to the holder of the turnstile. */
const POLLS_IN_TURN = 240

const pollDelayMs = (polls: number): number => (polls < 200 ? 1 : 20)

const waitForLock = Effect.fnUntraced(function* (
  { turnstile, mode }: FileLock,
  tryFile: Effect.Effect<boolean, PlatformError>
) {
  const tryTurnstile = yield* openLock(turnstile, mode)
  let inTurn = false
  for (let polls = 0; ; polls++) {
    inTurn ||= yield* tryTurnstile
    if ((inTurn || polls >= POLLS_IN_TURN) && (yield* tryFile)) return
    yield* Effect.sleep(pollDelayMs(polls))
  }
}, Effect.scoped)

/** Takes as many of `locks` as are free, in their order, and gives their number. `held` gets their descriptors. */
const takeFree = (locks: ReadonlyArray<FileLock>, tryLock: TryLock, held: Array<number>): number => {
  for (const [taken, { file, turnstile, mode }] of locks.entries()) {
    const options = { shared: mode === "shared" }
    const descriptor = open(file)
    held.push(descriptor)
    const turn = open(turnstile)
    try {
      if (!tryLock(turn, options) || !tryLock(descriptor, options)) return taken
    } finally {
      closeSync(turn)
    }
  }
  return locks.length
}

/** Takes `locks` in their order, and holds them until the scope closes. Nearly always all are free, and that is one step. */
export const holdLocks = Effect.fnUntraced(function* (
  locks: ReadonlyArray<FileLock>
): Effect.fn.Return<void, PlatformError, Scope.Scope> {
  const { tryLock } = yield* lockCall
  const held: Array<number> = []
  yield* Effect.addFinalizer(() => Effect.sync(() => held.toReversed().forEach((descriptor) => closeSync(descriptor))))
  const taken = yield* attempt("lock", () => takeFree(locks, tryLock, held))
  for (const lock of locks.slice(taken)) yield* waitForLock(lock, yield* openLock(lock.file, lock.mode))
})
