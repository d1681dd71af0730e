/**
 * Keeps imports, and the other exact references, working across a batch's moves. What else may name them is listed.
 *
 *     move src/cart.ts → src/shop/cart.ts
 *     import { total } from "./cart"   →   import { total } from "./shop/cart"
 */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Change } from "../code/change.ts"
import type { Code, Moves, Update } from "../code/code.ts"
import { codeOf, languageFinder, LanguageServer } from "../code/front-ends.ts"
import { graphOf } from "../code/graph.ts"
import { withSpans } from "../code/import-edits.ts"
import { hasModules } from "../code/languages.ts"
import { settleMentions } from "../code/leftovers.ts"
import { type EarlyRead, earlyReads } from "../code/loading.ts"
import type { MoveMention } from "../code/mentions.ts"
import { classify, type MoveSpan, survey } from "../code/moved-references.ts"
import { lineAt } from "../code/places.ts"
import type { Project } from "../code/project.ts"
import { onStage, type Stage } from "../code/stage.ts"
import type { Problem } from "../model/diagnostic.ts"
import { isCode } from "../model/file-kinds.ts"
import { groupBy } from "../model/group.ts"
import type { LeftoverKind } from "../model/leftover.ts"
import { parentsOf, type Rename } from "../model/plan.ts"
import { type Finding, finding, type Note, note, type Refactoring, type Subject } from "../plan/edits.ts"

const TEXTUAL_WAY = "Leave update_imports out, and mend the imports with substitute."
const OWN_PLACE_HINT = "These start from the moved file's folder: check that they still lead where they did."

export type MoveRequest = Subject & { readonly also?: ReadonlyArray<LeftoverKind> | undefined }

/** A move, with the operation that asks for it. */
type Move = Rename & MoveRequest

type SomeMoves = readonly [Move, ...Array<Move>]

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

/** The files of one language whose imports the moves may affect. `taken` are the files of before that move. */
const importersIn = Effect.fnUntraced(function* (code: Code, moves: Moves, taken: ReadonlyArray<string>) {
  const [graph, modules, earlier] = [graphOf(code), code.modules, code.of(moves.before).modules]
  if (!graph || !modules || !earlier) return []
  const arrived = new Set(taken.map(moves.forward))
  // A file that arrives may take the place of another in imports that name neither of the move's paths.
  const keys = [...(yield* earlier.keysOf(taken)), ...(yield* modules.keysOf([...arrived]))]
  const moved = (yield* code.files).filter((file) => arrived.has(file))
  return [...new Set([...(yield* graph.mentioning(keys)), ...moved])]
})

/** A move of nothing but another language's code is refused. Beside code that is understood, it gets a warning. */
const otherLanguageIn = (files: ReadonlyArray<string>): Problem | undefined => {
  const other = files.find((file) => isCode(file) && !hasModules(file) && !/\.(?:sh|bash|zsh|ps1|ipynb)$/.test(file))
  if (other === undefined) return undefined
  const message = `update_imports does not know the language of ${other}.`
  return files.some(hasModules)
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

const takenBy = ({ files }: Change, { moveOf }: Moves): Array<string> =>
  files.flatMap(({ from, to }) => (from !== undefined && to !== undefined && moveOf(from) ? from : []))

/** The languages whose imports are read, and may reach `taken`. Any may import a file that is no source. */
const codesFor = Effect.fnUntraced(function* (project: Project, taken: ReadonlyArray<string>) {
  const languageOf = yield* languageFinder
  const importing = taken.every(languageOf) ? taken : [...project.files.keys()].filter((file) => project.isOwn(file))
  const languages = [...new Set(importing.flatMap((file) => languageOf(file) ?? []))]
  const codes = yield* Effect.forEach(languages, (language) => codeOf(project, language))
  return codes.filter(({ modules }) => modules)
})

const subjectOf = (own: SomeMoves, move: Rename): Move => own.find(({ from }) => from === move.from) ?? own[0]

/** The retouches for `spans` and for the mentions that `also` takes, and a finding for the rest. */
const settle = (stage: Stage, own: SomeMoves, spans: ReadonlyArray<MoveSpan>, mentions: ReadonlyArray<MoveMention>) => {
  const settled = own.flatMap((move) => {
    const byName = groupBy(
      mentions.filter((one) => one.move.from === move.from),
      ({ name }) => name
    )
    const path = { name: stage.project.pathOf(move.from), mentions: byName.get(undefined) ?? [], also: move.also }
    const places = [...byName].flatMap(([name, some]) => (name ? { name, mentions: some, hint: OWN_PLACE_HINT } : []))
    return [path, ...places].map((one) => settleMentions(stage, move, one))
  })
  const owned = spans.map(({ move, ...span }) => ({ ...span, origin: subjectOf(own, move).origin }))
  return [
    ...stage.retouch(own[0], [...owned, ...settled.flatMap((one) => one.spans)]),
    ...settled.map((one) => one.finding)
  ]
}

/** A module that enters or leaves a package changes what runs before it, which can close a cycle of imports. */
const cyclesIn = Effect.fnUntraced(function* (code: Code, moves: Moves, own: SomeMoves) {
  const { project, declarations } = code
  const entries = own.flatMap((move) =>
    [declarations?.loadedBefore?.(move.from, move.to), declarations?.loadedBefore?.(move.to, move.from)]
      .flatMap((files) => files ?? [])
      .flatMap((file) => (moves.moveOf(moves.backward(file)) ? [] : { file, move }))
  )
  const files = [...new Set(entries.map(({ file }) => file))]
  const reads = files.length > 0 ? yield* earlyReads(code, files) : []
  if (reads.length === 0) return []
  const keyOf = (file: string, from: string): string => JSON.stringify([file, from])
  const readers = [...new Set(reads.map(({ site }) => moves.backward(site.file)))]
  const old = yield* earlyReads(
    code.of(moves.before),
    readers.filter((file) => moves.before.files.has(file))
  )
  const known = new Set(old.map(({ site, from }) => keyOf(moves.forward(site.file), moves.forward(from))))
  const fresh = reads.filter(({ site, from }) => !known.has(keyOf(site.file, from)))
  const isAtEntry = ({ site, from }: EarlyRead): boolean => files.includes(site.file) || files.includes(from)
  const read = fresh.find(isAtEntry) ?? fresh[0]
  if (read === undefined) return []
  const cycle = read.cycle()
  const message = `This makes a cycle that can fail on loading, since a package runs before its modules: ${cycle.map((file) => project.pathOf(file)).join(" → ")}.`
  const hint = 'Choose another folder, change one of those imports in the same batch, or set allow to ["IMPORT_CYCLE"].'
  const move = entries.find(({ file }) => cycle.includes(file))?.move ?? own[0]
  return [finding(move, { code: "IMPORT_CYCLE", message, hint })]
})

const update = Effect.fnUntraced(function* (stage: Stage, own: SomeMoves) {
  const { project, change } = stage
  const moves = movesOf(change, own)
  const taken = takenBy(change, moves)
  const surveyed = yield* survey(stage, moves, taken)

  // Imports are judged by the settings as repointed, so that those through an alias stay when its target follows.
  const settings = surveyed.texts.flatMap(({ spans }) => spans).filter(({ file }) => /\.jsonc?$/.test(file))
  const languages = yield* Effect.forEach(
    yield* codesFor(withSpans(project, settings), taken),
    Effect.fnUntraced(function* (code) {
      const importers = yield* importersIn(code, moves, taken)
      const updates = yield* code.modules?.followMoves(moves, importers) ?? Effect.succeed([])
      return { code, importers, updates, spans: updates.flatMap((one) => ("text" in one ? one : [])) }
    })
  )
  const updates = languages.flatMap((one) => one.updates)
  const remarks = [
    ...updates.flatMap((one) => remarkOf(change, subjectOf(own, one.move), one)),
    ...[...groupBy(taken, moves.moveOf)].flatMap(([move, some]) => {
      const problem = otherLanguageIn(some)
      return move && problem ? finding(subjectOf(own, move), problem) : []
    })
  ]
  const findings = remarks.filter((one) => one.kind === "finding")
  if (findings.some(({ problem }) => problem.severity !== "warning" && problem.code !== "NOT_CHECKED")) return findings

  const { exact, mentions } = yield* classify(surveyed, languages)
  const cycles = yield* Effect.forEach(languages, ({ code, spans }) =>
    code.declarations?.loadedBefore ? cyclesIn(code.of(withSpans(project, spans)), moves, own) : Effect.succeed([])
  )
  return [
    ...remarks,
    ...cycles.flat(),
    ...settle(stage, own, [...languages.flatMap(({ spans }) => spans), ...exact], mentions)
  ]
})

/** A plain move lists exact references too. Where imports are read, a guard names those that it breaks. */
const list = Effect.fnUntraced(function* (stage: Stage, all: SomeMoves) {
  const isUnread = (file: string): boolean => isCode(file) && !hasModules(file)
  const everything = movesOf(stage.change, all)
  const unread = new Set(takenBy(stage.change, everything).filter(isUnread).map(everything.moveOf))
  const [first, ...others] = all.filter((move) => unread.has(move) || move.also?.length)
  if (first === undefined) return []
  const moves = movesOf(stage.change, [first, ...others])
  const taken = takenBy(stage.change, moves)
  const codes = yield* codesFor(stage.project, taken.filter(hasModules))
  const languages = codes.map((code) => ({ code, importers: [], spans: [] }))
  const { exact, mentions } = yield* classify(yield* survey(stage, moves, taken), languages)
  const strings = exact.map(({ text, ...place }): MoveMention => ({ ...place, kind: "strings", respelled: text }))
  return settle(stage, [first, ...others], [], [...strings, ...mentions])
})

const onMoves =
  (work: typeof list | typeof update) =>
  (requests: ReadonlyArray<MoveRequest>): Refactoring =>
  (interim) => {
    const byOperation = new Map(requests.map((request) => [request.origin.op, request]))
    const [first, ...others] = interim.renames.filter(({ origin }) => byOperation.has(origin.op))
    if (first === undefined) return Effect.succeed([])
    return onStage(first, TEXTUAL_WAY, (stage) => {
      const placed = (move: Rename & Subject): Move => ({
        ...move,
        also: byOperation.get(move.origin.op)?.also,
        from: stage.project.fileOf(move.from),
        to: stage.project.fileOf(move.to)
      })
      return work(stage, [placed(first), ...others.map(placed)])
    })(interim)
  }

export const updateImports = onMoves(update)

/** For moves without `update_imports`. A host that provides no `LanguageServer` has no project to search. */
export const listMentions =
  (requests: ReadonlyArray<MoveRequest>): Refactoring =>
  (interim) =>
    Effect.flatMap(Effect.serviceOption(LanguageServer), (service) =>
      Option.isSome(service) || requests.some(({ also }) => also?.length)
        ? onMoves(list)(requests)(interim)
        : Effect.succeed([])
    )
