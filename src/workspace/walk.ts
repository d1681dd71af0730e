/** Walks a root as `search_files`, `list_dir` and `include` all see it: without what is ignored, and following no link. */
import * as Effect from "effect/Effect"
import { type DirectoryEntry, type File, FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { forEachFile } from "../model/concurrency.ts"
import { ioRefusal, type Refusal } from "../model/diagnostic.ts"
import { byPath, childOf, parentOf } from "../model/plan.ts"
import { hiddenIn } from "./hidden.ts"
import type { Host } from "./host.ts"
import { folderRules, type IgnoreRules, isIgnored, rootRules } from "./ignore.ts"
import type { Include } from "./include.ts"

export interface Entry {
  /** From the root. */
  readonly path: string
  readonly type: File.Type
}

interface Folder {
  readonly rules: IgnoreRules
  /** Ignored ones too. Nothing if the folder cannot be read. */
  readonly listing: ReadonlyArray<DirectoryEntry> | undefined
}

/** What a walk selects. Files are matched against the rules only on demand, since that costs more than the walk. */
export interface Selection {
  /** Sorted by path. */
  readonly entries: () => Array<Entry>
  /** The regular files among them. */
  readonly files: () => Array<string>
  /** Those whose name passes a test, in no order. */
  readonly filesNamed: (test: (name: string) => boolean) => Array<string>
  readonly hasFile: (path: string) => boolean
  /** The selected regular files that a program which only reads ignore files may pass over. */
  readonly easilyMissedFiles: () => Array<string>
  /** The repositories whose tracked but ignored files are missing, because git would not list them. */
  readonly unlisted: ReadonlyArray<string>
}

export interface WalkOptions {
  readonly include: Include
  readonly noIgnore: boolean
  readonly maxDepth?: number | undefined
  /** Also select what the host hides. */
  readonly withHidden?: boolean
}

const selectionOf = (folders: ReadonlyMap<string, Folder>, include: Include): Selection => {
  const selectedIn = ([folder, { rules, listing = [] }]: readonly [string, Folder]): Array<Entry> =>
    listing
      .map(({ name, type }) => ({ path: childOf(folder, name), type }))
      .filter(({ path, type }) => include.selects(path) && !isIgnored(rules, path, type === "Directory"))
  const easilyMissedIn = ([folder, { rules, listing = [] }]: readonly [string, Folder]): Array<Entry> => {
    if (rules.isPortable && rules.tracked.size === 0) return []
    const doubtful = listing.filter(
      ({ name, type }) => type === "File" && (!rules.isPortable || rules.tracked.has(childOf(folder, name)))
    )
    return selectedIn([folder, { rules, listing: doubtful }])
  }
  const entries = (): Array<Entry> => [...folders].flatMap(selectedIn).sort((a, b) => byPath(a.path, b.path))
  return {
    entries,
    files: () => entries().flatMap(({ path, type }) => (type === "File" ? path : [])),
    filesNamed: (test) =>
      [...folders]
        .flatMap(([folder, { rules, listing = [] }]) =>
          selectedIn([folder, { rules, listing: listing.filter(({ name, type }) => type === "File" && test(name)) }])
        )
        .map(({ path }) => path),
    easilyMissedFiles: () => [...folders].flatMap(easilyMissedIn).map(({ path }) => path),
    unlisted: [...new Set([...folders.values()].flatMap(({ rules }) => rules.unlisted ?? []))],
    hasFile: (path) => {
      let parent = parentOf(path)
      while (parent !== "" && !folders.has(parent)) parent = parentOf(parent)
      const folder = folders.get(parent)
      // Node cannot read a folder whose name is not UTF-8, but what another program finds in it is still selected.
      const isReached = folder !== undefined && (parent === parentOf(path) || folder.listing === undefined)
      return isReached && include.selects(path) && !isIgnored(folder.rules, path, false)
    }
  }
}

/** A folder below the root that cannot be read counts as empty. */
export const walk = Effect.fnUntraced(function* (
  root: string,
  { include, noIgnore, maxDepth = Infinity, withHidden }: WalkOptions
): Effect.fn.Return<Selection, Refusal, FileSystem | Path | Host> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const folders = new Map<string, Folder>()

  const visit = Effect.fnUntraced(function* ({ path, outer }: { readonly path: string; readonly outer: IgnoreRules }) {
    const listing = yield* Effect.catch(fs.readDirectoryEntries(paths.join(root, path)), (error) =>
      path === "" ? Effect.fail(ioRefusal("The root", error)) : Effect.as(Effect.logDebug(error), undefined)
    )
    const rules = path === "" || noIgnore ? outer : yield* folderRules(root, path, outer, listing ?? [])
    folders.set(path, { rules, listing })
    return (listing ?? [])
      .filter(({ type }) => type === "Directory")
      .map(({ name }) => ({ path: childOf(path, name), outer: rules }))
      .filter((child) => !include.closedFolders.includes(child.path) && !isIgnored(rules, child.path, true))
  })

  let level = [{ path: "", outer: yield* rootRules(root, noIgnore) }]
  for (let depth = 1; depth <= maxDepth && level.length > 0; depth++) {
    level = (yield* forEachFile(level, visit)).flat()
  }
  const isHidden = withHidden ? undefined : yield* hiddenIn(root)
  return selectionOf(
    folders,
    isHidden ? { ...include, selects: (path) => include.selects(path) && !isHidden(path) } : include
  )
})
