/** Finds the imports that worked before a change and will not after it. */
import * as Effect from "effect/Effect"
import { type Change, pathsOf } from "./change.ts"
import type { Answer, Code } from "./code.ts"
import { type Graph, graphOf, type Link, namesAsked } from "./graph.ts"
import { filesOf, type Module } from "./module.ts"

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
  if (!before || !after || !old.modules || !now.modules) return []

  const gone = change.files.flatMap(({ from, to }) => (from !== undefined && from !== to ? from : []))
  const [was, is] = [yield* old.modules.read(edited), yield* now.modules.read(edited.map(forward))]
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
  if (isSpelled && (yield* change.after.holdingAmong(lost, yield* now.files)).length === 0) return []

  const touched = pathsOf(change.files).filter((file) => isSource(file) && change.after.files.has(file))
  const candidates = new Set([
    ...(yield* after.mentioning(yield* old.modules.keysOf(gone))),
    ...(yield* before.users(new Map(losing))).map(({ file }) => forward(file)),
    ...touched
  ])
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
