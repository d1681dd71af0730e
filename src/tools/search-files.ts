import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { IO_CONCURRENCY, LIMITS } from "../model/limits.ts"
import { clip, counted } from "../text/display/clip.ts"
import { withoutBom } from "../text/encoding/codec.ts"
import { LineCollector } from "../text/display/line-collector.ts"
import { Finder, type Hit } from "../workspace/finder.ts"
import { type Locate, makeLocate } from "../workspace/locate.ts"
import { resolveRoot } from "../workspace/roots.ts"
import { scanText } from "../workspace/scan.ts"
import { countArgument, defineTool, flagArgument, noIgnoreArgument, pathArgument, succeeded } from "./tool.ts"

const LINE_CHARS = 240
const MAX_CONTEXT = 50
/** No reply has room for more lines than this. */
const MAX_LIMIT = 5000

export interface SearchMatch {
  readonly file: string
  readonly line: number
  readonly content: string
}

export interface SearchData {
  readonly matches: ReadonlyArray<SearchMatch>
  readonly count: number
  /** The occurrences in all files. */
  readonly total: number
  readonly truncated: boolean
}

/** Each hit of one file, with the text that shows it: the file's name once, then its line and any context. */
const show = Effect.fnUntraced(function* (hits: Arr.NonEmptyReadonlyArray<Hit>, context: number, locate: Locate) {
  const [{ file }, last] = [hits[0], Arr.lastNonEmpty(hits).line + context]
  const offsets = new Map(hits.map(({ line, offset }) => [line, offset]))
  const around = new Set(hits.flatMap(({ line }) => Arr.range(line - context, line + context)))
  const collector = new LineCollector((number) =>
    around.has(number) ? (offsets.get(number) ?? 0) + 2 * LINE_CHARS : 0
  )
  let first = true
  const onText = (text: string): boolean => {
    collector.add(first ? withoutBom(text) : text)
    first = false
    return collector.count < last
  }
  // A file that went away since it matched is shown without its text.
  yield* Effect.ignore(
    Effect.flatMap(locate(file, { follow: true, write: false }), (at) => scanText(at, { lenient: true, onText }))
  )
  const texts = new Map(
    collector.finish().kept.map(({ number, text }) => {
      const focus =
        text.length > LINE_CHARS ? Buffer.from(text).toString("utf8", 0, offsets.get(number) ?? 0).length : 0
      return [number, clip(text, LINE_CHARS, focus)]
    })
  )
  let shownTo = 0
  return hits.map(({ line }, which) => {
    const [from, to] = [
      Math.max(shownTo + 1, line - context),
      Math.min(line + context, (hits[which + 1]?.line ?? Infinity) - 1)
    ]
    const rows = Arr.range(from, (shownTo = to)).flatMap((number) =>
      texts.has(number) ? `${number}${number === line ? "|" : "-"}${texts.get(number)}` : []
    )
    return {
      match: { file, line, content: texts.get(line) ?? "" },
      text: [...(which === 0 ? [file] : []), ...rows].join("\n")
    }
  })
})

export const searchFiles = defineTool({
  name: "search_files",
  title: "Search files",
  description:
    "Find literal text, or a regex, in the files that .gitignore leaves. Gives each matching line as 12|text under its file, context as 11-text, and the total of all occurrences: the expected_count for a substitute with the same text, include and word.",
  input: Schema.Struct({
    path: pathArgument,
    pattern: Schema.NonEmptyString,
    is_regex: flagArgument("ripgrep's syntax: no lookaround or backreferences."),
    include: Schema.optionalKey(
      Schema.Array(Schema.String).annotate({
        description: 'Globs, by name or path: "*.ts", "src/**/*.py", "!*.test.ts".'
      })
    ),
    word: flagArgument("Whole words only."),
    ignore_case: Schema.optionalKey(Schema.Boolean),
    context: countArgument("Lines to show around each match."),
    limit: countArgument("Matching lines. Default 50."),
    offset: countArgument("Matching lines to skip."),
    no_ignore: noIgnoreArgument
  }),
  readOnly: true,
  handle: Effect.fnUntraced(function* (args) {
    const { pattern, include = [], word = false, offset = 0, context = 0 } = args
    const [root, end] = [yield* resolveRoot(args.path), offset + Math.min(args.limit || 50, MAX_LIMIT)]
    const finder = yield* Finder
    const { hits, total, files } = yield* finder.search(root, {
      pattern,
      include,
      word,
      isRegex: args.is_regex ?? false,
      ignoreCase: args.ignore_case ?? false,
      noIgnore: args.no_ignore ?? false,
      lines: end + 1
    })
    const [page, locate] = [hits.slice(offset, end), yield* makeLocate(root)]
    const byFile = Arr.isArrayNonEmpty(page) ? Arr.groupWith(page, (a, b) => a.file === b.file) : []
    const shown = yield* Effect.forEach(byFile, (group) => show(group, Math.min(context, MAX_CONTEXT), locate), {
      concurrency: IO_CONCURRENCY
    })
    let room = LIMITS.replyChars - 200
    const fitting = shown.flat().filter(({ text }) => (room -= text.length + 1) >= 0)
    const count = fitting.length
    const truncated = hits.length > offset + count
    const missed =
      total === 0 && include.length > 0 && !args.no_ignore && (yield* finder.files(root, { include })).length === 0
    const status = [
      `search_files ✓ ${counted(total, "match", "matches")} in ${counted(files, "file")}`,
      ...(missed ? ["include selects no file that is not ignored; each glob is its own item, from the root"] : []),
      ...(truncated ? [`${counted(count, "line")} shown, go on with offset ${offset + count}`] : [])
    ].join(" · ")
    const data: SearchData = { matches: fitting.map(({ match }) => match), count, total, truncated }
    return succeeded(data, [status, ...fitting.map(({ text }) => text)].join("\n"))
  })
})
