import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { invalidCheckpoint, undo } from "../batch/rollback.ts"
import { ON_CONFLICT } from "../batch/undo/plan.ts"
import { LIMITS } from "../model/limits.ts"
import type { RollbackResult } from "../model/result.ts"
import { optional } from "../resolvers/fields.ts"
import { counted, fitLines, someOf } from "../text/display/clip.ts"
import { resolveRoot } from "../workspace/roots.ts"
import { groupByFolder, noticeLines, rootLines } from "./report.ts"
import { concluded, defineTool, flagArgument, pathArgument } from "./tool.ts"

export const rollbackText = (result: RollbackResult): string => {
  const { ok, error, restored, unrestored, conflicts, checkpoint, undone_by, carried = [], notices } = result
  const unchanged = undone_by
    ? `nothing changed: this checkpoint is already undone, by ${undone_by}`
    : "everything was already as before"
  const done = restored.length > 0 ? `${counted(restored.length, "path")} restored` : unchanged
  const status = ok ? `✓ ${done}` : `✗ ${restored.length > 0 ? `${done}, ${unrestored.length} not. ` : ""}${error}`
  const lines = [
    `batch_rollback ${status}${checkpoint ? ` · checkpoint ${checkpoint} undoes this` : ""}`,
    ...rootLines(result.root),
    ...noticeLines(notices),
    ...(carried.length > 0 ? [`! Later edits were kept, and moved back with ${someOf(carried)}.`] : []),
    ...conflicts.map((path) => `conflict: ${path}`),
    ...unrestored.map((path) => `not restored: ${path}`),
    ...restored.map((path) => `< ${path}`)
  ]
  return groupByFolder(fitLines(lines, ok ? LIMITS.replyChars : LIMITS.refusalChars, "paths"))
}

export const batchRollback = defineTool({
  name: "batch_rollback",
  title: "Undo an edit",
  description:
    "Undo the edit that gave a checkpoint id, lint included: exactly its files, no git. If one has changed since, it refuses and names it. The undo gives a checkpoint too.",
  input: Schema.Struct({
    path: pathArgument,
    checkpoint: Schema.NonEmptyString,
    and_later: flagArgument("Also every later edit."),
    on_conflict: optional(
      Schema.Literals(ON_CONFLICT),
      "For files changed since; merge keeps the later changes. Default refuse."
    )
  }),
  readOnly: false,
  refused: ([first]) => invalidCheckpoint(first?.message ?? ""),
  handle: Effect.fnUntraced(function* ({ path, checkpoint, and_later, on_conflict = "refuse" }) {
    const data: RollbackResult = yield* undo(yield* resolveRoot(path), checkpoint, on_conflict, { andLater: and_later })
    return concluded(data, rollbackText(data), data.ok ? undefined : (data.error ?? ""))
  })
})
