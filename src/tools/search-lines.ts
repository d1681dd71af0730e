/** The lines that `search_files` shows for its hits. */
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { forEachFile } from "../model/concurrency.ts"
import { groupBy } from "../model/group.ts"
import { clip } from "../text/display/clip.ts"
import { LineCollector } from "../text/display/line-collector.ts"
import type { Hit } from "../workspace/finder.ts"
import { makeVisibleLocate } from "../workspace/hidden.ts"
import type { Locate } from "../workspace/locate.ts"
import { scanText } from "../workspace/scan.ts"

const LINE_CHARS = 240

export interface SearchMatch {
  readonly file: string
  readonly line: number
  readonly content: string
}

export interface ShownHit {
  readonly match: SearchMatch
  /** Its line and any context, after the file's name if it is the file's first hit. */
  readonly text: string
}

/** The lines of one file's hits and their context, by number. A long line is clipped around its first match. */
const readLines = Effect.fnUntraced(function* (hits: Arr.NonEmptyReadonlyArray<Hit>, context: number, locate: Locate) {
  const lastLine = Arr.lastNonEmpty(hits).line + context
  const offsets = new Map(hits.map(({ line, offset }) => [line, offset]))
  const wanted = new Set(hits.flatMap(({ line }) => Arr.range(line - context, line + context)))
  const collector = new LineCollector((number) =>
    wanted.has(number) ? (offsets.get(number) ?? 0) + 2 * LINE_CHARS : 0
  )
  const onText = (text: string): boolean => {
    collector.add(text)
    return collector.count < lastLine
  }
  // A file that is hidden, or went away since it matched, is shown without its text.
  yield* locate(`./${hits[0].file}`, { follow: true, write: false }).pipe(
    Effect.flatMap((location) => scanText(location, { lenient: true, onText })),
    Effect.ignore({ log: true })
  )
  return new Map(
    collector.finish().kept.map(({ number, text }) => {
      const focus =
        text.length > LINE_CHARS ? Buffer.from(text).toString("utf8", 0, offsets.get(number) ?? 0).length : 0
      return [number, clip(text, LINE_CHARS, focus)]
    })
  )
})

export const showHits = Effect.fnUntraced(function* (
  root: string,
  hits: ReadonlyArray<Hit>,
  context: number,
  usableName: (file: string) => string
) {
  const locate = yield* makeVisibleLocate(root)
  const showFile = Effect.fnUntraced(function* (own: Arr.NonEmptyReadonlyArray<Hit>) {
    const texts = yield* readLines(own, context, locate)
    let shownTo = 0
    return own.map(({ file, line }, index): ShownHit => {
      const from = Math.max(shownTo + 1, line - context)
      shownTo = Math.min(line + context, (own[index + 1]?.line ?? Infinity) - 1)
      const rows = Arr.range(from, shownTo).flatMap((number) =>
        texts.has(number) ? `${number}${number === line ? "|" : "-"}${texts.get(number)}` : []
      )
      const heading = index === 0 ? [usableName(file)] : []
      return { match: { file, line, content: texts.get(line) ?? "" }, text: [...heading, ...rows].join("\n") }
    })
  })
  return (yield* forEachFile([...groupBy(hits, ({ file }) => file).values()], showFile)).flat()
})
