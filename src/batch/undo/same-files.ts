/**
 * Tells the files that a checkpoint knew from others that have since taken their names, as after a branch switch. A
 * file that is older than the checkpoint is the same. Editors and git write a file anew, so a younger one is the same
 * if it has enough of the old one's words.
 */
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import type { Journal } from "../../commit/journal.ts"
import { MAX_SAMPLED_SIZE, someFilesAt, wordsOf } from "../../commit/provenance.ts"
import type { SeenRename, Survey } from "../../commit/survey.ts"
import { LIMITS } from "../../model/limits.ts"
import { ABSENT, type PathChange, type TreeChange } from "../../model/plan.ts"
import { filesBelow } from "../../workspace/files-below.ts"
import { lastCheckout } from "../../workspace/git.ts"
import type { Host } from "../../workspace/host.ts"
import { inspect, makeLocate } from "../../workspace/locate.ts"
import { relativeTo } from "../../workspace/roots.ts"
import { readState, sameState } from "../../workspace/state.ts"

/** What an undo takes back: a journal, or an inline snapshot, which has no time. */
export type Recorded = TreeChange & Partial<Pick<Journal, "time" | "samples" | "otherNames">>

/** The share of its words that a file must keep. A checkout is a better explanation of a new file than an edit is. */
const KEPT_AFTER_EDIT = 1 / 3
const KEPT_AFTER_CHECKOUT = 0.8

const isAfter = (date: Option.Option<Date>, time: number): boolean => Option.exists(date, (at) => at.getTime() > time)

/** Where a file system keeps no time of birth, any write may have been a new file. */
const isYounger = ({ birthtime, mtime }: File.Info, time: number): boolean =>
  isAfter(isAfter(birthtime, 0) ? birthtime : mtime, time)

const isReplaced = Effect.fnUntraced(
  function* ({ root, renames, samples, time = Infinity }: Recorded, index: number, hasCheckout: boolean) {
    const fs = yield* FileSystem
    const paths = yield* Path
    const to = renames[index]?.to ?? ""
    if (!hasCheckout && !isYounger(yield* fs.lstat(paths.join(root, to)), time)) return false
    const recorded = samples?.[index] ?? []
    // Older journals have no samples, so the files that are there now are judged by their age alone.
    const files =
      recorded.length > 0
        ? recorded
        : (yield* someFilesAt(root, to)).map(({ path }) => ({ below: path.slice(to.length), words: [] }))
    const same = yield* Effect.filter(
      files,
      Effect.fnUntraced(function* ({ below, words }) {
        const file = paths.join(root, to + below)
        const info = yield* inspect(fs, file)
        if (info?.type !== "File") return false
        if (!isYounger(info, time)) return true
        if (words.length === 0 || info.size > MAX_SAMPLED_SIZE) return !hasCheckout
        const now = wordsOf(yield* fs.readFile(file))
        const kept = words.filter((word) => now.has(word)).length / words.length
        return kept >= (hasCheckout ? KEPT_AFTER_CHECKOUT : KEPT_AFTER_EDIT)
      })
    )
    if (same.length < files.length / 2) return true
    if (!hasCheckout || same.length === files.length) return false
    // Untracked files outlast a checkout, so most of a directory can stay while git fills it with another's files.
    return (yield* filesBelow(root, to, LIMITS.batchFiles)).some(({ info }) => isYounger(info, time))
  },
  // What cannot be read is not known to be the same.
  Effect.orElseSucceed(() => true)
)

/** The moves whose new name now stands for another file or directory. */
export const replacedMoves = Effect.fnUntraced(function* (
  recorded: Recorded,
  seen: Survey
): Effect.fn.Return<Array<SeenRename>, never, FileSystem | Path | Host> {
  if (seen.renames.length === 0) return []
  const hasCheckout = isAfter(yield* lastCheckout(recorded.root), recorded.time ?? Infinity)
  // The journal has the very bytes of a file that the batch also edited.
  const intact = new Set(seen.paths.flatMap(({ change, status }) => (status === "after" ? change.path : [])))
  const replaced = yield* Effect.forEach(seen.renames, ({ rename, status }, index) =>
    status !== "after" || intact.has(rename.from) ? Effect.succeed(false) : isReplaced(recorded, index, hasCheckout)
  )
  return seen.renames.filter((_, index) => replaced[index])
})

/** `undo`, with each deleted hard link made again as a link to its other name, if that is still the same file. */
export const withLinksRestored = Effect.fnUntraced(function* (
  { root, otherNames = [], time = Infinity }: Recorded,
  undo: TreeChange
): Effect.fn.Return<TreeChange, never, FileSystem | Path | Host> {
  if (otherNames.length === 0) return undo
  const paths = yield* Path
  const locate = yield* makeLocate(root)
  const others = new Map(otherNames.map(([name, other]) => [relativeTo(paths, root, name), other]))
  const written = new Set(undo.changes.map(({ path }) => path))
  const relinked = Effect.fnUntraced(
    function* (change: PathChange) {
      const { path, before, after } = change
      // The other deleted names of a file point to the first, which is itself yet to be made.
      const other = after.kind === "file" ? others.get(after.sameAs ?? path) : undefined
      if (other === undefined || before.kind !== "absent" || after.kind !== "file") return change
      const at = yield* locate(other, { follow: false, write: true })
      const isKnown = at.info?.type === "File" && !isAfter(at.info.birthtime, time) && !written.has(at.path)
      const state = isKnown ? yield* readState(at) : ABSENT
      return sameState(after, state) ? { ...change, after: { ...after, sameAs: at.path } } : change
    },
    (effect, change) => Effect.orElseSucceed(effect, () => change)
  )
  return { ...undo, changes: yield* Effect.forEach(undo.changes, relinked) }
})
