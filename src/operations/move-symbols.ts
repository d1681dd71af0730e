/** `move_symbols`: top-level declarations go to another file, and all that names them follows. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { defineOperation } from "../resolvers/definition.ts"
import { also, common, File, Name } from "../resolvers/fields.ts"
import { Destination } from "./move.ts"

/** Moves declarations to another file, or with `["*"]` merges a module into it. */
export const MoveSymbolsOp = Schema.Struct({
  op: Schema.Literal("move_symbols"),
  file: File,
  symbols: Schema.Array(Name).check(Schema.isMinLength(1)),
  to: Destination,
  also,
  ...common
})
export type MoveSymbolsOp = typeof MoveSymbolsOp.Type

export const moveSymbols = defineOperation({
  schemas: [MoveSymbolsOp],
  usage: `move_symbols {file, symbols, to}: top-level declarations go to a new or existing file, and all imports follow; ["*"] merges the module. Name Go methods too. {"op":"move_symbols","file":"src/cart.ts","symbols":["tax","RATE"],"to":"src/tax.ts"}`,
  meaning:
    "[Moves declarations](guide.md#move-declarations) to another file, or merges two modules. Imports, exports and exact references follow.",
  isRefactoring: () => true,
  refactorings: ([first, ...others]) => {
    const load = Effect.promise(() => import("../refactorings/move-symbols.ts"))
    return first ? [(interim) => Effect.flatMap(load, (loaded) => loaded.moveSymbols([first, ...others])(interim))] : []
  }
})
