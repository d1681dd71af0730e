/** How far up from a root its project reaches, for ignore files and tool configuration. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { Host } from "./host.ts"
import { joinName } from "./locate.ts"
import { isWithin, withAncestors } from "./roots.ts"

export interface Project {
  /** From the project's top down to the root, absolute. */
  readonly folders: ReadonlyArray<string>
  readonly isRepository: boolean
}

/** The top is that of the git repository around `root` or, with none, the host's root around it. */
export const projectOf = Effect.fnUntraced(function* (
  root: string
): Effect.fn.Return<Project, never, FileSystem | Path | Host> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const { roots } = yield* Host
  const folders: Array<string> = []
  for (const folder of withAncestors(paths, root)) {
    folders.unshift(folder)
    const isRepository = yield* Effect.orElseSucceed(fs.exists(joinName(paths, folder, ".git")), () => false)
    if (isRepository) return { folders, isRepository }
  }
  const isOpen = (folder: string): boolean => folder === root || roots.some((open) => isWithin(paths, open, folder))
  return { folders: folders.filter(isOpen), isRepository: false }
})
