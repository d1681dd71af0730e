/** The files that hold a name. They are found by their text, since every server overlooks some files. */
import * as Effect from "effect/Effect"
import type { Leftover, Refusal } from "../model/diagnostic.ts"
import { IO_CONCURRENCY } from "../model/limits.ts"
import type { ResolveServices } from "../plan/edits.ts"
import { BatchLimit } from "../plan/limits.ts"
import type { TextFile, Tree } from "../plan/tree.ts"
import { Lines } from "../text/lines.ts"
import { Finder, type TextPattern } from "../workspace/finder.ts"
import { Document } from "./document.ts"
import { occurrencesOf } from "./names.ts"
import { languageFinder } from "./server.ts"
import { readText } from "./typecheck/project-index.ts"

type Read<A> = Effect.Effect<A, Refusal, ResolveServices>

export interface Candidates {
  /** The files of the language. */
  readonly documents: ReadonlyMap<string, Document>
  /** Those of them that are not UTF-8, which a server would misread. */
  readonly recoded: ReadonlySet<string>
  /** Where a name stands in other languages, and in files that cannot be decoded. */
  readonly elsewhere: (name: string) => Array<Leftover>
  /** Any file, also one that a search leaves out. */
  readonly source: (file: string) => Read<TextFile>
}

/** `named` are files that count even if they are ignored. `encoding` is tried for files that are not UTF-8. */
export const findCandidates = Effect.fnUntraced(function* (
  tree: Tree,
  language: string,
  names: ReadonlyArray<string>,
  named: ReadonlyArray<string>,
  encoding: string | undefined
): Effect.fn.Return<Candidates, Refusal, ResolveServices> {
  const finder = yield* Finder
  const languageOf = yield* languageFinder
  const matchingAny = names.map((pattern) => ({ pattern, isRegex: false, word: false }))
  const files = new Set([...named, ...(yield* finder.files(tree.root, { include: [], matchingAny }))])

  const sources = new Map<string, TextFile>()
  const source = Effect.fnUntraced(function* (file: string) {
    const text =
      sources.get(file) ??
      (yield* Effect.catchIf(
        tree.text(file),
        ({ code }) => code === "ENCODING_MISMATCH" && encoding !== undefined,
        () => tree.text(file, { encoding })
      ))
    sources.set(file, text)
    return text
  })
  // Bytes of an unknown encoding are enough to find a name in.
  const undecoded = Effect.fnUntraced(function* (file: string) {
    const state = yield* tree.state(yield* tree.locate(file, { follow: true, write: false }))
    return state.kind === "file" ? new Lines(Buffer.from(state.bytes).toString()) : undefined
  })

  const documents = new Map<string, Document>()
  const recoded = new Set<string>()
  const others = new Map<string, Lines>()
  const read = Effect.fnUntraced(function* (file: string) {
    const text = yield* Effect.result(source(file))
    if (text._tag === "Success" && text.success.charset.name !== "utf-8") recoded.add(file)
    if (text._tag === "Success") return { lines: text.success.lines, isOwn: languageOf(file) === language, file }
    if (text.failure instanceof BatchLimit) return yield* text.failure
    yield* Effect.logDebug(`${file} is not shown to the language server: ${text.failure.message}`)
    const isText = text.failure.code === "ENCODING_MISMATCH" || languageOf(file) === language
    const lines = isText ? yield* Effect.orElseSucceed(undecoded(file), () => undefined) : undefined
    return { lines, isOwn: false, file }
  })
  for (const { file, lines, isOwn } of yield* Effect.forEach(files, read, { concurrency: IO_CONCURRENCY })) {
    if (lines === undefined) continue
    if (!isOwn) others.set(file, lines)
    else if (names.some((name) => occurrencesOf(name, lines.text, language).length > 0)) {
      documents.set(file, new Document(file, lines.text))
    }
  }

  const elsewhere = (name: string): Array<Leftover> =>
    [...others].flatMap(([file, lines]) =>
      occurrencesOf(name, lines.text, languageOf(file)).map((offset) => ({ file, line: lines.indexAt(offset) + 1 }))
    )
  return { documents, recoded, elsewhere, source }
})

export const asWords = (names: Iterable<string>): Array<TextPattern> =>
  [...new Set(names)].map((pattern) => ({ pattern, isRegex: false, word: true }))

/** More files of the language, which are only to be read. Those that are `known` are left out. */
export const filesMatching = Effect.fnUntraced(function* (
  { tree, language }: { readonly tree: Tree; readonly language: string },
  matchingAny: ReadonlyArray<TextPattern>,
  known: ReadonlySet<string>
): Effect.fn.Return<Array<Document>, Refusal, ResolveServices> {
  if (matchingAny.length === 0) return []
  const languageOf = yield* languageFinder
  const files = yield* (yield* Finder).files(tree.root, { include: [], matchingAny })
  return yield* Effect.forEach(
    files.filter((file) => languageOf(file) === language && !known.has(file)),
    (file) => Effect.map(readText(tree.root, file), (text) => new Document(file, text)),
    { concurrency: IO_CONCURRENCY }
  )
})
