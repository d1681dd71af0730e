/** A plan read backwards: from what a survey found to the changes that take it back. */
import { type FileState, madeDirectory, type PathChange, reversed, type State, type TreeChange } from "../model/plan.ts"
import type { SeenPath, SeenRename } from "./survey.ts"

/** A path that is to be put back. */
export interface Reversal {
  readonly seen: SeenPath
  readonly from: State
  readonly to: State
}

/** The reversal of a path to how it was before, if what is there can be replaced. */
export const reversalOf = (seen: SeenPath): Reversal | undefined => {
  const { state, change } = seen
  const inTheWay = state?.kind === "directory" && change.after.kind !== "directory"
  return state && !inTheWay ? { seen, from: state, to: change.before } : undefined
}

const linkOf = (state: State): string | undefined => (state.kind === "file" ? state.sameAs : undefined)

/** `all` is every path that was surveyed, since a hard link is made to a path that may itself need no reversal. */
export const invert = (
  root: string,
  all: ReadonlyArray<SeenPath>,
  reversals: ReadonlyArray<Reversal>,
  renames: ReadonlyArray<SeenRename>
): TreeChange => {
  const outcomes = new Map(all.map(({ change, path, state }) => [change.path, { path, state }]))
  for (const { seen, to } of reversals) outcomes.set(seen.change.path, { path: seen.path, state: to })

  const linked = (state: FileState, sameAs: string | undefined, takesBytes: boolean): FileState => {
    const carrier = sameAs === undefined ? undefined : outcomes.get(sameAs)
    if (!takesBytes) return { ...state, sameAs: carrier?.path }
    return carrier?.state?.kind === "file"
      ? { ...carrier.state, sameAs: carrier.path }
      : { ...state, sameAs: undefined }
  }
  const changes = reversals.map(({ seen, from, to }): PathChange => ({
    path: seen.path,
    before: from.kind === "file" && to.kind === "absent" ? linked(from, linkOf(seen.change.after), false) : from,
    after: to.kind === "file" ? linked(to, from.kind === "absent" ? to.sameAs : undefined, true) : to
  }))

  const planned = new Set(changes.map(({ path }) => path))
  const arriving = [...reversals.flatMap(({ seen, to }) => (to.kind === "absent" ? [] : seen)), ...renames]
  const parents = [...new Set(arriving.flatMap(({ missingParents }) => missingParents))]
  const directories = parents.filter((path) => !planned.has(path)).map(madeDirectory)
  return { root, changes: [...directories, ...changes], renames: renames.map(({ rename }) => reversed(rename)) }
}
