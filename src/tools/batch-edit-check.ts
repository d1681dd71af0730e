import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { check, checkResultOf } from "../batch/check.ts"
import { BatchOptions, TYPECHECK_MODES } from "../batch/options.ts"
import { resolveRequest } from "../batch/request.ts"
import { isError } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import type { CheckResult } from "../model/result.ts"
import { optional } from "../resolvers/fields.ts"
import { ANCHOR_RULES_HINT } from "../text/anchors/rules.ts"
import { counted, joined } from "../text/display/clip.ts"
import { typedLines } from "../text/lines.ts"
import { countLines, lineStart } from "../text/offsets.ts"
import { resolveRoot } from "../workspace/roots.ts"
import { draftArgument, operationsArgument, withBareOperations } from "./batch-arguments.ts"
import { diagnosticsText, draftAdvice, notesText, noticeLines, type Source, sourceOf } from "./report.ts"
import { defineTool, pathArgument, succeeded } from "./tool.ts"

const input = Schema.Struct({
  path: pathArgument,
  operations: operationsArgument,
  patch: optional(Schema.NonEmptyString, "As for apply_patch, in place of operations."),
  draft: draftArgument,
  allow: BatchOptions.fields.allow,
  typecheck: optional(Schema.Literals(TYPECHECK_MODES), "Kept in the draft.")
})

/** A diff can have millions of lines, so it is cut without being split. */
export const fitDiff = (diff: string, room: number): string => {
  if (diff.length <= room) return typedLines(diff).join("\n")
  const cut = lineStart(diff, room - 60)
  const note = `… ${countLines(diff, cut, diff.length)} more diff lines left out`
  return [...typedLines(diff.slice(0, cut)), note].join("\n")
}

const textOf = (result: CheckResult, source: Source): string => {
  const { blocking, error_count, warning_count, diagnostics, draft, diff } = result
  const status = blocking ? `✗ would be refused: ${counted(error_count, "error")}` : "✓ would apply"
  const warned = warning_count > 0 ? `, ${counted(warning_count, "warning")}` : ""
  const head = [
    `batch_edit_check ${status}${warned}${draft ? ` · draft ${draft}` : ""}`,
    ...noticeLines(result.notices),
    blocking ? "" : "A check runs no lint, type check or verify.",
    blocking ? "" : notesText(result.notes),
    diagnosticsText(diagnostics, source, LIMITS.refusalChars - 2000),
    ...draftAdvice(draft, diagnostics.filter(isError), source)
  ]
  const above = joined(head)
  const room = (blocking ? LIMITS.refusalChars : LIMITS.replyChars) - above.length - 1
  return diff === "" ? above : `${above}\n${fitDiff(diff, room)}`
}

export const batchEditCheck = defineTool({
  name: "batch_edit_check",
  title: "Preview an edit",
  description: `Preview a batch_edit or apply_patch without writing: every problem, and the diff. batch_edit applies its draft id, and makes the same checks itself. Runs no lint, type check or verify.\n${ANCHOR_RULES_HINT}`,
  input,
  shown: withBareOperations,
  readOnly: true,
  refused: checkResultOf,
  handle: Effect.fnUntraced(function* (request) {
    const batch = yield* resolveRequest(request, resolveRoot)
    const result = yield* check(batch)
    return succeeded(result, textOf(result, sourceOf(batch)))
  })
})
