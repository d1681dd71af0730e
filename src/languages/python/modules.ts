/** Python's imports, answered from syntax trees and the project's layout. */
import * as Effect from "effect/Effect"
import type { Modules } from "../../code/code.ts"
import { type Import, type ImportedName, type Module, type Name, type Target, WHOLE } from "../../code/module.ts"
import { wordsOf } from "../../code/names.ts"
import { isWithin, join, routeBetween } from "../../code/paths.ts"
import { perVersion, type Project } from "../../code/project.ts"
import { mapFiles } from "../../model/concurrency.ts"
import { groupBy } from "../../model/group.ts"
import { baseName, childOf, parentOf } from "../../model/plan.ts"
import { textWithout } from "../tree-sitter.ts"
import { otherPathsOf } from "./layout.ts"
import { conflictOfNew, followMoves } from "./moves.ts"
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

/** The last two names of a place. The first name of an absolute import has none before it, whatever its root. */
const keyOf = (place: string): string => `${baseName(parentOf(place))}.${baseName(place)}`

const IMPORT =
  /(?:\bfrom\b([\w\x80-\uffff. \t\f]{1,500}?))?\bimport\b(?=[ \t]*\(((?:#[^\n]*\n|[^#)])*)\)|([^\n;#"']*))/g
const DOTTED_NAME = /(?<![\w\x80-\uffff])[\w\x80-\uffff]+(?:\s*\.\s*[\w\x80-\uffff]+)+/g

/** The keys of all on the way to what the text may import, and to the attributes that it reads from that. */
const keysIn = perVersion((source, file): ReadonlyArray<string> => {
  const text = source.replace(/\\\r?\n/g, " ")
  const keys = new Set<string>()
  const descend = (start: string, names: ReadonlyArray<string>): string =>
    names.reduce((above, name) => {
      keys.add(keyOf(childOf(above, name)))
      return childOf(above, name)
    }, start)
  const locals = new Map<string, Set<string>>()
  const starred = new Set<string>()
  for (const [, from, inBrackets, bare] of text.matchAll(IMPORT)) {
    const dots = leadingDots(from?.replace(/\s/g, "") ?? "")
    const base = dots > 0 ? join(parentOf(file), "../".repeat(dots - 1)) : ""
    if (dots > 0) keys.add(keyOf(base))
    const module = descend(base, wordsOf(from ?? ""))
    if (bare?.trim() === "*") starred.add(module)
    for (const item of (inBrackets ?? bare ?? "").replace(/#.*/g, "").split(",")) {
      const [names = [], [alias] = []] = item.split(/\sas\s/).map(wordsOf)
      const place = descend(module, names)
      const local = alias ?? names[0] ?? ""
      locals.set(local, (locals.get(local) ?? new Set<string>()).add(alias ? place : childOf(module, local)))
    }
  }
  for (const name of new Set(text.match(DOTTED_NAME))) {
    for (const place of locals.get(boundName({ name }).trimEnd()) ?? []) descend(place, wordsOf(name).slice(1))
    for (const place of starred) descend(place, wordsOf(name))
  }
  return [...keys]
})

export const pythonModules = (project: Project): Modules => {
  const withLinked = (path: string): Array<string> => [path, ...otherPathsOf(project, path)]
  return {
    read: (files) =>
      Effect.flatMap(resolverOf(project), (resolver) =>
        mapFiles(files, (file) => moduleOf(file, resolver.syntaxOf(file)))
      ),
    resolve: (file, imports) =>
      Effect.map(resolverOf(project), (resolver) => imports.map((one) => resolve(resolver, file, one))),
    keysOf: (files) =>
      Effect.sync(() => {
        const places = files.filter(isPython).flatMap(withLinked).map(placeOf)
        return [...new Set(places.flatMap((place) => [keyOf(place), keyOf(baseName(place))]))]
      }),
    keysIn: (file) => keysIn(project, file),
    followMoves: (moves, files) => followMoves(project, moves, files),
    conflictOfNew: (before, file) =>
      Effect.zipWith(resolverOf(before), resolverOf(project), (old, now) => conflictOfNew(old, now, file)),
    namesOf: (path) =>
      ((isPython(path) || project.folders.has(path)) && existsAt(project, placeOf(path)) ? withLinked(path) : [])
        .map(placeOf)
        .flatMap((place) =>
          rootsOf(project, place).flatMap((root) =>
            root !== place && isWithin(root, place) ? routeBetween(root, place).down.join(".") : []
          )
        )
  }
}
