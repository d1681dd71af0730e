/** The fields that several operations have. A field's description is its hint in the tool's schema. */
import * as Schema from "effect/Schema"
import type { Leniency } from "../model/arguments.ts"
import { LeftoverKind } from "../model/leftover.ts"
import { CHECKSUM_HINT } from "../workspace/checksum.ts"

export const Name = Schema.NonEmptyString

/** A field with its hint for models, and its leniency. */
export const field = <S extends Schema.Top>(schema: S, description?: string, leniency?: Leniency): S["Rebuild"] =>
  schema.annotate({ ...(description !== undefined && { description }), ...leniency })

export const optional = <S extends Schema.Top>(
  schema: S,
  description?: string,
  leniency?: Leniency
): Schema.optionalKey<S["Rebuild"]> => Schema.optionalKey(field(schema, description, leniency))

export const File = field(Name, "Relative to the root.")

export const Checksum = field(Name, "From read_file. Needed by rewrite and ranges.", { remedy: CHECKSUM_HINT })

/** The keys that every operation takes. */
export const common = { checksum: Schema.optionalKey(Checksum), encoding: optional(Name, "Only if not UTF-8.") }

/** The kinds of leftover that an operation is to change too. */
export const also = optional(Schema.Array(LeftoverKind), "Change the old name there too.")

/** A number of matches: above 0, or -1 for all that there are. */
export const MatchCount = Schema.Int.check(
  Schema.makeFilter((count: number) => count === -1 || count > 0 || "Expected a count above 0, or -1 for all")
)

/** The keys of an operation that takes one file, or all that globs select. */
export const fileOrGlobs = {
  file: Schema.optionalKey(File),
  include: optional(Schema.Array(Name), "globs, in place of file."),
  expected_count: optional(MatchCount, "files.")
}
