/** How the commands about history find a checkpoint. */
import * as Effect from "effect/Effect"
import type { BatchServices } from "../batch/apply.ts"
import { listSummaries, type Summary } from "../commit/history.ts"
import { withNotices } from "../commit/notices.ts"
import { recoverBeforeReading } from "../commit/recovery.ts"
import { badArgument, type Refusal } from "../model/diagnostic.ts"
import { someOf } from "../text/display/clip.ts"
import { afterStatus } from "../tools/report.ts"
import { refused, type ToolResult } from "../tools/tool.ts"
import { resolveRoot } from "../workspace/roots.ts"
import { inRoot, optionalArgument, type RootOptions } from "./flags.ts"
import { print } from "./output.ts"
import { asCommand } from "./wording.ts"

export const idArgument = (fallback: string) =>
  optionalArgument("id", `A checkpoint's id, or the start of it (default: ${fallback})`)

export const noCheckpoint = (message: string): Refusal => badArgument(message, "editset log lists what there is.")

/** The id that starts with `prefix`. One that matches nothing is passed on, so that the lookup can say why. */
export const expandId = (prefix: string, history: ReadonlyArray<Summary>): Effect.Effect<string, Refusal> => {
  const start = `c_${prefix.trim().replace(/^c_/, "")}`
  const matches = start === "c_" ? [] : history.map(({ entry }) => entry.id).filter((id) => id.startsWith(start))
  return matches.length > 1
    ? Effect.fail(badArgument(`${start} could be ${someOf(matches)}.`, "Give more of the id."))
    : Effect.succeed(matches[0] ?? prefix)
}

type OnHistory = (
  root: string,
  history: ReadonlyArray<Summary>
) => Effect.Effect<ToolResult<object>, Refusal, BatchServices>

const withHistory = Effect.fnUntraced(function* (name: string, command: OnHistory) {
  const root = yield* resolveRoot()
  const { notices } = yield* withNotices(Effect.as(recoverBeforeReading(root), {}))
  const result = yield* listSummaries(root).pipe(
    Effect.map((all) => all.filter(({ reachesOutside }) => !reachesOutside)),
    Effect.flatMap((history) => command(root, history)),
    Effect.catch((refusal) => Effect.succeed(refused<object>(name, [refusal])))
  )
  if (notices === undefined) return result
  return { ...result, text: afterStatus(result.text, notices), data: Object.assign({}, result.data, { notices }) }
})

/** Runs `command` on the project's history, newest first, once any crash has been recovered, and prints its result. */
export const printOnHistory = (
  name: string,
  options: RootOptions & { readonly json: boolean },
  command: OnHistory
): Effect.Effect<void, Refusal> =>
  Effect.flatMap(inRoot(options, withHistory(name, command)), (result) => print(asCommand(name, result), options.json))
