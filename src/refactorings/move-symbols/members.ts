/** Follows the uses of moved names that go through the module: `cart.total`, and "shop.cart.total" in a string. */
import * as Effect from "effect/Effect"
import type { Code } from "../../code/code.ts"
import { type DottedName, dottedNameIn, findDottedNames } from "../../code/dotted-names.ts"
import { importSyntaxOf } from "../../code/import-edits.ts"
import { bindingsOf, importOf, isSpelledOut } from "../../code/meanings.ts"
import { type Name, WHOLE } from "../../code/module.ts"
import { faultOfName, wordsOf } from "../../code/names.ts"
import type { Project } from "../../code/project.ts"
import type { ImportSite, Reference, Scope } from "../../code/scope.ts"
import { groupBy } from "../../model/group.ts"
import { quoted } from "../../model/names.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import { lineStart, type Range } from "../../text/offsets.ts"
import type { Move } from "./move.ts"

const MEMBER = /\s*\??\.\s*([\p{ID_Start}_$][\p{ID_Continue}$]*)/uy

/** The `b` and `c` of `a.b.c`. */
export const membersAfter = (text: string, { end }: Range): Array<Name> => {
  const members: Array<Name> = []
  MEMBER.lastIndex = end
  for (let name; (name = MEMBER.exec(text)?.[1]) !== undefined;) {
    members.push({ name, start: MEMBER.lastIndex - name.length, end: MEMBER.lastIndex })
  }
  return members
}

/** The name of a module, which is that of its folder for the file that stands for one. */
export const stemOf = (file: string): string => {
  const stem = baseName(file).replace(/(?:\.d)?\.\w+$/, "")
  return /^(?:index|__init__)$/.test(stem) && parentOf(file) !== "" ? baseName(parentOf(file)) : stem
}

const before = (text: string, { start }: Range): string => text.slice(Math.max(0, start - 80), start)

const PATCHER = /\b(?:patch(?:\.object)?|[sd]e[tl]attr|spyOn)\(\s*(?:target=)?["']?$/
const FETCHER = /\b(?:(?:import_module|__import__|importorskip)\(|sys\.modules\[)\s*["']$/
const READER = /\b(?:get|has)attr\(\s*$/
const ASSIGNMENT = /[ \t]*(?:[-+*/%&|^@]|\*\*|\/\/|<<|>>)?=(?!=)/y
const QUOTED_MEMBER = /\s*([,[])\s*["']([\p{ID_Continue}$]+)["'](?=\s*[,)\]])/uy

const IMPORTED = / import (\([^)]*\)|[\p{ID_Continue}, ]+)/uy

const matchAt = (pattern: RegExp, text: string, offset: number): RegExpExecArray | null => {
  pattern.lastIndex = offset
  return pattern.exec(text)
}

/** A place where the source module is named as a whole. The range is that of the expression that gives it. */
export interface ModuleUse extends Range {
  readonly scope: Scope
  readonly reference: Reference
  readonly site: ImportSite
  /** What is asked of it. Nothing if the module is handed on as a value. */
  readonly member: Name | undefined
  readonly isQuoted: boolean
  readonly effect: "read" | "patch" | "assign"
}

const useAt = (scope: Scope, reference: Reference, site: ImportSite, end: number): ModuleUse => {
  const { text } = scope.module
  const use = { scope, reference, site, start: reference.start, end }
  const [member] = membersAfter(text, use)
  if (member && /^__(?:all|dict)__$/.test(member.name))
    return { ...use, member: undefined, isQuoted: false, effect: "read" }
  if (member) {
    const startsStatement = /(?:^|;|\bdel)\s*$/.test(text.slice(lineStart(text, use.start), use.start))
    const isAssigned = startsStatement && matchAt(ASSIGNMENT, text, member.end) !== null
    return { ...use, member, isQuoted: false, effect: isAssigned ? "assign" : "read" }
  }
  const [all = "", opener, name] = matchAt(QUOTED_MEMBER, text, end) ?? []
  const isPatched = PATCHER.test(before(text, use))
  const isAsked = name !== undefined && (opener === "[" || isPatched || READER.test(before(text, use)))
  const stop = end + all.length - 1
  const asked = isAsked ? { name, start: stop - name.length, end: stop } : undefined
  return { ...use, member: asked, isQuoted: true, effect: isAsked && isPatched ? "patch" : "read" }
}

/** The places where a file names the source module, also as a member of its package or of another module. */
export const moduleUsesIn = Effect.fnUntraced(function* (move: Move, scope: Scope, holders: ReadonlySet<ImportSite>) {
  const { meanings, source } = move
  const { file, text } = scope.module
  const stem = stemOf(source.file)
  const words = new Set([stem, ...move.offered.keys()])
  const uses: Array<ModuleUse> = []
  for (const reference of scope.references) {
    const sites = reference.bindings.flatMap(({ site }) => site ?? [])
    const site = sites.find((one) => holders.has(one)) ?? sites[0]
    if (site?.item === undefined || reference.role === "implicit") continue
    if (holders.has(site) && !isSpelledOut(site)) {
      uses.push(useAt(scope, reference, site, reference.end))
      continue
    }
    const members = scope.passesImportsOn ? membersAfter(text, reference) : []
    const { from, item } = site
    const mayBeIt = scope.passesImportsOn && (item.name === stem || members.some(({ name }) => words.has(name)))
    if (!holders.has(site) && !mayBeIt) continue
    let dotted = isSpelledOut(site)
      ? reference.name
      : item.name === WHOLE
        ? from.specifier
        : `${from.specifier.replace(/[^.]$/, "$&.")}${item.name}`
    const first = yield* meanings.ofSite(site)
    let module = first.name === WHOLE && first.isOwn ? first.file : undefined
    let end = reference.end
    for (const member of members) {
      if (module === source.file) break
      dotted += `.${member.name}`
      const [inner] = module === undefined ? [] : yield* meanings.offered(module, member.name)
      module = inner?.name === WHOLE && inner.isOwn ? inner.file : yield* meanings.fileOf(file, importOf(dotted))
      end = member.end
    }
    if (module === source.file) uses.push(useAt(scope, reference, site, end))
  }
  return uses
})

/** A dotted name in a string or in prose, with what it asks of the source module. */
export interface DottedUse extends DottedName {
  readonly member: string | undefined
  /** What it takes, if it stands in the text of a `from` import. */
  readonly taken: ReadonlyArray<string>
  /** It names the very thing that a test replaces, and no member of that. */
  readonly isPatched: boolean
  /** It is the name by which the module itself is fetched, as by `import_module`. */
  readonly isFetched: boolean
}

export const dottedUsesOf = Effect.fnUntraced(function* (code: Code, path: string, project: Project = code.project) {
  const found = yield* findDottedNames(code, { path, within: { project, backward: (file) => file } })
  return found.map((one): DottedUse => {
    const text = project.read(one.file) ?? ""
    const [, member, more] = text.slice(one.module.end, one.end).split(/[.:]/)
    const items = before(text, one).endsWith("from ") ? matchAt(IMPORTED, text, one.end)?.[1] : undefined
    const taken = items?.split(",").flatMap((item) => wordsOf(item)[0] ?? []) ?? []
    return {
      ...one,
      member,
      taken,
      isFetched: member === undefined && one.kind !== "docs" && FETCHER.test(before(text, one)),
      isPatched: more === undefined && one.kind === "exact" && PATCHER.test(before(text, one))
    }
  })
})

/** Writes the target's module for the source's at some uses of one import, and imports that if need be. */
const requalify = Effect.fnUntraced(function* (move: Move, uses: readonly [ModuleUse, ...Array<ModuleUse>]) {
  const [{ scope, site }] = uses
  const { file } = scope.module
  const { target, code, meanings } = move
  const isVisible = (name: string): boolean => uses.every(({ start }) => !scope.isHidden(name, start))
  const isUnused = (name: string): boolean =>
    isVisible(name) && ![...scope.bindings, ...scope.references].some((one) => one.name === name)
  const present = yield* Effect.filter(
    scope.sites.filter((one) => one.nesting === undefined && !isSpelledOut(one) && (site.isType || !one.isType)),
    (one) =>
      one.item?.local !== undefined && (one.item.name === WHOLE || one.item.name === stemOf(target.file))
        ? Effect.map(meanings.ofSite(one), (meaning) => meaning.file === target.file && meaning.name === WHOLE)
        : Effect.succeed(false)
  )
  let text = present.map(({ item }) => item?.local ?? "").find(isVisible)
  if (text === undefined) {
    const wanted = { source: { file: target.file }, name: WHOLE, isType: site.isType, like: site, beside: site }
    const dotted = isSpelledOut(site) ? yield* (yield* importSyntaxOf(code)).specifier(file, wanted.source, site) : ""
    const [root = ""] = dotted.split(".")
    const isPackage = bindingsOf(scope, root).some((one) => one.site && isSpelledOut(one.site)) && isVisible(root)
    const canSpellOut = root !== "" && (root === site.item?.local || isPackage || isUnused(root))
    const stem = stemOf(target.file).replace(/[^\p{ID_Continue}$]+(.?)/gu, (_, next: string) => next.toUpperCase())
    const suffix = scope.passesImportsOn ? "_module" : "Module"
    let local = faultOfName(code.language, stem, false) === undefined ? stem : `_${stem}`
    for (let count = 1; !isUnused(local); count++)
      local = stem.replace(/^\d/, "_$&") + suffix + (count > 1 ? count : "")
    text = canSpellOut ? dotted : local
    move.importsOf(file).add.push({ ...wanted, local: canSpellOut ? undefined : local })
  }
  for (const { start, end, member } of uses) {
    move.spans.push({ file, start, end, text })
    const name = member && move.offered.get(member.name)
    if (member && name !== undefined && name !== member.name)
      move.spans.push({ file, start: member.start, end: member.end, text: name })
  }
})

/**
 * Points the uses at the target, and gives those in the target itself that are to become plain names. What a test patches
 * must stay the name that the code reads: it follows once the source no longer uses it, be it moved or only imported.
 */
export const followMembers = Effect.fnUntraced(function* (
  move: Move,
  uses: ReadonlyArray<ModuleUse>,
  dotted: ReadonlyArray<DottedUse>,
  also: ReadonlyArray<string>
) {
  const { source, target, code, offered, pinned, isMerge } = move
  const [going, staying] = [move.going, move.staying].map(
    (some) =>
      new Set(
        some.flatMap(({ name, role, bindings, isType }) =>
          role === "export" || isType || bindings.length === 0 ? [] : name
        )
      )
  )
  const replaced = [
    ...uses.flatMap(({ scope, member, effect }) =>
      member && effect !== "read" ? { ...member, file: scope.module.file, effect } : []
    ),
    ...dotted.flatMap(({ file, start, end, member, isPatched }) =>
      isPatched && member ? { file, start, end, name: member, effect: "patch" } : []
    )
  ]
  for (const { name } of replaced) if (staying?.has(name) && source.scope.passesImportsOn) pinned.add(name)
  for (const { name, file, start, end, effect } of replaced) {
    const isDeclared = bindingsOf(source.scope, name).some(({ site }) => !site)
    const isShared = pinned.has(name) || (effect === "assign" && isDeclared && !move.names.has(name))
    if (!going?.has(name) || !isShared) continue
    if (effect === "patch" || !isDeclared) move.mentions.push({ file, start, end, kind: "strings" })
    else {
      const message = `${quoted(name)} is assigned at ${move.where(file, [{ start }])}, which the moved code would no longer see.`
      move.problems.push({ code: "STILL_USED", message, hint: "Move it together with all the code that reads it." })
    }
  }
  const isLeft = (name: string): boolean =>
    going?.has(name) === true && !staying?.has(name) && source.scope.passesImportsOn
  const follows = (name: string | undefined, isReplaced: boolean): boolean =>
    isMerge || (name !== undefined && !pinned.has(name) && (offered.has(name) || (isReplaced && isLeft(name))))

  for (const { file, module, member, taken, kind, isPatched } of dotted) {
    const isImported = kind === "exact" && bindingsOf(source.scope, member ?? "").some(({ site }) => site)
    const isMeant = (taken.length > 0 ? taken : [member]).every((name) => follows(name, isPatched || isImported))
    if (!isMeant || (kind !== "exact" && !also.includes(kind))) continue
    const text = yield* dottedNameIn(code, file, target.file, module.name)
    if (text !== undefined) move.spans.push({ file, start: module.start, end: module.end, text })
  }
  const following = uses.filter(({ member, effect }) => follows(member?.name, effect !== "read") && (member || isMerge))
  const isHome = ({ scope, isQuoted }: ModuleUse): boolean => scope.module.file === target.file && !isQuoted
  for (const some of groupBy(
    following.filter((use) => !isHome(use)),
    ({ site }) => site
  ).values()) {
    // A module that is handed on keeps its local name, which may be a key or an export.
    const { site, scope } = some[0]
    const keepsName =
      isMerge &&
      !isSpelledOut(site) &&
      some.some(({ member }) => !member) &&
      some.every(({ end, reference }) => end === reference.end)
    if (!keepsName) yield* requalify(move, some)
    else move.importsOf(scope.module.file).retarget.push({ site, source: { file: target.file }, name: WHOLE })
  }
  return following.filter(isHome)
})
