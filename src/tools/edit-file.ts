import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { runSteps } from "../model/steps.ts"
import { type Finding, finding, forEachSubject, splice } from "../plan/edits.ts"
import type { Tree } from "../plan/tree.ts"
import { MatchCount, optional } from "../resolvers/fields.ts"
import type { Report } from "../text/anchors/spans.ts"
import { substringSpans } from "../text/anchors/substring-spans.ts"
import { applyToFile, fileArguments, fileOptions, refusedFile } from "./one-file.ts"
import { batchReply } from "./report.ts"
import { defineTool } from "./tool.ts"

export const editFile = defineTool({
  name: "edit_file",
  title: "Edit a file",
  description:
    "Replace literal text in one file: part of a line, or several lines. old must occur once, unless count says otherwise. No lint; batch_rollback undoes it. For more changes, use batch_edit.",
  input: Schema.Struct({
    ...fileArguments,
    old: Schema.NonEmptyString,
    new: Schema.String,
    count: optional(MatchCount, "Replace the first N matches; -1 is all. Default 1."),
    ...fileOptions
  }),
  readOnly: false,
  refused: refusedFile,
  handle: Effect.fnUntraced(function* (args) {
    const { old, count = 1, checksum, encoding } = args
    const { result, data } = yield* applyToFile("edit_file", args, (file) => {
      const request = { origin: { op: 0 }, file, checksum, encoding }
      const resolve = (tree: Tree) =>
        forEachSubject([request], ({ origin }) =>
          Effect.flatMap(tree.text(file, { encoding }), (source) => {
            const substring = { origin, file: source.at.path, old, new: args.new, count, bom: source.charset.bom }
            const findings: Array<Finding> = []
            const report: Report = (_, problem) => void findings.push(finding(request, problem))
            const placing = runSteps(substringSpans(source.lines, substring, report))
            return Effect.map(placing, (spans) => [splice(request, source, spans), ...findings])
          })
        )
      return { resolvers: [{ requests: [request], resolve }], findings: [] }
    })
    const { replacements = 0, first_line } = result.files[0] ?? {}
    return batchReply("edit_file", { ...result, applied: replacements }, "one file", {
      ...data,
      replacements,
      ...(first_line && { first_line })
    })
  })
})
