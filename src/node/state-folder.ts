/**
 * `StateFolder` on disk. A project is locked exclusively on its root and shared on each ancestor, so nested roots
 * exclude each other and unrelated ones do not. Above every root is the file `lock`, which editset 0.1 takes
 * exclusively for each commit. The other files are in `locks/`, named by a hash of their directory.
 */
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import {
  type LockTarget,
  makeInProcessLock,
  overlaps,
  type StateFolder,
  stateUnavailable
} from "../commit/state-folder.ts"
import { causeOf, Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { sha256 } from "../workspace/checksum.ts"
import { withAncestors } from "../workspace/roots.ts"
import { type FileLock, holdLocks, openLock } from "./file-lock.ts"
import { attempt } from "./system-errors.ts"
import envPaths from "env-paths"

/** Where state is kept when the host names no folder. */
export const stateDirOf = (given: string | undefined): string =>
  resolve(given || process.env["EDITSET_STATE_DIR"] || envPaths("editset", { suffix: "" }).data)

const lockFileOf = (folder: string, directory: string): string =>
  // Windows programs spell even the drive's letter in either case.
  join(folder, "locks", sha256(process.platform === "win32" ? directory.toLowerCase() : directory).slice(0, 24))

const readText = (file: string): Effect.Effect<string> =>
  Effect.orElseSucceed(
    attempt("readFile", () => readFileSync(file, "utf8")),
    () => ""
  )

/** The holder is in a file of its own because Windows lets nobody else read a locked one. */
const recordHolder = Effect.fnUntraced(
  function* (lockFile: string, root: string) {
    const holder = `${process.pid} ${root}`
    if ((yield* readText(`${lockFile}.holder`)) === holder) return
    yield* attempt("writeFile", () => writeFileSync(`${lockFile}.holder`, holder, { mode: 0o600 }))
  },
  Effect.catch((error) => Effect.logWarning("The holder of a lock could not be recorded.", error))
)

const listLockFiles = (folder: string): Effect.Effect<Array<string>> =>
  Effect.orElseSucceed(
    attempt("readDirectory", () => readdirSync(join(folder, "locks")).map((name) => join(folder, "locks", name))),
    () => []
  )

/** Describes the processes that hold a project which overlaps `target`. A record counts only while its lock is held. */
const holdersOf = Effect.fnUntraced(function* (folder: string, target: LockTarget) {
  const holders: Array<string> = []
  for (const file of (yield* listLockFiles(folder)).filter((name) => name.endsWith(".holder"))) {
    const [, pid, root] = /^(\d+) (.+)$/s.exec(yield* readText(file)) ?? []
    if (root === undefined || !overlaps(target, root)) continue
    const isFree = yield* Effect.scoped(Effect.flatten(openLock(lockFileOf(folder, root), "shared")))
    if (!isFree) holders.push(`process ${pid}, editing ${root}`)
  }
  return holders
})

const lockTimeout = (holders: ReadonlyArray<string>): Refusal =>
  new Refusal({
    code: "LIMIT_EXCEEDED",
    message: `The project stayed locked for the whole ${LIMITS.lockWaitMs / 1000} s limit, by ${
      holders.join(" and ") || "a process that left no name, such as editset 0.1, which locks every project"
    }.`,
    hint: "Try again. A suspended editset process keeps its lock until it is resumed or ended."
  })

const MAX_LOCK_FILES = 2000

/** Lock files can be removed only while nobody holds or awaits one, which is so when `lock` can be had exclusively. */
const pruneLockFiles = Effect.fnUntraced(
  function* (folder: string) {
    if ((yield* listLockFiles(folder)).length <= MAX_LOCK_FILES) return
    if (yield* Effect.flatten(openLock(join(folder, "lock"), "exclusive")))
      yield* attempt("remove", () => rmSync(join(folder, "locks"), { recursive: true, force: true }))
  },
  Effect.scoped,
  Effect.catch((error) => Effect.logWarning("Old lock files could not be removed.", error))
)

const locksOf = (folder: string, target: LockTarget): Array<FileLock> => {
  const everything = { file: join(folder, "lock"), turnstile: join(folder, "turnstile") }
  if (target === undefined) return [{ mode: "exclusive", ...everything }]
  // Every process takes its locks outermost first, so none can deadlock.
  const outermostFirst = withAncestors({ dirname }, target).reverse()
  const directories = outermostFirst.map((directory): FileLock => {
    const file = lockFileOf(folder, directory)
    return { file, turnstile: `${file}.turnstile`, mode: directory === target ? "exclusive" : "shared" }
  })
  return [{ mode: "shared", ...everything }, ...directories]
}

export const makeStateFolder = Effect.fnUntraced(function* (path: string): Effect.fn.Return<StateFolder["Service"]> {
  const lockInProcess = makeInProcessLock()
  const pruneOnce = yield* Effect.cached(Effect.uninterruptible(pruneLockFiles(path)))
  const makeLock = (target: LockTarget): Effect.Effect<void, Refusal, Scope.Scope> =>
    pruneOnce.pipe(
      Effect.andThen(lockInProcess(target)),
      Effect.andThen(holdLocks(locksOf(path, target))),
      Effect.andThen(target === undefined ? Effect.void : recordHolder(lockFileOf(path, target), target)),
      Effect.timeoutOrElse({
        duration: LIMITS.lockWaitMs,
        orElse: () => Effect.flatMap(holdersOf(path, target), lockTimeout)
      }),
      Effect.catchTag("PlatformError", (error) => stateUnavailable(path, causeOf(error)))
    )
  // Naming a project's lock files takes a hash for each directory above it, so the last project's are kept.
  let last: { readonly root: string; readonly lock: ReturnType<typeof makeLock> } | undefined
  const lockProject = (root: string): ReturnType<typeof makeLock> => {
    if (last?.root !== root) last = { root, lock: makeLock(root) }
    return last.lock
  }
  return { path, lock: makeLock(undefined), lockProject }
})
