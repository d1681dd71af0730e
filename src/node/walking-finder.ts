/** `Finder` over any `FileSystem`, for workspaces that ripgrep cannot see. For a regular expression it is sent their texts. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Layer from "effect/Layer"
import { Path } from "effect/Path"
import * as Result from "effect/Result"
import { isNotebook } from "../data/notebook/notebook.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { decodeText } from "../text/encoding/codec.ts"
import { holdsAny, looseText, otherSpellings } from "../text/encoding/spellings.ts"
import { Lines } from "../text/lines.ts"
import { escapeLiteral } from "../text/regex.ts"
import { OUTSIDE_WORD } from "../text/word.ts"
import {
  type FileCount,
  Finder,
  type Found,
  foundOf,
  type Hit,
  hitsAt,
  type SearchQuery,
  type SkippedFile
} from "../workspace/finder.ts"
import type { Host } from "../workspace/host.ts"
import { compileInclude } from "../workspace/include.ts"
import { walk } from "../workspace/walk.ts"
import { matchForEdit, matchTexts } from "./ripgrep-match.ts"

const files = Effect.fnUntraced(function* (root: string, include: ReadonlyArray<string>, noIgnore: boolean) {
  const selection = yield* walk(root, { include: yield* compileInclude(root, include), noIgnore })
  return selection.files()
})

/** The offset of each match, in each text. */
const findStarts = Effect.fnUntraced(function* (texts: ReadonlyArray<string>, query: SearchQuery) {
  const { pattern, isRegex, word, ignoreCase } = query
  if (isRegex) {
    // This finder has always taken lookaround and backreferences, for which ripgrep turns to PCRE2.
    const flags = ["--engine=auto", ...(ignoreCase ? ["--ignore-case"] : [])]
    const found = yield* matchTexts(texts, query, { groups: [], flags })
    return found.map((matches) => matches.map(({ start }) => start))
  }
  const boundary = word ? OUTSIDE_WORD : ""
  const literal = new RegExp(
    boundary + escapeLiteral(pattern, String.raw`\r(?!\n)`) + boundary,
    ignoreCase ? "giu" : "gu"
  )
  return texts.map((text) => Array.from(text.matchAll(literal), ({ index }) => index))
})

const search = Effect.fnUntraced(function* (
  root: string,
  query: SearchQuery
): Effect.fn.Return<Found, Refusal, FileSystem | Path | Host> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const selected = query.file === undefined ? yield* files(root, query.include, query.noIgnore) : [query.file]
  for (const file of selected.filter(isNotebook)) query.onNotebook?.(file)
  const read = yield* Effect.forEach(selected, (file) =>
    Effect.match(fs.readFile(paths.join(root, file)), {
      onSuccess: (bytes) => ({ file, bytes, decoded: decodeText(bytes) }),
      onFailure: () => ({ file, bytes: undefined, decoded: decodeText(new Uint8Array()) })
    })
  )
  const texts = read.map(({ bytes, decoded }) => (Result.isSuccess(decoded) ? decoded.success.text : looseText(bytes)))
  const starts = yield* findStarts(texts, query)
  const spellings = (inBinary: boolean) => (query.isRegex ? [] : otherSpellings(query.pattern, inBinary))

  const hits: Array<Hit> = []
  const counts: Array<FileCount> = []
  const skipped: Array<SkippedFile> = []
  for (const [index, { file, bytes, decoded }] of read.entries()) {
    const found = starts[index] ?? []
    if (bytes === undefined) skipped.push({ file, reason: "unreadable" })
    else if (Result.isFailure(decoded) && decoded.failure.code === "BINARY_FILE") {
      if (found.length > 0 || holdsAny(bytes, spellings(true))) skipped.push({ file, reason: "binary" })
    } else if (found.length === 0) {
      if (Result.isFailure(decoded) && holdsAny(bytes, spellings(false))) skipped.push({ file, reason: "encoding" })
    } else if (file.includes("\\")) skipped.push({ file, reason: "name" })
    else {
      counts.push({ file, count: found.length })
      for (const hit of hitsAt(file, new Lines(texts[index] ?? ""), found, query.lines - hits.length)) hits.push(hit)
    }
  }
  return foundOf(hits, counts, skipped)
})

/** A `Finder` that works on any `FileSystem`. It needs ripgrep only for regular expressions. */
export const layerWalkingFinder: Layer.Layer<Finder, never, FileSystem | Path> = Layer.effect(
  Finder,
  Effect.gen(function* () {
    const provided = Effect.provideContext(
      Context.make(FileSystem, yield* FileSystem).pipe(Context.add(Path, yield* Path))
    )
    return {
      files: (root, { include }) => provided(files(root, include, false)),
      search: (root, query) => provided(search(root, query)),
      match: matchForEdit
    }
  })
)
