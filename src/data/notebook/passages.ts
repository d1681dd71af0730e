/** What searches and substitutions see of a file: all of its text, or the source of a notebook's cells, unescaped. */
import * as Result from "effect/Result"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import type { Lines } from "../../text/lines.ts"
import type { Span } from "../../text/splice.ts"
import { CELL_DEPTH } from "./cells.ts"
import { type Cell, endOf, isNotebook, member, type Notebook, parseNotebook, textOf } from "./notebook.ts"
import { separatorAt, stringJson, type Style, styleOf } from "./style.ts"

export interface Passage {
  readonly lines: Lines
  /** A file name that tells its language. */
  readonly language: string
  readonly cell: Cell | undefined
  readonly offsetInFile: (offset: number) => number
  /** The spans of the file that make these changes, which are in order. */
  readonly spansInFile: (spans: ReadonlyArray<Span>) => ReadonlyArray<Span>
}

export const NOTEBOOK_RULE = "In a notebook only cells' source counts, as it reads without JSON's escapes."

/** Where each character of a cell's source starts in the file, and then where the last one ends. */
const offsetsOf = ({ lines: { text } }: Notebook, cell: Cell): Uint32Array => {
  const node = member(cell.node, "source")
  const offsets = new Uint32Array(cell.source.text.length + 1)
  let count = 0
  for (const string of node?.children ?? (node ? [node] : [])) {
    const end = endOf(string) - 1
    for (let at = string.offset + 1; at < end; at += text[at] !== "\\" ? 1 : text[at + 1] === "u" ? 6 : 2) {
      offsets[count++] = at
    }
    offsets[count] = end
  }
  return offsets
}

const cellPassage = (notebook: Notebook, cell: Cell, style: Style, language: string): Passage => {
  const { length } = cell.source.text
  const isList = member(cell.node, "source")?.type === "array"
  const nextItem = isList ? `"${separatorAt(style, CELL_DEPTH + 2)}"` : ""
  let offsets: Uint32Array | undefined
  const offsetInFile = (offset: number): number => (offsets ??= offsetsOf(notebook, cell))[offset] ?? 0
  // Jupyter gives each line an item of the list, and writes none for an empty last line.
  const spanInFile = ({ start, end, text }: Span, previous: Span | undefined): Span => {
    const items = text.split(/(?<=\n)/).map((line) => stringJson(line, style).slice(1, -1))
    const json = items.join(nextItem) + (text.endsWith("\n") && end < length ? nextItem : "")
    const emptiesItem = end === length && text === "" && cell.source.text[start - 1] === "\n" && previous?.end !== start
    const lineFeed = emptiesItem ? offsetInFile(start - 1) : undefined
    return lineFeed === undefined
      ? { start: offsetInFile(start), end: offsetInFile(end), text: json }
      : { start: lineFeed, end: offsetInFile(end), text: String.raw`\n` }
  }
  return {
    lines: cell.source,
    language,
    cell,
    offsetInFile,
    spansInFile: (spans) =>
      spans.map((span, at) => {
        const inFile = spanInFile(span, spans[at - 1])
        const isSame = span.text === cell.source.text.slice(span.start, span.end)
        return isSame ? { ...inFile, text: notebook.lines.text.slice(inFile.start, inFile.end) } : inFile
      })
  }
}

/** A notebook that names no language is taken for Python, as Jupyter's default kernel is. */
const extensionOf = ({ root }: Notebook): string => {
  const metadata = member(root, "metadata")
  const language = textOf(member(member(metadata, "kernelspec"), "language")) ?? "python"
  return textOf(member(member(metadata, "language_info"), "file_extension")) ?? (/^python/i.test(language) ? ".py" : "")
}

const wholeText = (file: string, lines: Lines): Passage => ({
  lines,
  language: file,
  cell: undefined,
  offsetInFile: (offset) => offset,
  spansInFile: (spans) => spans
})

export const passagesOf = (file: string, lines: Lines): Result.Result<Array<Passage>, Problem> => {
  if (!isNotebook(file)) return Result.succeed([wholeText(file, lines)])
  return Result.mapBoth(parseNotebook(lines), {
    onFailure: ({ message }) => invalidArgument(message, "Edit its lines with replace, or leave it out of include."),
    onSuccess: (notebook) => {
      const style = styleOf(notebook)
      const code = `cell${extensionOf(notebook)}`
      return notebook.cells
        .filter(({ source }) => source.text !== "")
        .map((cell) => cellPassage(notebook, cell, style, cell.type === "code" ? code : "cell.md"))
    }
  })
}

/** `passagesOf` for a search, in which a notebook that cannot be read is plain text. */
export const searchedPassages = (file: string, lines: Lines): Array<Passage> =>
  Result.getOrElse(passagesOf(file, lines), () => [wholeText(file, lines)])

/** The passages that a pattern is matched in, each with the name that tells its language and its place in the file. */
export const codeIn = (file: string, lines: Lines, passages: ReadonlyArray<Passage>) =>
  passages
    .filter(({ cell }) => cell === undefined || cell.type === "code")
    .map((passage) => ({
      passage,
      file: passage.language,
      lines: passage.lines,
      shown: file,
      lineAt: (offset: number): number => lines.indexAt(passage.offsetInFile(offset)) + 1
    }))

/** Whether a search of a notebook's JSON could miss a match in its source. */
export const mayBeEscaped = ({
  pattern,
  isRegex,
  word
}: {
  pattern: string
  isRegex: boolean
  word: boolean
}): boolean => isRegex || word || /[^\w .,:;()[\]{}*-]/.test(pattern)
