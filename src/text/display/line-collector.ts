/** Counts the lines of a text that arrives in pieces, and keeps only those that are asked for. */

export interface KeptLine {
  /** Counted from 1. */
  readonly number: number
  /** Without its ending. */
  readonly text: string
  /** The length of the whole line, of which `text` may be only the start. */
  readonly length: number
}

export class LineCollector {
  readonly kept: Array<KeptLine> = []
  /** The lines that have ended. */
  count = 0
  readonly #room: (number: number) => number
  #text = ""
  #length = 0
  #endsInCr = false

  /** `room` says how many characters of a line to keep; 0 leaves it out. */
  constructor(room: (number: number) => number) {
    this.#room = room
  }

  add(piece: string): void {
    for (let start = 0; start < piece.length;) {
      const newline = piece.indexOf("\n", start)
      const end = newline === -1 ? piece.length : newline
      const room = this.#room(this.count + 1)
      // One character more is kept, so that a line that was cut does not seem to fit.
      if (room > 0) this.#text += piece.slice(start, Math.min(end, start + room + 1 - this.#text.length))
      this.#length += end - start
      if (end > start) this.#endsInCr = piece[end - 1] === "\r"
      if (newline !== -1) this.#endLine(room, true)
      start = end + 1
    }
  }

  /** Ends a last line that has no newline. */
  finish(): this {
    if (this.#length > 0) this.#endLine(this.#room(this.count + 1), false)
    return this
  }

  #endLine(room: number, atNewline: boolean): void {
    this.count++
    if (room > 0) {
      const length = atNewline && this.#endsInCr ? this.#length - 1 : this.#length
      this.kept.push({ number: this.count, text: this.#text.slice(0, length), length })
    }
    this.#text = ""
    this.#length = 0
    this.#endsInCr = false
  }
}
