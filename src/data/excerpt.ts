/**
 * A parsed tree takes hundreds of times the size of its text, so of a large file only an excerpt is parsed: the file
 * without the members that are far from the keys. Every collection keeps its first and last member, and every member on
 * the way to a key keeps its neighbours, so that no edit reaches a place where something was cut out.
 */
import type { Steps } from "../model/steps.ts"
import type { Range } from "../text/offsets.ts"
import { type Format, ORDERS, tooManyValues } from "./format.ts"
import { type GappedText, withoutRanges } from "./gaps.ts"
import { type MemberPath, NoOutline, type OutlineReader } from "./outline.ts"
import { APPEND, entriesOf, type Value } from "./value.ts"

/** What a file has at one place on the way to a key. */
export interface Survey {
  readonly children: ReadonlyMap<string, Survey>
  /** All the names of a map, and the length of a list. */
  readonly names: ReadonlyArray<string>
  readonly length: number
  /** The position in the excerpt of each member that is in it, by its name or index in the file. */
  readonly kept: ReadonlyMap<string, number>
}

export interface Excerpt extends GappedText {
  /** One for each document of the excerpt; nothing if it is the whole file. */
  readonly surveys?: ReadonlyArray<Survey> | undefined
}

/** The keys of a batch, as a tree of their names. */
interface Wanted {
  readonly children: Map<string, Wanted>
  /** A key ends here. */
  isTarget: boolean
}

interface Place extends Survey {
  readonly wanted: Wanted
  readonly children: Map<string, Place>
  readonly names: Array<string>
  readonly kept: Map<string, number>
  length: number
  /** Each order that the names have so far, with the wanted names that would come later in it, the first one last. */
  orders?: ReadonlyArray<{ readonly compare: (typeof ORDERS)[number]; readonly later: Array<string> }>
}

/** A member or a document. Unless it is kept, it is forgotten once its next sibling has been read. */
interface Part {
  readonly start: number
  readonly path: MemberPath
  readonly parent: Part | undefined
  /** The last place that its path reaches, and whether the path ends there. */
  readonly reached: Place | undefined
  readonly isOnWay: boolean
  readonly needs: ReadonlyArray<() => void> | undefined
  readonly kept: Array<Part>
  last: Part | undefined
  count: number
  nextStart: number | undefined
  string: Range | undefined
  isKept: boolean
  isPinned: boolean
  keepsNext: boolean
}

/** A collection on the way to a key keeps this many of its first members, whose style new ones take. */
const SAMPLE = 8
/** A string that is longer than this is cut, unless a key leads to it. No key of YAML can be as long. */
const LONG_STRING = 4096
/** So many characters cost a parser as much memory as one value. */
const CHARS_PER_VALUE = 100
/** A file with no outline is taken to have a value for every so many characters. */
const CHARS_IF_DENSE = 8
const MERGE_KEY = "<<"

const placeOf = (wanted: Wanted): Place => ({ wanted, children: new Map(), names: [], kept: new Map(), length: 0 })

const partOf = (
  start: number,
  path: MemberPath,
  parent: Part | undefined,
  reached: Place | undefined,
  isOnWay: boolean,
  needs?: Part["needs"]
): Part => ({
  start,
  path,
  parent,
  reached,
  isOnWay,
  needs,
  kept: [],
  last: undefined,
  count: 0,
  nextStart: undefined,
  string: undefined,
  isKept: false,
  isPinned: false,
  keepsNext: false
})

const keep = (part: Part | undefined): void => {
  if (part === undefined || part.isKept) return
  part.isKept = true
  part.parent?.kept.push(part)
  for (const keepOther of part.needs ?? []) keepOther()
}

/** Records a name. True if it ends an order, or follows where a new key would go in one: the excerpt must show both. */
const noteName = (place: Place, name: string | number): boolean => {
  if (typeof name === "number") {
    place.length = Math.max(place.length, name + 1)
    return false
  }
  const previous = place.names.at(-1)
  if (previous === name) return false
  place.names.push(name)
  place.orders ??= ORDERS.map((compare) => ({
    compare,
    later: [...place.wanted.children.keys()].sort((a, b) => compare(b, a))
  }))
  let isTelling = false
  for (const order of place.orders) {
    const { compare, later } = order
    if (previous !== undefined && compare(previous, name) >= 0) {
      place.orders = place.orders.filter((other) => other !== order)
      isTelling = true
    }
    for (let next = later.at(-1); next !== undefined && compare(next, name) < 0; next = later.at(-1)) {
      later.pop()
      isTelling = true
    }
  }
  return isTelling
}

/** Reads an outline, and keeps the parts that `wanted` needs below `file`. */
const selector = (format: Format, wanted: Wanted, names: ReadonlySet<string>, file: Part): OutlineReader => {
  let current = file
  let pins = 0
  const enter = (part: Part, isBoundary: boolean): void => {
    const previous = current.last
    if (previous) previous.nextStart = part.start
    if (isBoundary) keep(previous)
    if (isBoundary || previous?.keepsNext || current.count < (current.isOnWay ? SAMPLE : 1)) keep(part)
    current.count++
    current.last = part
    current = part
  }
  const keepWithAncestors = (): void => {
    if (++pins > format.maxValues) throw tooManyValues(format)
    for (let part: Part | undefined = current; part; part = part.parent) keep(part)
  }
  return {
    openDocument: (start) => enter(partOf(start, [], file, placeOf(wanted), true), false),
    open: (start, path, needs) => {
      let reached = current.isOnWay ? current.reached : undefined
      let isOnWay = reached !== undefined
      let isTelling = false
      let isInTarget = false
      for (const name of path) {
        if (reached === undefined) break
        isTelling = noteName(reached, name) || isTelling
        const inner = reached.wanted.children.get(String(name))
        isOnWay = inner !== undefined
        if (inner === undefined) break
        const place = reached.children.get(String(name)) ?? placeOf(inner)
        reached.children.set(String(name), place)
        reached = place
        isInTarget ||= inner.isTarget
      }
      const part = partOf(start, path, current, reached, isOnWay, needs)
      part.keepsNext = isOnWay || isInTarget
      // A map of YAML inherits the members of what its merge key names, which is pinned as an anchor.
      const isInherited = current.path[0] === MERGE_KEY || (current.isPinned && names.has(String(path[0])))
      enter(part, part.keepsNext || isTelling || current.last?.reached !== reached)
      if (isInherited || path[0] === MERGE_KEY) keep(part)
      if (isInTarget || (isOnWay && reached?.wanted.children.has(APPEND))) keepWithAncestors()
      return () => keep(part)
    },
    close: () => {
      keep(current.last)
      current = current.parent ?? file
    },
    pin: () => {
      current.isPinned = true
      keepWithAncestors()
    },
    string: (range) => {
      if (!current.isOnWay && range.end - range.start > LONG_STRING) current.string = range
    }
  }
}

/** What is cut out below `file`, in order, and how many parts stay. It fills in the `kept` of each place. */
const cutsBelow = (file: Part): { readonly cuts: Array<Range>; readonly values: number } => {
  const cuts: Array<Range> = []
  const parents = [file]
  for (const parent of parents) {
    if (parent.string) cuts.push(parent.string)
    const kept = parent.kept.sort((a, b) => a.start - b.start)
    for (const [at, part] of kept.entries()) {
      const end = kept[at + 1]?.start ?? 0
      if (part.nextStart !== undefined && part.nextStart < end) cuts.push({ start: part.nextStart, end })
      let place = parent.isOnWay ? parent.reached : undefined
      for (const name of part.path.map(String)) {
        if (!place?.kept.has(name)) place?.kept.set(name, place.kept.size)
        place = place?.children.get(name)
      }
      parents.push(part)
    }
  }
  return { cuts: cuts.sort((a, b) => a.start - b.start), values: parents.length }
}

/** The excerpt of a valid text for some keys. It throws a `KeyError` if that is still too much to parse. */
export function* excerptOf(
  format: Format,
  text: string,
  changes: ReadonlyArray<{ readonly key: ReadonlyArray<string>; readonly value: Value | undefined }>
): Steps<Excerpt> {
  const root: Wanted = { children: new Map(), isTarget: false }
  const names = new Set<string>()
  const childOf = ({ children }: Wanted, name: string): Wanted => {
    const child = children.get(name) ?? { children: new Map(), isTarget: false }
    children.set(name, child)
    names.add(name)
    return child
  }
  // The members of a new value are wanted too, to tell whether the file holds that value already.
  const addValue = (wanted: Wanted, value: Value): void => {
    for (const [index, entry] of entriesOf(value).entries())
      addValue(childOf(wanted, value.kind === "list" ? String(index) : entry.name), entry.value)
  }
  for (const { key, value } of changes) {
    const target = key.reduce(childOf, root)
    target.isTarget = true
    if (value) addValue(target, value)
  }

  const file = partOf(0, [], undefined, undefined, false)
  try {
    yield* format.outline(text, selector(format, root, names, file))
  } catch (error) {
    if (!(error instanceof NoOutline)) throw error
    if (text.length > format.maxValues * CHARS_IF_DENSE) throw tooManyValues(format, error.message)
    return { text, gaps: [] }
  }
  keep(file.last)
  const { cuts, values } = cutsBelow(file)
  const excerpt = withoutRanges(text, cuts)
  if (values + excerpt.text.length / CHARS_PER_VALUE > format.maxValues) throw tooManyValues(format)
  return { ...excerpt, surveys: cuts.length > 0 ? file.kept.flatMap(({ reached }) => reached ?? []) : undefined }
}
