/** `StateFolder` is where journals, checkpoints and drafts live, outside the tree, with the locks that order commits. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import * as Layer from "effect/Layer"
import type { PlatformError } from "effect/PlatformError"
import type * as Scope from "effect/Scope"
import { Refusal } from "../model/diagnostic.ts"

/** Where journals, checkpoints and drafts are kept, with the locks that order commits. */
export class StateFolder extends Context.Service<
  StateFolder,
  {
    readonly path: string
    /**
     * Locks the project at a real, absolute path, and so every root inside or around it, until the scope closes.
     * Waiting can be interrupted.
     */
    readonly lockProject: (root: string) => Effect.Effect<void, Refusal, Scope.Scope>
    /** Orders the batches of this process. */
    readonly queue: Queue
    /** Locks a new file of the state folder until the scope closes or the process dies. */
    readonly hold: (file: string) => Effect.Effect<void, PlatformError, Scope.Scope>
    /** Whether any process, this one included, holds that file. */
    readonly isHeld: (file: string) => Effect.Effect<boolean, PlatformError>
    /** The batches whose verify commands started this process. */
    readonly startedBy: ReadonlyArray<string>
  }
>()("editset/StateFolder") {
  /** A state folder whose locks exclude only the users of this Layer: enough for a file system that no one else sees. */
  static readonly layerInProcess = (path: string): Layer.Layer<StateFolder> =>
    Layer.sync(StateFolder, () => ({ path, ...makeInProcessLocks(), startedBy: [] }))
}

/**
 * Locks the project at `root` until the scope closes. The lock is not reentrant, so a caller that needs a wider root
 * closes its scope first.
 */
export const lockProject = (root: string): Effect.Effect<void, Refusal, StateFolder | Scope.Scope> =>
  StateFolder.use((folder) => folder.lockProject(root))

const contains = (outer: string, inner: string): boolean =>
  inner.startsWith(outer) && (inner === outer || /[\\/]/.test(inner.slice(outer.length - 1, outer.length + 1)))

export const overlaps = (one: string, other: string): boolean => contains(one, other) || contains(other, one)

export type LockMode = "shared" | "exclusive"

/**
 * Joins a queue for `root` until the scope closes. It gives the wait for the earlier requests that this one excludes, if
 * there are any, so none can starve.
 */
type Queue = (root: string, mode: LockMode) => Effect.Effect<Effect.Effect<void> | undefined, never, Scope.Scope>

const makeQueue = (): Queue => {
  const requests = new Set<{ readonly root: string; readonly mode: LockMode; readonly released: Latch.Latch }>()
  return Effect.fnUntraced(function* (root, mode) {
    const request = { root, mode, released: Latch.makeUnsafe() }
    const earlier = yield* Effect.acquireRelease(
      Effect.sync(() => {
        const excluded = [...requests].filter(
          (other) => (mode === "exclusive" || other.mode === "exclusive") && overlaps(root, other.root)
        )
        requests.add(request)
        return excluded
      }),
      () =>
        Effect.suspend(() => {
          requests.delete(request)
          return request.released.open
        })
    )
    return earlier.length > 0 ? Effect.forEach(earlier, ({ released }) => released.await, { discard: true }) : undefined
  })
}

/** The locks of a `StateFolder`, among fibers alone. */
export const makeInProcessLocks = (): Omit<StateFolder["Service"], "path" | "startedBy"> => {
  const commits = makeQueue()
  const held = new Set<string>()
  return {
    lockProject: (root) => Effect.flatMap(commits(root, "exclusive"), (waiting) => waiting ?? Effect.void),
    queue: makeQueue(),
    hold: (file) =>
      Effect.acquireRelease(
        Effect.sync(() => void held.add(file)),
        () => Effect.sync(() => held.delete(file))
      ),
    isHeld: (file) => Effect.sync(() => held.has(file))
  }
}

export const stateUnavailable = (path: string, cause: string): Refusal =>
  new Refusal({
    code: "STATE_UNAVAILABLE",
    message: `The state folder ${path} cannot be used (${cause}), so no edit could be undone.`,
    hint: "Make it writable, or name another with --state-dir or EDITSET_STATE_DIR."
  })
