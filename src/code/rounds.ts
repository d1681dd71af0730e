/** Changes that are made one after another, each to the result of the last, and end as one set of spans. */
import { groupBy } from "../model/group.ts"
import { shiftedBy, type Span } from "../text/splice.ts"
import type { Code } from "./code.ts"
import { inTurn, withSpans } from "./import-edits.ts"
import type { Project } from "./project.ts"
import type { FileSpan } from "./stage.ts"

export class Rounds {
  readonly #first: Project
  readonly #rounds: Array<ReadonlyMap<string, ReadonlyArray<Span>>> = []
  /** The answers about the project as the rounds so far leave it. */
  code: Code
  /** Of the project that the first round was made in. */
  spans: ReadonlyArray<FileSpan> = []

  constructor(code: Code) {
    this.#first = code.project
    this.code = code
  }

  apply(spans: ReadonlyArray<FileSpan>): void {
    if (spans.length === 0) return
    this.#rounds.push(groupBy(spans, ({ file }) => file))
    this.spans = inTurn(this.#first, this.spans, spans)
    this.code = this.code.of(withSpans(this.code.project, spans))
  }

  /** Where a character of the first project stands now. */
  shifted(file: string, offset: number): number {
    return this.#rounds.reduce((at, round) => shiftedBy(round.get(file) ?? [])(at), offset)
  }
}
