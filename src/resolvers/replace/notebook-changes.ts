/** Collects what a batch does to the cells of one notebook, and turns it into spans of the file. */
import { CellWriter, typedCell } from "../../data/notebook/cells.ts"
import { type Cell, member, type Notebook } from "../../data/notebook/notebook.ts"
import { finishSteps } from "../../model/steps.ts"
import { type Finding, finding, type Note, note, type Resolution, splice, type Subject } from "../../plan/edits.ts"
import type { TextFile } from "../../plan/tree.ts"
import { type AnchorRequest, anchorSpans, type EditSpan } from "../../text/anchors/spans.ts"
import { overlaps, sortSpans, type Span, splice as applySpans } from "../../text/splice.ts"
import { suspicionOf } from "../../text/suspect.ts"

/** The edits of one cell's source. */
interface SourceEdits {
  readonly subject: Subject
  readonly spans: Array<EditSpan>
  readonly anchors: Array<AnchorRequest>
}

interface Arrival extends Subject {
  readonly json: string
  /** Between two cells, what goes after the first comes ahead of what goes before the second. */
  readonly side: "after" | "before"
  /** How to name it in the reply, given its position. Nothing for a cell that is not new. */
  readonly describe?: (position: string) => string
}

const SUSPECT_HINT = 'Send the real lines. If it is meant, set allow to ["SUSPECT_CONTENT"].'

export class NotebookChanges {
  readonly notebook: Notebook
  readonly writer: CellWriter
  readonly #source: TextFile
  readonly #edited = new Map<Cell, SourceEdits>()
  readonly #departures = new Map<Cell, Subject>()
  /** By the index of the cell that they come before. */
  readonly #arrivals = new Map<number, Array<Arrival>>()
  readonly #subjects: Array<Subject> = []
  readonly #remarks: Array<Finding | Note> = []

  /** If the file is yet to be made, `notebook` is what it starts as. */
  constructor(source: TextFile, notebook: Notebook, salt: number = -1) {
    this.#source = source
    this.notebook = notebook
    this.writer = new CellWriter(notebook, salt)
  }

  editSource(subject: Subject, cell: Cell, spans: ReadonlyArray<Span>, anchor?: AnchorRequest): void {
    const edits = this.#edited.get(cell) ?? { subject, spans: [], anchors: [] }
    this.#edited.set(cell, edits)
    edits.spans.push(...spans.map((span) => ({ ...span, origin: subject.origin })))
    if (anchor) edits.anchors.push(anchor)
  }

  remove(subject: Subject, cell: Cell): void {
    if (this.#departures.has(cell)) this.#overlap(subject, cell)
    this.#departures.set(cell, subject)
    this.#subjects.push(subject)
  }

  add(index: number, arrival: Arrival): void {
    this.#arrivals.set(index, [...(this.#arrivals.get(index) ?? []), arrival])
    this.#subjects.push(arrival)
  }

  addTyped({ origin, file }: Subject, index: number, side: Arrival["side"], typed: string): void {
    const { source, isMarkdown } = typedCell(typed)
    const { json, id } = this.writer.newCell(source, isMarkdown)
    const describe = (position: string): string =>
      `new ${isMarkdown ? "Markdown" : "code"} cell ${id ? `${id} (${position})` : position}`
    this.#checkTyped({ origin, file }, "", source, 1)
    this.add(index, { origin, file, json, side, describe })
  }

  /** The guard against suspect content sees only JSON, in which it recognises nothing. */
  #checkTyped(subject: Subject, old: string, typed: string, line: number): void {
    const message = suspicionOf(old, typed, line)
    if (message) this.#remarks.push(finding(subject, { code: "SUSPECT_CONTENT", message, hint: SUSPECT_HINT }))
  }

  #overlap(subject: Subject, { name }: Cell): void {
    const message = `Another edit changes, moves or removes the same lines of cell ${name}.`
    this.#remarks.push(
      finding(subject, { code: "OVERLAPPING_EDITS", message, hint: "Make them one edit, or two batches." })
    )
  }

  #sourceSpans(cell: Cell, { subject, spans: known, anchors }: SourceEdits): Array<EditSpan> {
    const { file } = subject
    const found = finishSteps(
      anchorSpans(cell.source, anchors, (origin, { line: _, ...problem }) =>
        this.#remarks.push(
          finding({ origin, file }, { ...problem, message: `In cell ${cell.name}: ${problem.message}` })
        )
      )
    )
    const spans = sortSpans([...known, ...found])
    const clash = this.#departures.has(cell) ? subject : overlaps(spans)[0]?.[1]
    if (clash) {
      this.#overlap({ origin: clash.origin, file }, cell)
      return []
    }
    const old = cell.source.text
    for (const { origin, start, end, text } of spans) {
      this.#checkTyped({ origin, file }, old.slice(start, end), text, cell.source.indexAt(start) + 1)
    }
    // Jupyter ends a cell's last line only if an empty one follows it.
    const spliced = applySpans(cell.source, spans).text
    const source = old.endsWith("\n") ? spliced : spliced.replace(/\r?\n$/, "")
    if (source === old) return []
    for (const { origin } of spans) this.#subjects.push({ origin, file })
    if (cell.type === "code" && member(cell.node, "outputs")?.children?.length) {
      this.#remarks.push(note(subject, `cleared the outputs of cell ${cell.name}`))
    }
    return this.writer.changeSource(cell, source).map((span) => ({ ...span, origin: subject.origin }))
  }

  /** One span for each run of cells that go and come between two that stay. */
  #listSpans(): Array<EditSpan> {
    const { cells } = this.notebook
    const spans: Array<EditSpan> = []
    let position = 0
    let from = 0
    let added: Array<Arrival> = []
    let departure: Subject | undefined
    for (let index = 0; index <= cells.length; index++) {
      const here = this.#arrivals.get(index) ?? []
      added.push(...here.filter(({ side }) => side === "after"), ...here.filter(({ side }) => side === "before"))
      const cell = cells[index]
      if (cell && this.#departures.has(cell)) {
        departure = this.#departures.get(cell)
        continue
      }
      for (const arrival of added) {
        position++
        if (arrival.describe) this.#remarks.push(note(arrival, arrival.describe(`#${position}`)))
      }
      const origin = (added[0] ?? departure)?.origin
      const texts = added.map(({ json }) => json)
      if (origin) spans.push({ ...this.writer.replaceCells(from, index, texts), origin })
      position++
      from = index + 1
      added = []
      departure = undefined
    }
    return spans
  }

  resolve(): Resolution {
    const spans = [
      ...[...this.#edited].flatMap(([cell, edits]) => this.#sourceSpans(cell, edits)),
      ...this.#listSpans()
    ]
    const [first] = this.#subjects
    if (first === undefined) return this.#remarks
    const { lines } = this.notebook
    const isNew = lines !== this.#source.lines
    const whole = isNew && { origin: first.origin, start: 0, end: 0, text: applySpans(lines, sortSpans(spans)).text }
    const sharedBy = this.#subjects.map(({ origin }) => origin)
    return [{ ...splice(first, this.#source, whole ? [whole] : spans), sharedBy }, ...this.#remarks]
  }
}
