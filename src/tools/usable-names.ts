/** Spells the names in a reply's text so that an edit takes them as they stand. */
import * as Effect from "effect/Effect"
import { Path } from "effect/Path"
import { Host } from "../workspace/host.ts"
import { literalPath } from "../workspace/locate.ts"
import { isWithin, relativeTo } from "../workspace/roots.ts"

/**
 * Gives the function that spells a path from `root`, the folder that the call's `path` named. An absolute `path` below a
 * host's root gives absolute names, as it would in grep: they hold whether or not the edit repeats that `path`.
 */
export const makeUsableName = Effect.fnUntraced(function* (
  root: string,
  path: string = "."
): Effect.fn.Return<(file: string) => string, never, Path | Host> {
  const paths = yield* Path
  const { roots } = yield* Host
  const defaultRoot = roots[0] ?? root
  const isRelative = root === defaultRoot || (!paths.isAbsolute(path) && isWithin(paths, defaultRoot, root))
  const folder = isRelative ? relativeTo(paths, defaultRoot, root) : root.replaceAll(paths.sep, "/")
  return (file) => {
    const name = literalPath(folder === "" ? file : `${folder.replace(/\/$/, "")}/${file}`)
    // A line break would look like the end of the name.
    return /\p{Cc}/u.test(name) ? JSON.stringify(name) : name
  }
})
