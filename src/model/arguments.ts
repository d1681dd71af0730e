/**
 * Decodes arguments as real hosts send them: lists as JSON strings, numbers as strings, null for absent, unused keys
 * filled in. The damage is mended by the Schema's own shape, then the Schema has the last word.
 */
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as SchemaIssue from "effect/SchemaIssue"
import type { Problem } from "./diagnostic.ts"
import { type JsonSchema, jsonSchemaOf } from "./json-schema.ts"
import { nearestName, quoted } from "./names.ts"

export interface ArgumentProblem extends Problem {
  readonly path: ReadonlyArray<PropertyKey>
}

/** Names that other editing tools give to our keys. They are suggested, never accepted. */
const FOREIGN_KEYS = new Map([
  ...["old_string", "old_str", "old_text", "oldText", "search", "find"].map((key) => [key, "old"] as const),
  ...["new_string", "new_str", "new_text", "newText", "replace", "replacement"].map((key) => [key, "new"] as const),
  ...["path", "file_path", "filename"].map((key) => [key, "file"] as const),
  ...["type", "action", "operation"].map((key) => [key, "op"] as const),
  ...["text", "file_text", "data"].map((key) => [key, "content"] as const),
  ...["dest", "destination", "new_path"].map((key) => [key, "to"] as const),
  ["replace_all", "count"]
])

const parseJson = (text: string): unknown =>
  Result.getOrElse(
    Result.try((): unknown => JSON.parse(text)),
    () => text
  )

/** Reads a list, object, number or boolean that was sent as a string. Text is never parsed. */
const unstring = (value: unknown, type: string | undefined): unknown => {
  if (typeof value !== "string" || type === "string" || value === "") return value
  return type === "boolean" ? parseJson(value.toLowerCase()) : parseJson(value)
}

/** Whether a value is what a host puts in a key that the model left out. */
export const isFiller = (value: unknown, depth: number = 0): boolean =>
  !value ||
  (Array.isArray(value) && value.length === 0) ||
  (depth === 0 && Predicate.isObject(value) && Object.values(value).every((inner) => isFiller(inner, 1)))

/** An object, or an object sent as a JSON string. */
export const asObject = (value: unknown): Record<string, unknown> | undefined => {
  const parsed = unstring(value, "object")
  return Predicate.isObject(parsed) ? parsed : undefined
}

const pathText = (path: ReadonlyArray<PropertyKey>): string =>
  path.map((key, at) => (typeof key === "number" ? `[${key}]` : `${at ? "." : ""}${String(key)}`)).join("")

const unknownKey = (key: string, path: ReadonlyArray<PropertyKey>, known: ReadonlyArray<string>): ArgumentProblem => {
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

interface Mending {
  readonly isAbsent: (key: string, value: unknown, shape: JsonSchema) => boolean
  readonly problems: Array<ArgumentProblem>
}

const mend = (sent: unknown, shape: JsonSchema, path: ReadonlyArray<PropertyKey>, mending: Mending): unknown => {
  const value = shape.type === undefined ? sent : unstring(sent, shape.type)
  if (shape.type === "string" && typeof value === "string" && !value.isWellFormed()) {
    const message = `${pathText(path)} holds half of a surrogate pair, which no file can store.`
    mending.problems.push({ code: "INVALID_ARGUMENT", path, message, hint: "Send the whole character." })
  }
  if (shape.type === "array") {
    const single = shape.items?.type === "string" ? typeof sent === "string" : Predicate.isObject(value)
    const items: unknown = Array.isArray(value) || !single ? value : [sent]
    return Array.isArray(items) ? items.map((item, at) => mend(item, shape.items ?? {}, [...path, at], mending)) : value
  }
  const { properties, required = [] } = shape
  if (properties === undefined || !Predicate.isObject(value)) return value

  const mended: Record<string, unknown> = {}
  for (const [key, inner] of Object.entries(value)) {
    if (inner === null || inner === undefined) continue
    const innerShape = Object.hasOwn(properties, key) ? properties[key] : undefined
    if (innerShape === undefined) {
      mending.problems.push(unknownKey(key, path, Object.keys(properties)))
      continue
    }
    const read = unstring(inner, innerShape.type)
    if (!required.includes(key) && mending.isAbsent(key, read, innerShape)) continue
    mended[key] = mend(
      innerShape.type === "array" && !Array.isArray(read) ? inner : read,
      innerShape,
      [...path, key],
      mending
    )
  }
  return mended
}

const formatIssue = SchemaIssue.makeFormatterStandardSchemaV1()

const problemsOf = (issue: SchemaIssue.Issue): Array<ArgumentProblem> =>
  formatIssue(issue).issues.map(({ message, path: segments = [] }) => {
    const path = segments.map((segment) => (typeof segment === "object" ? segment.key : segment))
    const name = pathText(path) || "The arguments"
    const expected = message.replace(/^Expected a value with a length of at least 1.*/, "must not be empty")
    if (message === "Expected object") {
      return {
        code: "INVALID_ARGUMENT",
        path,
        message: `${name} must be an object.`,
        hint: "Send it with the keys of the schema."
      }
    }
    return message === "Missing key"
      ? { code: "INVALID_ARGUMENT", path, message: `${name} is missing.`, hint: `Send ${name}.` }
      : { code: "INVALID_ARGUMENT", path, message: `${name}: ${expected}.`, hint: `Correct ${name}.` }
  })

/** At the top of a call, `""` is absent unless the key can mean it; numbers and booleans always mean what they say. */
const isBlank: Mending["isAbsent"] = (_key, value, shape) =>
  value === "" && (shape.type !== "string" || shape.minLength !== undefined || shape.enum !== undefined)

/** A lenient decoder for `schema`. `isAbsent` says which values of an optional key stand for nothing. */
export const argumentDecoder = <A>(
  schema: Schema.Codec<A, unknown>,
  isAbsent: Mending["isAbsent"] = isBlank
): ((sent: unknown) => Result.Result<A, ReadonlyArray<ArgumentProblem>>) => {
  let shape: JsonSchema | undefined
  const decode = Schema.decodeUnknownResult(schema)
  return (sent) => {
    const problems: Array<ArgumentProblem> = []
    const mended = mend(sent === "" ? {} : (sent ?? {}), (shape ??= jsonSchemaOf(schema)), [], { isAbsent, problems })
    const decoded = decode(mended, { errors: "all" })
    if (Result.isFailure(decoded)) return Result.fail([...problems, ...problemsOf(decoded.failure.issue)])
    return problems.length > 0 ? Result.fail(problems) : Result.succeed(decoded.success)
  }
}
