/**
 * Keeps imports working across a batch's moves.
 *
 *     move src/cart.ts → src/shop/cart.ts
 *     import { total } from "./cart"   →   import { total } from "./shop/cart"
 */
import * as Effect from "effect/Effect"
import type { Change } from "../code/change.ts"
import type { Code, Moves, Update } from "../code/code.ts"
import { codeOf, languageFinder } from "../code/front-ends.ts"
import { graphOf } from "../code/graph.ts"
import { isCode } from "../code/languages.ts"
import { settleMentions } from "../code/leftovers.ts"
import { findMentions } from "../code/mentions.ts"
import { lineAt } from "../code/places.ts"
import { onStage, type Stage } from "../code/stage.ts"
import type { Problem } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { parentsOf, type Rename } from "../model/plan.ts"
import { type Finding, finding, type Note, note, type Refactoring, type Subject } from "../plan/edits.ts"
import { applySpans } from "../text/splice.ts"

const TEXTUAL_WAY = "Leave update_imports out, and mend the imports with substitute."

/** A move, with the operation that asks for it. */
type Move = Rename & Subject

const movesOf = ({ before, after, forward, backward }: Change, moves: ReadonlyArray<Move>): Moves => {
  const byPath = new Map(moves.map((move) => [move.from, move]))
  return {
    before,
    forward,
    backward,
    moves,
    moveOf: (path) => [path, ...parentsOf(path)].map((from) => byPath.get(from)).find(Boolean),
    isTyped: (file, code) => after.overlay.has(file) && !before.read(backward(file))?.includes(code)
  }
}

/** The updates in one language. `taken` are the files of before that move. */
const updatesIn = Effect.fnUntraced(function* (code: Code, moves: Moves, taken: ReadonlyArray<string>) {
  const [graph, modules, earlier] = [graphOf(code), code.modules, code.of(moves.before).modules]
  if (!graph || !modules || !earlier) return []
  const arrived = new Set(taken.map(moves.forward))
  // A file that arrives may take the place of another in imports that name neither of the move's paths.
  const keys = [...(yield* earlier.keysOf(taken)), ...(yield* modules.keysOf([...arrived]))]
  const moved = (yield* code.files).filter((file) => arrived.has(file))
  return yield* modules.followMoves(moves, [...new Set([...(yield* graph.mentioning(keys)), ...moved])])
})

/** A move of nothing but another language's code is refused. Beside code that is understood, it gets a warning. */
const otherLanguageIn = (files: ReadonlyArray<string>, isKnown: (file: string) => boolean): Problem | undefined => {
  const other = files.find((file) => isCode(file) && !isKnown(file) && !/\.(?:sh|bash|zsh|ps1|ipynb)$/.test(file))
  if (other === undefined) return undefined
  const message = `update_imports does not know the language of ${other}.`
  return files.some(isKnown)
    ? { code: "NOT_CHECKED", message, hint: "Look for what includes or imports such files with search_files." }
    : { code: "NO_LANGUAGE_SERVER", message, hint: TEXTUAL_WAY }
}

/** What an update has to say, if it is no change to a text. */
const remarkOf = ({ after, backward }: Change, subject: Subject, update: Update): Array<Finding | Note> => {
  const { file } = update
  if ("note" in update) return [note({ ...subject, file: after.pathOf(file) }, update.note)]
  if (!("problem" in update)) return []
  const { problem, start } = update
  if (start === undefined) return [finding(subject, problem)]
  const { line } = lineAt(after, { file, start })
  return [finding({ ...subject, file: after.pathOf(backward(file)) }, { ...problem, line })]
}

const update = Effect.fnUntraced(function* (stage: Stage, own: readonly [Move, ...Array<Move>]) {
  const { project, change } = stage
  const languageOf = yield* languageFinder
  const moves = movesOf(change, own)
  const subjectOf = (move: Rename): Subject => own.find(({ from }) => from === move.from) ?? own[0]
  const taken = change.files.flatMap(({ from, to }) =>
    from !== undefined && to !== undefined && moves.moveOf(from) ? from : []
  )

  // Any language may import a file that is no source.
  const importing = taken.every(languageOf) ? taken : [...project.files.keys()].filter((file) => project.isOwn(file))
  const languages = [...new Set(importing.flatMap((file) => languageOf(file) ?? []))]
  const codes = (yield* Effect.forEach(languages, (language) => codeOf(project, language))).filter(
    ({ modules }) => modules
  )
  const updates = (yield* Effect.forEach(codes, (code) => updatesIn(code, moves, taken))).flat()
  const spans = updates.flatMap(({ move, ...one }) => ("text" in one ? { ...one, origin: subjectOf(move).origin } : []))

  const isKnown = (file: string): boolean => codes.some(({ language }) => language === languageOf(file))
  const results = [
    ...stage.retouch(own[0], spans),
    ...updates.flatMap((one) => remarkOf(change, subjectOf(one.move), one)),
    ...[...groupBy(taken, moves.moveOf)].flatMap(([move, some]) => {
      const problem = otherLanguageIn(some, isKnown)
      return move && problem ? finding(subjectOf(move), problem) : []
    })
  ]
  const findings = results.filter((one) => one.kind === "finding")
  if (findings.some(({ problem }) => problem.severity !== "warning" && problem.code !== "NOT_CHECKED")) return findings
  const texts = [...groupBy(spans, ({ file }) => file)].map(
    ([file, some]) => [file, applySpans(project.read(file) ?? "", some)] as const
  )
  const updated = project.withTexts(texts)
  const found = yield* findMentions(moves, updated, codes, languageOf)
  return [
    ...results,
    ...found.map((one) => settleMentions(stage, subjectOf(one.move), { ...one, project: updated }).finding)
  ]
})

export const updateImports =
  (operations: ReadonlyArray<Subject>): Refactoring =>
  (interim) => {
    const wanted = new Set(operations.map(({ origin }) => origin.op))
    const [first, ...others] = interim.renames.filter(({ origin }) => wanted.has(origin.op))
    if (first === undefined) return Effect.succeed([])
    return onStage(first, TEXTUAL_WAY, (stage) => {
      const placed = (move: Move): Move => ({
        ...move,
        from: stage.project.fileOf(move.from),
        to: stage.project.fileOf(move.to)
      })
      return update(stage, [placed(first), ...others.map(placed)])
    })(interim)
  }
