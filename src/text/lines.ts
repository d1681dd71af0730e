/** A text seen as lines. Lines end at "\n" only, and a "\r" before it belongs to the ending. */

export type Ending = "\n" | "\r\n"

export class Lines {
  readonly text: string
  readonly count: number
  /** Where each line starts, and then the text's length. */
  readonly #starts: Uint32Array

  constructor(text: string) {
    let starts = new Uint32Array(2 + (text.length >>> 5))
    let count = 0
    for (let at = 0; at < text.length;) {
      if (++count === starts.length) {
        const grown = new Uint32Array(2 * count)
        grown.set(starts)
        starts = grown
      }
      starts[count] = at = text.indexOf("\n", at) + 1 || text.length
    }
    this.text = text
    this.count = count
    this.#starts = starts.subarray(0, count + 1)
  }

  /** The offset of line `index`, counted from 0. Past the last line, the text's length. */
  start(index: number): number {
    return this.#starts[index] ?? this.text.length
  }

  /** The line's own ending; "" for a last line that has none. */
  ending(index: number): Ending | "" {
    const end = this.start(index + 1)
    if (index < 0 || index >= this.count || this.text.charCodeAt(end - 1) !== 10) return ""
    return this.text.charCodeAt(end - 2) === 13 ? "\r\n" : "\n"
  }

  /** The ending for a new line at or after line `index`. */
  endingNear(index: number): Ending {
    return this.ending(index) || this.ending(index - 1) || this.ending(this.count - 2) || "\n"
  }

  /** The line without its ending; "" outside the text. */
  at(index: number): string {
    return index < 0 ? "" : this.text.slice(this.start(index), this.start(index + 1) - this.ending(index).length)
  }

  /** Lines `from` up to but not including `to`, without their endings. */
  slice(from: number = 0, to: number = this.count): Array<string> {
    const first = Math.max(0, from)
    return Array.from({ length: Math.max(0, Math.min(to, this.count) - first) }, (_, at) => this.at(first + at))
  }

  /** The index of the line that holds `offset`. */
  indexAt(offset: number): number {
    let low = 0
    let high = Math.max(0, this.count - 1)
    while (low < high) {
      const middle = (low + high + 1) >>> 1
      if (this.start(middle) <= offset) low = middle
      else high = middle - 1
    }
    return low
  }
}

/** The lines of something typed. One trailing newline is only the last line's end, so "" has none and "\n" has one. */
export const typedLines = (text: string): Array<string> => {
  if (text === "") return []
  if (!text.includes("\n") && !text.endsWith("\r")) return [text]
  const lines = text.split("\n")
  if (text.endsWith("\n")) lines.pop()
  return lines.map((line) => (line.endsWith("\r") ? line.slice(0, -1) : line))
}

/** The lines of a text, each with its ending. */
export const linesWithEndings = (text: string): Array<string> => (text === "" ? [] : text.split(/(?<=\n)/))

export const isBlank = (line: string): boolean => line.trim() === ""

/** The one ending that all of a text's lines have, "mixed" if they differ, or nothing if no line has ended. */
export const endingOf = (text: string): Ending | "mixed" | undefined => {
  if (!text.includes("\r\n")) return text.includes("\n") ? "\n" : undefined
  return /(?<!\r)\n/.test(text) ? "mixed" : "\r\n"
}

export const withEnding = (text: string, ending: Ending): string =>
  ending === "\n" ? text.replaceAll("\r\n", "\n") : text.replace(/\r?\n/g, "\r\n")

/** Text as whole lines, with a file's `ending`. Without one, the lines keep their own. */
export const asWholeLines = (text: string, ending: Ending | undefined): string => {
  const ended = text === "" || text.endsWith("\n") ? text : text + (text.includes("\r\n") ? "\r\n" : "\n")
  return ending ? withEnding(ended, ending) : ended
}
