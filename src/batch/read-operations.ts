/** From operations as they were sent to the planner's changes. A bad operation is reported, and the rest are still read. */
import * as Result from "effect/Result"
import { asObject, isFiller, isFillerOrList } from "../model/arguments.ts"
import { invalidArgument, type Problem } from "../model/diagnostic.ts"
import { nearestName, quoted } from "../model/names.ts"
import { OPERATIONS } from "../operations/all.ts"
import { type Changes, type Finding, finding } from "../plan/edits.ts"
import type { OperationKind, Sent } from "../resolvers/definition.ts"

const KINDS = new Map<string, { readonly kind: OperationKind; readonly fields: object }>(
  OPERATIONS.flatMap((kind: OperationKind) => kind.schemas.map(({ fields }) => [fields.op.literal, { kind, fields }]))
)

/** The keys that a host may fill in. `replaces` belongs to drafts, and is gone by now unless it was filler. */
const ALL_KEYS = new Set(["replaces", ...[...KINDS.values()].flatMap(({ fields }) => Object.keys(fields))])

const isUnusedFiller = (value: unknown): boolean =>
  isFillerOrList(value) || (typeof value === "string" && /^(?:0|false|null|\[\])$/i.test(value))

const unknownOperation = (op: unknown): Problem => {
  const nearest = typeof op === "string" ? nearestName(op, KINDS.keys()) : undefined
  const hint = `${nearest ? `Did you mean "${nearest}"? ` : ""}Set op to one of ${[...KINDS.keys()].join(", ")}.`
  return invalidArgument(typeof op === "string" ? `${quoted(op)} is no operation.` : "op is missing.", hint)
}

/** The operation's kind, and its keys without those that a host filled in for other kinds. */
const classify = (
  sent: Record<string, unknown> | undefined
): Result.Result<{ readonly kind: OperationKind; readonly keys: Sent["keys"] }, Problem> => {
  const refuse = (message: string, hint: string) => Result.fail(invalidArgument(message, hint))
  if (sent === undefined) return refuse("An operation must be an object.", 'Send {"op": …, "file": …}.')
  const { op, checksum, expected_checksum: alias, replaces } = sent
  const known = typeof op === "string" ? KINDS.get(op) : undefined
  if (known === undefined) return Result.fail(unknownOperation(op))
  if (!isUnusedFiller(replaces)) {
    return refuse("replaces amends a draft, but the call names none.", "Send draft too, or no replaces.")
  }
  if (!isFiller(alias) && !isFiller(checksum) && alias !== checksum) {
    return refuse("checksum and expected_checksum differ.", "Send only checksum.")
  }
  const isOwn = (key: string): boolean => Object.hasOwn(known.fields, key)
  if (Object.keys(sent).every(isOwn)) return Result.succeed({ kind: known.kind, keys: sent })
  const used = Object.entries(isFiller(alias) ? sent : { ...sent, checksum: alias }).filter(
    ([key, value]) => key !== "expected_checksum" && (isOwn(key) || !ALL_KEYS.has(key) || !isUnusedFiller(value))
  )
  return Result.succeed({ kind: known.kind, keys: Object.fromEntries(used) })
}

export const readOperations = (operations: ReadonlyArray<unknown>): Changes => {
  const unknown: Array<Finding> = []
  const byKind = new Map<OperationKind, Array<Sent>>(OPERATIONS.map((kind) => [kind, []]))
  for (const [op, raw] of operations.entries()) {
    const sent = asObject(raw)
    const subject = { origin: { op }, file: typeof sent?.["file"] === "string" ? sent["file"].toWellFormed() : "" }
    const classified = classify(sent)
    if (Result.isFailure(classified)) unknown.push(finding(subject, classified.failure))
    else byKind.get(classified.success.kind)?.push({ keys: classified.success.keys, ...subject })
  }
  const read = [...byKind].filter(([, sent]) => sent.length > 0).map(([kind, sent]) => kind.read(sent))
  return {
    resolvers: read.flatMap(({ resolvers }) => resolvers),
    findings: [...unknown, ...read.flatMap(({ findings }) => findings)]
  }
}
