/** JSON Schema in the small dialect that every host accepts, derived from our Schemas. */
import * as Schema from "effect/Schema"
import * as SchemaAST from "effect/SchemaAST"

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

/** An annotation of a field. A check hides those that were made before it, so all of them are searched. */
export const annotationOf = (field: SchemaAST.AST, key: string): unknown =>
  [field, ...(field.checks ?? [])].map(({ annotations }) => annotations?.[key]).find((value) => value !== undefined)

const INTEGER = annotationOf(Schema.Int.ast, "expected")

// Bounds are left out: hosts that fill unused keys with 0 or "" would be stopped by them before we could forgive it.
const shapeOf = (ast: SchemaAST.AST): JsonSchema => {
  if (SchemaAST.isString(ast)) return { type: "string" }
  if (SchemaAST.isBoolean(ast)) return { type: "boolean" }
  if (SchemaAST.isNumber(ast))
    return { type: ast.checks?.some(({ annotations }) => annotations?.expected === INTEGER) ? "integer" : "number" }
  if (SchemaAST.isArrays(ast)) return { type: "array", ...(ast.rest[0] && { items: describe(ast.rest[0]) }) }
  if (SchemaAST.isObjects(ast)) {
    const fields = ast.propertySignatures
    const properties = Object.fromEntries(fields.map(({ name, type }) => [name, describe(type)]))
    const required = fields.filter(({ type }) => !SchemaAST.isOptional(type)).map(({ name }) => String(name))
    return { type: "object", properties, ...(required.length > 0 && { required }) }
  }
  const members = SchemaAST.isUnion(ast) ? ast.types : [ast]
  // The dialect has no unions, so a field that takes several types is given none.
  return members.every(SchemaAST.isLiteral)
    ? { type: "string", enum: members.map(({ literal }) => String(literal)) }
    : {}
}

const describe = (ast: SchemaAST.AST): JsonSchema => {
  const { type, ...rest } = shapeOf(ast.encoding?.at(-1)?.to ?? ast)
  const description = annotationOf(ast, "description")
  return { ...(type && { type }), ...(typeof description === "string" && { description }), ...rest }
}

/** Effect's own converter says more than the dialect can, and would add a tenth to the time that a server takes to start. */
export const jsonSchemaOf = (schema: Schema.Top): JsonSchema => describe(schema.ast)

/** The same schema without descriptions, for a part that repeats another. */
export const withoutHints = ({ description: _, items, properties, ...rest }: JsonSchema): JsonSchema => ({
  ...rest,
  ...(items && { items: withoutHints(items) }),
  ...(properties && {
    properties: Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, withoutHints(inner)]))
  })
})

/** A schema in which `key`, if it has one, is changed, or left out if `change` gives nothing. */
export const withProperty = (
  schema: JsonSchema,
  key: string,
  change: (old: JsonSchema) => JsonSchema | undefined
): JsonSchema => {
  const { [key]: old, ...others } = schema.properties ?? {}
  const changed = old && change(old)
  return old ? { ...schema, properties: changed ? { ...schema.properties, [key]: changed } : others } : schema
}
