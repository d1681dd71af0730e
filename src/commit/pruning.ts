/**
 * What the state folder keeps, and for how long. What is past a limit counts as gone at once, but is only removed now
 * and then, so that a commit does not slow down as history grows.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { LIMITS, MIB } from "../model/limits.ts"
import { NOTICE_EXTENSION } from "./notices.ts"
import { MARKER_EXTENSION, OWNER_EXTENSION } from "./provisional.ts"
import { StateFolder } from "./state-folder.ts"
import { discard, entriesIn, type JournalEntry, namesIn, readHeader, statePath, unlessGone } from "./store.ts"

const isTooOld = ({ order }: JournalEntry, now: number): boolean => order / 1000 < now - LIMITS.checkpointAgeMs

/** Splits history, newest first, into what is within the limits and what is not. A batch's lint goes with the batch. */
export const partitionHistory = Effect.gen(function* () {
  const entries = yield* entriesIn("history")
  const now = yield* Clock.currentTimeMillis
  const counts = new Map<string, number>()
  const live = new Set<string>()
  let bytes = 0
  for (const entry of entries) {
    const { id, parent, rootKey, size } = entry
    const count = (counts.get(rootKey) ?? 0) + (parent ? 0 : 1)
    counts.set(rootKey, count)
    if (count > LIMITS.checkpointsPerRoot || isTooOld(entry, now)) continue
    bytes += size
    if (bytes <= LIMITS.historyBytes && !parent) live.add(id)
  }
  const isLive = ({ id, parent }: JournalEntry): boolean => live.has(parent ?? id)
  return { kept: entries.filter(isLive), expired: entries.filter((entry) => !isLive(entry)) }
})

/** The other files that are kept for a time. */
const EXPIRING = [
  { folder: "drafts", extension: "", age: LIMITS.draftAgeMs },
  { folder: "pending", extension: NOTICE_EXTENSION, age: LIMITS.checkpointAgeMs },
  { folder: "pending", extension: MARKER_EXTENSION, age: LIMITS.checkpointAgeMs },
  { folder: "pending", extension: OWNER_EXTENSION, age: LIMITS.checkpointAgeMs },
  { folder: "links", extension: "", age: LIMITS.checkpointAgeMs }
]

const prune = Effect.gen(function* () {
  const fs = yield* FileSystem
  const now = yield* Clock.currentTimeMillis
  for (const entry of (yield* partitionHistory).expired) {
    if ((yield* readHeader(entry))?.kind !== "newer") yield* discard(entry)
  }
  // A torn header names no root, so no project may ever claim its journal.
  for (const entry of yield* entriesIn("pending")) {
    if (isTooOld(entry, now) && (yield* readHeader(entry))?.kind === "torn") yield* discard(entry)
  }
  for (const { folder, extension, age } of EXPIRING) {
    for (const name of (yield* namesIn(folder)).filter((other) => other.endsWith(extension))) {
      const path = yield* statePath(folder, name)
      const info = yield* unlessGone(fs.lstat(path))
      if (info && Option.exists(info.mtime, (time) => time.getTime() < now - age))
        yield* fs.remove(path, { recursive: true, force: true })
    }
  }
})

const PRUNE_EVERY = { commits: 50, bytes: 64 * MIB }
const sincePruned = new WeakMap<StateFolder["Service"], { commits: number; bytes: number }>()

/** Prunes on a process's first commit, and then every so many commits or bytes. Several processes may prune at once. */
export const pruneWhenDue = Effect.fnUntraced(function* ({ size }: JournalEntry) {
  const folder = yield* StateFolder
  const since = sincePruned.get(folder)
  if (since) {
    since.commits += 1
    since.bytes += size
    if (since.commits < PRUNE_EVERY.commits && since.bytes < PRUNE_EVERY.bytes) return
  }
  sincePruned.set(folder, { commits: 0, bytes: 0 })
  yield* Effect.catch(prune, (error) => Effect.logWarning("The state folder was not pruned.", error.message))
})
