/**
 * A commit: SQLite's rollback journal, applied to a working tree. The journal is a scoped resource, and its finalizer
 * restores the tree unless the commit point was reached. The caller holds the lock.
 */
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { causeOf, Refusal } from "../model/diagnostic.ts"
import type { TreeChange } from "../model/plan.ts"
import { Host } from "../workspace/host.ts"
import { pruneWhenDue } from "./history.ts"
import { invert, reversalOf } from "./invert.ts"
import type { Label } from "./journal.ts"
import { discard, orStateUnavailable, shelve, type StoreServices, writeJournal } from "./store.ts"
import { survey } from "./survey.ts"
import { type Touched, type WriteFailure, writeTree } from "./writer.ts"

export class CommitFailed extends Data.TaggedError("CommitFailed")<{
  readonly failures: ReadonlyArray<WriteFailure>
  /** Set if the tree is not known to be as before: the id of the journal, which stays pending for recovery. */
  readonly pending: string | undefined
}> {
  get reason(): string {
    return `${this.failures[0]?.path} could not be written: ${this.failures[0]?.cause}.`
  }

  override get message(): string {
    const retry = `The next call tries again; failing that, batch_rollback ${this.pending} does.`
    return `${this.reason} ${this.pending ? `Putting the files back failed too. ${retry}` : "Every file was put back."}`
  }
}

export interface CommitOptions {
  /** Try every path before giving up, so that all those that fail are known. */
  readonly keepGoing?: boolean
  /** Called at the commit point, before anything can interrupt. */
  readonly onCommitted?: (checkpoint: string) => void
}

/** Puts back what this commit wrote, and says whether all of it is back. */
const restore = Effect.fnUntraced(function* ({ root, changes, renames }: TreeChange, touched: Touched) {
  const ours = {
    root,
    changes: changes.filter((change) => touched.has(change)),
    renames: renames.filter((rename) => touched.has(rename))
  }
  const seen = yield* survey(ours)
  const changed = seen.paths.filter(({ verdict }) => verdict !== "before")
  // A write that failed may have stopped at any byte. One that finished and differs now was overwritten by someone.
  const reversals = changed
    .filter(({ change, verdict }) => verdict === "after" || touched.get(change) === "begun")
    .flatMap((path) => reversalOf(path) ?? [])
  const moved = seen.renames.filter(({ verdict }) => verdict === "after")
  const failures = yield* writeTree(invert(root, seen.paths, reversals, moved), new Map(), true)
  return failures.length === 0 && reversals.length === changed.length && moved.length === seen.renames.length
})

/** Writes all of `tree` or none of it, and gives the checkpoint that undoes it. */
export const commit = Effect.fnUntraced(function* (
  tree: TreeChange,
  label: Omit<Label, "id" | "time">,
  { keepGoing = false, onCommitted }: CommitOptions = {}
): Effect.fn.Return<string, CommitFailed | Refusal, StoreServices> {
  if ((yield* Host).readOnly) {
    return yield* new Refusal({
      code: "FILE_READ_ONLY",
      message: "editset was opened read-only.",
      hint: "Ask the user to make the change."
    })
  }
  const touched: Touched = new Map()
  let [committed, restored] = [false, false]

  const { entry, failures } = yield* Effect.gen(function* () {
    const entry = yield* Effect.acquireRelease(orStateUnavailable(writeJournal(tree, label)), (journal) =>
      Effect.gen(function* () {
        if (committed) return
        restored = yield* restore(tree, touched)
        if (restored) yield* Effect.ignore(discard(journal))
      })
    )
    const failures = yield* writeTree(tree, touched, keepGoing)
    if (failures.length > 0) return { entry, failures }
    const commitPoint = Effect.match(shelve(entry), {
      onFailure: (error) => void failures.push({ item: undefined, path: "The checkpoint", cause: causeOf(error) }),
      onSuccess: () => {
        committed = true
        onCommitted?.(entry.id)
      }
    })
    yield* Effect.uninterruptible(commitPoint)
    return { entry, failures }
  }).pipe(Effect.scoped)

  if (failures.length > 0) return yield* new CommitFailed({ failures, pending: restored ? undefined : entry.id })
  yield* pruneWhenDue(entry)
  return entry.id
})
