/** When recovery runs: a pending journal whose project's lock is free is a crash, and every call deals with it first. */
import * as Effect from "effect/Effect"
import { Path } from "effect/Path"
import * as Result from "effect/Result"
import type { Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { Host } from "../workspace/host.ts"
import { isNested, isWithin } from "../workspace/roots.ts"
import { notify } from "./notices.ts"
import { markersFor, pendingFor } from "./pending.ts"
import { awaitChecks, enclosingBatches, type Marker, ownerGone } from "./provisional.ts"
import { recover, recoverProvisional } from "./recover-commit.ts"
import { lockProject } from "./state-folder.ts"
import { namesIn, orStateUnavailable, type StoreServices } from "./store.ts"

const NOT_RECOVERED = "A read-only editset does not recover it."

/** What `pending` holds about `roots`, given the `names` in it. */
const unfinishedIn = Effect.fnUntraced(function* (roots: ReadonlyArray<string>, names: ReadonlyArray<string>) {
  const pending = yield* pendingFor(roots, names)
  const markers = yield* markersFor(roots, names)
  const abandoned = markers.filter(({ isAbandoned }) => isAbandoned)
  return { pending, abandoned, running: markers.filter(({ isAbandoned }) => !isAbandoned) }
}, orStateUnavailable)

/**
 * Runs `work` under the lock of `locked`, which is `root` or lies above it, unless recovery needs a wider lock. `work` is
 * given the provisional batches that are running in or around `root`.
 */
const underLockOf = Effect.fnUntraced(function* <A, E, R>(
  locked: string,
  root: string,
  work: (running: ReadonlyArray<Marker>) => Effect.Effect<A, E, R>
) {
  const paths = yield* Path
  const { readOnly } = yield* Host
  yield* lockProject(locked)
  const names = yield* orStateUnavailable(namesIn("pending"))
  const { pending, abandoned, running } = yield* unfinishedIn([locked], names)
  // A commit that was made from a directory above may have files outside this lock.
  const outer = [...pending, ...abandoned].find((other) => other.root !== locked && isWithin(paths, other.root, locked))
  if (outer) return { widerRoot: outer.root }
  for (const one of pending.filter((other) => isWithin(paths, locked, other.root))) {
    const isProvisional = abandoned.some(({ id }) => id === one.entry.id)
    const unrecovered = `Batch ${one.entry.id} was cut off part-way, so files may be part old, part new. ${NOT_RECOVERED}`
    yield* readOnly ? notify(root, unrecovered) : orStateUnavailable(recover(one, isProvisional))
  }
  for (const marker of abandoned) {
    const unrecovered = `Batch ${marker.id} was cut off before it had passed its verify or type check, so files may hold its change. ${NOT_RECOVERED}`
    yield* readOnly ? notify(root, unrecovered) : recoverProvisional(marker)
  }
  return { result: yield* work(running.filter((marker) => isNested(paths, root, marker.root))) }
}, Effect.scoped)

/** Runs `work` under the lock of the project at `root`, once recovery has made the tree whole. */
const recovered = Effect.fnUntraced(function* <A, E, R>(
  root: string,
  work: (running: ReadonlyArray<Marker>) => Effect.Effect<A, E, R>
): Effect.fn.Return<A, E | Refusal, R | StoreServices> {
  let outcome = yield* underLockOf(root, root, work)
  while (outcome.widerRoot !== undefined) outcome = yield* underLockOf(outcome.widerRoot, root, work)
  return outcome.result
})

/**
 * Runs `work` under the lock of the project at `root`, on a tree that recovery has made whole and that no other batch is
 * having checked. It waits for such a batch outside the lock, which that batch needs for its lint and its undo.
 */
export const exclusively = Effect.fnUntraced(function* <A, E, R>(
  root: string,
  work: Effect.Effect<A, E, R>,
  waitMs: number = LIMITS.lockWaitMs
): Effect.fn.Return<A, E | Refusal, R | StoreServices> {
  const enclosing = yield* enclosingBatches
  for (;;) {
    const outcome = yield* recovered(root, (running): Effect.Effect<Result.Result<A, Marker>, E, R> => {
      const ahead = running.find(({ id }) => !enclosing.includes(id))
      return ahead ? Effect.succeed(Result.fail(ahead)) : Effect.map(work, Result.succeed)
    })
    if (Result.isSuccess(outcome)) return outcome.success
    yield* awaitChecks(ownerGone(outcome.failure), waitMs)
  }
})

/**
 * Recovery for calls that only read `root`, or any of the host's roots. A running commit has a pending journal too, so
 * they wait for its lock and look again; with none pending they take no lock. Reading goes on even if that fails.
 */
export const recoverBeforeReading = Effect.fnUntraced(function* (
  root?: string
): Effect.fn.Return<void, never, StoreServices> {
  const roots = root === undefined ? (yield* Host).roots : [root]
  const names = yield* Effect.catch(namesIn("pending"), (error) =>
    Effect.as(Effect.logDebug("The pending journals were not listed.", error.message), [])
  )
  const recoverAll = Effect.flatMap(unfinishedIn(roots, names), ({ pending, abandoned }) =>
    Effect.forEach(new Set([...pending, ...abandoned].map((one) => one.root)), (its) =>
      recovered(its, () => Effect.void)
    )
  )
  yield* Effect.catch(recoverAll, ({ message }) => notify(roots[0] ?? "", `A batch may be half-written. ${message}`))
})
