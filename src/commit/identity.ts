/** Tells whether the directory at a path is the one that a journal was written for. */
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import { inspect } from "../workspace/locate.ts"
import { withAncestors } from "../workspace/roots.ts"
import type { DirectoryIdentity } from "./journal.ts"

const millisOf = (time: Option.Option<Date>): number => Option.getOrUndefined(time)?.getTime() ?? 0

export const identityOf = ({ ino, birthtime }: File.Info): DirectoryIdentity => ({
  inode: String(Option.getOrElse(ino, () => 0)),
  born: millisOf(birthtime)
})

/** File systems reuse the inode number of a removed directory at once, so the time of birth counts too. */
export const isDirectory = Effect.fnUntraced(function* (path: string, identity: DirectoryIdentity) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const info = yield* inspect(fs, path)
  if (info?.type !== "Directory") return false
  const { inode, born } = identityOf(info)
  if (inode !== identity.inode) return false
  if (born === identity.born) return true
  // Without statx, Node gives the time of the last change as the time of birth, and that is never before the mtime.
  // A directory that was just made looks the same, so every ancestor is asked.
  for (const above of withAncestors(paths, path).slice(1)) {
    const { birthtime, mtime } = yield* fs.lstat(above)
    if (millisOf(birthtime) < millisOf(mtime)) return false
  }
  return true
})
