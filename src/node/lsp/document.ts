/** A text with a language server's positions, whose lines also end at a lone CR. */
import type { Position } from "./protocol.ts"

export class Document {
  readonly file: string
  /** Without a BOM. */
  readonly text: string
  #knownStarts: Array<number> | undefined

  constructor(file: string, text: string) {
    this.file = file
    this.text = text
  }

  get #starts(): Array<number> {
    if (this.#knownStarts) return this.#knownStarts
    const lineBreak = /\r\n?|\n/g
    this.#knownStarts = [0]
    while (lineBreak.test(this.text)) this.#knownStarts.push(lineBreak.lastIndex)
    return this.#knownStarts
  }

  /** A position past the end of its line is that end, before any CR. */
  offsetAt({ line, character }: Position): number {
    const start = this.#starts[line] ?? this.text.length
    const next = this.#starts[line + 1]
    const end = next === undefined ? this.text.length : next - (this.text.startsWith("\r\n", next - 2) ? 2 : 1)
    return Math.min(start + character, end)
  }

  positionAt(offset: number): Position {
    const starts = this.#starts
    let low = 0
    let high = starts.length - 1
    while (low < high) {
      const middle = (low + high + 1) >>> 1
      if ((starts[middle] ?? 0) <= offset) low = middle
      else high = middle - 1
    }
    return { line: low, character: offset - (starts[low] ?? 0) }
  }
}
