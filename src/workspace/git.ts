/** What editset needs to know of a git repository: its index, its ignore rules and its checkouts. It only reads. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import type { BatchResult } from "../model/result.ts"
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

/** The NUL-ended records that a reading git command prints in `folder`. Nothing if it fails, or there is no git. */
export const AskGit = Context.Reference<
  (folder: string, args: ReadonlyArray<string>, stdin?: string) => Effect.Effect<ReadonlyArray<string> | undefined>
>("editset/AskGit", { defaultValue: () => () => Effect.undefined })

/** The text of a regular file, or "" if there is none. Anything else is not opened, since a pipe would block. */
export const readOptionalFile = Effect.fnUntraced(
  function* (path: string) {
    const fs = yield* FileSystem
    return (yield* fs.stat(path)).type === "File" ? yield* fs.readFileString(path) : ""
  },
  Effect.orElseSucceed(() => "")
)

/** Where the `.git` file of a submodule or linked worktree says that its repository is. */
export const gitPointerIn = Effect.fnUntraced(function* (top: string) {
  return /^gitdir: (.*)/.exec(yield* readOptionalFile((yield* Path).join(top, ".git")))?.[1]
})

/** The top of the checkout around `root`, and the folder that holds what is its own, such as `HEAD`. */
const checkoutOf = Effect.fnUntraced(function* (root: string) {
  const {
    folders: [top = root],
    isRepository
  } = yield* projectOf(root)
  return isRepository ? { top, own: (yield* Path).resolve(top, (yield* gitPointerIn(top)) ?? ".git") } : undefined
})

/** The folder that holds what all worktrees of the repository at `top` share, such as `info/exclude`. */
export const commonGitFolder = Effect.fnUntraced(function* (top: string) {
  const paths = yield* Path
  const pointer = yield* gitPointerIn(top)
  if (pointer === undefined) return paths.join(top, ".git")
  const own = paths.resolve(top, pointer)
  return paths.resolve(own, (yield* readOptionalFile(paths.join(own, "commondir"))).trim())
})

/** The files in which git keeps what the checkout at `top` tracks and ignores. They need not exist. */
export const gitRecordsOf = Effect.fnUntraced(function* (top: string) {
  const paths = yield* Path
  const pointer = yield* gitPointerIn(top)
  const common = yield* commonGitFolder(top)
  return [
    ...(pointer === undefined ? [] : [paths.join(top, ".git")]),
    paths.resolve(top, pointer ?? ".git", "index"),
    paths.join(common, "info", "exclude")
  ]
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

/** When git last switched the checkout around `root`. A commit on a branch does not write `HEAD`. */
export const lastCheckout = Effect.fnUntraced(function* (root: string) {
  const checkout = yield* checkoutOf(root)
  if (checkout === undefined) return Option.none<Date>()
  const head = yield* Effect.option((yield* FileSystem).stat((yield* Path).join(checkout.own, "HEAD")))
  return Option.flatMap(head, ({ mtime }) => mtime)
})

/** Outside a repository no program is started. */
const askRepository = Effect.fnUntraced(function* (root: string, args: ReadonlyArray<string>, stdin?: string) {
  return ((yield* projectOf(root)).isRepository && (yield* (yield* AskGit)(root, args, stdin))) || []
})

/** What the index has at or below `folder`, by paths from `root`. */
export const indexEntries = Effect.fnUntraced(function* (root: string, folder: string) {
  const records = yield* askRepository(root, ["--literal-pathspecs", "ls-files", "-z", "--stage", "--", folder])
  return records.map((record) => ({
    path: record.slice(record.indexOf("\t") + 1),
    isSubmodule: record.startsWith("160000 ")
  }))
})

/** Those of `files` that an ignore rule matches. They need not exist. */
export const ignoredAmong = Effect.fnUntraced(function* (root: string, files: ReadonlyArray<string>) {
  if (files.length === 0) return new Set<string>()
  // Without "./", git would read a leading colon as an option.
  const stdin = files.map((file) => `./${file}\0`).join("")
  const records = yield* askRepository(root, ["check-ignore", "-z", "--no-index", "--stdin"], stdin)
  return new Set(records.map((record) => record.slice("./".length)))
})

const SPARSE =
  "This is a sparse checkout, so only a part of the project was seen; the other files may need changes too."

/** What a reply must say if a sparse checkout lacks some files of the repository, or of `root` alone. */
export const sparseCheckoutWarning = Effect.fnUntraced(function* (
  root: string,
  extent: "repository" | "root" = "repository"
): Effect.fn.Return<string | undefined, never, FileSystem | Path | Host> {
  const checkout = yield* checkoutOf(root)
  const patterns = checkout && (yield* readOptionalFile((yield* Path).join(checkout.own, "info", "sparse-checkout")))
  if (checkout === undefined || patterns === "") return undefined
  // The patterns outlast `git sparse-checkout disable`, so the index decides. Without an answer, they stand.
  const entries = yield* (yield* AskGit)(extent === "root" ? root : checkout.top, ["ls-files", "-z", "-t"])
  return entries === undefined || entries.some((entry) => entry.startsWith("S ")) ? SPARSE : undefined
})

/** Adds that warning to a batch whose types were checked, unless it has it already. */
export const withSparseNote = Effect.fnUntraced(function* (
  root: string,
  result: BatchResult
): Effect.fn.Return<BatchResult, never, FileSystem | Path | Host> {
  const isDue = result.typecheck !== undefined && !result.preflight.warnings.some(({ message }) => message === SPARSE)
  const warning = isDue ? yield* sparseCheckoutWarning(root) : undefined
  return warning === undefined ? result : { ...result, notes: [warning, ...(result.notes ?? [])] }
})
