/** The places that still name what was renamed or moved. */
import * as Schema from "effect/Schema"

/** Code that may be a use, any other string in code or data, and comments or prose. The likeliest use comes first. */
export const LeftoverKind = Schema.Literals(["unsure", "strings", "docs"])
export type LeftoverKind = typeof LeftoverKind.Type

/** A line that still holds the old name or path, as it is after the batch. */
export const Leftover = Schema.Struct({
  file: Schema.String,
  line: Schema.Int,
  kind: LeftoverKind,
  text: Schema.String
})
export type Leftover = typeof Leftover.Type

export type FileLine = Pick<Leftover, "file" | "line">

/** A leftover while its batch is being planned, and may yet shift or mend it. */
export interface Pending {
  readonly start: number
  readonly end: number
  /** Its path of before the batch. */
  readonly file: string
  /** The whole text that the range is of. */
  readonly source: string
  readonly kind: LeftoverKind
  /** Its line as the file is now, if it refuses the batch unless that is allowed. */
  readonly refusing?: Omit<Leftover, "kind"> | undefined
}
