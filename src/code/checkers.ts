/** Which checkers a change concerns, and whether a project uses them. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { parentsOf } from "../model/plan.ts"
import { readOptionalFile } from "../workspace/git.ts"
import { projectOf } from "../workspace/project.ts"
import { withAncestors } from "../workspace/roots.ts"
import { LANGUAGES, languageSetBy } from "./languages.ts"

/** The languages whose checkers may read a file. Any file that goes may be one that Go embeds. */
export const languagesReading = (
  file: string,
  isGone: boolean,
  languageOf: (file: string) => string | undefined
): Array<string> => {
  const own = languageOf(file) ?? languageSetBy(file)
  const embedding = [...LANGUAGES].flatMap(([name, { embeds }]) => (embeds && isGone ? name : []))
  return [...new Set([...(own === undefined ? [] : [own]), ...embedding])]
}

/** Whether a checker is configured beside one of `files`, which are paths from `root`, or above it. */
export const hasChecker = Effect.fnUntraced(function* (root: string, language: string, files: ReadonlyArray<string>) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const { folders, isRepository } = yield* projectOf(root)
  const above = isRepository ? folders.toReversed() : withAncestors(paths, root)
  const below = [...new Set(files.flatMap((file) => [...parentsOf(file)]))].map((folder) => paths.join(root, folder))
  for (const folder of [...above, ...below]) {
    for (const [name, section] of Object.entries(LANGUAGES.get(language)?.checkers ?? {})) {
      const path = paths.join(folder, name)
      const isThere = yield* Effect.orElseSucceed(fs.exists(path), () => false)
      if (isThere && (section === undefined || section.test(yield* readOptionalFile(path)))) return true
    }
  }
  return false
})
