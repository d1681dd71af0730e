/** The keys that version 4 of the notebook format requires. */
import type { Node } from "jsonc-parser"
import { member, notebookTree } from "../../data/notebook/notebook.ts"
import { type Fault, faultAt } from "../../syntax/checker.ts"
import { Lines } from "../../text/lines.ts"

const OUTPUT_KEYS = new Map([
  ["stream", ["name", "text"]],
  ["display_data", ["data", "metadata"]],
  ["execute_result", ["data", "metadata", "execution_count"]],
  ["error", ["ename", "evalue", "traceback"]]
])

/** A cell's `id` is not asked for: Jupyter adds one where it is missing. */
export const notebookFaults = (text: string): Array<Fault> => {
  const notebook = notebookTree(text)
  if (notebook === undefined || member(notebook, "nbformat")?.value < 4) return []
  const lines = new Lines(text)
  const missing = (object: Node, what: string, keys: ReadonlyArray<string>): Array<Fault> =>
    keys
      .filter((key) => !member(object, key))
      .map((key) => faultAt(lines, object.offset, `${what} needs the key "${key}"`))
  const ofOutput = (output: Node): Array<Fault> =>
    missing(output, "An output", ["output_type", ...(OUTPUT_KEYS.get(member(output, "output_type")?.value) ?? [])])
  const ofCell = (cell: Node): Array<Fault> => [
    ...missing(cell, "A cell", ["cell_type", "metadata", "source"]),
    ...missing(cell, "A code cell", member(cell, "cell_type")?.value === "code" ? ["outputs", "execution_count"] : []),
    ...(member(cell, "outputs")?.children ?? []).flatMap(ofOutput)
  ]
  return [
    ...missing(notebook, "A notebook", ["cells", "metadata", "nbformat", "nbformat_minor"]),
    ...(member(notebook, "cells")?.children ?? []).flatMap(ofCell)
  ]
}
