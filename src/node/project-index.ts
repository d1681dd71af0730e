/** Keeps a project's `Listing` between calls. Ignored files are listed too, since compilers read generated code. */
import { readlinkSync, realpathSync } from "node:fs"
import { isAbsolute, join, sep } from "node:path"
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import * as Semaphore from "effect/Semaphore"
import { type Listing, sameEntries, type Version } from "../code/project.ts"
import { mapFiles } from "../model/concurrency.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { childOf, parentOf } from "../model/plan.ts"
import type { Host } from "../workspace/host.ts"
import { compileInclude } from "../workspace/include.ts"
import { selectionOf, type Visited } from "../workspace/walk.ts"
import { attempt, entriesOf, readAt, sitePackagesOf, stampOf } from "./disk.ts"
import { beginPass, type Folder, folderAt, touchFolders } from "./folders.ts"
import { revisit } from "./kept-walks.ts"
import { KnownFile } from "./known-file.ts"
import { probeFor } from "./text-signature.ts"

const SKIPPED = new Set([".git", ".hg", ".svn", ".jj", "__pycache__"])

/** An absolute target may itself lead through links, as `/tmp` does on macOS. */
const targetOf = (link: string): string | undefined => {
  const target = attempt(() => readlinkSync(link))
  return target !== undefined && isAbsolute(target) ? (attempt(() => realpathSync.native(target)) ?? target) : target
}

/** The folders in a `node_modules` that hold a package or a scope. The hidden ones hold caches, which change often. */
const packagesIn = (folder: string): Array<string> =>
  entriesOf(folder).flatMap(({ name }) => {
    const path = join(folder, name)
    return name.startsWith(".") ? [] : [path, ...(name.startsWith("@") ? packagesIn(path) : [])]
  })

/** What a folder adds to the project. Names are paths from the top. */
interface Contents {
  readonly path: string
  /** What it was made from. */
  readonly folder: Folder
  readonly entries: Folder["entries"]
  readonly files: Map<string, KnownFile>
  readonly folders: Array<string>
  readonly links: Array<string>
  /** Gives the paths whose stamps tell of an installation, if the folder holds installed packages. */
  readonly packages?: () => ReadonlyArray<string>
}

export class ProjectIndex {
  readonly #top: string
  readonly #matters: (file: string) => boolean
  readonly #turn = Semaphore.makeUnsafe(1)
  #contents = new Map<string, Contents>()
  #listing: Listing | undefined
  #visited: Visited | undefined

  /** `matters` says which files a compiler reads. */
  constructor(top: string, matters: (file: string) => boolean) {
    this.#top = top
    this.#matters = (file) => matters(file) || file.endsWith(".gitignore")
  }

  #contentsOf(name: string): Contents {
    const known = this.#contents.get(name)
    const path = known?.path ?? join(this.#top, name)
    const folder = folderAt(path)
    const { entries } = folder
    if (known?.folder === folder && known.entries === entries) return known
    const contents: Contents = { path, folder, entries, files: new Map(), folders: [], links: [] }
    const holds = (marker: string): boolean => name !== "" && !!entries?.some((entry) => entry.name === marker)
    if (/(?:^|\/)node_modules$/.test(name)) {
      const paths = [...["", ".package-lock.json", ".pnpm"].map((record) => join(path, record)), ...packagesIn(path)]
      return { ...contents, packages: () => paths }
    }
    if (holds("pyvenv.cfg") || holds("conda-meta")) {
      return { ...contents, packages: () => [join(path, "pyvenv.cfg"), ...sitePackagesOf(path)] }
    }
    const isWorktree = holds(".git") && /^gitdir:.*\/worktrees\/[^/]*$/.test(readAt(join(path, ".git")) ?? "")
    if (holds("CACHEDIR.TAG") || isWorktree) return contents

    for (const entry of entries?.filter((one) => !SKIPPED.has(one.name)) ?? []) {
      const child = childOf(name, entry.name)
      if (entry.type === "Directory" || entry.name === "node_modules") contents.folders.push(child)
      else if (entry.type === "SymbolicLink") contents.links.push(child)
      else if (entry.type === "File") {
        const file = known?.files.get(child) ?? new KnownFile(join(path, entry.name), folder, this.#matters(child))
        file.folder = folder
        contents.files.set(child, file)
      }
    }
    return contents
  }

  readonly #walk = Effect.fnUntraced({ self: this }, function* (this: ProjectIndex) {
    const earlier = this.#listing?.files
    const all = new Map<string, Contents>()
    const links = new Map<string, string>()
    const installed = new Map<string, string>()
    const changed: Array<Version> = []
    let count = 0
    const queue = [""]
    yield* mapFiles(queue, (name) => {
      const contents = this.#contentsOf(name)
      all.set(name, contents)
      for (const below of contents.folders) queue.push(below)
      if (contents.packages) installed.set(name, contents.packages().map(stampOf).join())
      count += contents.files.size
      for (const [file, { version }] of contents.files) if (earlier?.get(file) !== version) changed.push(version)
      for (const link of contents.links) {
        const target = targetOf(join(this.#top, link))
        if (target !== undefined) links.set(link, target.replaceAll(sep, "/"))
      }
    })
    this.#contents = all
    const mayBeLinked = earlier !== undefined && changed.some(({ inode }) => inode !== undefined)
    if (earlier?.size === count && changed.length === 0) return { files: earlier, links, installed, mayBeLinked }
    const files = new Map<string, Version>()
    for (const contents of all.values()) for (const [file, { version }] of contents.files) files.set(file, version)
    return { files, links, installed, mayBeLinked }
  })

  readonly #search: Listing["search"] = (words, among) => {
    const probes = words.map((word) => [word, probeFor(word)] as const)
    const found: Array<string> = []
    const searching = mapFiles(among, (file) => {
      if (this.#contents.get(parentOf(file))?.files.get(file)?.holds(probes)) found.push(file)
    })
    return Effect.as(searching, found)
  }

  /** The project as it is now. */
  readonly list: Effect.Effect<Listing, Refusal, FileSystem | Path | Host> = this.#turn.withPermit(
    Effect.gen({ self: this }, function* () {
      const [top, earlier] = [this.#top, this.#listing]
      yield* Effect.promise(() => beginPass(top))
      const first = yield* this.#walk()
      // When a file gets a second name, the watch on the folder of its first hears nothing.
      if (first.mayBeLinked) touchFolders()
      const { files, links, installed } = first.mayBeLinked ? yield* this.#walk() : first
      const include = yield* compileInclude(top, [])
      const visited = yield* revisit(top, { include, noIgnore: false })
      // What the host hides is searched too, since a refactoring must know of a use there in order to refuse.
      const selected = earlier && visited === this.#visited ? undefined : selectionOf(visited, include).files()
      this.#visited = visited
      const isKept =
        selected === undefined ||
        (selected.length === earlier?.searched.size && selected.every((file) => earlier.searched.has(file)))
      const searched = earlier && isKept ? earlier.searched : new Set(selected)
      const isUnchanged = files === earlier?.files && searched === earlier.searched
      if (isUnchanged && sameEntries(links, earlier.links) && sameEntries(installed, earlier.installed)) return earlier
      return (this.#listing = { top, files, links, installed, searched, search: this.#search, readAt })
    }).pipe(Effect.uninterruptible)
  )
}
