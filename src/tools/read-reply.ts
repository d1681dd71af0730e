/** What the replies of `read_file` share, whether they show lines, symbols or cells. */
import type { Selector } from "../syntax/symbols/select.ts"
import { clip, joined, takeFitting } from "../text/display/clip.ts"
import { CHECKSUM_DIGITS } from "../workspace/checksum.ts"

/** Its lines count from 1, and hold its comments and decorators. */
export interface ListedSymbol {
  readonly name: string
  readonly kind: string
  readonly line: number
  readonly end_line: number
}

export interface OutlineRequest {
  /** Only this symbol and its members. */
  readonly selector: Selector | undefined
  /** Only the symbols that start in these lines, counted as in `read_file`. */
  readonly start: number
  readonly end: number
  readonly maxChars: number
  readonly encoding: string | undefined
}

export interface FileRead {
  readonly file: string
  /** Lines as `12|text`, or the rows of an outline. */
  readonly content: string
  readonly total_lines: number
  readonly truncated: boolean
  readonly showing: { readonly start: number; readonly end: number; readonly count: number }
  readonly checksum: string
  /** With `outline`. */
  readonly symbols?: ReadonlyArray<ListedSymbol>
}

/** The file, what is shown of it, its checksum, and those of `remarks` that are there. */
export const headerOf = ({ file, checksum }: FileRead, shown: string, remarks: ReadonlyArray<string | false>): string =>
  joined([`${clip(file, 300)} ${shown}`, `checksum ${checksum.slice(0, CHECKSUM_DIGITS)}`, ...remarks], " · ")

/** As many of the rows as fit, and at least one. */
export const fittingRows = (rows: ReadonlyArray<string>, maxChars: number): Array<string> =>
  rows.slice(0, Math.max(1, takeFitting(rows, maxChars + 1, (row) => row.length + 1).length))
