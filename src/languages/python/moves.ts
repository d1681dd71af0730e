/** What moves of Python modules need: new imports, and a word on what goes wrong although every import is right. */
import * as Effect from "effect/Effect"
import type { Moves, Update } from "../../code/code.ts"
import { isWithin } from "../../code/paths.ts"
import type { Project } from "../../code/project.ts"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { baseName, parentOf, parentsOf, type Rename } from "../../model/plan.ts"
import { mapFiles } from "../tree-sitter.ts"
import { Importer } from "./importer.ts"
import { layoutOf, mappedPackagesOf } from "./layout.ts"
import { existsAt, filesAt, isPython, isStandard, placeOf, type Resolver, resolverOf } from "./resolver.ts"

const nameConflict = (message: string): Problem => ({ code: "NAME_CONFLICT", message, hint: "Choose another name." })

const hiddenBy = (project: Project, file: string, place: string): Problem =>
  nameConflict(
    `${project.pathOf(file)} binds ${baseName(place)} already, so the module and that name would hide each other.`
  )

/** The conflict of a module that arrives at `file` with a name of its package. The package may take that name from it. */
export const conflictOfNew = (before: Project, after: Resolver, file: string): Problem | undefined => {
  const place = placeOf(file)
  if (!isPython(file) || existsAt(before, place)) return undefined
  const rival = after
    .rivalsOf(place)
    .find((one) => !isWithin(place, after.placeBoundBy(one.file, one.binding) ?? placeOf(one.file)))
  return rival && hiddenBy(after.project, rival.file, place)
}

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
  return rival && !conflictOfNew(before.project, after, `${place}.py`)
    ? hiddenBy(project, rival.file, place)
    : undefined
}

/** The project's own roots come first on `sys.path`, also for the imports within the standard library. */
const hiddenStandard = (after: Project, { from, to }: Rename): Problem | undefined => {
  const place = placeOf(to)
  const { ownRoots, version } = layoutOf(after, place)
  const isNew = baseName(place) !== baseName(placeOf(from)) || !ownRoots.includes(parentOf(placeOf(from)))
  if (!isNew || !ownRoots.includes(parentOf(place)) || !isStandard(baseName(place), version)) return undefined
  if (filesAt(after, place).length === 0) return undefined
  const message = `${after.pathOf(to)} hides the standard library's ${baseName(place)}, from other libraries too.`
  return { ...nameConflict(message), severity: "warning" }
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
      conflictAt(moves, before, after, move) ??
      staleMapping(project, move, moves) ??
      twinLeftBy(moves, project, move) ??
      hiddenStandard(project, move)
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
