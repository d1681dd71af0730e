/** `set` and `unset`: one key of JSON, YAML or TOML files. They are resolved together, since they share commas. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { KeyChange } from "../data/edit-keys.ts"
import { formatOf } from "../data/formats.ts"
import { isFiller } from "../model/arguments.ts"
import { badArgument, invalidArgument, Refusal } from "../model/diagnostic.ts"
import { groupBy, sumOf } from "../model/group.ts"
import {
  type Finding,
  finding,
  forEachSubject,
  note,
  type Resolution,
  type ResolveServices,
  splice
} from "../plan/edits.ts"
import { inTotal, limitBytes } from "../plan/limits.ts"
import type { Tree } from "../plan/tree.ts"
import { defineOperation, type Numbered } from "../resolvers/definition.ts"
import { common, field, fileOrGlobs, optional } from "../resolvers/fields.ts"
import { fileCountProblem, type Selected, selectFiles } from "../resolvers/selection.ts"

const Key = field(
  Schema.Array(Schema.Union([Schema.String, Schema.Int])).check(Schema.isMinLength(1)),
  "names; in a list an index, or - to add.",
  { needsList: true, remedy: 'Send key as a list of names, such as ["scripts", "test"].' }
)

const SetOp = Schema.Struct({
  op: Schema.Literal("set"),
  ...fileOrGlobs,
  key: Key,
  value: optional(Schema.Unknown, "a string.", { keepsEmpty: true }),
  json: optional(Schema.Unknown, "any value as JSON.", { keepsEmpty: true }),
  ...common
})

const UnsetOp = Schema.Struct({ op: Schema.Literal("unset"), ...fileOrGlobs, key: Key, ...common })

type KeyOperation = Numbered<typeof SetOp.Type | typeof UnsetOp.Type>
type Job = Selected & { readonly change: KeyChange }

/** They are loaded on first use, so that a server which sets no key starts without them. */
const loadEditor = Effect.promise(() => Promise.all([import("../data/edit-file.ts"), import("../data/value.ts")]))

/** An object with keys is a value, even if all that it holds is empty. */
const isEmpty = (sent: unknown): boolean => isFiller(sent) && Object.keys(sent ?? {}).length === 0

const changeOf = Effect.fnUntraced(function* (operation: KeyOperation): Effect.fn.Return<KeyChange, Refusal> {
  const change = { origin: operation.origin, key: operation.key.map(String), isPlain: false }
  if (operation.op === "unset") return { ...change, value: undefined }
  const { value, json } = operation
  // Hosts fill the unused one of the two, so an empty one counts only when the other is absent or empty too.
  const usesJson =
    value === undefined || (isEmpty(value) && !isEmpty(json)) || (value === "" && json !== undefined && json !== "")
  if (usesJson ? json === undefined : !isEmpty(json)) {
    return yield* badArgument(
      "set takes either value or json.",
      'Send a string as value, or anything else as JSON text: json: "null".'
    )
  }
  if (!usesJson && typeof value === "string")
    return { ...change, value: { kind: "string", text: value }, isPlain: true }
  const sent = usesJson ? json : value
  const [, { parseValue }] = yield* loadEditor
  const parsed = yield* Effect.try({
    try: () => parseValue(typeof sent === "string" ? sent : JSON.stringify(sent)),
    catch: (error) => {
      const why = error instanceof Error ? `: ${error.message.slice(0, 200)}` : ""
      if (error instanceof RangeError) {
        const hint = "Write the text itself, with replace or rewrite."
        return new Refusal({ code: "LIMIT_EXCEEDED", message: `json is too large or too deep${why}.`, hint })
      }
      return badArgument(`json is not valid JSON${why}.`, "Correct it, or send a string as value.")
    }
  })
  return { ...change, value: parsed }
})

const NO_FORMAT = invalidArgument(
  "The file's name is not that of JSON, YAML or TOML.",
  "Edit it with replace, or narrow include to such files."
)

const resolve = Effect.fnUntraced(function* (
  operations: ReadonlyArray<KeyOperation>,
  tree: Tree
): Effect.fn.Return<Resolution, Refusal, ResolveServices> {
  const selection = yield* forEachSubject(
    operations,
    Effect.fnUntraced(function* (operation) {
      const change = yield* changeOf(operation)
      return (yield* selectFiles(operation, tree)).map((one): Job | Finding =>
        one.kind === "selected" ? { change, ...one } : one
      )
    })
  )
  const [{ editFile }] = yield* loadEditor
  const resolution: Array<Resolution[number]> = selection.filter((one) => one.kind === "finding")
  const jobs = selection.filter((one) => one.kind === "selected")
  const passesOver = new Set(
    operations.flatMap(({ op, isGlob, origin }) => (op === "unset" && isGlob ? origin.op : []))
  )
  const passedOver = new Set<Job>()
  const adding = new Set<Job>()
  const limitWritten = inTotal(limitBytes)
  for (const sharing of groupBy(jobs, ({ source }) => source.at.fileId).values()) {
    const [{ source }] = sharing
    const format = (yield* formatOf(source.name.path)) ?? (yield* formatOf(source.at.path))
    if (format === undefined) {
      resolution.push(...sharing.map((job) => finding(job, NO_FORMAT)))
      continue
    }
    const {
      spans: changed,
      effective,
      problems
    } = yield* editFile(
      format,
      source.lines.text,
      sharing.map(({ change }) => change)
    )
    yield* limitWritten(sumOf(changed, ({ text }) => text.length))
    const jobOf = new Map(sharing.map((job) => [job.origin.op, job]))
    for (const { change, problem } of problems) {
      const job = jobOf.get(change.origin.op) ?? sharing[0]
      if (problem.code === "KEY_NOT_FOUND" && passesOver.has(job.origin.op)) passedOver.add(job)
      else resolution.push(finding(job, problem))
    }
    for (const { origin, key, missing } of effective) {
      const job = jobOf.get(origin.op)
      if (job && missing.length > 0 && !key.includes("-")) adding.add(job)
    }
    const { origin } = effective[0] ?? sharing[0]
    const spans = changed.map((span) => ({ origin, ...span }))
    const sharedBy = effective.map((change) => change.origin)
    for (const job of sharing.filter((one) => !passedOver.has(one))) {
      resolution.push(
        job.origin.op === origin.op ? { sharedBy, ...splice(job, source, spans) } : splice(job, source, [])
      )
    }
  }
  const failed = new Set(
    resolution.flatMap((one) => (one.kind === "finding" && one.problem.code !== "FILE_SKIPPED" ? one.origin.op : []))
  )
  const reached = groupBy(
    jobs.filter((job) => !passedOver.has(job)),
    ({ origin }) => origin.op
  )
  // Globs that are meant to change a key everywhere easily select files that never had it.
  for (const own of reached.values()) {
    const added = own.filter((job) => adding.has(job))
    if (added.length === own.length) continue
    for (const job of added) resolution.push(note(job, `had no ${job.change.key.join(".")}, so it was added`))
  }
  for (const operation of operations.filter(({ origin }) => !failed.has(origin.op))) {
    const problem = fileCountProblem(operation, reached.get(operation.origin.op) ?? [])
    const hint = "Only the files that have the key count: check key and include."
    if (problem)
      resolution.push(finding(operation, passesOver.has(operation.origin.op) ? { ...problem, hint } : problem))
  }
  return resolution
})

export const keys = defineOperation({
  schemas: [SetOp, UnsetOp],
  usage:
    'set {file or include, key: ["a","b"], value or json}, unset {…, key}: JSON, YAML, TOML. set adds the key to files without it',
  meaning: "Sets or removes one [key](guide.md#set-a-key) of a data file.",
  resolve
})
