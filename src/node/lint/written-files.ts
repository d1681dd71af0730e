/** Tells whether this process has written a file, under whichever name a symbolic or hard link gives it. */
import { realpathSync, statSync } from "node:fs"
import { dirname } from "node:path"
import type { Write } from "../../workspace/written.ts"

/** A file's times come from a clock that may lag by a tick. */
export const CLOCK_TICK_MS = 20

export interface WrittenFiles {
  /** What was written, and where the links among it lead. */
  readonly paths: ReadonlySet<string>
  /** Of the written files that have several names. */
  readonly inodes: ReadonlySet<string>
}

interface Identity {
  readonly real: string
  readonly inode: string | undefined
}

const identityOf = (path: string): Identity => {
  try {
    const stats = statSync(path, { bigint: true })
    const isLinked = stats.isFile() && stats.nlink > 1
    return { real: realpathSync.native(path), inode: isLinked ? `${stats.dev}:${stats.ino}` : undefined }
  } catch {
    // What cannot be reached cannot be run either.
    return { real: path, inode: undefined }
  }
}

const identities = new WeakMap<Write, Identity>()

export const writtenFilesOf = (writes: ReadonlyMap<string, Write>): WrittenFiles => {
  const paths = new Set<string>()
  const inodes = new Set<string>()
  for (const [path, write] of writes) {
    const identity = identities.get(write) ?? identityOf(path)
    identities.set(write, identity)
    paths.add(path).add(identity.real)
    if (identity.inode !== undefined) inodes.add(identity.inode)
  }
  return { paths, inodes }
}

const isAtOrBelow = (path: string, paths: ReadonlySet<string>): boolean =>
  paths.has(path) || (dirname(path) !== path && isAtOrBelow(dirname(path), paths))

export const isWritten = ({ paths, inodes }: WrittenFiles, path: string): boolean => {
  const { real, inode } = identityOf(path)
  return isAtOrBelow(path, paths) || isAtOrBelow(real, paths) || (inode !== undefined && inodes.has(inode))
}

/** Gives a function that finds a written file at or below a path. */
export const finderOf = (files: WrittenFiles): ((path: string) => string | undefined) => {
  const below = new Map<string, string>()
  for (const path of files.paths) {
    for (let folder = dirname(path); !below.has(folder); folder = dirname(folder)) below.set(folder, path)
  }
  return (path) => (isWritten(files, path) ? path : (below.get(path) ?? below.get(identityOf(path).real)))
}
