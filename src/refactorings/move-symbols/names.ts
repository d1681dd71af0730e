/** Keeps every name of the source and the target meaning what it did: by an import, an export, or a refusal. */
import * as Effect from "effect/Effect"
import { scopesOf } from "../../code/import-edits.ts"
import {
  areSame,
  bindingsOf,
  declaredIn,
  importOf,
  isSpelledOut,
  isTopLevel,
  type Meaning
} from "../../code/meanings.ts"
import { WHOLE } from "../../code/module.ts"
import { keyOf } from "../../code/places.ts"
import { copyOf, type ImportSite, type Reference, type WantedImport } from "../../code/scope.ts"
import { type Passage, within } from "../../code/statements.ts"
import { invalidArgument } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { quoted } from "../../model/names.ts"
import { withEnding } from "../../text/lines.ts"
import { contains } from "../../text/offsets.ts"
import { membersAfter } from "./members.ts"
import { type Move, rangeOf, type Side } from "./move.ts"

const isFree = ({ bindings }: Reference): boolean => bindings.length === 0
const isOuter = ({ bindings }: Reference): boolean => bindings.length === 0 || bindings.some(isTopLevel)

/** Whether the target may take `name` in some meanings: it has no such name, or means the same by it. */
const isOpenFor = Effect.fnUntraced(function* (move: Move, name: string, meanings: ReadonlyArray<Meaning>) {
  const { file, scope } = move.target
  const places = [...bindingsOf(scope, name), ...scope.references.filter((one) => one.name === name && isFree(one))]
  const all = places.length > 0 ? yield* move.meanings.ofName(file, name) : meanings
  const present = hasOnlyStandIns(move.target, name) ? all.filter((one) => one.file !== file) : all
  const forward = (some: ReadonlyArray<Meaning>): Array<Meaning> => some.map((one) => move.forward(one))
  if (
    areSame(forward(present), forward(meanings)) &&
    !present.some((one) => one.file === file && move.names.has(name))
  ) {
    return true
  }
  const what = present.length === 0 ? "is a global" : "already means something else"
  move.conflict(`${quoted(name)} ${what} at ${move.where(file, places.slice(0, 1))}.`)
  return false
})

const declarationsOf = ({ statements }: Side, name: string): Array<Passage> =>
  statements.filter(({ declares }) => declares.includes(name))

/** Whether both files declare a name in the same words, and the two can never come to differ. */
const isTwin = (move: Move, name: string): boolean => {
  const [ours, theirs] = [move.source, move.target].map((side) =>
    declarationsOf(side, name)
      .map(
        ({ start, end, modifiers }) =>
          side.text.slice(start, modifiers?.start ?? end) + side.text.slice(modifiers?.end ?? end, end)
      )
      .map((text) => withEnding(text, "\n").replace(/;$/, ""))
      .join("\n")
  )
  const isStateless = (side: Side): boolean =>
    declarationsOf(side, name).every(({ isMutable }) => !isMutable) &&
    !side.statements.some(({ completes }) => completes === name) &&
    !side.scope.references.some((one) => one.name === name && one.isWrite && isOuter(one))
  return ours === theirs && name !== "default" && isStateless(move.source) && isStateless(move.target)
}

/** Makes room in the target for the moved names. */
export const admitNames = Effect.fnUntraced(function* (move: Move) {
  const { source, target, syntax } = move
  for (const name of move.names) {
    if (name === "_" || name === "default" || (syntax.sharesScope && name === "init")) continue
    if (declarationsOf(target, name).length > 0 && isTwin(move, name)) move.twins.add(name)
    else if (syntax.sharesScope) continue
    else if (yield* isOpenFor(move, name, [declaredIn(source.file, name)])) {
      move.importsOf(target.file).remove.push(...bindingsOf(target.scope, name).flatMap(({ site }) => site ?? []))
    }
    const imported = bindingsOf(source.scope, name).filter(({ site, start }) => site && !move.takes(start))
    if (imported.length === 0 || move.isMerge) continue
    const message = `${quoted(name)} is also imported, at ${move.where(source.file, imported)}.`
    move.problems.push(invalidArgument(message, "Give the import another name with an edit in this batch."))
  }
  const [ours, theirs] = [move.moved, target.statements].map((some) => [...some].find(({ kind }) => kind === "main"))
  if (ours && theirs) {
    const message = `Both files run as programs, so each would run the other's if __name__ (${move.where(source.file, [ours])} ${move.where(target.file, [theirs])}).`
    move.problems.push({ code: "NAME_CONFLICT", message, hint: "Remove one of the two with an edit in this batch." })
  }
})

/** Refuses a target whose declarations other files use as globals, since an import or an export would end that. */
export const checkGlobals = Effect.fnUntraced(function* (move: Move) {
  const { code, target, syntax } = move
  if (syntax.sharesScope || !target.scope.module.isGlobal || target.exports.length > 0) return
  const names = target.statements.flatMap(({ declares }) => declares)
  const sources = new Set(yield* code.files)
  const holding = (yield* code.project.holding(names)).filter((file) => sources.has(file) && file !== target.file)
  for (const { module, references } of yield* scopesOf(code, holding)) {
    const use = references.find((one) => isFree(one) && names.includes(one.name))
    if (use === undefined) continue
    const message = `${quoted(use.name)} would no longer be a global for ${move.where(module.file, [use])}, since the target would become a module.`
    return void move.problems.push({ code: "NAME_CONFLICT", message, hint: "Choose another file." })
  }
})

/** Refuses a variable that one file would assign while the other uses it. */
export const checkVariables = (move: Move): void => {
  const { source, going, staying, names, syntax } = move
  if (syntax.sharesScope || move.isMerge) return
  const isBound = (one: Reference): boolean => !isFree(one) && isOuter(one) && one.role !== "export"
  const [ours, theirs] = [going, staying].map((some) => groupBy(some.filter(isBound), ({ name }) => name))
  for (const name of new Set([...names, ...(ours?.keys() ?? [])])) {
    const [home = [], away = []] = names.has(name)
      ? [ours?.get(name), theirs?.get(name)]
      : [theirs?.get(name), ours?.get(name)]
    const declarations = declarationsOf(source, name)
    const left = names.has(name) ? declarations.filter((one) => !move.moved.has(one)) : []
    // An ES module's import follows the variable, where Python's is a copy of its value at that moment.
    const isCopied = source.scope.passesImportsOn && away.length > 0
    const isBetween = ({ start, runsOnLoad }: Reference): boolean =>
      runsOnLoad && declarations.some((one) => one.end <= start) && declarations.some((one) => one.start > start)
    const assigned = [...away.filter(({ isWrite }) => isWrite), ...left]
    // Moved code runs once the source has loaded, and so after what the source assigns below it.
    const firstRead = away.find(({ runsOnLoad }) => runsOnLoad)?.start ?? Infinity
    const writes = home.filter(
      ({ isWrite, runsOnLoad, start }) => isWrite && (runsOnLoad ? start > firstRead : isCopied)
    )
    const stale = writes.length > 0 || !isCopied ? writes : away.filter(isBetween)
    if (assigned.length + stale.length === 0) continue
    const users = source.statements.filter(
      (one) =>
        !move.moved.has(one) &&
        one.kind === "declaration" &&
        [...home, ...away].some(({ start }) => one.start <= start && start < one.end)
    )
    const others = new Set([...(names.has(name) ? [] : [name]), ...users.flatMap(({ declares }) => declares)])
    move.problems.push({
      code: "STILL_USED",
      message:
        assigned.length > 0
          ? `${quoted(name)} would be assigned from another module, at ${move.where(source.file, assigned)}.`
          : `${quoted(name)} is rebound at ${move.where(source.file, stale)}, so another value would be read at ${move.where(source.file, away)}.`,
      hint: others.size > 0 ? `Move ${[...others].join(", ")} too.` : "Leave it with the code that assigns it."
    })
  }
}

/** What follows a name in a statement that alters its value: an assignment to a part of it, or a collection's method. */
const ALTERATION =
  /^(?:(?:\.[\w$]+|\[[^\]\n]*\])+\s*[-+*|]?=(?!=)|\.(?:append|extend|insert|update|add|set|push|pop|remove|delete|clear|sort)\()/

/** Refuses code that reads, on loading, what the source alters further down. Once moved it would run after that. */
export const checkOrder = (move: Move): void => {
  const { source, moved, names } = move
  if (move.syntax.sharesScope || move.isMerge) return
  const readBy = (passage: Passage): Array<string> =>
    within(source.scope.references, passage).flatMap((one) => (one.runsOnLoad && !isFree(one) ? one.name : []))
  for (const action of source.statements.filter((one) => one.kind === "action" && !moved.has(one))) {
    const [subject] = within(source.scope.references, action)
    if (subject?.start !== action.start || names.has(subject.name)) continue
    if (!ALTERATION.test(source.text.slice(subject.end, action.end))) continue
    const read = new Set([...moved].filter(({ start }) => start < action.start).flatMap(readBy))
    for (const name of read) for (const other of declarationsOf(source, name).flatMap(readBy)) read.add(other)
    if (!read.has(subject.name) || declarationsOf(source, subject.name).length === 0) continue
    move.problems.push({
      code: "STILL_USED",
      message: `The moved code needs ${quoted(subject.name)} on loading, and would get it only after ${move.where(source.file, [action])} has altered it.`,
      hint: "Leave it, or move that statement too with move_to in this batch."
    })
  }
}

/** Writes `name` for some uses of an alias, in a file that is to declare it. */
export const respell = (move: Move, side: Side, uses: ReadonlyArray<Reference>, name: string): void => {
  const { file, scope, exports } = side
  for (const use of uses.filter((one) => one.name !== name || one.end - one.start !== name.length)) {
    const { start, end } = use
    const entry = exports.find((one) => one.entry?.start === start)
    move.renamed.set(keyOf({ file, start }), name)
    if (entry && !scope.passesImportsOn) {
      move.withdrawn.push({ file, start })
      move.offers.push({ file, local: name, exported: entry.exported })
    } else if (entry || scope.isHidden(name, start)) {
      move.conflict(
        `${quoted(use.name)} cannot become ${quoted(name)} at ${move.where(file, [use])}, where that means something else.`
      )
    } else move.spans.push({ file, start, end, text: use.isShorthand ? `${use.name}: ${name}` : name })
  }
}

/** The name by which the target itself knows one of its exports. */
const localIn = ({ exports, scope }: Side, exported: string): string | undefined =>
  scope.passesImportsOn ? bindingsOf(scope, exported)[0]?.name : exports.find((one) => one.exported === exported)?.local

/** Gives the target an import of the source. What the source took from the target needs none there. */
const carry = Effect.fnUntraced(function* (
  move: Move,
  name: string,
  sites: ReadonlyArray<ImportSite>,
  uses: ReadonlyArray<Reference>
) {
  const { source, target, meanings } = move
  const meant = yield* Effect.forEach(sites, (site) => meanings.ofSite(site))
  const [site, meaning] = [sites[0], meant[0]]
  let wanted = sites.map((one): WantedImport => ({
    ...copyOf(one),
    exported: move.isMerge ? one.item?.exported : undefined
  }))
  if (site && meaning && sites.length === 1) {
    const isFromTarget = (yield* meanings.fileOf(source.file, site.from)) === target.file
    const own =
      meaning.file === target.file ? meaning.name : isFromTarget ? localIn(target, site.item?.name ?? "") : undefined
    if (own !== undefined && own !== WHOLE && own !== "default") return respell(move, source, uses, own)
    if (own === WHOLE || (isFromTarget && site.item?.name === WHOLE)) {
      const depth = isSpelledOut(site) ? site.from.specifier.split(".").length - 1 : 0
      const members = uses.map((use) => ({ use, member: membersAfter(source.text, use)[depth] }))
      const locals = members.map(({ member }) => member && localIn(target, member.name))
      if (locals.every((local) => local !== undefined && local !== "default")) {
        for (const [at, { use, member }] of members.entries())
          respell(move, source, [{ ...use, end: member?.end ?? use.end }], locals[at] ?? "")
        return
      }
    } else if (isFromTarget) {
      const origin = meaning.isOwn ? { file: meaning.file } : { specifier: meaning.file }
      wanted = [{ ...copyOf(site), source: origin, name: meaning.exported }]
    }
  }
  if (!(yield* isOpenFor(move, name, meant))) return
  const present = bindingsOf(target.scope, name).flatMap((binding) => binding.site ?? [])
  const isWeaker = present.every(({ isType }) => isType) && wanted.some(({ isType }) => !isType)
  if (isWeaker) move.importsOf(target.file).remove.push(...present.filter((one) => !isSpelledOut(one)))
  const isLacking = target.uncertain?.has(name) && !source.uncertain?.has(name) && !isWeaker
  if (isLacking && present.some(({ nesting }) => nesting === undefined)) {
    return move.conflict(`${quoted(name)} is deleted again in ${move.code.project.pathOf(target.file)}.`)
  }
  if (isWeaker || isLacking || present.length === 0 || sites.some(isSpelledOut))
    move.importsOf(target.file).add.push(...wanted)
})

const submoduleOf = Effect.fnUntraced(function* ({ source: { file }, syntax, meanings }: Move, name: string) {
  if (!(yield* syntax.isPublic(file)) || (yield* syntax.isGlobal(file, name))) return undefined
  return yield* meanings.fileOf(file, importOf(`.${name}`))
})

/** Gives the target the names that only a star of the source binds, and leaves its globals global. */
const carryFree = Effect.fnUntraced(function* (move: Move, name: string, uses: ReadonlyArray<Reference>) {
  const { source, target, meanings, syntax } = move
  const stars = source.scope.sites.filter(({ from }) => source.scope.stars.some(({ start }) => start === from.start))
  const meant = yield* meanings.ofName(source.file, name)
  const present = yield* meanings.ofName(target.file, name)
  if (
    meant.length === 0 &&
    present.length > 0 &&
    !(syntax.sharesScope && present.every(({ file }) => file === target.file))
  ) {
    const there = move.where(target.file, [...bindingsOf(target.scope, name), ...target.scope.stars].slice(0, 1))
    return move.conflict(
      `${quoted(name)} is a global at ${move.where(source.file, uses.slice(0, 1))}, and would mean the one of ${there}.`
    )
  }
  // A package has its modules' names as soon as those are loaded.
  const sibling = source.scope.passesImportsOn && meant.length === 0 ? yield* submoduleOf(move, name) : undefined
  if (sibling !== undefined) {
    return void move.importsOf(target.file).add.push({ source: { file: sibling }, name: WHOLE, local: name })
  }
  if (meant.length > 0 && (!(yield* isOpenFor(move, name, meant)) || present.length > 0)) return
  for (const star of stars.toReversed()) {
    const file = yield* meanings.fileOf(source.file, star.from)
    const offers =
      file === undefined || syntax.sharesScope ? undefined : (yield* meanings.offered(file, name)).length > 0
    if (offers && meant.length > 0)
      return void move.importsOf(target.file).add.push({ ...copyOf(star), isStar: false, name })
    const mayOffer = offers === undefined && meant.length === 0 && (!syntax.sharesScope || /^\p{Lu}/u.test(name))
    if (!mayOffer) continue
    move.importsOf(target.file).add.push(copyOf(star))
  }
})

/** Whether the import of a name of the source is one of a type. Any other import fails if the name is missing, which is refused. */
const isForTypes = (move: Move, name: string, uses: ReadonlyArray<Reference>, typesApart: boolean): boolean => {
  const { file, scope, uncertain } = move.source
  const isUncertain = uncertain?.has(name) === true
  if (uses.every(({ isType }) => isType)) return typesApart || isUncertain || !scope.passesImportsOn
  if (isUncertain) {
    const message = `${quoted(name)} (${move.where(file, bindingsOf(scope, name))}) may be unbound once its module has loaded, so the import that ${move.where(file, uses)} would need can fail.`
    move.problems.push({
      code: "STILL_USED",
      message,
      hint: "Move it together with all the code that uses it, or bind it in every case."
    })
  }
  return false
}

/**
 * Gives the target what the moved code needs. With `typesApart`, a name that only types need is imported so that nothing
 * is loaded for it, even in Python, where that hides it from code that reads annotations.
 */
export const bringNeeds = Effect.fnUntraced(function* (move: Move, typesApart: boolean) {
  const { source, target, syntax } = move
  const needs = new Map<string, ReadonlyArray<Reference>>(groupBy(move.going.filter(isOuter), ({ name }) => name))
  for (const site of move.isMerge ? source.scope.sites : []) {
    const { from, item, nesting } = site
    if (nesting === "local" || move.takes(from.start) || from.specifier === "__future__") continue
    if (item?.local !== undefined) needs.set(item.local, needs.get(item.local) ?? [])
    else if (item === undefined && (yield* move.meanings.fileOf(source.file, from)) !== target.file) {
      move.importsOf(target.file).add.push(copyOf(site))
    }
  }
  const text = [...move.moved]
    .map((passage) => rangeOf(source, passage))
    .map(({ start, end }) => source.text.slice(start, end))
  const implied = syntax.impliedBy?.(text.join("")) ?? []
  const bare = source.scope.sites.filter(({ from, item }) => !item && implied.includes(from.specifier))
  move.importsOf(target.file).add.push(...bare.map(copyOf))
  for (const [name, uses] of needs) {
    const bindings = uses.length > 0 && uses.every(isFree) ? [] : bindingsOf(source.scope, name)
    const sites = bindings.flatMap(({ site, start }) => (site && !move.takes(start) ? site : []))
    if (move.names.has(name) && sites.length === 0) continue
    if (bindings.length === 0) yield* carryFree(move, name, uses)
    else if (sites.length === bindings.length || move.isMerge || hasOnlyStandIns(source, name)) {
      const used = sites.filter(
        (site) => move.isMerge || uses.some((use) => use.bindings.some((one) => one.site === site))
      )
      yield* carry(move, name, used, uses)
    } else if (!syntax.sharesScope && (yield* isOpenFor(move, name, yield* move.meanings.ofName(source.file, name)))) {
      const own = source.exports.filter(({ local }) => local === name)
      const exported = (own.find((one) => one.exported === name) ?? own[0])?.exported ?? name
      if (own.length === 0 && !source.scope.passesImportsOn) yield* exportFrom(move, source, name)
      const isType = isForTypes(move, name, uses, typesApart)
      const present = bindingsOf(target.scope, name).flatMap(({ site }) => site ?? [])
      if (present.some((site) => isType || !site.isType)) continue
      move.importsOf(target.file).remove.push(...present)
      move.importsOf(target.file).add.push({ source: { file: source.file }, name: exported, local: name, isType })
    }
  }
})

/** Whether a guard binds a name by an import or else by a stand-in that needs nothing, so that it can be copied. */
const hasOnlyStandIns = ({ scope, statements }: Side, name: string): boolean => {
  const bindings = bindingsOf(scope, name)
  const guard = statements.find((statement) => bindings.every((binding) => contains(statement, binding)))
  const start = bindings.find(({ site }) => !site)?.start ?? 0
  const needsNothing =
    guard && within(scope.references, { start, end: guard.end }).every((one) => isFree(one) || one.name === name)
  return needsNothing === true && bindings.some(({ site }) => site?.nesting === "guard")
}

/** Exports a name that was private. */
const exportFrom = Effect.fnUntraced(function* (move: Move, { file }: Side, local: string) {
  const taken = (yield* move.meanings.offered(file, local)).map((one) => move.forward(one))
  if (taken.length > 0 && !areSame(taken, [declaredIn(file, local)])) {
    move.conflict(
      `${quoted(local)} must be exported, but ${move.code.project.pathOf(file)} exports something else by that name.`
    )
  }
  move.offers.push({ file, local, exported: local })
})

/** Decides by which name the target offers what the source did. */
export const offerNames = Effect.fnUntraced(function* (move: Move) {
  const { source, target, meanings } = move
  if (move.syntax.sharesScope) return
  if (source.scope.passesImportsOn) {
    for (const { name, site } of source.scope.bindings.filter(isTopLevel)) {
      if (!move.names.has(name) && !move.isMerge) continue
      const isFromTarget = site?.item && (yield* meanings.fileOf(source.file, site.from)) === target.file
      move.offered.set(name, isFromTarget && site.item.name !== WHOLE ? site.item.name : name)
    }
    for (const { local } of source.exports)
      if (move.offered.has(local)) move.offers.push({ file: target.file, local, exported: local })
    return
  }
  const passed = move.isMerge ? source.scope.sites.filter(({ item }) => item?.exported !== undefined) : []
  const exports = source.exports.filter(({ local }) => move.isMerge || move.names.has(local))
  for (const exported of new Set(
    [...exports, ...passed.map(({ item }) => item)].flatMap((one) => one?.exported ?? [])
  )) {
    const meant = (yield* meanings.offered(source.file, exported)).map((one) => move.forward(one))
    const site = passed.find(({ item }) => item?.exported === exported)
    const local =
      meant[0]?.file === target.file ? meant[0].name : exports.find((one) => one.exported === exported)?.local
    const isAlike = (present: ReadonlyArray<Meaning>): boolean =>
      areSame(
        present.map((one) => move.forward(one)),
        meant
      ) && !(local === "default" && present[0]?.file === target.file)
    const [name] = yield* Effect.filter([...new Set([exported, local ?? exported])], (one) =>
      Effect.map(meanings.offered(target.file, one), (present) => present.length === 0 || isAlike(present))
    )
    if (name === undefined) {
      move.conflict(`${move.code.project.pathOf(target.file)} already exports something else as ${quoted(exported)}.`)
      continue
    }
    move.offered.set(exported, name)
    const reExport = target.scope.sites.find(({ item }) => item?.exported === name)
    if (local === undefined) {
      if (site && !reExport) move.importsOf(target.file).add.push({ ...copyOf(site), exported: name })
      continue
    }
    move.offers.push({ file: target.file, local, exported: name })
    if (reExport) move.importsOf(target.file).remove.push(reExport)
    for (const { modifiers } of move.twins.has(local) ? [] : declarationsOf(source, local)) {
      if (
        modifiers === undefined ||
        (exported === "default") !== source.text.slice(modifiers.start, modifiers.end).includes("default")
      )
        continue
      if (name !== exported) move.spans.push({ ...modifiers, file: source.file, text: "export " })
      const entry = target.exports.find((one) => one.exported === name)?.entry
      if (entry) move.withdrawn.push({ file: target.file, start: entry.start })
    }
  }
})

/** The name by which the source can import a moved declaration. */
const exportedAs = Effect.fnUntraced(function* (move: Move, local: string) {
  const names = move.offers.flatMap((one) => (one.file === move.target.file && one.local === local ? one.exported : []))
  if (move.source.scope.passesImportsOn || names.includes(local)) return local
  if (names[0] === undefined) yield* exportFrom(move, move.target, local)
  return names[0] ?? local
})

/** Imports back what the rest of the source uses, and makes it offer the moved names no more, but for those that are `kept`. */
export const mendSource = Effect.fnUntraced(function* (move: Move, typesApart: boolean) {
  const { source, target, kept } = move
  if (move.isMerge || move.syntax.sharesScope) return
  const { file, scope } = source
  const { add } = move.importsOf(file)
  const from = { file: target.file }
  const uses = groupBy(
    move.staying.filter((one) => move.names.has(one.name) && !isFree(one) && isOuter(one) && one.role !== "export"),
    ({ name }) => name
  )
  for (const name of [...move.copied].flatMap(({ declares }) => declares)) uses.delete(name)
  for (const [local, some] of uses) {
    const isKept = scope.passesImportsOn && kept.has(local)
    const isType = isForTypes(move, local, some, typesApart) && !isKept
    add.push({ source: from, name: yield* exportedAs(move, local), local, isType })
  }
  for (const exported of kept) {
    const local = source.exports.find((one) => one.exported === exported)?.local
    const name = move.offered.get(exported)
    if (!scope.passesImportsOn) add.push({ source: from, name, exported, isType: move.isType(local ?? "") })
    else if (!uses.has(exported)) add.push({ source: from, name, exported: name })
  }
  for (const { local, exported, entry } of source.exports) {
    if (entry && move.names.has(local) && !(scope.passesImportsOn && kept.has(exported)))
      move.withdrawn.push({ file, start: entry.start })
  }
})
