/** Binds a call's arguments to the old parameters, and writes them for the new. */
import {
  type Argument,
  type Call,
  isPositional,
  isRequired,
  isVariadic,
  type Parameter
} from "../../code/signatures.ts"
import { type Change, isNew, keepsCalls, type Slot } from "./change.ts"

/** One argument of a rewritten call: an old one, or a text. */
export interface Item {
  readonly source: Argument | string
  readonly keyword?: string | undefined
}

export interface Bound {
  /** The arguments of each old parameter. */
  readonly given: ReadonlyArray<ReadonlyArray<Argument>>
  /** Those that no parameter takes, which JavaScript allows. */
  readonly surplus: ReadonlyArray<Argument>
  /** No argument is missing or left over. */
  readonly fits: boolean
}

/** Nothing if a spread hides which parameters get what. */
export const bind = (old: ReadonlyArray<Parameter>, { arguments: all }: Call): Bound | undefined => {
  const given = old.map((): Array<Argument> => [])
  const surplus: Array<Argument> = []
  const [rest, keywords] = ["rest", "keywords"].map((kind) => old.findIndex(({ passing }) => passing === kind))
  const places = old.filter(isPositional).length
  let position = 0
  for (const argument of all) {
    const { keyword, spread } = argument
    if (spread === "rest" && position < places) return undefined
    const named = old.findIndex(
      ({ name, passing }) => name === keyword && (passing === "either" || passing === "keyword")
    )
    const isByName = keyword !== undefined || spread === "keywords"
    const at = isByName ? (named >= 0 ? named : keywords) : position < places ? position++ : rest
    const taken = given[at ?? -1]
    if (taken && !(named >= 0 && taken.length > 0)) taken.push(argument)
    else surplus.push(argument)
  }
  const isOpen = all.some(({ spread }) => spread === "keywords")
  const fits =
    surplus.every(({ spread }) => spread === "keywords") &&
    old.every((one, at) => !isRequired(one) || given[at]?.length === 1 || (isOpen && one.passing !== "position"))
  return { given, surplus, fits }
}

export interface Writing {
  /** What the call passes for a parameter that it had no argument for. */
  readonly valueOf: (slot: Slot) => string | undefined
  /** What skips a position. A language without that or keywords has no optional parameters. */
  readonly gap: string | undefined
}

export type Written =
  | { readonly kind: "items"; readonly items: ReadonlyArray<Item> }
  /** A required parameter gets nothing. */
  | { readonly kind: "lacks"; readonly slot: Slot }
  /** A keyword that went to `**kwargs` would go to a parameter. */
  | { readonly kind: "captured"; readonly argument: Argument }
  | { readonly kind: "unwritable" }

const UNWRITABLE: Written = { kind: "unwritable" }

const asIs = (argument: Argument): Item => ({ source: argument, keyword: argument.keyword })

/** Old keywords keep their order, which is the order in which they run. New ones follow, and a spread stays last. */
const inOrder = (items: ReadonlyArray<Item>, { arguments: all }: Call): Array<Item> => {
  const last = all.at(-1)
  const end = last?.spread === "keywords" ? last.start - 1 : Number.MAX_SAFE_INTEGER
  const placeOf = ({ source }: Item): number => (typeof source === "string" ? end : source.start)
  return items.toSorted((a, b) => placeOf(a) - placeOf(b))
}

/** A call that cannot be bound can still gain keywords. */
export const writeUnbound = (change: Change, call: Call, { valueOf }: Writing): Written => {
  const added = change.next.flatMap((slot) => {
    const source = isNew(slot) ? valueOf(slot) : undefined
    return source === undefined ? [] : { source, keyword: slot.name, passing: slot.passing }
  })
  return keepsCalls(change) && added.every(({ passing }) => passing === "either" || passing === "keyword")
    ? { kind: "items", items: inOrder([...call.arguments.map(asIs), ...added], call) }
    : UNWRITABLE
}

export const write = ({ old, next }: Change, call: Call, bound: Bound, { valueOf, gap }: Writing): Written => {
  const givenTo = ({ from }: Slot): ReadonlyArray<Argument> => bound.given[from ?? -1] ?? []
  const takesKeyword = ({ passing }: Slot): boolean => passing === "either" || passing === "keyword"
  const loose = bound.given[old.findIndex(({ passing }) => passing === "keywords")] ?? []
  const argument = loose.find(({ keyword }) => next.some((slot) => takesKeyword(slot) && slot.name === keyword))
  if (argument) return { kind: "captured", argument }

  // A spread of keywords may hold any parameter that has no argument of its own.
  const isOpen = call.arguments.some(({ spread }) => spread === "keywords")
  const mayBeSpread = (from: number | undefined): boolean => isOpen && bound.given[from ?? -1]?.length === 0
  const losesKeyword = (one: Parameter, from: number): boolean =>
    one.passing === "keywords"
      ? isOpen && !next.some((slot) => slot.from === from)
      : takesKeyword(one) && mayBeSpread(from) && !next.some((slot) => slot.from === from && takesKeyword(slot))
  if (old.some(losesKeyword)) return UNWRITABLE

  const sources = next.map((slot): ReadonlyArray<Argument | string> => {
    const given = givenTo(slot)
    const value = given.length > 0 || mayBeSpread(slot.from) ? undefined : valueOf(slot)
    return value === undefined ? given : [value]
  })
  const lacking = next.find((slot, at) => {
    const before = old[slot.from ?? -1]
    const isNeeded = before ? !isRequired(before) && !mayBeSpread(slot.from) : isNew(slot)
    return isNeeded && isRequired(slot) && sources[at]?.length === 0
  })
  if (lacking) return { kind: "lacks", slot: lacking }

  const extra = bound.surplus.filter(({ keyword, spread }) => keyword === undefined && spread !== "keywords")
  const lastByPosition =
    extra.length > 0
      ? next.length
      : next.findLastIndex((slot, at) => /^(?:position|rest)$/.test(slot.passing) && sources[at]?.length !== 0)
  const positions: Array<Item> = []
  const keywords = bound.surplus.filter((one) => !extra.includes(one)).map(asIs)
  let isInStep = true
  for (const [at, slot] of next.entries()) {
    const own = sources[at] ?? []
    const [source] = own
    if (slot.passing === "keywords") {
      keywords.push(...own.map((one) => (typeof one === "string" ? { source: one } : asIs(one))))
    } else if (slot.passing === "rest") positions.push(...own.map((one) => ({ source: one })))
    else if (own.length > 1 || givenTo(slot).some(({ spread }) => spread)) return UNWRITABLE
    else if (isPositional(slot) && at <= lastByPosition) {
      const filled = source ?? gap ?? (mayBeSpread(slot.from) ? undefined : slot.literal)
      if (filled === undefined) return UNWRITABLE
      positions.push({ source: filled })
    } else if (source === undefined) isInStep = false
    else {
      const prefersPosition = typeof source === "string" ? isRequired(slot) : source.keyword === undefined
      isInStep &&= prefersPosition && isPositional(slot)
      if (isInStep) positions.push({ source })
      else keywords.push({ source, keyword: slot.name })
    }
  }
  if (extra.length > 0 && next.some(isVariadic)) return UNWRITABLE
  const items = [...positions, ...extra.map(asIs), ...inOrder(keywords, call)]
  return { kind: "items", items }
}

export const isUnchanged = ({ arguments: all }: Call, items: ReadonlyArray<Item>): boolean =>
  items.length === all.length &&
  items.every(({ source, keyword }, at) => source === all[at] && keyword === source?.keyword)

export const areSame = (a: ReadonlyArray<Item>, b: ReadonlyArray<Item>): boolean =>
  a.length === b.length && a.every(({ source, keyword }, at) => source === b[at]?.source && keyword === b[at]?.keyword)

/** The arguments with effects that no longer run, and those that run in another order. */
export const effectsOf = (call: Call, items: ReadonlyArray<Item>): Record<"dropped" | "moved", Array<Argument>> => {
  const kept = items.flatMap(({ source }) => (typeof source === "string" ? [] : source))
  const crosses = (one: Argument): boolean =>
    kept.some((other, at) => other.nature !== "constant" && other.start < one.start !== at < kept.indexOf(one))
  const acting = call.arguments.filter(({ nature }) => nature === "effects")
  return {
    dropped: acting.filter((one) => !kept.includes(one)),
    moved: acting.filter((one) => kept.includes(one) && crosses(one))
  }
}
