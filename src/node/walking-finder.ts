/** `Finder` over any `FileSystem`, for workspaces that ripgrep cannot see. Regular expressions are JavaScript's. */
import { createContext, Script } from "node:vm"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Layer from "effect/Layer"
import { Path } from "effect/Path"
import * as Result from "effect/Result"
import type { Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { decodeText } from "../text/encoding/codec.ts"
import { Lines } from "../text/lines.ts"
import { WORD_CHARACTER } from "../text/word.ts"
import {
  badPattern,
  Finder,
  type Found,
  type Hit,
  literalPattern,
  type SearchQuery,
  searchTimeout
} from "../workspace/finder.ts"
import { includeTest } from "../workspace/include.ts"
import { walk } from "../workspace/walk.ts"

const files = Effect.fnUntraced(function* (root: string, include: ReadonlyArray<string>, noIgnore: boolean) {
  const [walked, included] = [yield* walk(root, { maxDepth: Infinity, noIgnore }), yield* includeTest(root, include)]
  return walked.flatMap(({ path, type }) => (type === "File" && included(path) ? path : []))
})

const compile = ({ pattern, isRegex, word, ignoreCase }: SearchQuery): RegExp => {
  const { source } = new RegExp(isRegex ? pattern : literalPattern(pattern), "u")
  return new RegExp(
    word ? `(?<!${WORD_CHARACTER})(?:${source})(?!${WORD_CHARACTER})` : source,
    ignoreCase ? "gimu" : "gmu"
  )
}

/** The offset of each match. A pattern with no newline in it is matched line by line. */
function* matchesIn(lines: Lines, regex: RegExp): Iterable<number> {
  if (regex.source.includes("\\n")) {
    for (const { index } of lines.text.matchAll(regex)) yield index
    return
  }
  for (let at = 0; at < lines.count; at++)
    for (const { index } of lines.at(at).matchAll(regex)) yield lines.start(at) + index
}

const textOf = (bytes: Uint8Array): string =>
  Result.match(decodeText(bytes), {
    onSuccess: ({ text }) => text,
    onFailure: ({ code }) => (code === "BINARY_FILE" ? "" : new TextDecoder().decode(bytes))
  })

const search = Effect.fnUntraced(function* (
  root: string,
  query: SearchQuery
): Effect.fn.Return<Found, Refusal, FileSystem | Path> {
  const [fs, paths] = [yield* FileSystem, yield* Path]
  const regex = yield* Effect.try({ try: () => compile(query), catch: (error) => badPattern(String(error)) })
  const found = { hits: new Array<Hit>(), total: 0, files: 0 }
  // A backtracking pattern never yields, and only a script's own time limit can stop it.
  const [sandbox, call, deadline] = [createContext({}), new Script("work()"), performance.now() + LIMITS.searchMs]
  for (const file of yield* files(root, query.include, query.noIgnore)) {
    const lines = new Lines(
      textOf(yield* Effect.orElseSucceed(fs.readFile(paths.join(root, file)), () => new Uint8Array()))
    )
    const before = found.total
    sandbox["work"] = (): void => {
      for (const offset of matchesIn(lines, regex)) {
        const [index, last] = [lines.indexAt(offset), found.hits.at(-1)]
        found.total++
        if (found.hits.length >= query.lines || (last?.file === file && last.line === index + 1)) continue
        found.hits.push({
          file,
          line: index + 1,
          offset: Buffer.byteLength(lines.text.slice(lines.start(index), offset))
        })
      }
    }
    const timeout = Math.max(1, Math.ceil(deadline - performance.now()))
    yield* Effect.try({ try: () => void call.runInContext(sandbox, { timeout }), catch: searchTimeout })
    if (found.total > before) found.files++
  }
  return found
})

export const layerWalkingFinder: Layer.Layer<Finder, never, FileSystem | Path> = Layer.effect(
  Finder,
  Effect.gen(function* () {
    const provided = Effect.provideContext(
      Context.make(FileSystem, yield* FileSystem).pipe(Context.add(Path, yield* Path))
    )
    return {
      files: (root, { include }) => provided(files(root, include, false)),
      search: (root, query) => provided(search(root, query))
    }
  })
)
