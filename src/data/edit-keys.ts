/** Sets and removes keys of one text. Every key means what it did before the batch, and the result is parsed again. */
import { describeOrigin, type Origin } from "../model/change.ts"
import type { Problem } from "../model/diagnostic.ts"
import { groupBy, sumOf } from "../model/group.ts"
import { type Steps } from "../model/steps.ts"
import { Lines, withEnding } from "../text/lines.ts"
import { overlaps, sortSpans, type Span, splice } from "../text/splice.ts"
import { type Intent, isAsIntended, spellsValue } from "./compare.ts"
import type { Excerpt } from "./excerpt.ts"
import { type DataNode, type Format, KeyError, keyError, tooManyValues } from "./format.ts"
import { type GappedText, gapsAfter } from "./gaps.ts"
import { insertion } from "../text/layout.ts"
import {
  agreesWith,
  follow,
  keyNotFound,
  keyText,
  type Reached,
  requireClearType,
  requireCollection,
  requireUnshared
} from "./lookup.ts"
import { APPEND, type Entry, sizeOf, type Value } from "./value.ts"

export interface KeyChange {
  readonly origin: Origin
  readonly key: ReadonlyArray<string>
  /** Nothing removes the key. */
  readonly value: Value | undefined
  /** A string was sent as plain text, so it may have been meant as a boolean or a number. */
  readonly isPlain: boolean
}

export interface EditedKeys extends GappedText {
  /** The changes that were not so already. */
  readonly effective: ReadonlyArray<KeyChange & Pick<Reached, "missing">>
  readonly problems: ReadonlyArray<{ readonly change: KeyChange; readonly problem: Problem }>
}

/** A change with the place that it means. */
interface Located extends KeyChange, Reached {
  readonly document: number
}

const UNFAITHFUL: Problem = {
  code: "INVALID_ARGUMENT",
  message: "The way this part of the file is written does not let the key be changed alone.",
  hint: "Edit its lines with replace."
}

export const notValid = (format: Format, why: string): Problem => ({
  code: "SYNTAX_ERROR",
  severity: "error",
  message: `The file is not valid ${format.name}: ${why}.`,
  hint: "Mend it first, or edit its lines with replace."
})

const locate = (roots: ReadonlyArray<DataNode>, { surveys }: Excerpt, change: KeyChange): Located => {
  const { key, value, isPlain } = change
  const ways = roots.map((root, document) => ({ ...change, ...follow(root, key, surveys?.[document]), document }))
  const hasKey = ({ missing, node }: Reached): boolean =>
    missing.length === 0 || (missing.length === 1 && missing[0] === APPEND && node.kind === "list")
  const [located, other] = ways.length === 1 ? ways : ways.filter(hasKey)
  if (located === undefined || other) {
    const message = `The file has several documents, and ${other ? "several have" : "none has"} ${keyText(key)}.`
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

const spliced = ({ text, gaps }: GappedText, spans: ReadonlyArray<Span>): GappedText => {
  const lines = new Lines(text)
  const sorted = sortSpans(
    spans.map((span) => ({ ...span, text: withEnding(span.text, lines.endingNear(lines.indexAt(span.start))) }))
  )
  const moved = gapsAfter(gaps, sorted)
  if (moved === undefined || overlaps(sorted).length > 0) throw new KeyError(UNFAITHFUL)
  return { text: splice(lines, sorted).text, gaps: moved }
}

/** Values are written first and members removed afterwards, so that no two changes contend for one comma. */
function* apply(
  format: Format,
  excerpt: Excerpt,
  roots: ReadonlyArray<DataNode>,
  changes: ReadonlyArray<Located>
): Steps<GappedText> {
  const { text, surveys } = excerpt
  const intent = intentOf(changes)
  // Of insertions at one place, those for the deeper collection come first, since it ends there first.
  const depths = new Map(changes.map(({ node, members }) => [node, members.length]))
  const added = [...intent.added].sort(([a], [b]) => (depths.get(b) ?? 0) - (depths.get(a) ?? 0))
  const written = spliced(excerpt, [
    ...[...intent.replaced].flatMap(([member, value]) => member.replace(value)),
    ...added.flatMap(([node, entries]) => node.insert(entries))
  ])
  yield undefined
  const removals = changes.filter(({ value }) => value === undefined)
  const current = written.text === text || removals.length === 0 ? roots : format.parse(written.text)
  const found = removals.flatMap(({ document, key }) =>
    current.slice(document, document + 1).map((root) => follow(root, key, surveys?.[document]))
  )
  const result = spliced(
    written,
    [...groupBy(found, ({ parent }) => parent)].flatMap(([parent, ways]) =>
      parent.remove(new Set(ways.flatMap(({ members }) => members.slice(-1))))
    )
  )
  yield undefined
  const after = format.parse(result.text)
  yield undefined
  const isFaithful =
    after.length === roots.length && roots.every((root, at) => after[at] && isAsIntended(root, after[at], intent))
  if (!isFaithful) throw new KeyError(UNFAITHFUL)
  return format.needsFinalNewline?.(text, result.text) ? spliced(result, [insertion(result.text.length, "\n")]) : result
}

/** Parses an excerpt, and makes sure that the parser and the outline have read it alike. */
const parseExcerpt = (format: Format, { text, surveys }: Excerpt): ReadonlyArray<DataNode> => {
  const roots = format.parse(text)
  const agrees =
    surveys === undefined ||
    (surveys.length === roots.length && surveys.every((survey, at) => roots[at] && agreesWith(roots[at], survey)))
  if (!agrees) throw new KeyError(UNFAITHFUL)
  return roots
}

export function* editKeys(format: Format, excerpt: Excerpt, changes: ReadonlyArray<KeyChange>): Steps<EditedKeys> {
  const problems: Array<EditedKeys["problems"][number]> = []
  const report = (about: ReadonlyArray<KeyChange>, error: unknown, otherwise?: Problem): void => {
    // A parser throws a RangeError on data that is nested too deeply.
    if (!(error instanceof KeyError || error instanceof SyntaxError || error instanceof RangeError)) throw error
    const problem = error instanceof KeyError ? error : (otherwise ?? notValid(format, error.message))
    for (const change of about) problems.push({ change, problem })
  }
  /** Runs `work`, and reports what it throws against `about`. */
  const attempt = <A>(about: ReadonlyArray<KeyChange>, work: () => A): A | undefined => {
    try {
      return work()
    } catch (error) {
      report(about, error)
      return undefined
    }
  }
  const roots = attempt(changes, () => {
    if (sumOf(changes, ({ value }) => (value ? sizeOf(value) : 0)) > format.maxValues) throw tooManyValues(format)
    return parseExcerpt(format, excerpt)
  })
  if (roots === undefined) return { ...excerpt, effective: [], problems }

  const located: Array<Located> = []
  for (const change of changes) {
    // The hint for a missing key reads all the names beside it.
    yield undefined
    const found = attempt([change], () => locate(roots, excerpt, change))
    if (found) located.push(found)
  }
  const repeats = collisions(located)
  for (const [change, earlier] of repeats) {
    if (JSON.stringify([change.key, change.value]) === JSON.stringify([earlier.key, earlier.value])) continue
    const message = `This changes ${keyText(change.key)}, and ${describeOrigin(earlier.origin)} changes ${keyText(earlier.key)}.`
    problems.push({ change, problem: { code: "OVERLAPPING_EDITS", message, hint: "Make the two one operation." } })
  }
  const effective = located.filter((change) => !isSoAlready(change))
  for (const change of effective) attempt([change], () => requireUnshared(change))
  // A missing key does not stop the others, since an unset over globs passes over it.
  if (effective.length === 0 || problems.some(({ problem }) => problem.code !== "KEY_NOT_FOUND"))
    return { ...excerpt, effective: [], problems }
  const distinct = effective.filter((change) => !repeats.has(change))
  try {
    return { ...(yield* apply(format, excerpt, roots, distinct)), effective, problems }
  } catch (error) {
    report(distinct, error, UNFAITHFUL)
    return { ...excerpt, effective, problems }
  }
}
