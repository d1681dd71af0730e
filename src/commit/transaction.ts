/**
 * A commit: SQLite's rollback journal, applied to a working tree. The journal is a scoped resource, and its finalizer
 * puts the tree back unless the commit point was reached. The caller holds the lock.
 */
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import type { Refusal } from "../model/diagnostic.ts"
import type { TreeChange } from "../model/plan.ts"
import { requireWritable } from "../workspace/host.ts"
import { requireUnprotected } from "../workspace/protection.ts"
import { makeSpareLinks, removeSpareLinks } from "./hard-links.ts"
import { reversalOf } from "./invert.ts"
import type { NewLabel } from "./journal.ts"
import { ownCommits } from "./own-commits.ts"
import { provenanceOf } from "./provenance.ts"
import { pruneWhenDue } from "./pruning.ts"
import { putBack } from "./put-back.ts"
import {
  markCommitted,
  markFailed,
  orStateUnavailable,
  type StoreServices,
  tryToDiscard,
  writeJournal
} from "./store.ts"
import { survey } from "./survey.ts"
import { reasonOf, type Touched, type WriteFailure, writeTree } from "./writer.ts"

export class CommitFailed extends Data.TaggedError("CommitFailed")<{
  readonly failures: ReadonlyArray<WriteFailure>
  /** Set if the tree is not known to be as before: the id of the journal, which stays pending for recovery. */
  readonly pending: string | undefined
}> {
  get reason(): string {
    const [first] = this.failures
    return first ? `${first.path} could not be written: ${reasonOf(first)}.` : ""
  }

  override get message(): string {
    const retry = `The next call tries again; failing that, batch_rollback ${this.pending} does.`
    return `${this.reason} ${this.pending ? `Putting the files back failed too. ${retry}` : "Every file was put back."}`
  }
}

export interface CommitOptions {
  /** After a failure, try the other paths of the same stage, so that all those that fail are known. */
  readonly finishStage?: boolean
  /** Called at the commit point, before anything can interrupt. */
  readonly onCommitted?: ((checkpoint: string) => void) | undefined
}

/** Puts back what this commit wrote, and says whether all of it is back. */
const restore = Effect.fnUntraced(function* (id: string, tree: TreeChange, touched: Touched) {
  if (touched.size === 0) return true
  const seen = yield* survey(tree)
  const changed = seen.paths.filter(({ change, status }) => touched.has(change) && status !== "before")
  // A write that failed may have stopped at any byte. One that finished and differs now was overwritten by someone.
  const ours = changed.filter(
    (path) =>
      reversalOf(path) !== undefined &&
      (path.status === "after" || touched.get(path.change) === "begun" || path.state?.kind === "directory")
  )
  const renames = seen.renames.filter(({ rename }) => touched.has(rename))
  // What could not be looked at may need an earlier stage's files, so nothing is put back around it.
  if ([...changed, ...renames].some(({ status }) => status === "unreadable")) return false
  const moved = renames.filter(({ status }) => status === "after")
  const failures = yield* putBack(id, tree, [...ours, ...moved])
  return failures.length === 0 && ours.length === changed.length && moved.length === renames.length
})

/** Writes all of `tree` or none of it, and gives the checkpoint that undoes it. */
export const commit = Effect.fnUntraced(function* (
  tree: TreeChange,
  label: NewLabel,
  { finishStage = false, onCommitted }: CommitOptions = {}
): Effect.fn.Return<string, CommitFailed | Refusal, StoreServices> {
  yield* requireWritable
  yield* requireUnprotected(tree)
  const own = yield* ownCommits
  const recorded = { ...label, ...(yield* provenanceOf(tree)) }
  const touched: Touched = new Map()
  let hasSpareLinks = false
  let committed = false
  let restored = false

  const { entry, failures } = yield* Effect.gen(function* () {
    const entry = yield* Effect.acquireRelease(orStateUnavailable(writeJournal(tree, recorded)), (journal) =>
      Effect.gen(function* () {
        if (!committed) {
          restored = yield* restore(journal.id, tree, touched)
          if (!restored) return yield* markFailed(journal)
          yield* tryToDiscard(journal)
        }
        if (hasSpareLinks) yield* removeSpareLinks(journal.id)
      })
    )
    yield* Effect.uninterruptible(Effect.map(makeSpareLinks(entry.id, tree), (made) => (hasSpareLinks = made)))
    const failures = yield* writeTree(tree, touched, finishStage)
    if (failures.length > 0) return { entry, failures }
    const commitPoint = Effect.match(markCommitted(entry), {
      onFailure: (cause) => void failures.push({ item: undefined, path: "The checkpoint", cause }),
      onSuccess: () => {
        committed = true
        if (label.parent === undefined) own.add({ id: entry.id, root: tree.root, renames: tree.renames })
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
