/** What runs while modules load, and the cycles of imports in which that can fail. */
import * as Effect from "effect/Effect"
import { groupBy } from "../model/group.ts"
import type { Code } from "./code.ts"
import { graphOf, type Link } from "./graph.ts"
import { scopesOf } from "./import-edits.ts"
import { Meanings, scopeOf } from "./meanings.ts"
import { WHOLE } from "./module.ts"
import type { Project } from "./project.ts"
import type { ImportSite, Reference, Scope } from "./scope.ts"
import { topLevelOf, within } from "./statements.ts"
import type { Statement } from "./top-level.ts"

/** A statement with the uses of names in it. */
export interface Unit {
  readonly statement: Statement
  readonly references: ReadonlyArray<Reference>
}

export const unitsOf = ({ references }: Scope, statements: ReadonlyArray<Statement>): Array<Unit> =>
  statements.map((statement) => ({ statement, references: within(references, statement) }))

/** Gives the uses that some units may evaluate on loading. One that makes a call may run whatever it can reach in `all`. */
export const readsOnLoad = (all: ReadonlyArray<Unit>): ((units: ReadonlyArray<Unit>) => Set<Reference>) => {
  const declaring = groupBy(
    all.flatMap((unit) => unit.statement.declares.map((name) => ({ name, unit }))),
    ({ name }) => name
  )
  const valuesIn = ({ references }: Unit) => references.filter(({ isType, role }) => !isType && role !== "export")
  return (units) => {
    const reached = new Set(units.filter(({ statement }) => statement.runsCode))
    for (const unit of reached) {
      for (const { name } of valuesIn(unit)) for (const other of declaring.get(name) ?? []) reached.add(other.unit)
    }
    const direct = units.flatMap(({ references }) => references.filter(({ runsOnLoad }) => runsOnLoad))
    return new Set([...direct, ...[...reached].flatMap(valuesIn)])
  }
}

const runs = ({ isType, nesting }: ImportSite): boolean => !isType && nesting !== "local"

/** The files that an import loads. A package around the importer has begun to load already, and only its names count. */
const loadedBy = (code: Code, { file, item }: ImportSite, { target }: Link): Array<string> => {
  if (target.kind !== "project") return []
  const [module] = (item && target.submodules?.get(item.name)) ?? target.files
  return module === undefined ? [] : [module, ...(code.declarations?.loadedBefore?.(file, module) ?? [])]
}

/** What each module loads, for `start` and all that it reaches. */
const loadGraph = Effect.fnUntraced(function* (code: Code, start: ReadonlyArray<string>) {
  const loads = new Map<string, Map<ImportSite, Array<string>>>()
  const sources = new Set(start.length > 0 ? yield* code.files : [])
  for (let next = start; next.length > 0;) {
    const found = new Set<string>()
    for (const { module, sites, references } of yield* scopesOf(code, next)) {
      const isElided = yield* code.declarations?.elidesImports?.(module.file) ?? Effect.succeed(false)
      const values = new Set(references.flatMap(({ isType, name }) => (isType ? [] : name)))
      const isKept = ({ item }: ImportSite): boolean => !isElided || item?.local === undefined || values.has(item.local)
      const running = sites.filter((site) => runs(site) && isKept(site))
      const imports = running.map(({ from, item }) => ({ ...from, names: item ? [item] : [] }))
      const links = (yield* graphOf(code)?.link(module.file, imports) ?? Effect.succeed([])).values()
      const own = new Map<ImportSite, Array<string>>()
      for (const site of running) {
        const link = links.next().value
        own.set(site, link ? loadedBy(code, site, link) : [])
      }
      loads.set(module.file, own)
      for (const file of [...own.values()].flat()) found.add(file)
    }
    next = [...found].filter((file) => !loads.has(file) && sources.has(file))
  }
  return loads
})

/** The files of `sites` that those imports load in turn. This reads far less than all that the files load. */
export const loadedBack = Effect.fnUntraced(function* (code: Code, sites: ReadonlyArray<ImportSite>) {
  const start = new Set<string>()
  for (const site of sites.filter(runs)) {
    const { file, from, item } = site
    const links = yield* graphOf(code)?.link(file, [{ ...from, names: item ? [item] : [] }]) ?? Effect.succeed([])
    for (const loaded of links.flatMap((link) => loadedBy(code, site, link))) start.add(loaded)
  }
  const sources = new Set(start.size > 0 ? yield* code.files : [])
  const loads = yield* loadGraph(
    code,
    [...start].filter((file) => sources.has(file))
  )
  return [...new Set(sites.map(({ file }) => file))].filter((file) => loads.has(file))
})

/** An import in a cycle whose name may be needed before its module has run. */
export interface EarlyRead {
  readonly site: ImportSite
  /** The module that may not have run. */
  readonly from: string
  /** The files of the cycle, from the importer round to itself. */
  readonly cycle: () => ReadonlyArray<string>
}

/** The shortest way from `start` to each file that it reaches in one step or more, as the file before that one. */
const waysFrom = (start: string, next: (file: string) => ReadonlyArray<string>): Map<string, string> => {
  const previous = new Map(next(start).map((file) => [file, start]))
  for (const file of previous.keys())
    for (const other of next(file)) if (!previous.has(other)) previous.set(other, file)
  return previous
}

/** The imports that can fail on loading, in the cycles that pass through one of `files`. */
export const earlyReads = Effect.fnUntraced(function* (code: Code, files: ReadonlyArray<string>) {
  const loads = yield* loadGraph(code, files)
  const edges = [...loads].flatMap(([from, own]) => [...new Set([...own.values()].flat())].map((to) => ({ from, to })))
  const [leaving, arriving] = [groupBy(edges, ({ from }) => from), groupBy(edges, ({ to }) => to)]
  const forward = (file: string): Array<string> => leaving.get(file)?.map(({ to }) => to) ?? []
  const wayOf = (from: string, to: string): Array<string> => {
    const [previous, way] = [waysFrom(from, forward), [to]]
    for (let at = previous.get(to); at !== undefined && at !== from; at = previous.get(at)) way.unshift(at)
    return way
  }
  const meanings = new Meanings(code)
  const found: Array<Omit<EarlyRead, "cycle">> = []
  const judged = new Set<string>()
  for (const start of files) {
    const below = waysFrom(start, forward)
    const above = waysFrom(start, (file) => arriving.get(file)?.map(({ from }) => from) ?? [])
    const cycle = new Set([...below.keys()].filter((file) => above.has(file) && !judged.has(file)))
    for (const file of cycle) {
      judged.add(file)
      const scope = yield* scopeOf(code, file)
      const units = unitsOf(scope, (yield* topLevelOf(code, file)).statements)
      const early = [...readsOnLoad(units)(units.filter(({ statement }) => statement.kind !== "main"))]
      const read = new Set(early.flatMap(({ bindings }) => bindings.map(({ site }) => site?.item?.start)))
      for (const [site, [module = file]] of loads.get(file) ?? []) {
        if (module === file || !cycle.has(module)) continue
        const isRead = site.item !== undefined && read.has(site.item.start)
        if (scope.passesImportsOn) {
          // Python's `from` takes the value at once, unless that is a module.
          const target = yield* meanings.fileOf(file, site.from)
          if (isRead || (site.item?.name !== WHOLE && target === module)) found.push({ site, from: module })
        } else if (isRead) {
          const { file: from } = yield* meanings.ofSite(site)
          if (cycle.has(from)) found.push({ site, from })
        }
      }
    }
  }
  return found.map(({ site, from }): EarlyRead => ({
    site,
    from,
    cycle: () => [site.file, ...wayOf(site.file, from), ...wayOf(from, site.file)]
  }))
})

/**
 * The early reads in cycles through `files` that `before` did not have in those through `earlier`. `merged` gives the
 * file that another has become a part of.
 */
export const newEarlyReads = Effect.fnUntraced(function* (
  before: Code,
  after: Code,
  files: ReadonlyArray<string>,
  earlier: ReadonlyArray<string> = files,
  merged: ReadonlyMap<string, string> = new Map()
) {
  const readsIn = (code: Code, some: ReadonlyArray<string>) =>
    earlyReads(
      code,
      [...new Set(some)].filter((file) => code.project.files.has(file))
    )
  const keyOf = ({ site, from }: EarlyRead): string =>
    JSON.stringify([merged.get(site.file) ?? site.file, merged.get(from) ?? from, site.item?.name])
  const reads = files.length > 0 ? yield* readsIn(after, files) : []
  const old = new Set(reads.length > 0 ? (yield* readsIn(before, earlier)).map(keyOf) : [])
  return reads.filter((read) => !old.has(keyOf(read)))
})

export const describeCycle = (project: Project, { site, cycle }: EarlyRead): string => {
  const way = cycle().map((file) => project.pathOf(file))
  return `${way.join(" → ")} would be a cycle that can fail, since ${way[0]} needs ${site.item?.local ?? "its names"} on loading.`
}
