/** Turns a `substitute` over globs into one edit for each file that it matches in. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import * as Result from "effect/Result"
import type { FileChange, GlobChange } from "../model/change.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { IO_CONCURRENCY } from "../model/limits.ts"
import { decodeText } from "../text/encoding/codec.ts"
import { Lines, typedLines } from "../text/lines.ts"
import { findOccurrences } from "../text/substring.ts"
import { Finder } from "../workspace/finder.ts"
import type { Locate } from "../workspace/locate.ts"
import { readBytes } from "../workspace/read.ts"
import type { Findings } from "./findings.ts"
import { limitFiles } from "./limits.ts"

/** A file in the wrong encoding is kept if it seems to match, so that it is refused rather than passed over. */
const matches = (bytes: Uint8Array, { edit, encoding }: GlobChange): boolean => {
  const decoded = decodeText(bytes, encoding)
  if (Result.isFailure(decoded) && decoded.failure.code === "BINARY_FILE") return false
  const text = Result.isSuccess(decoded) ? decoded.success.text : new TextDecoder().decode(bytes)
  return findOccurrences(new Lines(text), [edit], 0).some(({ spans }) => spans.length > 0)
}

export const expandGlob = Effect.fnUntraced(function* (
  root: string,
  change: GlobChange,
  locate: Locate,
  findings: Findings
): Effect.fn.Return<Array<FileChange>, Refusal, Finder | FileSystem | Path> {
  const { origin, include, edit, encoding } = change
  const finder = yield* Finder
  const longestLine = typedLines(edit.old).reduce((a, b) => (b.length > a.length ? b : a), "")
  const containing = encoding === undefined && longestLine !== "" ? longestLine : undefined
  const files = yield* findings.attempt(
    { origin, file: include.join(", ") },
    finder.files(root, { include, containing })
  )

  let count = 0
  const select = Effect.fnUntraced(function* (file: string) {
    const read = Effect.flatMap(locate(file, { follow: true, write: false }), readBytes)
    const bytes = yield* findings.attempt({ origin, file }, read)
    if (bytes === undefined || !matches(bytes, change)) return []
    yield* limitFiles(++count)
    const selected: FileChange = { kind: "edit", origin, file, encoding, edits: [{ ...edit, origin }] }
    return [selected]
  })
  return (yield* Effect.forEach(files ?? [], select, { concurrency: IO_CONCURRENCY })).flat()
})
