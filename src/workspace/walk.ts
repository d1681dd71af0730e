/** Walks a root as a search sees it: without what is ignored, and following no link. */
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { ioRefusal, type Refusal } from "../model/diagnostic.ts"
import { IO_CONCURRENCY } from "../model/limits.ts"
import { byPath } from "../model/plan.ts"
import { makeIsIgnored } from "./ignore.ts"

export interface Walked {
  /** From the root. */
  readonly path: string
  readonly type: File.Type
}

/** Everything down to `maxDepth`, sorted by path. A folder below the root that cannot be read counts as empty. */
export const walk = Effect.fnUntraced(function* (
  root: string,
  { maxDepth, noIgnore }: { readonly maxDepth: number; readonly noIgnore: boolean }
): Effect.fn.Return<Array<Walked>, Refusal, FileSystem | Path> {
  const [fs, paths, isIgnored] = [yield* FileSystem, yield* Path, yield* makeIsIgnored(root, noIgnore)]
  const found: Array<Walked> = []
  const visit = Effect.fnUntraced(function* (parent: string) {
    const listing = Effect.mapError(fs.readDirectoryEntries(paths.join(root, parent)), (error) =>
      ioRefusal("The root", error)
    )
    const folders: Array<string> = []
    for (const { name, type } of yield* parent === "" ? listing : Effect.orElseSucceed(listing, () => [])) {
      const path = parent === "" ? name : `${parent}/${name}`
      if (yield* isIgnored(path, type === "Directory")) continue
      found.push({ path, type })
      if (type === "Directory") folders.push(path)
    }
    return folders
  })
  let level = [""]
  for (let depth = 1; depth <= maxDepth && level.length > 0; depth++) {
    level = (yield* Effect.forEach(level, visit, { concurrency: IO_CONCURRENCY })).flat()
  }
  return found.sort((a, b) => byPath(a.path, b.path))
})
