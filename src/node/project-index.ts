/**
 * Keeps a project's `Listing` between calls, and checks it by `stat`. A watcher's events may arrive after the call that
 * needs them. Ignored files are listed too, since compilers read generated code.
 */
import { createHash } from "node:crypto"
import { type Dirent, readdirSync, readFileSync, readlinkSync, realpathSync, type Stats, statSync } from "node:fs"
import { isAbsolute, join, sep } from "node:path"
import { setImmediate } from "node:timers/promises"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import * as Semaphore from "effect/Semaphore"
import { changedFiles, type Listing, type Version } from "../code/project.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { decodeLoosely } from "../text/encoding/codec.ts"
import { Finder } from "../workspace/finder.ts"
import { Host } from "../workspace/host.ts"

/** A file that changed this recently may change again without a new time. */
const CLOCK_TICK_MS = 20
const COARSE_CLOCK_TICK_MS = 2000
const TIME_SLICE_MS = 25

const SKIPPED = new Set([".git", ".hg", ".svn", ".jj", "__pycache__"])

/** What cannot be read is as absent to a compiler. */
const attempt = <A>(read: () => A): A | undefined => Option.getOrUndefined(Option.liftThrowable(read)())

export const entriesOf = (folder: string): Array<Dirent> =>
  attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []

const statOf = (path: string): Stats | undefined => attempt(() => statSync(path, { throwIfNoEntry: false }))

const stampFrom = (info: Stats | undefined): string =>
  info ? `${info.ino} ${info.size} ${info.mtimeMs} ${info.ctimeMs}` : ""

/** A text that differs once the file or folder at `path` does. */
export const stampOf = (path: string): string => stampFrom(statOf(path))

const isRecent = ({ ctimeMs }: Stats): boolean =>
  Math.abs(Date.now() - ctimeMs) < (ctimeMs % 1000 === 0 ? COARSE_CLOCK_TICK_MS : CLOCK_TICK_MS)

/** Anything but a regular file is not opened, since a pipe would block. */
const bytesAt = (path: string): Uint8Array | undefined => {
  const info = statOf(path)
  return info?.isFile() && info.size <= LIMITS.fileBytes ? attempt(() => readFileSync(path)) : undefined
}

const readAt = (path: string): string | undefined => {
  const bytes = bytesAt(path)
  return bytes && Result.getOrUndefined(decodeLoosely(bytes))?.text
}

/** An absolute target may itself lead through links, as `/tmp` does on macOS. */
const targetOf = (link: string): string | undefined => {
  const target = attempt(() => readlinkSync(link))
  return target !== undefined && isAbsolute(target) ? (attempt(() => realpathSync.native(target)) ?? target) : target
}

const hashAt = (path: string): string =>
  createHash("sha1")
    .update(bytesAt(path) ?? "")
    .digest("base64")

/** Where a virtual environment keeps its packages. */
export const sitePackagesOf = (environment: string): Array<string> =>
  process.platform === "win32"
    ? [join(environment, "Lib", "site-packages")]
    : entriesOf(join(environment, "lib"))
        .filter(({ name }) => /^(?:python|pypy)/.test(name))
        .map(({ name }) => join(environment, "lib", name, "site-packages"))

interface KnownFile {
  readonly path: string
  readonly isWatched: boolean
  version: Version
  stamp?: string
  /** Of the content, for a file that was seen too soon after a change for its stamp to be trusted. */
  hash?: string | undefined
}

interface KnownFolder {
  /** Nothing if it was seen too soon after a change. */
  readonly stamp: string | undefined
  readonly files: ReadonlyMap<string, KnownFile>
  readonly folders: ReadonlyArray<string>
  readonly links: ReadonlyArray<string>
  /** The paths whose stamps tell of an installation, if the folder holds installed packages. */
  readonly packages?: ReadonlyArray<string>
}

const versionAt = (path: string, info?: Stats): Version => ({
  read: () => readAt(path),
  inode: info && info.nlink > 1 ? `${info.dev} ${info.ino}` : undefined
})

/** The folders in a `node_modules` that hold a package or a scope. The hidden ones hold caches, which change often. */
const packagesIn = (folder: string): Array<string> =>
  entriesOf(folder).flatMap(({ name }) => {
    const path = join(folder, name)
    return name.startsWith(".") ? [] : [path, ...(name.startsWith("@") ? packagesIn(path) : [])]
  })

const refresh = (file: KnownFile): void => {
  const info = statOf(file.path)
  const stamp = stampFrom(info)
  const isUnsettled = info !== undefined && isRecent(info)
  const hash = isUnsettled || file.hash !== undefined ? hashAt(file.path) : undefined
  if (stamp !== file.stamp || hash !== file.hash) file.version = versionAt(file.path, info)
  file.stamp = stamp
  file.hash = isUnsettled ? hash : undefined
}

const sameEntries = <A>(a: ReadonlyMap<string, A>, b: ReadonlyMap<string, A>): boolean =>
  a.size === b.size && [...a].every(([key, value]) => b.get(key) === value)

export class ProjectIndex {
  readonly #top: string
  readonly #isWatched: (file: string) => boolean
  readonly #turn = Semaphore.makeUnsafe(1)
  #folders = new Map<string, KnownFolder>()
  #listing: Listing | undefined
  #gitStamp = ""

  /** `isWatched` says of which files the content matters. */
  constructor(top: string, isWatched: (file: string) => boolean) {
    this.#top = top
    this.#isWatched = (file) => isWatched(file) || file.endsWith(".gitignore")
  }

  #readFolder(folder: string, path: string): KnownFolder {
    const info = statOf(path)
    const known = this.#folders.get(folder)
    if (known?.stamp === stampFrom(info)) return known
    const stamp = info && isRecent(info) ? undefined : stampFrom(info)
    const entries = entriesOf(path)
    const holds = (marker: string): boolean => folder !== "" && entries.some(({ name }) => name === marker)
    const closed = { stamp, files: new Map(), folders: [], links: [] }
    if (/(?:^|\/)node_modules$/.test(folder)) {
      const records = ["", ".package-lock.json", ".pnpm"].map((name) => join(path, name))
      return { ...closed, packages: [...records, ...packagesIn(path)] }
    }
    if (holds("pyvenv.cfg") || holds("conda-meta")) {
      return { ...closed, stamp: undefined, packages: [join(path, "pyvenv.cfg"), ...sitePackagesOf(path)] }
    }
    const isWorktree = holds(".git") && /^gitdir:.*\/worktrees\/[^/]*$/.test(readAt(join(path, ".git")) ?? "")
    if (holds("CACHEDIR.TAG") || isWorktree) return closed

    const found = {
      stamp,
      files: new Map<string, KnownFile>(),
      folders: new Array<string>(),
      links: new Array<string>()
    }
    for (const entry of entries) {
      const file = folder === "" ? entry.name : `${folder}/${entry.name}`
      if (SKIPPED.has(entry.name)) continue
      if (entry.isDirectory() || entry.name === "node_modules") found.folders.push(file)
      else if (entry.isSymbolicLink()) found.links.push(file)
      else if (entry.isFile()) {
        const at = path + sep + entry.name
        const fresh = { path: at, isWatched: this.#isWatched(file), version: versionAt(at) }
        found.files.set(file, known?.files.get(file) ?? fresh)
      }
    }
    return found
  }

  async #walk(): Promise<Pick<Listing, "files" | "links" | "installed">> {
    const folders = new Map<string, KnownFolder>()
    const files = new Map<string, Version>()
    const links = new Map<string, string>()
    const installed = new Map<string, string>()
    const queue = [""]
    let sliceStart = performance.now()
    for (const folder of queue) {
      const known = this.#readFolder(folder, folder === "" ? this.#top : this.#top + sep + folder)
      folders.set(folder, known)
      for (const below of known.folders) queue.push(below)
      if (known.packages) installed.set(folder, known.packages.map(stampOf).join())
      for (const [name, file] of known.files) {
        if (file.isWatched) refresh(file)
        files.set(name, file.version)
      }
      for (const link of known.links) {
        const target = targetOf(join(this.#top, link))
        if (target !== undefined) links.set(link, target.replaceAll(sep, "/"))
      }
      if (performance.now() - sliceStart < TIME_SLICE_MS) continue
      await setImmediate()
      sliceStart = performance.now()
    }
    this.#folders = folders
    return { files, links, installed }
  }

  /** The project as it is now. */
  readonly list: Effect.Effect<Listing, Refusal, Finder | Host> = this.#turn.withPermit(
    Effect.gen({ self: this }, function* () {
      const top = this.#top
      const finder = yield* Finder
      const host = yield* Host
      const earlier = this.#listing
      const { files, links, installed } = yield* Effect.uninterruptible(Effect.promise(() => this.#walk()))
      const changed = changedFiles(earlier?.files ?? new Map(), files)
      const gitStamp = ["index", "info/exclude"].map((name) => stampOf(join(top, ".git", name))).join()
      const isSelectionSame =
        earlier !== undefined &&
        gitStamp === this.#gitStamp &&
        changed.every((file) => !file.endsWith(".gitignore") && earlier.files.has(file) && files.has(file))
      const isSame = isSelectionSame && changed.length === 0
      if (isSame && sameEntries(links, earlier.links) && sameEntries(installed, earlier.installed)) return earlier
      const searched = isSelectionSame ? earlier.searched : new Set(yield* finder.files(top, { include: [] }))
      const search: Listing["search"] = (words) => {
        const matchingAny = words.map((pattern) => ({ pattern, isRegex: false, word: false }))
        return Effect.provideService(finder.files(top, { include: [], matchingAny }), Host, host)
      }
      this.#gitStamp = gitStamp
      return (this.#listing = { top, files, links, installed, searched, search, readAt })
    })
  )
}
