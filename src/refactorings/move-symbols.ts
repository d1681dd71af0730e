/**
 * Moves top-level declarations to another file, so that every name means afterwards what it meant before.
 *
 *     move_symbols cart.ts [label] → text.ts
 *     import { label, sum } from "./cart"   →   import { sum } from "./cart"; import { label } from "./text"
 */
import * as Effect from "effect/Effect"
import type { Code } from "../code/code.ts"
import { codeOf, languageFinder, refusalOf } from "../code/front-ends.ts"
import { editImports, type ImportEdits, inTurn, scopesOf } from "../code/import-edits.ts"
import { dropOrphans, type FileNote } from "../code/import-uses.ts"
import { settleMentions } from "../code/leftovers.ts"
import { Meanings, scopeOf } from "../code/meanings.ts"
import { WHOLE } from "../code/module.ts"
import type { Project } from "../code/project.ts"
import { Rounds } from "../code/rounds.ts"
import { type ImportSite, startOf } from "../code/scope.ts"
import { type FileSpan, onStage, type Stage } from "../code/stage.ts"
import { declarationSyntaxOf, topLevelOf } from "../code/statements.ts"
import { badArgument, type Problem, Refusal } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import type { LeftoverKind } from "../model/leftover.ts"
import { type Finding, finding, type Note, note, type Refactoring, type Request } from "../plan/edits.ts"
import { someOf } from "../text/display/clip.ts"
import { newCycles } from "./move-symbols/cycles.ts"
import { checkStars, followImporters } from "./move-symbols/importers.ts"
import { stemOf } from "./move-symbols/members.ts"
import { makeMove, type Move } from "./move-symbols/move.ts"
import {
  admitNames,
  bringNeeds,
  checkGlobals,
  checkOrder,
  checkVariables,
  mendSource,
  offerNames
} from "./move-symbols/names.ts"
import { loadingNotes, mentionsOf, methodNotes, ownPlaceWarnings, referencesToMerged } from "./move-symbols/remarks.ts"
import { governAlike, moveText, respellSpecifiers } from "./move-symbols/text.ts"

export interface MoveRequest extends Request {
  readonly symbols: ReadonlyArray<string>
  readonly to: string
  readonly also?: ReadonlyArray<LeftoverKind> | undefined
}

const TEXTUAL_WAY = "To move text, use replace with symbol and move_to, and mend the imports with substitute."

/** A request in the terms of the stage. Without `names` the whole module moves. */
interface Job {
  readonly request: MoveRequest
  readonly code: Code
  readonly from: string
  readonly to: string
  readonly names: ReadonlyArray<string> | undefined
  /** The target had no code before the batch. */
  readonly isNew: boolean
}

const jobOf = Effect.fnUntraced(function* (stage: Stage, request: MoveRequest) {
  const { project, interim } = stage
  const [from, to] = [yield* stage.locate(request.file), yield* stage.locate(request.to)]
  if (!project.overlay.has(from) || !project.files.has(from)) yield* interim.tree.text(request.file, request)
  const languageOf = yield* languageFinder
  const language = languageOf(from)
  const code = language === undefined ? undefined : yield* codeOf(project, language)
  if (code?.declarations === undefined) {
    return yield* badArgument("move_symbols knows TypeScript, JavaScript, Python and Go.", TEXTUAL_WAY)
  }
  if (from === to || languageOf(to) !== language) {
    return yield* badArgument(
      `to must be another file of the same language.`,
      "Within one file, use replace with move_to."
    )
  }
  const isMerge = request.symbols.includes("*")
  const obstacle = yield* code.declarations.obstacle(from, to)
  if (obstacle) return yield* new Refusal(obstacle)
  if (isMerge && ((yield* code.declarations.isPublic(from)) || (yield* scopeOf(code, from)).servesFolder)) {
    return yield* badArgument(
      "A public entry cannot be merged away.",
      "Name its declarations in symbols: it then goes on offering them."
    )
  }
  const declared = new Set((yield* topLevelOf(code, from)).statements.flatMap(({ declares }) => declares))
  const isEdited = project.overlay.has(from)
  const names = yield* Effect.forEach(isMerge ? [] : request.symbols, (symbol) =>
    declared.has(symbol) && !isEdited
      ? Effect.succeed(symbol)
      : Effect.matchEffect(stage.symbol(from, { symbol }), {
          onSuccess: ({ name }) => Effect.succeed(declared.has(name) || !declared.has(symbol) ? name : symbol),
          onFailure: (error) => (declared.has(symbol) ? Effect.succeed(symbol) : Effect.fail(error))
        })
  )
  const { statements } = yield* topLevelOf(code.of(stage.change.before), stage.change.backward(to))
  const isNew = statements.every(({ kind }) => kind === "preamble")
  return { request, code, from, to, names: isMerge ? undefined : names, isNew } satisfies Job
})

/** The collected edits of imports, for the sites as they stand after some rounds. */
const importEdits = Effect.fnUntraced(function* (move: Move, rounds: Rounds) {
  const edits = new Map<string, ImportEdits>()
  const files = [...move.imports.keys()].filter((file) => !(move.isMerge && file === move.source.file))
  for (const { module, sites } of yield* scopesOf(rounds.code, files)) {
    const { add, remove, retarget, model } = move.importsOf(module.file)
    const byStart = new Map(sites.map((site) => [startOf(site), site]))
    const now = (site: ImportSite): Array<ImportSite> => {
      const found = byStart.get(rounds.shifted(module.file, startOf(site)))
      return found ? [found] : []
    }
    // What a moved function imported from the target is now the target's own.
    const inner = sites.filter(
      ({ item, nesting }) =>
        module.file === move.target.file &&
        nesting === "local" &&
        item?.name !== WHOLE &&
        item?.name === item?.local &&
        module.exports.has(item?.name ?? "")
    )
    const own = yield* Effect.filter(inner, ({ file, from }) =>
      Effect.map(new Meanings(rounds.code).fileOf(file, from), (one) => one === file)
    )
    edits.set(module.file, {
      model,
      add: add.map((wanted) => ({ ...wanted, beside: wanted.beside && now(wanted.beside)[0] })),
      remove: [...new Set([...remove.flatMap(now), ...own])],
      retarget: retarget.flatMap((one) => now(one.site).map((site) => ({ ...one, site })))
    })
  }
  return edits
})

/** Writes what has been collected: the text, then the imports, and then the exports that are still missing. */
const write = Effect.fnUntraced(function* (move: Move, text: ReadonlyArray<FileSpan>) {
  const rounds = new Rounds(move.code)
  rounds.apply(text)
  for (const [file, places] of groupBy(move.withdrawn, (place) => place.file)) {
    const entries = new Set(places.map(({ start }) => rounds.shifted(file, start)))
    const spans = yield* (yield* declarationSyntaxOf(rounds.code)).withdraw(file, entries)
    rounds.apply(spans.map((span) => ({ ...span, file })))
  }
  rounds.apply(yield* editImports(rounds.code, yield* importEdits(move, rounds)))
  for (const [file, offers] of groupBy(move.offers, (offer) => offer.file)) {
    const syntax = yield* declarationSyntaxOf(rounds.code)
    const present = new Set((yield* syntax.read(file)).exports.map(({ exported }) => exported))
    const missing = offers.filter(({ exported }) => present.size < present.add(exported).size)
    rounds.apply((yield* syntax.offer(file, missing)).map((span) => ({ ...span, file })))
  }
  return rounds
})

const filesOf = (spans: ReadonlyArray<FileSpan>): Array<string> => [...new Set(spans.map(({ file }) => file))]

const without = (code: Code, file: string): Code =>
  code.of(code.project.with({ written: new Map([[file, undefined]]) }))

interface Done {
  readonly job: Job
  readonly move: Move
  /** Of the project that the job started from. */
  readonly spans: ReadonlyArray<FileSpan>
  readonly after: Project
  readonly notes: ReadonlyArray<FileNote>
}

/** Gives the problems instead, if there are any. */
const carryOut = Effect.fnUntraced(function* (stage: Stage, job: Job, project: Project, typesApart: boolean) {
  const { from, to, names } = job
  const { also = [] } = job.request
  const preparing = new Rounds(job.code.of(project))
  const syntax = yield* declarationSyntaxOf(preparing.code)
  const apart = names && syntax.separate ? yield* syntax.separate(from, new Set(names)) : []
  preparing.apply([
    ...(yield* governAlike(preparing.code, from, to, job.isNew)),
    ...apart.map((span) => ({ ...span, file: from }))
  ])

  const move = yield* makeMove(preparing.code, from, to, names)
  yield* admitNames(move)
  yield* checkGlobals(move)
  checkVariables(move)
  checkOrder(move)
  yield* offerNames(move)
  yield* bringNeeds(move, typesApart)
  yield* respellSpecifiers(move)
  yield* followImporters(move, also)
  yield* mendSource(move, typesApart)
  const spans = moveText(move)
  if (move.problems.length > 0) return move.problems

  const rounds = yield* write(move, spans)
  const result = (): Code => (move.isMerge ? without(rounds.code, from) : rounds.code)
  const notes: Array<FileNote> = []
  // An import that goes may have been the last use of another, as a guard is of `TYPE_CHECKING`.
  for (let files = filesOf(spans); files.length > 0;) {
    const orphans = yield* dropOrphans(move.code, result(), files)
    rounds.apply(orphans.spans)
    notes.push(...orphans.notes)
    files = filesOf(orphans.spans)
  }
  rounds.apply(yield* result().keepModules?.(project, move.isMerge ? [] : [from]) ?? Effect.succeed([]))
  if (move.isMerge) {
    const { exact, mentions } = yield* referencesToMerged(stage, move, result().project)
    const taken = mentions.flatMap(({ kind, respelled: text, ...place }) =>
      text !== undefined && also.includes(kind) ? { ...place, text } : []
    )
    rounds.apply([...exact, ...taken].map(({ file, start, end, text }) => ({ file, start, end, text })))
  }
  const after = result()
  yield* checkStars(move, after)
  if (move.problems.length > 0) return move.problems
  notes.push(...(yield* loadingNotes(move, after)))
  return {
    job,
    move,
    spans: inTurn(project, preparing.spans, rounds.spans),
    after: after.project,
    notes
  } satisfies Done
})

const isDone = (result: Done | ReadonlyArray<Problem>): result is Done => "move" in result

/** Carries the jobs out in turn. One that is refused is tried again after the others, which may make room for it. */
const carryOutAll = Effect.fnUntraced(function* (stage: Stage, jobs: ReadonlyArray<Job>, typesApart: boolean) {
  const done: Array<Done> = []
  const waiting = new Set(jobs)
  const refusals = new Map<Job, ReadonlyArray<Problem>>()
  for (let count = Infinity; waiting.size < count;) {
    count = waiting.size
    for (const job of waiting) {
      const isNew = job.isNew && !done.some((one) => one.job.to === job.to)
      const work = carryOut(stage, { ...job, isNew }, done.at(-1)?.after ?? stage.project, typesApart)
      const result = yield* Effect.catch(work, (error) => Effect.succeed([refusalOf(error, TEXTUAL_WAY)]))
      if (!isDone(result)) refusals.set(job, result)
      else if (waiting.delete(job)) done.push(result)
    }
  }
  const project = done.at(-1)?.after ?? stage.project
  const findings = [...waiting].flatMap(
    (job) => refusals.get(job)?.map((problem) => finding(job.request, problem)) ?? []
  )
  const languages = groupBy(waiting.size > 0 ? [] : done.map(({ move }) => move), ({ code }) => code.language)
  for (const moves of languages.values()) {
    for (const { move, problem } of yield* newCycles(moves, stage.project, project)) {
      findings.push(...done.flatMap((one) => (one.move === move ? finding(one.job.request, problem) : [])))
    }
  }
  return { done, project, findings, isComplete: waiting.size === 0 }
})

/** Declarations that take the same way move as one, whichever operation names them. A merge takes what the others leave. */
const joinJobs = (jobs: ReadonlyArray<Job>): Array<Job> =>
  Array.from(groupBy(jobs, ({ from, to }) => `${from}\0${to}`).values(), (same) => ({
    ...same[0],
    names: same.some(({ names }) => !names) ? undefined : same.flatMap(({ names = [] }) => names)
  })).sort((a, b) => Number(!a.names) - Number(!b.names))

const moveAll = Effect.fnUntraced(function* (stage: Stage, requests: readonly [MoveRequest, ...Array<MoveRequest>]) {
  const results = yield* Effect.forEach(requests, (request) =>
    Effect.catch(jobOf(stage, request), (error) => Effect.succeed(finding(request, refusalOf(error, TEXTUAL_WAY))))
  )
  const refusals = results.filter((one) => "problem" in one)
  const jobs = joinJobs(results.filter((one) => "request" in one))
  const plain = yield* carryOutAll(stage, jobs, false)
  const hasTypes = ({ move: { source } }: Done): boolean =>
    source.scope.passesImportsOn && source.scope.references.some(({ isType }) => isType)
  const mayHelp = plain.isComplete && plain.findings.length > 0 && plain.done.some(hasTypes)
  const { done, project, findings, isComplete } = mayHelp ? yield* carryOutAll(stage, jobs, true) : plain
  if (refusals.length > 0 || !isComplete) return [...refusals, ...findings]

  const remarks: Array<Finding | Note> = [...findings]
  let spans: ReadonlyArray<FileSpan> = []
  for (const { job, move, notes, spans: own } of done) {
    const { request } = job
    const name = move.isMerge ? request.file : `${stemOf(job.from)}.${someOf([...move.names], 3)}`
    spans = inTurn(stage.project, spans, own)
    remarks.push(
      ...ownPlaceWarnings(move).map((problem) => finding(request, problem)),
      ...[...notes, ...(yield* methodNotes(move, project))].map(({ file, text }) =>
        note({ ...request, file: project.pathOf(file) }, text)
      ),
      settleMentions(stage, request, { name, mentions: yield* mentionsOf(stage, move, project), project }).finding
    )
  }
  const removed = jobs.flatMap(({ from, names }) => (names ? [] : from))
  const owners = new Map(
    done.flatMap(({ job, spans: own }) => own.map(({ file }) => [file, job.request.origin] as const))
  )
  const owned = spans.flatMap((span) =>
    removed.includes(span.file) ? [] : { ...span, relocates: true, origin: owners.get(span.file) ?? requests[0].origin }
  )
  const shared = {
    sharedBy: requests.map(({ origin }) => origin),
    encoding: requests.find((one) => one.encoding)?.encoding
  }
  const retouches = stage.retouch(requests[0], owned, removed)
  return [...remarks, ...retouches.map((one) => (one.kind === "retouch" ? { ...one, ...shared } : one))]
})

export const moveSymbols = (requests: readonly [MoveRequest, ...Array<MoveRequest>]): Refactoring =>
  onStage(requests[0], TEXTUAL_WAY, (stage) => moveAll(stage, requests))
