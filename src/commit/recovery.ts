/** When recovery runs: a pending journal whose project's lock is free is a crash, and every call deals with it first. */
import * as Effect from "effect/Effect"
import { Path } from "effect/Path"
import type { Refusal } from "../model/diagnostic.ts"
import { Host } from "../workspace/host.ts"
import { isWithin } from "../workspace/roots.ts"
import { notify } from "./notices.ts"
import { pendingFor } from "./pending.ts"
import { recover } from "./recover-commit.ts"
import { lockProject } from "./state-folder.ts"
import { namesIn, orStateUnavailable, type StoreServices } from "./store.ts"

/** Runs `work` under the lock of `locked`, which is `root` or lies above it, unless recovery needs a wider lock. */
const underLockOf = Effect.fnUntraced(function* <A, E, R>(locked: string, root: string, work: Effect.Effect<A, E, R>) {
  const paths = yield* Path
  const { readOnly } = yield* Host
  yield* lockProject(locked)
  const pending = yield* orStateUnavailable(Effect.flatMap(namesIn("pending"), (names) => pendingFor([root], names)))
  // A commit that was made from a directory above may have files outside this lock.
  const outer = pending.find((other) => other.root !== locked && isWithin(paths, other.root, locked))
  if (outer) return { widerRoot: outer.root }
  for (const one of pending.filter((other) => isWithin(paths, locked, other.root))) {
    const unrecovered = `Batch ${one.entry.id} was cut off part-way, so files may be part old, part new. A read-only editset does not recover it.`
    yield* readOnly ? notify(root, unrecovered) : orStateUnavailable(recover(one))
  }
  return { result: yield* work }
}, Effect.scoped)

/** Runs `work` under the lock of the project at `root`, on a tree that recovery has made whole. */
export const exclusively = Effect.fnUntraced(function* <A, E, R>(
  root: string,
  work: Effect.Effect<A, E, R>
): Effect.fn.Return<A, E | Refusal, R | StoreServices> {
  let outcome = yield* underLockOf(root, root, work)
  while (outcome.widerRoot !== undefined) outcome = yield* underLockOf(outcome.widerRoot, root, work)
  return outcome.result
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
  const recoverAll = Effect.flatMap(orStateUnavailable(pendingFor(roots, names)), (pending) =>
    Effect.forEach(new Set(pending.map((one) => one.root)), (its) => exclusively(its, Effect.void))
  )
  yield* Effect.catch(recoverAll, ({ message }) => notify(roots[0] ?? "", `A batch may be half-written. ${message}`))
})
