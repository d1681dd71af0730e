/** `delete`: removes a file, a link, or with `recursive` a directory. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Refusal } from "../model/diagnostic.ts"
import { type FileEdit, forEachSubject } from "../plan/edits.ts"
import { defineOperation } from "../resolvers/definition.ts"
import { wholeDirectory } from "../resolvers/directory.ts"
import { common, File, optional } from "../resolvers/fields.ts"
import { literalPath } from "../workspace/locate.ts"

/** Removes a file or link, or with `recursive` a directory and all in it. */
export const DeleteOp = Schema.Struct({
  op: Schema.Literal("delete"),
  file: File,
  recursive: optional(Schema.Boolean, "a directory and all in it."),
  ...common
})
export type DeleteOp = typeof DeleteOp.Type

export const deleteOperation = defineOperation({
  schemas: [DeleteOp],
  usage: "delete {file, recursive}",
  meaning:
    "Removes a file or symlink. With `recursive` it removes a directory and all in it, follows no link, and refuses one that holds a repository.",
  resolve: (operations, tree) =>
    forEachSubject(
      operations,
      Effect.fnUntraced(function* ({ origin, file, recursive }) {
        const remove = (path: string): FileEdit => ({ kind: "remove", origin, file: path })
        const name = yield* tree.locate(file, { follow: false, write: true })
        if (name.info?.type !== "Directory") return [remove(file)]
        if (recursive) return (yield* wholeDirectory(name, tree)).map(({ path }) => remove(literalPath(path)))
        const message = `${name.path || "The root"} is a directory.`
        return yield* new Refusal({ code: "NOT_A_FILE", message, hint: "To delete all in it, set recursive to true." })
      })
    )
})
