/** The only writer of the tree: a `TreeChange`, phase by phase, durably. What can fail for lack of space goes first. */
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import { causeOf } from "../model/diagnostic.ts"
import { IO_CONCURRENCY } from "../model/limits.ts"
import { parentOf, type PathChange, type Rename, renamer, type TreeChange } from "../model/plan.ts"
import { Progress } from "../model/progress.ts"
import { syncDirectory } from "./durable.ts"
import { changeStep, linkStep, type OutsideWrite, renameStep, type Step } from "./steps.ts"

export type Item = PathChange | Rename

export interface WriteFailure {
  /** Nothing if the failure was not one item's. */
  readonly item: Item | undefined
  readonly path: string
  readonly cause: string
}

/** How far the writer got with each item. Those that it never touched are not in it. */
export type Touched = Map<Item, "begun" | "done">

/** Files stay open from their write to their sync, so they are taken this many at a time. */
const OPEN_FILES = 128

const PHASES = ["unlink", "mkdir", "grow", "shrink", "rename", "link", "delete", "rmdir"] as const

/** A second name of a file goes before the file is written and comes after, so it never shows bytes half-way. */
const phaseOf = (item: Item): (typeof PHASES)[number] => {
  if ("from" in item) return "rename"
  const { before, after } = item
  if (after.kind === "directory") return "mkdir"
  if (before.kind === "directory") return "rmdir"
  if (after.kind === "absent") return before.kind === "file" && before.sameAs ? "unlink" : "delete"
  if (after.kind === "file" && after.sameAs) return "link"
  return before.kind === "file" && after.kind === "file" && after.bytes.length < before.bytes.length ? "shrink" : "grow"
}

export const pathOfItem = (item: Item): string => ("from" in item ? item.from : item.path)

/** What can be written at the same time. Directories go one by one: outermost first in, last out. */
const roundsOf = (phase: (typeof PHASES)[number], items: ReadonlyArray<Item>): Array<ReadonlyArray<Item>> => {
  if (phase !== "mkdir" && phase !== "rmdir") return Arr.chunksOf(items, OPEN_FILES)
  const outermostFirst = items.toSorted((a, b) => pathOfItem(a).length - pathOfItem(b).length)
  return (phase === "mkdir" ? outermostFirst : outermostFirst.reverse()).map((item) => [item])
}

const wordsFor = (error: PlatformError | OutsideWrite): string =>
  error._tag === "OutsideWrite" || error.reason._tag === "AlreadyExists" || error.reason._tag === "NotFound"
    ? "someone else changed it meanwhile"
    : causeOf(error)

/** Writes `tree` and gives the failures. Unless told to `keepGoing`, it stops soon after the first. */
export const writeTree = Effect.fnUntraced(function* (
  tree: TreeChange,
  touched: Touched,
  keepGoing: boolean
): Effect.fn.Return<Array<WriteFailure>, never, FileSystem | Path> {
  const [paths, progress] = [yield* Path, yield* Progress]
  const options = { concurrency: IO_CONCURRENCY }
  const failures: Array<WriteFailure> = []
  const stopped = (): boolean => failures.length > 0 && !keepGoing
  const noting = <A, R>(
    item: Item | undefined,
    path: string,
    effect: Effect.Effect<A, PlatformError | OutsideWrite, R>
  ) => Effect.catch(effect, (error) => Effect.sync(() => void failures.push({ item, path, cause: wordsFor(error) })))

  const absolute = (path: string): string => paths.join(tree.root, path)
  const dirty = new Set<string>()
  const syncDirectories = Effect.suspend(() => {
    const folders = [...dirty]
    dirty.clear()
    return Effect.forEach(
      folders,
      (folder) => noting(undefined, folder || ".", syncDirectory(absolute(folder))),
      options
    )
  })

  let located = renamer([])
  const stepFor = (item: Item): Step => {
    const names = "from" in item ? [item.from, item.to] : [located(item.path)]
    const inPlace = "path" in item && item.before.kind === "file" && item.after.kind === "file"
    const touch = (): void => {
      touched.set(item, "begun")
      if (!inPlace) for (const name of names) dirty.add(parentOf(name))
    }
    if ("from" in item) return renameStep(absolute(item.from), absolute(item.to), touch)
    const { before, after } = item
    const path = absolute(located(item.path))
    if (after.kind === "file" && after.sameAs) return linkStep(absolute(located(after.sameAs)), path, touch)
    return changeStep(path, before, after, touch)
  }

  // A step that is under way is never interrupted: its write could land after the restore.
  const write = Effect.fnUntraced(function* (item: Item) {
    if (stopped()) return undefined
    const step = Effect.tap(stepFor(item), () => Effect.sync(() => touched.has(item) && touched.set(item, "done")))
    const file = yield* Effect.uninterruptible(noting(item, pathOfItem(item), step))
    return file ? noting(item, pathOfItem(item), file.sync) : undefined
  })
  const writeRound = Effect.fnUntraced(function* (items: ReadonlyArray<Item>) {
    const syncs = (yield* Effect.forEach(items, write, options)).filter((sync) => sync !== undefined)
    if (!stopped()) yield* Effect.uninterruptible(Effect.all(syncs, options))
  }, Effect.scoped)

  const items = [...tree.changes, ...tree.renames]
  const byPhase = Arr.groupBy(items, phaseOf)
  for (const phase of PHASES) {
    const inPhase = byPhase[phase]
    if (inPhase === undefined) continue
    // Moved bytes are not in the journal, so a rename must not outlive the directory it went to, nor the reverse.
    if (phase === "rename") yield* syncDirectories
    for (const round of roundsOf(phase, inPhase)) {
      if (stopped()) return failures
      yield* writeRound(round)
      if (items.length > OPEN_FILES) progress(`Wrote ${touched.size} of ${items.length} paths`)
    }
    if (phase === "rename" || phase === "unlink") yield* syncDirectories
    if (phase === "rename") located = renamer(tree.renames.filter((rename) => touched.has(rename)))
  }
  if (!stopped()) yield* syncDirectories
  return failures
})
