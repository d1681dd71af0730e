/** `signature`: other parameters for a function, with its overrides and all its calls. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { defineOperation } from "../resolvers/definition.ts"
import { also, common, field, File, Name, optional } from "../resolvers/fields.ts"

export const SignatureOp = Schema.Struct({
  op: Schema.Literal("signature"),
  file: File,
  symbol: Name,
  line: optional(Schema.Int.check(Schema.isGreaterThan(0))),
  params: field(Schema.Array(Name), undefined, {
    keepsEmpty: true,
    remedy: 'Send the new list, such as ["...", "log=False"].'
  }),
  args: optional(Schema.Array(Name), "name=value."),
  include: optional(Schema.Array(Name), "limits args."),
  also,
  ...common
})
export type SignatureOp = typeof SignatureOp.Type

export const signature = defineOperation({
  schemas: [SignatureOp],
  usage: `signature {file, symbol, params, args?}: with all calls and overrides. params is the new list, without self: old names, "..." for the other old ones, new ones as typed. What is left out is removed, so edit its uses in the body too. args is what calls pass for new ones. {"op":"signature","file":"cart.py","symbol":"Cart.add","params":["...","qty: int"],"args":["qty=1"]}`,
  meaning: "[Changes a function's parameters](guide.md#change-a-signature), with its overrides and all its calls.",
  isRefactoring: () => true,
  refactorings: ([first, ...others]) =>
    first === undefined
      ? []
      : [
          (interim) =>
            Effect.flatMap(
              Effect.promise(() => import("../refactorings/signature/signature.ts")),
              ({ changeSignatures }) => changeSignatures([first, ...others])(interim)
            )
        ]
})
