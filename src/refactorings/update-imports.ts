/**
 * Keeps imports working across a batch's moves.
 *
 *     move src/cart.ts → src/shop/cart.ts
 *     import { total } from "./cart"   →   import { total } from "./shop/cart"
 */
import * as Effect from "effect/Effect"
import { type Change, changeBy } from "../code/change.ts"
import type { Answer, Code, Moves, Update } from "../code/code.ts"
import { outsideRoot } from "../code/edge.ts"
import { codeOf, languageFinder, openProject, refusalOf } from "../code/front-ends.ts"
import { graphOf } from "../code/graph.ts"
import { isCode } from "../code/languages.ts"
import { findMentions } from "../code/mentions.ts"
import type { Problem } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { parentsOf, type Rename } from "../model/plan.ts"
import { assemble } from "../plan/assemble.ts"
import { type Finding, finding, type Note, note, type Subject } from "../plan/edits.ts"
import type { ImportWriter } from "../plan/planner.ts"
import type { Retouch } from "../plan/retouch.ts"
import { lineNumberAt } from "../text/offsets.ts"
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

/** The updates of one file, as the planner takes them. */
const carriedOut = (
  { after, backward }: Change,
  subjectOf: (move: Rename) => Subject,
  updates: readonly [Update, ...Array<Update>]
) => {
  const [{ file, move }] = updates
  const text = after.read(file) ?? ""
  const path = after.pathOf(backward(file))
  const results = updates.flatMap((update): Array<Finding | Note> => {
    const subject = subjectOf(update.move)
    if ("note" in update) return [note({ ...subject, file: after.pathOf(file) }, update.note)]
    if (!("problem" in update)) return []
    const { problem, start } = update
    if (start === undefined) return [finding(subject, problem)]
    return [finding({ ...subject, file: path }, { ...problem, line: lineNumberAt(text, start) })]
  })
  const spans = updates.flatMap((update) =>
    "text" in update
      ? { origin: subjectOf(update.move).origin, start: update.start, end: update.end, text: update.text }
      : []
  )
  const retouch: Retouch = { kind: "retouch", origin: subjectOf(move).origin, file: path, text, spans }
  return { file, results, retouch: spans.length > 0 ? retouch : undefined }
}

export const updateImports: ImportWriter = Effect.fnUntraced(function* (outcomes, { root }) {
  const asking = outcomes.flatMap(({ rename, target: { edit } }) =>
    rename && edit.kind === "rename" && edit.updatesImports ? { origin: edit.origin, file: edit.file, rename } : []
  )
  const [first] = asking
  if (first === undefined) return []
  const work = Effect.gen(function* () {
    const project = yield* openProject(root)
    const languageOf = yield* languageFinder
    const change = changeBy(project, assemble(root, outcomes))
    const own = asking.map(({ rename, ...subject }) => ({
      ...subject,
      from: project.fileOf(rename.from),
      to: project.fileOf(rename.to)
    }))
    const moves = movesOf(change, own)
    const subjectOf = (move: Rename): Subject => own.find(({ from }) => from === move.from) ?? first
    const taken = change.files.flatMap(({ from, to }) =>
      from !== undefined && to !== undefined && moves.moveOf(from) ? from : []
    )

    // Any language may import a file that is no source.
    const importing = taken.every(languageOf) ? taken : [...project.files.keys()].filter((file) => project.isOwn(file))
    const languages = [...new Set(importing.flatMap((file) => languageOf(file) ?? []))]
    const codes = (yield* Effect.forEach(languages, (language) => codeOf(change.after, language))).filter(
      ({ modules }) => modules
    )
    const updating: Answer<Array<ReadonlyArray<Update>>> = Effect.forEach(codes, (code) =>
      updatesIn(code, moves, taken)
    )
    const files = [...groupBy((yield* updating).flat(), ({ file }) => file).values()].map((some) =>
      carriedOut(change, subjectOf, some)
    )

    const isKnown = (file: string): boolean => codes.some(({ language }) => language === languageOf(file))
    const retouched = files.flatMap(({ file, retouch }) => (retouch ? { file, retouch } : []))
    const outside = outsideRoot(
      project,
      retouched.map(({ file }) => file)
    )
    const problems = [
      ...files.flatMap(({ results }) => results),
      ...(outside ? [finding(first, outside)] : []),
      ...[...groupBy(taken, moves.moveOf)].flatMap(([move, some]) => {
        const problem = otherLanguageIn(some, isKnown)
        return move && problem ? finding(subjectOf(move), problem) : []
      })
    ]
    const isRefused = problems.some(
      (one) => one.kind === "finding" && one.problem.severity !== "warning" && one.problem.code !== "NOT_CHECKED"
    )
    if (isRefused) return problems
    const finished = change.after.withTexts(
      retouched.map(({ file, retouch }) => [file, applySpans(retouch.text, retouch.spans)])
    )
    const mentions = yield* findMentions(moves, finished, codes, languageOf)
    return [
      ...retouched.map(({ retouch }) => retouch),
      ...problems,
      ...mentions.map(({ move, problem }) => finding(subjectOf(move), problem))
    ]
  })
  return yield* Effect.catchTag(work, "LanguageServerError", (error) =>
    Effect.succeed([finding(first, refusalOf(error, TEXTUAL_WAY))])
  )
})
