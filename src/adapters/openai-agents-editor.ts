/** The `Editor` behind the OpenAI Agents SDK's built-in `apply_patch` tool. Each call is one batch. */
import * as Result from "effect/Result"
import type { Operation } from "../operations/all.ts"
import type { CallOptions, ToolResult, Workspace } from "../promise.ts"
import { refused } from "../tools/tool.ts"
import { cutAnchor, operationsFor, readLines } from "./line-changes.ts"
import { asOneOperation } from "./one-operation.ts"
import { placeChunks } from "./v4a-places.ts"
import { readChunks, readNewFile } from "./v4a.ts"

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

const NAME = "apply_patch"

const outcomeOf = ({ success, text }: ToolResult<object>): Outcome => ({
  status: success ? "completed" : "failed",
  output: text
})

/** The `editor` of `applyPatchTool`. The SDK hands an editor no signal, so give the run's in `options`. */
export const openAiAgentsEditor = (workspace: Workspace, options: CallOptions = {}): Editor => {
  const apply = async (operations: ReadonlyArray<Operation>): Promise<ToolResult<object>> =>
    asOneOperation(NAME, await workspace.batchEdit({ operations, lint: false }, options))

  const create = async ({ path, diff }: FileDiff): Promise<ToolResult<object>> =>
    Result.match(readNewFile(diff), {
      onSuccess: (content) => apply([{ op: "create", file: path, content }]),
      onFailure: (problem) => refused<object>(NAME, [problem])
    })

  const update = async ({ path, diff, moveTo }: Update): Promise<ToolResult<object>> => {
    const chunks = readChunks(diff)
    if (Result.isFailure(chunks)) return refused(NAME, [chunks.failure])
    const move: Array<Operation> = moveTo && moveTo !== path ? [{ op: "move", file: path, to: moveTo }] : []
    if (chunks.success.length === 0 && move.length > 0) return apply(move)

    const read = await readLines(workspace, path, options)
    if ("success" in read) return read
    const changes = placeChunks(read.lines, chunks.success)
    if (Result.isFailure(changes)) return refused(NAME, changes.failure)
    const operations = [...operationsFor(path, read, changes.success), ...move]
    if (operations.length === 0) return { success: true, data: {}, text: `${NAME} ✓ nothing changed` }
    const problem = cutAnchor(operations)
    return problem ? refused(NAME, [problem]) : apply(operations)
  }

  return {
    createFile: (operation) => create(operation).then(outcomeOf),
    updateFile: (operation) => update(operation).then(outcomeOf),
    deleteFile: ({ path }) => apply([{ op: "delete", file: path }]).then(outcomeOf)
  }
}
