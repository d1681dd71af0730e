/** Finds later writes to moved files. A journal holds none of their bytes, so only their mtimes can show one. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import { LIMITS } from "../model/limits.ts"
import { foldCase } from "../model/names.ts"
import { filesBelow } from "../workspace/files-below.ts"
import { hasOtherNames } from "../workspace/locate.ts"
import type { Survey } from "./survey.ts"

const isAfter = ({ mtime }: File.Info, time: number): boolean => Option.exists(mtime, (date) => date.getTime() > time)

/** The files at or below `start` that pass `test`. */
const filesWhere = (root: string, start: string, test: (info: File.Info) => boolean) =>
  filesBelow(root, start, LIMITS.batchFiles).pipe(
    Effect.map((files) => files.flatMap(({ path, info }) => (info.type === "File" && test(info) ? path : []))),
    Effect.catch((error) =>
      Effect.as(Effect.logWarning("A moved path was not checked for later edits.", error.message), [])
    )
  )

/** The files at or below `start` that were written after `time`. A rename keeps a file's mtime. */
export const writtenSince = (
  root: string,
  start: string,
  time: number
): Effect.Effect<Array<string>, never, FileSystem | Path> => filesWhere(root, start, (info) => isAfter(info, time))

/** A file that someone has written under the new name of a rename, since its commit began at `time`. */
export const workOnMovedPaths = Effect.fnUntraced(function* ({ root, paths, renames }: Survey, time: number) {
  const now = yield* Clock.currentTimeMillis
  const own = new Set(paths.map(({ path }) => foldCase(path)))
  // A time in the future proves nothing, and the commit itself may have written a file through another of its names.
  const isWork = (info: File.Info): boolean => isAfter(info, time) && !isAfter(info, now) && !hasOtherNames(info)
  for (const { rename, status } of renames) {
    const written = status === "after" ? yield* filesWhere(root, rename.to, isWork) : []
    const foreign = written.find((path) => !own.has(foldCase(path)))
    if (foreign !== undefined) return foreign
  }
  return undefined
})
