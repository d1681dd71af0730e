import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import * as Schema from "effect/Schema"
import { forEachFile } from "../model/concurrency.ts"
import { LIMITS } from "../model/limits.ts"
import { baseName } from "../model/plan.ts"
import { optional } from "../resolvers/fields.ts"
import { counted, takeFitting } from "../text/display/clip.ts"
import { skipWarning } from "../workspace/finder.ts"
import { compileInclude } from "../workspace/include.ts"
import { resolveRoot } from "../workspace/roots.ts"
import { type Entry, walk } from "../workspace/walk.ts"
import { countArgument, defineTool, noIgnoreArgument, succeeded } from "./tool.ts"
import { makeUsableName } from "./usable-names.ts"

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

const entryOf = Effect.fnUntraced(function* (root: string, { path, type }: Entry) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const kind = type === "Directory" ? "dir" : type === "SymbolicLink" ? "symlink" : "file"
  const info = kind === "file" ? yield* Effect.orElseSucceed(fs.lstat(paths.join(root, path)), () => null) : null
  return { name: baseName(path), path, type: kind, size_bytes: info && Number(info.size) } satisfies DirEntry
})

const lineOf = (name: string, { type, size_bytes }: DirEntry): string =>
  type === "file" ? `${name} ${size_bytes ?? "?"}` : name + (type === "dir" ? "/" : "@")

export const listDir = defineTool({
  name: "list_dir",
  title: "List a directory",
  description:
    'List a directory or find files by name, without what .gitignore leaves out. Sizes are bytes; directories end in "/" and links in "@".',
  input: Schema.Struct({
    path: optional(Schema.NonEmptyString, "Default: the root."),
    include: optional(Schema.Array(Schema.String), 'Globs, by name or path: "conftest.py", "src/**/*.ts".'),
    max_depth: countArgument("Default 1; with include, any."),
    limit: countArgument("Default 200."),
    offset: countArgument("Entries to skip."),
    no_ignore: noIgnoreArgument
  }),
  readOnly: true,
  handle: Effect.fnUntraced(function* ({ path, include = [], max_depth, limit, offset = 0, no_ignore = false }) {
    const root = yield* resolveRoot(path)
    const selection = yield* walk(root, {
      include: yield* compileInclude(root, include),
      noIgnore: no_ignore,
      maxDepth: max_depth || (include.some((glob) => glob !== "") ? Infinity : 1)
    })
    const all = selection.entries()
    const usableName = yield* makeUsableName(root, path)
    const wanted = all.slice(offset, offset + (limit || 200))
    const page = takeFitting(wanted, LIMITS.replyChars - 200, (entry) => usableName(entry.path).length + 14)
    const entries = yield* forEachFile(page, (entry) => entryOf(root, entry))
    const count = entries.length
    const data: ListData = { entries, count, total: all.length, truncated: offset + count < all.length }
    const more = data.truncated ? ` · ${count} shown, go on with offset ${offset + count}` : ""
    const lines = entries.map((entry) => lineOf(usableName(entry.path), entry))
    const { code, message } = skipWarning("repository")
    const warnings = selection.unlisted.map((folder) => `${code} ${usableName(folder)}: ${message}`)
    return succeeded(
      data,
      [`list_dir ✓ ${counted(all.length, "entry", "entries")}${more}`, ...warnings, ...lines].join("\n")
    )
  })
})
