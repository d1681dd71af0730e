import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { apply, refusedResult } from "../batch/apply.ts"
import { BatchOptions } from "../batch/options.ts"
import { resolveRequest } from "../batch/request.ts"
import { ANCHOR_RULES_HINT } from "../text/anchors/rules.ts"
import { Host } from "../workspace/host.ts"
import { resolveRoot } from "../workspace/roots.ts"
import { draftArgument, operationsArgument, operationUsages, withOperations } from "./batch-arguments.ts"
import { batchData, batchReply, sourceOf } from "./report.ts"
import { defineTool, pathArgument } from "./tool.ts"

const input = Schema.Struct({
  path: pathArgument,
  operations: operationsArgument,
  draft: draftArgument,
  ...BatchOptions.fields
})

const description = `Change any number of files in one call: all of it lands or none does, and batch_rollback undoes it. Send a whole change, each part in its cheapest form. The refactorings ask the compiler (TS, JS, Python, Go) and find every use, so do not search first:
${operationUsages()}
${ANCHOR_RULES_HINT}
A refusal writes nothing, lists every problem and gives a draft id: send draft and only the corrected operations, each with replaces: its number. No need to check first or read after.`

export const batchEdit = defineTool({
  name: "batch_edit",
  title: "Edit files",
  description,
  input,
  shown: withOperations,
  readOnly: false,
  refused: (diagnostics) => batchData(refusedResult(diagnostics)),
  handle: Effect.fnUntraced(function* (request) {
    const batch = yield* resolveRequest(request, resolveRoot)
    const applied = yield* apply(batch, "batch_edit")
    // A draft keeps the root that it was made in, which the host may have left since.
    const isElsewhere = request.path === undefined && batch.root !== (yield* Host).roots[0]
    const result = isElsewhere && applied.checkpoint !== undefined ? { ...applied, root: batch.root } : applied
    return batchReply("batch_edit", result, sourceOf(batch), batchData(result))
  })
})
