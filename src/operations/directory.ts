/** The contents of a directory that is copied or deleted whole. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import { Refusal } from "../model/diagnostic.ts"
import { parentOf } from "../model/plan.ts"
import type { Place } from "../plan/places.ts"
import type { Tree } from "../plan/tree.ts"

/** A repository is a `.git`, or in its bare form a `HEAD` beside `objects` and `refs`. */
const repositoryIn = (places: ReadonlyArray<Place>): string | undefined => {
  const paths = new Set(places.map(({ path }) => path))
  const isBare = (folder: string): boolean => paths.has(`${folder}/objects`) && paths.has(`${folder}/refs`)
  const marker = places.find(({ path }) => /\/\.git$/i.test(path) || (path.endsWith("/HEAD") && isBare(parentOf(path))))
  return marker && parentOf(marker.path)
}

/** The directory and all in it, parents first. Refuses the root, and a directory that holds a repository. */
export const wholeDirectory = Effect.fnUntraced(function* (
  directory: Place,
  tree: Tree
): Effect.fn.Return<Array<Place>, Refusal, FileSystem | Path> {
  if (directory.path === "") {
    return yield* new Refusal({ code: "PATH_REFUSED", message: "This is the root.", hint: "Name what is in it." })
  }
  const places = yield* tree.walk(directory)
  const repository = repositoryIn(places)
  if (repository === undefined) return places
  return yield* new Refusal({
    code: "PATH_REFUSED",
    message: `${repository} is a git repository, and a repository is never written.`,
    hint: "Name the other files and directories, and handle the repository with git itself."
  })
})
