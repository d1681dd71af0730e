/**
 * Effect's glob matcher, which the build bundles into this module. It is marked experimental, and `effect` has a version
 * range, so another release could otherwise change which paths the host's `protect` covers.
 */
import * as Glob from "effect/Glob"

/** A test of `/`-separated paths. Wildcards also match names that start with a dot. */
export const globMatcher = (glob: string): ((path: string) => boolean) => {
  const compiled = Glob.make(glob, { dot: true })
  return (path) => Glob.match(compiled, path)
}

/** The glob that matches only `text`. */
export const escapeGlob = (text: string): string => Glob.escape(text)
