/** Runs a call of a vendor's built-in tool. Its model sent no batch, and so is offered no draft. */
import * as Effect from "effect/Effect"
import { apply } from "../batch/apply.ts"
import type { Changes } from "../plan/edits.ts"
import type { CallOptions, ToolName, ToolResult, Workspace } from "../promise.ts"
import { batchData, batchReply } from "../tools/report.ts"
import { engineOf } from "./engine.ts"

interface BuiltInCall {
  /** The name in the reply. */
  readonly name: string
  /** The tool that the workspace must offer. */
  readonly needs: ToolName
  readonly changes: Changes
}

export const applyChanges = async (
  workspace: Workspace,
  { name, needs, changes }: BuiltInCall,
  options: CallOptions
): Promise<ToolResult<object>> => {
  const engine = engineOf(workspace)
  if (engine === undefined) throw new TypeError("The workspace must come from openWorkspace.")
  const applied = apply({ root: workspace.root, body: changes, options: { lint: false }, drafts: [] }, name)
  const replied = Effect.map(applied, (result) => batchReply(name, result, "one file", batchData(result)))
  return engine.runAs(needs, Effect.withSpan(replied, name), options)
}
