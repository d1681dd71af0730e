/** Compares the tree as it is now with what a journal says. Restoring, recovery and undo all start here. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import * as Result from "effect/Result"
import type { Refusal } from "../model/diagnostic.ts"
import { IO_CONCURRENCY } from "../model/limits.ts"
import { type PathChange, type Rename, renamer, type State, type TreeChange } from "../model/plan.ts"
import { isRespelling, type Locate, makeLocate } from "../workspace/locate.ts"
import { readState, sameState } from "../workspace/state.ts"
import { isHalfWritten } from "./half-written.ts"

/** "foreign" is someone else's doing; "unreadable" is a failure to look. */
export type Verdict = "before" | "after" | "half-written" | "foreign" | "unreadable"

export interface SeenPath {
  readonly change: PathChange
  /** Where the path is now, given the renames that are done. */
  readonly path: string
  /** Nothing if it cannot be reached without a link, or is nothing that editset could have written. */
  readonly state: State | undefined
  readonly missingParents: ReadonlyArray<string>
  readonly verdict: Verdict
}

export interface SeenRename {
  readonly rename: Rename
  /** Something is at the new name. */
  readonly arrived: boolean
  /** Those of the old name. */
  readonly missingParents: ReadonlyArray<string>
  readonly verdict: Verdict
}

export interface Survey {
  readonly root: string
  readonly paths: ReadonlyArray<SeenPath>
  readonly renames: ReadonlyArray<SeenRename>
}

const verdictOfFailure = ({ code }: Refusal): Verdict => (code === "IO_ERROR" ? "unreadable" : "foreign")

/** A parent that has since become a link leads elsewhere, and nothing there is ours to touch. */
const locateExactly = (locate: Locate, path: string) =>
  Effect.map(locate(path, { follow: false, write: true }), (location) =>
    location.path === path ? location : undefined
  )

const seeRename = Effect.fnUntraced(
  function* (rename: Rename, locate: Locate): Effect.fn.Return<SeenRename, Refusal, FileSystem | Path> {
    const [from, to] = [yield* locateExactly(locate, rename.from), yield* locateExactly(locate, rename.to)]
    const missingParents = from?.missingParents ?? []
    if (from?.info && to?.info) {
      if (yield* isRespelling(from.absolute, to.absolute))
        return { rename, missingParents, arrived: false, verdict: "before" }
      if (yield* isRespelling(to.absolute, from.absolute))
        return { rename, missingParents, arrived: true, verdict: "after" }
    }
    const arrived = to?.info !== undefined
    const clear = from !== undefined && from.blockedBy === undefined && (from.info === undefined) === arrived
    return { rename, missingParents, arrived, verdict: clear ? (arrived ? "after" : "before") : "foreign" }
  },
  (effect, rename) =>
    Effect.catch(effect, (refusal) =>
      Effect.succeed({ rename, missingParents: [], arrived: false, verdict: verdictOfFailure(refusal) })
    )
)

const judge = ({ before, after }: PathChange, state: State): Verdict => {
  if (sameState(before, state)) return "before"
  if (sameState(after, state)) return "after"
  return isHalfWritten(before, after, state) ? "half-written" : "foreign"
}

const seePath = Effect.fnUntraced(function* (
  change: PathChange,
  path: string,
  locate: Locate
): Effect.fn.Return<SeenPath, never, FileSystem | Path> {
  const unknown = (verdict: Verdict): SeenPath => ({ change, path, state: undefined, missingParents: [], verdict })
  const location = yield* Effect.result(locateExactly(locate, path))
  if (Result.isFailure(location)) return unknown(verdictOfFailure(location.failure))
  if (!location.success) return unknown("foreign")
  const { blockedBy, missingParents } = location.success
  if (blockedBy !== undefined) return unknown(change.before.kind === "absent" ? "before" : "foreign")
  return Result.match(yield* Effect.result(readState(location.success)), {
    onFailure: (refusal) => unknown(verdictOfFailure(refusal)),
    onSuccess: (state) => ({ change, path, state, missingParents, verdict: judge(change, state) })
  })
})

export const survey = Effect.fnUntraced(function* (
  tree: TreeChange
): Effect.fn.Return<Survey, never, FileSystem | Path> {
  const options = { concurrency: IO_CONCURRENCY }
  const locate = yield* makeLocate(tree.root)
  const renames = yield* Effect.forEach(tree.renames, (rename) => seeRename(rename, locate), options)
  const now = renamer(renames.flatMap(({ rename, arrived }) => (arrived ? rename : [])))
  const paths = yield* Effect.forEach(tree.changes, (change) => seePath(change, now(change.path), locate), options)
  return { root: tree.root, paths, renames }
})
