/** Plans an undo: which paths go back, which have changed since, and which cannot be restored. */
import { getBOMEncoding, isomorphicDecode, isomorphicEncode } from "@exodus/bytes/encoding.js"
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import { invert, type Reversal, reversalOf } from "../../commit/invert.ts"
import type { Item } from "../../commit/schedule.ts"
import { type SeenPath, type SeenRename, type Survey, survey } from "../../commit/survey.ts"
import { foldCase } from "../../model/names.ts"
import { ABSENT, type FileState, isAtOrBelow, type TreeChange } from "../../model/plan.ts"
import { runSteps } from "../../model/steps.ts"
import { mergeTexts } from "../../text/diffs/merge.ts"
import { sameBytes } from "../../text/encoding/codec.ts"
import type { Host } from "../../workspace/host.ts"
import { sameMode, sameState } from "../../workspace/state.ts"
import { type Recorded, replacedMoves, withLinksRestored } from "./same-files.ts"

/** What an undo does with a file that has changed since. */
export type OnConflict = (typeof ON_CONFLICT)[number]
export const ON_CONFLICT = ["refuse", "merge", "overwrite"] as const

export interface UndoPlan {
  readonly tree: TreeChange
  readonly conflicts: ReadonlyArray<string>
  /** What the undo would write if something were not in the way. */
  readonly blocked: ReadonlyArray<Item>
}

const isBinary = ({ bytes }: FileState): boolean => bytes.includes(0) && getBOMEncoding(bytes) === null

/** Merging bytes as they are works for any encoding. */
const mergedBytes = Effect.fnUntraced(function* (
  before: FileState,
  after: FileState,
  now: FileState
): Effect.fn.Return<Uint8Array | undefined> {
  if (sameBytes(now.bytes, after.bytes)) return before.bytes
  if (sameBytes(now.bytes, before.bytes) || sameBytes(before.bytes, after.bytes)) return now.bytes
  if ([before, after, now].some(isBinary)) return undefined
  const merging = mergeTexts(isomorphicDecode(after.bytes), isomorphicDecode(now.bytes), isomorphicDecode(before.bytes))
  const text = yield* runSteps(merging)
  return text === undefined ? undefined : isomorphicEncode(text)
})

/** Takes the batch's change out of the file as it is now. */
const merged = Effect.fnUntraced(function* (seen: SeenPath): Effect.fn.Return<Reversal | undefined> {
  const { before, after } = seen.change
  const now = seen.state
  if (before.kind !== "file" || after.kind !== "file" || now?.kind !== "file") return undefined
  const bytes = yield* mergedBytes(before, after, now)
  const mode = sameMode(after.mode, now.mode) ? before.mode : now.mode
  return bytes && { seen, from: now, to: { ...now, bytes, mode } }
})

/** What becomes of one path: it goes back, stays as it is, or has changed since in a way that `onConflict` refuses. */
const decide = Effect.fnUntraced(function* (
  seen: SeenPath,
  onConflict: OnConflict,
  interrupted: boolean
): Effect.fn.Return<Reversal | "stays" | "changed"> {
  const { change, state, status } = seen
  const { before, after } = change
  if (status === "before") return "stays"
  const ours = status === "after" || (status === "half-written" && interrupted)
  // A directory is known by its kind alone, unless its mode is all that the batch changed.
  if (!ours && state?.kind === "directory" && before.kind !== after.kind) {
    if (before.kind === "directory") return "stays"
    if (after.kind === "directory") return reversalOf(seen) ?? "changed"
  }
  if (!ours && before.kind === "absent" && after.kind === "directory" && status !== "unreadable") return "stays"
  const reversal =
    ours || onConflict === "overwrite" ? reversalOf(seen) : onConflict === "merge" ? yield* merged(seen) : undefined
  if (reversal === undefined) return "changed"
  return reversal.to.kind !== "directory" && sameState(reversal.to, reversal.from) ? "stays" : reversal
})

/** The directories that the batch made but that will not be empty, because someone has put something in them. */
const occupiedDirectories = (reversals: ReadonlyArray<Reversal>, moved: ReadonlyArray<SeenRename>): Set<Reversal> => {
  const removals = reversals.filter(({ to }) => to.kind === "absent").map(({ seen }) => seen.path)
  const leaving = new Set([...removals, ...moved.map(({ rename }) => rename.to)].map(foldCase))
  const occupied = new Set<Reversal>()
  const innermostFirst = reversals
    .filter(({ seen }) => seen.children.length > 0)
    .sort((a, b) => b.seen.path.length - a.seen.path.length)
  for (const reversal of innermostFirst) {
    if (reversal.seen.children.every((child) => leaving.has(foldCase(child)))) continue
    occupied.add(reversal)
    leaving.delete(foldCase(reversal.seen.path))
  }
  return occupied
}

const planFromSurvey = Effect.fnUntraced(function* (
  seen: Survey,
  replaced: ReadonlyArray<SeenRename>,
  onConflict: OnConflict,
  interrupted: boolean
): Effect.fn.Return<UndoPlan> {
  const conflicts: Array<string> = []
  const blocked: Array<Item> = []
  const giveUp = (path: string, item: Item, { status }: SeenPath | SeenRename): void => {
    if (onConflict === "overwrite" || status === "unreadable") blocked.push(item)
    else conflicts.push(path)
  }
  const giveUpPath = (one: SeenPath): void =>
    giveUp(one.path, { path: one.path, before: one.state ?? one.change.after, after: one.change.before }, one)

  const stuck = seen.renames.filter(({ status }) => status === "foreign" || status === "unreadable")
  for (const one of stuck) {
    const path = one.arrived ? one.rename.from : one.rename.to
    giveUp(path, { from: path, to: path }, one)
  }
  for (const { rename } of replaced) conflicts.push(rename.to)
  const stranded = new Set([...stuck, ...replaced].map(({ rename }) => rename.from))

  const wanted: Array<Reversal> = []
  for (const one of seen.paths) {
    if (isAtOrBelow(one.change.path, stranded)) continue
    const decision = yield* decide(one, onConflict, interrupted)
    if (decision === "changed") giveUpPath(one)
    else if (decision !== "stays") wanted.push(decision)
  }
  const moved = seen.renames.filter(({ rename, status }) => status === "after" && !stranded.has(rename.from))
  const occupied = occupiedDirectories(wanted, moved)
  for (const reversal of occupied) if (reversal.to.kind !== "absent") giveUpPath(reversal.seen)
  const reversals = wanted.filter((reversal) => !occupied.has(reversal))
  return { tree: invert(seen, reversals, moved), conflicts, blocked }
})

/**
 * For `overwrite`: a file that cannot simply be renamed back, because its old name is taken or its new one is gone, is
 * restated as two plain changes.
 */
const withoutStuckMoves = Effect.fnUntraced(function* (tree: TreeChange, seen: Survey) {
  const stuck = seen.renames.filter(({ status }) => status === "foreign").map(({ rename }) => rename)
  if (stuck.length === 0) return seen
  const ends = stuck.map(({ to }) => ({ path: to, before: ABSENT, after: ABSENT }))
  const { paths } = yield* survey({ root: tree.root, changes: ends, renames: [] })
  const changes = new Map(tree.changes.map((change) => [change.path, change]))
  const renames = new Set(tree.renames)
  for (const [index, rename] of stuck.entries()) {
    const { from, to } = rename
    const now = paths[index]?.state
    const before = changes.get(from)?.before ?? (now?.kind === "file" ? now : undefined)
    if (before === undefined) continue
    changes.set(from, { path: from, before, after: ABSENT }).set(to, { path: to, before: ABSENT, after: before })
    renames.delete(rename)
  }
  return yield* survey({ root: tree.root, changes: [...changes.values()], renames: [...renames] })
})

/** Plans the undo of `tree`, and only reads. `interrupted` says that half-written files are the batch's own. */
export const planUndo = Effect.fnUntraced(function* (
  tree: Recorded,
  onConflict: OnConflict,
  interrupted: boolean
): Effect.fn.Return<UndoPlan, never, FileSystem | Path | Host> {
  const seen = yield* survey(tree)
  const restated = onConflict === "overwrite" ? yield* withoutStuckMoves(tree, seen) : seen
  const replaced = onConflict === "overwrite" ? [] : yield* replacedMoves(tree, seen)
  const planned = yield* planFromSurvey(restated, replaced, onConflict, interrupted)
  return { ...planned, tree: yield* withLinksRestored(tree, planned.tree) }
})
