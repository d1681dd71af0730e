/** `move`: a new name for a file or directory. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { defineOperation } from "../resolvers/definition.ts"
import { common, field, File, Name, optional } from "../resolvers/fields.ts"

export const Destination = field(Name, "the whole new path.")

/** Renames a file or directory. */
export const MoveOp = Schema.Struct({
  op: Schema.Literal("move"),
  file: File,
  to: Destination,
  update_imports: optional(Schema.Boolean, "TS, JS, Python."),
  ...common
})
export type MoveOp = typeof MoveOp.Type

export const move = defineOperation({
  schemas: [MoveOp],
  usage: "move {file, to, update_imports}: a file or directory; edit it under its old path",
  meaning:
    "Renames a file or directory. It makes parents, and never overwrites. With `update_imports` it rewrites the TypeScript, JavaScript and Python imports of and in what moves.",
  early: true,
  isRefactoring: ({ update_imports }) => update_imports === true,
  resolve: (operations) =>
    Effect.succeed(operations.map(({ origin, file, to }) => ({ kind: "rename", origin, file, to }))),
  refactorings: (operations) => {
    const asking = operations.filter(({ update_imports }) => update_imports)
    const load = Effect.promise(() => import("../refactorings/update-imports.ts"))
    return asking.length > 0
      ? [(interim) => Effect.flatMap(load, ({ updateImports }) => updateImports(asking)(interim))]
      : []
  }
})
