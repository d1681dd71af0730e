/** Rewrites the imports of Python files, and the dotted names that go through them. */
import * as Effect from "effect/Effect"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { baseName, parentOf, parentsOf } from "../../model/plan.ts"
import { Lines } from "../../text/lines.ts"
import type { Move, Moves, Update } from "./moves.ts"
import { isWithin, join, routeBetween } from "./paths.ts"
import {
  boundName,
  fullName,
  type ImportedName,
  type PythonImport,
  type PythonSource,
  readPythonImports
} from "./python-imports.ts"
import { type Located, placeOf } from "./python-modules.ts"
import { type Binding, type Names, readPythonNames, type Use } from "./python-names.ts"
import { isIdentifier, Naming } from "./python-naming.ts"
import { editStatement, type Wanted } from "./python-statements.ts"
import { readSources, type Source } from "./snapshot.ts"

/** What becomes of one imported item. */
interface Item {
  readonly statement: PythonImport
  readonly old: ImportedName
  wanted: Wanted
  move?: Move | undefined
  /** The module that its name stands for, if it is one of the project. */
  bound?: Located | undefined
}

const isPlain = ({ statement, wanted }: Item): boolean => statement.from === undefined && wanted.alias === undefined

class FileUpdater {
  readonly source: PythonSource
  readonly #moves: Moves
  readonly #naming: Naming
  readonly #shadowed: ReadonlySet<string>
  readonly #items: ReadonlyArray<Item>
  /** Plain imports that uses need beside those of a statement. */
  readonly #added = new Map<PythonImport, { readonly move: Move; readonly names: Set<string> }>()
  readonly #updates: Array<Update> = []

  constructor(moves: Moves, source: PythonSource, shadowed: ReadonlySet<string>) {
    this.source = source
    this.#moves = moves
    this.#naming = new Naming(moves, source.path)
    this.#shadowed = shadowed
    this.#items = source.imports.flatMap((statement) => statement.names.map((old) => this.#itemOf(statement, old)))
  }

  #refuse(move: Move, start: number, why: string, remedy: string): void {
    const problem = invalidArgument(why, `${remedy}, or move without update_imports.`)
    this.#updates.push({ move, path: this.source.path, start, problem })
  }

  #refuseName(move: Move, start: number, place: string): void {
    const why = `No import here can name ${place}`
    if (place.split("/").every(isIdentifier)) {
      this.#refuse(move, start, `${why}, since another module has its name.`, "Choose another name")
    } else this.#refuse(move, start, `${why}.`, "Choose a path whose names are Python identifiers")
  }

  /** A script finds its siblings unaided, but other folders only if something puts them on `sys.path`. */
  #warnOfNewRoot(move: Move, start: number, old: Located, name: string): void {
    const { python, backward } = this.#moves
    const { path } = this.source
    const root = python.after.locate(path, name)?.root
    const wasSibling = old.root === parentOf(backward(path)) && !python.before.projectRoots.includes(old.root)
    if (!wasSibling || root === undefined || root === parentOf(path)) return
    const problem: Problem = {
      code: "NOT_CHECKED",
      severity: "warning",
      message: `This import was found beside the file. It now needs ${root || "the root"} on sys.path.`,
      hint: "If the file is run as a script, use python -m or set PYTHONPATH."
    }
    this.#updates.push({ move, path, start, problem })
  }

  /** A module that arrives hides any other of its name. The import may also have been waiting for it, so this is no error. */
  #warnOfCapture({ start, end }: PythonImport, place: string): void {
    const { python, backward, moveOf, isTyped } = this.#moves
    const { path, text } = this.source
    const [file] = [place, ...parentsOf(place)].flatMap((one) => python.after.fileOf(one) ?? [])
    const move = file === undefined ? undefined : moveOf(backward(file))
    if (move === undefined || isTyped(path, text.slice(start, end))) return
    const problem: Problem = {
      code: "NAME_CONFLICT",
      severity: "warning",
      message: `This import did not mean the moved module, but now finds ${file}.`,
      hint: "If it means a library or another module, choose another name."
    }
    this.#updates.push({ move, path, start, problem })
  }

  /** Whether a name in a package means the module, and not something that the package's `__init__.py` calls so. */
  #isModule(place: string): boolean {
    const isOwn = placeOf(this.#moves.backward(this.source.path)) === parentOf(place)
    return this.#moves.python.before.exists(place) && (isOwn || !this.#shadowed.has(place))
  }

  #itemOf(statement: PythonImport, old: ImportedName): Item {
    const { from } = statement
    const { path, text } = this.source
    const { python, isTyped } = this.#moves
    const naming = this.#naming
    const item: Item = {
      statement,
      old,
      wanted: { module: from?.name ?? "", name: old.name, alias: old.alias, item: old }
    }
    const name = fullName(statement, old)
    const located = naming.locate(name)
    const now = python.after.locate(path, name)?.place
    if (now !== undefined && now !== located?.place && !(located && naming.causeOf(located.place))) {
      this.#warnOfCapture(statement, now)
    }
    if (located === undefined) return item
    const isModule = from === undefined || this.#isModule(located.place)
    const worksAfter = now !== undefined && python.after.exists(isModule ? now : parentOf(now))
    if (worksAfter && isTyped(path, text.slice(statement.start, from?.end ?? statement.end))) return item

    if (isModule) item.bound = isPlain(item) ? { ...located, place: join(located.root, boundName(old)) } : located
    const module = isModule ? located.place : parentOf(located.place)
    const move = naming.causeOf(module)
    if (move === undefined) return item
    const to = isModule ? naming.placeAfter(module) : join(naming.placeAfter(module), old.name)
    const isRelative = name.startsWith(".")
    const relative = isRelative ? naming.relative(parentOf(to), name) : undefined
    if (now === to && (!isRelative || relative !== undefined)) return item

    const absolute = relative === undefined ? naming.absolute(to, located) : undefined
    const leaf = baseName(to)
    if ((relative ?? absolute) === undefined || (isModule && !isIdentifier(leaf))) {
      this.#refuseName(move, old.start, naming.placeAfter(module))
      return item
    }
    if (absolute !== undefined) this.#warnOfNewRoot(move, old.start, located, absolute)
    // A module with a new name keeps its old one here, since others may import that from this file.
    const local = boundName(old)
    const alias = leaf !== local ? local : leaf === old.name ? old.alias : undefined
    const wanted = from
      ? { module: relative ?? absolute?.slice(0, -leaf.length - 1) ?? "", name: leaf, alias }
      : { name: absolute ?? old.name }
    return { ...item, move, wanted: { ...item.wanted, ...wanted } }
  }

  /** The names whose uses must be read: those that lead to something that moves, and those that they become. */
  namesToRead(): Array<string> {
    const holdsMove = (place: string): boolean => this.#moves.moves.some(({ from }) => isWithin(place, parentOf(from)))
    return this.#items
      .filter((item) => item.bound && (holdsMove(item.bound.place) || (item.move && isPlain(item))))
      .flatMap(({ old, wanted }) => [boundName(old), boundName(wanted)])
  }

  #itemFor({ imported }: Binding): Item | undefined {
    return this.#items.find(({ old }) => old === imported?.item)
  }

  /** Whether the file has another meaning for a plain import's old or new first name, where it would matter. */
  #clashes(item: Item, { bindings, uses }: Names): boolean {
    const own = bindings.find(({ imported }) => imported?.item === item.old)
    const ownUses = uses.filter((use) => own !== undefined && use.bindings.includes(own))
    const next = boundName(item.wanted)
    const others = bindings.filter(({ imported }) => !imported || imported.statement.from || imported.item.alias)
    return (
      uses.some((use) => use.name === next && use.bindings.length === 0) ||
      others.some(({ name, scope }) => {
        if (name === own?.name) return scope === own.scope
        const encloses = ({ start }: Use): boolean => !scope || (scope.body.start <= start && start < scope.body.end)
        return name === next && (scope === own?.scope || !scope || ownUses.some(encloses))
      })
    )
  }

  #keepNamesApart(names: Names): void {
    for (const item of this.#items) {
      const { old, move, wanted } = item
      if (!move || !isPlain(item) || boundName(old) === boundName(wanted) || !this.#clashes(item, names)) continue
      if (old.name.includes(".")) {
        const why = `This would become "import ${wanted.name}", but the file gives ${boundName(old)} or ${boundName(wanted)} another meaning too.`
        this.#refuse(move, old.start, why, 'First give this import an "as" name')
      } else item.wanted = { ...wanted, alias: old.name }
    }
  }

  #updateUse({ start, parts, bindings }: Use): void {
    const items = bindings.flatMap((binding) => this.#itemFor(binding) ?? [])
    const item = items.find(({ bound }) => bound !== undefined)
    if (item?.bound === undefined) return
    const naming = this.#naming
    let place = item.bound.place
    let depth = 1
    for (; depth < parts.length && this.#isModule(join(place, parts[depth]?.name ?? "")); depth++) {
      place = join(place, parts[depth]?.name ?? "")
    }
    const move = naming.causeOf(place) ?? item.move
    if (move === undefined) return
    const to = naming.causeOf(place) ? naming.placeAfter(place) : place
    const oldName = parts.slice(0, depth).map(({ name }) => name)

    let name: string | undefined
    if (isPlain(item)) {
      const keeps = this.#moves.python.after.locate(this.source.path, oldName.join("."))?.place === to
      name = keeps || !naming.causeOf(place) ? oldName.join(".") : naming.absolute(to, { ...item.bound, place })
      if (name === undefined) return this.#refuseName(move, start, to)
      const first = boundName({ name, alias: undefined })
      if (!items.some(({ wanted }) => boundName(wanted) === first)) {
        const added = this.#added.get(item.statement) ?? { move, names: new Set<string>() }
        this.#added.set(item.statement, added)
        added.names.add(name)
      }
    } else {
      const { up, down } = routeBetween(naming.placeAfter(item.bound.place), to)
      if (depth === 1) return
      if (up > 0) {
        const why = `${oldName.join(".")} leaves the package that ${oldName[0]} stands for here.`
        return this.#refuse(move, start, why, "First import that module by its own name")
      }
      if (!down.every(isIdentifier)) return this.#refuseName(move, start, to)
      name = [oldName[0], ...down].join(".")
    }
    if (name === oldName.join(".")) return
    this.#updates.push({ move, path: this.source.path, start, end: parts[depth - 1]?.end ?? start, text: name })
  }

  updates(names: Names | undefined): Array<Update> {
    if (names) this.#keepNamesApart(names)
    for (const use of names?.uses ?? []) this.#updateUse(use)
    const { path, text, imports } = this.source
    const lines = new Lines(text)
    const edits = imports.flatMap((statement) => {
      const items = this.#items.filter((item) => item.statement === statement)
      const added = this.#added.get(statement)
      const move = items.find((item) => item.move)?.move ?? added?.move
      if (move === undefined) return []
      const extra = [...(added?.names ?? [])].map((name) => ({ module: "", name, alias: undefined }))
      const spans = editStatement(lines, statement, [...items.map(({ wanted }) => wanted), ...extra])
      return spans.map((span) => ({ move, path, ...span }))
    })
    return [...this.#updates, ...edits]
  }
}

/** The modules that move and whose name their package gives to something else, as `from .main import main` does. */
const findShadowed = Effect.fnUntraced(function* ({ moves, python, before }: Moves) {
  const places = moves.map(({ from }) => placeOf(from)).filter((place) => python.before.exists(place))
  const packageOf = (place: string): string => python.before.fileOf(parentOf(place)) ?? ""
  const paths = new Set(places.flatMap((place) => [packageOf(place), python.before.fileOf(place) ?? ""]))
  const texts = (yield* readSources(before, paths)).filter(({ text }) =>
    places.some((one) => text.includes(baseName(one)))
  )
  const sources = yield* readPythonImports(texts)
  const names = yield* readPythonNames(sources, new Set(places.map(baseName)))
  const bindsOtherwise = (file: string, place: string): boolean =>
    (names.get(file)?.bindings ?? []).some(({ name, scope, imported }) => {
      const full = imported && fullName(imported.statement, imported.item)
      return name === baseName(place) && !scope && (!full || python.before.locate(file, full)?.place !== place)
    })
  const takesAll = (file: string, place: string): boolean =>
    (sources.find(({ path }) => path === file)?.imports ?? []).some(
      ({ from, names: [first] }) =>
        from && first?.name === "*" && python.before.locate(file, from.name)?.place === place
    )
  return new Set(
    places.filter(
      (place) =>
        bindsOtherwise(packageOf(place), place) ||
        (takesAll(packageOf(place), place) && bindsOtherwise(python.before.fileOf(place) ?? "", place))
    )
  )
})

export const updatePython = Effect.fnUntraced(function* (moves: Moves, sources: ReadonlyArray<Source>) {
  if (sources.length === 0) return []
  const shadowed = yield* findShadowed(moves)
  const updaters = (yield* readPythonImports(sources)).map((source) => new FileUpdater(moves, source, shadowed))
  const withUses = updaters.filter((updater) => updater.namesToRead().length > 0)
  const names = yield* readPythonNames(
    withUses.map(({ source }) => source),
    new Set(withUses.flatMap((updater) => updater.namesToRead()))
  )
  return updaters.flatMap((updater) => updater.updates(names.get(updater.source.path)))
})
