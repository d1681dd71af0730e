import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import * as Schema from "effect/Schema"
import { IO_CONCURRENCY, LIMITS } from "../model/limits.ts"
import { counted } from "../text/display/clip.ts"
import { includeTest } from "../workspace/include.ts"
import { resolveRoot } from "../workspace/roots.ts"
import { walk, type Walked } from "../workspace/walk.ts"
import { countArgument, defineTool, noIgnoreArgument, succeeded } from "./tool.ts"

export interface DirEntry {
  readonly name: string
  readonly path: string
  readonly type: "file" | "dir" | "symlink"
  /** Null for anything but a file. */
  readonly size_bytes: number | null
}

export interface ListData {
  readonly entries: ReadonlyArray<DirEntry>
  readonly count: number
  readonly total: number
  readonly truncated: boolean
}

const entryOf = Effect.fnUntraced(function* (root: string, { path, type }: Walked) {
  const [fs, paths] = [yield* FileSystem, yield* Path]
  const kind = type === "Directory" ? "dir" : type === "SymbolicLink" ? "symlink" : "file"
  const size = Effect.match(fs.lstat(paths.join(root, path)), {
    onFailure: () => null,
    onSuccess: (info) => Number(info.size)
  })
  const entry: DirEntry = {
    name: paths.basename(path),
    path,
    type: kind,
    size_bytes: kind === "file" ? yield* size : null
  }
  return entry
})

const lineOf = ({ path, type, size_bytes }: DirEntry): string =>
  type === "file" ? `${path} ${size_bytes ?? "?"}` : path + (type === "dir" ? "/" : "@")

export const listDir = defineTool({
  name: "list_dir",
  title: "List a directory",
  description:
    'List a directory, without what .gitignore leaves out. Files come with their size in bytes, directories end in "/" and links in "@".',
  input: Schema.Struct({
    path: Schema.optionalKey(
      Schema.NonEmptyString.annotate({ description: "The directory. Default: the server's root." })
    ),
    max_depth: countArgument("Default 1."),
    limit: countArgument("Default 200."),
    offset: countArgument("Entries to skip."),
    no_ignore: noIgnoreArgument
  }),
  readOnly: true,
  handle: Effect.fnUntraced(function* ({ path, max_depth, limit, offset = 0, no_ignore = false }) {
    const root = yield* resolveRoot(path)
    const [walked, included] = [
      yield* walk(root, { maxDepth: max_depth || 1, noIgnore: no_ignore }),
      yield* includeTest(root, [])
    ]
    const all = walked.filter((found) => included(found.path))
    let room = LIMITS.replyChars - 200
    const page = all.slice(offset, offset + (limit || 200)).filter((found) => (room -= found.path.length + 14) >= 0)
    const entries = yield* Effect.forEach(page, (found) => entryOf(root, found), { concurrency: IO_CONCURRENCY })
    const [count, total] = [entries.length, all.length]
    const data: ListData = { entries, count, total, truncated: offset + count < total }
    const more = data.truncated ? ` · ${count} shown, go on with offset ${offset + count}` : ""
    return succeeded(
      data,
      [`list_dir ✓ ${counted(total, "entry", "entries")}${more}`, ...entries.map(lineOf)].join("\n")
    )
  })
})
