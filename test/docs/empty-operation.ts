// The operation that docs/contributing.md shows how to add.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { forEachSubject, splice } from "../../src/plan/edits.ts"
import { defineOperation } from "../../src/resolvers/definition.ts"
import { common, File } from "../../src/resolvers/fields.ts"

export const empty = defineOperation({
  schemas: [Schema.Struct({ op: Schema.Literal("empty"), file: File, ...common })],
  usage: "empty {file}",
  meaning: "Removes all of a file's text.",
  resolve: (operations, tree) =>
    forEachSubject(operations, (operation) =>
      Effect.map(tree.text(operation.file), (source) => [
        splice(operation, source, [{ origin: operation.origin, start: 0, end: source.lines.text.length, text: "" }])
      ])
    )
})
