import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { apply, refusedResult } from "../batch/apply.ts"
import { BatchOptions } from "../batch/options.ts"
import { resolveRequest } from "../batch/request.ts"
import { resolveRoot } from "../workspace/roots.ts"
import { batchData, batchReply } from "./report.ts"
import { defineTool, pathArgument } from "./tool.ts"

const description = `Apply a patch to any number of files: all of it lands or none does, and batch_rollback undoes it. Takes a git or unified diff (line numbers and counts may be off), or this format:
*** Begin Patch
*** Update File: cart.py
@@ def total(items):
-    return sum(items)
+    return round(sum(items), 2)
*** Add File: tax.py
+RATE = 0.2
*** Delete File: old.py
*** End Patch
"*** Move to: path" after an Update line renames. Give each chunk a scope after @@, or enough context, to fit one place. Renames and moves cost less with batch_edit.`

export const applyPatch = defineTool({
  name: "apply_patch",
  title: "Apply a patch",
  description,
  input: Schema.Struct({ path: pathArgument, patch: Schema.NonEmptyString, ...BatchOptions.fields }),
  readOnly: false,
  refused: (diagnostics) => batchData(refusedResult(diagnostics)),
  handle: Effect.fnUntraced(function* (request) {
    const result = yield* apply(yield* resolveRequest(request, resolveRoot), "apply_patch")
    return batchReply("apply_patch", result, "patch", batchData(result))
  })
})
