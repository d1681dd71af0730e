/**
 * From a Python module's name to its place, and back. A module's place is its path without `.py` or `/__init__.py`, so
 * a module that becomes a package stays where it is.
 */
import { baseName, parentOf } from "../../model/plan.ts"
import { foldersAbove, isPython, isWithin, join } from "./paths.ts"
import type { Snapshot } from "./snapshot.ts"

const ENDINGS = ["/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyw"]
const PROJECT_FILES = new Set(["pyproject.toml", "setup.py", "setup.cfg"])

/** Packages in such folders are often stand-ins that bear the name of a library. */
const SAMPLE_FOLDER = /(?:^|\/)_*(?:test|fixture|example|sample|vendor|third|doc|stub|typeshed)[^/]*(?:\/|$)/

export const placeOf = (file: string): string => file.replace(/(?:(?:^|\/)__init__)?\.py[iw]?$/, "")

export const isPackageFile = (file: string): boolean => /(?:^|\/)__init__\.pyi?$/.test(file)

export interface Located {
  readonly place: string
  /** The folder on `sys.path` that an absolute name starts in. */
  readonly root: string
}

export class PythonModules {
  /** The root, and the folders of projects with their `src`. The deepest are first. */
  readonly projectRoots: ReadonlyArray<string>
  /** Other folders that hold a package. They may be on `sys.path`, so they are tried last. */
  readonly likelyRoots: ReadonlyArray<string>
  readonly #snapshot: Snapshot
  readonly #roots = new Map<string, ReadonlyArray<string>>()

  /** A move puts no folder on `sys.path`, so the likely roots of after a batch are given from before it. */
  constructor(snapshot: Snapshot, likelyRoots?: ReadonlyArray<string>) {
    this.#snapshot = snapshot
    const files = [...snapshot.files]
    const projects = files.filter((file) => PROJECT_FILES.has(baseName(file))).map(parentOf)
    this.projectRoots = [...new Set(["", ...projects].flatMap((folder) => [folder, join(folder, "src")]))]
      .filter((folder) => folder === "" || (snapshot.folders.has(folder) && !this.isInPackage(folder)))
      .sort((a, b) => b.length - a.length)
    this.likelyRoots =
      likelyRoots ??
      [...new Set(files.filter(isPackageFile).map((file) => parentOf(parentOf(file))))].filter(
        (folder) => !this.isInPackage(folder) && !SAMPLE_FOLDER.test(folder)
      )
  }

  fileOf(place: string): string | undefined {
    return ENDINGS.map((ending) => join("", place + ending)).find((file) => this.#snapshot.files.has(file))
  }

  /** Whether there is a module at `place`, or a folder of modules that needs no `__init__.py`. */
  exists(place: string): boolean {
    if (this.fileOf(place) !== undefined) return true
    if (!this.#snapshot.folders.has(place)) return false
    return [...this.#snapshot.files].some((file) => isPython(file) && isWithin(place, file))
  }

  /** Whether a folder is a package with an `__init__.py`, or lies in one. The root does not count. */
  isInPackage(folder: string): boolean {
    return [folder, ...foldersAbove(folder)].some((above) => above !== "" && isPackageFile(this.fileOf(above) ?? ""))
  }

  /** Where an absolute name in `importer` may start, the nearest first. */
  rootsOf(importer: string): ReadonlyArray<string> {
    const known = this.#roots.get(parentOf(importer))
    if (known) return known
    const own = foldersAbove(importer)
      .filter((folder) => !this.isInPackage(folder))
      .flatMap((folder) => [folder, ...this.projectRoots.filter((root) => root === join(folder, "src"))])
    const others = this.projectRoots.filter((root) => !SAMPLE_FOLDER.test(root))
    const roots = [...new Set([...own, ...others, ...this.likelyRoots])]
    this.#roots.set(parentOf(importer), roots)
    return roots
  }

  /**
   * Where a dotted name leads, which may start with dots. The name may go on past a module, to an attribute or to a
   * module that is compiled or generated. Nothing for a name from outside the project.
   */
  locate(importer: string, name: string): Located | undefined {
    const dots = /^\.*/.exec(name)?.[0].length ?? 0
    const parts = name.slice(dots).split(".")
    if (dots > 0) {
      const base = join(parentOf(importer), "../".repeat(dots - 1))
      const place = join(base, parts.join("/"))
      return { place, root: this.rootsOf(importer).find((root) => isWithin(root, parentOf(base))) ?? "" }
    }
    const startsIn = (root: string): boolean =>
      parts.some((_, at) => {
        const file = this.fileOf(join(root, parts.slice(0, at + 1).join("/")))
        // A script with the name of a library means that library, and only a package has modules below it.
        return file !== undefined && (at > 0 || file !== importer || isPackageFile(file))
      })
    const root = this.rootsOf(importer).find(startsIn)
    return root === undefined ? undefined : { place: join(root, parts.join("/")), root }
  }
}
