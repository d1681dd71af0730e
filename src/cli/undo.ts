/** `editset undo` and `editset redo`. */
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { fileChanges } from "../batch/file-changes.ts"
import { describeChanges } from "../batch/git-diff.ts"
import { undo as undoCheckpoint } from "../batch/rollback.ts"
import { ON_CONFLICT, type OnConflict } from "../batch/undo/plan.ts"
import { isEdit, type Summary } from "../commit/history.ts"
import { UNDO_TOOL } from "../commit/journal.ts"
import { noChange, type TreeChange } from "../model/plan.ts"
import { counted } from "../text/display/clip.ts"
import { TOOLS } from "../tools/all.ts"
import { rollbackText } from "../tools/batch-rollback.ts"
import { noticeLines } from "../tools/report.ts"
import { concluded } from "../tools/tool.ts"
import { unreadableProject } from "../workspace/read.ts"
import { expandId, idArgument, noCheckpoint, printOnHistory } from "./checkpoints.ts"
import { common, pathFlags, switchFlag } from "./flags.ts"

interface UndoFlags {
  readonly onConflict: OnConflict
  readonly check: boolean
  readonly andLater?: boolean
}

const previewing = Effect.fnUntraced(function* (root: string, checkpoint: string, { onConflict, andLater }: UndoFlags) {
  let planned = noChange(root)
  const preview = (tree: TreeChange): void => void (planned = tree)
  const result = yield* undoCheckpoint(root, checkpoint, onConflict, { andLater, preview })
  const files = yield* Effect.mapError(fileChanges(planned, "from"), unreadableProject)
  const { diff } = yield* describeChanges(files)
  const { ok, error = "", restored, unrestored, notices } = result
  const data = { ...result, diff }
  const lines = [
    `undo ${ok ? "✓" : "✗"} would restore ${counted(restored.length, "path")} · checkpoint ${checkpoint}`,
    ...noticeLines(notices),
    ...unrestored.map((path) => `cannot be restored: ${path}`),
    diff
  ]
  const text = restored.length > 0 ? lines.join("\n") : rollbackText(result)
  return concluded<object>(ok ? data : { ...data, diagnostics: [] }, text, ok ? undefined : error)
})

const undoing = (root: string, checkpoint: string, flags: UndoFlags) =>
  flags.check
    ? previewing(root, checkpoint, flags)
    : TOOLS.batch_rollback.run({ checkpoint, on_conflict: flags.onConflict, and_later: flags.andLater ?? false })

const isStandingEdit = (summary: Summary): boolean =>
  isEdit(summary) && summary.header.tool !== UNDO_TOOL && summary.undoneBy === undefined

/** The newest undo that stands, unless an edit was made after it. An undo of an undo is a redo, and is passed over. */
const lastUndo = (history: ReadonlyArray<Summary>): Summary | undefined => {
  const undos = new Set<string | undefined>()
  for (const { entry, header } of history.toReversed()) {
    if (header.tool === UNDO_TOOL && !undos.has(header.undoes ?? header.partlyUndoes)) undos.add(entry.id)
  }
  const found = history.find((it) => isStandingEdit(it) || (undos.has(it.entry.id) && it.undoneBy === undefined))
  return found && undos.has(found.entry.id) ? found : undefined
}

const sharedFlags = {
  onConflict: Flag.Literals("on-conflict", ON_CONFLICT).pipe(
    Flag.withDescription("For files that have changed since (default: refuse)"),
    Flag.withDefault("refuse")
  ),
  check: switchFlag("check", "Show the conflicts or the diff, and write nothing"),
  ...pathFlags,
  ...common
}

export const undo = Command.make(
  "undo",
  {
    id: idArgument("the newest edit that still stands"),
    andLater: switchFlag("and-later", "Undo every later edit too, wholly or not at all"),
    ...sharedFlags
  },
  ({ id, ...options }) =>
    printOnHistory(
      "undo",
      options,
      Effect.fnUntraced(function* (root, history) {
        // Passing over undos makes a repeated `undo` walk back through history.
        const checkpoint = id === undefined ? history.find(isStandingEdit)?.entry.id : yield* expandId(id, history)
        if (checkpoint === undefined) return yield* noCheckpoint("There is nothing to undo.")
        return yield* undoing(root, checkpoint, options)
      })
    )
).pipe(
  Command.withDescription("Undo an edit"),
  Command.withExamples([
    { command: "editset undo", description: "Undo the last edit; again, the one before it" },
    { command: "editset undo c_7k2m9x4q --on-conflict merge", description: "Undo one edit and keep what came after" },
    { command: "editset undo 7k2m --and-later --check", description: "See what going back to before it would do" }
  ])
)

export const redo = Command.make("redo", sharedFlags, (options) =>
  printOnHistory("redo", options, (root, history) => {
    const last = lastUndo(history)
    return last ? undoing(root, last.entry.id, options) : Effect.fail(noCheckpoint("There is nothing to redo."))
  })
).pipe(
  Command.withDescription("Take back the last undo"),
  Command.withExamples([{ command: "editset redo", description: "Redo the last undo; again, the one before it" }])
)
