/** The contents of a directory that is copied or deleted whole. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import { Refusal } from "../model/diagnostic.ts"
import { parentOf } from "../model/plan.ts"
import type { Place } from "../plan/places.ts"
import type { Tree } from "../plan/tree.ts"
import { notAFile } from "../workspace/read.ts"

/** A repository is a `.git`, or in its bare form a `HEAD` beside `objects` and `refs`. */
const repositoryIn = (places: ReadonlyArray<Place>): string | undefined => {
  const paths = new Set(places.map(({ path }) => path))
  const isBare = (folder: string): boolean => paths.has(`${folder}/objects`) && paths.has(`${folder}/refs`)
  const marker = places.find(({ path }) => /\/\.git$/i.test(path) || (path.endsWith("/HEAD") && isBare(parentOf(path))))
  return marker && parentOf(marker.path)
}

const KINDS = new Set(["File", "Directory", "SymbolicLink"])

const outOfReach = (code: Refusal["code"], message: string): Refusal =>
  new Refusal({ code, message, hint: "Name the other files and directories, or ask the user to remove that one." })

/** The directory and all in it, parents first. Refuses the root, and a directory that holds a repository. */
export const wholeDirectory = Effect.fnUntraced(function* (
  directory: Place,
  tree: Tree
): Effect.fn.Return<Array<Place>, Refusal, FileSystem | Path> {
  if (directory.path === "") {
    return yield* new Refusal({ code: "PATH_REFUSED", message: "This is the root.", hint: "Name what is in it." })
  }
  const places = yield* Effect.mapError(tree.walk(directory), (refusal) =>
    refusal.code === "PATH_REFUSED" ? outOfReach(refusal.code, refusal.message) : refusal
  )
  for (const { path, info } of places) {
    // Bytes that are not UTF-8 reach us as U+FFFD, and no file has the name that results.
    if (!info) return yield* outOfReach("PATH_REFUSED", `${path} has a name that is not UTF-8, or has just gone.`)
    if (!KINDS.has(info.type)) return yield* outOfReach("NOT_A_FILE", notAFile(path, info).message)
  }
  const repository = repositoryIn(places)
  if (repository === undefined) return places
  return yield* new Refusal({
    code: "PATH_REFUSED",
    message: `${repository} is a git repository, and a repository is never written.`,
    hint: "Name the other files and directories, and handle the repository with git itself."
  })
})
