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
import { sumOf } from "../model/group.ts"
import type { TreeChange } from "../model/plan.ts"
import { runSteps } from "../model/steps.ts"
import { sha256 } from "../workspace/checksum.ts"
import type { Host } from "../workspace/host.ts"
import { joinName } from "../workspace/locate.ts"
import { retryWhileHeld } from "../workspace/windows.ts"
import { inDirectory, syncDirectory, writePrivateFile } from "./durable.ts"
import { identityOf } from "./identity.ts"
import {
  type Decoded,
  decodeHeader,
  decodeJournal,
  decodePreamble,
  encodeJournal,
  type Header,
  type Journal,
  type NewLabel
} from "./journal.ts"
import { StateFolder, stateUnavailable } from "./state-folder.ts"

export type StoreServices = FileSystem | Path | StateFolder | Host

type Folder = "pending" | "history"

/** A journal's file, and what its name says. */
export interface JournalEntry {
  readonly folder: Folder
  /** The file's name without its extension. */
  readonly stem: string
  /** In `pending`, its commit was reported as failed. In `history`, recovery could not make its tree whole. */
  readonly interrupted: boolean
  /** Microseconds since 1970, and never the same twice in one process. */
  readonly order: number
  readonly rootKey: string
  readonly size: number
  readonly id: string
  readonly parent: string | undefined
}

const NAME = /^((\d+)-([\da-f]+)-(\d+)-(c_\w+)(?:-(c_\w+))?)\.(journal|interrupted)$/

/** The journals among the `names` in a folder, newest first. */
export const entriesAmong = (folder: Folder, names: ReadonlyArray<string>): Array<JournalEntry> =>
  names
    .flatMap((name): Array<JournalEntry> => {
      const [, stem, order, rootKey = "", size, id = "", parent, extension] = NAME.exec(name) ?? []
      if (stem === undefined) return []
      const interrupted = extension === "interrupted"
      return [{ folder, stem, interrupted, order: Number(order), rootKey, size: Number(size), id, parent }]
    })
    .sort((a, b) => b.order - a.order)

export const rootKeyOf = (root: string): string => sha256(root).slice(0, 12)

const ID_CHARACTERS = "0123456789abcdefghjkmnpqrstvwxyz"

/** A short id such as "c_7k2m9x4q". It starts with a digit, so as not to read as a word, and has no i, l, o or u. */
export const newId = (prefix: string): string => {
  // Node makes UUIDs from a pool, at a tenth of the cost of `getRandomValues`. Their ends are all random.
  const uuid = crypto.randomUUID()
  const bytes = [...Buffer.from(uuid.slice(0, 8) + uuid.slice(-8), "hex")]
  return `${prefix}_${bytes.map((byte, at) => ID_CHARACTERS[byte % (at === 0 ? 10 : 32)]).join("")}`
}

/** A path in the state folder. */
export const statePath = (...names: ReadonlyArray<string>): Effect.Effect<string, never, Path | StateFolder> =>
  Path.use((paths) =>
    StateFolder.useSync(({ path }) => names.reduce((folder, name) => joinName(paths, folder, name), path))
  )

/** Turns a failure of the state folder into the refusal that names it. */
export const orStateUnavailable = <A, R>(
  effect: Effect.Effect<A, PlatformError, R>
): Effect.Effect<A, Refusal, R | StateFolder> =>
  Effect.catch(effect, (error) => StateFolder.use(({ path }) => Effect.fail(stateUnavailable(path, causeOf(error)))))

/** Gives nothing for a file that is gone. Other projects commit and prune while this one reads the state folder. */
export const unlessGone = <A, R>(
  effect: Effect.Effect<A, PlatformError, R>
): Effect.Effect<A | undefined, PlatformError, R> =>
  Effect.catchReason(effect, "PlatformError", "NotFound", () => Effect.undefined)

/** The names in a folder of the state folder, which need not exist yet. */
export const namesIn = Effect.fnUntraced(function* (folder: string) {
  return (yield* unlessGone((yield* FileSystem).readDirectory(yield* statePath(folder)))) ?? []
})

const pathOf = ({ folder, stem, interrupted }: JournalEntry): Effect.Effect<string, never, Path | StateFolder> =>
  statePath(folder, `${stem}.${interrupted ? "interrupted" : "journal"}`)

/** A folder's journals, newest first. */
export const entriesIn = (folder: Folder): Effect.Effect<Array<JournalEntry>, PlatformError, StoreServices> =>
  Effect.map(namesIn(folder), (names) => entriesAmong(folder, names))

type Read<A> = Effect.Effect<Decoded<A> | undefined, PlatformError, StoreServices>

/** Nothing if the journal is gone. */
export const readJournal: (entry: JournalEntry) => Read<Journal> = Effect.fnUntraced(function* (entry: JournalEntry) {
  const file = yield* (yield* FileSystem).readFile(yield* pathOf(entry))
  return yield* runSteps(decodeJournal(file))
}, unlessGone)

/** A journal's header, without reading the files' contents behind it. Nothing if the journal is gone. */
export const readHeader: (entry: JournalEntry) => Read<Header> = Effect.fnUntraced(
  function* (entry: JournalEntry) {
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
  },
  Effect.scoped,
  unlessGone
)

export const discard = Effect.fnUntraced(function* (entry: JournalEntry) {
  yield* retryWhileHeld(yield* Path, (yield* FileSystem).remove(yield* pathOf(entry), { force: true }))
})

/** For a journal that nothing needs any more. If it stays, recovery or pruning removes it later. */
export const tryToDiscard = (entry: JournalEntry): Effect.Effect<void, never, StoreServices> =>
  Effect.catch(discard(entry), (error) =>
    Effect.logWarning(`The journal of ${entry.id} was not removed.`, error.message)
  )

/** Writes a journal to `pending`, durably. */
export const storeJournal = Effect.fnUntraced(function* (
  journal: Journal,
  order: number
): Effect.fn.Return<JournalEntry, PlatformError, StoreServices> {
  const { id, parent, root } = journal
  const parts = yield* runSteps(encodeJournal(journal))
  const size = sumOf(parts, ({ length }) => length)
  const rootKey = rootKeyOf(root)
  const stem = [order, rootKey, size, id, ...(parent ? [parent] : [])].join("-")
  const entry: JournalEntry = { folder: "pending", stem, interrupted: false, order, rootKey, size, id, parent }
  yield* Effect.onError(writePrivateFile(yield* pathOf(entry), parts), () => tryToDiscard(entry))
  return entry
})

let lastOrder = 0

/** Writes a new journal for `tree` to `pending`, durably. */
export const writeJournal = Effect.fnUntraced(function* (
  { root, changes, renames }: TreeChange,
  { id = newId("c"), ...label }: NewLabel
): Effect.fn.Return<JournalEntry, PlatformError, StoreServices> {
  const time = yield* Clock.currentTimeMillis
  const directory = identityOf(yield* (yield* FileSystem).stat(root))
  lastOrder = Math.max(time * 1000, lastOrder + 1)
  return yield* storeJournal({ id, time, ...label, directory, root, changes, renames }, lastOrder)
})

const moveJournal = Effect.fnUntraced(function* (entry: JournalEntry, folder: Folder, interrupted: boolean) {
  const fs = yield* FileSystem
  const directory = yield* statePath(folder)
  const moved: JournalEntry = { ...entry, folder, interrupted }
  const renaming = fs.rename(yield* pathOf(entry), yield* pathOf(moved))
  yield* inDirectory(directory, retryWhileHeld(yield* Path, renaming))
  // The tree is already durable. Should the rename be lost, recovery finds the journal pending and repeats it.
  yield* Effect.catch(syncDirectory(directory), (error) =>
    Effect.logWarning(`${directory} was not synced.`, error.message)
  )
  return moved
})

/** Moves a pending journal into history. This is the commit point. */
export const markCommitted = (entry: JournalEntry): Effect.Effect<JournalEntry, PlatformError, StoreServices> =>
  moveJournal(entry, "history", false)

/** Moves a pending journal into history as a commit whose tree may be part old, part new. */
export const markInterrupted = (entry: JournalEntry): Effect.Effect<JournalEntry, PlatformError, StoreServices> =>
  moveJournal(entry, "history", true)

/** Moves a journal out of history again, as a commit that recovery must take back. */
export const reopen = (entry: JournalEntry): Effect.Effect<JournalEntry, PlatformError, StoreServices> =>
  moveJournal(entry, "pending", true)

/** The failed commits of this process that a failing state folder could not record. */
const unrecordedFailures = new Set<string>()

/** Records that a pending journal's commit was reported as failed, so that recovery never finishes it. */
export const markFailed = (entry: JournalEntry): Effect.Effect<void, never, StoreServices> =>
  moveJournal(entry, "pending", true).pipe(
    Effect.asVoid,
    Effect.catch((error) => {
      unrecordedFailures.add(entry.id)
      return Effect.logWarning(`The failure of ${entry.id} was not recorded.`, error.message)
    })
  )

export const hasFailed = ({ id, interrupted }: JournalEntry): boolean => interrupted || unrecordedFailures.has(id)
