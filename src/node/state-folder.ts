/**
 * `StateFolder` on disk. A project is locked exclusively on its root and shared on each ancestor, so nested roots
 * exclude each other and unrelated ones do not. The files are in `locks/`, named by a hash of their directory.
 */
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { VERIFYING_VARIABLE } from "../batch/verify.ts"
import { makeInProcessLocks, overlaps, type StateFolder, stateUnavailable } from "../commit/state-folder.ts"
import { causeOf, Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { sha256 } from "../workspace/checksum.ts"
import { withAncestors } from "../workspace/roots.ts"
import { type FileLock, holdLocks, isLocked, openLock } from "./file-lock.ts"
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
const holdersOf = Effect.fnUntraced(function* (folder: string, target: string) {
  const holders: Array<string> = []
  for (const file of (yield* listLockFiles(folder)).filter((name) => name.endsWith(".holder"))) {
    const [, pid, root] = /^(\d+) (.+)$/s.exec(yield* readText(file)) ?? []
    if (root === undefined || !overlaps(target, root)) continue
    if (yield* isLocked(lockFileOf(folder, root))) holders.push(`process ${pid}, editing ${root}`)
  }
  return holders
})

const lockTimeout = (holders: ReadonlyArray<string>): Refusal =>
  new Refusal({
    code: "LIMIT_EXCEEDED",
    message: `The project stayed locked for the whole ${LIMITS.lockWaitMs / 1000} s limit, by ${
      holders.join(" and ") || "a process that left no name"
    }.`,
    hint: "Try again. A suspended editset process keeps its lock until it is resumed or ended."
  })

const MAX_LOCK_FILES = 2000

/** The directory above every root. On Windows it stands for all drives. */
const TOP = "/"

/** Lock files can be removed only while nobody holds or awaits one, which is so when the top one can be had exclusively. */
const pruneLockFiles = Effect.fnUntraced(
  function* (folder: string) {
    const files = yield* listLockFiles(folder)
    const top = lockFileOf(folder, TOP)
    if (files.length <= MAX_LOCK_FILES || !(yield* Effect.flatten(openLock(top, "exclusive")))) return
    for (const file of files) if (!file.startsWith(top)) yield* attempt("remove", () => rmSync(file, { force: true }))
  },
  Effect.scoped,
  Effect.catch((error) => Effect.logWarning("Old lock files could not be removed.", error))
)

/** Every process takes its locks outermost first, so none can deadlock. */
const locksOf = (folder: string, target: string): Array<FileLock> =>
  [...new Set([TOP, ...withAncestors({ dirname }, target).reverse()])].map((directory) => {
    const file = lockFileOf(folder, directory)
    return { file, turnstile: `${file}.turnstile`, mode: directory === target ? "exclusive" : "shared" }
  })

export const makeStateFolder = Effect.fnUntraced(function* (path: string): Effect.fn.Return<StateFolder["Service"]> {
  const own = makeInProcessLocks()
  const pruneOnce = yield* Effect.cached(Effect.uninterruptible(pruneLockFiles(path)))
  const makeLock = (target: string): Effect.Effect<void, Refusal, Scope.Scope> =>
    pruneOnce.pipe(
      Effect.andThen(own.lockProject(target)),
      Effect.andThen(holdLocks(locksOf(path, target))),
      Effect.andThen(recordHolder(lockFileOf(path, target), target)),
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
  return {
    path,
    lockProject,
    queue: own.queue,
    // A system without file locks must still know the holds of this process.
    hold: (file) => Effect.andThen(Effect.flatten(openLock(file, "exclusive")), own.hold(file)),
    isHeld: (file) => Effect.flatMap(own.isHeld(file), (isOwn) => (isOwn ? Effect.succeed(true) : isLocked(file))),
    startedBy: process.env[VERIFYING_VARIABLE]?.split(",") ?? []
  }
})
