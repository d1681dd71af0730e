/** Finds non-ASCII characters and written-out escapes in a text that arrives in pieces. */
import { codePointName } from "../display/invisibles.ts"

interface Place {
  /** Both count from 1; columns count characters. */
  readonly line: number
  readonly column: number
}

export type NonAscii = Place & { readonly char: string; readonly codepoint: string }
export type LiteralEscape = Place & { readonly sequence: string }

const LISTED = 50
const LONGEST_ESCAPE = 10
const ANOMALY = /\n|\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})|\P{ASCII}/gu

export class AnomalyScanner {
  readonly non_ascii: Array<NonAscii> = []
  readonly literal_escapes: Array<LiteralEscape> = []
  non_ascii_total = 0
  literal_escapes_total = 0
  #line = 1
  /** The column of the next piece's first character. */
  #column = 1
  /** The start of an escape that the next piece may finish. */
  #held = ""

  /** Without a piece, the text has ended. */
  add(piece?: string): void {
    const whole = this.#held + (piece ?? "")
    const backslash = piece === undefined ? -1 : whole.lastIndexOf("\\")
    const end = backslash !== -1 && whole.length - backslash < LONGEST_ESCAPE ? backslash : whole.length
    this.#held = whole.slice(end)
    let shift = this.#column
    for (const { 0: found, index } of whole.slice(0, end).matchAll(ANOMALY)) {
      const place = { line: this.#line, column: index + shift }
      if (found === "\n") {
        this.#line++
        shift = -index
      } else if (found.startsWith("\\")) {
        if (this.literal_escapes_total++ < LISTED) this.literal_escapes.push({ ...place, sequence: found })
      } else {
        shift -= found.length - 1
        if (this.non_ascii_total++ < LISTED)
          this.non_ascii.push({ ...place, char: found, codepoint: codePointName(found) })
      }
    }
    this.#column = end + shift
  }
}
