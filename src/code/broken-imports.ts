/** Finds the imports that worked before a change and will not after it. */
import * as Effect from "effect/Effect"
import { type Change, pathsOf } from "./change.ts"
import type { Answer, Code } from "./code.ts"
import { type Graph, graphOf, type Link, namesAsked } from "./graph.ts"
import { filesOf, type Module } from "./module.ts"
import { faultOfName, occurrencesOf, wordsOf } from "./names.ts"

export interface BrokenImport {
  /** As it is afterwards. */
  readonly module: Module
  readonly offset: number
  /** The file of before that it imported. */
  readonly target: string
  /** The name that is gone, if the file is still found. */
  readonly name?: string
}

interface Graphs {
  readonly before: Graph
  readonly after: Graph
}

const offeredBy = (graph: Graph, files: ReadonlyArray<string>, name: string): Answer<boolean | undefined> =>
  Effect.map(
    Effect.forEach(files, (file) => graph.offers(file, name)),
    (answers) => answers.includes(true) || (answers.includes(undefined) ? undefined : false)
  )

/** What one import loses. `isMisled` says that finding another file than before would be a mistake. */
const lossesOf = Effect.fnUntraced(function* (
  { before, after }: Graphs,
  { forward, after: project }: Change,
  { old, now, importer }: { readonly old: Link; readonly now: Link; readonly importer: string },
  isMisled: (target: string) => boolean
) {
  const [target] = filesOf(old.target)
  if (old.target.kind !== "project" || target === undefined) return []
  const found = now.target.kind === "project" ? now.target : undefined
  const isElsewhere = isMisled(target) && !old.target.files.some((file) => filesOf(found).includes(forward(file)))
  // What an earlier build made of a source that is gone will not outlast the next build.
  const isOnlyBuilt =
    project.origin.isOwn(target) && !!found?.files.length && !found.files.some((file) => project.isOwn(file))
  if (found === undefined || isOnlyBuilt || (isElsewhere && old.target.files.length > 0))
    return [{ target, offset: now.start }]

  const losses: Array<Omit<BrokenImport, "module">> = []
  const compare = Effect.fnUntraced(function* (was: ReadonlyArray<string>, is: ReadonlyArray<string>) {
    const [file = ""] = was
    const named = new Set<object>(now.names)
    for (const asked of namesAsked({ ...old, names: now.names.flatMap(withoutEmptyWhole) }, file) ?? []) {
      const { name, start } = asked
      if (named.has(asked) && found.submodules?.has(name)) continue
      if ((yield* offeredBy(after, is, name)) === false && (yield* offeredBy(before, was, name))) {
        losses.push({ target: file, name, offset: start })
      }
    }
  })
  yield* compare(old.target.files, found.files)
  for (const [name, was] of old.target.submodules ?? []) {
    const is = found.submodules?.get(name)
    if (is) yield* compare(was, is)
    // A package that imports its own module does not thereby offer it.
    else if (found.files.includes(importer) || (yield* offeredBy(after, found.files, name)) === false) {
      losses.push({ target: was[0] ?? target, offset: now.start })
    }
  }
  return losses
})

const withoutEmptyWhole = (item: Link["names"][number]) => (item.name === "*" && item.members.length === 0 ? [] : item)

const STAR = /\b(?:import|export)\b[\s\\]*(?:type\s*)?\*/
const WORD = /[\p{ID_Continue}$]+/gu

/** The names that `after` has replaced by others, if nothing else differs. It can then have lost no other export. */
const respelledNames = (language: string, before: string, after: string): Array<string> | undefined => {
  const [old, now] = [before.split("\n"), after.split("\n")]
  if (old.length !== now.length) return undefined
  const names: Array<string> = []
  for (const [at, line] of old.entries()) {
    const other = now[at] ?? ""
    if (line === other) continue
    const mayBeStar = STAR.test(old.slice(Math.max(0, at - 1), at + 2).join("\n"))
    if (mayBeStar || line.replace(WORD, "x") !== other.replace(WORD, "x")) return undefined
    const words = wordsOf(other)
    for (const [index, word] of wordsOf(line).entries()) if (word !== words[index]) names.push(word)
  }
  const isPlain = (name: string): boolean => !faultOfName(language, name, false) && !/^(?:module|exports)$/.test(name)
  return names.every(isPlain) ? names : undefined
}

/**
 * A name that is replaced in many files breaks only imports that still spell it. Gives the files that do, if they are
 * fewer than the edited ones, none of which then needs parsing unless it is imported from.
 */
const stillSpelling = Effect.fnUntraced(function* (
  now: Code,
  { before, after }: Change,
  edited: ReadonlyArray<string>
) {
  const found = edited.map((file) => respelledNames(now.language, before.read(file) ?? "", after.read(file) ?? ""))
  if (!found.every((some) => some !== undefined)) return undefined
  const names = [...new Set(found.flat())]
  const spelling = (yield* after.holdingAmong(names, yield* now.files)).filter((file) =>
    names.some((name) => occurrencesOf(name, after.read(file) ?? "", now.language).length > 0)
  )
  return spelling.length < edited.length ? spelling : undefined
})

/** Up to this many files, parsing them takes less time than a search of the project. */
const FEW_FILES = 4

/** `edited` are the files of before that may have lost an export. */
export const findBrokenImports = Effect.fnUntraced(function* (
  code: Code,
  change: Change,
  isSource: (file: string) => boolean,
  edited: ReadonlyArray<string>
): Effect.fn.Return<Array<BrokenImport>, Effect.Error<Answer<never>>> {
  const { forward, backward } = change
  const [old, now] = [code.of(change.before), code.of(change.after)]
  const [before, after] = [graphOf(old), graphOf(now)]
  const [oldModules, newModules] = [old.modules, now.modules]
  if (!before || !after || !oldModules || !newModules) return []

  const gone = change.files.flatMap(({ from, to }) => (from !== undefined && from !== to ? from : []))
  const affected = Effect.gen(function* () {
    const [was, is] = [yield* oldModules.read(edited), yield* newModules.read(edited.map(forward))]
    const starsOf = ({ imports }: Module): Array<string> =>
      imports.flatMap((one) => (one.form === "star" ? one.specifier : []))
    const losing = was.flatMap((module, at) => {
      const kept = is[at] ?? module
      const names = new Set([...module.exports].filter((name) => !kept.exports.has(name)))
      const hasLostStar = starsOf(module).some((specifier) => !starsOf(kept).includes(specifier))
      return kept.isOpen || (names.size === 0 && !hasLostStar)
        ? []
        : [[module.file, hasLostStar ? "all" : names] as const]
    })
    if (gone.length + losing.length === 0) return []
    // An import that loses a name spells it, unless that is a default export.
    const lost = losing.flatMap(([, names]) => (names === "all" ? "default" : [...names]))
    const isSpelled = gone.length === 0 && !lost.includes("default")
    const spelling = isSpelled ? new Set(yield* change.after.holdingAmong(lost, yield* now.files)) : undefined
    if (spelling?.size === 0) return []
    const mayTake = (file: string): boolean =>
      spelling === undefined || spelling.has(file) || STAR.test(change.before.read(file) ?? "")

    const touched = pathsOf(change.files).filter((file) => isSource(file) && change.after.files.has(file))
    return [
      ...(yield* after.mentioning(yield* oldModules.keysOf(gone))),
      ...(yield* before.users(new Map(losing), mayTake)).map(({ file }) => forward(file)),
      ...touched
    ]
  })
  const few = gone.length === 0 && edited.length > FEW_FILES ? yield* stillSpelling(now, change, edited) : undefined
  const candidates = new Set(few ?? (yield* affected))
  if (candidates.size === 0) return []
  const own = new Set(yield* now.files)
  const broken: Array<BrokenImport> = []
  for (const module of yield* after.modules([...candidates].filter((file) => own.has(file)))) {
    const { file: importer, imports, text } = module
    // From another folder, the same specifier may find a different file. An edited file may have meant that.
    const hasOnlyMoved = backward(importer) !== importer && change.before.read(backward(importer)) === text
    const isMisled = (target: string): boolean => hasOnlyMoved && change.after.files.has(forward(target))
    for (const [at, link] of (yield* before.link(backward(importer), imports)).entries()) {
      const pair = { old: link, now: imports[at] ?? link, importer }
      // Nothing spells an implicit import, so only the names that are asked through it can be mended.
      const losses = (yield* lossesOf({ before, after }, change, pair, isMisled)).filter(
        ({ name }) => link.form !== "implicit" || name !== undefined
      )
      broken.push(...losses.map((loss) => ({ ...loss, module })))
    }
  }
  return broken
})
