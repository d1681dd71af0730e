/**
 * Which files a change can give new type errors. Types flow only along names, so they are followed name by name, from
 * declaration to declaration and through imports. Where a module's declarations are not known, all its names count.
 */
import * as Effect from "effect/Effect"
import { groupBy } from "../model/group.ts"
import { changedRuns } from "../text/diffs/diff.ts"
import { contains } from "../text/offsets.ts"
import type { Change, ChangedFile } from "./change.ts"
import type { Answer, Code } from "./code.ts"
import { type Graph, graphOf, type Link, type LinkedModule, type Names } from "./graph.ts"
import { filesOf, type Import, type Module, type Part, WHOLE } from "./module.ts"
import { wordsOf } from "./names.ts"

export interface Reach {
  /** The files that take the names which changed. All paths are those of afterwards. */
  readonly users: ReadonlyArray<string>
  /** The files that take any name of a file which changed. */
  readonly importers: Answer<ReadonlyArray<string>>
  /** All that may be affected, the nearest first, or "all" if that is every file of the language. */
  readonly dependants: Answer<ReadonlyArray<string> | "all">
}

/** What other files can notice of one changed file. */
interface Noticed extends ChangedFile {
  /** The exports whose types may differ. */
  readonly names: Names
  /** Those that are worth checking first, where all may differ. */
  readonly likely: Names
  readonly isGlobal: boolean
}

const mentioners = new WeakMap<ReadonlyArray<Part>, ReadonlyMap<string, ReadonlyArray<{ readonly part: Part }>>>()

/** `names`, with those of every declaration that mentions one of them, however indirectly. */
const withMentioners = (parts: ReadonlyArray<Part>, names: Iterable<string>): Set<string> => {
  const byWord =
    mentioners.get(parts) ??
    groupBy(
      parts.flatMap((part) => Array.from(new Set(wordsOf(part.text)), (word) => ({ word, part }))),
      ({ word }) => word
    )
  mentioners.set(parts, byWord)
  const found = new Set(names)
  for (const name of found)
    for (const { part } of byWord.get(name) ?? []) for (const one of part.declares) found.add(one)
  return found
}

/** The names of a module whose types come through an import, given the names that it takes. */
const namesThrough = (parts: ReadonlyArray<Part>, one: Import, items: Import["names"]): Array<string> => [
  ...items.flatMap(({ local, exported }) => [local ?? [], exported ?? []].flat()),
  ...(parts.find((part) => contains(part, one))?.declares ?? [])
]

/** The exports that are named where two surfaces differ, or at the head of the declaration there. */
const namedInDifference = (before: Module, after: Module): Names => {
  const [old, now] = [before.surface().split("\n"), after.surface().split("\n")]
  const around = (lines: ReadonlyArray<string>, from: number, to: number): Array<string> =>
    from === to && /^(?:[^\s)\]}]|$)/.test(lines[from] ?? "")
      ? []
      : [lines.slice(0, from + 1).findLast((line) => /^[^\s)\]}]/.test(line)) ?? "", ...lines.slice(from, to)]
  const words = changedRuns(old, now).flatMap(({ from, to, newFrom, newTo }) =>
    wordsOf([...around(old, from, to), ...around(now, newFrom, newTo)].join("\n"))
  )
  return new Set(words.filter((word) => before.exports.has(word) || after.exports.has(word)))
}

/** What a module's type of each name is made from. `WHOLE` stands for what may bear on all of them. */
const definitionsIn = (
  parts: ReadonlyArray<Part>,
  imports: ReadonlyArray<Import>,
  sourceOf: (at: number) => string
) => {
  const entries = [
    ...parts.flatMap(({ declares, text }) => declares.map((name) => ({ name, text }))),
    ...imports.flatMap((one, at) => {
      if (one.form === "star" || one.form === "implicit") return { name: WHOLE, text: sourceOf(at) }
      const statement = (item?: Import["names"][number]) =>
        namesThrough(parts, one, item ? [item] : []).map((name) => ({
          name,
          text: `${sourceOf(at)} ${item?.name} ${item?.isType}`
        }))
      return one.names.length > 0 ? one.names.flatMap(statement) : statement()
    })
  ]
  return new Map(
    [...groupBy(entries, ({ name }) => name)].map(([name, own]) => [name, own.map(({ text }) => text).join("\0")])
  )
}

const changedExports = Effect.fnUntraced(function* (
  graphs: readonly [Graph, Graph],
  change: Change,
  old: Module,
  now: Module
) {
  const [oldParts, nowParts] = [old.parts?.(), now.parts?.()]
  const hasSameKind = old.file.replace(/.*?(?=\.[^/]*$)/, "") === now.file.replace(/.*?(?=\.[^/]*$)/, "")
  if (!oldParts || !nowParts || !hasSameKind) return "all"
  // A specifier means what it meant, unless some file has come or gone.
  const isRearranged = change.files.some(({ from, to }) => from !== to)
  const sourcesIn = Effect.fnUntraced(function* (
    graph: Graph,
    { file, imports }: Module,
    forward: (path: string) => string
  ) {
    const links = isRearranged ? ((yield* graph.modules([file]))[0]?.imports ?? []) : []
    return (at: number): string => filesOf(links[at]?.target).map(forward).join() || (imports[at]?.specifier ?? "")
  })
  const was = definitionsIn(oldParts, old.imports, yield* sourcesIn(graphs[0], old, change.forward))
  const is = definitionsIn(nowParts, now.imports, yield* sourcesIn(graphs[1], now, (path) => path))
  const changed = [...new Set([...was.keys(), ...is.keys()])].filter((name) => was.get(name) !== is.get(name))
  if (changed.includes(WHOLE)) return "all"
  return new Set(
    [...withMentioners(nowParts, changed)].filter((name) => old.exports.has(name) || now.exports.has(name))
  )
})

const noticeable = Effect.fnUntraced(function* (
  code: Code,
  graphs: readonly [Graph, Graph],
  change: Change,
  files: ReadonlyArray<ChangedFile>,
  isSource: (file: string) => boolean
) {
  const read = ({ modules }: Code, side: keyof ChangedFile) =>
    Effect.map(
      modules?.read(files.flatMap((file) => file[side] ?? []).filter(isSource)) ?? Effect.succeed([]),
      (all) => new Map<string | undefined, Module>(all.map((module) => [module.file, module]))
    )
  const [was, is] = [yield* read(code.of(change.before), "from"), yield* read(code.of(change.after), "to")]
  const noticed: Array<Noticed> = []
  for (const { from, to } of files) {
    const [old, now] = [was.get(from), is.get(to)]
    if (old && now && from === to && old.surface() === now.surface()) continue
    const names: Names = old && now ? yield* changedExports(graphs, change, old, now) : "all"
    const likely = names === "all" && old && now && from === to && !now.parts ? namedInDifference(old, now) : names
    noticed.push({ from, to, names, likely, isGlobal: old?.isGlobal === true || now?.isGlobal === true })
  }
  return noticed
})

/** The exports of a module whose types may differ if those of `offered` do. Nothing if it takes none of those. */
const passedOn = (module: LinkedModule, offered: ReadonlyMap<string, Names>): Names | undefined => {
  const parts = module.parts?.()
  const [local, starred] = [new Array<string>(), new Array<string>()]
  let isAffected = false
  for (const link of module.imports) {
    for (const names of filesOf(link.target).flatMap((file) => offered.get(file) ?? [])) {
      const items = link.names.filter(({ name }) => names === "all" || name === WHOLE || names.has(name))
      if (!isTaken(link, items, names)) continue
      if (!parts || link.form === "implicit") return "all"
      isAffected = true
      if (link.form !== "star") local.push(...namesThrough(parts, link, items))
      else if (names === "all") return "all"
      else starred.push(...names)
    }
  }
  if (!isAffected || !parts) return undefined
  const own =
    module.exports.size > 0 ? [...withMentioners(parts, local)].filter((name) => module.exports.has(name)) : []
  return new Set([...starred, ...own])
}

const isTaken = ({ form, target }: Link, items: Import["names"], names: Names): boolean =>
  names === "all" ||
  items.length > 0 ||
  ["star", "implicit", "type"].includes(form) ||
  (target.kind === "project" && !!target.submodules)

/** Follows names from module to module until no more are affected. */
const spread = Effect.fnUntraced(function* (graph: Graph, starts: ReadonlyMap<string, Names>) {
  const affected = new Map<string, Names>()
  const reached = new Set<string>()
  let offered = new Map<string, Names>()
  const offer = (file: string, names: Names): void => {
    const known = affected.get(file) ?? new Set<string>()
    if (known === "all" || (names !== "all" && [...names].every((name) => known.has(name)))) return
    const all = names === "all" ? names : new Set([...known, ...names])
    affected.set(file, all)
    offered.set(file, all)
  }
  for (const [file, names] of starts) offer(file, names)
  while (offered.size > 0) {
    const current = offered
    offered = new Map()
    const settled = new Set([...affected].flatMap(([file, names]) => (names === "all" ? file : [])))
    for (const module of yield* graph.importers([...current.keys()], settled)) {
      const names = passedOn(module, current)
      if (names === undefined) continue
      if (module.isGlobal) return "all"
      reached.add(module.file)
      offer(module.file, names)
    }
  }
  return [...reached]
})

/** `touched` are the files of `change` that this language's compiler reads. */
export const reachOf = Effect.fnUntraced(function* (
  code: Code,
  change: Change,
  touched: ReadonlyArray<ChangedFile>,
  isSource: (file: string) => boolean
): Effect.fn.Return<Reach, Effect.Error<Answer<never>>> {
  const [old, now] = [graphOf(code.of(change.before)), graphOf(code.of(change.after))]
  if (old === undefined || now === undefined) {
    return {
      users: [],
      importers: Effect.map(code.of(change.after).files, (all) => all),
      dependants: Effect.succeed("all")
    }
  }
  const noticed = yield* noticeable(code, [old, now], change, touched, isSource)
  const wanted = (side: keyof ChangedFile, some: ReadonlyArray<Noticed>, namesOf: (one: Noticed) => Names) =>
    new Map(some.flatMap((one) => (one[side] === undefined ? [] : [[one[side], namesOf(one)] as const])))
  const filesIn = (modules: ReadonlyArray<Module>): Array<string> => modules.map(({ file }) => file)

  // An import of a file that has come or gone may now mean another. In a touched file that has been compared already.
  const displaced = noticed.filter(({ from, to }) => from !== to)
  const isKept = new Set(touched.flatMap(({ to }) => to ?? []))
  const redirected = [
    ...filesIn(yield* old.importers([...wanted("from", displaced, () => "all").keys()])).map(change.forward),
    ...filesIn(yield* now.importers([...wanted("to", displaced, () => "all").keys()]))
  ].filter((file) => change.after.files.has(file) && !isKept.has(file))
  const usersOf = (namesOf: (one: Noticed) => Names): Answer<Array<string>> => {
    const offered = new Map(
      [...wanted("to", noticed, namesOf)].filter(([, names]) => names === "all" || names.size > 0)
    )
    return Effect.map(now.users(offered), (users) => [...new Set([...redirected, ...filesIn(users)])])
  }
  const dependants = Effect.gen(function* () {
    const isGlobal = [...noticed, ...(yield* now.modules(redirected))].some((one) => one.isGlobal)
    const starts = new Map([
      ...wanted("to", noticed, ({ names }) => names),
      ...redirected.map((file) => [file, "all"] as const)
    ])
    return isGlobal ? "all" : yield* spread(now, starts)
  })
  return {
    users: yield* usersOf(({ likely }) => likely),
    importers: yield* Effect.cached(usersOf(({ names }) => names)),
    dependants
  }
})
