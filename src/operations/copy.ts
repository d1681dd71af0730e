/** `copy`: a second file, link or directory, byte for byte. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import * as Schema from "effect/Schema"
import type { Refusal } from "../model/diagnostic.ts"
import { type FileEdit, forEachSubject, type Resolution } from "../plan/edits.ts"
import { inTotal, limitFiles } from "../plan/limits.ts"
import { destinationTaken } from "../plan/preconditions.ts"
import { namesDirectory, notAFileName, type Tree } from "../plan/tree.ts"
import { defineOperation, type Numbered } from "../resolvers/definition.ts"
import { wholeDirectory } from "../resolvers/directory.ts"
import { common, File } from "../resolvers/fields.ts"
import { literalPath } from "../workspace/locate.ts"
import { Destination } from "./move.ts"

const CopyOp = Schema.Struct({ op: Schema.Literal("copy"), file: File, to: Destination, ...common })

const resolveOne = Effect.fnUntraced(function* (
  { origin, file, to }: Numbered<typeof CopyOp.Type>,
  tree: Tree,
  limitCopies: typeof limitFiles
): Effect.fn.Return<Resolution, Refusal, FileSystem | Path> {
  const source = yield* tree.locate(file, { follow: false, write: false })
  if (!source.info) return yield* tree.missing(source)
  const isDirectory = source.info.type === "Directory"
  const misnamed = isDirectory ? undefined : [file, to].find(namesDirectory)
  if (misnamed !== undefined) return yield* notAFileName(misnamed)
  const target = yield* tree.locate(to, { follow: false, write: true })
  if (target.info) return yield* destinationTaken(target.path)
  const places = isDirectory ? yield* wholeDirectory(source, tree) : [source]
  yield* limitCopies(places.length)
  return yield* forEachSubject(
    places.map((place) => ({ origin, file: place.path, place })),
    ({ place }) =>
      Effect.map(tree.state(place), (state): Array<FileEdit> => {
        if (state.kind === "absent") return []
        // The copy belongs to whoever makes it, so the set-id bits are dropped, as cp drops them.
        const mode = (place.info?.mode ?? 0) & 0o777
        const entry = state.kind === "file" ? { kind: state.kind, bytes: state.bytes, mode } : state
        const path = target.path + place.path.slice(source.path.length)
        return [{ kind: "write", origin, file: literalPath(path), entry, existing: "refuse", copyOf: place.path }]
      })
  )
})

export const copy = defineOperation({
  schemas: [CopyOp],
  usage: "copy {file, to}",
  meaning: "Copies a file or directory with its modes, and links as links. It never overwrites.",
  early: true,
  resolve: (operations, tree) => {
    const limitCopies = inTotal(limitFiles)
    return forEachSubject(operations, (operation) => resolveOne(operation, tree, limitCopies))
  }
})
