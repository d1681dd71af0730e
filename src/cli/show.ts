/** `editset show`. */
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { review } from "../batch/review.ts"
import type { Summary } from "../commit/history.ts"
import { statLine, totalsOf } from "../tools/show-changes.ts"
import { succeeded } from "../tools/tool.ts"
import { expandId, idArgument, noCheckpoint, printOnHistory } from "./checkpoints.ts"
import { common, switchFlag } from "./flags.ts"

const showing = (id: string | undefined, andLater: boolean, stat: boolean) =>
  Effect.fnUntraced(function* (root: string, history: ReadonlyArray<Summary>) {
    const checkpoint = id === undefined ? history[0]?.entry.id : yield* expandId(id, history)
    if (checkpoint === undefined) return yield* noCheckpoint("There is no checkpoint.")
    const result = yield* review(root, { checkpoint, and_later: andLater })
    const { checkpoints, diff, files, notes } = result
    const later = checkpoints.length > 1 ? ` and ${checkpoints.length - 1} later` : ""
    const body = stat ? [...files.map(statLine), totalsOf(files)] : [diff || totalsOf(files)]
    const lines = [`checkpoint ${checkpoint}${later}`, ...notes.map((note) => `! ${note}`), ...body]
    return succeeded(result, lines.join("\n"))
  })

const config = {
  id: idArgument("the newest"),
  andLater: switchFlag("and-later", "Show its net change together with every later edit"),
  stat: switchFlag("stat", "Show only the files, with their counts of lines"),
  ...common
}

export const show = Command.make("show", config, ({ id, andLater, stat, ...options }) =>
  printOnHistory("show", options, showing(id, andLater, stat))
).pipe(
  Command.withDescription("Show what a checkpoint changed, as a diff"),
  Command.withExamples([
    { command: "editset show" },
    { command: "editset show 7k2m --and-later --stat", description: "List all that has changed from c_7k2m9x4q on" }
  ])
)
