/** What `params` asks of a parameter list, and what that makes of each list in the function's family. */
import * as Result from "effect/Result"
import {
  type Declaration,
  isMarker,
  isPositional,
  isRequired,
  isVariadic,
  type Parameter,
  type Passing
} from "../../code/signatures.ts"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { quoted } from "../../model/names.ts"

/** A parameter of a new list. */
export interface Slot extends Parameter {
  /** Its index among the old parameters. */
  readonly from?: number | undefined
  /** Its name in `params` and `args`, if it is new or declared anew. */
  readonly asked?: string | undefined
}

/** Neither list holds markers, so each parameter says itself how it is passed. */
export interface Change {
  readonly old: ReadonlyArray<Parameter>
  readonly next: ReadonlyArray<Slot>
}

/** An item of `params`, with what it is if it is read as a parameter. */
export interface Entry {
  readonly text: string
  readonly typed: Parameter | undefined
}

export const isNew = ({ from, asked }: Slot): boolean => from === undefined && asked !== undefined

/** The parameters of a list, each passed as the markers around it say. */
export const withMarkers = <P extends Parameter>(list: ReadonlyArray<P>): Array<P> => {
  const slash = list.findIndex(({ passing }) => passing === "/")
  const star = list.findIndex(({ passing }) => passing === "*" || passing === "rest")
  return list.flatMap((one, at) => {
    if (one.passing !== "either") return isMarker(one) ? [] : [one]
    return [{ ...one, passing: at < slash ? "position" : star >= 0 && at > star ? "keyword" : "either" }]
  })
}

const labelOf = ({ name, pattern }: Parameter): string => quoted(pattern?.text ?? name)

const RANKS: ReadonlyArray<Passing> = ["position", "either", "rest", "keyword", "keywords"]

/** Why a list is not valid. */
const faultOf = (
  next: ReadonlyArray<Slot>,
  old: ReadonlyArray<Parameter>,
  hasKeywords: boolean
): string | undefined => {
  const namesOf = (list: ReadonlyArray<Parameter>): Array<string> =>
    list
      .flatMap(({ name, pattern }) => pattern?.names ?? name)
      .filter((name) => name !== "" && (hasKeywords || name !== "_"))
  const names = namesOf(next)
  const doubled = names.find((name, at) => names.indexOf(name) < at)
  if (doubled !== undefined) return `${quoted(doubled)} is there twice.`
  for (const [at, one] of next.entries()) {
    const earlier = next.slice(0, at)
    const last = earlier.find(
      (other) => isVariadic(other) && RANKS.indexOf(other.passing) >= RANKS.indexOf(one.passing)
    )
    if (last) return `${labelOf(one)} cannot follow ${labelOf(last)}, which takes what is left over.`
    const optional = earlier.find((other) => !isRequired(other) && (hasKeywords || other.value === ""))
    if (optional && isPositional(one) && isRequired(one)) {
      return `${labelOf(one)} is required, and cannot follow the optional ${labelOf(optional)}.`
    }
    const unseen = one.reads?.find(
      (name) => namesOf([...old, ...next]).includes(name) && !namesOf(earlier).includes(name)
    )
    if (unseen !== undefined && one.asked !== unseen) {
      if (names.includes(unseen) || one.asked !== undefined)
        return `The default of ${labelOf(one)} reads ${quoted(unseen)}, which does not stand before it.`
    }
  }
  return undefined
}

const faultOfMarkers = (list: ReadonlyArray<Parameter>): string | undefined => {
  const signs = list.map(({ passing }) => ({ "/": "/", "*": "*", rest: "r", keywords: "k" })[String(passing)] ?? "p")
  if (/[*rk/].*\//.test(signs.join(""))) return '"/" can stand only once, and before any star.'
  if (/\*(?!p)|[*rk].*\*|\*.*r/.test(signs.join("")))
    return '"*" can stand only once, before a plain parameter, and not with *args.'
  return undefined
}

const invalid = (fault: string): Problem =>
  invalidArgument(
    `The new list is not valid. ${fault}`,
    'Correct params. "..." stands for the old ones that are not named.'
  )

/** `written` is the old list with its markers, and `names` are what `params` calls its members. */
export const changeFor = (
  written: ReadonlyArray<Parameter>,
  names: ReadonlyArray<string>,
  entries: ReadonlyArray<Entry>,
  hasKeywords: boolean
): Result.Result<Change, Problem> => {
  const counted = written.filter((one) => !isMarker(one))
  const kept = (one: Parameter): Slot => ({ ...one, from: isMarker(one) ? undefined : counted.indexOf(one) })
  const named = new Set<Parameter>()
  const list: Array<Slot | "..."> = []
  for (const { text, typed } of entries) {
    const position = /^#(\d+)$/.exec(text)?.[1]
    const bare = position === undefined ? written[names.indexOf(text)] : counted[Number(position) - 1]
    const twin =
      bare ??
      (typed?.pattern
        ? counted.find(({ pattern }) => pattern?.text === typed.pattern?.text)
        : typed && typed.name !== "" && (typed.name !== "_" || hasKeywords)
          ? written[names.indexOf(typed.name)]
          : undefined)
    if (text === "..." ? list.includes(text) : twin && named.size === named.add(twin).size) {
      return Result.fail(invalid(`${quoted(text)} is there twice.`))
    }
    if (text === "...") list.push(text)
    else if (bare) list.push(kept(bare))
    else if (typed && twin) list.push({ ...typed, name: twin.name, from: counted.indexOf(twin), asked: typed.name })
    else if (typed) list.push({ ...typed, asked: typed.pattern?.text ?? typed.name })
    else {
      const old = counted.map((one, at) => names[written.indexOf(one)] || `#${at + 1}`).join(", ")
      return Result.fail(
        invalidArgument(
          `${quoted(text)} is neither an old parameter nor one new parameter as the language types it.`,
          `Give each parameter its own item. The old ones are: ${old || "none"}.`
        )
      )
    }
  }
  const unnamed = list.includes("...") ? written.filter((one) => !named.has(one)) : []
  const isLast = ({ passing }: Parameter): boolean => passing === (hasKeywords ? "keywords" : "rest")
  const others = unnamed.filter((one) => !isLast(one)).map(kept)
  const all = [...list.flatMap((one) => (one === "..." ? others : one)), ...unnamed.filter(isLast).map(kept)]
  // A star that only "..." brought goes if it has nothing left to mark.
  const marked = all.filter(
    (one, at) =>
      !(one.passing === "*" && others.includes(one)) ||
      (all[at + 1]?.passing === "either" && !all.some(({ passing }) => passing === "rest"))
  )
  const change = { old: withMarkers(written), next: withMarkers(marked) }
  const fault = faultOfMarkers(marked) ?? faultOf(change.next, change.old, hasKeywords)
  return fault === undefined ? Result.succeed(change) : Result.fail(invalid(fault))
}

/** For each of `model`, the index of the parameter of `own` that gets the same argument, or -1. */
const counterparts = (model: ReadonlyArray<Parameter>, own: ReadonlyArray<Parameter>): Array<number> =>
  model.map((one, at) => {
    if (isVariadic(one)) return own.findIndex(({ passing }) => passing === one.passing)
    const same = own[at]
    if (isPositional(one) && same && isPositional(same)) return at
    const isFree = (other: Parameter, place: number): boolean =>
      other.passing === "keyword" || (other.passing === "either" && !isPositional(model[place] ?? one))
    return own.findIndex((other, place) => other.name === one.name && isFree(other, place))
  })

/** What was the same as in the named declaration follows it. The rest is the parameter's own. */
const following = (own: Parameter, before: Parameter, after: Slot, sharesTypes: boolean): Slot => {
  const isRecast = isVariadic(before) !== isVariadic(after)
  const follows = (part: "prefix" | "type" | "value"): boolean =>
    before[part] !== after[part] &&
    (isRecast || own[part].trim() === before[part].trim() || (sharesTypes && part === "type"))
  return {
    ...own,
    asked: after.asked,
    passing: before.passing === after.passing ? own.passing : after.passing,
    ...(follows("prefix") && { prefix: after.prefix }),
    ...(follows("type") && { type: after.type, group: undefined }),
    ...(follows("value") && { value: after.value, literal: after.literal, reads: after.reads })
  }
}

export interface Member extends Change {
  readonly declaration: Declaration
  /** The rest parameter that takes arguments whose places change. */
  readonly absorbing?: number | undefined
}

interface Rules {
  readonly hasKeywords: boolean
  /** All members must have the same types. */
  readonly sharesTypes: boolean
}

/** The same change for another declaration of the family, whose parameters are matched by position. */
export const memberFor = (
  change: Change,
  declaration: Declaration,
  { hasKeywords, sharesTypes }: Rules
): Result.Result<Member, string> => {
  const old = withMarkers(declaration.parameters)
  const matches = counterparts(change.old, old)
  const extras = old.flatMap((one, from): Array<Slot> => (matches.includes(from) ? [] : [{ ...one, from }]))
  const [rest, keywords] = (["rest", "keywords"] as const).map((kind) => extras.find(({ passing }) => passing === kind))
  const mapped = change.next.map((one): Slot | undefined => {
    if (one.from === undefined) return one
    const from = matches[one.from] ?? -1
    const [own, before] = [old[from], change.old[one.from]]
    return own && before && { ...following(own, before, one, sharesTypes), from }
  })
  // A rest parameter of its own takes whatever follows the last parameter that it spells out.
  const lastOwn = mapped.findLastIndex((one) => one?.from !== undefined && isPositional(one))
  const takesRest = rest !== undefined && matches.some((from, at) => from < 0 && change.old[at]?.passing !== "keywords")
  const isAbsorbed = (one: Slot, at: number): boolean =>
    takesRest && at > lastOwn && (keywords !== undefined || !hasKeywords || (isPositional(one) && isRequired(one)))
  const spelled = change.next.map((one, at) => (isNew(one) && isAbsorbed(one, at) ? undefined : mapped[at]))
  const hasPlace = (one: Slot | undefined): boolean =>
    one !== undefined && (isPositional(one) || one.passing === "rest")
  const lastPlaced = extras.some(isPositional) ? spelled.length : spelled.findLastIndex(hasPlace)
  const slots = change.next.flatMap((one, at): Array<Slot> => {
    const own = spelled[at]
    if (own || hasKeywords || at > lastPlaced || !isPositional(one)) return own ? [own] : []
    // It did without this parameter, but a later one must keep its position.
    const isOptional = !spelled.slice(at).some((other) => other && isRequired(other))
    const type = `${isOptional ? "?" : ""}: ${declaration.hasBody ? "unknown" : "undefined"}`
    return [{ passing: "position", prefix: "", name: `_${one.name || at + 1}`, type, value: "" }]
  })
  const all = [...slots, ...extras]
  const positional = all.filter(isPositional)
  const slash = positional.findLastIndex(({ passing }) => passing === "position")
  const next = [
    ...positional.map((one, at): Slot => (at < slash ? { ...one, passing: "position" } : one)),
    ...RANKS.slice(2).flatMap((kind) => all.filter(({ passing }) => passing === kind))
  ]
  const fault = faultOf(next, old, hasKeywords)
  if (fault !== undefined) return Result.fail(fault)
  const isShifted = takesRest && mapped.some((one, at) => at <= lastOwn && !one && hasPlace(change.next[at]))
  if (isShifted) return Result.fail(`${labelOf(rest)} takes a parameter that would have to stand before its own ones.`)
  return Result.succeed({ declaration, old, next, absorbing: takesRest ? rest.from : undefined })
}

/** Whether each call that was right is still right as it stands. */
export const keepsCalls = ({ old, next }: Change): boolean =>
  next.every((one) => one.from !== undefined || !isRequired(one)) &&
  old.every((before, from) => {
    const at = next.findIndex((one) => one.from === from)
    const after = next[at]
    if (after === undefined || (isRequired(after) && !isRequired(before))) return false
    const isWidened = after.passing === "either" && !isVariadic(before)
    const hasPlace = isPositional(before) || before.passing === "rest"
    return (after.passing === before.passing || isWidened) && (!hasPlace || at === from)
  })
