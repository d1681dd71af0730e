/** `chmod`: sets or clears a file's executable bits. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { defineOperation } from "../resolvers/definition.ts"
import { common, File } from "../resolvers/fields.ts"

export const chmod = defineOperation({
  schemas: [Schema.Struct({ op: Schema.Literal("chmod"), file: File, executable: Schema.Boolean, ...common })],
  usage: "chmod {file, executable}",
  meaning: "Makes a regular file executable by all who may read it, or by nobody.",
  resolve: (operations) =>
    Effect.succeed(operations.map(({ origin, file, executable }) => ({ kind: "mode", origin, file, executable })))
})
