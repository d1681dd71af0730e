/** The JSON of changed, new and moved cells, and the spans that put cells into a notebook or take them out. */
import type { Node } from "jsonc-parser"
import { type Lines, linesWithEndings } from "../../text/lines.ts"
import { commonEnds } from "../../text/offsets.ts"
import type { Span } from "../../text/splice.ts"
import { sha256 } from "../../workspace/checksum.ts"
import { type Cell, endOf, keyOf, member, type Notebook } from "./notebook.ts"
import { enclose, restyled, separatorAt, stringJson, type Style, styleOf } from "./style.ts"

/** A cell is an item of a list in the notebook's object. */
export const CELL_DEPTH = 2

const MARKDOWN_MARKER = /^# ?%% ?\[(?:markdown|md)\][ \t]*(?:\r?\n|$)/

/** What was typed for a cell. It is Markdown if its first line says so, and that line is dropped. */
export const typedCell = (typed: string): { readonly isMarkdown: boolean; readonly source: string } => ({
  isMarkdown: MARKDOWN_MARKER.test(typed),
  source: typed.replace(MARKDOWN_MARKER, "").replaceAll("\r\n", "\n").replace(/\n$/, "")
})

const jsonOf = ({ text }: Lines, node: Node): string => text.slice(node.offset, endOf(node))

/** Writes cells for one notebook, and keeps the ids that it gives out unique. */
export class CellWriter {
  readonly #notebook: Notebook
  readonly #style: Style
  readonly #salt: number
  readonly #ids: Set<string | undefined>

  /** Writers that work on one notebook at once need a different `salt` each. */
  constructor(notebook: Notebook, salt: number) {
    this.#salt = salt
    this.#notebook = notebook
    this.#style = styleOf(notebook)
    this.#ids = new Set(notebook.cells.map(({ id }) => id))
  }

  /** An id comes from the text, so that a check shows what the edit will write. */
  #freshId(seed: string, wanted?: string): string | undefined {
    if (!this.#notebook.hasIds) return undefined
    let id = wanted
    for (let attempt = 0; id === undefined || this.#ids.has(id); attempt++) {
      id = sha256(Buffer.from(`${this.#salt} ${attempt} ${seed}`)).slice(0, 8)
    }
    this.#ids.add(id)
    return id
  }

  /** As a string or as a list, as `model` has it. Lines that `model` has keep their spelling. */
  #sourceJson(source: string, model: Cell | undefined): string {
    const node = member(model?.node, "source")
    if (node?.type === "string") return stringJson(source, this.#style)
    const spelled = new Map(node?.children?.map((line) => [String(line.value), jsonOf(this.#notebook.lines, line)]))
    const items = linesWithEndings(source).map((line) => spelled.get(line) ?? stringJson(line, this.#style))
    return enclose("[]", items, this.#style, CELL_DEPTH + 1)
  }

  #objectJson(members: ReadonlyArray<readonly [string, string | undefined]>): string {
    const items = members.flatMap(([key, json]) => (json ? `${JSON.stringify(key)}:${this.#style.space}${json}` : []))
    return enclose("{}", items, this.#style, CELL_DEPTH)
  }

  /** A cell with its keys in the order of the notebook's others. With `replaced`, it has that one's id and metadata. */
  newCell(
    source: string,
    isMarkdown: boolean,
    replaced?: Cell
  ): { readonly json: string; readonly id: string | undefined } {
    const { cells, lines } = this.#notebook
    const type = isMarkdown ? "markdown" : "code"
    const model = cells.find((cell) => cell.type === type) ?? cells[0]
    const id = replaced ? replaced.id : this.#freshId(source)
    const metadata = member(replaced?.node, "metadata")
    const members: Array<readonly [string, string | undefined]> = [
      ["cell_type", `"${type}"`],
      ["execution_count", isMarkdown ? undefined : "null"],
      ["id", id && JSON.stringify(id)],
      ["metadata", metadata ? jsonOf(lines, metadata) : "{}"],
      ["outputs", isMarkdown ? undefined : "[]"],
      ["source", this.#sourceJson(source, model)]
    ]
    const order = model?.node.children?.map(keyOf) ?? []
    const isKnown = members.every(([key, json]) => json === undefined || order.includes(key))
    return {
      id,
      json: this.#objectJson(isKnown ? members.toSorted(([a], [b]) => order.indexOf(a) - order.indexOf(b)) : members)
    }
  }

  /** A cell that moves here, with its outputs. From another notebook, it gets the id that this one's format needs. */
  movedCell(cell: Cell, from: Notebook): string {
    if (from === this.#notebook) return jsonOf(from.lines, cell.node)
    const style = styleOf(from)
    const id = this.#freshId(cell.source.text, cell.id)
    const members = (cell.node.children ?? []).flatMap((property): Array<readonly [string, string | undefined]> => {
      const key = keyOf(property)
      const value = property.children?.[1]
      if (key === "id" || value === undefined) return []
      return [[key, restyled(jsonOf(from.lines, value), style, this.#style)]]
    })
    const place = members.findIndex(([key]) => key > "id")
    return this.#objectJson(members.toSpliced(Math.max(0, place), 0, ["id", id && JSON.stringify(id)]))
  }

  /** The spans that give a cell another source. Outputs of the old code would mislead, so they go. */
  changeSource(cell: Cell, source: string): Array<Span> {
    const cleared = cell.type === "code" ? { outputs: "[]", execution_count: "null" } : {}
    return Object.entries({ source: this.#sourceJson(source, cell), ...cleared }).flatMap(([key, text]) => {
      const node = member(cell.node, key)
      if (node === undefined) return []
      // Lines that stay are in no span, so that a substitute can change them in the same batch.
      const [before, after] = [linesWithEndings(jsonOf(this.#notebook.lines, node)), linesWithEndings(text)]
      const { head, tail } = commonEnds(before, after)
      const start = node.offset + before.slice(0, head).join("").length
      const end = endOf(node) - before.slice(before.length - tail).join("").length
      return { start, end, text: after.slice(head, after.length - tail).join("") }
    })
  }

  /** The span that puts `added` in place of the cells `from` up to but not including `to`, whose neighbours stay. */
  replaceCells(from: number, to: number, added: ReadonlyArray<string>): Span {
    const { cells, list } = this.#notebook
    const separator = separatorAt(this.#style, CELL_DEPTH)
    const previous = cells[from - 1]
    const next = cells[to]
    if (previous) {
      const text = added.map((json) => separator + json).join("")
      return { start: endOf(previous.node), end: endOf((cells[to - 1] ?? previous).node), text }
    }
    if (next) {
      const text = added.map((json) => json + separator).join("")
      return { start: (cells[0] ?? next).node.offset, end: next.node.offset, text }
    }
    return { start: list.offset, end: endOf(list), text: enclose("[]", added, this.#style, CELL_DEPTH - 1) }
  }
}

/** The text of a notebook without its cells, as the start of a new file that cells move to. */
export const withoutCells = ({ lines: { text }, list }: Notebook): string =>
  `${text.slice(0, list.offset)}[]${text.slice(endOf(list))}`
