/**
 * The one planner: from changes to a `Plan`, reading only. Each step reports what it finds and passes on what is still
 * sound, so a refusal lists every problem. Only a limit of the whole batch stops it early.
 */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import { type Change, type Changes, editsOf } from "../model/change.ts"
import { type AllowableCode, Refusal } from "../model/diagnostic.ts"
import { IO_CONCURRENCY } from "../model/limits.ts"
import { type Plan, renamer } from "../model/plan.ts"
import type { SyntaxChecker } from "../syntax/checker.ts"
import { findSyntaxErrors } from "../syntax/gate.ts"
import type { Finder } from "../workspace/finder.ts"
import { type Locate, makeLocate } from "../workspace/locate.ts"
import { missingFile } from "../workspace/read.ts"
import { assemble } from "./assemble.ts"
import { withoutConflicts } from "./conflicts.ts"
import { checkCounts, type Tally } from "./counts.ts"
import { type Document, groupByFile, openDocument } from "./documents.ts"
import { Findings } from "./findings.ts"
import { expandGlob } from "./globs.ts"
import { limitBytes, limitEdits, limitFiles } from "./limits.ts"
import { deleteOutcome, lengthAfter, moveOutcome, type Outcome, writeOutcome } from "./outcomes.ts"
import { withOverwrites } from "./overwrites.ts"
import { checkChecksum, checkPaths } from "./preconditions.ts"
import { readRanges, revise, type Revision } from "./revisions.ts"
import { findTargets, mayCreate, type Target } from "./targets.ts"

export type PlanServices = FileSystem | Path | Finder | SyntaxChecker

const sum = <A>(items: Iterable<A>, amount: (item: A) => number): number =>
  [...items].reduce((total, item) => total + amount(item), 0)

/** Does `work` for each item, reports its refusal against the item's change, and gives the results of the others. */
const eachSound = <Item, A, R>(
  items: ReadonlyArray<Item>,
  subject: (item: Item) => Target,
  work: (item: Item) => Effect.Effect<A, Refusal, R>,
  findings: Findings
): Effect.Effect<Array<A>, never, R> =>
  Effect.forEach(items, (item) => findings.attempt(subject(item).change, work(item)), {
    concurrency: IO_CONCURRENCY
  }).pipe(Effect.map((results) => results.filter((result) => result !== undefined)))

const reviseAll = Effect.fnUntraced(function* (
  changes: ReadonlyArray<Change>,
  documents: ReadonlyArray<Document>,
  findings: Findings
): Effect.fn.Return<Array<Revision>, Refusal> {
  const ranges = readRanges(documents, findings)
  const tallies = new Map<number, Tally>()
  const revisions: Array<Revision> = []
  let edits = 0
  for (const document of documents) {
    const revision = revise(document, ranges, tallies, findings)
    yield* limitEdits((edits += revision.spans.length))
    revisions.push(revision)
  }
  checkCounts(changes, tallies, findings)
  return revisions.filter(({ document }) => !document.targets.some(({ change }) => findings.failed(change.origin)))
})

const checkSyntax = Effect.fnUntraced(function* (outcomes: ReadonlyArray<Outcome>, findings: Findings) {
  const renamed = renamer(outcomes.flatMap(({ rename }) => rename ?? []))
  const written = outcomes.flatMap(({ target, text }) => (text ? [{ ...text, file: renamed(text.path), target }] : []))
  for (const [{ target }, problem] of yield* findSyntaxErrors(written)) findings.report(target.change, problem)
})

const reportIdle = (
  changes: ReadonlyArray<Change>,
  outcomes: ReadonlyArray<Outcome>,
  skipped: ReadonlySet<number>,
  findings: Findings
): void => {
  const settled = new Set([...skipped, ...outcomes.flatMap(({ origins }) => origins.map(({ op }) => op))])
  for (const change of changes) {
    const { origin } = change
    if (settled.has(origin.op) || findings.failed(origin)) continue
    settled.add(origin.op)
    const file = change.kind === "glob" ? change.include.join(", ") : change.file
    findings.report(
      { origin, file },
      { code: "NO_CHANGE", message: "This changes nothing.", hint: "The file is already so." }
    )
  }
}

const targetsOf = Effect.fnUntraced(function* (
  root: string,
  changes: ReadonlyArray<Change>,
  locate: Locate,
  findings: Findings
) {
  yield* limitEdits(sum(changes, (change) => editsOf(change).length || 1))
  const expanded = yield* Effect.forEach(changes, (change) =>
    change.kind === "glob" ? expandGlob(root, change, locate, findings) : Effect.succeed([change])
  )
  yield* limitFiles(new Set(expanded.flat().map(({ file }) => file)).size)
  return yield* findTargets(expanded.flat(), locate, findings)
})

const findOutcomes = Effect.fnUntraced(function* (
  root: string,
  given: ReadonlyArray<Change>,
  mayOverwrite: boolean,
  findings: Findings
): Effect.fn.Return<Array<Outcome>, Refusal, PlanServices> {
  const locate = yield* makeLocate(root)
  const changes = mayOverwrite ? yield* withOverwrites(given, locate, findings) : given
  const apart = withoutConflicts(yield* targetsOf(root, changes, locate, findings), findings)
  const itself = (target: Target): Target => target
  // Finding a near name reads a directory, and no reply has room for more of them.
  const unnamed = new Set(apart.filter(({ at, change }) => !at.info && !mayCreate(change)).slice(50))
  const checked = (target: Target) =>
    unnamed.has(target) ? Effect.fail(missingFile(target.at.path)) : Effect.as(checkPaths(target), target)
  const targets = yield* eachSound(apart, itself, checked, findings)
  const deletes = targets.filter(({ change }) => change.kind === "delete")
  const groups = groupByFile(targets.filter(({ change }) => change.kind !== "delete" && change.kind !== "move"))
  const sizeOf = ({ at, source }: Target): number => Number(at.info?.size ?? 0) + Number(source?.info?.size ?? 0)
  yield* limitBytes(sum(deletes, sizeOf) + sum(groups, ([first]) => sizeOf(first)))

  const documents = yield* eachSound(groups, ([first]) => first, openDocument, findings)
  const bytesOf = new Map(documents.flatMap(({ targets, before }) => targets.map((target) => [target, before?.bytes])))
  const summed = targets.filter(({ change }) => change.checksum !== undefined)
  yield* eachSound(summed, itself, (target) => checkChecksum(target, bytesOf.get(target), locate), findings)

  const revisions = yield* reviseAll(changes, documents, findings)
  yield* limitBytes(sum(deletes, sizeOf) + sum(revisions, lengthAfter))
  const outcomes = [
    ...revisions.map(writeOutcome),
    ...(yield* eachSound(deletes, itself, deleteOutcome, findings)),
    ...targets.map(moveOutcome)
  ].filter((outcome) => outcome !== undefined)
  yield* checkSyntax(outcomes, findings)

  const revised = new Set(revisions.flatMap(({ document }) => document.targets))
  const skipped = groups.flat().filter((target) => !revised.has(target))
  reportIdle(changes, outcomes, new Set(skipped.map(({ change }) => change.origin.op)), findings)
  return outcomes.sort((a, b) => a.target.change.origin.op - b.target.change.origin.op)
})

/** The plan for `input` in the real directory `root`. */
export const plan = Effect.fnUntraced(function* (
  root: string,
  input: Changes,
  allow: ReadonlyArray<AllowableCode>
): Effect.fn.Return<Plan, never, PlanServices> {
  const findings = new Findings(allow.filter((code) => code !== "CREATE_ON_EXISTING"))
  for (const unreadable of input.unreadable) findings.report(unreadable, unreadable.problem)
  const outcomes = yield* findings.attempt(
    { origin: { op: -1 }, file: "" },
    findOutcomes(root, input.changes, allow.includes("CREATE_ON_EXISTING"), findings)
  )
  return { ...assemble(root, outcomes ?? []), ...findings.summary() }
})

/** The paths that `input` would touch, whether or not its edits would apply. */
export const touchedBy = Effect.fnUntraced(function* (
  root: string,
  input: Changes
): Effect.fn.Return<Array<Target>, Refusal, FileSystem | Path | Finder> {
  const findings = new Findings([])
  const targets = yield* targetsOf(root, input.changes, yield* makeLocate(root), findings)
  const problem = input.unreadable[0]?.problem ?? findings.summary().diagnostics[0]
  return problem ? yield* new Refusal(problem) : targets
})
