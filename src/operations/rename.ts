/** `rename`: a new name for a declaration and its true uses, in the whole project. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { isFiller } from "../model/arguments.ts"
import type { Problem } from "../model/diagnostic.ts"
import { defineOperation } from "../resolvers/definition.ts"
import { also, common, File, Name, optional } from "../resolvers/fields.ts"

const RenameOp = Schema.Struct({
  op: Schema.Literal("rename"),
  file: File,
  symbol: optional(Name),
  old: optional(Name),
  line: optional(Schema.Int.check(Schema.isGreaterThan(0))),
  new: Name,
  also,
  ...common
})

const WRONG_KEYS = new Map([
  ...["to", "new_name", "newName", "new_symbol"].map((key) => [key, "new"] as const),
  ...["name", "old_name", "oldName", "from"].map((key) => [key, "symbol"] as const)
])

const mistake = (sent: Record<string, unknown>): Problem | undefined => {
  const wrong = [...WRONG_KEYS].filter(([key]) => !isFiller(sent[key]))
  if (wrong.length === 0) return undefined
  const isMove = wrong.length === 1 && [sent["symbol"], sent["old"]].every(isFiller) && !isFiller(sent["to"])
  return {
    code: "UNKNOWN_EDIT_KEY",
    message: wrong.map(([key, meant]) => `Unknown key "${key}": rename takes "${meant}".`).join(" "),
    hint: `${isMove ? 'To rename a file, set op to "move". For a name in code, send' : "Send"} {file, symbol, new} or {file, old, line, new}.`
  }
}

export const rename = defineOperation({
  schemas: [RenameOp],
  usage: `rename {file, symbol, new}, or {file, old, line, new} for a local: a name and its true uses, project-wide, Rust too. also: ["strings", "docs"] renames there too. {"op":"rename","file":"cart.py","symbol":"Cart.total","new":"subtotal"}`,
  meaning: "Renames a declaration and its [uses](guide.md#rename-a-declaration) in the whole project.",
  mistake,
  isRefactoring: () => true,
  refactorings: (operations) => [
    (interim) =>
      Effect.flatMap(
        Effect.promise(() => import("../refactorings/rename.ts")),
        ({ renameAll }) => renameAll(operations, interim)
      )
  ]
})
