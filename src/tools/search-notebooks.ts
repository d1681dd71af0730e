/** The text search of `search_files`. In a notebook it counts what `substitute` would change: the cells' source. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { isNotebook } from "../data/notebook/notebook.ts"
import { mayBeEscaped, NOTEBOOK_RULE, passagesOf } from "../data/notebook/passages.ts"
import { forEachFile } from "../model/concurrency.ts"
import { sumOf } from "../model/group.ts"
import { byPath } from "../model/plan.ts"
import { clip, someOf } from "../text/display/clip.ts"
import { decodeText } from "../text/encoding/codec.ts"
import { Lines } from "../text/lines.ts"
import { escapeLiteral } from "../text/regex.ts"
import { Finder, foundOf, hitsAt, type SearchQuery, type TextPattern } from "../workspace/finder.ts"
import { type Locate, makeLocate } from "../workspace/locate.ts"
import { readBytes } from "../workspace/read.ts"

const withCase = ({ pattern, isRegex, word, ignoreCase }: SearchQuery): TextPattern =>
  ignoreCase
    ? { pattern: `(?i)${isRegex ? pattern : escapeLiteral(pattern, String.raw`\r`)}`, isRegex: true, word }
    : { pattern, isRegex, word }

/** Nothing for a file whose cells cannot be read, which stays plain text. */
const readNotebook = Effect.fnUntraced(function* (file: string, locate: Locate) {
  const read = yield* Effect.result(Effect.flatMap(locate(`./${file}`, { follow: true, write: false }), readBytes))
  const decoded = Result.isSuccess(read) ? Result.getOrUndefined(decodeText(read.success)) : undefined
  const lines = new Lines(decoded?.text ?? "")
  const passages = Result.getOrUndefined(passagesOf(file, lines))
  return passages ? [{ file, lines, passages }] : []
})

export const searchText = Effect.fnUntraced(function* (root: string, query: SearchQuery) {
  const finder = yield* Finder
  const names = new Set<string>()
  const onNotebook = mayBeEscaped(query) ? (file: string): void => void names.add(file) : undefined
  const inJson = yield* finder.search(root, { ...query, onNotebook })
  for (const { file } of inJson.counts) if (isNotebook(file)) names.add(file)
  if (names.size === 0) return inJson

  const locate = yield* makeLocate(root)
  const notebooks = (yield* forEachFile([...names], (file) => readNotebook(file, locate))).flat()
  const cells = notebooks.flatMap(({ passages }) => passages)
  const matches = yield* finder.match(
    cells.map(({ lines }) => lines.text),
    withCase(query),
    []
  )
  const startsOf = new Map(
    cells.map((cell, at) => [cell, (matches[at] ?? []).map(({ start }) => cell.offsetInFile(start))])
  )
  const inCells = new Map(
    notebooks.map(({ file, lines, passages }) => {
      const starts = passages.flatMap((cell) => startsOf.get(cell) ?? [])
      return [file, { file, count: starts.length, hits: hitsAt(file, lines, starts, query.lines) }]
    })
  )

  const isPlain = ({ file }: { readonly file: string }): boolean => !inCells.has(file)
  const replaced = inJson.counts.filter((one) => !isPlain(one))
  // Lines of JSON may have taken the room of other files' lines.
  const { hits } =
    inJson.hits.length >= query.lines && !inJson.hits.every(isPlain)
      ? yield* finder.search(root, { ...query, lines: query.lines + sumOf(replaced, ({ count }) => count) })
      : inJson
  const matching = [...inCells.values()].filter(({ count }) => count > 0)
  const found = foundOf(
    [...hits.filter(isPlain), ...matching.flatMap((one) => one.hits)]
      .sort((a, b) => byPath(a.file, b.file))
      .slice(0, query.lines),
    [...inJson.counts.filter(isPlain), ...matching.map(({ file, count }) => ({ file, count }))].sort((a, b) =>
      byPath(a.file, b.file)
    ),
    inJson.skipped
  )
  const left = replaced.flatMap(({ file, count }) => (count > (inCells.get(file)?.count ?? 0) ? clip(file, 200) : []))
  return { ...found, notes: left.length > 0 ? [`${NOTEBOOK_RULE} The JSON has more matches in ${someOf(left)}.`] : [] }
})
