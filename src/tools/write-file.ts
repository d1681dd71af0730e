import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { readOperations } from "../batch/read-operations.ts"
import { applyToFile, fileArguments, fileOptions, locateFile, refusedFile } from "./one-file.ts"
import { batchReply } from "./report.ts"
import { defineTool } from "./tool.ts"

/** Of a file that already had the content. */
const sizeOf = (place: Parameters<typeof locateFile>[0]) =>
  Effect.map(locateFile(place), ({ info }) => Number(info?.size ?? 0))

export const writeFile = defineTool({
  name: "write_file",
  title: "Write a file",
  description:
    "Create one file, with its parents, or replace all of its text. An existing file keeps its encoding and line endings. No lint; batch_rollback undoes it.",
  input: Schema.Struct({ ...fileArguments, content: Schema.String, ...fileOptions }),
  readOnly: false,
  refused: refusedFile,
  handle: Effect.fnUntraced(function* (args) {
    const { content, checksum, encoding } = args
    const { result, data } = yield* applyToFile("write_file", args, (file) =>
      readOperations([{ op: "create", file, content, overwrite: true, checksum, encoding }])
    )
    const bytes = result.success ? (result.files[0]?.bytes ?? (yield* sizeOf(args))) : 0
    return batchReply("write_file", result, "one file", { ...data, bytes })
  })
})
