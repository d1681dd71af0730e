/** A plan as git sees it: files and links only, since a git diff has no words for a directory. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import {
  ABSENT,
  byPath,
  isExecutable,
  type PathChange,
  type Rename,
  renamer,
  reversed,
  type State,
  type TreeChange
} from "../model/plan.ts"
import { sameBytes } from "../text/encoding/codec.ts"
import { filesBelow } from "../workspace/files-below.ts"

const withoutDirectory = (state: State): State => (state.kind === "directory" ? ABSENT : state)

const differsToGit = ({ before, after }: PathChange): boolean => {
  if (before.kind === "symlink" && after.kind === "symlink") return before.target !== after.target
  if (before.kind !== "file" || after.kind !== "file") return before.kind !== after.kind
  return isExecutable(before) !== isExecutable(after) || !sameBytes(before.bytes, after.bytes)
}

/** A journal does not say what a moved directory held, so that is read at the `end` where the file system has it. */
export const fileChanges = Effect.fnUntraced(function* (
  { root, changes, renames }: TreeChange,
  end: keyof Rename
): Effect.fn.Return<TreeChange, PlatformError, FileSystem | Path> {
  const renamed = renamer(renames)
  const files = changes
    .map(({ path, before, after }) => ({ path, before: withoutDirectory(before), after: withoutDirectory(after) }))
    .filter(differsToGit)
    .sort((a, b) => byPath(a.path, b.path))
  const moved = new Set(files.map(({ path }) => path).filter((path) => renamed(path) !== path))
  for (const rename of renames) {
    const start = rename[end]
    // If someone has removed it since, all that is known is its name.
    const held = yield* Effect.catchReason(filesBelow(root, start), "PlatformError", "NotFound", () =>
      Effect.succeed([{ path: start }])
    )
    for (const { path } of held) moved.add(rename.from + path.slice(start.length))
  }
  return { root, changes: files, renames: [...moved].map((from) => ({ from, to: renamed(from) })) }
})

/** The plan that takes `tree` back. */
export const backwards = ({ root, changes, renames }: TreeChange): TreeChange => {
  const renamed = renamer(renames)
  return {
    root,
    changes: changes.map(({ path, before, after }) => ({ path: renamed(path), before: after, after: before })),
    renames: renames.map(reversed)
  }
}
