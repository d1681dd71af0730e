/** The `operations` argument. Hosts blank or reject unions, so models are shown one flat object for all operations. */
import * as Schema from "effect/Schema"
import { groupBy } from "../model/group.ts"
import { type JsonSchema, jsonSchemaOf, withoutHints, withProperty } from "../model/json-schema.ts"
import { OPERATIONS } from "../operations/all.ts"
import type { OperationKind } from "../resolvers/definition.ts"
import { optional } from "../resolvers/fields.ts"

const REPLACES: JsonSchema = {
  type: "integer",
  description: "With draft: number of the operation to replace."
}

/** Each key's hint names the operations that take it, unless all do. */
const flatOperation = (): JsonSchema => {
  const schemas = OPERATIONS.flatMap(({ schemas }: OperationKind) => schemas)
  const uses = schemas.flatMap((schema) =>
    Object.entries(jsonSchemaOf(schema).properties ?? {}).map(([key, shape]) => ({
      op: schema.fields.op.literal,
      key,
      shape
    }))
  )
  const properties = [...groupBy(uses, ({ key }) => key)].map(([key, all]): [string, JsonSchema] => {
    const hints = [...groupBy(all, ({ shape }) => shape.description)].map(([hint, some]) =>
      [some.length < schemas.length && some.map(({ op }) => op).join(", "), hint].filter(Boolean).join(": ")
    )
    const [{ shape }] = all
    // A field that takes several types is shown as text, which is what a model should send.
    const items = shape.items && { items: { type: "string", ...shape.items } satisfies JsonSchema }
    return [key, { type: "string", ...shape, ...items, description: hints.join(" ") }]
  })
  const op: JsonSchema = { type: "string", enum: [...schemas.map(({ fields }) => fields.op.literal), "drop"] }
  return { type: "object", properties: { ...Object.fromEntries(properties), op, replaces: REPLACES }, required: ["op"] }
}

/** Decoded one by one, so that a bad operation is one diagnostic among the others. */
export const operationsArgument = Schema.optionalKey(Schema.Array(Schema.Unknown))

/** A tool's schema with the keys of `operations` spelled out. */
export const withOperations = (schema: JsonSchema, items: JsonSchema = flatOperation()): JsonSchema =>
  withProperty(schema, "operations", () => ({ type: "array", items }))

/** The same for a second tool, which need not repeat the hints. */
export const withBareOperations = (schema: JsonSchema): JsonSchema =>
  withOperations(schema, withoutHints(flatOperation()))

export const operationUsages = (): string => OPERATIONS.map(({ usage }) => `- ${usage}`).join("\n")

export const draftArgument = optional(Schema.NonEmptyString, "A refused or checked batch to start from.")
