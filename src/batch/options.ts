/** The options of a batch. A draft keeps them with its operations. */
import * as Schema from "effect/Schema"
import { AllowableCode } from "../model/diagnostic.ts"

const optional = Schema.optionalKey

export const TYPECHECK_MODES = ["report", "require", "off"] as const
export type TypecheckMode = (typeof TYPECHECK_MODES)[number]

export const BatchOptions = Schema.Struct({
  lint: optional(Schema.Boolean.annotate({ description: "Fix and format what the batch caused. Default true." })),
  lint_diff: optional(Schema.Boolean.annotate({ description: "Default true." })),
  lint_diff_max_ratio: optional(
    Schema.Finite.check(Schema.isGreaterThanOrEqualTo(0)).annotate({
      description: "Of file size. Default 0.5."
    })
  ),
  allow: optional(Schema.Array(AllowableCode).annotate({ description: "Overrules a wrong refusal." })),
  typecheck: optional(
    Schema.Literals(TYPECHECK_MODES).annotate({ description: "List new type errors; require undoes on any." })
  ),
  verify: optional(
    Schema.NonEmptyString.annotate({
      description: "A check that undoes the batch if it fails."
    })
  )
})
export type BatchOptions = typeof BatchOptions.Type
