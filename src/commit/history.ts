/**
 * History: the journals of finished commits. What is past a limit counts as gone at once, but is only removed now and
 * then, so that a commit does not slow down as history grows.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import type { Refusal } from "../model/diagnostic.ts"
import { LIMITS, MIB } from "../model/limits.ts"
import { renamer } from "../model/plan.ts"
import type { Checkpoint } from "../model/result.ts"
import { isWithin, relativeTo } from "../workspace/roots.ts"
import { filesOf, type Header, type Journal, type Reading } from "./journal.ts"
import { pruneKeepsakes } from "./keepsakes.ts"
import { StateFolder } from "./state-folder.ts"
import {
  discard,
  entriesOn,
  type Entry,
  orStateUnavailable,
  readHeader,
  readJournal,
  type StoreServices
} from "./store.ts"

/** Splits history into what is within the limits and what is not. A batch's lint goes with the batch. */
const readHistory = Effect.gen(function* () {
  const [entries, now] = [yield* entriesOn("history"), yield* Clock.currentTimeMillis]
  const counts = new Map<string, number>()
  const live = new Set<string>()
  let bytes = 0
  for (const { id, parent, rootKey, order, size } of entries) {
    const count = (counts.get(rootKey) ?? 0) + (parent ? 0 : 1)
    counts.set(rootKey, count)
    if (count > LIMITS.checkpointsPerRoot || order / 1000 < now - LIMITS.checkpointAgeMs) continue
    if ((bytes += size) <= LIMITS.historyBytes && !parent) live.add(id)
  }
  const isLive = ({ id, parent }: Entry): boolean => live.has(parent ?? id)
  return { kept: entries.filter(isLive), expired: entries.filter((entry) => !isLive(entry)) }
})

const PRUNE_EVERY = { commits: 50, bytes: 64 * MIB }
const sincePruned = new WeakMap<StateFolder["Service"], { commits: number; bytes: number }>()

/** Prunes on a process's first commit, and then every so many commits or bytes. The caller holds the lock. */
export const pruneWhenDue = Effect.fnUntraced(
  function* ({ size }: Entry) {
    const folder = yield* StateFolder
    const since = sincePruned.get(folder)
    if (since && ++since.commits < PRUNE_EVERY.commits && (since.bytes += size) < PRUNE_EVERY.bytes) return
    sincePruned.set(folder, { commits: 0, bytes: 0 })
    for (const entry of (yield* readHistory).expired) {
      if ((yield* readHeader(entry)).kind !== "newer") yield* discard(entry)
    }
    yield* pruneKeepsakes
  },
  (pruning) => Effect.ignore(pruning)
)

/** A journal's files as `root` names them, or nothing if one of them lies outside it. */
const filesWithin = (paths: Path, root: string, journal: Header | Journal): Array<string> | undefined => {
  if (journal.root === root) return filesOf(journal)
  const files = filesOf(journal).map((file) => paths.join(journal.root, file))
  const inside = files.every((file) => file !== root && isWithin(paths, root, file))
  return inside ? files.map((file) => relativeTo(paths, root, file)) : undefined
}

/** Pruning may remove a journal between its listing and its reading, since neither takes the lock. */
const unlessGone = <A, R>(
  read: Effect.Effect<Reading<A>, PlatformError, R>
): Effect.Effect<Reading<A>, PlatformError, R> =>
  Effect.catchIf(
    read,
    ({ reason }) => reason._tag === "NotFound",
    () => Effect.succeed({ kind: "torn" } as const)
  )

/** The newest checkpoints that can be seen from `root`. */
export const listHistory = Effect.fnUntraced(function* (root: string, limit: number) {
  const paths = yield* Path
  const listed: Array<Checkpoint> = []
  const [elsewhere, undone] = [new Set<string>(), new Set<string>()]
  for (const entry of (yield* readHistory).kept) {
    if (listed.length >= limit) break
    if ((entry.parent && !entry.interrupted) || elsewhere.has(entry.rootKey)) continue
    const reading = yield* unlessGone(readHeader(entry))
    if (reading.kind !== "whole") continue
    const { time, tool, undoes, root: its } = reading.value
    if (!isWithin(paths, root, its) && !isWithin(paths, its, root)) elsewhere.add(entry.rootKey)
    if (undoes && !undone.has(entry.id) && !entry.interrupted) undone.add(undoes)
    const files = filesWithin(paths, root, reading.value)
    const state = undone.has(entry.id) ? "undone" : entry.interrupted ? "interrupted" : "applied"
    if (files) listed.push({ id: entry.id, time: new Date(time).toISOString(), tool, files, state })
  }
  return listed
}, orStateUnavailable)

/** The same journal with its paths from `root`. The directories that it made around `root` are left out. */
const rebase = (paths: Path, root: string, journal: Journal): Journal => {
  const moved = (path: string): string => relativeTo(paths, root, paths.join(journal.root, path))
  const linked = (state: Journal["changes"][number]["before"]): typeof state =>
    state.kind === "file" && state.sameAs ? { ...state, sameAs: moved(state.sameAs) } : state
  const changes = journal.changes
    .map(({ path, before, after }) => ({ path: moved(path), before: linked(before), after: linked(after) }))
    .filter(({ path }) => path !== "" && path.split("/")[0] !== "..")
  return {
    ...journal,
    root,
    changes,
    renames: journal.renames.map(({ from, to }) => ({ from: moved(from), to: moved(to) }))
  }
}

/** A batch with its lint folded in: each file goes from before the batch to after the lint. */
const withLint = (batch: Journal, lint: Journal): Journal => {
  const linted = new Map(lint.changes.map(({ path, after }) => [path, after]))
  const renamed = renamer(batch.renames)
  return {
    ...batch,
    changes: batch.changes.map((change) => ({ ...change, after: linted.get(renamed(change.path)) ?? change.after }))
  }
}

export type Lookup =
  | Exclude<Reading<Journal>, { kind: "whole" }>
  | { readonly kind: "unknown" | "elsewhere" }
  | { readonly kind: "whole"; readonly value: Journal; readonly interrupted: boolean }

/** The checkpoint `id`, as seen from `root`. */
export const findCheckpoint: (root: string, id: string) => Effect.Effect<Lookup, Refusal, StoreServices> =
  Effect.fnUntraced(function* (root: string, id: string): Effect.fn.Return<Lookup, PlatformError, StoreServices> {
    const [paths, { kept }] = [yield* Path, yield* readHistory]
    const [entry, child] = [kept.find((other) => other.id === id), kept.find(({ parent }) => parent === id)]
    if (!entry) return { kind: "unknown" }
    const [batch, lint] = [yield* unlessGone(readJournal(entry)), child && (yield* unlessGone(readJournal(child)))]
    if (batch.kind !== "whole") return batch
    if (!filesWithin(paths, root, batch.value)) return { kind: "elsewhere" }
    const whole = lint?.kind === "whole" ? withLint(batch.value, lint.value) : batch.value
    return { kind: "whole", value: rebase(paths, root, whole), interrupted: entry.interrupted }
  }, orStateUnavailable)
