/** From the URIs that a client lists as its roots to directories of this machine. */
import { fileURLToPath } from "node:url"
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import * as Result from "effect/Result"
import { openRoot } from "../workspace/roots.ts"

/**
 * The paths that a URI can stand for, the likelier first. Some clients put "file://" before a path and encode nothing,
 * so "#" and "?" are part of a name, and "%" may be.
 */
export const pathsOf = (uri: string, windows: boolean = process.platform === "win32"): Array<string> => {
  const spellings = new Set([/[#?]/g, /[#?%]/g].map((plain) => uri.replaceAll(plain, encodeURIComponent)))
  return [...spellings].flatMap(
    (spelling) => Result.getOrUndefined(Result.try(() => fileURLToPath(spelling, { windows }))) ?? []
  )
}

export interface ListedRoot {
  /** The real path, if it `exists`. */
  readonly path: string
  readonly exists: boolean
}

/** The roots among `uris` that are paths, in order. */
export const locateRoots = Effect.fnUntraced(function* (
  uris: ReadonlyArray<string>
): Effect.fn.Return<Array<ListedRoot>, never, FileSystem> {
  const roots: Array<ListedRoot> = []
  for (const uri of uris) {
    const paths = pathsOf(uri)
    if (paths[0] === undefined) continue
    const real = yield* Effect.orElseSucceed(Effect.firstSuccessOf(paths.map(openRoot)), () => undefined)
    roots.push({ path: real ?? paths[0], exists: real !== undefined })
  }
  return roots
})
