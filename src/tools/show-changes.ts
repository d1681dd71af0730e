import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { review } from "../batch/review.ts"
import { sumOf } from "../model/group.ts"
import { LIMITS } from "../model/limits.ts"
import type { ChangedFile, ChangesResult } from "../model/result.ts"
import { counted, fitLines } from "../text/display/clip.ts"
import { resolveRoot } from "../workspace/roots.ts"
import { fitDiff } from "./batch-edit-check.ts"
import { noticeLines } from "./report.ts"
import { defineTool, flagArgument, pathArgument, succeeded } from "./tool.ts"

export const statLine = ({ file, action, to, added, removed, binary }: ChangedFile): string => {
  const names = { created: `+ ${file}`, deleted: `- ${file}`, modified: `~ ${file}`, moved: `> ${file} → ${to}` }
  return `${names[action]} ${binary ? "(binary)" : `+${added} -${removed}`}`
}

/** "2 files, +10 -3". */
export const totalsOf = (files: ReadonlyArray<ChangedFile>): string => {
  const sum = (key: "added" | "removed"): number => sumOf(files, (file) => file[key])
  return files.length === 0
    ? "no file differs"
    : `${counted(files.length, "file")}, +${sum("added")} -${sum("removed")}`
}

const NO_EDITS = {
  server: "this server has changed nothing here",
  session: "this session has no edit on record here",
  sessionless: "clients without a session have changed nothing here"
}

const statusOf = ({ files, checkpoint, checkpoints, owner }: ChangesResult): string => {
  if (checkpoint === undefined) return `${NO_EDITS[owner ?? "server"]}; list_checkpoints has older edits`
  if (checkpoints.length === 1) return `${totalsOf(files)} · checkpoint ${checkpoint}`
  const undo =
    files.length > 0 && owner !== "sessionless"
      ? ` · batch_rollback {"checkpoint":"${checkpoint}","and_later":true} undoes them`
      : ""
  return `${totalsOf(files)} in ${checkpoints.length} edits${undo}`
}

const textOf = (result: ChangesResult, stat: boolean): string => {
  const { diff, files, notes } = result
  const head = [`show_changes ✓ ${statusOf(result)}`, ...noticeLines(notes)].join("\n")
  const room = LIMITS.replyChars - head.length - 2
  if (files.length === 0) return head
  if (stat) return `${head}\n${fitLines(files.map(statLine), room, "files")}`
  if (diff.length <= room) return `${head}\n${fitDiff(diff, room)}`
  // The end of the diff is cut, so the list says which files it would have had.
  const list = fitLines(files.map(statLine), room / 4, "files")
  return `${head}\n${list}\n${fitDiff(diff, room - list.length)}`
}

export const showChanges = defineTool({
  name: "show_changes",
  title: "Show changes",
  description:
    "The net diff of an edit. With no checkpoint: of all that this server has changed, and the checkpoint that undoes it.",
  input: Schema.Struct({
    path: pathArgument,
    checkpoint: Schema.optionalKey(Schema.NonEmptyString),
    and_later: flagArgument("Also every later edit."),
    stat: flagArgument("Only files and line counts.")
  }),
  readOnly: true,
  handle: Effect.fnUntraced(function* ({ path, stat = false, ...options }) {
    const result: ChangesResult = yield* review(yield* resolveRoot(path), options)
    return succeeded(result, textOf(result, stat))
  })
})
