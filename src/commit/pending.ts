/** Finds the pending journals and markers that concern a call. Other projects' journals may belong to commits that are running. */
import * as Effect from "effect/Effect"
import { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import { isNested, withAncestors } from "../workspace/roots.ts"
import { isDirectory } from "./identity.ts"
import { filesOf, type Header, newerFormat } from "./journal.ts"
import { deliverNotices, notify } from "./notices.ts"
import { type Marker, markersAmong } from "./provisional.ts"
import { entriesAmong, type JournalEntry, readHeader, rootKeyOf, type StoreServices } from "./store.ts"

export interface Pending {
  readonly entry: JournalEntry
  /** Where the journal's project is now. Whoever holds its lock knows that the commit is not running. */
  readonly root: string
}

/** Where a journal's root is now, if it or a directory above it was renamed and it lies in or around one of `roots`. */
const renamedRoot = Effect.fnUntraced(
  function* ({ root, directory }: Pick<Header, "root" | "directory">, roots: ReadonlyArray<string>) {
    if (directory === undefined || (yield* isDirectory(root, directory))) return undefined
    const paths = yield* Path
    const tails = withAncestors(paths, root).map((ancestor) => paths.relative(ancestor, root))
    const candidates = roots.flatMap((ours) => [
      ...withAncestors(paths, ours),
      ...tails.map((tail) => paths.join(ours, tail))
    ])
    for (const candidate of new Set(candidates)) if (yield* isDirectory(candidate, directory)) return candidate
    return undefined
  },
  Effect.catch((error) =>
    Effect.as(Effect.logDebug("A pending journal's project was not found.", error.message), undefined)
  )
)

/** The markers among `names` that lie in or around `roots`, each with the `root` where its project is now. */
export const markersFor = Effect.fnUntraced(function* (
  roots: ReadonlyArray<string>,
  names: ReadonlyArray<string>
): Effect.fn.Return<Array<Marker>, PlatformError, StoreServices> {
  const paths = yield* Path
  const found: Array<Marker> = []
  for (const marker of yield* markersAmong(names)) {
    const root = (yield* renamedRoot(marker, roots)) ?? marker.root
    if (roots.some((ours) => isNested(paths, ours, root))) found.push({ ...marker, root })
  }
  return found
})

/** The journals among `names`, which are those in `pending`, that touch `roots`. Newest first. */
export const pendingFor = Effect.fnUntraced(function* (
  roots: ReadonlyArray<string>,
  names: ReadonlyArray<string>
): Effect.fn.Return<Array<Pending>, PlatformError, StoreServices> {
  const paths = yield* Path
  yield* deliverNotices(roots, names)
  const touchesRoots = (root: string, header: Header): boolean =>
    filesOf(header).some((name) => roots.some((ours) => isNested(paths, ours, paths.join(root, name))))
  const found: Array<Pending> = []
  for (const entry of entriesAmong("pending", names)) {
    const header = yield* readHeader(entry)
    if (header === undefined) continue
    if (header.kind === "whole") {
      const root = (yield* renamedRoot(header.value, roots)) ?? header.value.root
      if (touchesRoots(root, header.value)) found.push({ entry, root })
      continue
    }
    // Without a header, only the file's name says whose the journal is.
    const root = roots.flatMap((ours) => withAncestors(paths, ours)).find((path) => rootKeyOf(path) === entry.rootKey)
    if (root === undefined) continue
    if (header.kind === "newer") yield* notify(root, `The unfinished batch ${newerFormat(entry.id, header.version)}`)
    else if (roots.includes(root)) found.push({ entry, root })
  }
  return found
})
