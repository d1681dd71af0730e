/** `delete_symbols`: removes declarations that nothing uses, with their exports and imports. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { defineOperation } from "../resolvers/definition.ts"
import { common, File, Name } from "../resolvers/fields.ts"

export const DeleteSymbolsOp = Schema.Struct({
  op: Schema.Literal("delete_symbols"),
  file: File,
  symbols: Schema.Array(Name).check(Schema.isMinLength(1)),
  ...common
})
export type DeleteSymbolsOp = typeof DeleteSymbolsOp.Type

export const deleteSymbols = defineOperation({
  schemas: [DeleteSymbolsOp],
  usage: `delete_symbols {file, symbols}: with their exports and imports; refused if still used. {"op":"delete_symbols","file":"cart.go","symbols":["Cart.Reset"]}`,
  meaning: "Deletes declarations and members that nothing uses, with their imports and exports.",
  isRefactoring: () => true,
  alwaysChanges: true,
  refactorings: ([first, ...others]) =>
    first === undefined
      ? []
      : [
          (interim) =>
            Effect.flatMap(
              Effect.promise(() => import("../refactorings/delete-symbols.ts")),
              ({ deleteAll }) => deleteAll([first, ...others])(interim)
            )
        ]
})
