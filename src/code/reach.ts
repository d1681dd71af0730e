/** Which files a change can give new type errors: what others can notice of it, and who those are. */
import * as Effect from "effect/Effect"
import { groupBy } from "../model/group.ts"
import { changedRuns } from "../text/diffs/diff.ts"
import type { Change, ChangedFile } from "./change.ts"
import type { Answer, Code } from "./code.ts"
import { type Graph, graphOf, type Names } from "./graph.ts"
import { filesOf, GLOBALS, type Import, type Module, type Part, WHOLE } from "./module.ts"
import { occurrencesOf, wordsOf } from "./names.ts"
import { changesGlobals, namesThrough, spread, withMentioners } from "./spread.ts"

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
const definitionsIn = (module: Module, parts: ReadonlyArray<Part>, sourceOf: (at: number) => string) => {
  const entries = [
    ...parts.flatMap(({ declares, text }) => declares.map((name) => ({ name, text }))),
    ...module.imports.flatMap((one, at) => {
      // Attributes follow the specifier.
      const source = [sourceOf(at), ...wordsOf(module.text.slice(one.end, one.statement.end))].join(" ")
      if (one.form === "star" || one.form === "implicit") {
        const keywords = wordsOf(module.text.slice(one.statement.start, one.start))
        return { name: WHOLE, text: [...keywords, source].join(" ") }
      }
      const statement = (item?: Import["names"][number]) =>
        namesThrough(parts, one, item ? [item] : []).map((name) => ({
          name,
          text: `${source} ${item?.name} ${item?.isType}`
        }))
      return one.names.length > 0 ? one.names.flatMap(statement) : statement()
    })
  ]
  return new Map(
    [...groupBy(entries, ({ name }) => name)].map(([name, own]) => [name, own.map(({ text }) => text).join("\0")])
  )
}

/** The names of the parts that stand in another order. An assignment narrows a type only for what follows it. */
const reordered = (before: ReadonlyArray<Part>, after: ReadonlyArray<Part>): Array<string> => {
  const keptOf = (parts: ReadonlyArray<Part>, others: ReadonlyArray<Part>): Array<Part> => {
    const texts = new Set(others.map(({ text }) => text))
    return parts.filter(({ text }) => texts.has(text))
  }
  const old = keptOf(before, after)
  return keptOf(after, before).flatMap(({ text, declares }, at) => (text === old[at]?.text ? [] : declares))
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
    return (at: number): string => {
      const target = links[at]?.target
      if (target?.kind !== "project") return imports[at]?.specifier ?? ""
      return [...filesOf(target).map(forward), target.isOwnDefault].join()
    }
  })
  const was = definitionsIn(old, oldParts, yield* sourcesIn(graphs[0], old, change.forward))
  const is = definitionsIn(now, nowParts, yield* sourcesIn(graphs[1], now, (path) => path))
  const changed = [...new Set([...was.keys(), ...is.keys()])].filter((name) => was.get(name) !== is.get(name))
  if (changed.includes(WHOLE)) return "all"
  return new Set(
    [...withMentioners(nowParts, [...changed, ...reordered(oldParts, nowParts)])].filter(
      (name) => name === GLOBALS || old.exports.has(name) || now.exports.has(name)
    )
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
    // A file that moves may take its globals out of one program and into another.
    const isGlobal = [old, now].some((module) => changesGlobals(module, from === to ? names : "all"))
    noticed.push({ from, to, names, likely, isGlobal })
  }
  return noticed
})

/** The names that a user of `offered` spells. Nothing if it need spell none, as for a default export. */
const wordsFor = (offered: ReadonlyMap<string, Names>): Set<string> | undefined => {
  const words = new Set([...offered.values()].flatMap((names) => (names === "all" ? "default" : [...names])))
  return words.has("default") ? undefined : words
}

/** The files that take some names, and spell them or pass them on. One that only holds their namespace is no user. */
const usersOf = Effect.fnUntraced(function* (graph: Graph, language: string, offered: ReadonlyMap<string, Names>) {
  const users = yield* graph.users(offered)
  const items = groupBy(
    users.flatMap(({ imports }) => imports.flatMap(({ names }) => names)),
    ({ name }) => name
  )
  const words = wordsFor(offered)
  for (const word of words ?? []) {
    for (const { local, exported, accesses = [] } of items.get(word) ?? []) {
      for (const alias of [exported ?? local, ...accesses.map((one) => one.exported)]) words?.add(alias ?? word)
    }
  }
  const isUser = ({ text, imports }: Module): boolean =>
    words === undefined ||
    words.has("default") ||
    imports.some(({ form }) => form === "star") ||
    [...words].some((word) => occurrencesOf(word, text, language).length > 0)
  return users.filter(isUser).map(({ file }) => file)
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

  // An import of a file that has come or gone may now mean another. In a noticed file that has been compared already.
  const displaced = noticed.filter(({ from, to }) => from !== to)
  const isKept = new Set(touched.flatMap(({ to }) => to ?? []))
  const isCompared = new Set(noticed.map(({ to }) => to))
  const redirected = [
    ...filesIn(yield* old.importers([...wanted("from", displaced, () => "all").keys()])).map(change.forward),
    ...filesIn(yield* now.importers([...wanted("to", displaced, () => "all").keys()]))
  ].filter((file) => change.after.files.has(file) && !isCompared.has(file))
  const offered = (namesOf: (one: Noticed) => Names): Map<string, Names> =>
    new Map([...wanted("to", noticed, namesOf)].filter(([, names]) => names === "all" || names.size > 0))
  const withUsers = (names: ReadonlyMap<string, Names>): Answer<Array<string>> =>
    Effect.map(usersOf(now, code.language, names), (users) => [...new Set([...redirected, ...users])])
  const likely = offered((one) => one.likely)
  // After a rename, or for a new export, a search shows that no graph need be walked.
  const words = wordsFor(likely)
  const holding = words?.size ? yield* change.after.holdingAmong([...words], yield* code.of(change.after).files) : []
  const hasUsers = words === undefined || holding.some((file) => !isKept.has(file))
  const dependants = Effect.gen(function* () {
    const isGlobal = [...noticed, ...(yield* now.modules(redirected))].some((one) => one.isGlobal)
    const starts = new Map([
      ...wanted("to", noticed, ({ names }) => names),
      ...redirected.map((file) => [file, "all"] as const)
    ])
    return isGlobal ? "all" : yield* spread(now, starts)
  })
  return {
    users: hasUsers ? yield* withUsers(likely) : [...new Set(redirected)],
    importers: yield* Effect.cached(withUsers(offered(({ names }) => names))),
    dependants
  }
})
