/** From operations as they were sent to the planner's changes. A bad operation is reported and the rest are still read. */
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import { type ArgumentProblem, argumentDecoder, asObject, isFiller } from "../model/arguments.ts"
import type { Change, Changes, Origin, TextEdit, Unreadable } from "../model/change.ts"
import { invalidArgument, type Problem } from "../model/diagnostic.ts"
import { nearestName, quoted } from "../model/names.ts"
import { type Edit, Operation, type ReplaceOp } from "../model/operation.ts"
import { CHECKSUM_HINT } from "../workspace/checksum.ts"

const isAbsent = (key: string, value: unknown): boolean => key !== "new" && isFiller(value)

const KINDS = new Map(
  Operation.members.map((member) => {
    const schema: Schema.Codec<Operation, unknown> = member
    const name: string = member.fields.op.literal
    return [name, { keys: new Set(Object.keys(member.fields)), decode: argumentDecoder(schema, isAbsent) }]
  })
)

/** `replaces` belongs to drafts, and is gone by now unless it was filler. */
const ALL_KEYS = new Set(["replaces", ...[...KINDS.values()].flatMap(({ keys }) => [...keys])])

const isUnusedFiller = (value: unknown): boolean =>
  isFiller(value) ||
  (Array.isArray(value) && value.every((item) => isFiller(item))) ||
  (typeof value === "string" && /^(?:0|false|null|\[\])$/i.test(value))

const whole = (problem: Problem): Result.Result<never, ReadonlyArray<ArgumentProblem>> =>
  Result.fail([{ ...problem, path: [] }])

const withRemedy = (problem: ArgumentProblem): ArgumentProblem =>
  problem.path[0] === "checksum" ? { ...problem, hint: CHECKSUM_HINT } : problem

const decodeOperation = (sent: Record<string, unknown>): Result.Result<Operation, ReadonlyArray<ArgumentProblem>> => {
  const { expected_checksum: alias, ...given } = sent
  const { op, checksum } = given
  const kind = typeof op === "string" ? KINDS.get(op) : undefined
  if (kind === undefined) {
    const nearest = typeof op === "string" ? nearestName(op, KINDS.keys()) : undefined
    const hint = `${nearest ? `Did you mean "${nearest}"? ` : ""}Set op to one of ${[...KINDS.keys()].join(", ")}.`
    return whole(invalidArgument(typeof op === "string" ? `${quoted(op)} is no operation.` : "op is missing.", hint))
  }
  if (!isUnusedFiller(given["replaces"])) {
    return whole(
      invalidArgument("replaces amends a draft, but the call names none.", "Send draft too, or no replaces.")
    )
  }
  if (op === "replace" && isFiller(given["edits"]) && !isFiller(given["old"])) {
    const message = 'Unknown key "old": replace takes it inside edits.'
    return whole({
      code: "UNKNOWN_EDIT_KEY",
      message,
      hint: "Send edits: [{old, new}], or use substitute for part of a line."
    })
  }
  if (!isFiller(alias) && !isFiller(checksum) && alias !== checksum) {
    return whole(invalidArgument("checksum and expected_checksum differ.", "Send only checksum."))
  }
  const used = Object.entries(isFiller(alias) ? given : { ...given, checksum: alias }).filter(
    ([key, value]) => kind.keys.has(key) || !ALL_KEYS.has(key) || !isUnusedFiller(value)
  )
  return Result.mapError(kind.decode(Object.fromEntries(used)), (problems) => problems.map(withRemedy))
}

const editFault = (edit: Edit, hasChecksum: boolean): Problem | undefined => {
  const { line, end_line, end_old, move_to } = edit
  if (move_to && edit.new) return invalidArgument("new and move_to exclude each other.", "Send one of them.")
  if (!move_to && edit.new === undefined) return invalidArgument("new is missing.", 'Send new; "" removes the lines.')
  if (end_line === undefined && end_old === undefined && !move_to) {
    const hint = "To insert, send a neighbouring line as old and repeat it in new; to add at the end, use append."
    return edit.old === "" ? invalidArgument("old must not be empty.", hint) : undefined
  }
  if (line === undefined || end_line === undefined) {
    return invalidArgument(
      "A range is incomplete.",
      "Send line, old (its first line), end_line and end_old (its last)."
    )
  }
  if (end_line < line) return invalidArgument("end_line is before line.", "Send the range from top to bottom.")
  return hasChecksum ? undefined : invalidArgument("A range edit needs the operation's checksum.", CHECKSUM_HINT)
}

type Reject = (origin: Origin, problem: Problem) => void

const replaceChanges = (operation: ReplaceOp, op: number, reject: Reject): Array<Change> => {
  const { file, checksum, encoding } = operation
  const arrivals: Array<Change> = []
  const edits = operation.edits.flatMap((edit, index): Array<TextEdit> => {
    const origin = { op, edit: index }
    const fault = editFault(edit, checksum !== undefined)
    if (fault) reject(origin, fault)
    if (fault) return []
    const { old, new: typed = "", line, end_line: endLine, end_old: endOld = "", move_to } = edit
    if (line === undefined || endLine === undefined) return [{ kind: "anchor", origin, old, new: typed, line }]
    const range: TextEdit = { kind: "range", origin, line, old, endLine, endOld, new: typed }
    if (move_to) {
      const arrival: TextEdit = { kind: "arrival", origin, range, after: move_to.after }
      arrivals.push({ kind: "edit", origin, file: move_to.file, encoding, edits: [arrival] })
    }
    return [range]
  })
  return [{ kind: "edit", origin: { op }, file, checksum, encoding, edits }, ...arrivals]
}

const changesFor = (operation: Operation, op: number, reject: Reject): Array<Change> => {
  const origin = { op }
  const { checksum, encoding } = operation
  const common = { origin, checksum, encoding, file: operation.file ?? "" }
  switch (operation.op) {
    case "replace":
      return replaceChanges(operation, op, reject)
    case "create": {
      const { content, overwrite = false, executable } = operation
      return [{ kind: "create", ...common, content, overwrite, executable }]
    }
    case "rewrite":
      return [{ kind: "rewrite", ...common, content: operation.content }]
    case "delete":
      return [{ kind: "delete", ...common }]
    case "move":
      return [{ kind: "move", ...common, to: operation.to }]
    case "append":
      return [{ kind: "edit", ...common, edits: [{ kind: "append", origin, content: operation.content }] }]
    case "substitute": {
      const { file, include, old, word = false, expected_count: expected = 1 } = operation
      const edit: TextEdit = { kind: "substitute", origin, old, new: operation.new, word, expected }
      if (file !== undefined && include === undefined) return [{ kind: "edit", ...common, edits: [edit] }]
      if (file === undefined && include !== undefined && checksum === undefined) {
        return [{ kind: "glob", origin, include, edit, encoding }]
      }
      reject(origin, invalidArgument("substitute takes either file or include.", "Send one; a checksum needs file."))
      return []
    }
  }
}

const editIndexOf = ({ path: [key, index] }: ArgumentProblem): number | undefined =>
  key === "edits" && typeof index === "number" ? index : undefined

export const readOperations = (operations: ReadonlyArray<unknown>): Changes => {
  const unreadable: Array<Unreadable> = []
  const changes = operations.flatMap((raw, op) => {
    const sent = asObject(raw)
    const file = typeof sent?.["file"] === "string" ? sent["file"].toWellFormed() : ""
    const reject: Reject = (origin, problem) => void unreadable.push({ origin, file, problem })
    const decoded = sent
      ? decodeOperation(sent)
      : whole(invalidArgument("An operation must be an object.", 'Send {"op": …, "file": …}.'))
    if (Result.isSuccess(decoded)) return changesFor(decoded.success, op, reject)
    const bad = new Set(decoded.failure.map(editIndexOf))
    for (const problem of decoded.failure) reject({ op, edit: editIndexOf(problem) }, problem)
    // The other edits of the operation are still planned, so that one refusal lists their problems too.
    const edits: unknown = sent?.["edits"]
    if (bad.has(undefined) || !Array.isArray(edits)) return []
    const rest = decodeOperation({ ...sent, edits: edits.map((edit, at) => (bad.has(at) ? { old: "" } : edit)) })
    const unlessBad: Reject = (origin, problem) => (bad.has(origin.edit) ? undefined : reject(origin, problem))
    return Result.isSuccess(rest) ? changesFor(rest.success, op, unlessBad) : []
  })
  return { changes, unreadable }
}
