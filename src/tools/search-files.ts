import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import * as Schema from "effect/Schema"
import { PARTIAL_PROJECT } from "../code/edge.ts"
import { badArgument, callDiagnostic, type Diagnostic } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { LIMITS } from "../model/limits.ts"
import { optional } from "../resolvers/fields.ts"
import { clip, counted, joined, someOf } from "../text/display/clip.ts"
import {
  type FileCount,
  Finder,
  type Found,
  type SearchQuery,
  type SkippedFile,
  skipWarning
} from "../workspace/finder.ts"
import { sparseCheckoutWarning } from "../workspace/git.ts"
import { escapeGlob } from "../workspace/glob.ts"
import { makeVisibleLocate } from "../workspace/hidden.ts"
import { Host } from "../workspace/host.ts"
import { resolveFile, resolveRoot } from "../workspace/roots.ts"
import { type SearchMatch, showHits } from "./search-lines.ts"
import { searchText } from "./search-notebooks.ts"
import { searchPattern } from "./search-pattern.ts"
import { searchDefinedIn, unknownLines } from "./search-uses.ts"
import { countArgument, defineTool, flagArgument, noIgnoreArgument, succeeded } from "./tool.ts"
import { makeUsableName } from "./usable-names.ts"

const MAX_CONTEXT = 50
/** No reply has room for more lines than this. */
const MAX_LIMIT = 5000

export type { SearchMatch }

export interface SearchData {
  readonly matches: ReadonlyArray<SearchMatch>
  /** With `files_only`, in place of the matches. */
  readonly files?: ReadonlyArray<FileCount>
  /** How many matches or files this page holds. */
  readonly count: number
  /** The occurrences in all files. */
  readonly total: number
  readonly truncated: boolean
  /** A warning for each file that was left out, if any was. */
  readonly diagnostics?: ReadonlyArray<Diagnostic>
}

/** The folder that `path` names, or the file that it names and the host's root around that. */
const resolveScope = Effect.fnUntraced(function* (path: string | undefined) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const { roots } = yield* Host
  const info = fs.stat(paths.resolve(roots[0] ?? ".", path ?? "."))
  const isFile = yield* Effect.match(info, { onSuccess: ({ type }) => type === "File", onFailure: () => false })
  if (!isFile) return { root: yield* resolveRoot(path), file: undefined }
  const { root, file } = yield* resolveFile({ path })
  const locate = yield* makeVisibleLocate(root)
  return { root, file: (yield* locate(file, { follow: true, write: false })).path }
})

const skippedLines = (skipped: ReadonlyArray<SkippedFile>, usableName: (file: string) => string): Array<string> =>
  [...groupBy(skipped, ({ reason }) => reason)].map(([reason, files]) => {
    const names = files.map(({ file }) => clip(usableName(file), 300))
    return `FILE_SKIPPED ${someOf(names)}: ${skipWarning(reason).message}`
  })

export const searchFiles = defineTool({
  name: "search_files",
  title: "Search files",
  description:
    "Find text, a regex, a code pattern or a symbol's uses in the files that git tracks or .gitignore leaves. Gives each matching line as 12|text under its file, and the total of occurrences: the expected_count for a substitute with the same text, include and word.",
  input: Schema.Struct({
    path: optional(Schema.NonEmptyString, "A folder or one file. Default: the root."),
    pattern: Schema.NonEmptyString,
    is_regex: flagArgument("ripgrep's syntax: no lookaround or backreferences."),
    is_pattern: flagArgument("Code by its shape: f($A, $$$REST). $A is one node, $$$A several."),
    defined_in: optional(Schema.NonEmptyString, "A file: pattern is a symbol in it, and only its true uses match."),
    include: optional(Schema.Array(Schema.String), 'Globs, by name or path: "*.ts", "src/**", "/top.json", "!*.md".'),
    word: flagArgument("Whole words only."),
    ignore_case: Schema.optionalKey(Schema.Boolean),
    files_only: flagArgument("Only names and counts."),
    context: countArgument("Lines around each match."),
    limit: countArgument("Matching lines, or files. Default 50."),
    offset: countArgument("To skip."),
    no_ignore: noIgnoreArgument
  }),
  readOnly: true,
  handle: Effect.fnUntraced(function* (args) {
    const { pattern, include = [], word = false, offset = 0, context = 0, files_only: filesOnly = false } = args
    const { root, file } = yield* resolveScope(args.path)
    const end = offset + Math.min(args.limit || 50, MAX_LIMIT)
    const finder = yield* Finder
    const query: SearchQuery = {
      pattern,
      word,
      isRegex: args.is_regex ?? false,
      ignoreCase: args.ignore_case ?? false,
      lines: filesOnly ? 0 : end + 1,
      ...(file === undefined
        ? { include, noIgnore: args.no_ignore ?? false }
        : { include: [`/${escapeGlob(file)}`], noIgnore: true, file })
    }
    if (args.is_pattern && args.defined_in !== undefined) {
      return yield* badArgument("is_pattern and defined_in exclude each other.", "Send one of them.")
    }
    const uses =
      args.defined_in === undefined
        ? undefined
        : yield* searchDefinedIn(root, file, { ...args, defined_in: args.defined_in })
    const found: Found & { readonly notes?: ReadonlyArray<string> } =
      uses ?? (args.is_pattern ? yield* searchPattern(root, query) : yield* searchText(root, query))
    const { hits, total, files, counts, skipped, notes = [] } = found

    const usableName = yield* makeUsableName(root, args.path)
    const sparse = (uses || file === undefined) && (yield* sparseCheckoutWarning(root, uses ? "repository" : "root"))
    const warnings = [
      ...skippedLines(skipped, usableName),
      ...unknownLines(uses, usableName),
      ...(uses?.isPartial ? [`! ${PARTIAL_PROJECT}`] : []),
      ...(sparse ? [`! ${sparse}`] : []),
      ...notes
    ]
    let room = LIMITS.replyChars - 200 - warnings.join("\n").length
    const fits = ({ text }: { readonly text: string }): boolean => (room -= text.length + 1) >= 0
    const shownFiles = (filesOnly ? counts.slice(offset, end) : [])
      .map((one) => ({ one, text: `${usableName(one.file)} ${one.count}` }))
      .filter(fits)
    const page = hits.slice(offset, end)
    const shownHits = (yield* showHits(root, page, Math.min(context, MAX_CONTEXT), usableName)).filter(fits)
    const shown = filesOnly ? shownFiles : shownHits
    const count = shown.length
    const truncated = (filesOnly ? files : hits.length) > offset + count

    const mayHaveMissed = total === 0 && include.length > 0 && !args.no_ignore && file === undefined
    const selectsNothing = mayHaveMissed && (yield* finder.files(root, { include })).length === 0
    const status = joined(
      [
        `search_files ✓ ${counted(total, "match", "matches")} in ${counted(files, "file")}`,
        selectsNothing && "include selects no file that is not ignored; each glob is its own item, from path",
        truncated && `${counted(count, filesOnly ? "file" : "line")} shown, go on with offset ${offset + count}`
      ],
      " · "
    )
    const diagnostics = skipped.map((one): Diagnostic => ({
      ...callDiagnostic(skipWarning(one.reason)),
      file: one.file,
      severity: "warning"
    }))
    const data: SearchData = {
      matches: shownHits.map(({ match }) => match),
      ...(filesOnly && { files: shownFiles.map(({ one }) => one) }),
      count,
      total,
      truncated,
      ...(diagnostics.length > 0 && { diagnostics })
    }
    return succeeded(data, [status, ...warnings, ...shown.map(({ text }) => text)].join("\n"))
  })
})
