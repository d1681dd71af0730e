/**
 * Where journals are kept: in `pending` while their commit runs, then in `history`. A journal's file name holds all
 * that pruning and finding it need, so neither opens any other journal.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import { causeOf, type Refusal } from "../model/diagnostic.ts"
import type { TreeChange } from "../model/plan.ts"
import { sha256 } from "../workspace/checksum.ts"
import { inDirectory, syncDirectory, writePrivateFile } from "./durable.ts"
import { decodeHeader, decodeJournal, decodePreamble, encodeJournal, type Label } from "./journal.ts"
import { StateFolder, stateUnavailable } from "./state-folder.ts"

export type StoreServices = FileSystem | Path | StateFolder

type Shelf = "pending" | "history"

/** A journal on a shelf. */
export interface Entry {
  readonly shelf: Shelf
  /** The file's name without its extension. */
  readonly stem: string
  readonly interrupted: boolean
  /** Microseconds since 1970, and never the same twice in one process. */
  readonly order: number
  readonly rootKey: string
  readonly size: number
  readonly id: string
  readonly parent: string | undefined
}

const NAME = /^((\d+)-([\da-f]+)-(\d+)-(c_\w+)(?:-(c_\w+))?)\.(journal|interrupted)$/

const parseName = (shelf: Shelf, name: string): Entry | undefined => {
  const [, stem, order, rootKey = "", size, id = "", parent, extension] = NAME.exec(name) ?? []
  if (stem === undefined) return undefined
  return {
    shelf,
    stem,
    interrupted: extension === "interrupted",
    order: Number(order),
    rootKey,
    size: Number(size),
    id,
    parent
  }
}

/** A short id such as "c_7k2m9x4q", without the letters that are mistaken for others. */
export const newId = (prefix: string): string => {
  const digits = [...crypto.getRandomValues(new Uint8Array(8))].map(
    (byte) => "0123456789abcdefghjkmnpqrstvwxyz"[byte % 32]
  )
  return `${prefix}_${digits.join("")}`
}

/** A path in the state folder. */
export const statePath = Effect.fnUntraced(function* (...names: ReadonlyArray<string>) {
  return (yield* Path).join((yield* StateFolder).path, ...names)
})

/** Turns a failure of the state folder into the refusal that names it. */
export const orStateUnavailable = <A, R>(
  effect: Effect.Effect<A, PlatformError, R>
): Effect.Effect<A, Refusal, R | StateFolder> =>
  Effect.catch(effect, (error) => StateFolder.use(({ path }) => Effect.fail(stateUnavailable(path, causeOf(error)))))

/** The names in a folder of the state folder, which need not exist yet. */
export const namesIn = Effect.fnUntraced(function* (folder: string) {
  const names = (yield* FileSystem).readDirectory(yield* statePath(folder))
  return yield* Effect.catchIf(
    names,
    ({ reason }) => reason._tag === "NotFound",
    () => Effect.succeed([])
  )
})

const pathOf = ({ shelf, stem, interrupted }: Entry): Effect.Effect<string, never, Path | StateFolder> =>
  statePath(shelf, `${stem}.${interrupted ? "interrupted" : "journal"}`)

/** A shelf's journals, newest first. */
export const entriesOn = (shelf: Shelf): Effect.Effect<Array<Entry>, PlatformError, StoreServices> =>
  Effect.map(namesIn(shelf), (names) =>
    names.flatMap((name) => parseName(shelf, name) ?? []).sort((a, b) => b.order - a.order)
  )

export const readJournal = Effect.fnUntraced(function* (entry: Entry) {
  return decodeJournal(yield* (yield* FileSystem).readFile(yield* pathOf(entry)))
})

/** A journal's header, without reading the files' contents behind it. */
export const readHeader = Effect.fnUntraced(function* (entry: Entry) {
  const file = yield* (yield* FileSystem).open(yield* pathOf(entry), { flag: "r" })
  const firstBytes = (size: number): Effect.Effect<Uint8Array, PlatformError> =>
    Effect.map(
      file.readAlloc(size, { position: 0n }),
      Option.getOrElse(() => new Uint8Array())
    )
  const head = yield* firstBytes(4096)
  const preamble = decodePreamble(head)
  const end = preamble.kind === "whole" ? Math.min(preamble.value.end, entry.size) : 0
  return decodeHeader(end > head.length ? yield* firstBytes(end) : head)
}, Effect.scoped)

export const discard = Effect.fnUntraced(function* (entry: Entry) {
  yield* (yield* FileSystem).remove(yield* pathOf(entry), { force: true })
})

let lastOrder = 0

/** Writes the journal for `tree` to the pending shelf, durably. */
export const writeJournal = Effect.fnUntraced(function* (
  { root, changes, renames }: TreeChange,
  label: Omit<Label, "id" | "time">
): Effect.fn.Return<Entry, PlatformError, StoreServices> {
  const [id, time] = [newId("c"), yield* Clock.currentTimeMillis]
  const order = (lastOrder = Math.max(time * 1000, lastOrder + 1))
  const parts = encodeJournal({ id, time, ...label, root, changes, renames })
  const [size, rootKey] = [parts.reduce((sum, part) => sum + part.length, 0), sha256(root).slice(0, 12)]
  const stem = [order, rootKey, size, id, ...(label.parent ? [label.parent] : [])].join("-")
  const entry: Entry = { shelf: "pending", stem, interrupted: false, order, rootKey, size, id, parent: label.parent }
  yield* Effect.onError(writePrivateFile(yield* pathOf(entry), parts), () => Effect.ignore(discard(entry)))
  return entry
})

/** Moves a pending journal into history: the commit point. */
export const shelve = Effect.fnUntraced(function* (entry: Entry, interrupted: boolean = false) {
  const [fs, history] = [yield* FileSystem, yield* statePath("history")]
  const [from, to] = [yield* pathOf(entry), yield* pathOf({ ...entry, shelf: "history", interrupted })]
  yield* inDirectory(history, fs.rename(from, to))
  // The tree is already durable. Should the rename be lost, recovery finds every path as after and repeats it.
  yield* Effect.ignore(syncDirectory(history))
})
