/** `rewrite`: exactly this content over a text file that the caller has read. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type FileEdit, forEachSubject } from "../plan/edits.ts"
import { orRefuse } from "../plan/tree.ts"
import { defineOperation } from "../resolvers/definition.ts"
import { Checksum, common, File } from "../resolvers/fields.ts"
import { charsetOf } from "../text/encoding/codec.ts"

/** Writes exactly this content over an existing text file. */
export const RewriteOp = Schema.Struct({
  op: Schema.Literal("rewrite"),
  file: File,
  content: Schema.String,
  ...common,
  checksum: Checksum
})
export type RewriteOp = typeof RewriteOp.Type

export const rewrite = defineOperation({
  schemas: [RewriteOp],
  usage: "rewrite {file, content, checksum}",
  meaning: "Writes exactly this content over an existing text file.",
  resolve: (operations, tree) =>
    forEachSubject(
      operations,
      Effect.fnUntraced(function* ({ origin, file, content, encoding }) {
        // Reading it refuses a binary file. Nothing of how it was stored carries over.
        yield* tree.text(file, { encoding })
        const charset = yield* orRefuse(charsetOf(new Uint8Array(), encoding))
        const entry = { kind: "text", text: content, charset } as const
        return [{ kind: "write", origin, file, entry, existing: "require" } satisfies FileEdit]
      })
    )
})
