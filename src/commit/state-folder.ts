/** `StateFolder` is where journals, checkpoints and drafts live, outside the tree, and the one lock that guards them. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import { Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"

export class StateFolder extends Context.Service<
  StateFolder,
  {
    readonly path: string
    /** Waits for the lock and holds it until the scope closes. Waiting can be interrupted. */
    readonly lock: Effect.Effect<void, Refusal, Scope.Scope>
  }
>()("editset/StateFolder") {
  /** A state folder whose lock excludes only the users of this Layer: enough for a file system that no one else sees. */
  static readonly layerInProcess = (path: string): Layer.Layer<StateFolder> =>
    Layer.sync(StateFolder, () => ({ path, lock: inProcessLock() }))
}

export const inProcessLock = (): Effect.Effect<void, never, Scope.Scope> => {
  const turns = Semaphore.makeUnsafe(1)
  return Effect.asVoid(Effect.acquireRelease(turns.take(1), () => turns.release(1), { interruptible: true }))
}

export const stateUnavailable = (path: string, cause: string): Refusal =>
  new Refusal({
    code: "STATE_UNAVAILABLE",
    message: `The state folder ${path} cannot be used (${cause}), so no edit could be undone.`,
    hint: "Make it writable, or name another with --state-dir or EDITSET_STATE_DIR."
  })

export const lockTimeout = (): Refusal =>
  new Refusal({
    code: "LIMIT_EXCEEDED",
    message: `Another editset call held the lock for the whole ${LIMITS.lockWaitMs / 1000} s limit.`,
    hint: "Try again. A suspended editset process keeps the lock until it is resumed or ended."
  })
