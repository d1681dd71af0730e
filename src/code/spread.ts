/**
 * How a change to some exports spreads through a project. Types flow only along names, so they are followed name by name,
 * from declaration to declaration and through imports. A name in a namespace is followed as a path, such as "util.clone".
 * Where a module's declarations are not known, all its names count.
 */
import * as Effect from "effect/Effect"
import { groupBy } from "../model/group.ts"
import { contains } from "../text/offsets.ts"
import type { Graph, Link, LinkedModule, Names } from "./graph.ts"
import { filesOf, GLOBALS, type Import, type ImportedName, type Module, type Part, WHOLE } from "./module.ts"
import { wordsOf } from "./names.ts"

const mentioners = new WeakMap<ReadonlyArray<Part>, ReadonlyMap<string, ReadonlyArray<{ readonly part: Part }>>>()

/** `names`, with those of every declaration that mentions one of them, however indirectly. */
export const withMentioners = (parts: ReadonlyArray<Part>, names: Iterable<string>): Set<string> => {
  const byWord =
    mentioners.get(parts) ??
    groupBy(
      parts.flatMap((part) => Array.from(new Set(wordsOf(part.text)), (word) => ({ word, part }))),
      ({ word }) => word
    )
  mentioners.set(parts, byWord)
  const found = new Set(names)
  for (const { usesAnyName, declares } of found.size > 0 ? parts : [])
    if (usesAnyName) for (const one of declares) found.add(one)
  for (const name of found)
    for (const { part } of byWord.get(name) ?? []) for (const one of part.declares) found.add(one)
  return found
}

/** The names of a module whose types come through an import, given the names that it takes. */
export const namesThrough = (parts: ReadonlyArray<Part>, one: Import, items: Import["names"]): Array<string> => [
  ...items.flatMap(({ local, exported }) => [local ?? [], exported ?? []].flat()),
  ...(parts.find((part) => contains(part, one))?.declares ?? [])
]

/** Whether the names that differ in a module bear on files that do not import it. */
export const changesGlobals = (module: Module | undefined, names: Names): boolean =>
  module?.isGlobal === true && (names === "all" || names.has(GLOBALS))

/** Namespaces may hold each other, so a longer path is cut. */
const MAX_PATH_NAMES = 5

const pathBelow = (name: string, path: string): string =>
  path === "" ? name : `${name}.${path}`.split(".", MAX_PATH_NAMES).join(".")

/** Whether `path` is `start` or goes on from it. */
const beginsWith = (path: string, start: string): boolean =>
  start === "" || (path.startsWith(start) && (path.length === start.length || path[start.length] === "."))

/** `names` with the further paths by which an import can reach them. */
const seenThrough = ({ target }: Link, names: Names): Names =>
  names !== "all" && target.kind === "project" && target.isOwnDefault
    ? new Set([...names].flatMap((path) => [path, pathBelow("default", path)]))
    : names

/** The paths that differ within what an item takes. An empty one stands for all of it. */
const pathsWithin = ({ name }: ImportedName, names: Names): Array<string> => {
  if (names === "all" || names.has(name)) return [""]
  return [...names].flatMap((path) =>
    name === WHOLE ? path : beginsWith(path, name) ? path.slice(name.length + 1) : []
  )
}

/** Whether an import depends on its module although it takes none of the names that differ. */
const takesUnnamed = ({ form, target }: Link, names: Names): boolean =>
  names === "all" || ["star", "implicit", "type"].includes(form) || (target.kind === "project" && !!target.submodules)

/** What the part around an import declares, if it spells one of `names`. An augmentation sees all names of its module. */
const declaredAround = (parts: ReadonlyArray<Part>, link: Link, names: Names): ReadonlyArray<string> => {
  const part = parts.find((one) => contains(one, link))
  const words = new Set(wordsOf(part?.text.replace(link.specifier, "") ?? ""))
  const isSpelled = names === "all" || [...names].some((path) => words.has(path.replace(/\..*/s, "")))
  return part && isSpelled ? part.declares : []
}

/** The exports of a module whose types may differ if those of `offered` do. Nothing if it uses none of those. */
const passedOn = (module: LinkedModule, offered: ReadonlyMap<string, Names>): Names | undefined => {
  const [local, passed] = [new Array<string>(), new Array<string>()]
  let isAffected = false
  const parts = (): ReadonlyArray<Part> => module.parts?.() ?? []
  const follow = (link: Link, item: ImportedName, paths: ReadonlyArray<string>): void => {
    const passOn = (name: string): unknown => passed.push(...paths.map((path) => pathBelow(name, path)))
    const isPartly = !paths.includes("") && !!item.accesses?.length && module.parts !== undefined
    if (item.exported !== undefined) passOn(item.exported)
    else if (!isPartly) local.push(...namesThrough(parts(), link, [item]))
    isAffected ||= !isPartly
    for (const { start, path: used, exported } of (isPartly && item.accesses) || []) {
      if (!paths.some((path) => beginsWith(path, used) || beginsWith(used, path))) continue
      isAffected = true
      const part = parts().find((one) => contains(one, { start, end: start }))
      if (exported !== undefined) passOn(exported)
      else if (part?.text.includes(used.slice(used.lastIndexOf(".") + 1) || (item.local ?? "")))
        local.push(...part.declares)
    }
  }
  for (const link of module.imports) {
    for (const names of filesOf(link.target).flatMap((file) => offered.get(file) ?? [])) {
      if (link.form === "implicit" || (link.form === "star" && names === "all")) return "all"
      if (link.form === "star" && names !== "all") passed.push(...names)
      else if (takesUnnamed(link, names)) local.push(...declaredAround(parts(), link, names))
      isAffected ||= takesUnnamed(link, names)
      for (const item of link.names) {
        const paths = pathsWithin(item, seenThrough(link, names))
        if (paths.length > 0) follow(link, item, paths)
      }
    }
  }
  if (!isAffected || !module.parts) return isAffected ? "all" : undefined
  const own =
    (module.exports.size > 0 || module.isGlobal) && local.length > 0 ? [...withMentioners(parts(), local)] : []
  return new Set([...passed, ...own.filter((name) => name === GLOBALS || module.exports.has(name))])
}

/** The files that `starts` may affect, the nearest first, or "all" if that is every file of the language. */
export const spread = Effect.fnUntraced(function* (graph: Graph, starts: ReadonlyMap<string, Names>) {
  const affected = new Map<string, Names>()
  const reached = new Set<string>()
  let offered = new Map<string, Names>()
  const offer = (file: string, names: Names): void => {
    const known = affected.get(file) ?? new Set<string>()
    if (known === "all" || (names !== "all" && [...names].every((name) => known.has(name)))) return
    const all = names === "all" ? names : new Set([...known, ...names])
    affected.set(file, all)
    offered.set(file, all)
  }
  for (const [file, names] of starts) offer(file, names)
  while (offered.size > 0) {
    const current = offered
    offered = new Map()
    for (const module of yield* graph.importers([...current.keys()], (file) => affected.get(file) !== "all")) {
      const names = passedOn(module, current)
      if (names === undefined) continue
      if (changesGlobals(module, names)) return "all"
      reached.add(module.file)
      offer(module.file, names)
    }
  }
  return [...reached]
})
