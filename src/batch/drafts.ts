/** Drafts: a refused or checked batch, kept for a day so that a retry sends only what changes. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Equal from "effect/Equal"
import { FileSystem } from "effect/FileSystem"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { inDirectory } from "../commit/durable.ts"
import { newId, statePath, type StoreServices } from "../commit/store.ts"
import { Previewed } from "../guards/previewed.ts"
import { asObject, isFiller } from "../model/arguments.ts"
import { invalidArgument, type Problem, Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { quoted } from "../model/names.ts"
import { Host } from "../workspace/host.ts"
import { BatchOptions } from "./options.ts"

const Batch = Schema.Struct({
  root: Schema.String,
  /** Operations as they were sent, since a malformed one can be replaced too; or a patch. */
  body: Schema.Union([Schema.Array(Schema.Unknown), Schema.String]),
  options: BatchOptions,
  /** The drafts that it grew from, newest first. Applying it removes them all. */
  drafts: Schema.Array(Schema.String),
  /** What its latest preview saw, if it or a draft that it grew from had one. */
  previewed: Schema.optional(Previewed)
})
export type Batch = typeof Batch.Type

const StoredDraft = Schema.Struct({ time: Schema.Finite, batch: Batch })
const decodeStored = Schema.decodeUnknownEffect(Schema.fromJsonString(StoredDraft))

const fileOf = (id: string) => statePath("drafts", `${id}.json`)

const noSuchDraft = (id: string): Refusal =>
  new Refusal({
    code: "DRAFT_NOT_FOUND",
    message: `There is no draft ${quoted(id)}: it was applied already, or is more than a day old.`,
    hint: "If the change is still needed, send its operations again."
  })

/** Keeps a batch and gives its id. A draft is a convenience, so a failure is only logged. */
export const saveDraft = Effect.fnUntraced(
  function* (batch: Batch) {
    if ((yield* Host).readOnly) return {}
    const fs = yield* FileSystem
    const time = yield* Clock.currentTimeMillis
    const draft = newId("d")
    const json = yield* Effect.try(() => JSON.stringify({ time, batch } satisfies typeof StoredDraft.Type))
    yield* inDirectory(yield* statePath("drafts"), fs.writeFileString(yield* fileOf(draft), json, { mode: 0o600 }))
    return { draft }
  },
  Effect.tapError((error) => Effect.logWarning("A draft could not be saved.", error.message)),
  Effect.orElseSucceed((): { readonly draft?: string } => ({}))
)

export const loadDraft = Effect.fnUntraced(function* (id: string): Effect.fn.Return<Batch, Refusal, StoreServices> {
  if (!/^d_\w{8}$/.test(id)) return yield* noSuchDraft(id)
  const read = Effect.flatMap((yield* FileSystem).readFileString(yield* fileOf(id)), (json) => decodeStored(json))
  const { time, batch } = yield* read.pipe(
    Effect.tapError((error) => Effect.logDebug(`Draft ${id} was not read.`, error.message)),
    Effect.mapError(() => noSuchDraft(id))
  )
  if (time < (yield* Clock.currentTimeMillis) - LIMITS.draftAgeMs) return yield* noSuchDraft(id)
  return { ...batch, drafts: [id, ...batch.drafts] }
})

/** Refuses a draft that another call has applied since it was loaded. The caller holds the lock. */
export const requireUnspent = Effect.fnUntraced(function* (id: string): Effect.fn.Return<void, Refusal, StoreServices> {
  yield* Effect.mapError((yield* FileSystem).access(yield* fileOf(id)), () => noSuchDraft(id))
})

export const spendDraft = Effect.fnUntraced(function* (id: string): Effect.fn.Return<void, never, StoreServices> {
  const removal = (yield* FileSystem).remove(yield* fileOf(id), { force: true })
  yield* Effect.catch(removal, (error) => Effect.logWarning(`Draft ${id} could not be removed.`, error.message))
})

export interface Amended {
  readonly operations: ReadonlyArray<unknown>
  /** For each operation its index in the draft, or nothing for one that is new or changed. */
  readonly formerly: ReadonlyArray<number | undefined>
}

/** A draft's operations after `amendments`: those with `replaces` take a place or drop it, and the others are added. */
export const amend = (
  operations: ReadonlyArray<unknown>,
  amendments: ReadonlyArray<unknown>
): Result.Result<Amended, Problem> => {
  const places = new Map<number, ReadonlyArray<unknown>>()
  const added: Array<unknown> = []
  const refuse = (message: string): Result.Result<never, Problem> =>
    Result.fail(
      invalidArgument(
        message,
        `The draft is unchanged: set replaces to a number from 1 to ${operations.length}, each once.`
      )
    )
  for (const amendment of amendments) {
    const { replaces, ...operation } = asObject(amendment) ?? {}
    const drops = operation["op"] === "drop"
    const place = isFiller(replaces)
      ? 0
      : typeof replaces === "string" || typeof replaces === "number"
        ? Number(replaces)
        : NaN
    if (place === 0 && drops) return refuse("A drop does not say which operation it replaces.")
    if (place === 0) added.push(amendment)
    else if (!Number.isInteger(place) || place < 1 || place > operations.length)
      return refuse(`The draft has no operation ${place}.`)
    else if (places.has(place)) return refuse(`Operation ${place} is replaced twice.`)
    else places.set(place, drops ? [] : [operation])
  }
  return Result.succeed({
    operations: [...operations.flatMap((operation, at) => places.get(at + 1) ?? [operation]), ...added],
    formerly: [
      ...operations.flatMap(
        (old, at) => places.get(at + 1)?.map((fresh) => (Equal.equals(fresh, old) ? at : undefined)) ?? [at]
      ),
      ...added.map(() => undefined)
    ]
  })
}
