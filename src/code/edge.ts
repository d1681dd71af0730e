/** Where the project around a batch's root ends. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import type { Problem } from "../model/diagnostic.ts"
import { someOf } from "../text/display/clip.ts"
import { hiddenIn } from "../workspace/hidden.ts"
import { Host } from "../workspace/host.ts"
import { projectOf } from "../workspace/project.ts"
import { isWithin, relativeTo, withAncestors } from "../workspace/roots.ts"
import { LANGUAGES } from "./languages.ts"
import { foldersAbove, isWithin as holds } from "./paths.ts"
import type { Project } from "./project.ts"

const MARKERS = [...LANGUAGES.values()].flatMap(({ markers }) => markers)

const topmostConfiguration = Effect.fnUntraced(function* (root: string) {
  const fs = yield* FileSystem
  const paths = yield* Path
  for (const folder of withAncestors(paths, root).toReversed()) {
    for (const marker of MARKERS) {
      if (yield* Effect.orElseSucceed(fs.exists(paths.join(folder, marker)), () => false)) return folder
    }
  }
  return undefined
})

/**
 * The top is that of the git repository or, without one, the folder of the topmost configuration, or else the host's
 * root. It never lies above what the host opened.
 */
export const findEdge = Effect.fnUntraced(function* (root: string) {
  const paths = yield* Path
  const { roots } = yield* Host
  const { folders, isRepository } = yield* projectOf(root)
  const marked = isRepository ? folders[0] : yield* topmostConfiguration(root)
  const whole = marked ?? folders[0] ?? root
  const isOpen = (folder: string): boolean => roots.length === 0 || roots.some((open) => isWithin(paths, open, folder))
  const top = withAncestors(paths, root).findLast((folder) => isWithin(paths, whole, folder) && isOpen(folder)) ?? root
  const isHidden = yield* hiddenIn(top)
  return {
    top,
    root: relativeTo(paths, top, root),
    isPartial: top !== whole,
    isAssumed: marked === undefined,
    isHidden
  }
})

export const PARTIAL_PROJECT = "The project goes on above the open roots, so only a part of it was seen."

/** The problem of an edit that is needed in `files`, if some of them lie outside the batch's root. */
export const outsideRoot = (project: Project, files: ReadonlyArray<string>): Problem | undefined => {
  const outside = [...new Set(files)].filter((file) => !holds(project.root, file))
  if (outside.length === 0) return undefined
  const wider = foldersAbove(project.root).find((folder) => outside.every((file) => holds(folder, file))) ?? ""
  return {
    code: "PATH_REFUSED",
    message: `${someOf(
      outside.map((file) => project.pathOf(file)),
      3
    )} would have to change too, outside path.`,
    hint: `Set path to ${project.absolute(wider)}, and name the files from there.`
  }
}
