/** A plan read backwards: from what a survey found to the changes that take it back. */
import { type FileState, madeDirectory, type PathChange, reversed, type State, type TreeChange } from "../model/plan.ts"
import { linkedPathIn } from "./hard-links.ts"
import type { SeenPath, SeenRename, Survey } from "./survey.ts"

/** A path that is to be put back. */
export interface Reversal {
  readonly seen: SeenPath
  readonly from: State
  readonly to: State
}

/** The reversal of a path to how it was before, unless a directory that someone else made is in the way. */
export const reversalOf = (seen: SeenPath): Reversal | undefined => {
  const { state, change } = seen
  const inTheWay =
    state?.kind === "directory" && change.before.kind !== "directory" && change.after.kind !== "directory"
  return state && !inTheWay ? { seen, from: state, to: change.before } : undefined
}

/** The changes that make `reversals` and take back `renames`, which are parts of the survey. */
export const invert = (
  { root, paths }: Survey,
  reversals: ReadonlyArray<Reversal>,
  renames: ReadonlyArray<SeenRename>
): TreeChange => {
  const linkedPath = linkedPathIn(paths.map(({ change }) => change))
  // A hard link may be made to a path that itself needs no reversal, so every surveyed path is here.
  const outcomes = new Map(paths.map(({ change, path, state }) => [change.path, { path, state }]))
  for (const { seen, to } of reversals) outcomes.set(seen.change.path, { path: seen.path, state: to })
  const outcomeOf = (path: string | undefined) => (path === undefined ? undefined : outcomes.get(path))

  /** A restored link shows the bytes that its file ends up with. */
  const restoredFile = (state: FileState, sameAs: string | undefined): FileState => {
    const other = outcomeOf(sameAs)
    // The other name could not be read, so the link must wait for it and not become a file of its own.
    if (other && other.state === undefined) return { ...state, sameAs: other.path }
    return other?.state?.kind === "file" ? { ...other.state, sameAs: other.path } : { ...state, sameAs: undefined }
  }
  const changes = reversals.map(({ seen: { change, path }, from, to }): PathChange => {
    const madeAsLinkTo = change.after.kind === "file" ? change.after.sameAs : undefined
    return {
      path,
      before: from.kind === "file" && to.kind !== "file" ? { ...from, sameAs: outcomeOf(madeAsLinkTo)?.path } : from,
      after: to.kind === "file" ? restoredFile(to, from.kind === "file" ? undefined : linkedPath(change)) : to
    }
  })

  const planned = new Set(changes.map(({ path }) => path))
  const arriving = [...reversals.flatMap(({ seen, to }) => (to.kind === "absent" ? [] : seen)), ...renames]
  const parents = [...new Set(arriving.flatMap(({ missingParents }) => missingParents))]
  const directories = parents.filter((path) => !planned.has(path)).map(madeDirectory)
  return { root, changes: [...directories, ...changes], renames: renames.map(({ rename }) => reversed(rename)) }
}
