/** What a search needs to know of a git repository: its tracked files, and where its linked worktrees are. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import type { Host } from "./host.ts"
import { projectOf } from "./project.ts"

/**
 * Lists the files below `folder` that git tracks although its ignore files or `patterns` match them, as paths from
 * `folder`. By default, as on a disk in memory, there is no git and so there are none. It gives nothing
 * for a repository that git refuses to read.
 */
export const TrackedFiles = Context.Reference<
  (folder: string, patterns: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<string> | undefined>
>("editset/TrackedFiles", { defaultValue: () => () => Effect.succeed([]) })

/** The text of a regular file, or "" if there is none. Anything else is not opened, since a pipe would block. */
export const readOptionalFile = Effect.fnUntraced(
  function* (path: string) {
    const fs = yield* FileSystem
    return (yield* fs.stat(path)).type === "File" ? yield* fs.readFileString(path) : ""
  },
  Effect.orElseSucceed(() => "")
)

/** The folder that holds what all worktrees of the repository at `top` share, such as `info/exclude`. */
export const commonGitFolder = Effect.fnUntraced(function* (top: string) {
  const paths = yield* Path
  const pointer = /^gitdir: (.*)/.exec(yield* readOptionalFile(paths.join(top, ".git")))?.[1]
  if (pointer === undefined) return paths.join(top, ".git")
  const own = paths.resolve(top, pointer)
  return paths.resolve(own, (yield* readOptionalFile(paths.join(own, "commondir"))).trim())
})

/** The folders in which git records the linked worktrees of the root's repository. */
const worktreeRecords = Effect.fnUntraced(function* (root: string) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const { folders, isRepository } = yield* projectOf(root)
  if (!isRepository) return []
  const registry = paths.join(yield* commonGitFolder(folders[0] ?? root), "worktrees")
  const ids = yield* Effect.orElseSucceed(fs.readDirectory(registry), () => [])
  return ids.map((id) => paths.join(registry, id))
})

/** Adds `root` to the result of a write, if the repository has another checkout that the caller may have meant. */
export const withWrittenRoot = <A extends { readonly checkpoint?: string | undefined }>(
  root: string,
  result: A
): Effect.Effect<A, never, FileSystem | Path | Host> =>
  result.checkpoint === undefined
    ? Effect.succeed(result)
    : Effect.map(worktreeRecords(root), (records) => (records.length > 0 ? { ...result, root } : result))

/** The linked worktrees of the root's own repository that lie below the root, as paths from it. */
export const linkedWorktrees = Effect.fnUntraced(function* (
  root: string
): Effect.fn.Return<Array<string>, never, FileSystem | Path | Host> {
  const paths = yield* Path
  const worktrees: Array<string> = []
  for (const record of yield* worktreeRecords(root)) {
    const recorded = (yield* readOptionalFile(paths.join(record, "gitdir"))).trim()
    const names = paths.dirname(paths.resolve(record, recorded)).split(paths.sep)
    // The recorded path is stale once the project is moved or mounted elsewhere, so each of its tails is tried.
    for (let start = 1; start < names.length; start++) {
      const folder = names.slice(start).join("/")
      const pointer = yield* readOptionalFile(paths.join(root, folder, ".git"))
      if (pointer.trimEnd().endsWith(`/worktrees/${paths.basename(record)}`)) worktrees.push(folder)
    }
  }
  return worktrees
})
