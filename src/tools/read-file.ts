import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { OnRead } from "../batch/warm-up.ts"
import { isNotebook } from "../data/notebook/notebook.ts"
import { badArgument, callDiagnostic, type Diagnostic } from "../model/diagnostic.ts"
import { withoutHints, withProperty } from "../model/json-schema.ts"
import { LIMITS } from "../model/limits.ts"
import { common, optional } from "../resolvers/fields.ts"
import { clip, counted, sliceWhole, takeFitting } from "../text/display/clip.ts"
import { clipLine, MAX_LINE_CHARS } from "../text/display/listing.ts"
import { readLineRange } from "../workspace/line-range.ts"
import { fileArguments, locateFile } from "./one-file.ts"
import { readCells } from "./read-cells.ts"
import { type FileRead, headerOf } from "./read-reply.ts"
import { concluded, countArgument, defineTool, succeeded } from "./tool.ts"

const loadSymbols = Effect.promise(() => import("./read-symbols.ts"))

const LINES_WITHOUT_RANGE = 2000
/** Room for a file's header in the reply. */
const HEADER_CHARS = 160
/** Room for the mark of a clipped line, which can be longer than what it replaces. */
const MARK_CHARS = 50

const part = {
  outline: optional(Schema.Boolean, "List signatures and their lines."),
  symbol: optional(Schema.String, 'Only this: "Cart.total", a heading, a cell.'),
  line: optional(Schema.Int, "Picks among symbols of one name."),
  start_line: optional(Schema.Int, "From 1; negative counts from the end."),
  end_line: optional(Schema.Int, "Inclusive.")
}
const Wanted = Schema.Struct({ file: Schema.NonEmptyString, ...part })

export interface FileUnread {
  readonly file: string
  readonly error: string
  readonly diagnostics: ReadonlyArray<Diagnostic>
}

/** One file's keys, or `files` if that is what was sent. */
export type ReadData = Partial<FileRead> & { readonly files?: ReadonlyArray<FileRead | FileUnread> }

const readOne = Effect.fnUntraced(function* (
  place: Parameters<typeof locateFile>[0],
  { start_line, end_line, outline, symbol, line: hint }: Partial<typeof Wanted.Type>,
  maxChars: number,
  encoding: string | undefined
) {
  const location = yield* locateFile(place)
  yield* (yield* OnRead)(location.absolute.slice(0, -location.path.length - 1), location.path)
  const selector = symbol ? { symbol, line: hint || start_line } : undefined
  const asked = { start: start_line || 1, end: end_line || Infinity }
  if ((outline || selector) && isNotebook(location.path))
    return yield* readCells(location, { ...asked, selector, maxChars, encoding })
  if (outline) return yield* (yield* loadSymbols).listSymbols(location, { ...asked, selector, maxChars, encoding })
  if (hint && !selector && !start_line) {
    return yield* badArgument("line only goes with symbol.", "Use start_line and end_line.")
  }
  const covered = selector && (yield* (yield* loadSymbols).symbolLines(location, selector, encoding))
  // Beside a symbol, start_line is where to go on in one that was too long for a reply.
  const range =
    covered && asked.start <= covered.end
      ? { ...covered, start: Math.max(covered.start, asked.start) }
      : (covered ?? asked)
  const maxLines = start_line || end_line || covered ? Infinity : LINES_WITHOUT_RANGE
  const { lines, end, total, checksum } = yield* readLineRange(location, { ...range, maxLines, maxChars, encoding })
  const alone = maxLines === Infinity && lines.length === 1 && lines[0]?.number === end
  // Programs read `content`, so there a line is clipped only if it could not fit whole.
  const all = lines.map((line) => `${line.number}|${alone || line.length <= maxChars ? line.text : clipLine(line)}`)
  const sizeOf = ({ length }: string): number => length + 1 + (length > MAX_LINE_CHARS ? MARK_CHARS : 0)
  const fitting = takeFitting(all, maxChars + 1, sizeOf)
  const cut = (all[0]?.length ?? 0) > maxChars
  const shown = fitting.length > 0 ? fitting : all.slice(0, 1).map((line) => sliceWhole(line, 0, maxChars))
  const listed = lines.slice(0, fitting.length)
  const clipped = alone ? [] : listed.filter(({ length }) => length > MAX_LINE_CHARS)
  const start = lines[0]?.number ?? 0
  const showing = { start, end: Math.max(0, start + shown.length - 1), count: shown.length }
  const read: FileRead = {
    file: location.path,
    content: shown.join("\n"),
    total_lines: total,
    truncated: cut || showing.end < end || clipped.some(({ length }) => length > maxChars),
    showing,
    checksum
  }
  const header = headerOf(read, total === 0 ? "is empty" : `L${start}-${showing.end} of ${total}`, [
    cut && `line ${start} is cut short`,
    isNotebook(location.path) && "outline gives its cells as plain source",
    clipped.length > 0 && "ask for a clipped line alone to see more",
    showing.end < end && `go on with start_line ${showing.end + 1}`
  ])
  const body = clipped.length > 0 ? listed.map((line) => `${line.number}|${clipLine(line)}`) : shown
  return { read, text: [header, ...body].join("\n") }
})

const input = Schema.Struct({
  ...fileArguments,
  ...part,
  files: optional(Schema.Array(Wanted), "In place of file."),
  max_chars: countArgument("Default 30000."),
  encoding: common.encoding
})

const namesPart = ({ start_line, end_line, outline, symbol }: typeof Wanted.Type): boolean =>
  Boolean(start_line || end_line || outline || symbol)

const readMany = Effect.fnUntraced(function* ({ path, files = [], max_chars, encoding, ...usual }: typeof input.Type) {
  const results: Array<FileRead | FileUnread> = []
  const texts: Array<string> = []
  let room = LIMITS.replyChars - HEADER_CHARS
  let budget = max_chars || Infinity
  let skipped = 0
  for (const wanted of files) {
    const maxChars = Math.min(budget, room - HEADER_CHARS - wanted.file.length)
    if (maxChars < (results.length === 0 ? 1 : 10)) {
      results.push({ file: wanted.file, error: "It was left out for lack of room.", diagnostics: [] })
      skipped++
      continue
    }
    const { read, text } = Result.getOrElse(
      yield* Effect.result(
        readOne({ path, file: wanted.file }, namesPart(wanted) ? wanted : usual, maxChars, encoding)
      ),
      (refusal) => ({
        read: { file: wanted.file, error: refusal.message, diagnostics: [callDiagnostic(refusal)] },
        text: clip(`✗ ${wanted.file} ${refusal.code}: ${refusal.message} ${refusal.hint}`, Math.min(600, room))
      })
    )
    results.push(read)
    texts.push(text)
    room -= text.length + 1
    budget -= "content" in read ? read.content.length : 0
  }
  const count = results.filter((result) => "content" in result).length
  const left = skipped > 0 ? `; no room for the last ${skipped}, so ask for them again` : ""
  const text = [
    `read_file ${count > 0 ? "✓" : "✗"} ${count} of ${counted(files.length, "file")}${left}`,
    ...texts
  ].join("\n")
  return concluded<ReadData>({ files: results }, text, count > 0 ? undefined : "No file could be read.")
})

export const readFile = defineTool({
  name: "read_file",
  title: "Read files",
  description:
    "Read one text file, or several with files. Lines come as 12|text; 12| is not in the file. The header gives the checksum that rewrite and range edits need, and where to go on. Of long code or Markdown, read the outline or one symbol. A notebook's outline is all its source, without outputs.",
  input,
  shown: (schema) => withProperty(schema, "files", (files) => ({ ...files, items: withoutHints(files.items ?? {}) })),
  readOnly: true,
  handle: Effect.fnUntraced(function* (args) {
    if (args.files?.length && args.file !== undefined) {
      return yield* badArgument("file and files exclude each other.", "Put every file in files.")
    }
    if (args.files?.length) return yield* readMany(args)
    const room = LIMITS.replyChars - HEADER_CHARS - Math.min(300, (args.file ?? args.path ?? "").length)
    const { read, text } = yield* readOne(args, args, Math.min(args.max_chars || room, room), args.encoding)
    return succeeded<ReadData>(read, `read_file ✓ ${text}`)
  })
})
