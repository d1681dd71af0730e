/** What moves of Python modules need: new imports, and a word on what goes wrong although every import is right. */
import * as Effect from "effect/Effect"
import type { Moves, Update } from "../../code/code.ts"
import { isWithin } from "../../code/paths.ts"
import type { Project } from "../../code/project.ts"
import { mapFiles } from "../../model/concurrency.ts"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { baseName, parentOf, parentsOf, type Rename } from "../../model/plan.ts"
import { someOf } from "../../text/display/clip.ts"
import { Importer } from "./importer.ts"
import { isInPackage, layoutOf, mappedPackagesOf } from "./layout.ts"
import {
  existsAt,
  filesAt,
  isPython,
  isStandard,
  placeOf,
  type Resolver,
  resolverOf,
  standardNamesAt
} from "./resolver.ts"

const nameConflict = (message: string): Problem => ({ code: "NAME_CONFLICT", message, hint: "Choose another name." })

const hiddenBy = (project: Project, file: string, place: string): Problem =>
  nameConflict(
    `${project.pathOf(file)} binds ${baseName(place)} already, so the module and that name would hide each other.`
  )

/** The conflict of a module that arrives at `file` with a name of its package. The package may take that name from it. */
const conflictInPackage = (before: Project, after: Resolver, file: string): Problem | undefined => {
  const place = placeOf(file)
  if (!isPython(file) || existsAt(before, place)) return undefined
  const rival = after
    .rivalsOf(place)
    .find((one) => !isWithin(place, after.placeBoundBy(one.file, one.binding) ?? placeOf(one.file)))
  return rival && hiddenBy(after.project, rival.file, place)
}

/** The project's own roots, and the folder of a script that is run, come first on `sys.path`. */
const hiddenLibrary = (before: Resolver, { project }: Resolver, file: string): Problem | undefined => {
  const place = placeOf(file)
  const [name, folder] = [baseName(place), parentOf(place)]
  if (!before.isLibrary(place, name) || filesAt(before.project, place).length > 0 || isInPackage(project, folder))
    return undefined
  const { ownRoots, version } = layoutOf(project, place)
  const isRoot = ownRoots.includes(folder)
  const isOwnName = standardNamesAt(project, folder).includes(name)
  if (isStandard(name, version) && !isOwnName) return undefined
  const takesLibrary = (importer: string): boolean =>
    (isRoot ? layoutOf(project, importer).ownRoots.includes(folder) : parentOf(importer) === folder) &&
    !!before.project.read(importer)?.includes(name) &&
    before.locate(importer, name) === undefined &&
    before
      .syntaxOf(importer)
      .imports.some(({ from, items }) => (from ? [from] : items).some((one) => `${one.name}.`.startsWith(`${name}.`)))
  const importers = [...before.project.files.keys()].filter(
    (one) => isPython(one) && project.files.has(one) && takesLibrary(one)
  )
  if (importers.length === 0 && !(isRoot && isOwnName)) return undefined
  const library = isOwnName ? "the standard library's" : "the installed"
  const others = isRoot ? ", from other libraries too" : ", when a script beside it is run"
  const users =
    importers.length > 0
      ? ` It is imported by ${someOf(
          importers.map((one) => project.pathOf(one)),
          3
        )}.`
      : ""
  return { ...nameConflict(`${project.pathOf(file)} hides ${library} ${name}${others}.${users}`), severity: "warning" }
}

export const conflictOfNew = (before: Resolver, after: Resolver, file: string): Problem | undefined =>
  conflictInPackage(before.project, after, file) ?? hiddenLibrary(before, after, file)

const conflictAt = (moves: Moves, before: Resolver, after: Resolver, { from, to }: Rename): Problem | undefined => {
  const { project } = after
  const [old, place] = [placeOf(from), placeOf(to)]
  const both = [`${place}.py`, `${place}/__init__.py`]
  if (both.every((file) => project.files.has(file)) && !both.every((file) => before.project.files.has(file))) {
    const names = both.map((file) => project.pathOf(file)).join(" and ")
    return nameConflict(`${names} would be one module, and Python finds only the package.`)
  }
  if (!existsAt(project, place) || (moves.backward(place) === place && existsAt(before.project, place)))
    return undefined
  // The package may import the module under that name already, or have hidden it before as well.
  const wasHidden = baseName(old) === baseName(place) && moves.forward(parentOf(old)) === parentOf(place)
  const rival = (wasHidden ? [] : after.rivalsOf(place)).find(
    ({ file, binding }) => before.placeBoundBy(moves.backward(file), binding) !== old
  )
  // A guard reports the conflicts that any new module would have.
  return rival && !conflictInPackage(before.project, after, `${place}.py`)
    ? hiddenBy(project, rival.file, place)
    : undefined
}

/** A module and its stub are imported by one name. */
const twinLeftBy = ({ forward }: Moves, after: Project, { from, to }: Rename): Problem | undefined => {
  const twin = from.endsWith(".py") ? `${from}i` : from.replace(/\.pyi$/, ".py")
  if (twin === from || forward(twin) !== twin || !after.files.has(twin) || placeOf(from) === placeOf(to))
    return undefined
  const message = `${after.pathOf(twin)} stays behind, so the module and its types are apart.`
  return { code: "LEFTOVERS", severity: "warning", message, hint: "Move it too." }
}

/** A star imports the modules that a package lists in `__all__`, and fails if one is gone. */
const listingsOf = (moves: Moves, after: Resolver, move: Rename): Array<Update> => {
  const place = placeOf(move.from)
  const file = after.fileAt(moves.forward(parentOf(place)))
  if (file === undefined || !existsAt(moves.before, place) || existsAt(after.project, place)) return []
  const { all, module } = after.syntaxOf(file)
  const listed = all?.names.find(({ name }) => name === baseName(place) && !module.bindings.has(name))
  if (listed === undefined) return []
  const message = `__all__ still lists ${listed.name}, which is no module of this package any more.`
  const problem: Problem = { code: "LEFTOVERS", severity: "warning", message, hint: "Change or remove that entry." }
  return [{ move, file, start: listed.start, problem }]
}

/** Python imports from a folder without `__init__.py`, but packaging tools may leave it out of a release. */
const foldersWithoutInit = (
  { before, backward }: Moves,
  after: Project,
  move: Rename,
  files: ReadonlyArray<string>
): Array<string> => {
  const isPackage = (project: Project, folder: string): boolean => project.files.has(`${folder}/__init__.py`)
  return files
    .filter((file) => isWithin(move.to, file) && isPackage(before, parentOf(backward(file))))
    .flatMap((file) => [...parentsOf(file)])
    .filter((folder) => !before.folders.has(folder) && !isPackage(after, folder))
    .filter((folder) => [...parentsOf(folder)].some((above) => isPackage(after, above)))
}

/** The build gives a mapped package its name, so its imports stay and its settings must follow. */
const staleMapping = (after: Project, { from }: Rename, { before }: Moves): Problem | undefined => {
  const stale = mappedPackagesOf(after).find(
    ({ folder }) => isWithin(from, folder) && before.folders.has(folder) && !after.folders.has(folder)
  )
  return (
    stale &&
    invalidArgument(
      `The build takes the package ${stale.name} from ${after.pathOf(stale.folder)}.`,
      "Change its package-dir in the same batch."
    )
  )
}

/** Whether `holders`, as they were, may take a name from `file`: by an import, a star, an attribute or a dotted string. */
const isTakenFrom = (before: Resolver, holders: ReadonlyArray<string>, file: string, name: string): boolean =>
  (before.syntaxOf(file).all?.names.some((one) => one.name === name) ?? false) ||
  holders.some((holder) => {
    if (before.project.read(holder)?.includes(`${baseName(placeOf(file))}.${name}`)) return true
    if (!isPython(holder)) return false
    const { imports, reads } = before.syntaxOf(holder)
    const isFree = (): boolean => reads.some((read) => read.name === name && read.bindings.length === 0)
    const isFile = (module: string): boolean => before.locate(holder, module)?.place === placeOf(file)
    return (
      imports.some(
        ({ from, items }) =>
          from && items.some((item) => item.name === name || (item.name === "*" && isFree())) && isFile(from.name)
      ) ||
      reads.some(
        ({ attributes, bindings: [binding] }) =>
          attributes[0]?.name === name && binding && before.placeBoundBy(holder, binding) === placeOf(file)
      )
    )
  })

export const followMoves = Effect.fnUntraced(function* (project: Project, moves: Moves, files: ReadonlyArray<string>) {
  const own = moves.moves.filter(({ from, to }) => isPython(from) || isPython(to) || existsAt(moves.before, from))
  if (own.length === 0) return []
  const before = yield* resolverOf(moves.before)
  const after = yield* resolverOf(project)
  const holders = yield* moves.before.holding(own.map(({ from }) => baseName(placeOf(from))))
  const edits = yield* mapFiles(files, (file) =>
    new Importer(moves, before, after, file, (name) =>
      isTakenFrom(before, holders, moves.backward(file), name)
    ).updates()
  )
  const problems = own.flatMap((move): Array<Update> => {
    const problem =
      conflictAt(moves, before, after, move) ?? staleMapping(project, move, moves) ?? twinLeftBy(moves, project, move)
    return problem ? [{ move, file: move.to, problem }] : listingsOf(moves, after, move)
  })
  const bare = new Map(
    own.flatMap((move) => foldersWithoutInit(moves, project, move, files).map((folder) => [folder, move]))
  )
  const notes = [...bare].map(([file, move]) => ({
    move,
    file,
    note: "has no __init__.py, unlike the package that holds it"
  }))
  return [...edits.flat(), ...problems, ...notes]
})
