/** One function's change, carried to each declaration and call of its family. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { allUses, mentionsAmong } from "../../code/all-uses.ts"
import type { Code, LanguageServerError, Use, UsesQuery } from "../../code/code.ts"
import { respellingsOf } from "../../code/conflicts.ts"
import { withSpans } from "../../code/import-edits.ts"
import { builtInLanguageOf } from "../../code/languages.ts"
import type { Mention } from "../../code/leftovers.ts"
import { installedPathOf } from "../../code/paths.ts"
import { keyOf, listed, passagesIn, type Place } from "../../code/places.ts"
import { type Call, type Declaration, isMarker, type Site, textOf } from "../../code/signatures.ts"
import type { Stage } from "../../code/stage.ts"
import { badArgument, type Problem, Refusal } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { quoted } from "../../model/names.ts"
import { contains, type Range } from "../../text/offsets.ts"
import { areSame, bind, effectsOf, isUnchanged, type Item, write, writeUnbound, type Writing } from "./calls.ts"
import { isNew, keepsCalls, type Member, memberFor, type Slot, withMarkers } from "./change.ts"
import { type FileRewrite, printCall, printDeclaration, type Printer } from "./print.ts"
import { type Asked, lackingValues, TEXTUAL_WAY, valuesIn } from "./request.ts"

export type Group = readonly [Asked, ...Array<Asked>]

export type Fault =
  | { readonly kind: "used" | "captured" | "keyword" | "lacking" | "disputed"; readonly name: string }
  | { readonly kind: "dropped" | "moved"; readonly name?: undefined }

export interface Outcome {
  readonly rewrites: Array<FileRewrite>
  /** The code that goes, so that nothing in it counts. */
  readonly gone: Array<Range & Place>
  readonly mentions: Array<Mention>
  readonly faults: Array<Fault & Place>
  readonly warnings: Array<Problem>
}

const namesOf = ({ name, pattern }: Slot): ReadonlyArray<string> =>
  pattern?.names ?? (name === "" || name === "_" ? [] : [name])

const isCode = ({ kind }: Use): boolean => kind === "use" || kind === "unsure"

class Family {
  readonly outcome: Outcome = { rewrites: [], gone: [], mentions: [], faults: [], warnings: [] }
  readonly #stage: Stage
  readonly #group: Group
  readonly #printer: Printer
  readonly #members: Array<Member> = []
  /** Calls are bound to one member of each shape. */
  #shapes: ReadonlyArray<Member> = []
  /** The files that the batch makes as copies of others, whose calls are therefore old ones. */
  #copies: ReadonlySet<string> = new Set()
  #byFile = new Map<string, Array<Member>>()

  constructor(stage: Stage, group: Group) {
    this.#stage = stage
    this.#group = group
    this.#printer = { project: stage.project, language: group[0].language }
  }

  get #takesUnsure(): boolean {
    return this.#group.some(({ also }) => also?.includes("unsure"))
  }

  get #keepsCalls(): boolean {
    return this.#members.every(keepsCalls)
  }

  /** Whether code that holds the function as a value goes on working. */
  get #keepsValues(): boolean {
    const { breaksValues } = this.#group[0].language
    const isAltered = ({ old, next }: Member): boolean =>
      next.length > old.length || (breaksValues === "changed" && next.some(({ type }, at) => type !== old[at]?.type))
    return this.#keepsCalls && !(breaksValues && this.#members.some(isAltered))
  }

  #doubt({ file, start, end }: Place & Range, more: Partial<Mention> = {}): void {
    this.outcome.mentions.push({ file, start, end, kind: "unsure", ...more })
  }

  #isTyped(file: string, range: Range): boolean {
    return !this.#copies.has(file) && this.#stage.isWritten(file, range)
  }

  #isOld(file: string, { start, end }: Range): boolean {
    const { project, change } = this.#stage
    return change.before.read(change.backward(file))?.includes((project.read(file) ?? "").slice(start, end)) ?? false
  }

  /** Takes a declaration into the family, unless the batch's own edit gives it another list. */
  #admit(declaration: Declaration): Effect.Effect<void, Refusal> {
    const [{ change, language, name, ...asked }] = this.#group
    const { file, list, start } = declaration
    if (keyOf(declaration) === keyOf(asked.declaration)) {
      this.#members.push({ ...change, declaration })
      return Effect.void
    }
    if (this.#isTyped(file, list) && !this.#isOld(file, { start, end: list.end })) return Effect.void
    const rules = { hasKeywords: language.hasKeywords, sharesTypes: language.breaksValues === "changed" }
    const member = memberFor(change, declaration, rules)
    if (Result.isFailure(member)) return Effect.fail(this.#unfit(declaration, member.failure, name))
    this.#members.push(member.success)
    return Effect.void
  }

  #unfit(declaration: Declaration, fault: string, name: string): Refusal {
    return badArgument(
      `The new list is not valid for ${quoted(name)} at ${listed(this.#stage.project, [declaration])}. ${fault}`,
      "Correct params, or give that declaration its new list with an edit in the same batch."
    )
  }

  readonly declare = Effect.fnUntraced({ self: this }, function* (this: Family, member: Member) {
    const [{ language, entries, name, change, declaration: named, isWritten }] = this.#group
    const { declaration, old, next, absorbing } = member
    const { file, parameters } = declaration
    const { rewrites, gone, faults } = this.outcome
    const counted = parameters.filter((one) => !isMarker(one))
    const removed = old.flatMap((_, at) => (next.some(({ from }) => from === at) ? [] : at))
    const isLeft = isWritten && member === this.#members[0]
    if (isLeft) {
      const names = (list: ReadonlyArray<Slot>): string => list.map((one) => one.name).join(", ")
      if (names(withMarkers(parameters)) !== names(change.next)) {
        return yield* new Refusal({
          code: "CONFLICTING_OPERATIONS",
          message: `An edit gives ${quoted(name)} the parameters (${names(counted)}), but params gives it (${names(next)}).`,
          hint: "Make the two agree, or leave the list to signature."
        })
      }
    } else {
      const hasSlash = (list: Declaration["parameters"]): boolean => list.some(({ passing }) => passing === "/")
      const afterReceiver = (own: ReadonlyArray<Slot>): boolean =>
        entries[0]?.text === "/" ||
        (own[0]?.passing === "/" && (!hasSlash(named.parameters) || entries.some(({ text }) => text === "...")))
      const printed = printDeclaration(this.#printer, member, language.hasKeywords ? { afterReceiver } : undefined)
      if (typeof printed === "string") return yield* this.#unfit(declaration, printed, name)
      if (printed) rewrites.push(printed)
      for (const range of declaration.docsOf(removed)) rewrites.push({ file, ...range, pieces: [] })
      const anew = (at: number): boolean => next.some((one) => one.from === at && one.value !== old[at]?.value)
      gone.push(...counted.flatMap((one, at) => (removed.includes(at) || anew(at) ? { ...one, file } : [])))
    }

    const [had, has] = [old, next].map((list) => new Set(list.flatMap(namesOf)))
    const dropped = [...(had ?? [])].filter((one) => !has?.has(one))
    for (const lost of dropped) {
      for (const { lookup, ...place } of yield* language.readings(declaration, lost)) {
        if (lookup === undefined) faults.push({ ...place, kind: "used", name: lost })
        else this.#doubt({ ...place, end: place.start + 1 }, { isTolerated: lookup === "remote" })
      }
    }
    for (const gained of isLeft ? [] : [...(has ?? [])].filter((one) => !had?.has(one))) {
      for (const place of yield* language.readings(declaration, gained)) {
        const isMeant = place.isUnbound || this.#isTyped(place.file, { ...place, end: place.start + gained.length })
        if (!isMeant && !place.lookup) faults.push({ ...place, kind: "captured", name: gained })
      }
    }
    const passesMore = this.#group.some(({ values }) => values.size > 0)
    const rest = counted[absorbing ?? -1]
    const reads = [...declaration.argumentReads, ...(rest ? [rest] : [])]
    for (const range of this.#keepsCalls && (!passesMore || rest) ? [] : reads) this.#doubt({ file, ...range })
    for (const range of this.#keepsValues ? [] : declaration.handedOver) this.#doubt({ file, ...range })
    return undefined
  })

  /** What a call passes for a parameter that it has no argument for. */
  #writingFor(call: Call): Writing {
    const around = call.isSuper
      ? this.#byFile.get(call.file)?.findLast(({ declaration }) => contains(declaration.whole, call.list))
      : undefined
    const valueOf = (slot: Slot): string | undefined => {
      const passed = isNew(slot) ? around?.next.find((one) => isNew(one) && one.asked === slot.asked) : undefined
      if (passed && passed.name !== "") return this.#group[0].language.passOn(passed)
      const [value, other] = valuesIn(this.#group, call.file, slot)
      if (other !== undefined) this.outcome.faults.push({ ...call, kind: "disputed", name: slot.asked ?? "" })
      return value
    }
    return { valueOf, gap: this.#group[0].language.gap }
  }

  /** Whether the batch's own edits wrote a call's list, so that it is meant for the new parameters. */
  #isWritten(call: Call, fits: boolean): boolean {
    const { file, list, arguments: all } = call
    if (this.#stage.origin({ file, start: list.start, end: list.end })) return false
    const spansTwo = all.some(
      (one, at) => at > 0 && this.#isTyped(file, { start: all[at - 1]?.start ?? 0, end: one.end })
    )
    return this.#isTyped(file, list) || spansTwo || !fits
  }

  /** The new arguments. Nothing if they cannot be told, or would differ between the declarations that it may call. */
  #itemsOf(call: Call & Site, members: ReadonlyArray<Member>): ReadonlyArray<Item> | "faulty" | undefined {
    const writing = this.#writingFor(call)
    const results = members.map((member) => {
      const bound = bind(member.old, call)
      const isSpread = call.arguments.some(({ spread }) => spread === "rest")
      return bound && !(isSpread && keepsCalls(member) && bound.surplus.length > 0)
        ? write(member, call, bound, writing)
        : writeUnbound(member, call, writing)
    })
    const [first] = results
    const isSure = !call.isUnsure || this.#takesUnsure
    for (const result of isSure ? results : []) {
      if (result.kind === "lacks") this.outcome.faults.push({ ...call, kind: "lacking", name: result.slot.name })
      else if (result.kind === "captured") {
        const { start, keyword = "" } = result.argument
        this.outcome.faults.push({ file: call.file, start, kind: "keyword", name: keyword })
      } else continue
      return "faulty"
    }
    if (first?.kind !== "items" || !results.every((one) => one.kind === "items" && areSame(one.items, first.items)))
      return undefined
    const spell = call.spell ?? ((expression) => expression)
    const items = first.items.flatMap((item) => {
      const source = typeof item.source === "string" ? spell(item.source) : item.source
      return source === undefined ? [] : { ...item, source }
    })
    return items.length === first.items.length ? items : undefined
  }

  #call(call: Call & Site): void {
    const { hasKeywords, gap } = this.#group[0].language
    const { file, list } = call
    const fitting = this.#shapes.filter(({ old }) => bind(old, call)?.fits ?? true)
    // One that takes any arguments has nothing to say about their order.
    const telling = fitting.filter(({ absorbing }) => absorbing === undefined)
    const members = telling.length > 0 ? telling : this.#shapes.slice(0, 1)
    if (this.#isWritten(call, fitting.length > 0)) {
      const fitsNew = this.#members.some(({ next }) => bind(next, call)?.fits ?? true)
      const isCopy = !this.#keepsCalls && this.#isOld(file, { start: call.start, end: list.end })
      if (!call.isUnsure && (!fitsNew || isCopy)) this.#doubt(call, { isTolerated: true })
      return
    }
    // Where arguments are counted, a call that fits no list fails as it is, or calls something else.
    if (fitting.length === 0 && gap === undefined) {
      if (!this.#keepsCalls) this.#doubt(call, { isTolerated: call.isUnsure && hasKeywords })
      return
    }
    const items = this.#itemsOf(call, members)
    if (items === "faulty") return
    const spreads = call.arguments.filter(({ spread }) => spread !== undefined)
    const mayCapture =
      spreads.some(({ spread }) => spread === "keywords") &&
      members.some(({ old, next }) => old.at(-1)?.passing === "keywords" && next.some(isNew))
    const staysRight = this.#keepsCalls && !mayCapture
    const isDoubted = call.isUnsure || (spreads.length > 0 && !staysRight)
    if (items && isUnchanged(call, items) && (staysRight || spreads.length === 0 || this.#takesUnsure)) return
    if (items === undefined || (isDoubted && !this.#takesUnsure)) {
      const isRight = staysRight && (items !== undefined || call.isUnsure || spreads.length > 0)
      this.#doubt(call, { isTolerated: isRight, respelled: items && "" })
      return
    }
    const { rewrites, gone, faults } = this.outcome
    rewrites.push(printCall(this.#printer, call, items))
    for (const one of call.arguments) if (!items.some(({ source }) => source === one)) gone.push({ ...one, file })
    const { dropped, moved } = effectsOf(call, items)
    for (const { start } of dropped) faults.push({ file, start, kind: "dropped" })
    for (const { start } of moved) faults.push({ file, start, kind: "moved" })
  }

  readonly change = Effect.fnUntraced(
    { self: this },
    function* (this: Family, sites: ReadonlyArray<Site>, texts: ReadonlyArray<Use>) {
      const [{ declaration }] = this.#group
      const { before, backward } = this.#stage.change
      const files = [...new Set(sites.map(({ file }) => file))]
      const originals = new Set(files.map((file) => before.read(backward(file))))
      this.#copies = new Set(files.filter((file) => originals.has(this.#stage.project.read(file))))
      const others = sites
        .filter((site) => site.kind === "declaration")
        .filter((one) => keyOf(one) !== keyOf(declaration))
      const distinct = [...groupBy([declaration, ...others], ({ file, list }) => keyOf({ file, ...list })).values()]
      const isTaken = (one: Declaration | Site): boolean => !("isUnsure" in one && one.isUnsure) || this.#takesUnsure
      for (const [one] of distinct.filter(([first]) => isTaken(first))) yield* this.#admit(one)
      const shapeOf = ({ old, next }: Member): string =>
        JSON.stringify(
          [old, next].map((list) =>
            list.map((one: Slot) => [textOf({ ...one, type: one.type[0] ?? "" }), one.passing, one.from])
          )
        )
      this.#shapes = Array.from(groupBy(this.#members, shapeOf).values(), ([first]) => first)
      this.#byFile = groupBy(this.#members, (member) => member.declaration.file)
      for (const member of this.#members) yield* this.declare(member)

      const isAltered = this.outcome.rewrites.length > 0 || this.#group[0].isWritten
      for (const site of isAltered ? sites : []) {
        if (site.kind === "call") this.#call(site)
        else if (site.kind === "name" || this.#isTyped(site.file, site)) continue
        else if (site.kind === "value" && !this.#keepsValues) this.#doubt(site)
        else if (site.kind === "declaration" && !isTaken(site))
          this.#doubt(site, { isTolerated: this.#keepsValues, respelled: "" })
      }
      const { project } = this.#stage
      // A string that is just the name may select the function, to call it or to put another in its place.
      const isCalled = (use: Use): boolean =>
        project.read(use.file)?.[use.end] === "(" ||
        (use.kind === "string" && (!builtInLanguageOf(use.file) || passagesIn(project, use.file).isWhole(use)))
      if (!this.#keepsCalls)
        this.outcome.mentions.push(
          ...mentionsAmong(texts.filter((one) => isCalled(one) && !this.#isTyped(one.file, one)))
        )
      return this.outcome
    }
  )
}

/** The members of other types that must match this one, which shows only once it has another name. */
const matchedByShape = Effect.fnUntraced(function* (code: Code, query: UsesQuery) {
  const trial = yield* code.uses({ ...query, newName: `${query.name}_editset` })
  const shown = yield* trial.conflicts(withSpans(code.project, respellingsOf(trial.uses)), [])
  return { uses: shown.filter((one) => "kind" in one), problems: trial.problems }
})

const HIDDEN_INTERFACES: Problem = {
  code: "NOT_CHECKED",
  message: "The package has errors, so whether a library's interface needs this method was not checked.",
  hint: "Build the project."
}

/** A body that already reads its new parameter does not compile. What that hides is taken from the code before the batch. */
const usesOn = Effect.fnUntraced(function* (stage: Stage, { code, original }: Asked, query: UsesQuery) {
  const found = yield* code.uses(query)
  if (!found.isPartial) return found
  const before = code.of(stage.change.before)
  const earlier = original && (yield* before.uses({ ...query, file: original.file, offset: original.start }))
  if (!earlier || earlier.isPartial) return { ...found, problems: [...found.problems, HIDDEN_INTERFACES] }
  const sure = earlier.uses.flatMap((use) => (use.kind === "use" && stage.carry(use)) || [])
  const known = new Set(sure.map(keyOf))
  return { ...found, foreign: earlier.foreign, uses: [...sure, ...found.uses.filter((use) => !known.has(keyOf(use)))] }
})

/** Where text names the classes that a constructor builds, as a setting or generated code does. */
const textsNaming = Effect.fnUntraced(function* (code: Code, sites: ReadonlyArray<Site>) {
  const texts: Array<Use> = []
  for (const { file, start, end } of sites.filter((site) => site.kind === "name" && site.isClass)) {
    const query = { file, offset: start, name: code.project.read(file)?.slice(start, end) ?? "", keepsName: true }
    const found = yield* code.uses(query)
    const inCode = new Set(found.uses.filter(isCode).map(keyOf))
    texts.push(...(yield* allUses(code, query, found)).filter((use) => !inCode.has(keyOf(use))))
  }
  return texts
})

export const changeFamily = Effect.fnUntraced(function* (
  stage: Stage,
  group: Group
): Effect.fn.Return<Outcome, Refusal | LanguageServerError> {
  const [{ code, language, declaration, name, params }] = group
  if (group.some((other) => other.params.join("\0") !== params.join("\0"))) {
    const hint = "Give each of them the same params. Only args and include may differ."
    return yield* new Refusal({
      code: "CONFLICTING_OPERATIONS",
      message: `Two operations give ${quoted(name)} different lists.`,
      hint
    })
  }
  const lacking = lackingValues(group).map(({ asked = "" }) => asked)
  if (lacking.length > 0) {
    const old = group[0].change.old.map((one, at) => one.name || `#${at + 1}`).join(", ")
    return yield* badArgument(
      `${lacking.map(quoted).join(" and ")} would be new and required, so today's calls need a value in args.`,
      `Add args: ${JSON.stringify(lacking.map((one) => `${one}=…`))}, or give it a default. The old parameters are: ${old || "none"}.`
    )
  }
  const query = { file: declaration.file, offset: declaration.start, name, withClass: true, keepsName: true }
  const found = yield* usesOn(stage, group[0], query)
  const [foreign] = found.foreign
  if (foreign !== undefined) {
    const where = installedPathOf(foreign) ?? foreign
    const hint = `The library goes on calling it the old way. ${TEXTUAL_WAY}`
    return yield* badArgument(`${quoted(name)} overrides or implements a library's method, in ${where}.`, hint)
  }
  const breaksCalls = !keepsCalls(group[0].change)
  const shaped =
    breaksCalls && language.matchesByShape && found.isMember ? yield* matchedByShape(code, query) : undefined
  const known = { ...found, uses: [...found.uses, ...(shaped?.uses ?? [])] }
  const all = declaration.isConstructor ? known.uses.filter(isCode) : yield* allUses(code, query, known)
  const uses = Array.from(groupBy(all, keyOf).values(), (same) => same.find(isCode) ?? same[0])

  const named = uses
    .filter(isCode)
    .map(({ file, start, end, kind }) => ({ file, start, end, isUnsure: kind === "unsure" }))
  const sites = yield* language.sites(declaration, named)
  const texts = breaksCalls ? yield* textsNaming(code, sites) : []
  const outcome = yield* new Family(stage, group).change(
    [...sites, ...texts.filter(isCode).map((use): Site => ({ ...use, kind: "value", isUnsure: true }))],
    [...uses, ...texts].filter((use) => !isCode(use))
  )
  const warnings = (shaped ?? found).problems.filter((problem) => breaksCalls && problem.code === "NOT_CHECKED")
  return { ...outcome, warnings }
})
