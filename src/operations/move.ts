/** `move`: a new name for a file or directory. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { defineOperation } from "./definition.ts"
import { common, field, File, Name } from "./fields.ts"

export const Destination = field(Name, "the whole new path.")

/** Renames a file or directory. */
export const MoveOp = Schema.Struct({ op: Schema.Literal("move"), file: File, to: Destination, ...common })
export type MoveOp = typeof MoveOp.Type

export const move = defineOperation({
  schemas: [MoveOp],
  usage: "move {file, to}: a file or directory; edit it under its old path",
  meaning: "Renames a file or directory. It makes parents, and never overwrites.",
  early: true,
  resolve: (operations) =>
    Effect.succeed(operations.map(({ origin, file, to }) => ({ kind: "rename", origin, file, to })))
})
