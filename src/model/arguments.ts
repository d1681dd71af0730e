/**
 * Decodes arguments as real hosts send them: lists as JSON strings, numbers as strings, null for absent, unused keys
 * filled in. Each field is repaired by its own type and `Leniency`, and then the Schema decodes the result.
 */
import * as Function from "effect/Function"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as SchemaAST from "effect/SchemaAST"
import * as SchemaIssue from "effect/SchemaIssue"
import type { Problem } from "./diagnostic.ts"
import { annotationOf } from "./json-schema.ts"
import { nearestName, quoted } from "./names.ts"

export interface ArgumentProblem extends Problem {
  readonly path: ReadonlyArray<PropertyKey>
}

/** Annotations by which a field departs from the usual leniency. */
export interface Leniency {
  /** `""`, `0`, `false` and `[]` are values here, although the key is optional. */
  readonly keepsEmpty?: true
  /** One item does not stand for a list of it. */
  readonly needsList?: true
  /** The hint for a value that is missing or wrong. */
  readonly remedy?: string
}

type Path = ArgumentProblem["path"]

/** Names that other editing tools give to our keys. They are suggested, never accepted. */
const FOREIGN_KEYS = new Map([
  ...["old_string", "old_str", "old_text", "oldText", "search", "find"].map((key) => [key, "old"] as const),
  ...["new_string", "new_str", "new_text", "newText", "replace", "replacement"].map((key) => [key, "new"] as const),
  ...["path", "file_path", "filename"].map((key) => [key, "file"] as const),
  ...["type", "action", "operation"].map((key) => [key, "op"] as const),
  ...["text", "file_text", "data"].map((key) => [key, "content"] as const),
  ...["dest", "destination", "new_path"].map((key) => [key, "to"] as const),
  ["replace_all", "count"],
  ["count", "expected_count"],
  ["start_line", "line"]
])

const parseJson = (text: string): unknown =>
  Result.getOrElse(
    Result.try((): unknown => JSON.parse(text)),
    () => text
  )

/** Reads a list, object, number or boolean that was sent as a string. A field that can hold text is never parsed. */
const fromString = (value: unknown, type: SchemaAST.AST["_tag"]): unknown => {
  if (typeof value !== "string" || value === "") return value
  if (type === "Boolean") return parseJson(value.toLowerCase())
  return type === "Number" || type === "Arrays" || type === "Objects" ? parseJson(value) : value
}

/** Whether a value is what a host puts in a key that the model left out. */
export const isFiller = (value: unknown, depth: number = 0): boolean =>
  !value ||
  (Array.isArray(value) && value.length === 0) ||
  (depth === 0 && Predicate.isObject(value) && Object.values(value).every((inner) => isFiller(inner, 1)))

/** Some hosts fill a list with one item that is itself filler, such as `[""]`. */
export const isFillerOrList = (value: unknown): boolean =>
  isFiller(value) || (Array.isArray(value) && value.every((item) => isFiller(item)))

/** An object, or an object sent as a JSON string. */
export const asObject = (value: unknown): Record<string, unknown> | undefined => {
  const parsed = fromString(value, "Objects")
  return Predicate.isObject(parsed) ? parsed : undefined
}

const pathText = (path: Path): string =>
  path.map((key, at) => (typeof key === "number" ? `[${key}]` : `${at ? "." : ""}${String(key)}`)).join("")

const unknownKey = (key: string, path: Path, known: ReadonlyArray<string>): ArgumentProblem => {
  const foreign = FOREIGN_KEYS.get(key)
  const nearest = foreign !== undefined && known.includes(foreign) ? foreign : nearestName(key, known)
  const advice = /^dry_?run$/i.test(key) ? "For a dry run call batch_edit_check." : nearest && `Use "${nearest}".`
  return {
    code: "UNKNOWN_EDIT_KEY",
    path,
    message: `Unknown key ${quoted(key)}${path.length ? ` in ${pathText(path)}` : ""}.`,
    hint: `${advice ?? "Remove it."} Known keys: ${known.join(", ")}.`
  }
}

/** Whether a value in an optional field stands for nothing. */
export type IsAbsent = (value: unknown, field: SchemaAST.AST) => boolean

/** At the top of a call, `""` is absent unless the field can mean it. Numbers and booleans always mean what they say. */
const isBlank: IsAbsent = (value, field) => value === "" && (field._tag !== "String" || field.checks !== undefined)

/** In an operation, hosts fill every key that the model left out. */
export const isUnfilled: IsAbsent = (value, field) => isFillerOrList(value) && !annotationOf(field, "keepsEmpty")

interface Repair {
  readonly isAbsent: IsAbsent
  readonly problems: Array<ArgumentProblem>
  /** Every field that was reached. */
  readonly fields: Array<{ readonly path: Path; readonly field: SchemaAST.AST; readonly value: unknown }>
}

const repairList = (sent: unknown, list: SchemaAST.Arrays, path: Path, repair: Repair): unknown => {
  const [item] = list.rest
  const value = fromString(sent, "Arrays")
  const holdsObjects = item?._tag === "Objects" || item?._tag === "Unknown"
  const isOneItem = holdsObjects ? Predicate.isObject(value) : typeof sent === "string"
  const items = Array.isArray(value) || !isOneItem || annotationOf(list, "needsList") ? value : [sent]
  return item && Array.isArray(items) ? items.map((one, at) => repairValue(one, item, [...path, at], repair)) : value
}

const fieldsOf = Function.memoize(
  (object: SchemaAST.Objects) => new Map(object.propertySignatures.map(({ name, type }) => [String(name), type]))
)

const repairObject = (value: unknown, object: SchemaAST.Objects, path: Path, repair: Repair): unknown => {
  if (!Predicate.isObject(value)) return value
  const fields = fieldsOf(object)
  for (const key of Object.keys(value)) {
    if (!fields.has(key) && value[key] !== null && value[key] !== undefined) {
      repair.problems.push(unknownKey(key, path, [...fields.keys()]))
    }
  }
  const repaired: Record<string, unknown> = {}
  for (const [key, field] of fields) {
    const sent = Object.hasOwn(value, key) ? (value[key] ?? undefined) : undefined
    if (SchemaAST.isOptional(field) && (sent === undefined || repair.isAbsent(fromString(sent, field._tag), field)))
      continue
    const inner = repairValue(sent, field, [...path, key], repair)
    if (inner !== undefined) repaired[key] = inner
  }
  return repaired
}

const repairValue = (sent: unknown, field: SchemaAST.AST, path: Path, repair: Repair): unknown => {
  if (typeof sent === "string" && !sent.isWellFormed() && field._tag !== "Arrays" && field._tag !== "Objects") {
    const message = `${pathText(path)} holds half of a surrogate pair, which no file can store.`
    repair.problems.push({ code: "INVALID_ARGUMENT", path, message, hint: "Send the whole character." })
  }
  const parsed = field._tag === "Arrays" ? repairList(sent, field, path, repair) : fromString(sent, field._tag)
  const value = field._tag === "Objects" ? repairObject(parsed, field, path, repair) : parsed
  repair.fields.push({ path, field, value })
  return value
}

const formatIssue = SchemaIssue.makeFormatterStandardSchemaV1()

/** The commonest faults are told from the value itself. Any other keeps the Schema's own words. */
const problemsOf = (issue: SchemaIssue.Issue, reached: Repair["fields"]): Array<ArgumentProblem> => {
  const fields = new Map(reached.map((field) => [pathText(field.path), field]))
  return formatIssue(issue).issues.map(({ message, path: segments = [] }) => {
    const path = segments.map((segment) => (typeof segment === "object" ? segment.key : segment))
    const name = pathText(path) || "The arguments"
    const { field, value } = fields.get(pathText(path)) ?? {}
    const remedy = field && annotationOf(field, "remedy")
    const problem = (text: string, hint: string): ArgumentProblem => ({
      code: "INVALID_ARGUMENT",
      path,
      message: text,
      hint: typeof remedy === "string" ? remedy : hint
    })
    if (value === undefined) return problem(`${name} is missing.`, `Send ${name}.`)
    if (field?._tag === "Objects" && !Predicate.isObject(value)) {
      return problem(`${name} must be an object.`, "Send it with the keys of the schema.")
    }
    const isEmpty = value === "" || (Array.isArray(value) && value.length === 0)
    return problem(`${name}: ${isEmpty ? "must not be empty" : message}.`, `Correct ${name}.`)
  })
}

/** A lenient decoder for `schema`. */
export const argumentDecoder = <A>(
  schema: Schema.Codec<A, unknown>,
  isAbsent: IsAbsent = isBlank
): ((sent: unknown) => Result.Result<A, ReadonlyArray<ArgumentProblem>>) => {
  const decode = Schema.decodeUnknownResult(schema)
  return (sent) => {
    const repair: Repair = { isAbsent, problems: [], fields: [] }
    const decoded = decode(repairValue(sent === "" ? {} : (sent ?? {}), schema.ast, [], repair), { errors: "all" })
    const { problems, fields } = repair
    if (Result.isFailure(decoded)) return Result.fail([...problems, ...problemsOf(decoded.failure.issue, fields)])
    return problems.length > 0 ? Result.fail(problems) : Result.succeed(decoded.success)
  }
}
