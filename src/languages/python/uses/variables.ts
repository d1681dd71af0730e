/** The uses of a local or of a module's name. Scopes and imports tell them, in every platform's branch, with no types. */
import * as Effect from "effect/Effect"
import type { Answer } from "../../../code/code.ts"
import { wordsOf } from "../../../code/names.ts"
import { isForeign, join } from "../../../code/paths.ts"
import { mapFiles } from "../../../model/concurrency.ts"
import { quoted } from "../../../model/names.ts"
import { baseName } from "../../../model/plan.ts"
import { existsAt, filesAt, isTakenByStar, placeOf, type Resolver } from "../resolver.ts"
import { type Binding, boundName, type Read, type Scope } from "../syntax.ts"
import { calleeOfKeyword, closureOf, objectOfLookup, type Search, type Site } from "./search.ts"

/** The places of the modules whose names a file takes with a star. */
const starsOf = (resolver: Resolver, file: string): Array<string> =>
  resolver
    .syntaxOf(file)
    .imports.flatMap(
      ({ from, items }) => (from && items[0]?.name === "*" && resolver.locate(file, from.name)?.place) || []
    )

/** The files that bind `name` and pass it on to `file` through stars. */
export const starSources = (resolver: Resolver, file: string, name: string): Array<string> => {
  const sources: Array<string> = []
  const reached = new Set([file])
  for (const importer of reached) {
    for (const other of starsOf(resolver, importer).flatMap((place) => filesAt(resolver.project, place))) {
      const syntax = resolver.syntaxOf(other)
      if (!isTakenByStar(syntax, name)) continue
      if (syntax.module.bindings.has(name)) sources.push(other)
      else reached.add(other)
    }
  }
  return sources
}

/** The places of the modules that a variable may hold, by way of any number of imports. */
const modulesIn = (
  resolver: Resolver,
  file: string,
  bindings: ReadonlyArray<Binding>,
  seen: Set<Binding>
): Array<string> =>
  bindings.flatMap((binding) => {
    if (!binding.imported || seen.size === seen.add(binding).size) return []
    const { statement, item } = binding.imported
    const place = statement.from
      ? resolver.locate(file, statement.from.name)?.place
      : resolver.placeBoundBy(file, binding)
    if (place === undefined) return []
    return statement.from ? modulesUnder(resolver, place, item.name, seen) : place
  })

export const modulesUnder = (resolver: Resolver, place: string, name: string, seen: Set<Binding>): Array<string> => {
  const holders = filesAt(resolver.project, place).flatMap((file) => [file, ...starSources(resolver, file, name)])
  const bound = holders.flatMap((file) =>
    modulesIn(resolver, file, resolver.syntaxOf(file).module.bindings.get(name) ?? [], seen)
  )
  return existsAt(resolver.project, join(place, name)) ? [...bound, join(place, name)] : bound
}

/** The places of the modules that a read may have reached before the offset `end`. */
const modulesRead = (
  resolver: Resolver,
  file: string,
  { name, bindings, attributes }: Read,
  end: number
): Array<string> =>
  attributes
    .filter(({ start }) => start < end)
    .reduce(
      (places, attribute) => places.flatMap((place) => modulesUnder(resolver, place, attribute.name, new Set())),
      bindings.length > 0
        ? modulesIn(resolver, file, bindings, new Set())
        : modulesUnder(resolver, placeOf(file), name, new Set())
    )

/** A module's variables are known by its place, which its stub shares. Other variables are known by their scope. */
export type Holder = string | Scope

const holderOf = (file: string, scope: Scope): Holder => (scope.parent ? scope : placeOf(file))

/** Whose variable of its name a site means. If there are several, those variables are one thing. */
export const holdersOf = ({ tools: { resolver } }: Search, site: Site): Array<Holder> => {
  const { file, offset, name, scope, read, statement } = site
  const source = statement?.from && resolver.locate(file, statement.from.name)?.place
  const isListed = resolver
    .syntaxOf(file)
    .all?.names.some(({ start, end }) => start === offset && end === offset + name.length)
  const places = [
    ...(source === undefined ? [] : [source]),
    ...(read && !scope ? modulesRead(resolver, file, read, offset) : []),
    ...(isListed || (scope && !scope.parent) ? [placeOf(file)] : [])
  ]
  // In `from m import a as a` both names are the same one.
  const twin = statement?.items.some((item) => item.start === offset && item.alias === name)
    ? [holderOf(file, statement.scope)]
    : []
  const starred = places.flatMap((place) =>
    filesAt(resolver.project, place).flatMap((one) =>
      resolver.syntaxOf(one).module.bindings.has(name) ? [] : starSources(resolver, one, name).map(placeOf)
    )
  )
  return [...places, ...starred, ...twin, ...(scope?.parent ? [scope] : [])]
}

const IMPORTED_ITEMS = /\bimport\b(?:\s*\((?:#.*\r?\n|[^#)])*|(?:\\\r?\n|.)*)/g

/** A module that is fetched by a string, or by a name that is computed. */
const FETCHED =
  /(?:\b(?:import_module|__import__|importorskip)\(|\bsys\.modules\[)\s*(?:["']([\p{ID_Continue}.]+)["']\s*[,)\]])?/gu

/** Whether one of the modules at `places` is passed around, so that an attribute of any object may be one of its names. */
const isUsedAsValue = Effect.fnUntraced(function* (search: Search, places: ReadonlySet<Holder>) {
  const { resolver } = search.tools
  const names = [...places].flatMap((place) => (typeof place === "string" && baseName(place)) || [])
  const isValueIn = (file: string): boolean => {
    const text = search.project.read(file) ?? ""
    const fetches = ([, module]: RegExpMatchArray): boolean =>
      module === undefined
        ? names.some((name) => text.includes(`${name}"`) || text.includes(`${name}'`))
        : names.includes(module.replace(/.*\./, ""))
    if ([...text.matchAll(FETCHED)].some(fetches)) return true
    // Most files do not import the module whole, and need not be parsed.
    const imported = new Set(text.match(IMPORTED_ITEMS)?.flatMap(wordsOf))
    if (!names.some((name) => imported.has(name))) return false
    return resolver
      .syntaxOf(file)
      .reads.some((read) => modulesRead(resolver, file, read, Infinity).some((place) => places.has(place)))
  }
  return (yield* mapFiles(yield* search.holding(...names), isValueIn)).includes(true)
})

const isFixture = (search: Search, { file, offset, binding }: Site): boolean => {
  const decorated = binding?.kind === "definition" ? search.nodesAt(file, offset)[2] : undefined
  return (
    decorated?.children.some(
      (node) => node.type === "decorator" && /^@[\w.]*fixture\b/.test(search.textOf(file, node))
    ) ?? false
  )
}

/** pytest passes a fixture to the parameters that have its name. */
export const doubtFixtureUses = (search: Search, own: ReadonlyArray<Site>, sites: ReadonlyArray<Site>): void => {
  if (!own.some((site) => isFixture(search, site))) return
  for (const site of sites) {
    const isAsked = search.tools.resolver.syntaxOf(site.file).fixtures.has(site.name)
    const isParameter = site.scope?.bindings.get(site.name)?.[0]?.kind === "parameter"
    if (isAsked && (isParameter || search.roleOf(site) === "string")) search.add(site, "unsure")
  }
}

/**
 * An import may lead to the variable in a way that only shows as the code runs: from a module of the project that does
 * not bind the name but has a `__getattr__` or the like, or by the module's name from a folder put on `sys.path`.
 */
const doubtUnresolved = (
  search: Search,
  sites: ReadonlyArray<Site>,
  groups: ReadonlyArray<ReadonlyArray<Holder>>,
  reached: ReadonlySet<Holder>
): void => {
  const { resolver } = search.tools
  const modules = new Set([...reached].flatMap((holder) => (typeof holder === "string" ? baseName(holder) : [])))
  const isLost = (file: string, module: string): boolean =>
    modules.has(module.replace(/.*\./, "")) &&
    !resolver.locate(file, module) &&
    !resolver.isLibrary(file, boundName({ name: module }))
  const doubted = sites.filter(({ file, name, statement, read, scope }, at) => {
    const [source] = groups[at] ?? []
    if (statement?.from && isLost(file, statement.from.name)) return true
    if (
      read &&
      !scope &&
      read.bindings.some(({ imported }) => imported && !imported.statement.from && isLost(file, imported.item.name))
    )
      return true
    const isTaken = statement?.from
      ? resolver.locate(file, statement.from.name) !== undefined
      : read !== undefined && !scope
    if (!isTaken || typeof source !== "string" || existsAt(search.project, join(source, name))) return false
    const holder = resolver.fileAt(source)
    const syntax = holder === undefined ? undefined : resolver.syntaxOf(holder)
    return (
      syntax !== undefined &&
      !syntax.module.bindings.has(name) &&
      !syntax.imports.some(({ items }) => items[0]?.name === "*")
    )
  })
  const bound = new Set(doubted.flatMap((site) => site.scope ?? []))
  for (const site of sites)
    if (doubted.includes(site) || (site.scope && bound.has(site.scope))) search.add(site, "unsure")
}

/** The name of an import is the other module's, so that must be the project's, and be no module's own name. */
const checkImport = (search: Search, { file, name, binding, statement }: Site): void => {
  const { resolver } = search.tools
  const module = statement?.from?.name ?? (binding?.imported?.item.alias ? undefined : binding?.imported?.item.name)
  if (module === undefined || search.problems.length > 0) return
  const place = resolver.locate(file, module)?.place
  if (place === undefined || isForeign(place) || !existsAt(search.project, place)) {
    const message = `${quoted(name)} comes from ${quoted(module)} at ${search.project.pathOf(file)}, which is not the project's to change.`
    search.problems.push({ code: "PATH_REFUSED", message, hint: "Leave the name, or import it with as." })
  } else if (!statement || resolver.isModule(file, join(place, name))) {
    search.problems.push({
      code: "INVALID_ARGUMENT",
      message: `${quoted(name)} is a module.`,
      hint: "Use move with update_imports."
    })
  }
}

/** Adds the uses of the variable `name` of `holders`, and gives them. Those of an alias are not respelled. */
export const findVariable: (
  search: Search,
  start: Pick<Site, "file" | "name">,
  holders: ReadonlyArray<Holder>,
  aliases?: Set<Binding>
) => Answer<Array<Site>> = Effect.fnUntraced(function* (search, { file, name }, holders, aliases) {
  const [local] = holders.flatMap((holder) => (typeof holder === "string" ? [] : holder))
  const isLocal =
    local !== undefined &&
    holders.length === 1 &&
    !local.bindings.get(name)?.some(({ imported }) => imported?.item.name === name)
  const sites = isLocal
    ? search.sitesIn(file, name).filter(({ offset }) => local.start <= offset && offset < local.end)
    : yield* search.sitesOf([file, ...(yield* search.holding(name))], name)
  const groups = sites.map((site) => holdersOf(search, site))
  const reached = closureOf(holders, groups)
  const own = sites.filter((_, at) => groups[at]?.some((holder) => reached.has(holder)))
  for (const site of own) search.add(site, "use", aliases ? null : undefined)

  const all = [...own]
  const seen = aliases ?? new Set()
  for (const { file: importer, offset, statement, scope } of own) {
    const { bindings } = search.tools.resolver.syntaxOf(importer)
    const alias = statement && !scope ? bindings.find(({ imported }) => imported?.item.start === offset) : undefined
    if (alias === undefined || seen.has(alias)) continue
    if (alias.name !== name)
      all.push(
        ...(yield* findVariable(
          search,
          { file: importer, name: alias.name },
          [holderOf(importer, alias.scope)],
          seen.add(alias)
        ))
      )
  }
  if (aliases) return all

  if (!isLocal)
    search.sought = { kind: "global", places: new Set([...reached].filter((one) => typeof one === "string")) }
  for (const site of own) checkImport(search, site)
  if (!own.some(({ binding, statement }) => binding ?? statement) && search.problems.length === 0) {
    const message = `The project does not declare this ${quoted(name)}.`
    search.problems.push({ code: "PATH_REFUSED", message, hint: "Leave the name: it is built in, or a library's." })
  }
  if (!isLocal) doubtUnresolved(search, sites, groups, reached)
  const others = sites.filter((_, at) => groups[at]?.length === 0)
  const attributes = others.filter((site) => search.roleOf(site) === "attribute")
  if (!isLocal && attributes.length > 0 && (yield* isUsedAsValue(search, reached))) {
    for (const [site, { modules, owners, isUnknown }] of yield* search.ask(attributes)) {
      if (modules.some((module) => reached.has(placeOf(module)))) search.add(site, "use")
      else if (isUnknown || modules.length + owners.flat().length === 0) search.add(site, "unsure")
    }
  }
  for (const site of isLocal ? [] : others) {
    if (calleeOfKeyword(search, site).endsWith("patch.multiple")) search.add(site, "unsure")
    const object = objectOfLookup(search, site)
    const read = object && search.tools.resolver.syntaxOf(site.file).reads.find(({ start }) => start === object.start)
    if (read && modulesRead(search.tools.resolver, site.file, read, Infinity).some((place) => reached.has(place)))
      search.add(site, "unsure")
  }
  doubtFixtureUses(search, own, sites)
  search.addText(others)
  return all
})
