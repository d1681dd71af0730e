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

export interface VisitedFolder {
  readonly rules: IgnoreRules
  /** Ignored ones too. Nothing if the folder cannot be read. */
  readonly listing: ReadonlyArray<DirectoryEntry> | undefined
}

/** The folders that a walk entered, by their paths from the root, each after its parent. */
export type Visited = ReadonlyMap<string, VisitedFolder>

/** What a walk selects. Files are matched against the rules only on demand. */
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
}

/** Matching the rules costs more than a walk, and a folder may be kept between walks, so each verdict is kept with it. */
const verdicts = new WeakMap<VisitedFolder, Map<string, boolean>>()

const isIgnoredIn = (folder: VisitedFolder, path: string, directory: boolean): boolean => {
  let known = verdicts.get(folder)
  if (known === undefined) verdicts.set(folder, (known = new Map()))
  const key = directory ? `${path}/` : path
  const verdict = known.get(key) ?? isIgnored(folder.rules, path, directory)
  known.set(key, verdict)
  return verdict
}

export const selectionOf = (folders: Visited, include: Include): Selection => {
  const entriesWhere = (test: (entry: DirectoryEntry, folder: string, rules: IgnoreRules) => boolean): Array<Entry> => {
    const entries: Array<Entry> = []
    folders.forEach((folder, parent) => {
      for (const entry of folder.listing ?? []) {
        if (!test(entry, parent, folder.rules)) continue
        const [path, type] = [childOf(parent, entry.name), entry.type]
        if (include.selects(path) && !isIgnoredIn(folder, path, type === "Directory")) entries.push({ path, type })
      }
    })
    return entries
  }
  const filesWhere = (test: (name: string, folder: string, rules: IgnoreRules) => boolean): Array<string> =>
    entriesWhere(({ name, type }, folder, rules) => type === "File" && test(name, folder, rules)).map(
      ({ path }) => path
    )
  return {
    entries: () => entriesWhere(() => true).sort((a, b) => byPath(a.path, b.path)),
    files: () => filesWhere(() => true).sort(),
    filesNamed: filesWhere,
    easilyMissedFiles: () =>
      filesWhere(
        (name, folder, { isPortable, tracked }) =>
          !isPortable || (tracked.size > 0 && tracked.has(childOf(folder, name)))
      ),
    unlisted: [...new Set([...folders.values()].flatMap(({ rules }) => rules.unlisted ?? []))],
    hasFile: (path) => {
      let parent = parentOf(path)
      while (parent !== "" && !folders.has(parent)) parent = parentOf(parent)
      const folder = folders.get(parent)
      // Node cannot read a folder whose name is not UTF-8, but what another program finds in it is still selected.
      const isReached = folder !== undefined && (parent === parentOf(path) || folder.listing === undefined)
      return isReached && include.selects(path) && !isIgnoredIn(folder, path, false)
    }
  }
}

/** A folder below the root that cannot be read counts as empty. `known` gives the entries of one by its absolute path. */
export const visitFolders = Effect.fnUntraced(function* (
  root: string,
  { include, noIgnore, maxDepth = Infinity }: WalkOptions,
  known?: (path: string) => VisitedFolder["listing"]
): Effect.fn.Return<Visited, Refusal, FileSystem | Path | Host> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const folders = new Map<string, VisitedFolder>()

  const visit = Effect.fnUntraced(function* ({ path, outer }: { readonly path: string; readonly outer: IgnoreRules }) {
    const absolute = paths.join(root, path)
    const listing =
      known?.(absolute) ??
      (yield* Effect.catch(fs.readDirectoryEntries(absolute), (error) =>
        path === "" ? Effect.fail(ioRefusal("The root", error)) : Effect.as(Effect.logDebug(error), undefined)
      ))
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
  return folders
})

/** Selects nothing that the host hides. */
export const walk = Effect.fnUntraced(function* (
  root: string,
  options: WalkOptions,
  visit: typeof visitFolders = visitFolders
): Effect.fn.Return<Selection, Refusal, FileSystem | Path | Host> {
  const { include } = options
  const isHidden = yield* hiddenIn(root)
  return selectionOf(
    yield* visit(root, options),
    isHidden ? { ...include, selects: (path) => include.selects(path) && !isHidden(path) } : include
  )
})
