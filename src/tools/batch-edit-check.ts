import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { check, checkResultOf } from "../batch/check.ts"
import { BatchOptions } from "../batch/options.ts"
import { resolveRequest } from "../batch/request.ts"
import { isError } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import type { CheckResult } from "../model/result.ts"
import { ANCHOR_RULES_HINT } from "../text/anchors/rules.ts"
import { counted, fitLines } from "../text/display/clip.ts"
import { typedLines } from "../text/lines.ts"
import { resolveRoot } from "../workspace/roots.ts"
import { draftArgument, operationsArgument, shownOperations } from "./batch-arguments.ts"
import { diagnosticsText, draftAdvice, noticeLines, type Source, sourceOf } from "./report.ts"
import { defineTool, pathArgument, succeeded } from "./tool.ts"

const input = Schema.Struct({
  path: pathArgument,
  operations: operationsArgument,
  patch: Schema.optionalKey(
    Schema.NonEmptyString.annotate({ description: "As for apply_patch, in place of operations." })
  ),
  draft: draftArgument,
  allow: BatchOptions.fields.allow
})

const textOf = (result: CheckResult, source: Source): string => {
  const { blocking, error_count, warning_count, diagnostics, draft, diff } = result
  const verdict = blocking ? `✗ would be refused: ${counted(error_count, "error")}` : "✓ would apply"
  const warned = warning_count > 0 ? `, ${counted(warning_count, "warning")}` : ""
  const head = [
    `batch_edit_check ${verdict}${warned}${draft ? ` · draft ${draft}` : ""}`,
    ...noticeLines(result.notices),
    diagnosticsText(diagnostics, source, LIMITS.refusalChars - 2000),
    ...draftAdvice(draft, diagnostics.filter(isError), source)
  ]
  const above = head.filter(Boolean).join("\n")
  const room = (blocking ? LIMITS.refusalChars : LIMITS.replyChars) - above.length - 1
  return diff === "" ? above : `${above}\n${fitLines(typedLines(diff), room, "diff lines")}`
}

export const batchEditCheck = defineTool({
  name: "batch_edit_check",
  title: "Preview an edit",
  description: `Preview a batch_edit or apply_patch without writing: every problem, and the diff. It gives a draft id, which batch_edit applies without the operations being sent again. Use it only to see the diff first: batch_edit makes the same checks itself.\n${ANCHOR_RULES_HINT}`,
  input,
  shown: Schema.Struct({ ...input.fields, operations: shownOperations }),
  readOnly: true,
  refused: checkResultOf,
  handle: Effect.fnUntraced(function* (request) {
    const batch = yield* resolveRequest(request, resolveRoot)
    const result = yield* check(batch)
    return succeeded(result, textOf(result, sourceOf(batch)))
  })
})
