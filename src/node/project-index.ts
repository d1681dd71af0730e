/**
 * Keeps a project's `Listing` between calls, and checks it by `stat`. A watcher's events may arrive after the call that
 * needs them. Ignored files are listed too, since compilers read generated code.
 */
import { createHash } from "node:crypto"
import { type Dirent, readdirSync, readFileSync, readlinkSync, realpathSync, type Stats, statSync } from "node:fs"
import { isAbsolute, join, sep } from "node:path"
import { setImmediate } from "node:timers/promises"
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import * as Result from "effect/Result"
import * as Semaphore from "effect/Semaphore"
import { changedFiles, type Listing, type Version } from "../code/project.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { parentOf } from "../model/plan.ts"
import { decodeLoosely } from "../text/encoding/codec.ts"
import type { Host } from "../workspace/host.ts"
import { compileInclude } from "../workspace/include.ts"
import { type Selection, walk } from "../workspace/walk.ts"
import { sniff } from "./sniff.ts"
import { mayHold, type Signature, signatureOf } from "./text-signature.ts"

/** A file that changed this recently may change again without a new time. */
const CLOCK_TICK_MS = 20
const COARSE_CLOCK_TICK_MS = 2000
const TIME_SLICE_MS = 25

const SKIPPED = new Set([".git", ".hg", ".svn", ".jj", "__pycache__"])

/** What cannot be read is as absent to a compiler. */
const attempt = <A>(read: () => A): A | undefined => {
  try {
    return read()
  } catch {
    return undefined
  }
}

export const entriesOf = (folder: string): Array<Dirent> =>
  attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []

const statOf = (path: string): Stats | undefined => attempt(() => statSync(path, { throwIfNoEntry: false }))

/** A text that differs once the file or folder at `path` does. */
export const stampOf = (path: string): string => {
  const info = statOf(path)
  return info ? `${info.ino} ${info.size} ${info.mtimeMs} ${info.ctimeMs}` : ""
}

/** Thousands are compared in each call, so no text is made of them. */
const isSame = (a: Stats | undefined, b: Stats | undefined): boolean =>
  a?.ctimeMs === b?.ctimeMs && a?.mtimeMs === b?.mtimeMs && a?.size === b?.size && a?.ino === b?.ino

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
  info?: Stats | undefined
  /** Of the content, for a file that was seen too soon after a change for its stamp to be trusted. */
  hash?: string | undefined
  /** What a search last saw: a watched file's version, or another's `stat` in one call. */
  seen?: { readonly signature: Signature; readonly state: Version | Stats | undefined; call: number }
}

interface KnownFolder {
  /** Nothing if it was seen too soon after a change. */
  readonly info: Stats | undefined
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
  const isUnsettled = info !== undefined && isRecent(info)
  const hash = isUnsettled || file.hash !== undefined ? hashAt(file.path) : undefined
  if (!isSame(info, file.info) || hash !== file.hash) file.version = versionAt(file.path, info)
  file.info = info
  file.hash = isUnsettled ? hash : undefined
}

/** Below this size a binary is read as fast as it is recognised. */
const SMALL_BYTES = 64 * 1024

/** Each file is looked at once in a call, and read only if it has changed. */
const signatureIn = (file: KnownFile, call: number): Signature => {
  const { seen, path, isWatched, version } = file
  if (seen && (isWatched ? seen.state === version : seen.call === call)) return seen.signature
  const info = isWatched ? file.info : statOf(path)
  if (!isWatched && seen?.state && "ino" in seen.state && isSame(seen.state, info)) seen.call = call
  else {
    const text = (info?.size ?? 0) < SMALL_BYTES || sniff(path) === "text" ? version.read() : undefined
    const state = isWatched ? version : info && isRecent(info) ? undefined : info
    file.seen = { signature: signatureOf(text ?? ""), state, call }
  }
  return file.seen?.signature ?? signatureOf("")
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
  #selection: Selection | undefined
  #calls = 0

  /** `isWatched` says of which files the content matters. */
  constructor(top: string, isWatched: (file: string) => boolean) {
    this.#top = top
    this.#isWatched = (file) => isWatched(file) || file.endsWith(".gitignore")
  }

  #readFolder(folder: string, path: string): KnownFolder {
    const now = statOf(path)
    const known = this.#folders.get(folder)
    if (known?.info && isSame(known.info, now)) return known
    const info = now && isRecent(now) ? undefined : now
    const entries = entriesOf(path)
    const holds = (marker: string): boolean => folder !== "" && entries.some(({ name }) => name === marker)
    const closed = { info, files: new Map(), folders: [], links: [] }
    if (/(?:^|\/)node_modules$/.test(folder)) {
      const records = ["", ".package-lock.json", ".pnpm"].map((name) => join(path, name))
      return { ...closed, packages: [...records, ...packagesIn(path)] }
    }
    if (holds("pyvenv.cfg") || holds("conda-meta")) {
      return { ...closed, info: undefined, packages: [join(path, "pyvenv.cfg"), ...sitePackagesOf(path)] }
    }
    const isWorktree = holds(".git") && /^gitdir:.*\/worktrees\/[^/]*$/.test(readAt(join(path, ".git")) ?? "")
    if (holds("CACHEDIR.TAG") || isWorktree) return closed

    const found = {
      info,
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

  readonly #search = (words: ReadonlyArray<string>, among: Iterable<string>): Effect.Effect<Array<string>> =>
    Effect.gen({ self: this }, function* () {
      const found: Array<string> = []
      let sliceStart = performance.now()
      for (const name of among) {
        const file = this.#folders.get(parentOf(name))?.files.get(name)
        const signature = file && signatureIn(file, this.#calls)
        const possible = signature ? words.filter((word) => mayHold(signature, word)) : []
        const text = possible.length > 0 ? file?.version.read() : undefined
        if (possible.some((word) => text?.includes(word))) found.push(name)
        if (performance.now() - sliceStart < TIME_SLICE_MS) continue
        yield* Effect.yieldNow
        sliceStart = performance.now()
      }
      return found
    })

  /** The files that a search sees. The rules that were last read serve until they change, or a folder is new. */
  readonly #searched = (files: Listing["files"], changed: ReadonlyArray<string>, hasNewFolder: boolean) =>
    Effect.gen({ self: this }, function* () {
      const top = this.#top
      const [earlier, selection] = [this.#listing, this.#selection]
      const gitStamp = ["index", "info/exclude"].map((name) => stampOf(join(top, ".git", name))).join()
      const hasNewRules = gitStamp !== this.#gitStamp || changed.some((file) => file.endsWith(".gitignore"))
      if (earlier === undefined || selection === undefined || hasNewRules || hasNewFolder) {
        // A refactoring must know of a use in a hidden file, in order to refuse.
        this.#selection = yield* walk(top, {
          include: yield* compileInclude(top, []),
          noIgnore: false,
          withHidden: true
        })
        this.#gitStamp = gitStamp
        return new Set(this.#selection.files())
      }
      const rearranged = changed.filter((file) => earlier.files.has(file) !== files.has(file))
      if (rearranged.length === 0) return earlier.searched
      const searched = new Set(earlier.searched)
      for (const file of rearranged) {
        if (files.has(file) && selection.hasFile(file)) searched.add(file)
        else searched.delete(file)
      }
      return searched
    })

  /** The project as it is now. */
  readonly list: Effect.Effect<Listing, Refusal, FileSystem | Path | Host> = this.#turn.withPermit(
    Effect.gen({ self: this }, function* () {
      const [earlier, folders] = [this.#listing, this.#folders]
      const { files, links, installed } = yield* Effect.promise(() => this.#walk())
      this.#calls++
      const changed = changedFiles(earlier?.files ?? new Map(), files)
      const hasNewFolder = [...this.#folders.keys()].some((folder) => !folders.has(folder))
      const searched = yield* this.#searched(files, changed, hasNewFolder)
      const isUnchanged = searched === earlier?.searched && changed.length === 0
      if (isUnchanged && sameEntries(links, earlier.links) && sameEntries(installed, earlier.installed)) return earlier
      return (this.#listing = { top: this.#top, files, links, installed, searched, search: this.#search, readAt })
    }).pipe(Effect.uninterruptible)
  )
}
