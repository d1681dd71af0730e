/** `StateFolder` is where journals, checkpoints and drafts live, outside the tree, with the locks that order commits. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { Refusal } from "../model/diagnostic.ts"

/** Waits for a lock and holds it until the scope closes. Waiting can be interrupted. */
type Lock = Effect.Effect<void, Refusal, Scope.Scope>

/** Where journals, checkpoints and drafts are kept, with the locks that order commits. */
export class StateFolder extends Context.Service<
  StateFolder,
  {
    readonly path: string
    /** Locks every project at once. */
    readonly lock: Lock
    /**
     * Locks the project at a real, absolute path, and so every root inside or around it. Without it, editset
     * takes `lock` for each commit.
     */
    readonly lockProject?: (root: string) => Lock
  }
>()("editset/StateFolder") {
  /** A state folder whose locks exclude only the users of this Layer: enough for a file system that no one else sees. */
  static readonly layerInProcess = (path: string): Layer.Layer<StateFolder> =>
    Layer.sync(StateFolder, () => {
      const lock = makeInProcessLock()
      return { path, lock: lock(undefined), lockProject: lock }
    })
}

/**
 * Locks the project at `root` until the scope closes. The lock is not reentrant, so a caller that needs a wider root
 * closes its scope first.
 */
export const lockProject = (root: string): Effect.Effect<void, Refusal, StateFolder | Scope.Scope> =>
  StateFolder.use((folder) => folder.lockProject?.(root) ?? folder.lock)

/** What a lock covers: the project at an absolute path, or every project. */
export type LockTarget = string | undefined

const contains = (outer: string, inner: string): boolean =>
  inner.startsWith(outer) && (inner === outer || /[\\/]/.test(inner.slice(outer.length - 1, outer.length + 1)))

export const overlaps = (one: LockTarget, other: LockTarget): boolean =>
  one === undefined || other === undefined || contains(one, other) || contains(other, one)

/** A lock among fibers. Each request waits for the earlier ones that it overlaps, so none can starve. */
export const makeInProcessLock = (): ((target: LockTarget) => Effect.Effect<void, never, Scope.Scope>) => {
  const requests = new Set<{ readonly target: LockTarget; readonly released: Latch.Latch }>()
  return Effect.fnUntraced(function* (target) {
    const request = { target, released: Latch.makeUnsafe() }
    const earlier = yield* Effect.acquireRelease(
      Effect.sync(() => {
        const overlapping = [...requests].filter((other) => overlaps(target, other.target))
        requests.add(request)
        return overlapping
      }),
      () =>
        Effect.suspend(() => {
          requests.delete(request)
          return request.released.open
        })
    )
    for (const { released } of earlier) yield* released.await
  })
}

export const stateUnavailable = (path: string, cause: string): Refusal =>
  new Refusal({
    code: "STATE_UNAVAILABLE",
    message: `The state folder ${path} cannot be used (${cause}), so no edit could be undone.`,
    hint: "Make it writable, or name another with --state-dir or EDITSET_STATE_DIR."
  })
