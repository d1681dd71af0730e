/** The `Editor` behind the OpenAI Agents SDK's built-in `apply_patch` tool. Each call is one batch. */
import { readSdkDiff } from "../patch/begin-patch.ts"
import { changesOfSections } from "../patch/read-patch.ts"
import type { PatchFault, Section } from "../patch/section.ts"
import type { CallOptions, Workspace } from "../promise.ts"
import { applyChanges } from "./one-operation.ts"

interface FileDiff {
  readonly path: string
  readonly diff: string
}

interface Update extends FileDiff {
  readonly moveTo?: string | undefined
}

interface Outcome {
  readonly status: "completed" | "failed"
  readonly output: string
}

interface Editor {
  readonly createFile: (operation: FileDiff) => Promise<Outcome>
  readonly updateFile: (operation: Update) => Promise<Outcome>
  readonly deleteFile: (operation: { readonly path: string }) => Promise<Outcome>
}

/** The `editor` of `applyPatchTool`. The SDK hands an editor no signal, so give the run's in `options`. */
export const openAiAgentsEditor = (workspace: Workspace, options: CallOptions = {}): Editor => {
  const run = async (section: Section | PatchFault): Promise<Outcome> => {
    const changes = changesOfSections([section], { mayOverwrite: false, dialect: "agents-sdk" })
    const { success, text } = await applyChanges(
      workspace,
      { name: "apply_patch", needs: "batch_edit", changes },
      options
    )
    return { status: success ? "completed" : "failed", output: text }
  }
  return {
    createFile: ({ path, diff }) => run(readSdkDiff(undefined, path, diff)),
    updateFile: ({ path, diff, moveTo }) => run(readSdkDiff(path, moveTo || path, diff)),
    deleteFile: ({ path }) => run({ line: 1, from: path, to: undefined, edits: [] })
  }
}
