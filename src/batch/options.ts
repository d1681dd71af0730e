/** The options of a batch. A draft keeps them with its operations. */
import * as Schema from "effect/Schema"
import { AllowableCode } from "../model/diagnostic.ts"
import { optional } from "../resolvers/fields.ts"

export const TYPECHECK_MODES = ["report", "require", "off"] as const
export type TypecheckMode = (typeof TYPECHECK_MODES)[number]

/** How a batch is linted and checked. */
export const BatchOptions = Schema.Struct({
  /** Fix and format what the batch caused. Default true. */
  lint: optional(Schema.Boolean, "Fix and format what the batch caused. Default true."),
  /** Show what lint changed. Default true. */
  lint_diff: optional(Schema.Boolean, "Default true."),
  /** The largest lint diff that is shown, as a share of its file. Default 0.5. */
  lint_diff_max_ratio: optional(Schema.Finite.check(Schema.isGreaterThanOrEqualTo(0)), "Of file size. Default 0.5."),
  /** The errors to accept, where a refusal was wrong. */
  allow: optional(Schema.Array(AllowableCode), "Overrules a wrong refusal."),
  /** "report" lists new type errors, and "require" undoes the batch on any. */
  typecheck: optional(Schema.Literals(TYPECHECK_MODES), "List new type errors; require undoes on any."),
  /** The name of one of the host's checks, which undoes the batch if it fails. */
  verify: optional(Schema.NonEmptyString, "A check that undoes the batch if it fails.")
})
/** The options of a batch. */
export type BatchOptions = typeof BatchOptions.Type
