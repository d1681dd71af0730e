/** Rewrites the imports of one Python file across a batch's moves, and the dotted names that go through them. */
import type { Moves, Update } from "../../code/code.ts"
import { isWithin, join, routeBetween } from "../../code/paths.ts"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { baseName, parentOf, parentsOf, type Rename } from "../../model/plan.ts"
import { Lines } from "../../text/lines.ts"
import { lineStart } from "../../text/offsets.ts"
import { isInPackage, isPackageFile, layoutOf } from "./layout.ts"
import { existsAt, isPython, leadingDots, type Located, placeOf, type Resolver, rootsOf } from "./resolver.ts"
import { absoluteNameOf, isIdentifier, relativeNameOf } from "./specifiers.ts"
import { editStatement, type Wanted } from "./statements.ts"
import {
  type Binding,
  boundName,
  fullName,
  type ImportItem,
  type ImportStatement,
  lookUp,
  type Read,
  type Syntax
} from "./syntax.ts"

/** What becomes of one imported item. */
interface Item {
  readonly statement: ImportStatement
  readonly old: ImportItem
  wanted: Wanted
  readonly move?: Rename | undefined
  /** The module that its name stands for, if it is one of the project. */
  readonly bound?: Located | undefined
}

/** `import a.b` binds `a`, so its uses spell the whole name, and change with it. */
const isPlain = (statement: ImportStatement, { alias }: Pick<Wanted, "alias">): boolean =>
  statement.from === undefined && alias === undefined

export class Importer {
  readonly #moves: Moves
  readonly #before: Resolver
  readonly #after: Resolver
  readonly #file: string
  readonly #oldFile: string
  readonly #syntax: Syntax
  readonly #isTaken: (name: string) => boolean
  readonly #items = new Map<ImportItem | undefined, Item>()
  /** The plain imports that uses need beside those of a statement, each with its cause. */
  readonly #added = new Map<ImportStatement, Map<string, Rename>>()
  readonly #updates: Array<Update> = []

  /** `file` is a path of afterwards. `isTaken` says whether other code takes a name from it. */
  constructor(moves: Moves, before: Resolver, after: Resolver, file: string, isTaken: (name: string) => boolean) {
    this.#isTaken = isTaken
    this.#moves = moves
    this.#before = before
    this.#after = after
    this.#file = file
    this.#oldFile = moves.backward(file)
    this.#syntax = after.syntaxOf(file)
  }

  #report(move: Rename, start: number, problem: Problem): void {
    this.#updates.push({ move, file: this.#file, start, problem })
  }

  #refuse(move: Rename, start: number, why: string, remedy: string): void {
    this.#report(move, start, invalidArgument(why, `${remedy}, or move without update_imports.`))
  }

  #refuseName(move: Rename, start: number, place: string): void {
    const why = `No import here can name ${this.#after.project.pathOf(place)}`
    if (place.split("/").every(isIdentifier)) {
      this.#refuse(move, start, `${why}, since another module has its name.`, "Choose another name")
    } else this.#refuse(move, start, `${why}.`, "Choose a path whose names are Python identifiers")
  }

  /** The move for whose sake this file's mentions of `place` are updated. */
  #causeOf(place: string): Rename | undefined {
    return this.#moves.moveOf(this.#before.fileAt(place) ?? place) ?? this.#moves.moveOf(this.#oldFile)
  }

  #placeAfter(place: string): string {
    const file = this.#before.fileAt(place)
    const moved = this.#moves.forward(file ?? place)
    return file === undefined ? moved : isPython(moved) ? placeOf(moved) : place
  }

  #placeNow(name: string): string | undefined {
    return this.#after.locate(this.#file, name)?.place
  }

  /** The dotted name of the place `to`, which was `old`. Nothing if no import can spell it. */
  #absoluteName(to: string, old: Located): string | undefined {
    const { project } = this.#after
    const roots = rootsOf(project, this.#file)
    // A script finds its siblings from wherever it is, and a `src` that a package enters is not a part of its name.
    const isMovedScript = this.#file !== this.#oldFile && rootsOf(this.#before.project, this.#oldFile)[0] === old.root
    const declared = [...layoutOf(project, this.#file).roots, ...roots.filter((root) => baseName(root) === "src")]
    const entered = declared.filter((root) => !isWithin(root, old.place))
    const preferred = [
      ...roots.slice(0, isMovedScript ? 1 : 0),
      ...entered.sort((a, b) => b.length - a.length),
      this.#moves.forward(old.root)
    ]
    return absoluteNameOf(this.#after, this.#file, to, preferred)
  }

  /** The relative name of the module at `to`, in place of `oldName`. Nothing if the two no longer share a package. */
  #relativeName(to: string, oldName: string): string | undefined {
    const { project } = this.#after
    const oldCommon = join(parentOf(this.#oldFile), "../".repeat(leadingDots(oldName) - 1))
    const wasNamespace = !isInPackage(this.#before.project, oldCommon)
    const isPackage = (folder: string): boolean =>
      isInPackage(project, folder) ||
      project.files.has("__init__.py") ||
      folder === this.#moves.forward(oldCommon) ||
      (wasNamespace && !layoutOf(project, this.#file).roots.includes(folder))
    return relativeNameOf(this.#after, this.#file, to, isPackage)
  }

  /** A script finds its siblings unaided, but other folders only if something puts them on `sys.path`. */
  #warnOfNewRoot(move: Rename, start: number, old: Located, name: string): void {
    const root = this.#after.locate(this.#file, name)?.root
    const isDeclared = layoutOf(this.#before.project, this.#oldFile).roots.includes(old.root)
    if (old.root !== parentOf(this.#oldFile) || isDeclared || root === undefined || root === parentOf(this.#file))
      return
    const { project } = this.#after
    this.#report(move, start, {
      code: "NOT_CHECKED",
      severity: "warning",
      message: `This import was found beside the file. It now needs ${root === project.root ? "the root" : project.pathOf(root)} on sys.path.`,
      hint: "If the file is run as a script, use python -m or set PYTHONPATH."
    })
  }

  /** A module that arrives hides any other of its name. The import may have been waiting for it, so this is no error. */
  #warnOfCapture({ start, end }: ImportStatement, place: string): void {
    const { backward, moveOf, isTyped } = this.#moves
    const [file] = [place, ...parentsOf(place)].flatMap((one) => this.#after.fileAt(one) ?? [])
    const move = file && moveOf(backward(file))
    if (!file || !move || isTyped(this.#file, this.#syntax.text.slice(start, end))) return
    this.#report(move, start, {
      code: "NAME_CONFLICT",
      severity: "warning",
      message: `This import did not mean the moved module, but now finds ${this.#after.project.pathOf(file)}.`,
      hint: "If it means a library or another module, choose another name."
    })
  }

  #follow(statement: ImportStatement, old: ImportItem): Item {
    const { from } = statement
    const wanted = { module: from?.name ?? "", name: old.name, alias: old.alias, item: old }
    const name = fullName(from?.name, old.name)
    const located = this.#before.locate(this.#oldFile, name)
    const now = this.#placeNow(name)
    if (now !== undefined && now !== located?.place && !(located && this.#causeOf(located.place))) {
      this.#warnOfCapture(statement, now)
    }
    if (located === undefined) return { statement, old, wanted }
    const isModule = from === undefined || this.#before.isModule(this.#oldFile, located.place)
    const code = this.#syntax.text.slice(statement.start, from?.end ?? statement.end)
    const worksNow = now !== undefined && existsAt(this.#after.project, isModule ? now : parentOf(now))
    if (worksNow && this.#moves.isTyped(this.#file, code)) return { statement, old, wanted }

    const bound = isPlain(statement, old)
      ? (this.#before.locate(this.#oldFile, boundName(old))?.place ?? join(located.root, boundName(old)))
      : isModule
        ? located.place
        : this.#before.modulePassedOn(parentOf(located.place), old.name)
    const kept = { statement, old, wanted, bound: bound === undefined ? undefined : { ...located, place: bound } }
    const module = isModule ? located.place : parentOf(located.place)
    const move = this.#causeOf(module)
    if (move === undefined) return kept
    const to = isModule ? this.#placeAfter(module) : join(this.#placeAfter(module), old.name)
    const isRelative = name.startsWith(".")
    const relative = isRelative ? this.#relativeName(parentOf(to), name) : undefined
    if (now === to && (!isRelative || relative !== undefined)) return kept

    const absolute = relative === undefined ? this.#absoluteName(to, located) : undefined
    const leaf = absolute?.split(".").at(-1) ?? baseName(to)
    if ((relative ?? absolute) === undefined || (isModule && !isIdentifier(leaf))) {
      this.#refuseName(move, old.start, this.#placeAfter(module))
      return kept
    }
    if (absolute !== undefined) this.#warnOfNewRoot(move, old.start, located, absolute)
    if (from === undefined) return { ...kept, move, wanted: { ...wanted, name: absolute ?? old.name } }
    // A module with a new name keeps its old one here, since others may import that from this file.
    const alias = leaf !== boundName(old) ? boundName(old) : leaf === old.name ? old.alias : undefined
    const parent = relative ?? absolute?.slice(0, -leaf.length - 1) ?? ""
    return { ...kept, move, wanted: { module: parent, name: leaf, alias, item: old } }
  }

  /** Whether the file has another meaning for a plain import's old or new first name, where it would matter. */
  #clashes(own: Binding, next: string): boolean {
    const { reads } = this.#syntax
    const isOther = ({ imported }: Binding): boolean => !imported || !isPlain(imported.statement, imported.item)
    const scopes = [own.scope, ...reads.filter(({ bindings }) => bindings.includes(own)).map(({ scope }) => scope)]
    return (
      reads.some(({ name, bindings }) => name === next && bindings.length === 0) ||
      lookUp(own.scope, own.name).some(isOther) ||
      scopes.some((scope) => lookUp(scope, next).some(isOther))
    )
  }

  #keepNameApart(own: Binding): void {
    const item = this.#items.get(own.imported?.item)
    if (!item?.move || !isPlain(item.statement, item.old)) return
    const { old, move, wanted } = item
    if (own.name === boundName(wanted)) return
    const isOffered = !old.name.includes(".") && own.scope.kind === "module" && this.#isTaken(own.name)
    if (!isOffered && !this.#clashes(own, boundName(wanted))) return
    if (old.name.includes(".")) {
      const why = `This would become "import ${wanted.name}", but the file gives ${own.name} or ${boundName(wanted)} another meaning too.`
      this.#refuse(move, old.start, why, 'First give this import an "as" name')
    } else item.wanted = { ...wanted, alias: old.name }
  }

  /** The last module on the way from `place` through a read's attributes, and how many of them lead there. */
  #descend(place: string, { attributes }: Read): { readonly place: string; readonly depth: number } {
    for (const [depth, { name }] of attributes.entries()) {
      const next = this.#before.project.realPath(join(place, name))
      if (!this.#before.isModule(this.#oldFile, next)) return { place, depth }
      place = next
    }
    return { place, depth: attributes.length }
  }

  /** The names that lead from the package at `base` down to `to` afterwards. */
  #namesBelow(move: Rename, read: Read, base: string, to: string, spelled: string): ReadonlyArray<string> | undefined {
    const { up, down } = routeBetween(this.#placeAfter(base), to)
    if (up === 0 && down.every(isIdentifier)) return down
    if (up === 0) this.#refuseName(move, read.start, to)
    else {
      const why = `${spelled} leaves the package that it is reached through here.`
      this.#refuse(move, read.start, why, "First import that module by its own name")
    }
    return undefined
  }

  /** Adds `import name` beside `item`, unless one of `items` binds its first part. */
  #ensureBound(name: string, move: Rename, item: Item, items: ReadonlyArray<Item>, read: Read): void {
    const first = boundName({ name })
    if (items.some(({ wanted }) => boundName(wanted) === first)) return
    if (lookUp(read.scope, first).some(({ imported }) => !imported || !isPlain(imported.statement, imported.item))) {
      const why = `This would become ${name}, but the file gives ${first} another meaning too.`
      return this.#refuse(move, read.start, why, 'First import that module with an "as" name')
    }
    this.#added.set(item.statement, (this.#added.get(item.statement) ?? new Map<string, Rename>()).set(name, move))
  }

  /** Follows a read on through a module that the one at `holder` imports, as in `api.shop.cart`. */
  #updatePassedOn(holder: string, whole: Read, at: number): void {
    const [first, ...attributes] = whole.attributes.slice(at)
    const base = first && attributes.length > 0 ? this.#before.modulePassedOn(holder, first.name) : undefined
    if (first === undefined || base === undefined) return
    const read = { ...whole, ...first, attributes }
    const { place, depth } = this.#descend(base, read)
    this.#updatePassedOn(place, read, depth)
    const [move, last] = [this.#causeOf(place), attributes[depth - 1]]
    if (move === undefined || last === undefined) return
    const spelled = [first, ...attributes.slice(0, depth)].map(({ name }) => name).join(".")
    const below = this.#namesBelow(move, read, base, this.#placeAfter(place), spelled)
    const text = below && [first.name, ...below].join(".")
    if (text && text !== spelled)
      this.#updates.push({ move, file: this.#file, start: first.start, end: last.end, text })
  }

  #updateRead(read: Read): void {
    const { start, attributes, bindings } = read
    const items = bindings.flatMap(({ imported }) => this.#items.get(imported?.item) ?? [])
    const item = items.find(({ bound }) => bound !== undefined)
    const base = item?.bound?.place ?? (bindings.length === 0 ? this.#implicitModule(read.name) : undefined)
    const isHidden = ({ scope, end, imported }: Binding): boolean =>
      !imported && scope.kind === "class" && end <= lineStart(this.#syntax.text, start)
    if (base === undefined || bindings.some(isHidden)) return
    const { place, depth } = this.#descend(base, read)
    this.#updatePassedOn(place, read, depth)
    const cause = this.#causeOf(place)
    const move = cause ?? item?.move
    if (move === undefined) return
    const to = cause ? this.#placeAfter(place) : place
    const spelled = [read, ...attributes.slice(0, depth)].map(({ name }) => name).join(".")

    let name: string | undefined
    if (item?.bound === undefined) name = this.#namesBelow(move, read, parentOf(base), to, spelled)?.join(".")
    else if (isPlain(item.statement, item.wanted)) {
      name = !cause || this.#placeNow(spelled) === to ? spelled : this.#absoluteName(to, { ...item.bound, place })
      if (name === undefined) this.#refuseName(move, start, to)
      else this.#ensureBound(name, move, item, items, read)
    } else if (depth > 0) {
      const below = this.#namesBelow(move, read, base, to, spelled)
      name = below && [read.name, ...below].join(".")
    }
    if (!name || name === spelled) return
    this.#updates.push({ move, file: this.#file, start, end: (attributes[depth - 1] ?? read).end, text: name })
  }

  /** An `__init__.py` that imports from its module `name` thereby binds that name, for itself and for its stars. */
  #implicitModule(name: string): string | undefined {
    const before = this.#before
    const starred = this.#syntax.imports.flatMap(({ from, items }) => {
      const place = from && items[0]?.name === "*" ? before.locate(this.#oldFile, from.name)?.place : undefined
      const file = place === undefined ? undefined : before.fileAt(place)
      return file === undefined || before.syntaxOf(file).all ? [] : file
    })
    const loads = (file: string, place: string): boolean => {
      const { imports, module } = file === this.#oldFile ? this.#syntax : before.syntaxOf(file)
      const names = imports.flatMap(({ from, items }) => (from ? [from] : items).map((one) => one.name))
      return !module.bindings.has(name) && names.some((one) => isWithin(place, before.locate(file, one)?.place ?? ""))
    }
    return [this.#oldFile, ...starred].filter(isPackageFile).flatMap((file) => {
      const place = join(placeOf(file), name)
      return existsAt(before.project, place) && loads(file, place) ? place : []
    })[0]
  }

  updates(): Array<Update> {
    const { text, imports, bindings, reads } = this.#syntax
    for (const statement of imports)
      for (const old of statement.items) this.#items.set(old, this.#follow(statement, old))
    for (const binding of bindings) this.#keepNameApart(binding)
    for (const read of reads) this.#updateRead(read)
    const lines = new Lines(text)
    const edits = imports.flatMap((statement) => {
      const items = statement.items.flatMap((old) => this.#items.get(old) ?? [])
      const added = [...(this.#added.get(statement) ?? [])]
      const move = items.find((item) => item.move)?.move ?? added[0]?.[1]
      if (move === undefined) return []
      const extra = added.map(([name]) => ({ module: "", name, alias: undefined }))
      const spans = editStatement(lines, statement, [...items.map(({ wanted }) => wanted), ...extra])
      return spans.map((span) => ({ ...span, move, file: this.#file }))
    })
    return [...this.#updates, ...edits]
  }
}
