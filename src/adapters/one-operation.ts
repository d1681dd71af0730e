/** Replies for the built-in tools, whose models sent no batch and so cannot mend its draft. */
import { LIMITS } from "../model/limits.ts"
import type { ToolResult } from "../promise.ts"
import { type BatchData, diagnosticsText, noticeLines } from "../tools/report.ts"

/** A batch's result, in which a refusal neither numbers operations nor offers the draft. */
export const asOneOperation = (
  name: string,
  result: ToolResult<Partial<Pick<BatchData, "preflight" | "notices">>>
): ToolResult<object> => {
  const { preflight, notices } = result.data
  if (result.success || !preflight?.blocking) return result
  const head = [`${name} ✗ nothing written`, ...noticeLines(notices)].join("\n")
  const problems = diagnosticsText(preflight.diagnostics, "one file", LIMITS.refusalChars - head.length - 1)
  return { ...result, text: `${head}\n${problems}` }
}
