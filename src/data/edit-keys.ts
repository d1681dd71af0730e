/** Sets and removes keys of one text. Every key means what it did before the batch, and the result is parsed again. */
import { describeOrigin, type Origin } from "../model/change.ts"
import type { Problem } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { Lines, withEnding } from "../text/lines.ts"
import { overlaps, sortSpans, type Span, splice } from "../text/splice.ts"
import { type Intent, isAsIntended, spellsValue } from "./compare.ts"
import { type DataNode, type Format, KeyError, keyError } from "./format.ts"
import { insertion } from "./layout.ts"
import {
  follow,
  keyNotFound,
  keyText,
  type Reached,
  requireClearType,
  requireCollection,
  requireUnshared
} from "./lookup.ts"
import type { Entry, Value } from "./value.ts"

export interface KeyChange {
  readonly origin: Origin
  readonly key: ReadonlyArray<string>
  /** Nothing removes the key. */
  readonly value: Value | undefined
  /** A string was sent as plain text, so it may have been meant as a boolean or a number. */
  readonly isPlain: boolean
}

export interface EditedKeys {
  readonly text: string
  /** The changes that were not so already. */
  readonly effective: ReadonlyArray<KeyChange & Pick<Reached, "missing">>
  readonly problems: ReadonlyArray<{ readonly change: KeyChange; readonly problem: Problem }>
}

/** A change with the place that it means. */
interface Located extends KeyChange, Reached {
  readonly document: number
}

const APPEND = "-"

const UNFAITHFUL: Problem = {
  code: "INVALID_ARGUMENT",
  message: "The way this part of the file is written does not let the key be changed alone.",
  hint: "Edit its lines with replace."
}

const locate = (roots: ReadonlyArray<DataNode>, change: KeyChange): Located => {
  const { key, value, isPlain } = change
  const ways = roots.map((root, document) => ({ ...change, ...follow(root, key), document }))
  const hasKey = ({ missing, node }: Reached): boolean =>
    missing.length === 0 || (missing.length === 1 && missing[0] === APPEND && node.kind === "list")
  const [located, other] = ways.length === 1 ? ways : ways.filter(hasKey)
  if (located === undefined || other) {
    const message = `The file has ${ways.length} documents, and ${other ? "several have" : "none has"} ${keyText(key)}.`
    throw new KeyError({
      code: other || value ? "INVALID_ARGUMENT" : "KEY_NOT_FOUND",
      message,
      hint: "Edit its lines with replace."
    })
  }
  const { node, missing } = located
  const [name] = missing
  if (value === undefined && name !== undefined && node.kind !== "alias") throw keyNotFound(located)
  requireCollection(located)
  if (node.kind === "list" && name !== undefined && name !== APPEND) throw keyNotFound(located)
  if (missing.slice(1).some((inner) => inner === "0")) {
    throw keyError(
      `${keyText(key)} has "0" below a key that does not exist, so a list or a map could be meant.`,
      'Use "-" for a list, or set the parent with json.'
    )
  }
  if (value && isPlain)
    requireClearType(name === undefined ? node : missing.length === 1 ? node.inherited?.(name) : undefined, value)
  return located
}

const isSoAlready = ({ value, node, missing }: Located): boolean =>
  value !== undefined && missing.length === 0 && spellsValue(node, value)

/** The entries that give a collection all its missing keys. Keys that share a missing parent share its entry. */
const entriesFor = (additions: ReadonlyArray<Pick<Located, "missing" | "value">>, isList: boolean): Array<Entry> =>
  [...groupBy(additions, (one) => (isList ? one : one.missing[0])).values()].map((sharing) => {
    const [
      {
        missing: [name = "", ...inner],
        value
      }
    ] = sharing
    const below = sharing.map((one) => ({ ...one, missing: one.missing.slice(1) }))
    return { name, value: value && inner.length === 0 ? value : collectionFor(below) }
  })

const collectionFor = (additions: ReadonlyArray<Pick<Located, "missing" | "value">>): Value =>
  additions.every(({ missing }) => missing[0] === APPEND)
    ? { kind: "list", items: entriesFor(additions, true).map(({ value }) => value) }
    : { kind: "map", entries: entriesFor(additions, false) }

/** The earlier change that each one collides with: it names the same key, or one inside it, or one around it. */
const collisions = (changes: ReadonlyArray<Located>): Map<Located, Located> => {
  const exact = new Map<string, Located>()
  const around = new Map<string, Located>()
  const found = new Map<Located, Located>()
  for (const change of changes) {
    const appendsAt = change.missing.indexOf(APPEND)
    const key = appendsAt === -1 ? change.key : change.key.slice(0, change.members.length + appendsAt)
    const ids = key.map((_, depth) => JSON.stringify([change.document, ...key.slice(0, depth + 1)]))
    const own = appendsAt === -1 ? ids.pop() : undefined
    const earlier = [...ids, own ?? ""].map((id) => exact.get(id)).find(Boolean) ?? around.get(own ?? "")
    if (earlier) found.set(change, earlier)
    if (own && !earlier) exact.set(own, change)
    for (const id of ids) around.set(id, change)
  }
  return found
}

const intentOf = (changes: ReadonlyArray<Located>): Intent => {
  const intent: Intent = { replaced: new Map(), added: new Map(), removed: new Set() }
  for (const [node, sharing] of groupBy(changes, (change) => change.node)) {
    const [{ members, missing, value }] = sharing
    const member = members.at(-1)
    if (missing.length > 0 && !(member && node.isBlank))
      intent.added.set(node, entriesFor(sharing, node.kind === "list"))
    else if (member && value) intent.replaced.set(member, missing.length > 0 ? collectionFor(sharing) : value)
    else if (member) intent.removed.add(member)
  }
  return intent
}

const spliced = (text: string, spans: ReadonlyArray<Span>): string => {
  const lines = new Lines(text)
  const sorted = sortSpans(
    spans.map((span) => ({ ...span, text: withEnding(span.text, lines.endingNear(lines.indexAt(span.start))) }))
  )
  if (overlaps(sorted).length > 0) throw new KeyError(UNFAITHFUL)
  return splice(lines, sorted).text
}

/** Values are written first and members removed afterwards, so that no two changes contend for one comma. */
const apply = (
  format: Format,
  text: string,
  roots: ReadonlyArray<DataNode>,
  changes: ReadonlyArray<Located>
): string => {
  const intent = intentOf(changes)
  // Of insertions at one place, those for the deeper collection come first, since it ends there first.
  const depths = new Map(changes.map(({ node, members }) => [node, members.length]))
  const added = [...intent.added].sort(([a], [b]) => (depths.get(b) ?? 0) - (depths.get(a) ?? 0))
  const written = spliced(text, [
    ...[...intent.replaced].flatMap(([member, value]) => member.replace(value)),
    ...added.flatMap(([node, entries]) => node.insert(entries))
  ])
  const removals = changes.filter(({ value }) => value === undefined)
  const current = written === text || removals.length === 0 ? roots : format.parse(written)
  const found = removals.flatMap(({ document, key }) =>
    current.slice(document, document + 1).map((root) => follow(root, key))
  )
  const result = spliced(
    written,
    [...groupBy(found, ({ parent }) => parent)].flatMap(([parent, ways]) =>
      parent.remove(new Set(ways.flatMap(({ members }) => members.slice(-1))))
    )
  )
  const after = format.parse(result)
  const isFaithful =
    after.length === roots.length && roots.every((root, at) => after[at] && isAsIntended(root, after[at], intent))
  if (!isFaithful) throw new KeyError(UNFAITHFUL)
  return format.needsFinalNewline?.(text, result) ? spliced(result, [insertion(result.length, "\n")]) : result
}

export const editKeys = (format: Format, text: string, changes: ReadonlyArray<KeyChange>): EditedKeys => {
  const problems: Array<EditedKeys["problems"][number]> = []
  /** Runs `work`, and reports what it throws against `about`. */
  const attempt = <A>(
    about: ReadonlyArray<KeyChange>,
    work: () => A,
    otherwise: (error: Error) => Problem
  ): A | undefined => {
    try {
      return work()
    } catch (error) {
      // A parser throws a RangeError on data that is nested too deeply.
      if (!(error instanceof KeyError || error instanceof SyntaxError || error instanceof RangeError)) throw error
      problems.push(
        ...about.map((change) => ({ change, problem: error instanceof KeyError ? error : otherwise(error) }))
      )
      return undefined
    }
  }
  const unreadable = ({ message }: Error): Problem => ({
    code: "SYNTAX_ERROR",
    severity: "error",
    message: `The file is not valid ${format.name}: ${message}.`,
    hint: "Mend it first, or edit its lines with replace."
  })
  const roots = attempt(changes, () => format.parse(text), unreadable)
  if (roots === undefined) return { text, effective: [], problems }

  const located = changes.flatMap((change) => attempt([change], () => locate(roots, change), unreadable) ?? [])
  const repeats = collisions(located)
  for (const [change, earlier] of repeats) {
    if (JSON.stringify([change.key, change.value]) === JSON.stringify([earlier.key, earlier.value])) continue
    const message = `This changes ${keyText(change.key)}, and ${describeOrigin(earlier.origin)} changes ${keyText(earlier.key)}.`
    problems.push({ change, problem: { code: "OVERLAPPING_EDITS", message, hint: "Make the two one operation." } })
  }
  const effective = located.filter((change) => !isSoAlready(change))
  for (const change of effective) attempt([change], () => requireUnshared(change), unreadable)
  // A missing key does not stop the others, since an unset over globs passes over it.
  if (effective.length === 0 || problems.some(({ problem }) => problem.code !== "KEY_NOT_FOUND"))
    return { text, effective: [], problems }
  const distinct = effective.filter((change) => !repeats.has(change))
  const result = attempt(
    distinct,
    () => apply(format, text, roots, distinct),
    () => UNFAITHFUL
  )
  return { text: result ?? text, effective, problems }
}
