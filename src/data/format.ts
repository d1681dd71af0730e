/** What a data format provides: a tree with the place of each value, and the spans for three kinds of change. */
import * as Data from "effect/Data"
import type { Problem } from "../model/diagnostic.ts"
import { groupBy, lowerBound } from "../model/group.ts"
import type { Steps } from "../model/steps.ts"
import type { Span } from "../text/splice.ts"
import type { OutlineReader } from "./outline.ts"
import type { Entry, Value } from "./value.ts"

/** A change that cannot be made. Formats throw it, and `editKeys` gives it as a problem. */
export class KeyError extends Data.TaggedError("KeyError")<Problem> {}

export const keyError = (message: string, hint: string): KeyError =>
  new KeyError({ code: "INVALID_ARGUMENT", message, hint })

/** A value in a file. Its changes are spans whose lines end in "\n". */
export interface DataNode {
  /** An alias is YAML's reference to a value that stands elsewhere. */
  readonly kind: "map" | "list" | "scalar" | "alias"
  /** For a scalar, its value; for an alias, its name. */
  readonly value?: unknown
  /** A scalar as it is written. Its value does not tell `1` from `1.0`, or two long integers apart. */
  readonly source?: string | undefined
  /** A list's members are named by their index. */
  readonly members: ReadonlyArray<Member>
  /** It is a string to us, but a boolean to readers of YAML 1.1. */
  readonly isYaml11Boolean?: boolean
  /** Nothing is written for it, so it can become a map or a list. */
  readonly isBlank?: boolean
  /** The name by which aliases repeat it. */
  readonly sharedAs?: string | undefined
  /** The member of this name that a map takes from another by YAML's `<<`. */
  readonly inherited?: (name: string) => DataNode | undefined
  /** Adds members to a collection. */
  readonly insert: (entries: ReadonlyArray<Entry>) => ReadonlyArray<Span>
  readonly remove: (members: ReadonlySet<Member>) => ReadonlyArray<Span>
}

export interface Member {
  readonly name: string
  readonly node: DataNode
  readonly replace: (value: Value) => ReadonlyArray<Span>
}

export interface Format {
  readonly name: string
  /** The extension by which the syntax check reads a text as leniently as `parse` does. */
  readonly extension: string
  readonly maxBytes: number
  /** The most values that `parse` is given. */
  readonly maxValues: number
  readonly outline: (text: string, reader: OutlineReader) => Steps<void>
  /** The roots of a text's documents. It throws if the text does not parse. */
  readonly parse: (text: string) => ReadonlyArray<DataNode>
  /** Whether an edited text that lacks a final newline would be misread without one. */
  readonly needsFinalNewline?: (before: string, after: string) => boolean
}

export const tooManyValues = ({ name, maxValues }: Format, why?: string): KeyError =>
  new KeyError({
    code: "LIMIT_EXCEEDED",
    message: `More than ${maxValues} values of the file would be parsed, which is the limit for ${name}${why ? `, since ${why}` : ""}.`,
    hint: "Change fewer keys in one batch, or edit the lines with replace or substitute."
  })

const NO_MEMBERS: DataNode["members"] = []
const noSpans = (): ReadonlyArray<Span> => []

export const leaf = (kind: "scalar" | "alias", value: unknown, source?: string): DataNode => ({
  kind,
  value,
  source,
  members: NO_MEMBERS,
  insert: noSpans,
  remove: noSpans
})

/** The root of a file that holds no value yet, such as a new settings file. Its first keys go at its end. */
export const emptyFile = ({ length }: string, render: (entries: ReadonlyArray<Entry>) => string): DataNode => ({
  kind: "map",
  members: [],
  insert: (entries) => [{ start: length, end: length, text: `${render(entries)}\n`, wholeLines: true }],
  remove: () => []
})

export const ORDERS: ReadonlyArray<(a: string, b: string) => number> = [
  (a, b) => (a < b ? -1 : Number(a > b)),
  (a, b) => a.localeCompare(b, "en")
]

/** Groups new entries by how many siblings go before them. They go last, unless three or more siblings are sorted. */
export const byPosition = (
  siblings: ReadonlyArray<string>,
  entries: ReadonlyArray<Entry>
): Map<number, Array<Entry>> => {
  const isSorted = (order: (typeof ORDERS)[number]): boolean =>
    siblings.every((name, at) => at === 0 || order(siblings[at - 1] ?? "", name) < 0)
  const order = siblings.length >= 3 ? ORDERS.find(isSorted) : undefined
  if (order === undefined) return groupBy(entries, () => siblings.length)
  return groupBy(
    entries.toSorted((a, b) => order(a.name, b.name)),
    (entry) => lowerBound(siblings, (name) => Number(order(entry.name, name) < 0), 1)
  )
}
