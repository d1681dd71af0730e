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
import { dropOrphans, unloadedModules } from "../code/import-uses.ts"
import { type Mention, settleMentions } from "../code/leftovers.ts"
import { earlyReads, type EarlyRead } from "../code/loading.ts"
import { scopeOf } from "../code/meanings.ts"
import { occurrencesOf, wordsOf } from "../code/names.ts"
import { Passages } from "../code/passages.ts"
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
import { lineEnd, lineStart } from "../text/offsets.ts"
import { checkStars, followImporters } from "./move-symbols/importers.ts"
import { dottedUsesOf, stemOf } from "./move-symbols/members.ts"
import { makeMove, type Move, referencesIn } from "./move-symbols/move.ts"
import { admitNames, bringNeeds, checkVariables, mendSource, offerNames } from "./move-symbols/names.ts"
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
  return { request, code, from, to, names: isMerge ? undefined : names } satisfies Job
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
    edits.set(module.file, {
      model,
      add: add.map((wanted) => ({ ...wanted, beside: wanted.beside && now(wanted.beside)[0] })),
      remove: [...new Set(remove)].flatMap(now),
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

const without = (code: Code, file: string): Code =>
  code.of(code.project.with({ written: new Map([[file, undefined]]) }))

/** A warning for moved code that asks in which file it stands. */
const ownPlaceWarnings = (move: Move): Array<Problem> => {
  const { source, syntax } = move
  const passages = new Passages(source.file, source.text)
  const found = [...(syntax.ownPlace ? source.text.matchAll(syntax.ownPlace) : [])].filter(
    ({ index }) =>
      move.takes(index) && (passages.at(index) === "code" || move.going.some(({ start }) => start === index))
  )
  const words = [...new Set(found.map(([word]) => word))].join(", ")
  const where = move.where(
    source.file,
    found.map(({ index }) => ({ start: index }))
  )
  const message = `The moved code asks where it is, by ${words} (${where}), and will get another answer.`
  return found.length > 0
    ? [{ code: "LEFTOVERS", severity: "warning", message, hint: "Check what it does with that." }]
    : []
}

interface Done {
  readonly job: Job
  readonly move: Move
  /** Of the project that the job started from. */
  readonly spans: ReadonlyArray<FileSpan>
  readonly after: Code
  readonly notes: ReadonlyArray<{ readonly file: string; readonly text: string }>
  readonly pinned: ReadonlySet<string>
}

const carryOut = Effect.fnUntraced(function* (job: Job, project: Project, typesApart: boolean) {
  const { from, to, names, request } = job
  const outer = new Rounds(job.code.of(project))
  const hasCode = (yield* topLevelOf(outer.code.of(project.origin), to)).statements.some(
    ({ kind }) => kind !== "preamble"
  )
  outer.apply(yield* governAlike(outer.code, from, to, !hasCode))
  const move = yield* makeMove(outer.code, from, to, names)
  yield* admitNames(move)
  checkVariables(move)
  yield* offerNames(move)
  yield* bringNeeds(move, typesApart)
  yield* respellSpecifiers(move)
  const pinned = (yield* followImporters(move, request.also ?? [])) ?? new Set<string>()
  yield* mendSource(move, typesApart)
  const text = moveText(move)
  if (move.problems.length > 0) return move.problems

  const rounds = yield* write(move, text)
  const written = move.isMerge ? without(rounds.code, from) : rounds.code
  const touched = new Set([to, ...text.map(({ file }) => file)])
  if (move.isMerge) touched.delete(from)
  const orphans = yield* dropOrphans(move.code, written, [...touched])
  rounds.apply(orphans.spans)
  const after = move.isMerge ? without(rounds.code, from) : rounds.code
  yield* checkStars(move, after)
  if (move.problems.length > 0) return move.problems
  const retargeted = [...move.imports.values()].flatMap(({ retarget }) => retarget.map(({ site }) => site))
  const notes = [...orphans.notes, ...(yield* unloadedModules(move.code, after, move.isMerge ? [] : retargeted))]
  return { job, move, spans: inTurn(project, outer.spans, rounds.spans), after, notes, pinned } satisfies Done
})

const isDone = (result: Done | ReadonlyArray<Problem>): result is Done => "move" in result

/** The names that stay and that the moved code needs, however indirectly. */
const leftBehind = ({ source, moved, names }: Move): Array<string> => {
  const reached = new Set(moved)
  for (const passage of reached) {
    for (const { name, isType } of referencesIn(source, [passage])) {
      for (const other of isType ? [] : source.statements) if (other.declares.includes(name)) reached.add(other)
    }
  }
  return [...new Set([...reached].flatMap(({ declares }) => declares))].filter((name) => !names.has(name))
}

/** The cycles that can fail on loading, and that the moves make. Those that a later move undoes do not count. */
const newCycles = Effect.fnUntraced(function* (all: ReadonlyArray<Done>, before: Project, after: Project) {
  const findings: Array<Finding> = []
  for (const some of groupBy(
    all.filter(({ move }) => !move.syntax.sharesScope),
    ({ job }) => job.code.language
  ).values()) {
    const [
      {
        job: { code }
      }
    ] = some
    const merged = new Map(some.flatMap(({ job }) => (job.names ? [] : [[job.from, job.to] as const])))
    const keyOf = ({ site, from }: EarlyRead): string =>
      JSON.stringify([merged.get(site.file) ?? site.file, merged.get(from) ?? from, site.item?.name])
    const files = [...new Set(some.flatMap(({ job }) => [job.to, job.from]))]
    const reads = yield* earlyReads(
      code.of(after),
      some.map(({ job }) => job.to).filter((file) => after.files.has(file))
    )
    const known =
      reads.length > 0
        ? yield* earlyReads(
            code.of(before),
            files.filter((file) => before.files.has(file))
          )
        : []
    const old = new Set(known.map(keyOf))
    const fresh = reads.filter((read) => !old.has(keyOf(read)))
    const ownerOf = ({ site, from }: EarlyRead): Done =>
      some.find(({ job }) => job.to === site.file || job.to === from) ?? some[0]
    for (const [{ job, move }, own] of groupBy(fresh, ownerOf)) {
      const isDirect = ({ site, from }: EarlyRead): boolean =>
        [site.file, from].every((file) => file === job.from || file === job.to)
      const { site, cycle } = own.find(isDirect) ?? own[0]
      const needed = leftBehind(move)
      const users = move.source.statements.filter(
        (one) => !move.moved.has(one) && referencesIn(move.source, [one]).some(({ name }) => move.names.has(name))
      )
      const others = needed.length > 0 ? needed : users.flatMap(({ declares }) => declares)
      const message = `This makes a cycle that can fail on loading, as ${after.pathOf(site.file)} needs ${site.item?.local ?? "its names"} at once: ${cycle.map((file) => after.pathOf(file)).join(" → ")}.${others.length > 0 ? ` ${someOf(others, 40)} would have to move too.` : ""}`
      const hint = `${others.length > 0 ? "Add those to symbols" : "Choose another file"}, or set allow to ["IMPORT_CYCLE"].`
      findings.push(finding(job.request, { code: "IMPORT_CYCLE", message, hint }))
    }
  }
  return findings
})

/** What still says that a moved name is in the source. The places are of `project`, which is the result. */
const mentionsOf = Effect.fnUntraced(function* ({ move, pinned }: Done, project: Project) {
  const { source, code, offered, isMerge } = move
  const isGone = (name: string | undefined): boolean =>
    isMerge || (offered.has(name ?? "") && !pinned.has(name ?? "") && !move.kept.has(name ?? ""))
  const mentions: Array<Mention> = (yield* dottedUsesOf(code, source.file, project))
    .filter(({ member }) => isGone(member))
    .map(({ file, start, end, kind }) => ({ file, start, end, kind: kind === "exact" ? "strings" : kind }))
  const languageOf = yield* languageFinder
  const stem = stemOf(source.file)
  for (const file of (yield* project.holding([stem])).filter((one) => languageOf(one) !== code.language)) {
    const text = project.read(file) ?? ""
    for (const start of occurrencesOf(stem, text, undefined)) {
      const words = wordsOf(text.slice(lineStart(text, start), lineEnd(text, start)))
      if (!words.includes("import") || !words.some((word) => offered.has(word) && isGone(word))) continue
      const kind = file.endsWith(".ipynb")
        ? "unsure"
        : new Passages(file, text).at(start) === "docs"
          ? "docs"
          : "strings"
      mentions.push({ file, start, end: start + stem.length, kind, isTolerated: true })
    }
  }
  for (const mention of move.mentions) {
    const [old, now] = [code.project.read(mention.file) ?? "", project.read(mention.file) ?? ""]
    const line = old.slice(lineStart(old, mention.start), lineEnd(old, mention.start))
    const start = now.indexOf(line) + mention.start - lineStart(old, mention.start)
    if (now.includes(line)) mentions.push({ ...mention, start, end: start + mention.end - mention.start })
  }
  return mentions
})

/** Carries the jobs out in turn. One that is refused is tried again after the others, which may make room for it. */
const carryOutAll = Effect.fnUntraced(function* (stage: Stage, jobs: ReadonlyArray<Job>, typesApart: boolean) {
  const done: Array<Done> = []
  let project = stage.project
  let refusals: Array<Finding> = []
  for (
    let waiting = jobs, count = -1;
    count < done.length;
    waiting = jobs.filter((job) => !done.some((one) => one.job === job))
  ) {
    count = done.length
    refusals = []
    for (const job of waiting) {
      const result = yield* Effect.catch(carryOut(job, project, typesApart), (error) =>
        Effect.succeed([refusalOf(error, TEXTUAL_WAY)])
      )
      if (!isDone(result)) refusals.push(...result.map((problem) => finding(job.request, problem)))
      else if (done.push(result)) project = result.after.project
    }
  }
  const cycles = refusals.length > 0 ? [] : yield* newCycles(done, stage.project, project)
  return { done, project, refusals, cycles }
})

const moveAll = Effect.fnUntraced(function* (stage: Stage, requests: readonly [MoveRequest, ...Array<MoveRequest>]) {
  const findings: Array<Finding | Note> = []
  const each = yield* Effect.forEach(requests, (request) =>
    Effect.catch(jobOf(stage, request), (error) =>
      Effect.sync(() => void findings.push(finding(request, refusalOf(error, TEXTUAL_WAY))))
    )
  )
  // Declarations that take the same way move as one, whichever operation names them.
  const jobs = Array.from(
    groupBy(
      each.flatMap((job) => job ?? []),
      ({ from, to }) => `${from}\0${to}`
    ).values(),
    (same) => ({
      ...same[0],
      names: same.some(({ names }) => !names) ? undefined : same.flatMap(({ names = [] }) => names)
    })
  ).sort((a, b) => Number(!a.names) - Number(!b.names))
  const plain = yield* carryOutAll(stage, jobs, false)
  const hasTypes = ({ move }: Done): boolean =>
    move.source.scope.passesImportsOn && move.source.scope.references.some(({ isType }) => isType)
  const { done, project, refusals, cycles } =
    plain.cycles.length > 0 && plain.done.some(hasTypes) ? yield* carryOutAll(stage, jobs, true) : plain
  if (findings.length + refusals.length > 0) return [...findings, ...refusals]

  const removed = jobs.flatMap(({ from, names }) => (names ? [] : from))
  const spans = done
    .reduce<ReadonlyArray<FileSpan>>((all, one) => inTurn(stage.project, all, one.spans), [])
    .filter(({ file }) => !removed.includes(file))
  for (const one of done) {
    const {
      job: { request },
      move,
      notes
    } = one
    const name = move.isMerge ? request.file : `${stemOf(move.source.file)}.${someOf([...move.names], 3)}`
    findings.push(
      ...ownPlaceWarnings(move).map((problem) => finding(request, problem)),
      ...notes.map(({ file, text }) => note({ ...request, file: project.pathOf(file) }, text)),
      settleMentions(stage, request, { name, mentions: yield* mentionsOf(one, project), project }).finding
    )
  }
  const owners = new Map(
    done.flatMap(({ job, spans: own }) => own.map(({ file }) => [file, job.request.origin] as const))
  )
  const retouches = stage.retouch(
    requests[0],
    spans.map((span) => ({ ...span, origin: owners.get(span.file) ?? requests[0].origin })),
    removed
  )
  return [...cycles, ...findings, ...retouches]
})

export const moveSymbols = (requests: readonly [MoveRequest, ...Array<MoveRequest>]): Refactoring =>
  onStage(requests[0], TEXTUAL_WAY, (stage) => moveAll(stage, requests))
