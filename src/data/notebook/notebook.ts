/** A Jupyter notebook as its cells, each with its place in the file's text. */
import * as Result from "effect/Result"
import { type Node, type ParseError, parseTree, visit } from "jsonc-parser"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { quoted } from "../../model/names.ts"
import { clip, counted } from "../../text/display/clip.ts"
import { Lines } from "../../text/lines.ts"

export interface Cell {
  readonly node: Node
  /** Counted from 0. */
  readonly index: number
  readonly id: string | undefined
  /** Its id, or else its position. */
  readonly name: string
  readonly type: string
  readonly source: Lines
}

export interface Notebook {
  readonly lines: Lines
  readonly root: Node
  /** The array that holds the cells. */
  readonly list: Node
  readonly cells: ReadonlyArray<Cell>
  /** Cells need an id from format 4.5 on, and must have none before. */
  readonly hasIds: boolean
}

export const isNotebook = (file: string): boolean => /\.ipynb$/i.test(file)

export const endOf = ({ offset, length }: Node): number => offset + length

export const keyOf = (property: Node): string => String(property.children?.[0]?.value)

export const member = (object: Node | undefined, key: string): Node | undefined =>
  object?.type === "object" ? object.children?.findLast((one) => keyOf(one) === key)?.children?.[1] : undefined

/** The format spells a text as one string, or as a list of its lines. */
export const textOf = (node: Node | undefined): string | undefined => {
  const parts = node?.type === "array" ? (node.children ?? []) : [node]
  return parts.every((part) => part?.type === "string") ? parts.map((part) => String(part?.value)).join("") : undefined
}

const unreadable = (why: string): Result.Result<never, Problem> =>
  Result.fail(
    invalidArgument(`The notebook's cells cannot be read: ${why}.`, "Read and edit it as text, without symbol.")
  )

/** The depth of an output's `text` and `data`, counting the notebook itself. */
const OUTPUT_DEPTH = 6

/**
 * The notebook's tree, in which an output's lists and values are empty. A plot may hold millions of numbers, and their
 * nodes would take fifty times the file's size.
 */
export const notebookTree = (text: string, errors: Array<ParseError> = []): Node | undefined => {
  const parts: Array<string> = []
  let depth = 0
  let copied = 0
  let emptied: { readonly depth: number; readonly start: number } | undefined
  const begin = (from: number) => (offset: number) => {
    if (++depth >= from) emptied ??= { depth, start: offset + 1 }
  }
  const end = (offset: number): void => {
    if (emptied?.depth !== depth--) return
    parts.push(text.slice(copied, emptied.start), " ".repeat(offset - emptied.start))
    copied = offset
    emptied = undefined
  }
  visit(
    text,
    {
      onArrayBegin: begin(OUTPUT_DEPTH),
      onObjectBegin: begin(OUTPUT_DEPTH + 1),
      onArrayEnd: end,
      onObjectEnd: end,
      onError: (error, offset, length) => (errors[0] ??= { error, offset, length })
    },
    { disallowComments: true }
  )
  return errors.length > 0 ? undefined : parseTree(parts.join("") + text.slice(copied))
}

export const parseNotebook = (lines: Lines): Result.Result<Notebook, Problem> => {
  const errors: Array<ParseError> = []
  const parsed = Result.try(() => notebookTree(lines.text, errors))
  if (Result.isFailure(parsed)) return unreadable("it is nested too deeply")
  const root = parsed.success
  if (root === undefined || errors[0]) {
    return unreadable(`it is not JSON at line ${lines.indexAt(errors[0]?.offset ?? 0) + 1}`)
  }
  const list = member(root, "cells")
  if (list?.type !== "array") return unreadable('it has no list "cells", which format 4 has')
  const cells: Array<Cell> = []
  for (const [index, node] of (list.children ?? []).entries()) {
    const type = textOf(member(node, "cell_type"))
    const source = textOf(member(node, "source"))
    if (type === undefined || source === undefined) return unreadable(`cell #${index + 1} lacks cell_type or source`)
    const id = textOf(member(node, "id"))
    cells.push({ node, index, id, name: id || `#${index + 1}`, type, source: new Lines(source) })
  }
  return Result.succeed({ lines, root, list, cells, hasIds: Number(member(root, "nbformat_minor")?.value) >= 5 })
}

const MAX_NAMED = 12

/** The cell with that id, or at the position `#1`, `#2`… */
export const findCell = ({ cells }: Notebook, selector: string): Result.Result<Cell, Problem> => {
  const position = Number(/^#(\d+)$/.exec(selector)?.[1])
  const [cell, ...others] = cells.filter(({ id, index }) => id === selector || index + 1 === position)
  if (cell && others.length === 0) return Result.succeed(cell)
  if (cell) {
    const positions = [cell, ...others].slice(0, MAX_NAMED).map(({ index }) => `#${index + 1}`)
    const message = `Several cells have the id ${quoted(selector)}.`
    return Result.fail({ code: "SYMBOL_AMBIGUOUS", message, hint: `Name one by position: ${positions.join(", ")}.` })
  }
  const holding = cells.filter(({ source }) => source.text.includes(selector))
  const names = (holding.length > 0 ? holding : cells).slice(0, MAX_NAMED).map(({ name }) => clip(name, 64))
  return Result.fail({
    code: "SYMBOL_NOT_FOUND",
    message: `No cell is named ${quoted(selector)}; the notebook has ${counted(cells.length, "cell")}.`,
    hint:
      cells.length === 0
        ? "Add the first with append."
        : `Name a cell by its id, or #1 to #${cells.length}. ${holding.length > 0 ? "That text is in" : "The first are"}: ${names.join(", ")}.`
  })
}
