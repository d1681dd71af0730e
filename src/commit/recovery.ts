/** Recovery: a pending journal with no commit running is a crash, and the tree is made all old or all new. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import * as Result from "effect/Result"
import type { Refusal } from "../model/diagnostic.ts"
import { IO_CONCURRENCY } from "../model/limits.ts"
import { parentOf } from "../model/plan.ts"
import { Host } from "../workspace/host.ts"
import { isWithin } from "../workspace/roots.ts"
import { syncDirectory, writePrivateFile } from "./durable.ts"
import { invert, reversalOf } from "./invert.ts"
import { filesOf, type Header, newerFormat } from "./journal.ts"
import { notify } from "./notices.ts"
import { StateFolder } from "./state-folder.ts"
import {
  discard,
  entriesOn,
  type Entry,
  orStateUnavailable,
  readHeader,
  readJournal,
  shelve,
  statePath,
  type StoreServices
} from "./store.ts"
import { type Survey, survey, type Verdict } from "./survey.ts"
import { writeTree } from "./writer.ts"

/** What a dead process wrote may still be only in memory, and the journal is about to stop covering it. */
const syncTree = Effect.fnUntraced(function* ({ root, paths: seen, renames }: Survey) {
  const [fs, paths] = [yield* FileSystem, yield* Path]
  const options = { concurrency: IO_CONCURRENCY, discard: true }
  const flag = paths.sep === "/" ? "r" : "r+"
  const syncFile = (path: string) =>
    Effect.scoped(Effect.flatMap(fs.open(paths.join(root, path), { flag }), (file) => file.sync))
  yield* Effect.forEach(
    seen.filter(({ state }) => state?.kind === "file"),
    ({ path }) => syncFile(path),
    options
  )
  const names = [...seen.map(({ path }) => path), ...renames.flatMap(({ rename }) => [rename.from, rename.to])]
  yield* Effect.forEach(new Set(names.map(parentOf)), (folder) => syncDirectory(paths.join(root, folder)), options)
})

/** Saves the bytes that are neither before nor after, in case they were someone's after all. */
const rescue = Effect.fnUntraced(function* (id: string, seen: Survey) {
  const folder = yield* statePath("rescued", id)
  const torn = seen.paths.flatMap(({ path, state, verdict }) =>
    verdict === "half-written" && state?.kind === "file" && state.bytes.length > 0 ? [{ path, bytes: state.bytes }] : []
  )
  for (const { path, bytes } of torn) yield* writePrivateFile((yield* Path).join(folder, path), [bytes])
  return torn.length > 0 ? ` Its half-written files are saved in ${folder}.` : ""
})

/** Settles a whole journal. It fails, in words, if the tree cannot be made whole. */
const settle = Effect.fnUntraced(function* (entry: Entry, seen: Survey) {
  const all = [...seen.paths, ...seen.renames]
  const every = (wanted: Verdict): boolean => all.every(({ verdict }) => verdict === wanted)
  const obstacle = all.find(({ verdict }) => verdict === "foreign" || verdict === "unreadable")
  if (obstacle) {
    const path = "path" in obstacle ? obstacle.path : obstacle.rename.to
    return yield* Effect.fail(
      `${path} ${obstacle.verdict === "foreign" ? "has since been changed" : "cannot be read"}, so nothing was touched`
    )
  }
  yield* syncTree(seen)
  if (every("before")) return yield* discard(entry)
  if (every("after"))
    return yield* Effect.andThen(
      shelve(entry),
      notify(`Batch ${entry.id} was cut off by a crash after its last write; it stands.`)
    )

  const rescued = yield* rescue(entry.id, seen)
  const reversals = seen.paths.flatMap((path) => (path.verdict === "before" ? [] : (reversalOf(path) ?? [])))
  const moved = seen.renames.filter(({ verdict }) => verdict === "after")
  const [failure] = yield* writeTree(invert(seen.root, seen.paths, reversals, moved), new Map(), true)
  if (failure) return yield* Effect.fail(`${failure.path} could not be put back (${failure.cause})`)
  yield* discard(entry)
  yield* notify(`Batch ${entry.id} was cut off part-way and has been rolled back.${rescued}`)
})

const recover = Effect.fnUntraced(function* (entry: Entry) {
  const reading = yield* readJournal(entry)
  if (reading.kind === "newer") return yield* notify(`The unfinished batch ${newerFormat(entry.id, reading.version)}`)
  if (reading.kind === "torn") return yield* discard(entry)
  const settled = yield* Effect.result(settle(entry, yield* survey(reading.value)))
  if (Result.isSuccess(settled)) return
  if (typeof settled.failure !== "string" && settled.failure.reason._tag !== "PermissionDenied")
    return yield* settled.failure
  const why = typeof settled.failure === "string" ? settled.failure : "its files may not be opened"
  yield* shelve(entry, true)
  yield* notify(
    `Batch ${entry.id} was cut off part-way, and ${why}. Its files may be part old, part new: batch_rollback ${entry.id} takes it back.`
  )
}, Effect.uninterruptible)

/** The pending journals that touch `root` or the host's roots, or of which that cannot be told. Newest first. */
const pendingFor = Effect.fnUntraced(function* (root: string | undefined) {
  const entries = yield* entriesOn("pending")
  if (entries.length === 0) return entries
  const [paths, host] = [yield* Path, yield* Host]
  const roots = root === undefined ? host.roots : [root, ...host.roots]
  const touches = (header: Header): boolean =>
    filesOf(header).some((name) => {
      const file = paths.join(header.root, name)
      return roots.some((ours) => isWithin(paths, ours, file) || isWithin(paths, file, ours))
    })
  const concerns = (entry: Entry): Effect.Effect<boolean, never, StoreServices> =>
    Effect.match(readHeader(entry), {
      onFailure: () => true,
      onSuccess: (read) => read.kind !== "whole" || touches(read.value)
    })
  return yield* Effect.filter(entries, concerns)
})

/** Runs `work` under the lock, on a tree that recovery has made whole. */
export const exclusively = <A, E, R>(
  root: string | undefined,
  work: Effect.Effect<A, E, R>
): Effect.Effect<A, E | Refusal, R | StoreServices> =>
  Effect.gen(function* () {
    const [{ lock }, { readOnly }] = [yield* StateFolder, yield* Host]
    yield* lock
    for (const entry of yield* orStateUnavailable(pendingFor(root))) {
      yield* readOnly
        ? notify(
            `Batch ${entry.id} was cut off part-way, so files may be part old, part new. A read-only editset does not recover it.`
          )
        : orStateUnavailable(recover(entry))
    }
    return yield* work
  }).pipe(Effect.scoped)

/**
 * Recovery for calls that only read. A running commit has a pending journal too, so they wait for the lock and look
 * again; with none pending they take no lock. Reading goes on even if the state folder cannot be used.
 */
export const recoverBeforeReading = Effect.fnUntraced(function* (
  root?: string
): Effect.fn.Return<void, never, StoreServices> {
  const pending = yield* Effect.orElseSucceed(pendingFor(root), () => [])
  if (pending.length === 0) return
  yield* Effect.catch(exclusively(root, Effect.void), ({ message }) =>
    notify(`A batch may be half-written. ${message}`)
  )
})
