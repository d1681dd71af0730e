/**
 * Ripgrep does not count an empty match at the end of a last line that has no line ending, unless it is that line's only
 * match. `substitute` replaces it, so a search has to add it to the total.
 */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import type { Refusal } from "../model/diagnostic.ts"
import type { FileCount, SearchQuery } from "../workspace/finder.ts"
import type { Host } from "../workspace/host.ts"
import { makeLocate } from "../workspace/locate.ts"
import { scanText } from "../workspace/scan.ts"
import { matchTexts } from "./ripgrep-match.ts"
import { expressionOf, ripgrep } from "./ripgrep.ts"

/** Such a pattern may match at every character, so only this much of a long line is matched again. */
const TAIL_CHARS = 1000

/** An empty match depends only on the kind of character before it, so one line of each kind settles the question. */
const canEndLineEmpty = (source: string): Effect.Effect<boolean, Refusal> =>
  Effect.map(ripgrep(".", [`--regexp=^.(?:${source})$`, "-"], "a\né\n-\n"), ({ code }) => code === 0)

/** The end of a file's last line, or "" if that has a line ending. */
const unendedLine = Effect.fnUntraced(function* (root: string, file: string) {
  const location = yield* (yield* makeLocate(root))(`./${file}`, { follow: true, write: false })
  let tail = ""
  yield* scanText(location, { lenient: true, onText: (text) => void (tail = (tail + text).slice(-TAIL_CHARS)) })
  return tail.slice(tail.lastIndexOf("\n") + 1)
})

/** Those of `counts` that are too low by one. */
export const undercountedFiles = Effect.fnUntraced(function* (
  root: string,
  query: SearchQuery,
  counts: ReadonlyArray<FileCount>
): Effect.fn.Return<ReadonlySet<string>, Refusal, FileSystem | Path | Host> {
  const { source, spansLines } = expressionOf(query)
  // With a pattern that spans lines, `substitute` passes over that match too.
  if (!query.isRegex || spansLines || counts.length === 0 || !(yield* canEndLineEmpty(source))) return new Set()
  const lines = yield* Effect.forEach(counts, ({ file }) => unendedLine(root, file))
  const found = yield* matchTexts(lines, query, { groups: [], flags: query.ignoreCase ? ["--ignore-case"] : [] })
  const isLow = (index: number): boolean => {
    const matches = found[index] ?? []
    return matches.length > 1 && matches.at(-1)?.start === lines[index]?.length
  }
  return new Set(counts.flatMap(({ file }, index) => (isLow(index) ? file : [])))
})
