/** JSON Schema in the small dialect that every host accepts, derived from our Schemas. */
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"

export type JsonSchema = {
  type?: "object" | "array" | "string" | "integer" | "number" | "boolean"
  description?: string
  enum?: Array<string>
  minLength?: number
  items?: JsonSchema
  properties?: Record<string, JsonSchema>
  required?: Array<string>
}

const TYPES = ["object", "array", "string", "integer", "number", "boolean"] as const

// Bounds are left out: hosts that fill unused keys with 0 would be stopped by them before we could forgive it.
const simplify = (node: unknown): JsonSchema => {
  if (!Predicate.isObject(node)) return {}
  const { description, enum: choices, minLength, items, properties, required } = node
  const type = TYPES.find((known) => known === node["type"])
  return {
    ...(type && { type }),
    ...(typeof description === "string" && { description }),
    ...(Array.isArray(choices) && { enum: choices.map(String) }),
    ...(typeof minLength === "number" && { minLength }),
    ...(items !== undefined && { items: simplify(items) }),
    ...(Predicate.isObject(properties) && {
      properties: Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, simplify(inner)]))
    }),
    ...(Array.isArray(required) && { required: required.map(String) })
  }
}

export const jsonSchemaOf = (schema: Schema.Top): JsonSchema => simplify(Schema.toJsonSchemaDocument(schema).schema)

/** The schema as shown to models, where `""` must stay legal for the same reason as 0. */
export const published = ({ minLength: _, items, properties, ...rest }: JsonSchema): JsonSchema => ({
  ...rest,
  ...(items && { items: published(items) }),
  ...(properties && {
    properties: Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, published(inner)]))
  })
})
