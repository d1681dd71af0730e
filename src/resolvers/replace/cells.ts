/** The edits of `replace` whose symbol is a cell of a notebook. */
import * as Result from "effect/Result"
import { typedCell, withoutCells } from "../../data/notebook/cells.ts"
import { type Cell, findCell, isNotebook, type Notebook, parseNotebook } from "../../data/notebook/notebook.ts"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { finding, note, type Resolution } from "../../plan/edits.ts"
import type { TextFile } from "../../plan/tree.ts"
import { surroundLines } from "../../text/anchors/actions.ts"
import { asWholeLines, isBlank, Lines } from "../../text/lines.ts"
import { arrival } from "./arrival.ts"
import { NotebookChanges } from "./notebook-changes.ts"
import type { Placement } from "./placement.ts"
import type { SymbolEdit } from "./symbols.ts"

type Placed = Array<Placement | Resolution[number]>

/** Gives the changes of a notebook. One that does not exist yet starts with the metadata of `model`. */
type Open = (source: TextFile, model?: Notebook) => Result.Result<NotebookChanges, Problem>

/** The name by which the rules for indents and strings know a cell's language. */
const fileOf = ({ type }: Cell): string => (type === "code" ? "cell.py" : "cell.md")

const replaceCell = (edit: SymbolEdit, cell: Cell, typed: string, changes: NotebookChanges): Placed => {
  if (!edit.body && isBlank(typed)) {
    changes.remove(edit, cell)
    return [note(edit, `removed cell ${cell.name}`)]
  }
  const { source, isMarkdown } = typedCell(typed)
  if (isMarkdown && cell.type !== "markdown") {
    changes.remove(edit, cell)
    changes.add(cell.index + 1, { ...edit, side: "after", json: changes.writer.newCell(source, true, cell).json })
    return [note(edit, `cell ${cell.name} is now Markdown`)]
  }
  const { text } = cell.source
  const isSame = typedCell(text).source === source
  const written = source === "" ? "" : asWholeLines(`${source}\n`, cell.source.endingNear(0))
  changes.editSource(edit, cell, [{ start: 0, end: text.length, text: isSame ? text : written }])
  return []
}

const place = (edit: SymbolEdit, open: Open): Result.Result<Placed, Problem> =>
  Result.gen(function* () {
    const { action, body } = edit
    const changes = yield* open(edit.source)
    const cell = yield* findCell(changes.notebook, edit.symbol)
    switch (action.kind) {
      case "anchor":
        changes.editSource(edit, cell, [], { ...action.anchor, file: fileOf(cell) })
        return []
      case "replace":
        return replaceCell(edit, cell, action.text, changes)
      case "surround": {
        if (body) {
          const all = { from: 0, to: cell.source.count }
          changes.editSource(edit, cell, yield* surroundLines(cell.source, all, action, fileOf(cell)))
          return []
        }
        if (action.indent !== 0) {
          return yield* Result.fail(invalidArgument("A cell has no indent.", "Add body: true to shift its lines."))
        }
        if (action.before.length > 0) changes.addTyped(edit, cell.index, "before", action.before.join("\n"))
        if (action.after.length > 0) changes.addTyped(edit, cell.index + 1, "after", action.after.join("\n"))
        return []
      }
      case "move": {
        const { to, destination, after } = action
        if (body) changes.editSource(edit, cell, [{ start: 0, end: cell.source.text.length, text: "" }])
        else changes.remove(edit, cell)
        if (!isNotebook(destination.at.path)) return [arrival(to, destination, cell.source.text, after)]
        const there = yield* open(destination, changes.notebook)
        const previous = after === undefined ? there.notebook.cells.at(-1) : yield* findCell(there.notebook, after)
        const json = there.writer.movedCell(cell, changes.notebook)
        there.add((previous?.index ?? -1) + 1, { ...to, side: after === undefined ? "before" : "after", json })
        return []
      }
    }
  })

export const placeCellEdits = (edits: ReadonlyArray<SymbolEdit>): Placed => {
  const opened = new Map<string, Result.Result<NotebookChanges, Problem>>()
  const open: Open = (source, model) => {
    const lines = model && source.lines.text === "" ? new Lines(withoutCells(model)) : source.lines
    const changes =
      opened.get(source.at.fileId) ?? Result.map(parseNotebook(lines), (parsed) => new NotebookChanges(source, parsed))
    opened.set(source.at.fileId, changes)
    return changes
  }
  const placed = edits.flatMap((edit) => Result.getOrElse(place(edit, open), (problem) => [finding(edit, problem)]))
  return [...placed, ...[...opened.values()].flatMap((one) => (Result.isSuccess(one) ? one.success.resolve() : []))]
}
