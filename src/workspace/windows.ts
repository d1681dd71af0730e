/** Where Windows differs: the names that it allows, its separator, and files that other programs hold open. */
import * as Effect from "effect/Effect"
import type { Path } from "effect/Path"
import { PlatformError } from "effect/PlatformError"
import * as Schedule from "effect/Schedule"

export const isWindows = (paths: Path): boolean => paths.sep === "\\"

const DEVICE_NAME = /^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(?:\.|$)/i

/**
 * Why a new file may not have this name. Node would create the last two kinds, through `\\?\` paths, but git, Explorer
 * and most other programs could then neither open nor delete the file.
 */
export const windowsNameFault = (name: string): string | undefined => {
  const forbidden = name.split("").find((character) => character < " " || '<>:"|?*'.includes(character))
  if (forbidden !== undefined) return `Windows allows no ${JSON.stringify(forbidden)} in a name`
  if (DEVICE_NAME.test(name)) return "Windows reserves that name for a device"
  return /[. ]$/.test(name) ? "Windows drops a dot or space from the end of a name" : undefined
}

/**
 * A glob with "/" for each backslash that is a separator. One before a bracket or brace may instead be an escape, and
 * is taken so in a glob that has "/" between its names or escapes a closing one too.
 */
export const withForwardSlashes = (glob: string): string =>
  glob.replace(/\/|\\[\]}]/.test(glob) ? /\\(?![[\]{}])/g : /\\/g, "/")

/** A file that is open elsewhere gives EBUSY. The directory around it, or a name that is being deleted, gives the others. */
const mayPass = (error: unknown): boolean => {
  if (!(error instanceof PlatformError)) return false
  const { _tag, method } = error.reason
  // Calls on an open file are left out, since part of their work may be done.
  const changesName = method === "rename" || method === "remove" || method === "makeDirectory"
  if (!changesName && method !== "open" && method !== "readFile") return false
  return _tag === "Busy" || _tag === "PermissionDenied" || (_tag === "DirectoryNotEmpty" && changesName)
}

/** Seven waits from 10 ms take 1.3 s in all. */
const BACKOFF = { schedule: Schedule.exponential(10), times: 7, while: mayPass }

/** Virus scanners, indexers and editors hold a file for a moment after each write, and Windows refuses others meanwhile. */
export const retryWhileHeld = <A, E, R>(paths: Path, call: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  isWindows(paths) ? Effect.retry(call, BACKOFF) : call
