/** The other things in the state folder, which are kept for a time: drafts, and the bytes that recovery rescued. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { LIMITS } from "../model/limits.ts"
import { namesIn, statePath } from "./store.ts"

const AGES = { drafts: LIMITS.draftAgeMs, rescued: LIMITS.checkpointAgeMs }

export const pruneKeepsakes = Effect.gen(function* () {
  const [fs, now] = [yield* FileSystem, yield* Clock.currentTimeMillis]
  for (const [folder, age] of Object.entries(AGES)) {
    for (const name of yield* namesIn(folder)) {
      const path = yield* statePath(folder, name)
      const { mtime } = yield* fs.lstat(path)
      if (Option.exists(mtime, (time) => time.getTime() < now - age))
        yield* fs.remove(path, { recursive: true, force: true })
    }
  }
})
