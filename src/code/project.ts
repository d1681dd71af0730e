/**
 * A `Project` is the code around a batch's root: the whole repository, as it is on disk or as a batch would leave it.
 * In `code/`, `languages/` and `refactorings/` a `file` is a path from the project's top, with "/" between names.
 */
import * as Effect from "effect/Effect"
import { baseName, parentOf, parentsOf, type Rename, renamer } from "../model/plan.ts"
import { Recent } from "../model/recent.ts"
import { isPlainSource } from "./languages.ts"
import { isWithin, join, relativePath } from "./paths.ts"

/** One version of one file. The object is replaced when the file changes, so it can be the key of a `WeakMap`. */
export interface Version {
  /** Without a BOM. Nothing for a file that is unreadable or not text. */
  readonly read: () => string | undefined
  /** What the hard links to one file have in common. Nothing for a file with one name. */
  readonly inode?: string | undefined
}

/** The disk at one moment. The same object is given again for as long as nothing changes. */
export interface Listing {
  /** The real, absolute path of the project's top. */
  readonly top: string
  /**
   * Every file, ignored ones too, but for those in folders of installed packages. Changes of content are noticed in
   * source and configuration files only.
   */
  readonly files: ReadonlyMap<string, Version>
  /** The target of each symbolic link, as it is written. A link is not among `files`, and is not followed. */
  readonly links: ReadonlyMap<string, string>
  /** The `node_modules` folders and Python environments, each with a stamp that an installation changes. */
  readonly installed: ReadonlyMap<string, string>
  /** The files that a search sees. Git ignores the others. */
  readonly searched: ReadonlySet<string>
  /** Those of `among` that hold one of `words`. */
  readonly search: (words: ReadonlyArray<string>, among: Iterable<string>) => Effect.Effect<ReadonlyArray<string>>
  /** The text of any file by its absolute path, such as a configuration above the top. */
  readonly readAt: (absolute: string) => string | undefined
}

/** What is done to a project: first the renames, and then the writes, where `undefined` removes a file. */
export interface Delta {
  readonly renames?: ReadonlyArray<Rename>
  readonly written: ReadonlyMap<string, Version | undefined>
  /** The targets of the symbolic links that are made or removed. */
  readonly linked?: ReadonlyMap<string, string | undefined>
}

export const versionOf = (text: string | undefined): Version => ({ read: () => text })

/** The files that are new, gone or another version in `after`. */
export const changedFiles = (
  before: ReadonlyMap<string, Version>,
  after: ReadonlyMap<string, Version>
): Array<string> => {
  const changed: Array<string> = []
  if (before === after) return changed
  for (const [file, version] of after) if (before.get(file) !== version) changed.push(file)
  for (const file of before.keys()) if (!after.has(file)) changed.push(file)
  return changed
}

export const sameEntries = <A>(a: ReadonlyMap<string, A>, b: ReadonlyMap<string, A>): boolean =>
  a === b || (a.size === b.size && [...a].every(([key, value]) => b.get(key) === value))

/** For so many files, the latest results are also found by their text. */
const MAX_RECENT_FILES = 256
/** A batch has a text before it, one after it, and one after lint. */
const TEXTS_PER_FILE = 3

/**
 * What has been worked out from files' texts, for as long as those versions are kept. A text that a batch writes is one
 * version in its plan and another on disk, so a recent result is found by its text too.
 */
export class VersionCache<A> {
  readonly #known = new WeakMap<Version, A>()
  readonly #recent = new Recent<string, ReadonlyArray<{ readonly text: string; readonly value: A }>>(MAX_RECENT_FILES)

  /** The result, or else the text and the function that keeps the result for it. */
  find(project: Project, file: string): { readonly value: A } | { readonly text: string; keep: (value: A) => A } {
    const version = project.files.get(file) ?? versionOf("")
    const known = this.#known.get(version)
    if (known !== undefined) return { value: known }
    const text = version.read() ?? ""
    const keep = (value: A): A => {
      const others = this.#recent.get(file)?.filter((one) => one.text !== text) ?? []
      this.#known.set(version, value)
      this.#recent.keep(file, [{ text, value }, ...others].slice(0, TEXTS_PER_FILE))
      return value
    }
    const recent = this.#recent.get(file)?.find((one) => one.text === text)
    return recent ? { value: keep(recent.value) } : { text, keep }
  }
}

/** A function of a file's text whose results are kept. */
export const perVersion = <A>(compute: (text: string, file: string) => A): ((project: Project, file: string) => A) => {
  const cache = new VersionCache<A>()
  return (project, file) => {
    const found = cache.find(project, file)
    return "value" in found ? found.value : found.keep(compute(found.text, file))
  }
}

/** A function of a project and a key, whose results are kept for as long as that state of the project is. */
export const perProject = <A>(
  compute: (project: Project, key: string) => A
): ((project: Project, key?: string) => A) => {
  const known = new WeakMap<Project, Map<string, { readonly value: A }>>()
  return (project, key = "") => {
    const results = known.get(project) ?? new Map<string, { readonly value: A }>()
    known.set(project, results)
    const result = results.get(key) ?? { value: compute(project, key) }
    results.set(key, result)
    return result.value
  }
}

/** `perProject` for a function that reads no source text, so that the states of one `shape` share its results. */
export const perShape = <A>(compute: (project: Project, key: string) => A): ((project: Project, key?: string) => A) => {
  const known = perProject(compute)
  return (project, key) => known(project.shape, key)
}

const isAbsolute = (path: string): boolean => /^(?:\/|[a-z]:\/)/i.test(path)

const besideSearched = new WeakMap<Listing["searched"], ReadonlySet<string>>()

/** The folders that hold a file which a search sees. One that has only a `.gitkeep` or the like holds built files. */
const foldersOfSearched = ({ searched }: Listing): ReadonlySet<string> => {
  const folders =
    besideSearched.get(searched) ??
    new Set([...searched].flatMap((file) => (baseName(file).startsWith(".") ? [] : parentOf(file))))
  besideSearched.set(searched, folders)
  return folders
}

interface Place {
  /** The batch's root, as a path from the top. */
  readonly root: string
  /** The project goes on above its top, where the host has opened nothing. */
  readonly isPartial: boolean
  /** Neither git nor a configuration marks the top, so what lies outside the root may be other projects. */
  readonly isAssumed?: boolean | undefined
  /** Whether the host hides a file. Compilers read it, but a reply may not quote it. */
  readonly isHidden?: ((file: string) => boolean) | undefined
}

/** How a project differs from the disk. */
interface Difference {
  readonly overlay: Project["overlay"]
  /** The files of the overlay that only moved, and that were not the project's own where they came from. */
  readonly strays: ReadonlySet<string>
  readonly links: Listing["links"]
  readonly shape: Project | undefined
}

/** Where Linux gives up on a loop of links. */
const MAX_LINK_DEPTH = 40

export class Project implements Place {
  readonly disk: Listing
  readonly root: string
  readonly isPartial: boolean
  readonly isAssumed: boolean | undefined
  readonly isHidden: Place["isHidden"]
  /** How this differs from the disk. `undefined` stands for a file that is gone. */
  readonly overlay: ReadonlyMap<string, Version | undefined>
  readonly files: ReadonlyMap<string, Version>
  /** The project as it was opened, from which `with` made this one. */
  readonly origin: Project
  /** The first state on the way here that differs from this one only in the text of sources. */
  readonly shape: Project
  readonly links: Listing["links"]
  readonly #strays: ReadonlySet<string>
  #folders: ReadonlySet<string> | undefined
  #realLinks: ReadonlyArray<readonly [string, string]> | undefined

  constructor(disk: Listing, place: Place, difference?: Difference) {
    const { overlay = new Map(), strays = new Set<string>(), links = disk.links } = difference ?? {}
    this.links = links
    this.disk = disk
    this.root = place.root
    this.isPartial = place.isPartial
    this.isAssumed = place.isAssumed
    this.isHidden = place.isHidden
    this.origin = place instanceof Project ? place.origin : this
    this.shape = difference?.shape ?? this
    this.overlay = overlay
    this.#strays = strays
    this.files = disk.files
    if (overlay.size === 0) return
    const files = new Map(disk.files)
    for (const [file, version] of overlay) {
      if (version) files.set(file, version)
      else files.delete(file)
    }
    this.files = files
  }

  get top(): string {
    return this.disk.top
  }

  /** Every folder that holds a file, however deep. */
  get folders(): ReadonlySet<string> {
    if (this.shape !== this) return this.shape.folders
    if (this.#folders) return this.#folders
    const folders = new Set([""])
    for (const file of this.files.keys()) {
      for (let parent = parentOf(file); !folders.has(parent); parent = parentOf(parent)) folders.add(parent)
    }
    return (this.#folders = folders)
  }

  /** A file above the top or in an installed package is read from the disk. */
  read(file: string): string | undefined {
    if (this.files.has(file) || this.overlay.has(file)) return this.files.get(file)?.read()
    return this.disk.readAt(this.absolute(file))
  }

  /** Whether a file is the project's own work: a search sees it, it stands among such files, or a batch writes it. */
  isOwn(file: string): boolean {
    if (this.overlay.has(file)) return !this.#strays.has(file)
    return this.disk.searched.has(file) || foldersOfSearched(this.disk).has(parentOf(file))
  }

  /** Whether a file is known to be of this project, so that a mere likeness of names in it is worth a look. */
  surelyHolds(file: string): boolean {
    return !this.isAssumed || isWithin(this.root, file)
  }

  /** Those of `files` that hold one of `words`, sorted. */
  holdingAmong(words: ReadonlyArray<string>, files: Iterable<string>): Effect.Effect<Array<string>> {
    const { disk, overlay } = this
    const all = words.length > 0 ? [...new Set(files)] : []
    const written = all.filter((file) => {
      const text = overlay.has(file) && !this.#strays.has(file) ? this.read(file) : undefined
      return text !== undefined && words.some((word) => text.includes(word))
    })
    const onDisk = all.filter((file) => !overlay.has(file))
    return Effect.map(disk.search(words, onDisk), (found) => [...found, ...written].sort())
  }

  /** The files that hold one of `words`, among those that a search sees, those that a batch writes, and `others`. */
  holding(words: ReadonlyArray<string>, others: Iterable<string> = []): Effect.Effect<Array<string>> {
    return this.holdingAmong(words, [...this.disk.searched, ...this.overlay.keys(), ...others])
  }

  /** The project afterwards. */
  with({ renames = [], written, linked = new Map() }: Delta): Project {
    const overlay = new Map(this.overlay)
    const strays = new Set(this.#strays)
    const forward = renamer(renames)
    const moving: Array<readonly [string, Version]> = []
    if (renames.length > 0)
      this.files.forEach((version, file) => forward(file) === file || moving.push([file, version]))
    for (const [file] of moving) overlay.set(file, undefined)
    for (const [file, { read }] of moving) {
      // What is known of a version may depend on its path, so a moved file is a new version.
      overlay.set(forward(file), { read })
      if (!this.isOwn(file)) strays.add(forward(file))
    }
    for (const [file, version] of written) {
      if (version) for (const name of this.#hardLinksOf(file)) overlay.set(name, { read: version.read })
      overlay.set(file, version)
    }
    const links = new Map(Array.from(this.links, ([link, target]) => [forward(link), target]))
    for (const [link, target] of linked) {
      if (target === undefined) links.delete(link)
      else links.set(link, target)
    }
    const isEdit = ([file, version]: readonly [string, Version | undefined]): boolean =>
      version !== undefined && isPlainSource(file) && this.files.has(file) && this.isOwn(file)
    const keepsShape = renames.length + linked.size === 0 && [...written].every(isEdit)
    return new Project(this.disk, this, { overlay, strays, links, shape: keepsShape ? this.shape : undefined })
  }

  #hardLinksOf(file: string): Array<string> {
    const inode = this.disk.files.get(file)?.inode
    return inode === undefined ? [] : [...this.disk.files].flatMap(([name, one]) => (one.inode === inode ? name : []))
  }

  /** The project with other texts in some files. */
  withTexts(texts: Iterable<readonly [string, string]>): Project {
    return this.with({ written: new Map(Array.from(texts, ([file, text]) => [file, versionOf(text)])) })
  }

  /** `file` without the symbolic links on the way to it. */
  realPath(file: string): string {
    const { links } = this
    let path = file
    for (let depth = 0; links.size > 0 && depth < MAX_LINK_DEPTH; depth++) {
      const link = [path, ...parentsOf(path)].findLast((one) => links.has(one))
      if (link === undefined) break
      const target = links.get(link) ?? ""
      const place = isAbsolute(target) ? relativePath(this.absolute(""), target) : join(parentOf(link), target)
      path = join(join("", place), path.slice(link.length))
    }
    return path
  }

  /** The other paths at which a symbolic link shows `file`. */
  linkedPaths(file: string): Array<string> {
    this.#realLinks ??= Array.from(this.links.keys(), (link) => [link, this.realPath(link)])
    return this.#realLinks.flatMap(([link, target]) =>
      isWithin(target, file) && !isWithin(target, link) ? link + file.slice(target.length) : []
    )
  }

  /** The paths at which links show files here, where in `other` they lead elsewhere or nowhere. */
  shownUnlike(other: Project): Array<string> {
    const links = [...this.links.keys()].filter((link) => this.realPath(link) !== other.realPath(link))
    if (links.length === 0) return []
    const shown = [...this.files.keys()].flatMap((file) => this.linkedPaths(file))
    return shown.filter((path) => links.some((link) => isWithin(link, path)))
  }

  /** The absolute path of a file, with "/" between names on every system. */
  absolute(file: string): string {
    if (isAbsolute(file)) return file
    const top = this.top.replaceAll("\\", "/")
    return (/^\/*/.exec(top)?.[0] ?? "") + join(top.replace(/^\/+/, ""), file)
  }

  /** The file at an absolute path. One outside the top keeps that path, and is foreign. */
  fileAt(absolute: string): string {
    const path = absolute.replaceAll("\\", "/")
    const top = this.absolute("").replace(/\/?$/, "/")
    const head = path.slice(0, top.length)
    // Windows programs spell the drive's letter in either case.
    const isInside = head === top || (!top.startsWith("/") && head.toLowerCase() === top.toLowerCase())
    return isInside ? path.slice(top.length) : `${path}/` === top ? "" : path
  }

  /** The file that a batch names `path`. */
  fileOf(path: string): string {
    return join(this.root, path)
  }

  /** What a batch and its reply call `file`. It starts with ".." if the file lies outside the batch's root. */
  pathOf(file: string): string {
    return relativePath(this.root, file).replace(/^\.\//, "")
  }
}
