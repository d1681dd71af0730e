/** Classes, once each, the places outside imports that name what moves: exact references, strings and docs. */
import * as Effect from "effect/Effect"
import { mapFiles } from "../model/concurrency.ts"
import { groupBy } from "../model/group.ts"
import type { Rename } from "../model/plan.ts"
import type { Range } from "../text/offsets.ts"
import { escapeRegex } from "../text/regex.ts"
import type { Code, Moves } from "./code.ts"
import { dottedNameIn, findDottedNames } from "./dotted-names.ts"
import { builtInLanguageOf, hasModules } from "./languages.ts"
import { MentionSearch, type MoveMention, wordsFor } from "./mentions.ts"
import { type Followed, followReferences } from "./moved-paths.ts"
import { occurrencesOf } from "./names.ts"
import { isRecorded, Passages } from "./passages.ts"
import { isSettings } from "./path-references.ts"
import type { FileSpan, Stage } from "./stage.ts"

export type MoveSpan = FileSpan & { readonly move: Rename }

export interface Survey {
  readonly stage: Stage
  readonly moves: Moves
  /** The files of before that move. */
  readonly taken: ReadonlyArray<string>
  /** The texts that may name them, each with its paths whose reader is known. */
  readonly texts: ReadonlyArray<Followed & { readonly passages: Passages }>
}

const NOTHING: Followed = { spans: [], stuck: [], settled: [] }

/** Reads the files that hold a word of a moved path, the moved ones, and settings that git ignores. */
export const survey = Effect.fnUntraced(function* (stage: Stage, moves: Moves, taken: ReadonlyArray<string>) {
  const { project } = stage
  const settings = [...project.files.keys()].filter(
    (file) => file.includes(".json") && isSettings(file) && project.isOwn(file)
  )
  const holding = yield* project.holding([...new Set(moves.moves.flatMap(wordsFor))], settings)
  const moved = taken.map(moves.forward).filter((file) => project.isOwn(file))
  const texts = yield* mapFiles(new Set([...holding, ...moved]), (file) => {
    const passages = new Passages(file, project.read(file) ?? "")
    return { passages, ...(isRecorded(file) ? NOTHING : followReferences(stage, moves, passages)) }
  })
  return { stage, moves, taken, texts } satisfies Survey
})

/** Where text that no front end reads, such as a notebook or a doctest, takes a module from its package by `from`. */
const fromImportsOf = (move: Rename, name: string, passages: Passages): Array<MoveMention> => {
  const { file, text } = passages
  const [parent, last] = [name.slice(0, Math.max(0, name.lastIndexOf("."))), name.slice(name.lastIndexOf(".") + 1)]
  if (parent === "" || !text.includes(`from ${parent} import`)) return []
  const before = new RegExp(`\\bfrom ${escapeRegex(parent)} import (?:\\([^)]*|[\\w ,]*)$`)
  return occurrencesOf(last, text, undefined).flatMap((start) => {
    if (!before.test(text.slice(Math.max(0, start - 1000), start))) return []
    const passage = passages.at(start)
    if (passage === "code" && hasModules(file)) return []
    return { move, file, start, end: start + last.length, kind: passage === "docs" ? "docs" : "strings" }
  })
}

/** The dotted names of what moves in one language, each with its new spelling. */
const dottedNamesIn = Effect.fnUntraced(function* ({ stage, moves, texts }: Survey, code: Code) {
  const within = { project: stage.project, backward: moves.backward, texts: texts.map(({ passages }) => passages) }
  const namesAfter = ({ to }: Rename): ReadonlyArray<string> => code.modules?.namesOf(to) ?? []
  const exact: Array<MoveSpan> = []
  const others: Array<MoveMention> = []
  for (const move of moves.moves) {
    const found = yield* findDottedNames(code.of(moves.before), { path: move.from, within })
    const kept = namesAfter(move)
    for (const name of new Set(code.of(moves.before).modules?.namesOf(move.from))) {
      if (!kept.includes(name)) others.push(...within.texts.flatMap((passages) => fromImportsOf(move, name, passages)))
    }
    for (const { file, start, end, kind, module } of found.filter((one) => !kept.includes(one.module.name))) {
      const isNewName = (name: string): boolean =>
        name.length >= module.name.length &&
        `${stage.project.read(file)?.slice(start, end)}.`.replace(":", ".").startsWith(`${name}.`)
      if (!stage.origin({ file, start, end }) && moves.moves.flatMap(namesAfter).some(isNewName)) continue
      const place = { move, file, start, end: module.end }
      const text = isRecorded(file) ? undefined : yield* dottedNameIn(code, file, move.to, module.name)
      if (kind === "exact" && text !== undefined) exact.push({ ...place, text })
      else others.push({ ...place, kind: kind === "docs" ? kind : "strings", respelled: text })
    }
  }
  return { exact, others }
})

const overlaps = (ranges: ReadonlyArray<Range>, place: Range): boolean =>
  ranges.some(({ start, end }) => start < place.end && place.start < end)

/** Gives each range of a file to the first place that asks for it. */
const firstComers = (taken: ReadonlyArray<FileSpan>) => {
  const given = new Map<string, Array<Range>>(groupBy(taken, ({ file }) => file))
  return <Place extends Range & { readonly file: string }>(places: ReadonlyArray<Place>): Array<Place> =>
    places.filter((place) => {
      const ranges = given.get(place.file) ?? []
      if (overlaps(ranges, place)) return false
      ranges.push(place)
      given.set(place.file, ranges)
      return true
    })
}

/** What one language's imports need. */
export interface Importing {
  readonly code: Code
  /** The files whose imports the moves may affect. */
  readonly importers: ReadonlyArray<string>
  readonly spans: ReadonlyArray<FileSpan>
}

export const classify = Effect.fnUntraced(function* (surveyed: Survey, languages: ReadonlyArray<Importing>) {
  const { stage, moves, taken, texts } = surveyed
  const codes = languages.map(({ code }) => code)
  const search = new MentionSearch(stage, moves, taken, codes)
  const imports = languages.flatMap(({ spans }) => spans)
  const unclaimed = firstComers(imports)
  const dotted = yield* Effect.forEach(codes, (code) => dottedNamesIn(surveyed, code))
  const exact = unclaimed([...texts.flatMap(({ spans }) => spans), ...dotted.flatMap((one) => one.exact)])
  const rewritten = groupBy([...imports, ...exact], ({ file }) => file)

  const unresolved = yield* Effect.forEach(languages, ({ code, importers }) => search.unresolved(code, importers))
  const mentions = unresolved.flat()
  for (const [at, { passages, stuck, settled }] of texts.entries()) {
    const { file } = passages
    const modules = codes.find(({ language }) => language === builtInLanguageOf(file))?.modules
    const paths = search.pathsIn(passages, [...settled, ...(rewritten.get(file) ?? [])])
    const [module] = modules && paths.some(({ kind }) => kind === "strings") ? yield* modules.read([file]) : []
    for (const place of stuck) mentions.push({ ...place, kind: "strings" })
    for (const one of [...paths, ...search.namesIn(passages, hasModules(file))]) {
      if (one.isBuilt || !overlaps(module?.imports ?? [], one)) mentions.push(one)
    }
    if (at % 100 === 99) yield* Effect.yieldNow
  }
  return { exact, mentions: unclaimed([...mentions, ...dotted.flatMap(({ others }) => others)]) }
})
