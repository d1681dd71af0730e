/** The uses of a class's member. Members are one thing if one overrides the other, or if one use may mean either. */
import * as Effect from "effect/Effect"
import type { Answer } from "../../../code/code.ts"
import { wordsOf } from "../../../code/names.ts"
import { perVersion } from "../../../code/project.ts"
import { quoted } from "../../../model/names.ts"
import { childAt } from "../../tree-sitter.ts"
import type { Meaning } from "../pyright/protocol.ts"
import {
  calleeOfKeyword,
  closureOf,
  isKeyOfAttributes,
  objectOfLookup,
  type Search,
  type Site,
  wholeStringAt
} from "./search.ts"
import { doubtFixtureUses, findVariable, holdersOf } from "./variables.ts"

type Owner = (typeof Meaning.Type)["owners"][number][number]

export const isPrivate = (name: string): boolean => name.startsWith("__") && !name.endsWith("__")

/** A constructor overrides nothing: its callers name its class. */
export const isConstructor = (name: string): boolean => name === "__init__" || name === "__new__"

const HEADER = /\bclass\s+(\p{ID_Continue}+)\s*(?:\[[^\]]*\]\s*)?\(([^:]*)/dgu
const ALIAS = /(?<!\p{ID_Continue})(\p{ID_Continue}+)\s+as\s+(\p{ID_Continue}+)/gu

/** The classes that may descend from those named `ancestors`, by their text. */
export const heirsOf = Effect.fnUntraced(function* (search: Search, ancestors: Iterable<string>) {
  const heirs = new Map<string, Site & { readonly hasSeveralBases: boolean }>()
  const seen = new Set(ancestors)
  for (let names = new Set(seen); names.size > 0;) {
    const next = new Set<string>()
    for (const file of yield* search.holding(...names)) {
      const text = search.project.read(file) ?? ""
      for (const [, name = "", alias = ""] of text.matchAll(ALIAS)) {
        if (names.has(name) && seen.size < seen.add(alias).size) next.add(alias)
      }
      for (const { 1: name = "", 2: bases = "", indices } of text.matchAll(HEADER)) {
        if (!wordsOf(bases).some((base) => names.has(base))) continue
        const offset = indices?.[1]?.[0] ?? 0
        heirs.set(`${offset}:${file}`, { file, offset, name, hasSeveralBases: bases.includes(",") })
        if (seen.size < seen.add(name).size) next.add(name)
      }
    }
    names = next
  }
  return [...heirs.values()]
})

/** The keys of the project's classes that a meaning takes the member from. A library's class joins nothing. */
export const ownersIn = (search: Search, { owners }: typeof Meaning.Type, name: string): Array<string> =>
  owners
    .flatMap((ancestry) => (isConstructor(name) ? ancestry.slice(0, 1) : ancestry))
    .flatMap((owner) => (search.tools.sources.has(owner.file) ? search.keyOf(owner) : []))

/** `family`, with the classes that a common heir joins to it, and the meanings that do so. */
export const withMixins = Effect.fnUntraced(function* (
  search: Search,
  name: string,
  seeds: Iterable<string>,
  known: ReadonlyArray<ReadonlyArray<string>>
) {
  const groups = [...known]
  const meanings: Array<typeof Meaning.Type> = []
  const asked = new Set<string>()
  for (;;) {
    const family = closureOf(seeds, groups)
    const fresh = [...family].filter((key) => asked.size < asked.add(key).size)
    if (fresh.length === 0 || isConstructor(name)) return { family, meanings }
    const heirs = yield* heirsOf(
      search,
      fresh.flatMap((key) => wordsOf(key).slice(-1))
    )
    const mixing = heirs.filter(({ hasSeveralBases }) => hasSeveralBases).map((heir) => ({ ...heir, name }))
    for (const meaning of (yield* search.ask(mixing)).values()) {
      meanings.push(meaning)
      groups.push(ownersIn(search, meaning, name))
    }
  }
})

/** The class in whose `__slots__` or `__match_args__` a string names a member. */
const classListing = (search: Search, site: Site): Site | undefined => {
  const nodes = wholeStringAt(search, site)
  const target = childAt(
    nodes.find(({ type }) => type === "assignment"),
    "left"
  )
  const name = childAt(
    nodes.find(({ type }) => type === "class_definition"),
    "name"
  )
  return name && /^__(?:slots|match_args)__$/.test(search.textOf(site.file, target))
    ? { ...site, offset: name.start }
    : undefined
}

/** A metaclass is given its classes' members by their names. */
const metaclassOf = (search: Search, { file, offset }: Site): Array<string> =>
  (childAt(search.nodesAt(file, offset)[1], "superclasses")?.children ?? [])
    .filter((argument) => search.textOf(file, childAt(argument, "name")) === "metaclass")
    .map((argument) => search.textOf(file, childAt(argument, "value")))

/** The keywords of these calls become a mock's attributes, but for its own options. */
const MOCKS = /(?:Mock|\bconfigure_mock|\bcreate_autospec|\bpatch\.multiple)$/
const MOCK_OPTIONS = /^(?:name|spec|spec_set|wraps|return_value|side_effect)$/

/** The keywords of these calls are the fields of the record that they copy. */
const COPIES = /^(?:(?:dataclasses|copy|attrs?)\.)?(?:replace|evolve)$|\._replace$/

/** Where the function at `definition` declares a parameter that the keyword `name` reaches. */
export const parameterOf = (
  search: Search,
  { file, offset }: Pick<Site, "file" | "offset">,
  name: string
): Site | undefined => {
  if (!search.tools.sources.has(file)) return undefined
  const all = childAt(search.nodesAt(file, offset)[1], "parameters")?.children ?? []
  const named = all.slice(all.findIndex(({ type }) => type === "positional_separator") + 1)
  return search.sitesIn(file, name).find((site) => site.binding && named.some(({ start }) => start === site.offset))
}

const mangled = (owner: string, name: string): string =>
  isPrivate(name) ? `_${owner.replace(/^_+/, "")}${name}` : name

/** Python puts the class's name before a private one, so the text alone tells what that means. */
const findPrivate = Effect.fnUntraced(function* (search: Search, start: Site, owner: string) {
  const sites = yield* search.sitesOf([start.file], start.name)
  for (const site of sites.filter((one) => search.classAround(one) === owner)) {
    if (site.scope?.kind === "class" || search.roleOf(site) === "attribute" || classListing(search, site))
      search.add(site, "use")
  }
  const spelled = mangled(owner, start.name)
  for (const site of yield* search.sitesOf(yield* search.holding(spelled), spelled)) {
    search.add(
      site,
      search.roleOf(site) === "comment" ? "comment" : "use",
      search.newName && mangled(owner, search.newName)
    )
  }
  search.addText(sites)
})

/** The places that name a class, which is a member if it stands in another. */
const usesOfClass = Effect.fnUntraced(function* (search: Search, definition: Site) {
  const aside = search.aside()
  if (definition.scope?.kind !== "class") {
    const sites = yield* findVariable(aside, definition, holdersOf(search, definition), new Set())
    return sites.map((site) => ({ site, kind: "use" as const }))
  }
  const start = aside.sitesIn(definition.file, definition.name).find(({ offset }) => offset === definition.offset)
  if (start) yield* findMember(aside, start)
  return aside.uses.flatMap(({ file, start, kind }) => {
    const site = search.sitesIn(file, definition.name).find(({ offset }) => offset === start)
    return site && (kind === "use" || kind === "unsure") ? { site, kind } : []
  })
})

/** Adds the calls of the classes whose constructor is one of `family`'s. */
const findConstructions = Effect.fnUntraced(function* (
  search: Search,
  name: string,
  classes: ReadonlyArray<Site>,
  family: ReadonlySet<string>
) {
  const heirs = yield* heirsOf(
    search,
    classes.map((one) => one.name)
  )
  const inheriting = [...(yield* search.ask(heirs.map((heir) => ({ ...heir, name, heir }))))]
    .filter(([, meaning]) => ownersIn(search, meaning, name).some((key) => family.has(key)))
    .flatMap(([{ heir }]) => search.sitesIn(heir.file, heir.name).filter(({ offset }) => offset === heir.offset))
  for (const one of [...classes, ...inheriting]) {
    for (const { site, kind } of yield* usesOfClass(search, one)) {
      const [node, ...around] = search.nodesAt(site.file, site.offset)
      const callee = node?.field === "attribute" ? around[0] : node
      if (search.tools.withClass || callee?.field === "function") search.add(site, kind, null)
    }
  }
})

const callsConstructor = perVersion((text) => /\.__(?:init|new)__(?<!\bsuper\([^()]*\)\.\w+)/.test(text))

/** Most files hold "__init__", but only in a class's own definition or after `super()`, which matter just in an heir. */
const filesToSearch = Effect.fnUntraced(function* (search: Search, { file, name, scope }: Site) {
  const holders = yield* search.holding(name)
  const owner = isConstructor(name) && scope?.kind === "class" ? search.definitionOf(file, scope) : undefined
  if (owner === undefined) return holders
  const heirs = yield* heirsOf(search, [owner.name])
  const related = new Set([...(yield* search.holding(owner.name)), ...heirs.map((heir) => heir.file)])
  return holders.filter((one) => related.has(one) || callsConstructor(search.project, one))
})

export const findMember: (search: Search, start: Site) => Answer<void> = Effect.fnUntraced(function* (search, start) {
  const { name } = start
  const privateTo = isPrivate(name) ? search.classAround(start) : undefined
  if (privateTo !== undefined) return yield* findPrivate(search, start, privateTo)

  const sites = yield* search.sitesOf([start.file, ...(yield* filesToSearch(search, start))], name)
  const classOf = (site: Site): Site | undefined =>
    site.scope?.kind === "class" ? search.definitionOf(site.file, site.scope) : classListing(search, site)
  const questions = sites.flatMap((site) => {
    const owner = classOf(site)
    const role = search.roleOf(site)
    const isAsked =
      owner !== undefined || role === "keyword" || (role === "attribute" && holdersOf(search, site).length === 0)
    return isAsked
      ? { file: site.file, offset: (owner ?? site).offset, name, site, owner, isKeyword: role === "keyword" }
      : []
  })
  const answers = Array.from(yield* search.ask(questions), ([question, meaning]) => {
    const { owner, isKeyword } = question
    // A keyword names a field only where the constructor is made from the fields.
    const isPassed = isKeyword && meaning.functions.some(({ file }) => search.tools.sources.has(file))
    const keys = [...(owner ? [search.keyOf(owner)] : []), ...ownersIn(search, meaning, name)]
    return { ...question, meaning, keys: isPassed ? [] : keys, keysIfForwarded: keys }
  })

  const first = answers.find(({ site }) => site === start)
  const { family, meanings } = yield* withMixins(
    search,
    name,
    first?.keys ?? [],
    answers.map(({ keys }) => keys)
  )
  const isOfFamily = (keys: ReadonlyArray<string>): boolean => keys.some((key) => family.has(key))
  const own = answers.filter(({ keys }) => isOfFamily(keys))
  for (const { site } of own) search.add(site, "use")
  const joined = meanings.filter((meaning) => isOfFamily(ownersIn(search, meaning, name)))
  for (const { owners } of [...joined, ...[...own, first].flatMap((answer) => answer?.meaning ?? [])]) {
    for (const { file } of owners.flat())
      if (!search.tools.sources.has(file) && !isConstructor(name)) search.foreign.add(file)
  }
  if (own.length === 0) return
  search.sought = { kind: "member", family }
  if (isConstructor(name))
    return yield* findConstructions(
      search,
      name,
      own.flatMap(({ owner }) => owner ?? []),
      family
    )

  const isOverriding = ({ owner, site, meaning }: (typeof answers)[number]): boolean =>
    owner !== undefined && meaning.isUnknown && site.binding?.kind === "definition"
  if (own.some(isOverriding)) {
    const message = `A base class cannot be resolved, so whether this overrides its ${quoted(name)} was not checked.`
    search.problems.push({ code: "NOT_CHECKED", message, hint: "Run the project's tests." })
  }

  // A class meets a protocol by its shape alone.
  const isProtocol = ({ file, isProtocol: is }: Owner): boolean => is && search.tools.sources.has(file)
  const isStructural = own.some(({ meaning }) => meaning.owners.flat().some(isProtocol))
  for (const { site, owner, meaning, keys, keysIfForwarded, isKeyword } of answers) {
    const declared = meaning.owners.flat()
    const isUntold = meaning.isUnknown || (declared.length === 0 && meaning.modules.length === 0)
    const isUnsure = isKeyword
      ? isOfFamily(keysIfForwarded) && !meaning.functions.some((one) => parameterOf(search, one, name))
      : (owner ? meaning.isUnknown : isUntold) || declared.some(isProtocol) || (isStructural && keys.length > 0)
    const mayCopy = isKeyword && meaning.isUnknown && COPIES.test(calleeOfKeyword(search, site))
    if (isUnsure || mayCopy) search.add(site, "unsure")
  }
  const metaclasses = own.flatMap(({ owner }) => (owner ? metaclassOf(search, owner) : []))
  const classes = new Set([...family, ...metaclasses].flatMap((key) => wordsOf(key).slice(-1)))
  // A TypedDict's fields are used as strings, and an enum's members may be.
  const isTypedDict = own.some(
    ({ owner }) =>
      owner &&
      /\bTypedDict\b/.test(
        search.textOf(owner.file, childAt(search.nodesAt(owner.file, owner.offset)[1], "superclasses"))
      )
  )
  for (const site of sites) {
    const isInClass = wholeStringAt(search, site).length > 0 && classes.has(search.classAround(site) ?? "")
    const isMocked = MOCKS.test(calleeOfKeyword(search, site)) && !MOCK_OPTIONS.test(name)
    const subscript = wholeStringAt(search, site)[1]
    const isKey = isTypedDict
      ? subscript !== undefined
      : subscript?.type === "subscript" &&
        classes.has(wordsOf(search.textOf(site.file, childAt(subscript, "value"))).at(-1) ?? "")
    if (isInClass || isMocked || isKey || objectOfLookup(search, site) || isKeyOfAttributes(search, site))
      search.add(site, "unsure")
  }
  doubtFixtureUses(
    search,
    own.map(({ site }) => site),
    sites
  )
  search.addText(sites)
})
