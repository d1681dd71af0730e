/**
 * Keeps the compiler in step with one project. One snapshot follows the disk from call to call, so that programs are
 * updated and not loaded again. Each state of the project that is asked about is a `View`, laid over that snapshot.
 */
import type { API, Project as Program, Snapshot } from "typescript/async"
import { createFileSystemLayer } from "typescript/fs"
import { changedFiles, type Listing, type Project, sameEntries } from "../../code/project.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import type { Connection } from "../../node/lsp/connection.ts"
import { stampOf } from "../../node/disk.ts"
import { type Configuration, Configurations } from "./configurations.ts"
import { isScript } from "./files.ts"
import { type Layout, Layouts } from "./layouts.ts"
import { startCompiler } from "./process.ts"
import { isSetting } from "./settings.ts"

export type { Program }

/** A check compares two states, and a late one may be waiting while the next batch looks at two more. */
const MAX_VIEWS = 4

const PACKAGE_FOLDER = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+\//

type Layer = ReturnType<typeof createFileSystemLayer>

/** How a project differs from the disk. The compiler follows no link of the disk into a layer, so each path is given. */
const layerOf = (project: Project, more: ReadonlyMap<string, string> = new Map()): Layer => {
  const files: Array<readonly [string, string]> = []
  const { origin } = project
  const removedPaths = [...origin.links.keys()]
    .filter((link) => !project.links.has(link) || project.realPath(link) !== origin.realPath(link))
    .map((link) => project.absolute(link))
  const relinked = project.shownUnlike(origin).map((path) => project.realPath(path))
  for (const file of new Set([...project.overlay.keys(), ...relinked])) {
    const version = project.files.get(file)
    const text = version && (isScript(file) || file.endsWith(".json") ? (version.read() ?? "") : "")
    for (const path of [file, ...project.linkedPaths(file)].map((one) => project.absolute(one))) {
      if (text === undefined) removedPaths.push(path)
      else if (!more.has(path)) files.push([path, text])
    }
  }
  return createFileSystemLayer([...files, ...more], { removedPaths })
}

const knownNames = new WeakMap<Program, ReadonlySet<string>>()

/** The absolute paths of all the files in a program. */
export const namesIn = async (program: Program): Promise<ReadonlySet<string>> => {
  const names = knownNames.get(program) ?? new Set(await program.program.getSourceFileNames())
  knownNames.set(program, names)
  return names
}

/** The snapshot that follows the disk. */
class Disk {
  /** It is replaced whenever a file beyond the listing may have changed. */
  surroundings: symbol = Symbol()
  readonly #api: API
  #snapshot: Snapshot | undefined
  #listing: Listing | undefined
  /** The configurations as the compiler has been shown them. */
  readonly #shown = new Map<string, string>()
  /** The stamps of what programs have read beyond the listing: installed packages, and files above the top. */
  readonly #stamps = new Map<string, string>()
  #looked: { readonly project: Project; readonly stale: ReadonlyArray<string> } | undefined

  constructor(api: API) {
    this.#api = api
  }

  async #update(changes: Parameters<Snapshot["update"]>[0]): Promise<Snapshot> {
    const earlier = this.#snapshot
    this.#snapshot = await (earlier ? earlier.update(changes) : this.#api.createSnapshot(changes))
    await earlier?.dispose()
    return this.#snapshot
  }

  /** Those of the files that programs have read beyond the listing which had changed when `project` was first seen. */
  staleFor(project: Project): ReadonlyArray<string> {
    if (project !== this.#looked?.project) {
      const stale = [...this.#stamps].flatMap(([path, stamp]) => (stampOf(path) === stamp ? [] : path))
      this.#looked = { project, stale }
    }
    return this.#looked.stale
  }

  async #catchUp(project: Project): Promise<void> {
    const { disk } = project
    const earlier = this.#listing ?? disk
    this.#listing = disk
    const changed = changedFiles(earlier.files, disk.files)
    const stale = this.staleFor(project)
    this.#looked = { project, stale: [] }
    const isRearranged =
      !sameEntries(earlier.installed, disk.installed) ||
      !sameEntries(earlier.links, disk.links) ||
      changed.some((file) => baseName(file) === "package.json" || isSetting(project, file)) ||
      stale.some((path) => !isScript(path))
    if (isRearranged || stale.length > 0) this.surroundings = Symbol()
    if (isRearranged) {
      await this.#snapshot?.dispose()
      this.#snapshot = undefined
      this.#shown.clear()
      this.#stamps.clear()
    }
    if (this.#snapshot === undefined || changed.length + stale.length === 0) return
    for (const path of stale) this.#stamps.set(path, stampOf(path))
    const pathsOf = (wanted: (file: string) => boolean): Array<string> =>
      changed.filter(wanted).flatMap((file) => [file, ...project.linkedPaths(file)].map((one) => project.absolute(one)))
    await this.#update({
      fileNotifications: {
        changed: [...stale, ...pathsOf((file) => earlier.files.has(file) && disk.files.has(file))],
        created: pathsOf((file) => !earlier.files.has(file)),
        deleted: pathsOf((file) => !disk.files.has(file))
      }
    })
  }

  /** A snapshot in which the program of `path` is current. */
  async load(project: Project, path: string, texts: ReadonlyMap<string, string>): Promise<Snapshot> {
    await this.#catchUp(project)
    const unseen = [...texts].filter(([name, text]) => this.#shown.get(name) !== text)
    for (const [name, text] of unseen) this.#shown.set(name, text)
    const known = this.#snapshot?.getConfiguredProject(path)
    if (this.#snapshot && known && !known.dirty && unseen.length === 0) return this.#snapshot
    const snapshot = await this.#update({
      ...(known ? { ensurePrograms: [known.id] } : { openProjects: [path] }),
      ...(unseen.length > 0 && { fileSystem: createFileSystemLayer(unseen) })
    })
    const loaded = snapshot.getConfiguredProject(path)
    const read = loaded ? await Promise.all([namesIn(loaded), loaded.program.getConfigFileNames()]) : []
    for (const name of read.flatMap((names) => [...names])) {
      if (this.#stamps.has(name) || project.disk.files.has(project.realPath(project.fileAt(name))) || texts.has(name))
        continue
      const manifest = PACKAGE_FOLDER.exec(name)?.[0].concat("package.json")
      for (const each of [name, parentOf(name), manifest ?? name]) {
        if (!this.#stamps.has(each)) this.#stamps.set(each, stampOf(each))
      }
    }
    return snapshot
  }
}

/** What the compiler sees of one state of the project. It stays the same whatever happens to the disk afterwards. */
export class View {
  readonly api: API
  readonly project: Project
  readonly configurations: Configurations
  readonly layout: Layout
  readonly #disk: Disk
  readonly #onDisk: Configurations
  readonly #programs = new Map<string, Program | undefined>()
  readonly #leases: Array<{ readonly dispose: () => Promise<void> }> = []
  #files: Promise<Snapshot> | undefined

  constructor(api: API, disk: Disk, project: Project, layout: Layout, onDisk: Configurations) {
    this.layout = layout
    this.api = api
    this.project = project
    this.#disk = disk
    this.#onDisk = onDisk
    // The compiler parses a configuration that is not on disk only as part of loading its program.
    const parseInView = async (path: string) => {
      const snapshot = this.keep(await (await this.files()).update({ openProjects: [path] }))
      return snapshot.getConfiguredProject(path)?.parsedCommandLine
    }
    this.configurations = layout.onDisk === onDisk ? onDisk : (layout.offDisk ?? onDisk.of(project, parseInView))
    // Other settings are parsed in this view, which ends before its layout does.
    if (this.configurations.hasSettingsOf(onDisk)) layout.offDisk = this.configurations
  }

  get surroundings(): symbol {
    return this.#disk.surroundings
  }

  /** Gives a handle back to the compiler when this view ends. */
  keep<A extends { readonly dispose: () => Promise<void> }>(lease: A): A {
    this.#leases.push(lease)
    return lease
  }

  /** A snapshot of the files alone, in which imports are resolved. */
  files(): Promise<Snapshot> {
    return (this.#files ??= this.api
      .createSnapshot({ fileSystem: layerOf(this.project) })
      .then((snapshot) => this.keep(snapshot)))
  }

  /** Nothing if the configuration cannot be loaded. Programs must be asked for one at a time. */
  async program(configuration: Configuration): Promise<Program | undefined> {
    const { project } = this
    const { path } = configuration
    if (this.#programs.has(path)) return this.#programs.get(path)
    const own = await this.#onDisk.counterpartOf(configuration)
    const onDisk = own ? await this.#onDisk.textsOf(own) : new Map<string, string>()
    const base = own ? await this.#disk.load(project.origin, path, onDisk) : await this.files()
    const texts = await this.configurations.textsOf(configuration)
    const known = base.getConfiguredProject(path)
    const snapshot = await base.update({
      ...(known ? { ensurePrograms: [known.id] } : { openProjects: [path] }),
      ...(project !== project.origin && { fileSystem: layerOf(project, texts) })
    })
    const program = this.keep(snapshot).getConfiguredProject(path)
    const names = known && !known.dirty && project === project.origin && knownNames.get(known)
    if (program && names) knownNames.set(program, names)
    this.#programs.set(path, program)
    return program
  }

  async dispose(): Promise<void> {
    await Promise.all(this.#leases.map((lease) => lease.dispose()))
  }
}

export class Compiler {
  readonly connection: Connection
  readonly #api: API
  readonly #disk: Disk
  readonly #views = new Map<Project, View>()
  readonly #layouts = new Layouts()
  #last: Promise<unknown> = Promise.resolve()

  constructor(top: string, deadlineMs: number) {
    const { connection, api } = startCompiler(top, deadlineMs)
    this.connection = connection
    this.#api = api
    this.#disk = new Disk(api)
  }

  #newView(project: Project): View {
    const { origin } = project
    if (this.#disk.staleFor(origin).some((path) => !isScript(path))) this.#layouts.clear()
    const onDisk = (this.#layouts.ofDisk(origin).onDisk ??= new Configurations(this.#api, origin))
    return new View(this.#api, this.#disk, project, this.#layouts.of(project), onDisk)
  }

  #viewOf = (project: Project): View => {
    const view = this.#views.get(project) ?? this.#newView(project)
    this.#views.delete(project)
    this.#views.set(project, view)
    return view
  }

  /** Work whose caller has given up still runs to its end, so each waits for the last. */
  run<A>(work: (viewOf: (project: Project) => View) => Promise<A>): Promise<A> {
    const result = this.#last.then(() => work(this.#viewOf))
    const forgetOldest = async (): Promise<void> => {
      for (const [project, view] of [...this.#views].slice(0, -MAX_VIEWS)) {
        this.#views.delete(project)
        await view.dispose()
      }
    }
    // A failure to dispose is not reported, since the next question fails for the same reason.
    this.#last = result.then(forgetOldest, forgetOldest).catch(() => {})
    return result
  }
}
