/** What a move cannot mend, and so tells: the places that still name the source, and code whose behaviour may change. */
import * as Effect from "effect/Effect"
import type { Code, Moves } from "../../code/code.ts"
import { languageFinder } from "../../code/front-ends.ts"
import { unloadedModules } from "../../code/import-uses.ts"
import type { Mention } from "../../code/leftovers.ts"
import { Meanings, scopeOf } from "../../code/meanings.ts"
import { classify, survey } from "../../code/moved-references.ts"
import { occurrencesOf, wordsOf } from "../../code/names.ts"
import { Passages } from "../../code/passages.ts"
import type { Project } from "../../code/project.ts"
import { Stage } from "../../code/stage.ts"
import { topLevelOf } from "../../code/statements.ts"
import type { Problem } from "../../model/diagnostic.ts"
import { someOf } from "../../text/display/clip.ts"
import { lineEnd, lineStart } from "../../text/offsets.ts"
import { dottedUsesOf, stemOf } from "./members.ts"
import type { Move } from "./move.ts"

/** A warning for moved code that asks in which file it stands. */
export const ownPlaceWarnings = (move: Move): Array<Problem> => {
  const { source, syntax, going } = move
  const passages = new Passages(source.file, source.text)
  const isCode = (start: number): boolean => passages.at(start) === "code" || going.some((use) => use.start === start)
  const matches = syntax.ownPlace ? [...source.text.matchAll(syntax.ownPlace)] : []
  const found = matches.flatMap(({ 0: word, index: start }) =>
    move.takes(start) && isCode(start) ? { word, start } : []
  )
  if (found.length === 0) return []
  const words = [...new Set(found.map(({ word }) => word))].join(", ")
  const message = `The moved code asks where it is, by ${words} (${move.where(source.file, found)}), and will get another answer.`
  return [{ code: "LEFTOVERS", severity: "warning", message, hint: "Check what it does with that." }]
}

/** Notes on the code that ran on loading, and that some files no longer load. */
export const loadingNotes = Effect.fnUntraced(function* (move: Move, after: Code) {
  const { code, source, target, imports, moved, isMerge, syntax } = move
  if (isMerge || syntax.sharesScope) return []
  const retargeted = [...imports.values()].flatMap(({ retarget }) => retarget.map(({ site }) => site))
  const notes = yield* unloadedModules(code, after, retargeted)
  const [here, there] = [yield* scopeOf(after, source.file), yield* scopeOf(after, target.file)]
  if (!source.scope.actsOnLoad || !there.actsOnLoad || ![...moved].some(({ runsCode }) => runsCode)) return notes
  const loading = here.sites.filter(({ isType, nesting }) => !isType && nesting !== "local")
  const loaded = yield* Effect.forEach(loading, ({ from }) => new Meanings(after).fileOf(source.file, from))
  const text = `It does not load ${after.project.pathOf(target.file)}, where the moved code now runs on loading.`
  return loaded.includes(target.file) ? notes : [...notes, { file: source.file, text }]
})

/** A note on the methods that stay behind their type, where each is a declaration of its own, as in Go. */
export const methodNotes = Effect.fnUntraced(function* ({ code, source, names, isMerge }: Move, after: Project) {
  if (isMerge || !after.files.has(source.file)) return []
  const { statements } = yield* topLevelOf(code.of(after), source.file)
  const methods = statements
    .flatMap(({ declares }) => declares)
    .filter((name) => name.includes(".") && names.has(name.slice(0, name.indexOf("."))))
  if (methods.length === 0) return []
  return [{ file: source.file, text: `Methods move only if symbols names them. These stay: ${someOf(methods, 12)}` }]
})

/** Where a place of an earlier state is in `project`, found by its text. */
const foundAgain = (earlier: Project, project: Project, mention: Mention): Mention => {
  const [old, now] = [earlier.read(mention.file) ?? "", project.read(mention.file) ?? ""]
  const word = old.slice(mention.start, mention.end)
  const count = occurrencesOf(word, old.slice(mention.end), undefined).length
  // A move changes the imports at the top of a file, so the word is counted from the end.
  const start = occurrencesOf(word, now, undefined).at(-1 - count) ?? 0
  return { ...mention, start, end: Math.min(now.length, start + word.length) }
}

/** What names a merged module by its path or its dotted name, in `project`. To those it is a file that has moved. */
export const referencesToMerged = Effect.fnUntraced(function* ({ interim }: Stage, move: Move, project: Project) {
  const rename = { from: move.source.file, to: move.target.file }
  const stage = new Stage({ ...interim, changes: [], texts: [], renames: [], placedIn: () => [] }, project)
  const moves: Moves = {
    before: move.code.project,
    forward: (path) => (path === rename.from ? rename.to : path),
    backward: (path) => path,
    moves: [rename],
    moveOf: (path) => (path === rename.from ? rename : undefined),
    isTyped: () => false
  }
  const languages = [{ code: move.code.of(project), importers: [], spans: [] }]
  const { exact, mentions } = yield* classify(yield* survey(stage, moves, [rename.from]), languages)
  return { exact, mentions: mentions.filter(({ name }) => name === undefined) }
})

/** What still says that a moved name is in the source. The places are of `project`, which is the result. */
export const mentionsOf = Effect.fnUntraced(function* (stage: Stage, move: Move, project: Project) {
  const { source, code, offered, pinned, kept, isMerge, syntax } = move
  if (isMerge) return (yield* referencesToMerged(stage, move, project)).mentions
  const isGone = (name: string = ""): boolean => offered.has(name) && !pinned.has(name) && !kept.has(name)
  const dotted = syntax.sharesScope ? [] : yield* dottedUsesOf(code, source.file, project)
  const mentions = dotted
    .filter(({ member, taken }) => isGone(member) || taken.some(isGone))
    .map(({ file, start, end, kind }): Mention => {
      const own = file.endsWith(".ipynb") ? "unsure" : kind === "exact" ? "strings" : kind
      return { file, start, end, kind: own, isTolerated: true }
    })

  // Imports that no front end reads stand in prose, and in the templates of other languages.
  const [languageOf, stem] = [yield* languageFinder, stemOf(source.file)]
  const holding = offered.size > 0 && !source.scope.passesImportsOn ? yield* project.holding([stem]) : []
  for (const file of holding.filter((one) => languageOf(one) !== code.language)) {
    const text = project.read(file) ?? ""
    const passages = new Passages(file, text)
    for (const start of occurrencesOf(stem, text, undefined)) {
      const words = wordsOf(text.slice(lineStart(text, start), lineEnd(text, start)))
      if (!words.includes("import") || !words.some(isGone)) continue
      mentions.push({ file, start, end: start + stem.length, kind: passages.at(start) === "docs" ? "docs" : "strings" })
    }
  }

  const stub = syntax.stubOf?.(source.file) ?? source.file
  for (const name of stub !== source.file && project.files.has(stub) ? offered.keys() : []) {
    const [start] = occurrencesOf(name, project.read(stub) ?? "", code.language)
    if (start !== undefined)
      mentions.push({ file: stub, start, end: start + name.length, kind: "unsure", isTolerated: true })
  }
  return [...mentions, ...move.mentions.map((mention) => foundAgain(code.project, project, mention))]
})
