/** Points the other files at the target: their imports, re-exports and stars. */
import * as Effect from "effect/Effect"
import type { Code } from "../../code/code.ts"
import { graphOf, type Link, type LinkedModule, namesAsked } from "../../code/graph.ts"
import { importSyntaxOf, scopesOf } from "../../code/import-edits.ts"
import { areSame, bindingsOf, isSpelledOut, Meanings, scopeOf } from "../../code/meanings.ts"
import { filesOf, WHOLE } from "../../code/module.ts"
import { occurrencesOf } from "../../code/names.ts"
import { copyOf, type ImportSite, type Scope } from "../../code/scope.ts"
import { groupBy } from "../../model/group.ts"
import { quoted } from "../../model/names.ts"
import type { Range } from "../../text/offsets.ts"
import { dottedUsesOf, followMembers, type ModuleUse, moduleUsesIn } from "./members.ts"
import type { Move } from "./move.ts"
import { respell } from "./names.ts"

const importersOf = (code: Code, files: ReadonlyArray<string>) =>
  graphOf(code)?.importers(files) ?? Effect.succeed(new Array<LinkedModule>())

const isOf = ({ target }: Link, file: string): boolean => target.kind === "project" && target.files.includes(file)

/** Makes the source go on offering `names`, since it is not known which of them a place asks for. */
const keepFor = (move: Move, file: string, { start, end }: Range, names: Iterable<string>): void => {
  const some = move.isPublic ? [] : [...names]
  for (const name of some) move.kept.add(name)
  if (some.length > 0) move.mentions.push({ file, start, end, kind: "unsure", isTolerated: true })
}

/** The name by which the target itself knows what the source offered. */
const localOf = (move: Move, exported: string): string | undefined => {
  const name = move.offered.get(exported)
  if (move.source.scope.passesImportsOn) return name
  return move.offers.find((one) => one.file === move.target.file && one.exported === name)?.local
}

/** The target's own import of a name that it is to declare. */
const bringHome = Effect.fnUntraced(function* (move: Move, site: ImportSite, name: string) {
  const { target, meanings } = move
  const { local: alias, exported } = site.item ?? {}
  const [local, edits] = [localOf(move, name), move.importsOf(target.file)]
  const meaning = yield* meanings.ofSite(site)
  if (meaning.file !== target.file && !move.isMoved(meaning)) {
    // A module that is merged has only passed it on.
    const inner = move.source.scope.sites.find(({ item }) => (item?.exported ?? item?.local) === name)
    const source = inner ? { sameAs: inner } : meaning.isOwn ? { file: meaning.file } : { specifier: meaning.file }
    return void edits.retarget.push({ site, source, name: inner?.item?.name ?? meaning.exported })
  }
  edits.remove.push(site)
  if (local === undefined || (local === "default" && exported !== local)) {
    return move.conflict(
      `The default export has no name by which ${move.where(target.file, [site.from])} could use it.`
    )
  }
  if (alias === undefined && exported !== undefined) move.offers.push({ file: target.file, local, exported })
  const uses = target.scope.references.filter(({ bindings }) => bindings.some((binding) => binding.site === site))
  respell(move, target, uses, local)
  if (alias === undefined || alias === local || !target.scope.passesImportsOn) return
  for (const { file, imports } of yield* importersOf(move.code, [target.file])) {
    const asking = imports.flatMap((link) => namesAsked(link, target.file) ?? []).filter((one) => one.name === alias)
    if (asking.length > 0)
      move.conflict(`${move.where(file, asking)} takes the target's alias ${quoted(alias)}, which would go.`)
  }
})

/** Whether a file that has a name by a star needs it: for itself, or for those that import it. */
const needsName = Effect.fnUntraced(function* (
  move: Move,
  { module, references, passesImportsOn }: Scope,
  name: string,
  links: ReadonlyArray<Link>
) {
  if (!passesImportsOn) return "exported"
  if (references.some((one) => one.name === name)) return "used"
  if (yield* move.syntax.isPublic(module.file)) return "exported"
  const isAsked = links.some((link) => namesAsked(link, module.file)?.some((one) => one.name === name) ?? true)
  return isAsked ? "exported" : undefined
})

/** A star of the source gains a named import or export for each name that it loses. */
const followStar = Effect.fnUntraced(function* (
  move: Move,
  scope: Scope,
  site: ImportSite,
  links: ReadonlyArray<Link>
) {
  const { source, target, meanings } = move
  const { file, imports } = scope.module
  const edits = move.importsOf(file)
  if (move.isMerge) {
    edits.remove.push(site)
    const stars = source.scope.sites.filter(({ from }) => from.form === "star")
    const others = yield* Effect.filter(stars, ({ from }) =>
      Effect.map(meanings.fileOf(source.file, from), (one) => one !== file)
    )
    edits.add.push(...others.map((star) => ({ ...copyOf(star), beside: site })))
  }
  if (file === target.file) return
  const starred = yield* Effect.forEach(
    imports.filter(({ form }) => form === "star"),
    (one) => meanings.fileOf(file, one)
  )
  for (const [exported, name] of move.offered) {
    if (!(source.scope.module.isTakenByStar?.(exported) ?? exported !== "default")) continue
    if (!scope.passesImportsOn && (move.kept.has(exported) || scope.module.exports.has(exported))) continue
    if (bindingsOf(scope, exported).some((one) => one.site && scope.passesImportsOn && one.start > site.from.start))
      continue
    const isListed =
      !scope.passesImportsOn || (target.exports.length === 0 ? !name.startsWith("_") : source.exports.length > 0)
    if (starred.includes(target.file) && name === exported && isListed) continue
    const [here, there] = [yield* meanings.offered(file, exported), yield* meanings.offered(source.file, exported)]
    const isRebound = scope.references.some((one) => one.name === exported && one.runsOnLoad) && here[0]?.file === file
    const need = areSame(here, there) || isRebound ? yield* needsName(move, scope, exported, links) : undefined
    const isImported = scope.passesImportsOn && !move.names.has(exported)
    if (need === undefined || (need === "exported" && isImported && there.every(({ isOwn }) => !isOwn))) continue
    const isType = site.isType || move.isType(source.exports.find((one) => one.exported === exported)?.local ?? "")
    const local = need === "used" ? exported : undefined
    edits.add.push({
      source: { file: target.file },
      name,
      local,
      exported: need === "exported" ? exported : undefined,
      isType,
      like: site,
      beside: site
    })
  }
})

const MOCK = /[mM]ock(?:Module|\.module)?(?:<.*>)?\(\s*(?:import\(\s*)?["'`]$/

/** `require`, `import()` and an import type cannot be split, so they follow only if all that they take does. */
const followExpression = Effect.fnUntraced(function* (move: Move, { file, text }: LinkedModule, link: Link) {
  const { offered, source, target, code } = move
  if (!move.isMerge && MOCK.test(text.slice(Math.max(0, link.start - 80), link.start))) {
    // The importers of the moved names will not get the mock any more.
    const isKey = (name: string): boolean => occurrencesOf(name, text, code.language).length > 0 || name === "default"
    if ([...offered.keys()].some(isKey))
      move.mentions.push({ file, start: link.start, end: link.end, kind: "unsure", isTolerated: true })
    return
  }
  const isAugmented = link.form === "type" && link.names.length === 0
  const isOnlyRead =
    !isAugmented &&
    link.names.every(
      ({ name, local, members }) =>
        name !== WHOLE ||
        (local !== undefined && occurrencesOf(local, text.slice(link.end), code.language).length <= members.length)
    )
  const asked = link.names.flatMap((item) => (item.name === WHOLE ? item.members : item)).map(({ name }) => name)
  const isWhole = isOnlyRead && asked.length > 0 && asked.every((name) => offered.get(name) === name)
  if (move.isMerge || isWhole) {
    const site = { file, from: link, item: undefined, isType: false, nesting: "local" } as const
    const specifier = yield* (yield* importSyntaxOf(code)).specifier(file, { file: target.file }, site)
    move.spans.push({ file, start: link.start, end: link.end, text: specifier })
    const renamed = [...offered].find(([from, to]) => from !== to && (!isOnlyRead || asked.includes(from)))
    if (renamed)
      move.conflict(`${move.where(file, [link])} may ask for ${quoted(renamed[0])}, which the target has already.`)
    return
  }
  const mayAsk = (name: string): boolean =>
    asked.includes(name) ||
    (!isOnlyRead &&
      ((!isAugmented && (name === "default" || link.form === "type")) ||
        occurrencesOf(name, text, code.language).length > 0))
  if (file !== source.file) keepFor(move, file, link, [...offered.keys()].filter(mayAsk))
})

export const followImporters = Effect.fnUntraced(function* (move: Move, also: ReadonlyArray<string>) {
  const { code, source, target, offered, syntax, isMerge } = move
  if (syntax.sharesScope) return
  const isPublic = (move.isPublic = (yield* syntax.isPublic(source.file)) || source.scope.servesFolder === true)
  const isListed = (name: string): boolean =>
    source.scope.module.isTakenByStar?.(name) !== false || !name.startsWith("_")
  for (const name of isPublic ? offered.keys() : []) if (isListed(name)) move.kept.add(name)
  for (const use of move.staying)
    if (use.name === "globals" && use.bindings.length === 0 && source.scope.passesImportsOn)
      keepFor(move, source.file, use, offered.keys())

  const importers = (yield* importersOf(code, [source.file])).filter(({ file }) => file !== source.file)
  const scopes = yield* scopesOf(
    code,
    importers.map(({ file }) => file)
  )
  const uses: Array<ModuleUse> = []
  const stars: Array<readonly [Scope, ImportSite]> = []
  const holders = new Set<ImportSite>()
  for (const [at, module] of importers.entries()) {
    const scope = scopes[at] ?? source.scope
    const { file } = module
    for (const link of module.imports) {
      if (link.target.kind !== "project" || link.form === "implicit") continue
      const { submodules } = link.target
      const sites = scope.sites.filter(({ from }) => from.start === link.start)
      for (const site of sites) if (submodules?.get(site.item?.name ?? "")?.includes(source.file)) holders.add(site)
      if (!isOf(link, source.file)) continue
      if (isPublic && file !== target.file && (yield* syntax.isPublic(source.file, link.specifier))) continue
      // Where the default export is the module itself, any name may be read from it.
      if (link.target.isOwnDefault && !isMerge && namesAsked(link, source.file)?.some(({ name }) => name === "default"))
        keepFor(move, file, link, offered.keys())
      if (sites.length === 0) yield* followExpression(move, module, link)
      for (const site of sites) {
        const { item } = site
        const name = item && offered.get(item.name)
        const edits = () => move.importsOf(file)
        if (link.form === "star") stars.push([scope, site])
        else if (item?.name === WHOLE && item.local !== undefined) holders.add(site)
        else if (file === target.file && item && item.name !== WHOLE && (name ?? isMerge))
          yield* bringHome(move, site, item.name)
        else if (file === target.file && isMerge && !item) edits().remove.push(site)
        else if (name !== undefined || isMerge)
          edits().retarget.push({ site, source: { file: target.file }, ...(name && { name }) })
        else if (item?.name === WHOLE) keepFor(move, file, item, offered.keys())
      }
    }
    if (
      module.imports.some(({ names }) => names.some(({ name, members }) => name === WHOLE || members.length > 0)) ||
      scope.sites.some((site) => holders.has(site))
    ) {
      uses.push(...(yield* moduleUsesIn(move, scope, holders)))
    }
  }
  // A Python module that holds the source passes it on to its own importers.
  const passing = [...holders].filter(({ nesting }) => nesting !== "local" && source.scope.passesImportsOn)
  const words = new Set(
    passing.flatMap((site) =>
      isSpelledOut(site) ? [] : [...offered.keys()].map((name) => `${site.item?.local}.${name}`)
    )
  )
  const known = new Set([source.file, ...importers.map(({ file }) => file)])
  const sources = new Set(words.size > 0 ? yield* code.files : [])
  const further = (yield* code.project.holding([...words])).filter((file) => sources.has(file) && !known.has(file))
  for (const scope of yield* scopesOf(code, further)) uses.push(...(yield* moduleUsesIn(move, scope, holders)))

  const dotted = isMerge ? [] : yield* dottedUsesOf(code, source.file)
  for (const use of dotted.filter(({ isFetched }) => isFetched)) {
    const text = code.project.read(use.file) ?? ""
    const asked = [...offered.keys()].filter((name) => occurrencesOf(name, text, code.language).length > 0)
    keepFor(move, use.file, use, asked)
  }
  const home = yield* followMembers(move, uses, dotted, also)
  for (const { reference, member } of home) {
    const local = member && (localOf(move, member.name) ?? member.name)
    if (member && local) respell(move, target, [{ ...reference, end: member.end }], local)
  }
  for (const use of isMerge ? [] : uses) {
    if (!use.member) keepFor(move, use.scope.module.file, use, offered.keys())
  }
  for (const site of isMerge ? holders : []) {
    const edits = move.importsOf(site.file)
    if (edits.retarget.some((one) => one.site === site)) continue
    const isIdle = site.file !== target.file && !uses.some((use) => use.site === site)
    if (!isIdle) edits.remove.push(site)
    else if (!isSpelledOut(site)) edits.retarget.push({ site, source: { file: target.file }, name: WHOLE })
    else {
      edits.remove.push(site)
      edits.add.push({ ...copyOf(site), source: { file: target.file }, local: undefined, beside: site })
    }
  }
  const starring = source.scope.passesImportsOn ? stars.map(([{ module }]) => module.file) : []
  const links = (yield* importersOf(code, starring)).flatMap(({ imports }) => imports)
  const takers = groupBy(
    links.flatMap((link) => filesOf(link.target).map((file) => ({ file, link }))),
    ({ file }) => file
  )
  for (const [scope, site] of stars) {
    yield* followStar(move, scope, site, takers.get(scope.module.file)?.map(({ link }) => link) ?? [])
  }
})

/** Refuses a name that a star of the source or the target would newly bring to a file where it means something else. */
export const checkStars = Effect.fnUntraced(function* (move: Move, after: Code) {
  const { code, source, target, meanings } = move
  if (move.syntax.sharesScope) return
  const [old, now] = [target.scope, yield* scopeOf(after, target.file)].map(({ module }) => module.exports)
  const names = new Set([
    ...[...(now ?? [])].filter((name) => !old?.has(name)),
    ...move.offers.map(({ exported }) => exported)
  ])
  const later = new Meanings(after)
  const reached = new Set(move.offers.some(({ file }) => file === source.file) ? [source.file] : [])
  if (code.project.origin.files.has(target.file) || code.project.read(target.file)) reached.add(target.file)
  for (let next = [...reached]; next.length > 0;) {
    const starred = new Set(next)
    const isStar = ({ form, target: meant }: Link): boolean =>
      form === "star" && filesOf(meant).some((one) => starred.has(one))
    next = (yield* importersOf(code, next)).flatMap(({ file, imports }) =>
      !reached.has(file) && imports.some(isStar) ? file : []
    )
    for (const file of next) {
      reached.add(file)
      const { references, passesImportsOn } = yield* scopeOf(code, file)
      for (const name of file === source.file && move.isMerge ? [] : names) {
        const before = (yield* meanings.offered(file, name)).map((one) => move.forward(one))
        const isUsed = references.some((one) => one.name === name && passesImportsOn)
        const matters = isUsed || (before.length > 0 && (!passesImportsOn || (yield* move.syntax.isPublic(file))))
        const meant = matters ? yield* later.offered(file, name) : []
        if (meant.length === 0 || areSame(before, meant)) continue
        move.conflict(
          `${quoted(name)} would clash with another of that name in ${code.project.pathOf(file)}, which takes it by a star.`
        )
      }
    }
  }
})
