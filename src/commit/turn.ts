/** A batch's turn in a project. Plain batches share theirs; a provisional one has the project to itself. */
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import type { Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { requireWritable } from "../workspace/host.ts"
import { awaitChecks, OwnBatches, removeMarker, writeMarker } from "./provisional.ts"
import { exclusively } from "./recovery.ts"
import { type LockMode, StateFolder } from "./state-folder.ts"
import { newId, orStateUnavailable, type StoreServices } from "./store.ts"

/** The caller of a plain batch expects a prompt reply. That of a provisional one expects checks, even several in a row. */
const WAIT_MS = { shared: LIMITS.lockWaitMs, exclusive: 3 * LIMITS.verifyMs }

/** Markers alone would stop a batch of this process half-way, where it may hold a checker that the marked batch needs. */
const takeTurn = Effect.fnUntraced(function* (root: string, mode: LockMode) {
  if ((yield* OwnBatches).length > 0) return
  const waiting = yield* (yield* StateFolder).queue(root, mode)
  if (waiting) yield* awaitChecks(waiting, WAIT_MS[mode])
})

/** Runs a batch that stands as soon as it is committed. */
export const plainly = <A, E, R>(
  root: string,
  batch: Effect.Effect<A, E, R>
): Effect.Effect<A, E | Refusal, R | StateFolder> =>
  Effect.scopedWith((scope) => Effect.andThen(Scope.provide(takeTurn(root, "shared"), scope), batch))

export interface Provisional {
  /** The `id` to give the batch's commit. */
  readonly id: string
  /** Records that the batch has passed. If this fails, the caller must take the batch back. */
  readonly confirm: Effect.Effect<void, Refusal, StoreServices>
}

/**
 * Runs a batch that stands only once it has passed its checks, while every other writer waits. The batch takes itself
 * back when it fails them or is interrupted. After a crash or a defect, recovery does.
 */
export const provisionally = <A, E, R>(
  root: string,
  batch: (provisional: Provisional) => Effect.Effect<A, E, R>
): Effect.Effect<A, E | Refusal, R | StoreServices> =>
  Effect.scopedWith(
    Effect.fnUntraced(function* (scope) {
      yield* requireWritable
      yield* Scope.provide(takeTurn(root, "exclusive"), scope)
      const id = newId("c")
      const confirm = orStateUnavailable(removeMarker(id))
      const own = [...(yield* OwnBatches), id]
      return yield* exclusively(root, Scope.provide(writeMarker(root, id), scope), WAIT_MS.exclusive).pipe(
        Effect.andThen(() => Effect.provideService(batch({ id, confirm }), OwnBatches, own)),
        Effect.onExit((exit) =>
          Exit.hasDies(exit) ? Effect.void : Effect.catch(confirm, ({ message }) => Effect.logWarning(message))
        )
      )
    })
  )
