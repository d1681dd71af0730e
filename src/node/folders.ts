/** The process's memory of folders' entries. A folder is read again once its watch, or else its `stat`, shows a change. */
import { readdirSync, type Stats } from "node:fs"
import { join } from "node:path"
import type { DirectoryEntry } from "effect/FileSystem"
import { attempt, isRecent, isSame, statOf } from "./disk.ts"
import { typeOfEntry } from "./file-system.ts"
import { deliverEvents, watchFolder } from "./folder-watch.ts"

export interface Folder {
  /** The same array is given for as long as it holds. Nothing if the folder cannot be read. */
  readonly entries: ReadonlyArray<DirectoryEntry> | undefined
  /** It differs once a file in the folder may have been written through its name there. */
  readonly revision: number
}

interface Known {
  entries: Folder["entries"]
  revision: number
  /** Nothing if the folder was seen too soon after a change. */
  info?: Stats | undefined
  unwatch?: (() => void) | undefined
  /** It may have changed, or another folder may have taken its path. */
  isDoubted: boolean
  /** The last pass that asked for it. */
  pass: number
}

/** A folder that nobody has asked for between two sweeps is forgotten. */
const SWEEP_MS = 600_000

const known = new Map<string, Known>()
let pass = 0
let revisions = 0
let sweeper: NodeJS.Timeout | undefined

const sweepLater = (): void => {
  const since = pass
  sweeper ??= setTimeout(() => {
    sweeper = undefined
    for (const [path, folder] of known) if (folder.pass <= since && known.delete(path)) folder.unwatch?.()
    if (known.size > 0) sweepLater()
  }, SWEEP_MS).unref()
}

const doubt = (path: string): void => {
  const folder = known.get(path)
  if (folder) folder.isDoubted = true
}

const touch = (folder: Known): void => {
  folder.isDoubted = true
  folder.revision = ++revisions
}

/** For changes that no watch has told of. */
export const touchFolders = (): void => known.forEach(touch)

const areSame = (a: Folder["entries"], b: Folder["entries"]): boolean =>
  a?.length === b?.length && (a ?? []).every(({ name, type }, at) => b?.[at]?.name === name && b[at].type === type)

/** The watch is set before the entries are read, so that nothing falls between them. */
const reread = (path: string, folder: Known, info: Stats | undefined): void => {
  const { unwatch } = folder
  folder.unwatch = info && watchFolder(path, info.dev, () => touch(folder))
  unwatch?.()
  folder.info = info && isRecent(info) ? undefined : info
  folder.revision = ++revisions
  const entries = attempt(() => readdirSync(path, { withFileTypes: true }))?.map((entry) => ({
    name: entry.name,
    type: typeOfEntry(entry)
  }))
  if (!areSame(entries, folder.entries)) folder.entries = entries
  // A watch follows its folder, and hears nothing when a folder above it is moved.
  for (const { name, type } of entries ?? []) if (type !== "File") doubt(join(path, name))
}

/** Begins a pass over the folders from `top` downward, which sees every change that was made before this call. */
export const beginPass = async (top: string): Promise<void> => {
  if (!(await deliverEvents())) touchFolders()
  doubt(top)
  pass++
  sweepLater()
}

/** Within a pass, a folder must be asked for after its parent. */
export const folderAt = (path: string): Folder => {
  let folder = known.get(path)
  if (folder === undefined) known.set(path, (folder = { entries: undefined, revision: 0, isDoubted: true, pass }))
  if (folder.pass !== pass && folder.unwatch === undefined) touch(folder)
  folder.pass = pass
  if (folder.isDoubted) {
    folder.isDoubted = false
    const info = statOf(path)
    if (folder.info === undefined || !isSame(folder.info, info)) reread(path, folder, info)
  }
  return folder
}
