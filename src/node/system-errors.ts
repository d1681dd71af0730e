/** A failed system call as Effect's `PlatformError`, tagged as Effect's own Node layer would tag it. */
import * as Effect from "effect/Effect"
import { type PlatformError, systemError, type SystemErrorTag } from "effect/PlatformError"
import * as Predicate from "effect/Predicate"

const TAGS: Record<string, SystemErrorTag> = {
  ENOENT: "NotFound",
  EACCES: "PermissionDenied",
  EPERM: "PermissionDenied",
  EEXIST: "AlreadyExists",
  ENOTDIR: "BadResource",
  EISDIR: "BadResource",
  ELOOP: "BadResource",
  EBUSY: "Busy",
  ENOTEMPTY: "DirectoryNotEmpty"
}

export const platformError = (method: string, cause: { readonly code?: unknown }): PlatformError =>
  systemError({ _tag: TAGS[String(cause.code)] ?? "Unknown", module: "FileSystem", method, cause })

/** Runs a synchronous call. What it throws is a failure if it has an error code, and otherwise a defect. */
export const attempt = <A>(method: string, call: () => A): Effect.Effect<A, PlatformError> =>
  Effect.suspend(() => {
    try {
      return Effect.succeed(call())
    } catch (error) {
      return Predicate.hasProperty(error, "code") ? Effect.fail(platformError(method, error)) : Effect.die(error)
    }
  })
