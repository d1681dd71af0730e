/** Lists what a moved path holds, ignored files too. */
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"

/** All but the directories at or below `start`, following no link. It enters no directory after `limit` entries. */
export const filesBelow = Effect.fnUntraced(function* (root: string, start: string, limit: number = Infinity) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const files: Array<{ readonly path: string; readonly info: File.Info }> = []
  const queue = [start]
  for (const path of queue) {
    const absolute = paths.join(root, path)
    const info = yield* fs.lstat(absolute)
    if (info.type !== "Directory") files.push({ path, info })
    else if (queue.length <= limit) for (const name of yield* fs.readDirectory(absolute)) queue.push(`${path}/${name}`)
  }
  return files
})
