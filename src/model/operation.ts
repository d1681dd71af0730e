/** The operations of a batch. Each addresses the files as they were before the batch. */
import * as Schema from "effect/Schema"

const optional = Schema.optionalKey
const Name = Schema.NonEmptyString
const LineNumber = Schema.Int.check(Schema.isGreaterThanOrEqualTo(1))

/** Keys that every operation takes. */
const common = { checksum: optional(Name), encoding: optional(Name) }

/** Whole lines `old` become `new`. With `end_line` and `end_old` it is a range, which may instead `move_to` elsewhere. */
export const Edit = Schema.Struct({
  /** Empty only where a range starts at a blank line. */
  old: Schema.String,
  new: optional(Schema.String),
  line: optional(LineNumber),
  end_line: optional(LineNumber),
  end_old: optional(Schema.String),
  move_to: optional(Schema.Struct({ file: Name, after: optional(Name) }))
})
export type Edit = typeof Edit.Type

export const ReplaceOp = Schema.Struct({
  op: Schema.Literal("replace"),
  file: Name,
  edits: Schema.Array(Edit).check(Schema.isMinLength(1)),
  ...common
})
export type ReplaceOp = typeof ReplaceOp.Type

export const CreateOp = Schema.Struct({
  op: Schema.Literal("create"),
  file: Name,
  content: Schema.String,
  overwrite: optional(Schema.Boolean),
  executable: optional(Schema.Boolean),
  ...common
})
export type CreateOp = typeof CreateOp.Type

export const DeleteOp = Schema.Struct({ op: Schema.Literal("delete"), file: Name, ...common })
export type DeleteOp = typeof DeleteOp.Type

export const RewriteOp = Schema.Struct({
  op: Schema.Literal("rewrite"),
  file: Name,
  content: Schema.String,
  ...common,
  checksum: Name
})
export type RewriteOp = typeof RewriteOp.Type

/** A number of matches: above 0, or -1 for all that there are. */
export const MatchCount = Schema.Int.check(
  Schema.makeFilter((count: number) => count === -1 || count > 0 || "Expected a count above 0, or -1 for all")
)

export const SubstituteOp = Schema.Struct({
  op: Schema.Literal("substitute"),
  file: optional(Name),
  include: optional(Schema.Array(Name)),
  old: Name,
  new: Schema.String,
  expected_count: optional(MatchCount),
  word: optional(Schema.Boolean),
  ...common
})
export type SubstituteOp = typeof SubstituteOp.Type

export const MoveOp = Schema.Struct({ op: Schema.Literal("move"), file: Name, to: Name, ...common })
export type MoveOp = typeof MoveOp.Type

export const AppendOp = Schema.Struct({ op: Schema.Literal("append"), file: Name, content: Schema.String, ...common })
export type AppendOp = typeof AppendOp.Type

export const Operation = Schema.Union([ReplaceOp, CreateOp, DeleteOp, RewriteOp, SubstituteOp, MoveOp, AppendOp])
export type Operation = typeof Operation.Type
