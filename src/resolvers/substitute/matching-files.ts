/** The files that the globs of `substitute` operations select and that hold their text. All operations share one search. */
import { TextDecoder } from "@exodus/bytes/encoding.js"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { isNotebook } from "../../data/notebook/notebook.ts"
import { mayBeEscaped, searchedPassages } from "../../data/notebook/passages.ts"
import { forEachFile } from "../../model/concurrency.ts"
import type { Problem, Refusal } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { runSteps } from "../../model/steps.ts"
import { type Finding, finding, forEachSubject, type ResolveServices, type Subject } from "../../plan/edits.ts"
import type { Tree } from "../../plan/tree.ts"
import { counted } from "../../text/display/clip.ts"
import { decodeText } from "../../text/encoding/codec.ts"
import { holdsAny, isAscii, looseText, otherSpellings, sampleOf } from "../../text/encoding/spellings.ts"
import { Lines } from "../../text/lines.ts"
import { findOccurrences } from "../../text/substring.ts"
import { type FileQuery, Finder, skipWarning, type TextPattern } from "../../workspace/finder.ts"
import { makeInclude } from "../../workspace/include.ts"
import { literalPath } from "../../workspace/locate.ts"
import { readBytes } from "../../workspace/read.ts"
import { locateSelected } from "../selection.ts"

export interface GlobSearch extends Subject, TextPattern {
  readonly include: ReadonlyArray<string>
  readonly encoding: string | undefined
  /** Says which texts hold a match. Without it, the pattern is literal text. */
  readonly test: ((texts: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<boolean>, Refusal>) | undefined
}

export interface MatchingFile extends Subject {
  readonly kind: "file"
}

/** A selected file as a search sees it. If it cannot be decoded, `text` is what of it is UTF-8. */
interface Content {
  readonly file: string
  readonly text: string
  readonly problem: Problem | undefined
  /** Kept only where the text may not be what the file means. */
  readonly bytes: Uint8Array | undefined
}

/** Every file that one of `searches` may match in. Ripgrep reads UTF-8, so it cannot narrow a search in another encoding. */
const listFiles = Effect.fnUntraced(function* (
  root: string,
  searches: ReadonlyArray<GlobSearch>,
  encoding: string | undefined,
  listeners: Pick<FileQuery, "onUnlisted" | "onLargeBinary" | "onNotebook">
) {
  const finder = yield* Finder
  const wanted = searches.flatMap(({ include }) => {
    const globs = include.filter((glob) => !glob.startsWith("!"))
    return globs.length > 0 ? globs : ["*"]
  })
  const include = (searches.length === 1 ? searches[0]?.include : undefined) ?? [...new Set(wanted)]
  const all = finder.files(root, { include, ...listeners })
  if (encoding !== undefined) return yield* all
  // Regular expressions that are each within ripgrep's size limit may pass it together.
  return yield* Effect.catchIf(
    finder.files(root, { include, matchingAny: searches, ...listeners }),
    ({ code }) => code === "INVALID_ARGUMENT",
    () => all
  )
})

/** A notebook is read although it may hold no match, so whether it can be written is asked only once it does. */
const readContent = Effect.fnUntraced(function* (tree: Tree, file: string, encoding: string | undefined) {
  const location = isNotebook(file)
    ? tree.locate(literalPath(file), { follow: true, write: false })
    : locateSelected(tree, file)
  const bytes = yield* Effect.flatMap(location, readBytes)
  const decoded = decodeText(bytes, encoding)
  const content: Content = Result.isSuccess(decoded)
    ? { file, text: decoded.success.text, problem: undefined, bytes: encoding === undefined ? undefined : bytes }
    : { file, text: looseText(bytes), problem: decoded.failure, bytes }
  return content
})

/** A notebook is searched cell by cell. */
const textsOf = ({ file, text, problem }: Content): Array<string> =>
  isNotebook(file) && !problem ? searchedPassages(file, new Lines(text)).map(({ lines }) => lines.text) : [text]

/** A file that matches but cannot be decoded is kept, so that the operation is refused for it, as its count includes it. */
const resultFor = (
  search: GlobSearch,
  { file, problem, bytes }: Content,
  matches: boolean
): Array<MatchingFile | Finding> => {
  const subject = { origin: search.origin, file: literalPath(file) }
  const isBinary = problem?.code === "BINARY_FILE"
  if (matches && !isBinary) return [{ kind: "file", ...subject }]
  if (bytes === undefined) return []
  const { pattern, isRegex, encoding } = search
  const spellings = isRegex ? [] : otherSpellings(pattern, isBinary)
  const inUtf8 = isRegex || encoding === undefined || isAscii(pattern) ? [] : [Buffer.from(sampleOf(pattern))]
  // A file that decodes in the encoding named says what it means, unless it is really UTF-8.
  const holdsText = matches || holdsAny(bytes, problem ? [...spellings, ...inUtf8] : inUtf8)
  return holdsText ? [finding(subject, skipWarning(isBinary ? "binary" : "encoding"))] : []
}

const findInEncoding = Effect.fnUntraced(function* (
  searches: ReadonlyArray<GlobSearch>,
  encoding: string | undefined,
  tree: Tree
): Effect.fn.Return<Array<MatchingFile | Finding>, Refusal, ResolveServices> {
  const unlisted: Array<Finding> = []
  const onUnlisted = (file: string): void =>
    void unlisted.push(
      ...searches.slice(0, 1).map(({ origin }) => finding({ origin, file }, skipWarning("repository")))
    )
  const largeBinaries: Array<string> = []
  const onLargeBinary = (file: string): void => void largeBinaries.push(file)
  const notebooks: Array<string> = []
  const onNotebook = searches.some(mayBeEscaped) ? (file: string): void => void notebooks.push(file) : undefined
  const listeners = { onUnlisted, onLargeBinary, onNotebook }
  const listed = yield* Effect.result(listFiles(tree.root, searches, encoding, listeners))
  if (Result.isFailure(listed)) return searches.map((search) => finding(search, listed.failure))
  const holding = new Set(listed.success)
  const compile = yield* makeInclude(tree.root)
  const pending = searches.map((search) => ({
    search,
    sample: sampleOf(search.pattern),
    untested: new Array<Content & { readonly texts: ReadonlyArray<string> }>()
  }))
  // Operations with the same globs match a path against them only once.
  const scopes = yield* Effect.forEach(
    groupBy(pending, ({ search }) => JSON.stringify(search.include)).values(),
    (members) => Effect.map(compile(members[0]?.search.include ?? []), ({ selects }) => ({ members, selects }))
  )

  const selectingOf = (file: string) => scopes.flatMap(({ selects, members }) => (selects(file) ? members : []))
  const tooLarge = largeBinaries.flatMap((file) =>
    selectingOf(file).map(({ search }) => finding({ origin: search.origin, file }, skipWarning("large")))
  )

  const examine = Effect.fnUntraced(function* (file: string) {
    const selecting = selectingOf(file)
    if (selecting.length === 0) return []
    const read = yield* Effect.result(readContent(tree, file, encoding))
    if (Result.isFailure(read)) {
      const isSkipped = read.failure.code === "IO_ERROR" || !holding.has(file)
      const problem = isSkipped ? skipWarning("unreadable") : read.failure
      return selecting.map(({ search }) => finding({ origin: search.origin, file }, problem))
    }
    const texts = textsOf(read.success)
    for (const { search, untested } of selecting) if (search.test) untested.push({ ...read.success, texts })
    const literals = selecting.flatMap(({ search, sample }) =>
      !search.test && (read.success.bytes || texts.some((text) => text.includes(sample))) ? search : []
    )
    if (literals.length === 0) return []
    const needles = literals.map(({ pattern, word }) => ({ old: pattern, new: "", word }))
    const found = yield* Effect.forEach(texts, (text) => runSteps(findOccurrences(new Lines(text), needles, 0)))
    return literals.flatMap((search, index) =>
      resultFor(
        search,
        read.success,
        found.some((inText) => inText[index]?.spans.length)
      )
    )
  })
  const literalResults = yield* forEachFile([...new Set([...holding, ...notebooks])], examine)

  const testedResults = yield* forEachSubject(
    pending.map(({ search, untested }) => ({ origin: search.origin, file: search.file, search, untested })),
    Effect.fnUntraced(function* ({ search, untested }) {
      if (search.test === undefined) return []
      const tested = yield* search.test(untested.flatMap(({ texts }) => texts))
      let next = 0
      const found = untested.map(({ texts }) => tested.slice(next, (next += texts.length)).includes(true))
      const undecodable = untested.filter(
        ({ problem }, index) => !found[index] && problem?.code === "ENCODING_MISMATCH"
      )
      const legacy = new TextDecoder("windows-1252")
      const asLegacy = yield* search.test(undecodable.map(({ bytes }) => legacy.decode(bytes)))
      return [
        ...untested.flatMap((content, index) => resultFor(search, content, found[index] === true)),
        ...undecodable.flatMap(({ file }, index) =>
          asLegacy[index] ? finding({ origin: search.origin, file }, skipWarning("encoding")) : []
        )
      ]
    })
  )
  return [...unlisted, ...tooLarge, ...literalResults.flat(), ...testedResults]
})

const MAX_NAMED_SKIPS = 10

/** A short text is in many images by chance, so past the first few of an operation the skipped files are only counted. */
const withFewSkips = (skips: ReadonlyArray<Finding>): Array<Finding> =>
  skips.slice(0, MAX_NAMED_SKIPS).map((skip, index) => {
    const more = skips.length - MAX_NAMED_SKIPS
    if (index < MAX_NAMED_SKIPS - 1 || more <= 0) return skip
    const { code, severity, message, hint } = skip.problem
    return finding(skip, { code, severity, hint, message: `${message} ${counted(more, "more file")} left out too.` })
  })

export const findMatchingFiles = Effect.fnUntraced(function* (
  searches: ReadonlyArray<GlobSearch>,
  tree: Tree
): Effect.fn.Return<Array<MatchingFile | Finding>, Refusal, ResolveServices> {
  const byEncoding = groupBy(searches, ({ encoding }) => encoding)
  const results = (yield* Effect.forEach(byEncoding, ([encoding, own]) => findInEncoding(own, encoding, tree))).flat()
  const isSkip = (one: MatchingFile | Finding): one is Finding =>
    one.kind === "finding" && one.problem.code === "FILE_SKIPPED"
  const skips = groupBy(results.filter(isSkip), ({ origin }) => origin.op)
  return [...results.filter((one): boolean => !isSkip(one)), ...[...skips.values()].flatMap(withFewSkips)]
})
