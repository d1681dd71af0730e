/** `append`: whole lines at the end of existing files. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { isNotebook, parseNotebook } from "../data/notebook/notebook.ts"
import { type Resolution, splice } from "../plan/edits.ts"
import { defineOperation } from "../resolvers/definition.ts"
import { common, File, fileOrGlobs } from "../resolvers/fields.ts"
import { NotebookChanges } from "../resolvers/replace/notebook-changes.ts"
import { forEachSelected, type Selected } from "../resolvers/selection.ts"
import { asWholeLines, isBlank } from "../text/lines.ts"

/** Adds whole lines at the end of one file. */
export const AppendOp = Schema.Struct({ op: Schema.Literal("append"), file: File, content: Schema.String, ...common })
export type AppendOp = typeof AppendOp.Type

const appendLines = (selected: Selected, content: string): Resolution => {
  const { origin, source } = selected
  const { lines } = source
  const end = lines.text.length
  const text = asWholeLines(content, lines.count > 0 ? lines.endingNear(lines.count - 1) : undefined)
  return [splice(selected, source, [{ origin, start: end, end, text, wholeLines: true }])]
}

/** Nothing unless the file is a whole notebook, which lines after its end could only break. */
const appendCell = (selected: Selected, content: string): Resolution | undefined => {
  const { origin, source } = selected
  if (!isNotebook(source.at.path) || isBlank(content)) return undefined
  const notebook = parseNotebook(source.lines)
  if (Result.isFailure(notebook)) return undefined
  const changes = new NotebookChanges(source, notebook.success, origin.op)
  changes.addTyped(selected, notebook.success.cells.length, "before", content)
  return changes.resolve()
}

export const append = defineOperation({
  schemas: [Schema.Struct({ ...AppendOp.fields, ...fileOrGlobs })],
  usage: "append {file or include, content}",
  meaning: "Adds whole lines at the end of existing files, or a cell at the end of a notebook.",
  resolve: (operations, tree) =>
    Effect.map(
      forEachSelected(
        operations,
        tree,
        ({ content }, selected) => appendCell(selected, content) ?? appendLines(selected, content)
      ),
      (results) => results.flat()
    )
})
