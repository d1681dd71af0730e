/** Walks a root as `search_files`, `list_dir` and `include` all see it: without what is ignored, and following no link. */
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { ioRefusal, type Refusal } from "../model/diagnostic.ts"
import { IO_CONCURRENCY } from "../model/limits.ts"
import { byPath, parentOf } from "../model/plan.ts"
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
  readonly entries: ReadonlyArray<Entry> | undefined
}

/** What a walk selects. Files are matched against the rules only on demand, since that costs more than the walk. */
export interface Selection {
  /** Sorted by path. */
  readonly entries: () => Array<Entry>
  readonly hasFile: (path: string) => boolean
  /** The selected regular files that a program which only reads ignore files may pass over. */
  readonly easilyMissedFiles: () => Array<string>
}

export interface WalkOptions {
  readonly include: Include
  readonly noIgnore: boolean
  readonly maxDepth?: number | undefined
}

const selectionOf = (folders: ReadonlyMap<string, Folder>, include: Include): Selection => {
  const selected = (isWanted: (entry: Entry, rules: IgnoreRules) => boolean): Array<Entry> =>
    [...folders.values()].flatMap(({ rules, entries = [] }) =>
      entries.filter(
        (entry) =>
          isWanted(entry, rules) &&
          include.selects(entry.path) &&
          !isIgnored(rules, entry.path, entry.type === "Directory")
      )
    )
  const isEasilyMissed = ({ path, type }: Entry, rules: IgnoreRules): boolean =>
    type === "File" && (!rules.isPortable || rules.tracked.has(path))
  return {
    entries: () => selected(() => true).sort((a, b) => byPath(a.path, b.path)),
    easilyMissedFiles: () => selected(isEasilyMissed).map(({ path }) => path),
    hasFile: (path) => {
      let parent = parentOf(path)
      while (parent !== "" && !folders.has(parent)) parent = parentOf(parent)
      const folder = folders.get(parent)
      // Node cannot read a folder whose name is not UTF-8, but what another program finds in it is still selected.
      const isReached = folder !== undefined && (parent === parentOf(path) || folder.entries === undefined)
      return isReached && include.selects(path) && !isIgnored(folder.rules, path, false)
    }
  }
}

/** A folder below the root that cannot be read counts as empty. */
export const walk = Effect.fnUntraced(function* (
  root: string,
  { include, noIgnore, maxDepth = Infinity }: WalkOptions
): Effect.fn.Return<Selection, Refusal, FileSystem | Path> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const folders = new Map<string, Folder>()

  const visit = Effect.fnUntraced(function* ({ path, outer }: { readonly path: string; readonly outer: IgnoreRules }) {
    const listing = yield* Effect.catch(fs.readDirectoryEntries(paths.join(root, path)), (error) =>
      path === "" ? Effect.fail(ioRefusal("The root", error)) : Effect.as(Effect.logDebug(error), undefined)
    )
    const names = listing?.map(({ name }) => name) ?? []
    const rules = path === "" || noIgnore ? outer : yield* folderRules(root, path, outer, names)
    const entries = listing?.map(({ name, type }) => ({ path: path === "" ? name : `${path}/${name}`, type }))
    folders.set(path, { rules, entries })
    return (entries ?? [])
      .filter(({ type }) => type === "Directory")
      .filter((entry) => !include.closedFolders.includes(entry.path) && !isIgnored(rules, entry.path, true))
      .map((entry) => ({ path: entry.path, outer: rules }))
  })

  let level = [{ path: "", outer: yield* rootRules(root, noIgnore) }]
  for (let depth = 1; depth <= maxDepth && level.length > 0; depth++) {
    level = (yield* Effect.forEach(level, visit, { concurrency: IO_CONCURRENCY })).flat()
  }
  return selectionOf(folders, include)
})
