/** Finds the imports that worked before a batch and will not after it. */
import * as Effect from "effect/Effect"
import type { Leftover } from "../../model/diagnostic.ts"
import { parentOf } from "../../model/plan.ts"
import type { Tree } from "../../plan/tree.ts"
import { Lines } from "../../text/lines.ts"
import { type Exports, exportsOf, type Loss } from "./exports.ts"
import { goImportsIn, goPackageOf, isGoManifest } from "./go-imports.ts"
import { isGo, isPython, isScript } from "./paths.ts"
import { filesWithWords, findImporters, loadProject, type Project, wordPattern, wordsFor } from "./project.ts"
import { fullName, type PythonSource, readPythonImports } from "./python-imports.ts"
import { readScriptImports, type ScriptImport } from "./script-imports.ts"
import { type Delta, type Read, readSources, type Snapshot, type Source } from "./snapshot.ts"

export interface Dangling extends Leftover {
  /** The file of before the batch that it imported. */
  readonly target: string
  /** The name that is gone, if the file is still found. */
  readonly name: string | undefined
}

type When = "before" | "after"

/** Whether a file offers a name, itself or through others. Nothing if that cannot be told. */
type Offers = (when: When, file: string, name: string, seen?: ReadonlyArray<string>) => Read<boolean | undefined>

const makeOffers = (project: Project): Offers => {
  const known = { before: new Map<string, Exports>(), after: new Map<string, Exports>() }
  const starTarget = (when: When, file: string, star: string): string | undefined => {
    if (!isPython(file)) return project.scripts[when].resolve(file, star)?.file
    const located = project.python[when].locate(file, star)
    return located && project.python[when].fileOf(parentOf(located.place))
  }
  const offers: Offers = Effect.fnUntraced(function* (when, file, name, seen = []) {
    const text =
      isPython(file) || (isScript(file) && !/\.(?:vue|svelte)$/.test(file))
        ? yield* project[when].read(file)
        : undefined
    if (text === undefined) return undefined
    const exports = known[when].get(file) ?? exportsOf(file, text)
    known[when].set(file, exports)
    if (exports.names.has(name)) return true
    let answer = exports.isOpen ? undefined : false
    for (const star of name === "default" ? [] : exports.stars) {
      const target = starTarget(when, file, star)
      if (target !== undefined && seen.includes(target)) continue
      const passed = target === undefined ? undefined : yield* offers(when, target, name, [...seen, file])
      if (passed) return true
      if (passed === undefined) answer = undefined
    }
    return answer
  })
  return offers
}

interface Search {
  readonly project: Project
  readonly offers: Offers
  /** Matches the names that the batch takes from some file. */
  readonly lostNames: string
}

/** A name that is asked of a module, and where. */
interface Request {
  readonly name: string
  readonly offset: number
}

const attributesOf = ({ lostNames }: Search, text: string, local: string | undefined): Array<Request> => {
  if (local === undefined) return []
  const pattern = new RegExp(`(?<![\\w$.])(?:${wordPattern([local]).source})\\.(${lostNames})`, "g")
  return [...text.matchAll(pattern)].map(({ 1: name = "", index }) => ({ name, offset: index }))
}

type Found = Omit<Dangling, "file" | "line"> & { readonly offset: number }

const lostAmong = Effect.fnUntraced(function* (
  { offers }: Search,
  target: string,
  now: string | undefined,
  requests: ReadonlyArray<Request>
) {
  const lost: Array<Found> = []
  for (const { name, offset } of requests) {
    const isOffered = now !== undefined && (yield* offers("after", now, name))
    if (isOffered === false && (yield* offers("before", target, name))) lost.push({ target, name, offset })
  }
  return lost
})

const checkScriptImport = (search: Search, { path, text }: Source, one: ScriptImport): Read<Array<Found>> => {
  const { scripts, backward, forward, delta } = search.project
  const target = scripts.before.resolve(backward(path), one.specifier)?.file
  if (target === undefined) return Effect.succeed([])
  const now = scripts.after.resolve(path, one.specifier)?.file
  // From another folder, the same specifier may find a different file. An edited file may have meant that.
  const isMisled = backward(path) !== path && !delta.written.has(backward(path)) && !delta.removed.has(target)
  if (now === undefined || (isMisled && now !== forward(target))) {
    return Effect.succeed([{ target, name: undefined, offset: one.start }])
  }
  const named = one.names.map((name) => ({ name, offset: one.start }))
  return lostAmong(search, target, now, [...named, ...attributesOf(search, text, one.namespace)])
}

const checkPython = Effect.fnUntraced(function* (search: Search, { path, text, imports }: PythonSource) {
  const { python, backward } = search.project
  const found: Array<Found> = []
  for (const statement of imports) {
    for (const item of statement.names) {
      const old = python.before.locate(backward(path), fullName(statement, item))?.place
      if (old === undefined) continue
      const now = python.after.locate(path, fullName(statement, item))?.place
      const module = python.before.fileOf(old)
      const target = module ?? (statement.from && python.before.fileOf(parentOf(old)))
      if (target === undefined) continue
      const gone = { target, name: undefined, offset: statement.start }
      const holder = now !== undefined && statement.from ? python.after.fileOf(parentOf(now)) : undefined
      if (now !== undefined && python.after.exists(now)) {
        const uses = attributesOf(search, text, item.alias ?? item.name)
        if (module) found.push(...(yield* lostAmong(search, module, python.after.fileOf(now), uses)))
      } else if (holder === undefined) found.push(gone)
      else if (module === undefined) {
        found.push(...(yield* lostAmong(search, target, holder, [{ name: item.name, offset: item.start }])))
      } else {
        // A package that imports its own module does not thereby offer it.
        const isOffered = holder !== path && (yield* search.offers("after", holder, item.name)) !== false
        if (!isOffered) found.push(gone)
      }
    }
  }
  return found
})

/** A file of each package that can be imported, by the package's path. */
const goPackagesIn = Effect.fnUntraced(function* (snapshot: Snapshot) {
  const files = [...snapshot.files]
  const sources = yield* readSources(snapshot, files.filter(isGoManifest))
  const manifests = new Map(sources.map(({ path, text }) => [path, text]))
  const importable = files.filter((file) => isGo(file) && !file.endsWith("_test.go"))
  return new Map(importable.map((file) => [goPackageOf(file, manifests), file]))
})

/** The imports of Go packages whose folder has moved, or has no files left. */
const checkGo = Effect.fnUntraced(function* (project: Project) {
  const kept = yield* goPackagesIn(project.after)
  const lost = new Map([...(yield* goPackagesIn(project.before))].filter(([name]) => !kept.has(name)))
  const names = [...lost.keys()].filter((name) => name !== undefined)
  const files = names.length > 0 ? yield* filesWithWords(project, names) : []
  return (yield* readSources(project.after, files.filter(isGo))).map((source) => ({
    source,
    found: goImportsIn(source.text).flatMap(({ path, start }): Array<Found> => {
      const target = lost.get(path)
      return target === undefined ? [] : [{ target, name: undefined, offset: start }]
    })
  }))
})

/** `losses` are the exports that edited files lose, by their paths of before the batch. */
export const findDangling = Effect.fnUntraced(function* (tree: Tree, delta: Delta, losses: ReadonlyMap<string, Loss>) {
  const project = yield* loadProject(tree, delta)
  const names = [...losses.values()].flatMap((loss) => loss.names).filter((name) => name !== "default")
  const unnamed = [...losses].flatMap(([path, loss]) => (loss.stars || loss.names.includes("default") ? path : []))
  const paths = [...delta.renames.map(({ from }) => from), ...delta.removed, ...unnamed]
  const files = yield* filesWithWords(project, [...names, ...paths.flatMap((path) => wordsFor(project, path))])
  const importers = yield* findImporters(project, { paths, names, files })
  const search = { project, offers: makeOffers(project), lostNames: wordPattern(names).source }

  const dangling: Array<Dangling> = []
  const report = ({ path, text }: Source, found: ReadonlyArray<Found>): void => {
    const lines = new Lines(found.length > 0 ? text : "")
    for (const { target, name, offset } of found)
      dangling.push({ file: path, line: lines.indexAt(offset) + 1, target, name })
  }
  for (const source of yield* readScriptImports(importers.scripts)) {
    report(source, (yield* Effect.forEach(source.imports, (one) => checkScriptImport(search, source, one))).flat())
  }
  for (const source of yield* readPythonImports(importers.python)) report(source, yield* checkPython(search, source))
  for (const { source, found } of yield* checkGo(project)) report(source, found)
  return dangling
})
