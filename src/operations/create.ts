/** `create`: a new file, or new text for one that exists. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import * as Schema from "effect/Schema"
import type { Refusal } from "../model/diagnostic.ts"
import { type FileEdit, forEachSubject } from "../plan/edits.ts"
import { textToWrite } from "../plan/text-entry.ts"
import type { Tree } from "../plan/tree.ts"
import { defineOperation, type Numbered } from "../resolvers/definition.ts"
import { common, File, optional } from "../resolvers/fields.ts"

/** Makes a file and its parents. */
export const CreateOp = Schema.Struct({
  op: Schema.Literal("create"),
  file: File,
  content: Schema.String,
  overwrite: optional(Schema.Boolean),
  executable: optional(Schema.Boolean),
  ...common
})
export type CreateOp = typeof CreateOp.Type

const resolveOne = Effect.fnUntraced(function* (
  { origin, file, content, overwrite, executable, encoding }: Numbered<CreateOp>,
  tree: Tree
): Effect.fn.Return<Array<FileEdit>, Refusal, FileSystem | Path> {
  const entry = yield* textToWrite(tree, file, content, { overwrite, encoding })
  const write: FileEdit = { kind: "write", origin, file, entry, existing: overwrite ? "overwrite" : "refuse" }
  if (!executable) return [write]
  // A file that is overwritten keeps its other permission bits.
  const { at } = yield* tree.follow(file)
  if (overwrite && at.info?.type === "File") return [write, { kind: "mode", origin, file, executable }]
  return [{ ...write, entry: { ...entry, mode: "executable" } }]
})

export const create = defineOperation({
  schemas: [CreateOp],
  usage: "create {file, content}",
  meaning:
    "Makes a file and its parents. An overwritten file keeps its encoding, BOM and uniform CRLF, and counts as created.",
  early: true,
  resolve: (operations, tree) => forEachSubject(operations, (operation) => resolveOne(operation, tree))
})
