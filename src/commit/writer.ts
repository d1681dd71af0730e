/** The only writer of the tree: it runs stages of steps, and makes each stage durable before it begins the next. */
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import { forEachFile } from "../model/concurrency.ts"
import { causeOf } from "../model/diagnostic.ts"
import { isAboutDirectory, parentOf, renamer, type TreeChange } from "../model/plan.ts"
import { Progress } from "../model/progress.ts"
import { absoluteIn } from "../workspace/roots.ts"
import { retryWhileHeld } from "../workspace/windows.ts"
import { recordWrite } from "../workspace/written.ts"
import { syncDirectory } from "./durable.ts"
import { type Item, pathOfItem, type Round, type Stage, stagesOf, type Step, withDirectoryModes } from "./schedule.ts"
import { type OutsideWrite, writeStep } from "./steps.ts"

export interface WriteFailure {
  /** Nothing if the failure was not one item's. */
  readonly item: Item | undefined
  readonly path: string
  readonly cause: PlatformError | OutsideWrite
}

const SIGNS_OF_OUTSIDE_WRITE = new Set(["AlreadyExists", "NotFound", "DirectoryNotEmpty"])

/** Why a write failed, in words. */
export const reasonOf = ({ cause }: WriteFailure): string =>
  cause._tag === "OutsideWrite" || SIGNS_OF_OUTSIDE_WRITE.has(cause.reason._tag)
    ? "someone else changed it meanwhile"
    : causeOf(cause)

/** How far the writer got with each item. Those that it never touched are not in it. */
export type Touched = Map<Item, "begun" | "done">

/** Files stay open from their write to their sync, so they are taken this many at a time. */
const CHUNK_FILES = 64

/** So many failures have a lasting cause, and waiting for each further file would take minutes. */
const MAX_FAILURES_TO_RETRY = 16

/** The directories that must be synced for a step to last. */
const directoriesChangedBy = (step: Step): Array<string> => {
  switch (step.kind) {
    case "overwrite":
      return []
    case "chmod":
      return [step.path]
    case "rename":
      return [parentOf(step.path), parentOf(step.to)]
    case "remove":
      return [parentOf(step.path)]
    case "create":
      return step.state.kind === "directory" && step.state.mode !== undefined
        ? [parentOf(step.path), step.path]
        : [parentOf(step.path)]
  }
}

const isFirstOfTwo = ({ kind, item }: Step): boolean =>
  kind === "remove" && "path" in item && item.after.kind !== "absent"

const record = (step: Step, absolute: (path: string) => string): void => {
  if (step.kind === "rename") recordWrite(absolute(step.to))
  else if (step.kind === "overwrite") recordWrite(absolute(step.path), step.before.bytes)
  else if (step.kind === "create" && step.state.kind !== "directory") recordWrite(absolute(step.path))
}

/** One run of the writer. */
interface Run {
  readonly paths: Path
  readonly absolute: (path: string) => string
  readonly touched: Touched
  readonly finishStage: boolean
  readonly failures: Array<WriteFailure>
  /** The directories that the current stage has changed. */
  readonly unsynced: Set<string>
}

const hasStopped = ({ failures, finishStage }: Run): boolean => failures.length > 0 && !finishStage

const recordFailure = <A, R>(
  { failures }: Run,
  item: Item | undefined,
  path: string,
  effect: Effect.Effect<A, PlatformError | OutsideWrite, R>
): Effect.Effect<A | undefined, never, R> =>
  Effect.catch(effect, (cause) => Effect.sync(() => void failures.push({ item, path, cause })))

/** Writes one step, and gives the sync that it still needs. */
const write = (run: Run, step: Step) => {
  if (hasStopped(run)) return Effect.undefined
  const { paths, absolute, touched, failures, unsynced } = run
  const { item } = step
  const touch = (): void => {
    touched.set(item, "begun")
    record(step, absolute)
    for (const directory of directoriesChangedBy(step)) unsynced.add(directory)
  }
  const once = writeStep(step, absolute, touch)
  // The whole step is repeated, so that it sees what the program that held the file has written to it.
  const writing = Effect.map(failures.length < MAX_FAILURES_TO_RETRY ? retryWhileHeld(paths, once) : once, (file) => {
    if (!isFirstOfTwo(step)) touched.set(item, "done")
    return file ? recordFailure(run, item, pathOfItem(item), file.sync) : undefined
  })
  // A step that is under way is never interrupted, because its write could land after the tree is put back.
  return Effect.uninterruptible(recordFailure(run, item, pathOfItem(item), writing))
}

/** All are written before any is synced, so that a file system with a journal of its own commits them together. */
const writeChunk = Effect.fnUntraced(function* (run: Run, steps: ReadonlyArray<Step>) {
  const syncs = (yield* forEachFile(steps, (step) => write(run, step))).filter((sync) => sync !== undefined)
  if (!hasStopped(run)) yield* Effect.uninterruptible(Effect.all(syncs, { concurrency: syncs.length, discard: true }))
}, Effect.scoped)

/**
 * Writes `stages` and gives the failures. It never begins a stage after one that failed. With `finishStage` it tries
 * the rest of that stage, so that all of its failures are known.
 */
export const writeStages = Effect.fnUntraced(function* (
  root: string,
  stages: ReadonlyArray<Stage>,
  touched: Touched,
  finishStage: boolean
): Effect.fn.Return<Array<WriteFailure>, never, FileSystem | Path> {
  const paths = yield* Path
  const progress = yield* Progress
  const absolute = (path: string): string => absoluteIn(paths, root, path)
  const run: Run = { paths, absolute, touched, finishStage, failures: [], unsynced: new Set() }
  const { failures, unsynced } = run
  const syncOne = (directory: string) =>
    recordFailure(run, undefined, directory || ".", syncDirectory(absolute(directory)))

  const total = new Set(stages.flat(2).map(({ item }) => item)).size
  const writeAndReport = (chunk: Round) =>
    Effect.map(writeChunk(run, chunk), () => {
      if (total > CHUNK_FILES && !hasStopped(run)) progress(`Wrote ${touched.size} of ${total} paths`)
    })
  for (const stage of stages.filter((rounds) => rounds.length > 0)) {
    for (const round of stage) {
      const chunks = Arr.chunksOf(round, CHUNK_FILES)
      // One chunk is written while the disk syncs another.
      yield* Effect.forEach(chunks, writeAndReport, { concurrency: Math.min(2, chunks.length), discard: true })
      if (hasStopped(run)) return failures
    }
    yield* forEachFile([...unsynced], syncOne)
    unsynced.clear()
    if (failures.length > 0) break
  }
  return failures
})

export const writeTree = (
  tree: TreeChange,
  touched: Touched,
  finishStage: boolean
): Effect.Effect<Array<WriteFailure>, never, FileSystem | Path> => {
  const renamed = renamer(tree.renames)
  const directories = tree.changes
    .filter(isAboutDirectory)
    .map((item) => ({ ...item, item, finalPath: renamed(item.path) }))
  return writeStages(tree.root, withDirectoryModes(stagesOf(tree), directories), touched, finishStage)
}
