/** Python's imports, answered from syntax trees and the project's layout. */
import * as Effect from "effect/Effect"
import type { Modules } from "../../code/code.ts"
import { type Import, type ImportedName, type Module, type Name, type Target, WHOLE } from "../../code/module.ts"
import { wordsOf } from "../../code/names.ts"
import { isWithin, join, routeBetween } from "../../code/paths.ts"
import { perVersion, type Project } from "../../code/project.ts"
import { groupBy } from "../../model/group.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import { lineStart } from "../../text/offsets.ts"
import { mapFiles, textWithout } from "../tree-sitter.ts"
import { followMoves } from "./moves.ts"
import {
  existsAt,
  filesAt,
  isPython,
  isTakenByStar,
  leadingDots,
  placeOf,
  type Resolver,
  resolverOf,
  rootsOf
} from "./resolver.ts"
import { boundName, fullName, type ImportItem, type ImportStatement, type Read, type Syntax } from "./syntax.ts"

/** The attributes that `reads` take from the module that they reach by way of the attributes `path`. */
const membersOf = (reads: ReadonlyArray<Read>, path: ReadonlyArray<string>): Array<Name> =>
  reads.flatMap(({ attributes }) =>
    path.every((name, at) => attributes[at]?.name === name) ? (attributes[path.length] ?? []) : []
  )

/** `import a.b` gives the file `a` too, so what it reads from `a` makes an implicit import. */
const plainImports = (statement: ImportStatement, item: ImportItem, reads: ReadonlyArray<Read>): Array<Import> => {
  const { start, end, alias } = item
  const parts = item.name.split(".")
  const whole = (members: ReadonlyArray<Name>, local?: string): Array<ImportedName> => [
    { name: WHOLE, start, end, local, members }
  ]
  const place = { start, end: item.nameEnd, statement: { start: statement.start, end: statement.end } }
  const names = whole(membersOf(reads, alias === undefined ? parts.slice(1) : []), boundName(item))
  const parents = (alias === undefined ? parts.slice(1) : []).map((next, at): Import => {
    const members = membersOf(reads, parts.slice(1, at + 1)).filter(({ name }) => name !== next)
    return { ...place, form: "implicit", specifier: parts.slice(0, at + 1).join("."), names: whole(members) }
  })
  return [{ ...place, form: "import", specifier: item.name, names }, ...parents]
}

const importsOf = ({ imports, reads }: Syntax): Array<Import> => {
  const dotted = reads.filter(({ attributes }) => attributes.length > 0)
  const byItem = groupBy(
    dotted.flatMap((read) => read.bindings.flatMap(({ imported }) => (imported ? { read, item: imported.item } : []))),
    ({ item }) => item
  )
  const readsOf = (item: ImportItem): Array<Read> => byItem.get(item)?.map(({ read }) => read) ?? []
  return imports.flatMap((statement): Import | Array<Import> => {
    const { start, end, from, items } = statement
    if (from === undefined) return items.flatMap((item) => plainImports(statement, item, readsOf(item)))
    const isStar = items[0]?.name === "*"
    const names = (isStar ? [] : items).map((item) => ({
      name: item.name,
      start: item.start,
      end: item.end,
      local: boundName(item),
      members: membersOf(readsOf(item), [])
    }))
    const form = isStar ? "star" : "import"
    return { form, specifier: from.name, start: from.start, end: from.end, statement: { start, end }, names }
  })
}

const modules = new WeakMap<Syntax, Module>()

const moduleOf = (file: string, syntax: Syntax): Module => {
  const { text, module, reads } = syntax
  const known = modules.get(syntax) ?? {
    file,
    text,
    imports: importsOf(syntax),
    exports: new Set(module.bindings.keys()),
    isOpen:
      module.bindings.has("__getattr__") || reads.some((read) => read.name === "globals" && read.bindings.length === 0),
    isGlobal: baseName(file) === "__builtins__.pyi",
    isTakenByStar: (name: string) => isTakenByStar(syntax, name),
    surface: () => textWithout(text, syntax.hiddenBodies)
  }
  modules.set(syntax, known)
  return known
}

const resolve = (resolver: Resolver, file: string, { specifier, names }: Import): Target => {
  const { project } = resolver
  const taken = names.flatMap(({ name, members }) => (name === WHOLE ? members.map((member) => member.name) : name))
  const submodules = new Map(
    [...new Set(taken)].flatMap((name) => {
      const place = resolver.locate(file, fullName(specifier, name))?.place
      return place !== undefined && resolver.isModule(file, place) ? [[name, filesAt(project, place)] as const] : []
    })
  )
  const place = resolver.locate(file, specifier)?.place
  const files = place === undefined ? [] : filesAt(project, place)
  // A namespace package has nothing but its modules.
  const isNamespace = submodules.size > 0 || (taken.length === 0 && place !== undefined && existsAt(project, place))
  if (files.length > 0 || isNamespace) return { kind: "project", files, submodules }
  const isExternal = place === undefined && resolver.isLibrary(file, boundName({ name: specifier }))
  return { kind: isExternal ? "external" : "unknown" }
}

const IMPORT_LIST = /\bimport\b(?:[ \t]*\((?:#[^\n]*\n|[^#)])*\)|.*)/g
const DOTTED_NAME = /(?<![\w\x80-\uffff])([\w\x80-\uffff]+)(?:\s*\.\s*[\w\x80-\uffff]+)+/g

/** The words of the import statements, those after a dot that follows one, and the folders that dots alone name. */
const keysIn = perVersion((source, file): ReadonlyArray<string> => {
  const text = source.replace(/\\\r?\n/g, " ")
  const keys = new Set<string>()
  let end = 0
  for (const { index, 0: list } of text.matchAll(IMPORT_LIST)) {
    const head = text.slice(Math.max(end, lineStart(text, index)), index)
    end = index + list.length
    for (const word of wordsOf(head + list)) keys.add(word)
    for (const [, dots = ""] of (head + list).matchAll(/\bfrom\s*(\.[.\s]*)import\b/g)) {
      keys.add(baseName(join(parentOf(file), "../".repeat(leadingDots(dots.replace(/\s/g, "")) - 1))))
    }
  }
  const dotted = [...text.matchAll(DOTTED_NAME)].filter(([, first = ""]) => keys.has(first))
  return [...new Set([...keys, ...dotted.flatMap(([name]) => wordsOf(name))])]
})

export const pythonModules = (project: Project): Modules => {
  const withLinked = (path: string): Array<string> => [path, ...project.linkedPaths(path)]
  return {
    read: (files) =>
      Effect.flatMap(resolverOf(project), (resolver) =>
        mapFiles(files, (file) => moduleOf(file, resolver.syntaxOf(file)))
      ),
    resolve: (file, imports) =>
      Effect.map(resolverOf(project), (resolver) => imports.map((one) => resolve(resolver, file, one))),
    keysOf: (files) =>
      Effect.sync(() => [...new Set(files.filter(isPython).flatMap(withLinked).map(placeOf).map(baseName))]),
    keysIn: (file) => keysIn(project, file),
    followMoves: (moves, files) => followMoves(project, moves, files),
    namesOf: (path) =>
      withLinked(path)
        .map(placeOf)
        .filter((place) => (isPython(path) || project.folders.has(path)) && existsAt(project, place))
        .flatMap((place) =>
          rootsOf(project, place).flatMap((root) =>
            root !== place && isWithin(root, place) ? routeBetween(root, place).down.join(".") : []
          )
        )
  }
}
