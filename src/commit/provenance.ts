/** What a journal records so that an undo can recognise files of which it holds no bytes. */
import { isomorphicDecode } from "@exodus/bytes/encoding.js"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { forEachFile } from "../model/concurrency.ts"
import { MIB } from "../model/limits.ts"
import type { Rename, TreeChange } from "../model/plan.ts"
import { filesBelow } from "../workspace/files-below.ts"
import { otherNamesOfDeleted } from "./hard-links.ts"
import type { NewLabel } from "./journal.ts"

const SAMPLED_FILES = 8
const SAMPLED_WORDS = 12
const SAMPLED_BYTES = 8192
const WORD_CHARS = 32

/** Bytes are taken as they are, so that any encoding will do. */
export const wordsOf = (bytes: Uint8Array): Set<string> =>
  new Set(Array.from(isomorphicDecode(bytes).matchAll(/\S+/g), ([word]) => word.slice(0, WORD_CHARS)))

/** At most `count` items, evenly spread. */
const spread = <A>(items: ReadonlyArray<A>, count: number): Array<A> =>
  items.filter((_, at) => at % Math.ceil(items.length / count) === 0)

/** Some of the files at or below `start`. */
export const someFilesAt = (root: string, start: string) =>
  Effect.map(filesBelow(root, start, 8 * SAMPLED_FILES), (all) =>
    spread(
      all.filter(({ info }) => info.type === "File"),
      SAMPLED_FILES
    )
  )

/** A larger file is not worth reading for a sample. */
export const MAX_SAMPLED_SIZE = MIB

const samplesOf = Effect.fnUntraced(
  function* (root: string, { from }: Rename) {
    const fs = yield* FileSystem
    const paths = yield* Path
    return yield* Effect.forEach(
      yield* someFilesAt(root, from),
      Effect.fnUntraced(function* ({ path, info }) {
        const bytes = info.size > MAX_SAMPLED_SIZE ? new Uint8Array() : yield* fs.readFile(paths.join(root, path))
        const words = spread([...wordsOf(bytes.subarray(0, SAMPLED_BYTES))], SAMPLED_WORDS)
        return { below: path.slice(from.length), words }
      })
    )
  },
  // What cannot be read can still be moved.
  Effect.orElseSucceed(() => [])
)

/** Reads the tree as it is before `tree` is written. */
export const provenanceOf = Effect.fnUntraced(function* (
  tree: TreeChange
): Effect.fn.Return<Pick<NewLabel, "samples" | "otherNames">, never, FileSystem | Path> {
  const samples = yield* forEachFile(tree.renames, (rename) => samplesOf(tree.root, rename))
  const otherNames = yield* otherNamesOfDeleted(tree)
  return { ...(samples.length > 0 && { samples }), ...(otherNames.length > 0 && { otherNames }) }
})
