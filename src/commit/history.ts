/** History: the journals of finished commits, which are the checkpoints, as one project sees them. */
import * as Effect from "effect/Effect"
import { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import type { Refusal } from "../model/diagnostic.ts"
import { renamer, type State } from "../model/plan.ts"
import type { Checkpoint } from "../model/result.ts"
import { isNested, isWithin, relativeTo } from "../workspace/roots.ts"
import { type Decoded, filesOf, type Header, type Journal, RECOVERY_TOOL } from "./journal.ts"
import { partitionHistory } from "./pruning.ts"
import { type JournalEntry, orStateUnavailable, readHeader, readJournal, type StoreServices } from "./store.ts"

/** A checkpoint that has at least one file in the project. */
export interface Summary {
  readonly entry: JournalEntry
  readonly header: Header
  /** The journal of the batch's lint. */
  readonly lint: JournalEntry | undefined
  /** Its files in the project, from the project's root. */
  readonly files: ReadonlyArray<string>
  /** It also has files outside the project, so it can only be undone from further up. */
  readonly reachesOutside: boolean
  /** The undo that took it back, if that still stands. */
  readonly undoneBy: string | undefined
}

const filesWithin = (paths: Path, root: string, header: Header): Pick<Summary, "files" | "reachesOutside"> => {
  const all = filesOf(header)
  if (header.root === root) return { files: all, reachesOutside: false }
  const files = all
    .map((file) => paths.join(header.root, file))
    .filter((file) => file !== root && isWithin(paths, root, file))
    .map((file) => relativeTo(paths, root, file))
  return { files, reachesOutside: files.length < all.length }
}

/** Summarizes `entries`, which start at the newest, until `limit` of them lie wholly inside `root`. */
const summarize = Effect.fnUntraced(function* (root: string, entries: ReadonlyArray<JournalEntry>, limit: number) {
  const paths = yield* Path
  const summaries: Array<Summary> = []
  const otherProjects = new Set<string>()
  const undoneBy = new Map<string, string>()
  const lints = new Map(entries.map((entry) => [entry.parent, entry]))
  let inside = 0
  for (const entry of entries) {
    if (inside >= limit) break
    if ((entry.parent && !entry.interrupted) || otherProjects.has(entry.rootKey)) continue
    const decoded = yield* readHeader(entry)
    if (decoded?.kind !== "whole") continue
    const header = decoded.value
    if (!isNested(paths, root, header.root)) {
      otherProjects.add(entry.rootKey)
      continue
    }
    if (header.undoes !== undefined && !undoneBy.has(entry.id) && !entry.interrupted) {
      for (const id of [header.undoes, ...(header.alsoUndoes ?? [])]) if (!undoneBy.has(id)) undoneBy.set(id, entry.id)
    }
    const { files, reachesOutside } = filesWithin(paths, root, header)
    if (files.length === 0 && reachesOutside) continue
    summaries.push({
      entry,
      header,
      lint: lints.get(entry.id),
      files,
      reachesOutside,
      undoneBy: undoneBy.get(entry.id)
    })
    if (!reachesOutside) inside++
  }
  return summaries
})

/** Whether a checkpoint changed the project. A recovery only took back a batch that history does not hold. */
export const isEdit = ({ header }: Summary): boolean => header.tool !== RECOVERY_TOOL && !header.snapshot

/** The newest checkpoints that have files in `root`, until `limit` of them lie wholly inside it. */
export const listSummaries = (
  root: string,
  limit: number = Infinity
): Effect.Effect<Array<Summary>, Refusal, StoreServices> =>
  orStateUnavailable(Effect.flatMap(partitionHistory, ({ kept }) => summarize(root, kept, limit)))

export const checkpointOf = ({ entry, header, files, undoneBy }: Summary): Checkpoint => {
  const state = undoneBy !== undefined ? "undone" : entry.interrupted ? "interrupted" : "applied"
  return { id: entry.id, time: new Date(header.time).toISOString(), tool: header.tool, files, state }
}

/** The newest checkpoints that can be undone from `root`. */
export const listHistory = Effect.fnUntraced(function* (root: string, limit: number) {
  return (yield* listSummaries(root, limit)).filter(({ reachesOutside }) => !reachesOutside).map(checkpointOf)
})

/** The same journal with its paths from `root`. The directories that it made around `root` are left out. */
const rebase = (paths: Path, root: string, journal: Journal): Journal => {
  if (journal.root === root) return journal
  const moved = (path: string): string => relativeTo(paths, root, paths.join(journal.root, path))
  const linked = (state: State): State =>
    state.kind === "file" && state.sameAs ? { ...state, sameAs: moved(state.sameAs) } : state
  const changes = journal.changes
    .map(({ path, before, after }) => ({ path: moved(path), before: linked(before), after: linked(after) }))
    .filter(({ path }) => path !== "" && path.split("/")[0] !== "..")
  const renames = journal.renames.map(({ from, to }) => ({ from: moved(from), to: moved(to) }))
  return { ...journal, root, changes, renames }
}

/** A batch with its lint folded in: each file goes from before the batch to after the lint. */
export const withLint = (batch: Journal, lint: Journal): Journal => {
  const linted = new Map(lint.changes.map(({ path, after }) => [path, after]))
  const renamed = renamer(batch.renames)
  return {
    ...batch,
    changes: batch.changes.map((change) => ({ ...change, after: linted.get(renamed(change.path)) ?? change.after }))
  }
}

const asCheckpoint = Effect.fnUntraced(function* (root: string, batch: Journal, summary: Summary) {
  const lint = summary.lint && (yield* readJournal(summary.lint))
  return rebase(yield* Path, root, lint?.kind === "whole" ? withLint(batch, lint.value) : batch)
})

/** A checkpoint's journal with its lint folded in and its paths from `root`, or nothing if it is damaged or gone. */
export const loadCheckpoint = Effect.fnUntraced(function* (root: string, summary: Summary) {
  const batch = yield* readJournal(summary.entry)
  return batch?.kind === "whole" ? yield* asCheckpoint(root, batch.value, summary) : undefined
}, orStateUnavailable)

export interface FoundCheckpoint {
  readonly kind: "found"
  /** With its lint folded in, and its paths from the project's root. */
  readonly journal: Journal
  readonly summary: Summary
  /** The project's checkpoints since, newest first. */
  readonly later: ReadonlyArray<Summary>
}

export type Lookup =
  | FoundCheckpoint
  | Exclude<Decoded<Journal>, { kind: "whole" }>
  | { readonly kind: "unknown" }
  | { readonly kind: "elsewhere"; readonly root: string }

/** The checkpoint `id`, as seen from `root`. */
export const findCheckpoint: (root: string, id: string) => Effect.Effect<Lookup, Refusal, StoreServices> =
  Effect.fnUntraced(function* (root: string, id: string): Effect.fn.Return<Lookup, PlatformError, StoreServices> {
    const { kept } = yield* partitionHistory
    const index = kept.findIndex((other) => other.id === id)
    const entry = kept[index]
    const batch = entry && (yield* readJournal(entry))
    if (batch === undefined) return { kind: "unknown" }
    if (batch.kind !== "whole") return batch
    const later = yield* summarize(root, kept.slice(0, index + 1), Infinity)
    const summary = later.pop()
    if (summary === undefined || summary.entry !== entry || summary.reachesOutside)
      return { kind: "elsewhere", root: batch.value.root }
    return { kind: "found", journal: yield* asCheckpoint(root, batch.value, summary), summary, later }
  }, orStateUnavailable)
