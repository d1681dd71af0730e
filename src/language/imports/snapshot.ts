/** The project's files before and after a batch. A file is read only when it is asked for. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import * as Result from "effect/Result"
import type { Refusal } from "../../model/diagnostic.ts"
import { IO_CONCURRENCY } from "../../model/limits.ts"
import { parentsOf, type Rename, renamer, reversed } from "../../model/plan.ts"
import type { ResolveServices } from "../../plan/edits.ts"
import type { Tree } from "../../plan/tree.ts"
import { decodeText } from "../../text/encoding/codec.ts"
import { Finder } from "../../workspace/finder.ts"
import { readBytes } from "../../workspace/read.ts"

export type Read<A> = Effect.Effect<A, never, FileSystem | Path>

export interface Snapshot {
  /** The files that a search sees, and those that the batch names. */
  readonly files: ReadonlySet<string>
  readonly folders: ReadonlySet<string>
  /** Nothing for a file that is absent, unreadable or not text. */
  readonly read: (path: string) => Read<string | undefined>
}

/** What a batch does. Its paths are those of before the renames. */
export interface Delta {
  readonly renames: ReadonlyArray<Rename>
  /** The renamed or removed paths that are no directories. */
  readonly named: ReadonlyArray<string>
  readonly removed: ReadonlySet<string>
  /** The new text of each file that is written, if it has one. */
  readonly written: ReadonlyMap<string, string | undefined>
}

export interface Transition {
  readonly root: string
  readonly delta: Delta
  readonly before: Snapshot
  readonly after: Snapshot
  /** Where a path of before is afterwards, and the reverse. */
  readonly forward: (path: string) => string
  readonly backward: (path: string) => string
}

/** Every byte decodes in it and encodes back, so ASCII can be edited in a file whose encoding is unknown. */
export const LEGACY_ENCODING = "windows-1252"

const textOfBytes = (bytes: Uint8Array): string | undefined =>
  Result.getOrUndefined(Result.orElse(decodeText(bytes), () => decodeText(bytes, LEGACY_ENCODING)))?.text

const snapshotOf = (paths: Iterable<string>, read: Snapshot["read"]): Snapshot => {
  const files = new Set(paths)
  const folders = new Set([""])
  for (const file of files) {
    for (const parent of parentsOf(file)) if (folders.size === folders.add(parent).size) break
  }
  return { files, folders, read: (path) => (files.has(path) ? read(path) : Effect.succeed(undefined)) }
}

export const makeTransition = Effect.fnUntraced(function* (
  tree: Tree,
  delta: Delta
): Effect.fn.Return<Transition, Refusal, ResolveServices> {
  const listed = [...(yield* (yield* Finder).files(tree.root, { include: [] })), ...delta.named]
  const texts = new Map<string, string | undefined>()
  // The tree's own reads count against the limits of the batch, which files that are only looked at must not.
  const readDisk = Effect.fnUntraced(function* (path: string) {
    if (texts.has(path)) return texts.get(path)
    const text = yield* tree.locate(`./${path}`, { follow: false, write: false }).pipe(
      Effect.flatMap(readBytes),
      Effect.map(textOfBytes),
      Effect.catch((error) => Effect.as(Effect.logDebug(`The imports of ${path} are not read.`, error), undefined))
    )
    texts.set(path, text)
    return text
  })
  const forward = renamer(delta.renames)
  const backward = renamer(delta.renames.map(reversed))
  const written = new Map([...delta.written].map(([path, text]) => [forward(path), text]))
  const kept = listed.filter((path) => !delta.removed.has(path)).map(forward)
  const readAfter = (path: string) => (written.has(path) ? Effect.succeed(written.get(path)) : readDisk(backward(path)))
  const before = snapshotOf(listed, readDisk)
  return {
    root: tree.root,
    delta,
    before,
    after: snapshotOf([...kept, ...written.keys()], readAfter),
    forward,
    backward
  }
})

export interface Source {
  readonly path: string
  readonly text: string
}

/** Those of `paths` that are text. */
export const readSources = (snapshot: Snapshot, paths: Iterable<string>): Read<Array<Source>> =>
  Effect.map(
    Effect.forEach(
      paths,
      (path) => Effect.map(snapshot.read(path), (text) => (text === undefined ? [] : [{ path, text }])),
      { concurrency: IO_CONCURRENCY }
    ),
    (sources) => sources.flat()
  )
