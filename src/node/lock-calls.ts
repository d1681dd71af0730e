/** The ways to ask the kernel for a lock on an open file, for which Node has no call of its own. */
import { spawnSync } from "node:child_process"
import { accessSync } from "node:fs"
import { createRequire } from "node:module"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { loadBunLock, type TryLock } from "./bun-locks.ts"

export interface LockCall {
  readonly tryLock: TryLock
  /** Which other processes the lock fails to exclude, if there are any. */
  readonly weakness?: string
}

const ADDON = "fs-native-extensions"

const addon = (): LockCall => ({ tryLock: createRequire(import.meta.url)(ADDON).tryLock })

/** On Alpine the addon's loader looks for a musl build and finds none, but its glibc build needs nothing that musl lacks. */
const glibcBuild = (): LockCall => {
  const require = createRequire(import.meta.url)
  const folder = require.resolve(ADDON).replace(/index\.js$/, "")
  const binding = require(`${folder}prebuilds/${process.platform}-${process.arch}/${ADDON}.node`)
  return {
    tryLock: (descriptor, { shared }) => {
      try {
        binding.tryLock(descriptor, 0, 0, !shared)
        return true
      } catch (error) {
        if (Predicate.hasProperty(error, "code") && error.code === "EAGAIN") return false
        throw error
      }
    }
  }
}

// It is not looked for on `PATH`, which may lead into the project.
const FLOCK = "/usr/bin/flock"

/** The lock belongs to the open file that the child inherits, so it lasts until this process closes that or dies. */
const flockProgram = (): LockCall => {
  accessSync(FLOCK)
  return {
    tryLock: (descriptor, { shared }) => {
      const { status, error } = spawnSync(FLOCK, ["-n", shared ? "-s" : "-x", "0"], {
        stdio: [descriptor, "ignore", "ignore"]
      })
      if (error) throw error
      return status === 0
    },
    weakness: `The lock's addon did not load, so ${FLOCK} serves. It does not exclude an editset that has the addon.`
  }
}

const NO_LOCK: LockCall = {
  tryLock: () => true,
  weakness: "There is no file lock on this system, so only one editset may edit a project at a time."
}

// The addon calls `uv_get_osfhandle`, which Bun lacks outside Windows. That is a panic, and cannot be caught.
const NATIVE: ReadonlyArray<() => LockCall> =
  process.versions["bun"] !== undefined && process.platform !== "win32"
    ? [() => ({ tryLock: loadBunLock() })]
    : [addon, glibcBuild]

let loaded: LockCall | undefined

/** The best way that works here. It is loaded once, and a weak one is reported then. */
export const lockCall: Effect.Effect<LockCall> = Effect.suspend(() =>
  loaded
    ? Effect.succeed(loaded)
    : Effect.firstSuccessOf([...NATIVE, flockProgram].map((load) => Effect.try(load))).pipe(
        Effect.orElseSucceed(() => NO_LOCK),
        Effect.tap((call) => {
          loaded = call
          return call.weakness === undefined ? Effect.void : Effect.logWarning(call.weakness)
        })
      )
)
