/**
 * Finds what changed on disk by comparing two listings. A watcher's events may arrive after the request that needs
 * them. Ignore files do not count, since servers read generated code too.
 */
import { type Dirent, readdirSync, statSync } from "node:fs"
import { join, resolve, sep } from "node:path"
import { setImmediate } from "node:timers/promises"

export interface FileChange {
  readonly file: string
  readonly kind: "created" | "changed" | "deleted"
}

export interface Listing {
  /** A stamp for each file, which differs once the file does. */
  readonly files: ReadonlyMap<string, string>
  /** A stamp for all the folders of installed packages, which are not entered. */
  readonly packages: string
}

/** A file that changed this recently may change again without a new time. */
const CLOCK_TICK_MS = 20
const COARSE_CLOCK_TICK_MS = 2000
const TIME_SLICE_MS = 25

const SKIPPED = new Set([".git", ".hg", ".svn", ".jj", "__pycache__"])

export const entriesOf = (folder: string): Array<Dirent> => {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch {
    // A folder that cannot be read is as empty to the server.
    return []
  }
}

const stampOf = (path: string, mayBeRecent: boolean): string => {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path)
    const tick = ctimeMs % 1000 === 0 ? COARSE_CLOCK_TICK_MS : CLOCK_TICK_MS
    const isRecent = mayBeRecent && Math.abs(Date.now() - ctimeMs) < tick
    return `${ino} ${size} ${mtimeMs} ${ctimeMs} ${isRecent ? performance.now() : ""}`
  } catch {
    return "unreadable"
  }
}

/** Where a virtual environment keeps its packages. */
export const sitePackagesOf = (environment: string): Array<string> =>
  process.platform === "win32"
    ? [join(environment, "Lib", "site-packages")]
    : entriesOf(join(environment, "lib"))
        .filter(({ name }) => /^(?:python|pypy)/.test(name))
        .map(({ name }) => join(environment, "lib", name, "site-packages"))

export const listFiles = async (root: string, isWanted: (file: string) => boolean): Promise<Listing> => {
  const files = new Map<string, string>()
  const packages: Array<string> = []
  const folders = [""]
  let sliceStart = performance.now()
  for (const prefix of folders) {
    const folder = resolve(root, prefix)
    const entries = entriesOf(folder)
    const holds = (marker: string): boolean => prefix !== "" && entries.some(({ name }) => name === marker)
    if (holds("pyvenv.cfg") || holds("conda-meta")) packages.push(...sitePackagesOf(folder))
    if (holds("pyvenv.cfg") || holds("conda-meta") || holds("CACHEDIR.TAG")) continue
    for (const entry of entries) {
      const file = prefix + entry.name
      if (entry.name === "node_modules") {
        packages.push(...["", "@types", ".package-lock.json", ".pnpm"].map((name) => join(root, file, name)))
      } else if (entry.isDirectory()) {
        if (!SKIPPED.has(entry.name)) folders.push(`${file}/`)
      } else if (isWanted(file)) files.set(file, stampOf(folder + sep + entry.name, true))
    }
    if (performance.now() - sliceStart < TIME_SLICE_MS) continue
    await setImmediate()
    sliceStart = performance.now()
  }
  return { files, packages: packages.map((path) => stampOf(path, false)).join() }
}

export const changesBetween = (before: Listing, after: Listing): Array<FileChange> => {
  const changes: Array<FileChange> = []
  for (const [file, stamp] of after.files) {
    const earlier = before.files.get(file)
    if (earlier !== stamp) changes.push({ file, kind: earlier === undefined ? "created" : "changed" })
  }
  for (const file of before.files.keys()) if (!after.files.has(file)) changes.push({ file, kind: "deleted" })
  return changes
}
