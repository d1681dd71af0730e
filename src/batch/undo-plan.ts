/** Plans an undo: which paths go back, which have changed since, and which cannot be restored. */
import { getBOMEncoding, isomorphicDecode, isomorphicEncode } from "@exodus/bytes/encoding.js"
import { invert, type Reversal, reversalOf } from "../commit/invert.ts"
import type { SeenPath, Survey } from "../commit/survey.ts"
import { ABSENT, type FileState, isAboutDirectory, parentsOf, type TreeChange } from "../model/plan.ts"
import { mergeTexts } from "../text/diffs/merge.ts"
import { sameMode, sameState } from "../workspace/state.ts"

export type OnConflict = "refuse" | "merge" | "overwrite"

export interface UndoPlan {
  readonly tree: TreeChange
  readonly conflicts: ReadonlyArray<string>
  readonly unrestored: ReadonlyArray<string>
}

const isBinary = ({ bytes }: FileState): boolean => bytes.includes(0) && getBOMEncoding(bytes) === null

/** Takes the batch's change out of the file as it is now. Merging bytes as they are works for any encoding. */
const merged = (seen: SeenPath): Reversal | undefined => {
  const [{ before, after }, now] = [seen.change, seen.state]
  if (before.kind !== "file" || after.kind !== "file" || now?.kind !== "file") return undefined
  const [base, current, old] = [
    isomorphicDecode(after.bytes),
    isomorphicDecode(now.bytes),
    isomorphicDecode(before.bytes)
  ]
  const text =
    base === current || old === current
      ? old
      : [before, after, now].some(isBinary)
        ? undefined
        : mergeTexts(base, current, old)
  const mode = sameMode(after.mode, now.mode) ? before.mode : now.mode
  return text === undefined ? undefined : { seen, from: now, to: { ...now, bytes: isomorphicEncode(text), mode } }
}

/** `interrupted` says that half-written files are the batch's own. */
export const planUndo = (seen: Survey, onConflict: OnConflict, interrupted: boolean): UndoPlan => {
  const [conflicts, unrestored]: [Array<string>, Array<string>] = [[], []]
  const giveUp = (path: string, unreadable: boolean): void =>
    void (onConflict === "overwrite" || unreadable ? unrestored : conflicts).push(path)

  const stuck = seen.renames.filter(({ verdict }) => verdict === "foreign" || verdict === "unreadable")
  for (const { rename, verdict, arrived } of stuck) giveUp(arrived ? rename.from : rename.to, verdict === "unreadable")
  const stranded = new Set(stuck.map(({ rename }) => rename.from))

  const reversals = seen.paths.flatMap((path): Array<Reversal> | Reversal => {
    const { change, verdict } = path
    if (verdict === "before" || [change.path, ...parentsOf(change.path)].some((name) => stranded.has(name))) return []
    const ours = verdict === "after" || (verdict === "half-written" && interrupted)
    if (isAboutDirectory(change)) return (ours && reversalOf(path)) || []
    const reversal =
      ours || onConflict === "overwrite" ? reversalOf(path) : onConflict === "merge" ? merged(path) : undefined
    if (!reversal) giveUp(path.path, verdict === "unreadable")
    return reversal && !sameState(reversal.to, reversal.from) ? reversal : []
  })
  const moved = seen.renames.filter(({ verdict }) => verdict === "after")
  return { tree: invert(seen.root, seen.paths, reversals, moved), conflicts, unrestored }
}

/**
 * For `overwrite`: a file that cannot simply be renamed back, because its old name is taken or its new one is gone, is
 * restated as two plain changes. `contents` are those of the moved files as they are now.
 */
export const withoutStuckMoves = (
  tree: TreeChange,
  contents: ReadonlyMap<string, FileState | undefined>
): TreeChange => {
  const edited = new Map(tree.changes.map((change) => [change.path, change]))
  const renames = tree.renames.filter(({ from, to }) => {
    const before = edited.get(from)?.before ?? contents.get(from)
    if (!contents.has(from) || before === undefined) return true
    edited.set(from, { path: from, before, after: ABSENT }).set(to, { path: to, before: ABSENT, after: before })
    return false
  })
  return { root: tree.root, changes: [...edited.values()], renames }
}
