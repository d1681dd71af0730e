/** JSON Schema in the small dialect that every host accepts, derived from our Schemas. */
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type * as SchemaAST from "effect/SchemaAST"

export type JsonSchema = {
  type?: "object" | "array" | "string" | "integer" | "number" | "boolean"
  description?: string
  enum?: Array<string>
  /** It is never set, and stays for programs that name it. */
  minLength?: number
  items?: JsonSchema
  properties?: Record<string, JsonSchema>
  required?: Array<string>
}

const TYPES = ["object", "array", "string", "integer", "number", "boolean"] as const

/** An annotation of a field. A check hides those that were made before it, so all of them are searched. */
export const annotationOf = (field: SchemaAST.AST, key: string): unknown =>
  [field, ...(field.checks ?? [])].map(({ annotations }) => annotations?.[key]).find((value) => value !== undefined)

const fieldOf = (parent: SchemaAST.AST | undefined, key: string): SchemaAST.AST | undefined =>
  parent?._tag === "Objects" ? parent.propertySignatures.find(({ name }) => name === key)?.type : undefined

// Bounds are left out: hosts that fill unused keys with 0 or "" would be stopped by them before we could forgive it.
const simplify = (node: unknown, ast: SchemaAST.AST | undefined): JsonSchema => {
  if (!Predicate.isObject(node)) return {}
  const { enum: choices, items, properties, required } = node
  const type = TYPES.find((known) => known === node["type"])
  // Effect drops the description of a field whose last check has no counterpart in JSON Schema.
  const description = node["description"] ?? (ast && annotationOf(ast, "description"))
  return {
    ...(type && { type }),
    ...(typeof description === "string" && { description }),
    ...(Array.isArray(choices) && { enum: choices.map(String) }),
    ...(items !== undefined && { items: simplify(items, ast?._tag === "Arrays" ? ast.rest[0] : undefined) }),
    ...(Predicate.isObject(properties) && {
      properties: Object.fromEntries(
        Object.entries(properties).map(([key, inner]) => [key, simplify(inner, fieldOf(ast, key))])
      )
    }),
    ...(Array.isArray(required) && { required: required.map(String) })
  }
}

export const jsonSchemaOf = (schema: Schema.Top): JsonSchema =>
  simplify(Schema.toJsonSchemaDocument(schema).schema, schema.ast)

/** The same schema without descriptions, for a part that repeats another. */
export const withoutHints = ({ description: _, items, properties, ...rest }: JsonSchema): JsonSchema => ({
  ...rest,
  ...(items && { items: withoutHints(items) }),
  ...(properties && {
    properties: Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, withoutHints(inner)]))
  })
})

/** A schema in which `key`, if it has one, is changed. */
export const withProperty = (schema: JsonSchema, key: string, change: (old: JsonSchema) => JsonSchema): JsonSchema => {
  const old = schema.properties?.[key]
  return old ? { ...schema, properties: { ...schema.properties, [key]: change(old) } } : schema
}
