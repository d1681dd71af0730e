/** With `allow: ["CREATE_ON_EXISTING"]`, a patch's new and moved files may take the place of existing ones. */
import * as Effect from "effect/Effect"
import type { Change, FileChange } from "../model/change.ts"
import type { Locate } from "../workspace/locate.ts"
import type { Findings } from "./findings.ts"
import { existing } from "./preconditions.ts"

export const withOverwrites = Effect.fnUntraced(function* (
  changes: ReadonlyArray<Change>,
  locate: Locate,
  findings: Findings
): Effect.fn.Return<Array<Change>> {
  const find = (file: string) => Effect.orElseSucceed(locate(file, { follow: false, write: true }), () => undefined)
  const result: Array<Change> = []
  for (const change of changes) {
    const fills = change.kind === "move" || ((change.kind === "create" || change.kind === "copy") && !change.overwrite)
    const target =
      fills && change.origin.patchLine ? yield* find(change.kind === "move" ? change.to : change.file) : undefined
    if (
      !fills ||
      target?.info?.type !== "File" ||
      (change.kind === "move" && (yield* find(change.file))?.path.toLowerCase() === target.path.toLowerCase())
    ) {
      result.push(change)
      continue
    }
    findings.report(change, existing(target.path, "It was overwritten, as allowed."), "warning")
    if (change.kind !== "move") {
      result.push({ ...change, overwrite: true })
      continue
    }
    // A rename would lose the bytes in its way, so the file is copied over them and then deleted.
    const { origin, file: from, to } = change
    const last = result.at(-1)
    const edit = last?.kind === "edit" && last.origin.op === origin.op ? last : undefined
    if (edit) result.pop()
    const copy: FileChange = {
      kind: "copy",
      origin,
      file: to,
      from,
      edits: edit?.edits ?? [],
      overwrite: true,
      executable: edit?.executable
    }
    result.push(copy, { kind: "delete", origin, file: from })
  }
  return result
})
