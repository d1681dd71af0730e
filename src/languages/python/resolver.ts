/**
 * From a Python module's name to its place. A place is a module's path without `.py` or `/__init__.py`, so a module
 * that becomes a package stays where it is.
 */
import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import * as Effect from "effect/Effect"
import type { Answer } from "../../code/code.ts"
import { isForeign, isWithin, join } from "../../code/paths.ts"
import { perShape, type Project } from "../../code/project.ts"
import { groupBy } from "../../model/group.ts"
import { baseName, parentOf, parentsOf } from "../../model/plan.ts"
import { entriesOf } from "../../node/disk.ts"
import { isPackageFile, layoutOf, likelyRootsOf, mappedPackagesOf, mayShareRoots, scriptFoldersOf } from "./layout.ts"
import { type Binding, boundName, fullName, pythonSyntax, type Syntax, type SyntaxOf } from "./syntax.ts"

/** The code that runs comes first, and a package hides a module of its name. */
const CODE_ENDINGS = ["/__init__.py", ".py", ".pyw"]
const STUB_ENDINGS = ["/__init__.pyi", ".pyi"]

/** These are built into every interpreter, so no file can hide them. */
const BUILT_IN = /^(?:sys|builtins|time|errno|itertools|gc|marshal|atexit|os|abc|io|codecs|site|stat)$/

export const isPython = (file: string): boolean => /\.py[iw]?$/.test(file)

export const placeOf = (file: string): string => file.replace(/(?:(?:^|\/)__init__)?\.py[iw]?$/, "")

export const leadingDots = (name: string): number => name.search(/[^.]|$/)

let standardModules: ReadonlyMap<string, readonly [number, number]> | undefined

/** Whether a version of Python, or else any, has a module of this name, by the list that Pyright ships. */
export const isStandard = (name: string, version: string | undefined): boolean => {
  const list = (): string => createRequire(import.meta.url).resolve("pyright/dist/typeshed-fallback/stdlib/VERSIONS")
  standardModules ??= new Map(
    Array.from(
      readFileSync(list(), "utf8").matchAll(/^(\w+): 3\.(\d+)-(?:3\.(\d+))?/gm),
      ([, module = "", first, last]) => [module, [Number(first), Number(last ?? Infinity)]]
    )
  )
  const range = standardModules.get(name)
  const minor = Number(version?.split(".")[1])
  return range !== undefined && !(minor < range[0] || minor > range[1])
}

let builtIns: ReadonlySet<string> | undefined

/** Whether every module has a name, by the stub that Pyright ships. */
export const isBuiltIn = (name: string): boolean => {
  const stub = (): string =>
    createRequire(import.meta.url).resolve("pyright/dist/typeshed-fallback/stdlib/builtins.pyi")
  builtIns ??= new Set(
    readFileSync(stub(), "utf8").match(/(?<=^def |^class |^    class )[a-zA-Z]\w*|^[a-zA-Z]\w*(?=: | = )/gm)
  )
  return builtIns.has(name) || /^__\w+__$/.test(name)
}

const installedIn = perShape(
  (project, packages): ReadonlySet<string> =>
    new Set(entriesOf(project.absolute(packages)).map(({ name }) => boundName({ name })))
)

const foldersWithModules = perShape((project): ReadonlySet<string> => {
  const folders = new Set([...project.files.keys()].filter(isPython).map(parentOf))
  return new Set([...folders].flatMap((folder) => [folder, ...parentsOf(folder)]))
})

/** The real paths of the module at `place`: its code, and then its stub. */
export const filesAt = perShape((project, place): ReadonlyArray<string> =>
  [CODE_ENDINGS, STUB_ENDINGS].flatMap(
    (endings) =>
      endings
        .map((ending) => project.realPath(place === "" ? join("", ending) : place + ending))
        .find((file) => project.files.has(file)) ?? []
  )
)

/** Whether there is a module at `place`, or a folder of modules, which needs no `__init__.py`. */
export const existsAt = (project: Project, place: string): boolean =>
  filesAt(project, place).length > 0 || foldersWithModules(project).has(project.realPath(place))

const standardPlaces = perShape((project) => {
  const places = [...project.files.keys()].filter(isPython).map(placeOf)
  const named = places.filter((place) => isStandard(baseName(place), undefined) && !BUILT_IN.test(baseName(place)))
  return groupBy([...new Set(named)], parentOf)
})

/** The names of the modules in a folder that would hide one of the standard library's, were the folder on `sys.path`. */
export const standardNamesAt = (project: Project, folder: string): Array<string> =>
  standardPlaces(project).get(folder)?.map(baseName) ?? []

const rootsIn = perShape((project, folder): ReadonlyArray<string> => {
  const file = join(folder, "file")
  const layout = layoutOf(project, file)
  const scripts = scriptFoldersOf(project, file)
  const nearer = scripts.filter((root) => root !== layout.folder && isWithin(layout.folder, root))
  const likely = likelyRootsOf(project).filter((root) => mayShareRoots(project, root, folder))
  return [...new Set([...nearer, ...layout.roots, ...scripts, ...likely])].filter((root) => !isForeign(root))
})

/** Where an absolute name in `importer` may start, in the order in which they are tried. */
export const rootsOf = (project: Project, importer: string): ReadonlyArray<string> =>
  rootsIn(project, parentOf(importer))

export interface Located {
  /** A real path. Nothing need be there, since a name may go on to an attribute, or to a module that is built. */
  readonly place: string
  /** The folder on `sys.path` that the name starts in. */
  readonly root: string
}

/** The questions about one state of a project that may take a look into its files. */
export class Resolver {
  readonly project: Project
  readonly #syntaxOf: SyntaxOf

  constructor(project: Project, syntaxOf: SyntaxOf) {
    this.project = project
    this.#syntaxOf = syntaxOf
  }

  syntaxOf(file: string): Syntax {
    return this.#syntaxOf(this.project, file)
  }

  fileAt(place: string): string | undefined {
    return filesAt(this.project, place)[0]
  }

  /** Whether the standard library or the virtual environment has something of this name. */
  isLibrary(importer: string, name: string): boolean {
    const { sitePackages, version } = layoutOf(this.project, importer)
    return isStandard(name, version) || sitePackages.some((packages) => installedIn(this.project, packages).has(name))
  }

  /**
   * A folder without `__init__.py` holds either scripts, whose siblings hide a library, or a namespace package, whose
   * modules do not. The importer shows which, by treating the folder as no package and taking what the sibling defines.
   */
  #meansSibling(importer: string, root: string, name: string): boolean {
    if (!isWithin(root, importer)) return false
    const { imports, reads } = this.syntaxOf(importer)
    const asPackage = (module: string): boolean => module.startsWith(".") || module.split(".").includes(baseName(root))
    const names = imports.flatMap(({ from, items }) => items.map((item) => fullName(from?.name, item.name)))
    if (names.some((one) => asPackage(one.slice(0, one.lastIndexOf(".") + 1)))) return false
    const members = reads
      .filter(({ bindings }) =>
        bindings.some(({ imported }) => !imported?.statement.from && imported?.item.name === name)
      )
      .flatMap(({ attributes }) => attributes[0]?.name ?? [])
    const taken = [...names.flatMap((one) => (one.startsWith(`${name}.`) && one.split(".")[1]) || []), ...members]
    const place = join(root, name)
    const { bindings } = this.syntaxOf(this.fileAt(place) ?? "").module
    const isDefined = (member: string): boolean =>
      bindings.get(member)?.some(({ kind }) => kind !== "import") ?? existsAt(this.project, join(place, member))
    return taken.some(isDefined) && taken.every((member) => bindings.has(member) || isDefined(member))
  }

  #rootOf(importer: string, parts: ReadonlyArray<string>): string | undefined {
    const { project } = this
    const [first = ""] = parts
    if (BUILT_IN.test(first)) return undefined
    const roots = rootsOf(project, importer)
    const { roots: declared, ownRoots, sitePackages, version } = layoutOf(project, importer)
    const isLibrary = this.isLibrary(importer, first)
    const regular = roots.find((root) => {
      const file = this.fileAt(join(root, first))
      // A script that imports its own name means the library.
      if (file === undefined || (file === importer && !isPackageFile(file))) return false
      // What is installed under the name of another project's package is a copy of it.
      const isOriginal = declared.includes(root) && isPackageFile(file) && !isStandard(first, version)
      return !isLibrary || isOriginal || ownRoots.includes(root) || this.#meansSibling(importer, root, first)
    })
    // A package in a folder that nothing puts on `sys.path` yields to a namespace package.
    const isSure = (root: string): boolean =>
      declared.includes(root) || isWithin(root, importer) || baseName(root) === "src"
    if ((regular !== undefined && (isLibrary || isSure(regular))) || isStandard(first, version)) return regular

    // A namespace package may be spread over several roots, and yields to any regular one.
    const installed = isLibrary
      ? sitePackages.flatMap((packages) => CODE_ENDINGS.map((end) => `${packages}/${first}${end}`))
      : []
    if (installed.some((file) => project.read(file) !== undefined)) return undefined
    const portions = roots.filter((root) => !this.fileAt(join(root, first)) && existsAt(project, join(root, first)))
    const holdsModule = (root: string): boolean =>
      parts.some((_, at) => this.fileAt(join(root, parts.slice(0, at + 1).join("/"))))
    return (
      portions.find((root) => holdsModule(root) && (regular === undefined || isSure(root))) ??
      regular ??
      portions.find((root) => !isLibrary && existsAt(project, join(root, parts.join("/"))))
    )
  }

  /** Where a dotted name leads, which may start with dots. Nothing for a name from outside the project. */
  locate(importer: string, name: string): Located | undefined {
    const dots = leadingDots(name)
    const parts = name.slice(dots).split(".")
    const mapped = mappedPackagesOf(this.project).find(
      (one) => `${name}.`.startsWith(`${one.name}.`) && rootsOf(this.project, importer).includes(one.root)
    )
    if (mapped)
      return { place: join(mapped.folder, name.slice(mapped.name.length).replaceAll(".", "/")), root: mapped.root }
    const base = join(parentOf(importer), "../".repeat(Math.max(0, dots - 1)))
    const root =
      dots > 0
        ? (rootsOf(this.project, importer).find((one) => isWithin(one, parentOf(base))) ?? "")
        : this.#rootOf(importer, parts)
    if (root === undefined) return undefined
    return { place: this.project.realPath(join(dots > 0 ? base : root, parts.join("/"))), root }
  }

  /** What a package binds under `name`, itself or by a star, other than the module of that name. */
  rivalsOf(place: string): Array<{ readonly file: string; readonly binding: Binding }> {
    const name = baseName(place)
    const own = this.fileAt(parentOf(place))
    const files = new Set(own !== undefined && isPackageFile(own) ? [own] : [])
    const rivals = []
    for (const file of files) {
      const syntax = this.syntaxOf(file)
      if (file !== own && !isTakenByStar(syntax, name)) continue
      for (const binding of syntax.module.bindings.get(name) ?? []) {
        if (this.placeBoundBy(file, binding) !== place) rivals.push({ file, binding })
      }
      for (const { from, items } of syntax.imports) {
        const starred = from && items[0]?.name === "*" ? this.locate(file, from.name) : undefined
        for (const other of starred ? filesAt(this.project, starred.place) : []) files.add(other)
      }
    }
    return rivals
  }

  /** The place that an import gives a name to. */
  placeBoundBy(file: string, { imported }: Binding): string | undefined {
    if (imported === undefined) return undefined
    const { statement, item } = imported
    const isWhole = statement.from !== undefined || item.alias !== undefined
    return this.locate(file, isWhole ? fullName(statement.from?.name, item.name) : boundName(item))?.place
  }

  /** The place of the module that the module at `place` passes on under `name`, as after `import shop.cart` it does `shop`. */
  modulePassedOn(place: string, name: string, seen: ReadonlyArray<string> = []): string | undefined {
    const file = this.fileAt(place)
    const [binding, other] = file && !seen.includes(file) ? (this.syntaxOf(file).module.bindings.get(name) ?? []) : []
    const bound = file && binding && (!other || other.imported) ? this.placeBoundBy(file, binding) : undefined
    if (file === undefined || bound === undefined || existsAt(this.project, bound)) return bound
    return this.modulePassedOn(parentOf(bound), baseName(bound), [...seen, file])
  }

  /** Whether a name in a package means the module at `place`, as it does not after `from .main import main`. */
  isModule(importer: string, place: string): boolean {
    return existsAt(this.project, place) && (placeOf(importer) === parentOf(place) || this.rivalsOf(place).length === 0)
  }
}

/** Whether `from module import *` takes a name that the module has. */
export const isTakenByStar = ({ all }: Syntax, name: string): boolean =>
  (all?.names.some((listed) => listed.name === name) ?? false) || ((all?.isComputed ?? true) && !name.startsWith("_"))

export const resolverOf = (project: Project): Answer<Resolver> =>
  Effect.map(pythonSyntax, (syntaxOf) => new Resolver(project, syntaxOf))
