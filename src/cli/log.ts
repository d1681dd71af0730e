/** `editset log`. */
import { resolve } from "node:path"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { Path } from "effect/Path"
import { checkpointOf, type Summary } from "../commit/history.ts"
import { badArgument } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { renamer, reversed } from "../model/plan.ts"
import { counted } from "../text/display/clip.ts"
import { checkpointLine } from "../tools/list-checkpoints.ts"
import { succeeded } from "../tools/tool.ts"
import { isWithin, relativeTo } from "../workspace/roots.ts"
import { printOnHistory } from "./checkpoints.ts"
import { common, optionalArgument } from "./flags.ts"

const DEFAULT_LIMIT = 20

/** The checkpoints that changed a file or anything in a directory. It is followed back through its moves. */
const touching = (paths: Path, root: string, absolute: string, history: ReadonlyArray<Summary>): Array<Summary> => {
  let current = absolute
  return history.filter(({ header, files }) => {
    const inHeader = relativeTo(paths, header.root, current)
    const earlier = paths.join(header.root, renamer(header.renames.map(reversed))(inHeader))
    const touched =
      earlier !== current ||
      renamer(header.renames)(inHeader) !== inHeader ||
      files.some((file) => isWithin(paths, current, paths.join(root, file)))
    current = earlier
    return touched
  })
}

const listing = (file: string | undefined, limit: number) =>
  Effect.fnUntraced(function* (root: string, history: ReadonlyArray<Summary>) {
    const paths = yield* Path
    const absolute = resolve(root, file ?? ".")
    if (limit < 0) return yield* badArgument("--limit cannot be negative.")
    if (!isWithin(paths, root, absolute)) {
      return yield* badArgument(`${quoted(absolute)} is outside ${root}.`, "Name its root with --root.")
    }
    const wanted = absolute === root ? history : touching(paths, root, absolute, history)
    const checkpoints = wanted.slice(0, limit || DEFAULT_LIMIT).map(checkpointOf)
    const more = wanted.length > checkpoints.length ? ` of ${wanted.length}` : ""
    const status = `log ✓ ${counted(checkpoints.length, "checkpoint")}${more}`
    return succeeded({ checkpoints }, [status, ...checkpoints.map(checkpointLine)].join("\n"))
  })

const config = {
  file: optionalArgument("file", "Only those that changed this file or directory, named from the root"),
  limit: Flag.Int("limit").pipe(
    Flag.withDescription(`How many to list (default: ${DEFAULT_LIMIT})`),
    Flag.withDefault(DEFAULT_LIMIT)
  ),
  ...common
}

export const log = Command.make("log", config, ({ file, limit, ...options }) =>
  printOnHistory("log", options, listing(file, limit))
).pipe(
  Command.withDescription("List the checkpoints that can be undone, newest first"),
  Command.withExamples([{ command: "editset log --limit 5" }, { command: "editset log src/cart.ts" }])
)
