/** Which imports are in use, and which a change has left without a use. */
import * as Effect from "effect/Effect"
import { groupBy } from "../model/group.ts"
import { parentOf } from "../model/plan.ts"
import type { Code } from "./code.ts"
import { graphOf, type Link, namesAsked } from "./graph.ts"
import { editImports, inTurn, scopesOf, withSpans } from "./import-edits.ts"
import { filesOf } from "./module.ts"
import { isWithin } from "./paths.ts"
import { keyOf, type Place } from "./places.ts"
import { perVersion } from "./project.ts"
import { type Binding, type ImportSite, type Scope, startOf } from "./scope.ts"

/** The binding of an import. */
export type Imported = Binding & { readonly site: ImportSite }

export const importedIn = ({ bindings }: Scope): Array<Imported> =>
  bindings.filter((binding): binding is Imported => binding.site !== undefined)

const placeOf = ({ site }: Imported): Place => ({ file: site.file, start: startOf(site) })

/** Where a file uses each of its bindings. One that is kept without a reference counts as its own use. */
const ownUses = ({ module: { file }, bindings, references }: Scope): Map<Binding, Array<Place>> => {
  const uses = new Map(bindings.map((binding) => [binding, binding.isKept ? [{ file, start: binding.start }] : []]))
  for (const { start, bindings: meant } of references) for (const one of meant) uses.get(one)?.push({ file, start })
  return uses
}

/** The strings that are a name or a dotted name, such as the target of a mock. */
const quotedNamesIn = perVersion((text) =>
  Array.from(text.matchAll(/(["'])([\p{ID_Continue}.:]+)\1/gu), ({ index, 2: name = "" }) => ({ name, start: index }))
)

/** A name of a file that others may take, and the list that their places are added to. */
interface Offer {
  readonly file: string
  readonly name: string
  readonly places: Array<Place>
}

/** Adds the strings that reach an offer by its module's dotted name, as `patch("shop.cart.os.getcwd")` does. */
const addExactReferences = Effect.fnUntraced(function* ({ project, modules }: Code, offers: ReadonlyArray<Offer>) {
  const named = offers.flatMap((offer) =>
    (modules?.namesOf(offer.file) ?? []).map((module) => ({ offer, dotted: `${module}.${offer.name}` }))
  )
  const byName = groupBy(named, ({ dotted }) => dotted)
  // A search for many words takes longer than reading the files that a few short ones find.
  const endings = named.map(({ offer, dotted }) => (named.length > 50 ? `.${offer.name}` : dotted))
  const words = new Set(endings.flatMap((ending) => [ending, ending.replace(/\.(?=[^.]*$)/, ":")]))
  for (const file of yield* project.holding([...words])) {
    for (const { name, start } of quotedNamesIn(project, file)) {
      const parts = name.split(/[.:]/)
      for (let length = 2; length <= parts.length; length++) {
        for (const { offer } of byName.get(parts.slice(0, length).join(".")) ?? []) offer.places.push({ file, start })
      }
    }
  }
})

/** Adds the places that ask for an offer through an import. A star passes it on, so the importer offers it too. */
const addImporters = Effect.fnUntraced(function* (code: Code, first: ReadonlyArray<Offer>) {
  const graph = graphOf(code)
  const followed = new Map(first.map(({ file, places }) => [places, new Set([file])]))
  for (let offers = first; graph && offers.length > 0;) {
    const byFile = groupBy(offers, ({ file }) => file)
    const sources = new Map((yield* graph.modules([...byFile.keys()])).map((module) => [module.file, module]))
    const starred: Array<Offer> = []
    const ask = (file: string, link: Link, offer: Offer): void => {
      const { name, places } = offer
      if (link.form === "star") {
        const seen = followed.get(places)
        if (sources.get(offer.file)?.isTakenByStar?.(name) === false || seen?.has(file)) return
        seen?.add(file)
        return void starred.push({ file, name, places })
      }
      const asked = namesAsked(link, offer.file)
      // A module that is held as a value can be asked by a string, as in `patch.object(cart, "os")`.
      const isHeld = asked === undefined || link.names.some(({ members }) => members.length > 0)
      for (const one of [...(asked ?? []), ...(isHeld ? quotedNamesIn(code.project, file) : [])]) {
        if (one.name === name) places.push({ file, start: one.start })
      }
    }
    for (const { file, imports } of yield* graph.importers([...byFile.keys()])) {
      for (const link of imports) {
        for (const offer of filesOf(link.target).flatMap((source) => byFile.get(source) ?? [])) ask(file, link, offer)
      }
    }
    yield* addFreeReferences(code, starred)
    offers = starred
  }
})

/** Adds the places where each offer's own file uses its name without binding it. */
const addFreeReferences = Effect.fnUntraced(function* (code: Code, offers: ReadonlyArray<Offer>, role?: "implicit") {
  const byFile = groupBy(offers, ({ file }) => file)
  for (const { module, references } of yield* scopesOf(code, [...byFile.keys()])) {
    const free = references.filter((one) => one.bindings.length === 0 && (role === undefined || one.role === role))
    for (const { file, name, places } of byFile.get(module.file) ?? []) {
      for (const { start } of free.filter((one) => one.name === name)) places.push({ file, start })
    }
  }
})

/** For each of some imports, the places where other files reach it through its own. */
export const usesFromOutside = Effect.fnUntraced(function* (
  code: Code,
  imports: ReadonlyArray<{ readonly scope: Scope; readonly binding: Imported }>
) {
  const all = imports.map(({ scope, binding: { name, site } }) => ({
    scope,
    site,
    file: site.file,
    name,
    places: new Array<Place>()
  }))
  const offers = all.filter(({ scope, site }) => scope.passesImportsOn && site.nesting !== "local")
  for (const { file, name, places } of offers.filter(({ scope }) => scope.servesFolder)) {
    const sources = new Set(yield* code.files)
    const served = (yield* code.project.holding([name])).filter(
      (one) => sources.has(one) && isWithin(parentOf(file), one)
    )
    yield* addFreeReferences(
      code,
      served.map((one) => ({ file: one, name, places })),
      "implicit"
    )
  }
  yield* addImporters(code, offers)
  yield* addExactReferences(code, offers)
  return all.map(({ places }) => places)
})

/**
 * Where each of some imports is used: in its own file or, failing that, by the files that reach it through that one.
 * An import that is not in use has no places.
 */
export const usesOfImports = Effect.fnUntraced(function* (code: Code, imports: ReadonlyArray<Imported>) {
  const byFile = groupBy(imports, ({ site }) => site.file)
  const found = (yield* scopesOf(code, [...byFile.keys()])).flatMap((scope) => {
    const own = new Map(Array.from(ownUses(scope), ([{ start }, places]) => [start, places]))
    return (byFile.get(scope.module.file) ?? []).map((binding) => ({
      scope,
      binding,
      places: own.get(binding.start) ?? []
    }))
  })
  const uses = new Map(found.map(({ binding, places }) => [binding, places]))
  const idle = found.filter(({ places }) => places.length === 0)
  const outside = yield* usesFromOutside(code, idle)
  for (const [at, { binding }] of idle.entries()) uses.set(binding, outside[at] ?? [])
  return uses
})

/** Those of `imports` that are not in use once they have all gone, since one of them may be all that reaches another. */
export const unusedTogether = (uses: ReadonlyMap<Imported, ReadonlyArray<Place>>): Array<Imported> => {
  const gone = new Map<string, Imported>()
  for (let size = -1; size < gone.size;) {
    size = gone.size
    for (const [binding, places] of uses) {
      if (places.every((place) => gone.has(keyOf(place)))) gone.set(keyOf(placeOf(binding)), binding)
    }
  }
  return [...gone.values()]
}

/** The imports of `before` that one of `after` may have been. A rename changes its name, and a move its specifier. */
const counterpartsIn = (before: Scope, after: Scope): ((binding: Imported) => Array<Imported>) => {
  const [earlier, later] = [before, after].map((scope) => groupBy(importedIn(scope), ({ name }) => name))
  return (binding) => {
    const [old = [], now = []] = [earlier?.get(binding.name), later?.get(binding.name)]
    if (old.length === now.length) return old.filter((_, at) => now[at] === binding)
    const isAlike = ({ site }: Imported): boolean => site.from.specifier === binding.site.from.specifier
    if (old.length > 0) return old.filter(isAlike)
    return importedIn(before).filter((one) => isAlike(one) && !later?.has(one.name))
  }
}

/**
 * The imports of `files` that were in use before, and that their own file no longer uses. `backward` gives a file's
 * path of before. Other files may still reach them: `usesOfImports` tells.
 */
export const importsThatLostUses = Effect.fnUntraced(function* (
  before: Code,
  after: Code,
  files: ReadonlyArray<string>,
  backward: (file: string) => string = (file) => file
) {
  const idle = (yield* scopesOf(after, files)).flatMap((scope) => {
    const uses = ownUses(scope)
    const bindings = importedIn(scope).filter((binding) => uses.get(binding)?.length === 0)
    return bindings.length > 0 ? { scope, bindings } : []
  })
  const earlier = yield* scopesOf(
    before,
    idle.map(({ scope }) => backward(scope.module.file))
  )
  const pairs = idle.flatMap(({ scope, bindings }, at) => {
    const counterpartsOf = counterpartsIn(earlier[at] ?? scope, scope)
    return bindings.map((binding) => ({ binding, old: counterpartsOf(binding) }))
  })
  const uses = yield* usesOfImports(
    before,
    pairs.flatMap(({ old }) => old)
  )
  return pairs.flatMap(({ binding, old }) =>
    old.length > 0 && old.every((one) => uses.get(one)?.length) ? binding : []
  )
})

/** A remark about a file. */
export interface FileNote {
  readonly file: string
  readonly text: string
}

/** A note for each module that acts on loading, and that a file loaded by one of `removed` but does not in `after`. */
export const unloadedModules = Effect.fnUntraced(function* (
  before: Code,
  after: Code,
  removed: ReadonlyArray<ImportSite>
) {
  const [earlier, graph] = [graphOf(before), graphOf(after)]
  if (!earlier || !graph) return []
  const lost: Array<{ readonly file: string; readonly target: string }> = []
  for (const { file, from, item, isType } of removed) {
    const [link] = isType ? [] : yield* earlier.link(file, [{ ...from, names: item ? [item] : [] }])
    for (const target of filesOf(link?.target)) lost.push({ file, target })
  }
  const sources = new Set(lost.length > 0 ? yield* after.files : [])
  const byTarget = groupBy(
    lost.filter(({ target }) => sources.has(target)),
    ({ target }) => target
  )
  const notes: Array<FileNote> = []
  for (const { module, actsOnLoad } of yield* scopesOf(after, [...byTarget.keys()])) {
    const losers = new Set(actsOnLoad ? byTarget.get(module.file)?.map(({ file }) => file) : [])
    const [first, ...others] = yield* notLoading(after, sources, losers, module.file)
    if (first === undefined) continue
    const who = others.length > 0 ? `It and ${others.length} more no longer load` : "It no longer loads"
    notes.push({ file: first, text: `${who} ${after.project.pathOf(module.file)}, which runs code on loading.` })
  }
  return notes
})

/** The files that the imports of one load. */
const loadedBy = Effect.fnUntraced(function* (code: Code, file: string) {
  const [scope] = yield* scopesOf(code, [file])
  const [module] = yield* graphOf(code)?.modules([file]) ?? Effect.succeed([])
  return (module?.imports ?? []).flatMap(({ start, form, target }) => {
    const own = scope?.sites.filter(({ from }) => from.start === start) ?? []
    return form === "type" || (own.length > 0 && own.every((site) => site.isType)) ? [] : filesOf(target)
  })
})

/** Those of `files` that do not load `target`, however indirectly. It looks downward, since a whole project may lie above. */
const notLoading = Effect.fnUntraced(function* (
  code: Code,
  sources: ReadonlySet<string>,
  files: ReadonlySet<string>,
  target: string
) {
  const [loaders, others] = [new Set([target]), new Set<string>()]
  for (const start of files) {
    const reached = new Set([start])
    for (const file of reached) {
      const loaded = others.has(file) ? [] : yield* loadedBy(code, file)
      if (loaded.some((one) => loaders.has(one))) loaders.add(start).add(file)
      if (loaders.has(start)) break
      for (const one of loaded) if (sources.has(one)) reached.add(one)
    }
    if (!loaders.has(start)) for (const file of reached) others.add(file)
  }
  return [...files].filter((file) => !loaders.has(file))
})

const removeOrphans = Effect.fnUntraced(function* (
  before: Code,
  after: Code,
  files: ReadonlyArray<string>,
  backward?: (file: string) => string
) {
  const candidates = yield* importsThatLostUses(before, after, files, backward)
  const sites = unusedTogether(yield* usesOfImports(after, candidates)).map(({ site }) => site)
  const edits = new Map(
    Array.from(
      groupBy(sites, ({ file }) => file),
      ([file, remove]) => [file, { remove }]
    )
  )
  const spans = yield* editImports(after, edits)
  return { sites, spans, result: after.of(withSpans(after.project, spans)) }
})

/** Drops the imports of `files` whose last use went between two states. The spans are of `after`. */
export const dropOrphans = Effect.fnUntraced(function* (
  before: Code,
  after: Code,
  files: ReadonlyArray<string>,
  backward?: (file: string) => string
) {
  const { sites, spans, result } = yield* removeOrphans(before, after, files, backward)
  // A guard that went may have been the last use of another import, such as that of `TYPE_CHECKING`.
  const unguarded = new Set(sites.flatMap(({ file, nesting }) => (nesting === "guard" ? file : [])))
  const more = yield* removeOrphans(after, result, [...unguarded])
  const notes: ReadonlyArray<FileNote> = yield* unloadedModules(after, result, sites)
  return { spans: inTurn(after.project, spans, more.spans), notes }
})
