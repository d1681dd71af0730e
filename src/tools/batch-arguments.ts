/** The `operations` argument. Hosts blank or reject unions, so models are shown one flat object for all operations. */
import * as Schema from "effect/Schema"
import { Operation } from "../model/operation.ts"

const optional = <S extends Schema.Top>(schema: S, description: string) =>
  Schema.optionalKey(schema.annotate({ description }))
// Destructuring the module would keep all of it in the bundle.
const [Text, Int, Flag] = [Schema.String, Schema.Int, Schema.Boolean]

const ShownEdit = Schema.Struct({
  old: Text.annotate({ description: "Whole lines. For a range, its first line." }),
  new: Schema.optionalKey(Text),
  line: optional(Int, "Where old starts."),
  end_line: optional(Int, "Range: its last line's number."),
  end_old: optional(Text, "Range: its last line."),
  move_to: optional(
    Schema.Struct({ file: Text, after: optional(Text, "Anchor in that file. Default: its end.") }),
    "Range: carry the lines there, in place of new."
  )
})

const ShownOperation = Schema.Struct({
  op: Schema.Literals([...Operation.members.map(({ fields }) => fields.op.literal), "drop"]),
  file: optional(Text, "Relative to the root."),
  edits: optional(Schema.Array(ShownEdit), "replace"),
  content: optional(Text, "create, append, rewrite"),
  old: optional(Text, "substitute: literal text."),
  new: optional(Text, "substitute"),
  include: optional(Schema.Array(Text), "substitute: globs, in place of file."),
  word: optional(Flag, "substitute: whole words only."),
  expected_count: optional(Int, "substitute: total matches. Default 1; -1 is any."),
  to: optional(Text, "move: the whole new path."),
  overwrite: optional(Flag, "create"),
  executable: optional(Flag, "create"),
  checksum: optional(Text, "From read_file. Needed by rewrite and ranges."),
  encoding: optional(Text, "Only if not UTF-8."),
  replaces: optional(Int, "With draft: the number of the operation that this replaces.")
})

/** Decoded one by one by the planner, so that a bad operation is one diagnostic among the others. */
export const operationsArgument = Schema.optionalKey(Schema.Array(Schema.Unknown))

export const shownOperations = Schema.optionalKey(Schema.Array(ShownOperation))

export const draftArgument = optional(Schema.NonEmptyString, "Id of a refused or checked batch to start from.")
