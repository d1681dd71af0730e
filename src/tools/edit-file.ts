import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { MatchCount } from "../model/operation.ts"
import { applyToFile, fileArguments, fileOptions, refusedFile } from "./one-file.ts"
import { batchReply } from "./report.ts"
import { defineTool } from "./tool.ts"

export const editFile = defineTool({
  name: "edit_file",
  title: "Edit a file",
  description:
    "Replace literal text in one file: part of a line, or several lines. old must occur once, unless count says otherwise. batch_rollback undoes it. For more than one change, use batch_edit.",
  input: Schema.Struct({
    ...fileArguments,
    old: Schema.NonEmptyString,
    new: Schema.String,
    count: Schema.optionalKey(
      MatchCount.annotate({ description: "Replace the first N matches; -1 is all. Default 1." })
    ),
    ...fileOptions
  }),
  readOnly: false,
  refused: refusedFile,
  handle: Effect.fnUntraced(function* (args) {
    const { old, count = 1 } = args
    const { result, data } = yield* applyToFile("edit_file", args, (common) => ({
      kind: "edit",
      ...common,
      edits: [{ kind: "substring", origin: common.origin, old, new: args.new, count }]
    }))
    const { replacements = 0, first_line } = result.files[0] ?? {}
    return batchReply("edit_file", { ...result, applied: replacements }, "one file", {
      ...data,
      replacements,
      ...(first_line && { first_line })
    })
  })
})
