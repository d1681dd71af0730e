/** A private folder for the input of another program. It holds copies of a project's files, so none may outlast a kill. */
import { spawn } from "node:child_process"
import { createHash, randomUUID } from "node:crypto"
import { lstatSync, mkdtempSync, readdirSync, readlinkSync, rmSync } from "node:fs"
import { hostname, tmpdir } from "node:os"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { unrefStream } from "./pipes.ts"

/** A folder's name holds the space in which its maker's process id counts, and that id. */
const NAME = /^editset-input-(\w+)-(\d+)-/

/** No program is given nearly this long to read its input. */
const ABANDONED_MS = 60 * 60 * 1000

/** Containers and machines that share a temporary folder do not share process ids. */
const processSpace = (): string =>
  createHash("sha256")
    .update(
      hostname() +
        Result.getOrElse(
          Result.try(() => readlinkSync("/proc/self/ns/pid")),
          () => ""
        )
    )
    .digest("hex")
    .slice(0, 8)

const hasEnded = (pid: number): boolean => {
  const probe = Result.try(() => process.kill(pid, 0))
  return Result.isFailure(probe) && Predicate.hasProperty(probe.failure, "code") && probe.failure.code === "ESRCH"
}

const remove = (folder: string): void => rmSync(folder, { recursive: true, force: true })

/** Removes what was left when a watcher ended with its process, as in a power cut. Another user's folders stay. */
const sweep = (parent: string, space: string): void => {
  for (const name of Result.getOrElse(
    Result.try(() => readdirSync(parent)),
    () => []
  )) {
    const [, ownSpace, pid] = NAME.exec(name) ?? []
    if (pid === undefined) continue
    Result.try(() => {
      const folder = join(parent, name)
      const { uid, mtimeMs } = lstatSync(folder)
      const isAbandoned = (ownSpace === space && hasEnded(Number(pid))) || Date.now() - mtimeMs > ABANDONED_MS
      if (isAbandoned && uid === (process.getuid?.() ?? uid)) remove(folder)
    })
  }
}

/** A shell in a session of its own waits for its input to end, as it does however this process ends, and then cleans up. */
const watch = (prefix: string): void => {
  const watcher = spawn("/bin/sh", ["-c", 'read -r line; command -p rm -rf -- "$0"*', prefix], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"]
  })
  // Without a shell, the next sweep does its work.
  watcher.on("error", () => {}).unref()
  unrefStream(watcher.stdin)
}

const prefixes = new Map<string, string>()

/** What the paths of this process's folders in `parent` start with. */
const prefixIn = (parent: string): string => {
  const known = prefixes.get(parent)
  if (known !== undefined) return known
  const space = processSpace()
  const prefix = join(parent, `editset-input-${space}-${process.pid}-${randomUUID().slice(0, 8)}-`)
  sweep(parent, space)
  if (process.platform !== "win32") watch(prefix)
  prefixes.set(parent, prefix)
  return prefix
}

/** Makes a folder, lets `fill` write into it, and removes it when the scope closes. */
export const temporaryFolder = Effect.fnUntraced(function* (fill: (folder: string) => void) {
  const folder = yield* Effect.acquireRelease(
    Effect.try(() => mkdtempSync(prefixIn(resolve(tmpdir())))),
    (made) =>
      Effect.catch(
        Effect.try(() => remove(made)),
        (error) => Effect.logWarning(`${made} could not be removed.`, error)
      )
  )
  yield* Effect.try(() => fill(folder))
  return folder
})
