/** `append`: whole lines at the end of existing files. */
import * as Schema from "effect/Schema"
import { splice } from "../plan/edits.ts"
import { asWholeLines } from "../text/lines.ts"
import { defineOperation } from "./definition.ts"
import { common, File, fileOrGlobs } from "./fields.ts"
import { forEachSelected } from "./selection.ts"

/** Adds whole lines at the end of one file. */
export const AppendOp = Schema.Struct({ op: Schema.Literal("append"), file: File, content: Schema.String, ...common })
export type AppendOp = typeof AppendOp.Type

export const append = defineOperation({
  schemas: [Schema.Struct({ ...AppendOp.fields, ...fileOrGlobs })],
  usage: "append {file or include, content}",
  meaning: "Adds whole lines at the end of existing files.",
  resolve: (operations, tree) =>
    forEachSelected(operations, tree, ({ origin, content }, selected) => {
      const { lines } = selected.source
      const end = lines.text.length
      const text = asWholeLines(content, lines.count > 0 ? lines.endingNear(lines.count - 1) : undefined)
      return splice(selected, selected.source, [{ origin, start: end, end, text, wholeLines: true }])
    })
})
