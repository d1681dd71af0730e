import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { listHistory } from "../commit/history.ts"
import { LIMITS } from "../model/limits.ts"
import type { Checkpoint } from "../model/result.ts"
import { counted, fitLines, someOf } from "../text/display/clip.ts"
import { resolveRoot } from "../workspace/roots.ts"
import { countArgument, defineTool, pathArgument, succeeded } from "./tool.ts"

export const checkpointLine = ({ id, time, tool, files, state }: Checkpoint): string =>
  `${id} ${time.slice(0, 19)}Z ${tool} ${state}: ${someOf(files)}`

export const listCheckpoints = defineTool({
  name: "list_checkpoints",
  title: "List checkpoints",
  description: "List the edits that batch_rollback can undo, newest first: id, time, tool, state and files.",
  input: Schema.Struct({
    path: pathArgument,
    limit: countArgument("Default 20.")
  }),
  readOnly: true,
  handle: Effect.fnUntraced(function* ({ path, limit }) {
    const checkpoints: ReadonlyArray<Checkpoint> = yield* listHistory(yield* resolveRoot(path), limit || 20)
    const lines = [
      `list_checkpoints ✓ ${counted(checkpoints.length, "checkpoint")}`,
      ...checkpoints.map(checkpointLine)
    ]
    return succeeded({ checkpoints }, fitLines(lines, LIMITS.replyChars, "checkpoints"))
  })
})
