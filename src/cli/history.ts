/** `editset log`, `editset show` and `editset undo`. */
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { openCheckpoint } from "../batch/rollback.ts"
import { diffOf } from "../batch/show.ts"
import { listHistory } from "../commit/history.ts"
import { RECOVERY_TOOL, UNDO_TOOL } from "../commit/journal.ts"
import { recoverBeforeReading } from "../commit/recovery.ts"
import { invalidArgument, Refusal } from "../model/diagnostic.ts"
import type { Checkpoint } from "../model/result.ts"
import { TOOLS } from "../tools/all.ts"
import { refused, succeeded } from "../tools/tool.ts"
import { resolveRoot } from "../workspace/roots.ts"
import { common, inRoot } from "./flags.ts"
import { print } from "./output.ts"

const idArgument = (fallback: string) =>
  Argument.String("id").pipe(
    Argument.withDescription(`A checkpoint (default: ${fallback})`),
    Argument.withDefault(undefined)
  )

const newest = Effect.fnUntraced(function* (wanted: (checkpoint: Checkpoint) => boolean, none: string) {
  yield* recoverBeforeReading()
  const found = (yield* listHistory(yield* resolveRoot(), Infinity)).find(wanted)
  return found?.id ?? (yield* new Refusal(invalidArgument(none, "editset log lists what there is.")))
})

export const log = Command.make(
  "log",
  {
    limit: Flag.Int("limit").pipe(Flag.withDescription("How many to list (default: 20)"), Flag.withDefault(20)),
    ...common
  },
  ({ limit, json, ...options }) =>
    Effect.flatMap(inRoot(options, TOOLS.list_checkpoints.run({ limit })), (result) => print(result, json))
).pipe(
  Command.withDescription("List the checkpoints that can be undone, newest first"),
  Command.withExamples([{ command: "editset log --limit 5" }])
)

const showing = Effect.fnUntraced(
  function* (id: string | undefined) {
    const checkpoint = id ?? (yield* newest(() => true, "There is no checkpoint."))
    const diff = yield* diffOf((yield* openCheckpoint(yield* resolveRoot(), checkpoint)).tree)
    return succeeded({ checkpoint, diff }, `checkpoint ${checkpoint}\n${diff}`)
  },
  Effect.catch((refusal) => Effect.succeed(refused<object>("show", [refusal])))
)

export const show = Command.make("show", { id: idArgument("the newest"), ...common }, ({ id, json, ...options }) =>
  Effect.flatMap(inRoot(options, showing(id)), (result) => print(result, json))
).pipe(
  Command.withDescription("Show what a checkpoint changed, as a diff"),
  Command.withExamples([{ command: "editset show" }, { command: "editset show c_7k2m9x4q" }])
)

/** Without an id it passes over undos and recoveries, so that repeating it walks back through history. */
const undoing = Effect.fnUntraced(
  function* (id: string | undefined, on_conflict: string) {
    const stands = ({ tool, state }: Checkpoint): boolean =>
      tool !== UNDO_TOOL && tool !== RECOVERY_TOOL && state !== "undone"
    return yield* TOOLS.batch_rollback.run({
      checkpoint: id ?? (yield* newest(stands, "There is nothing to undo.")),
      on_conflict
    })
  },
  Effect.catch((refusal) => Effect.succeed(refused<object>("undo", [refusal])))
)

const onConflict = Flag.Literals("on-conflict", ["refuse", "merge", "overwrite"]).pipe(
  Flag.withDescription("For files that have changed since (default: refuse)"),
  Flag.withDefault("refuse")
)

export const undo = Command.make(
  "undo",
  { id: idArgument("the newest edit that still stands"), onConflict, ...common },
  ({ id, json, ...options }) =>
    Effect.flatMap(inRoot(options, undoing(id, options.onConflict)), (result) => print(result, json))
).pipe(
  Command.withDescription("Undo an edit"),
  Command.withExamples([
    { command: "editset undo", description: "Undo the last edit; again, the one before it" },
    { command: "editset undo c_7k2m9x4q --on-conflict merge", description: "Undo one edit and keep what came after" }
  ])
)
