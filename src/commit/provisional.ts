/**
 * A provisional batch stands only once it has passed its checks. Until then a marker in `pending` names its checkpoint,
 * and its process holds a lock beside that. While the lock is held, other writers wait, so that the checks judge this
 * batch alone. A marker whose lock is free is a crash, and recovery takes the batch back.
 */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import * as Schema from "effect/Schema"
import { Refusal } from "../model/diagnostic.ts"
import { reporting } from "../model/progress.ts"
import { retryWhileHeld } from "../workspace/windows.ts"
import { syncDirectory, writePrivateFile } from "./durable.ts"
import { identityOf } from "./identity.ts"
import { DirectoryIdentity } from "./journal.ts"
import { StateFolder } from "./state-folder.ts"
import { orStateUnavailable, statePath, unlessGone } from "./store.ts"

export const MARKER_EXTENSION = ".provisional"
export const OWNER_EXTENSION = ".owner"

const StoredMarker = Schema.Struct({ root: Schema.NonEmptyString, directory: Schema.optional(DirectoryIdentity) })
const decodeMarker = Schema.decodeUnknownOption(Schema.fromJsonString(StoredMarker))

/** `id` is the batch's checkpoint, which history lacks if the batch has not been committed. */
export type Marker = typeof StoredMarker.Type & { readonly id: string; readonly isAbandoned: boolean }

const markerFile = (id: string) => statePath("pending", `${id}${MARKER_EXTENSION}`)
const ownerFile = (id: string) => statePath("pending", `${id}${OWNER_EXTENSION}`)

const isOwned = Effect.fnUntraced(function* (id: string) {
  return yield* retryWhileHeld(yield* Path, (yield* StateFolder).isHeld(yield* ownerFile(id)))
})

/** The provisional batches of this process of which the running code is a part. */
export const OwnBatches = Context.Reference<ReadonlyArray<string>>("editset/OwnBatches", { defaultValue: () => [] })

/** The provisional batches that are waiting for the running code, which therefore must not wait for them. */
export const enclosingBatches: Effect.Effect<Array<string>, never, StateFolder> = StateFolder.use(({ startedBy }) =>
  OwnBatches.useSync((own) => [...startedBy, ...own])
)

/** Marks the batch `id` durably, and owns it until the scope closes. The caller holds the project's lock. */
export const writeMarker = Effect.fnUntraced(function* (root: string, id: string) {
  const directory = identityOf(yield* (yield* FileSystem).stat(root))
  yield* (yield* StateFolder).hold(yield* ownerFile(id))
  const json = JSON.stringify({ root, directory } satisfies typeof StoredMarker.Type)
  yield* writePrivateFile(yield* markerFile(id), [Buffer.from(json)])
}, orStateUnavailable)

/** Removes a marker durably, since one that came back after a power cut would undo an acknowledged batch. */
export const removeMarker = Effect.fnUntraced(function* (id: string) {
  const fs = yield* FileSystem
  const paths = yield* Path
  if (yield* fs.exists(yield* markerFile(id))) {
    yield* retryWhileHeld(paths, fs.remove(yield* markerFile(id), { force: true }))
    yield* syncDirectory(yield* statePath("pending"))
  }
  yield* retryWhileHeld(paths, fs.remove(yield* ownerFile(id), { force: true }))
})

/** The markers among `names`, which are those in `pending`. A torn one is passed over: its batch has written nothing. */
export const markersAmong = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  const markers: Array<Marker> = []
  for (const name of names.filter((other) => other.endsWith(MARKER_EXTENSION))) {
    const id = name.slice(0, -MARKER_EXTENSION.length)
    // An owner removes its marker before it lets go, so the lock must be looked at first.
    const isAbandoned = !(yield* isOwned(id))
    const json = yield* unlessGone((yield* FileSystem).readFileString(yield* markerFile(id)))
    const stored = Option.getOrUndefined(decodeMarker(json))
    if (stored) markers.push({ ...stored, id, isAbandoned })
  }
  return markers
})

/** Waits for another batch's checks. */
export const awaitChecks = <E, R>(
  waiting: Effect.Effect<void, E, R>,
  limitMs: number
): Effect.Effect<void, E | Refusal, R> =>
  Effect.timeoutOrElse(reporting("Waiting for another batch's checks", waiting), {
    duration: limitMs,
    orElse: () =>
      new Refusal({
        code: "LIMIT_EXCEEDED",
        message: `Another batch's verify or type check was still running after ${limitMs / 1000} s, and must judge that batch alone.`,
        hint: "Send this again once that batch has its reply."
      })
  })

const POLL_MS = 25

/** Waits until the owner of a marker has finished or died. */
export const ownerGone = Effect.fnUntraced(function* ({ id }: Marker) {
  while (yield* isOwned(id)) yield* Effect.sleep(POLL_MS)
}, orStateUnavailable)
