/**
 * The planner: from edits to a `Plan`, reading only. Each step reports what it finds and passes on the rest, so that a
 * refusal lists every problem. Only a limit of the whole batch stops it early.
 */
import * as Effect from "effect/Effect"
import { Path } from "effect/Path"
import { type AllowableCode, type Diagnostic, isError, Refusal } from "../model/diagnostic.ts"
import { sumOf } from "../model/group.ts"
import { type Plan, renamer } from "../model/plan.ts"
import { reporting } from "../model/progress.ts"
import type { SyntaxChecker } from "../syntax/checker.ts"
import { isWindows } from "../workspace/windows.ts"
import { assemble } from "./assemble.ts"
import { withoutConflicts } from "./conflicts.ts"
import type { Changes, FileEdit, Finding, Note, Refactoring, Request, Resolution, ResolveServices } from "./edits.ts"
import { Findings } from "./findings.ts"
import { limitBytes, limitEdits, limitFiles } from "./limits.ts"
import { withoutModes } from "./modes.ts"
import { lengthAfter, type Outcome, removeOutcome, renameOutcome, renamesOf, writeOutcome } from "./outcomes.ts"
import type { Place } from "./places.ts"
import { checkChecksum, checkPaths } from "./preconditions.ts"
import { placedIn, withRetouches } from "./retouch.ts"
import { revisionsOf } from "./revisions.ts"
import { findTargets, type Target } from "./targets.ts"
import { makeTree, type Tree } from "./tree.ts"

export type PlanServices = ResolveServices | SyntaxChecker

/** Looks at what a batch would do to `tree`, and finds what is wrong with the result. */
export type Guard = (
  outcomes: ReadonlyArray<Outcome>,
  tree: Tree
) => Effect.Effect<ReadonlyArray<Finding | Note>, Refusal, PlanServices>

type Step<A> = Effect.fn.Return<A, Refusal, ResolveServices>

interface Resolved {
  readonly tree: Tree
  readonly edits: ReadonlyArray<FileEdit>
  /** The operations that have changed a text which a refactoring then changed too. */
  readonly effective: ReadonlyArray<number>
  /** Each request, with the tree that its resolver saw. */
  readonly requests: ReadonlyArray<Request & { readonly tree: Tree }>
}

const takeEdits = (resolution: Resolution, findings: Findings): Array<FileEdit> => {
  for (const found of resolution) if (found.kind === "finding" || found.kind === "note") findings.add(found)
  return resolution.filter((edit) => edit.kind !== "finding" && edit.kind !== "note")
}

const resolve = Effect.fnUntraced(function* (root: string, changes: Changes, findings: Findings): Step<Resolved> {
  for (const found of changes.findings) findings.report(found, found.problem)
  const all = changes.resolvers.flatMap(({ requests }) => requests)
  yield* limitEdits(all.length)
  yield* limitFiles(new Set(all.map(({ file }) => file)).size)

  const original = yield* makeTree(root, all)
  const requests: Array<Resolved["requests"]> = []
  let edits: Array<FileEdit> = []
  let tree = original
  for (const resolver of changes.resolvers.toSorted((a, b) => Number(!a.early) - Number(!b.early))) {
    const seen = tree
    const own = takeEdits(yield* resolver.resolve(seen), findings)
    requests.push(resolver.requests.map((request) => ({ tree: seen, ...request })))
    edits = edits.concat(own)
    if (resolver.early) tree = yield* tree.after(own.filter((edit) => edit.kind === "write" || edit.kind === "rename"))
  }
  let resolved: Resolved = { tree: original, requests: requests.flat(), edits, effective: [] }
  const reviews = changes.resolvers.flatMap(({ review }) => review ?? [])
  for (const refactoring of [...changes.resolvers.flatMap(({ refactorings = [] }) => refactorings), ...reviews]) {
    resolved = yield* reporting("Asking the compiler", refactored(resolved, refactoring, findings))
  }
  return resolved
})

const targetsOf = Effect.fnUntraced(function* ({ edits, tree }: Resolved, findings: Findings): Step<Array<Target>> {
  const inOrder = edits.toSorted((a, b) => a.origin.op - b.origin.op)
  yield* limitFiles(new Set(inOrder.map(({ file }) => file)).size)
  yield* limitEdits(sumOf(inOrder, (edit) => (edit.kind === "splice" ? edit.spans.length : 0)))
  return yield* findTargets(inOrder, tree, findings)
})

/** The targets that are in no conflict, and whose paths are fit for their edits. Stale checksums are reported too. */
const checkTargets = Effect.fnUntraced(function* (resolved: Resolved, findings: Findings): Step<Array<Target>> {
  const apart = withoutConflicts(yield* targetsOf(resolved, findings), findings)
  const made = new Map(apart.flatMap(({ edit, at }) => (edit.kind === "write" ? [[at.path, edit.entry]] : [])))
  const targets = yield* findings.keepPassing(
    apart,
    ({ edit }) => edit,
    (target) => Effect.as(checkPaths(target, resolved.tree, made), target)
  )
  const reached = new Set(targets.map(({ edit }) => edit.origin.op))
  // A file that is missing or unreadable has been reported already, so its checksum is not reported too.
  const checkable = yield* Effect.filter(
    resolved.requests.filter(({ checksum }) => checksum !== undefined),
    ({ origin, file, tree }) =>
      reached.has(origin.op) || !findings.failed(origin)
        ? Effect.succeed(true)
        : Effect.match(tree.checksum(file), { onSuccess: Boolean, onFailure: () => false })
  )
  yield* findings.keepPassing(
    checkable,
    (request) => request,
    (request) => checkChecksum(request, request.tree)
  )
  return targets
})

/** What the edits do to each file. */
const carryOut = Effect.fnUntraced(function* (resolved: Resolved, findings: Findings) {
  const { tree } = resolved
  const checked = yield* checkTargets(resolved, findings)
  const { targets, warned } = isWindows(yield* Path)
    ? withoutModes(checked, findings)
    : { targets: checked, warned: [] }
  const revisions = revisionsOf(targets, findings)
  const removals = targets.filter(({ edit }) => edit.kind === "remove")
  yield* limitBytes(sumOf(removals, ({ at }) => Number(at.info?.size ?? 0)) + sumOf(revisions, lengthAfter))

  // A file with a failed edit is left out, since the guards would blame its other edits for the half-made result.
  const incomplete = new Set(revisions.filter(({ edits }) => edits.some(({ origin }) => findings.failed(origin))))
  const written = yield* findings.keepPassing(
    revisions.filter((revision) => !incomplete.has(revision)),
    ({ target }) => target.edit,
    (revision) => Effect.mapEager(tree.state(revision.target.at), (before) => writeOutcome(revision, before))
  )
  const removed = yield* findings.keepPassing(
    removals,
    ({ edit }) => edit,
    (target) => Effect.map(tree.state(target.at), (before) => removeOutcome(target, before))
  )
  const outcomes = [...written, ...removed, ...targets.map(renameOutcome)]
    .filter((outcome) => outcome !== undefined)
    .sort((a, b) => a.target.edit.origin.op - b.target.edit.origin.op)
  return { outcomes, revisions, incomplete, warned }
})

/** The edits with those of a refactoring among them. The problems of the others are reported when all are carried out. */
const refactored = Effect.fnUntraced(function* (
  resolved: Resolved,
  refactoring: Refactoring,
  findings: Findings
): Step<Resolved> {
  const { edits, tree } = resolved
  const { outcomes, revisions, incomplete } = yield* carryOut(resolved, new Findings([]))
  const { changes, texts } = assemble(tree.root, outcomes)
  const revised = new Map(revisions.map((revision) => [revision.target.at.path, revision]))
  const written = new Map(texts.map(({ path, after }) => [path, after]))
  const results = yield* refactoring({
    tree,
    changes,
    texts,
    renames: outcomes.flatMap(({ rename, target: { edit } }) =>
      rename ? { ...rename, origin: edit.origin, file: edit.file } : []
    ),
    placedIn: (path) => {
      const [revision, text] = [revised.get(path), written.get(path)]
      return revision?.write ? undefined : revision && text !== undefined ? placedIn(revision, text) : []
    }
  })
  const unfinished = new Set([...incomplete].map(({ target }) => target.at.path))
  const retouches = results.filter((one) => one.kind === "retouch")
  const possible = retouches.filter(({ file }) => !unfinished.has(file))
  const all = [
    ...(yield* withRetouches(edits, revisions, possible, tree)),
    ...results.filter((one) => one.kind !== "retouch")
  ]
  const origins = [
    ...outcomes.flatMap((outcome) => outcome.origins),
    ...retouches.flatMap(({ origin, sharedBy = [] }) => [origin, ...sharedBy]),
    ...retouches.flatMap(({ spans = [] }) => spans.map(({ origin }) => origin))
  ]
  const taken = takeEdits(all, findings)
  findings.follow(retouches)
  return {
    ...resolved,
    edits: taken,
    effective: [...resolved.effective, ...origins.map(({ op }) => op)]
  }
})

const findOutcomes = Effect.fnUntraced(function* (
  root: string,
  changes: Changes,
  guards: ReadonlyArray<Guard>,
  findings: Findings
): Effect.fn.Return<Array<Outcome>, Refusal, PlanServices> {
  const resolved = yield* resolve(root, changes, findings)
  const { tree } = resolved
  const { outcomes, incomplete, warned } = yield* carryOut(resolved, findings)
  // Guards wait for different programs, so they run together. What they find is taken in their order.
  const verdicts = yield* Effect.forEach(guards, (guard) => Effect.result(guard(outcomes, tree)), {
    concurrency: "unbounded"
  })
  for (const verdict of verdicts) {
    for (const found of yield* Effect.fromResult(verdict)) {
      // An operation that is refused has not mended the imports that it would have.
      const isMoot = found.kind === "finding" && found.problem.code === "IMPORTS_LEFT" && findings.failed(found.origin)
      if (!isMoot) findings.add(found)
    }
  }
  findings.judgeLeftovers(renamer(renamesOf(outcomes)))

  const skipped = [...incomplete].flatMap(({ edits }) => edits.map(({ origin }) => origin))
  const settled = new Set([...skipped, ...outcomes.flatMap(({ origins }) => origins)].map(({ op }) => op))
  for (const op of [...warned, ...resolved.effective]) settled.add(op)
  for (const request of resolved.requests) {
    if (request.alwaysChanges || settled.has(request.origin.op) || findings.failed(request.origin)) continue
    findings.report(request, { code: "NO_CHANGE", message: "This changes nothing.", hint: "The file is already so." })
  }
  return outcomes
})

/** The plan for `changes` in the real directory `root`. */
export const makePlan = Effect.fnUntraced(function* (
  root: string,
  changes: Changes,
  guards: ReadonlyArray<Guard>,
  allow: ReadonlyArray<AllowableCode>
): Effect.fn.Return<Plan, never, PlanServices> {
  const findings = new Findings(allow)
  const outcomes = yield* Effect.catch(findOutcomes(root, changes, guards, findings), (refusal) => {
    findings.report({ origin: { op: -1 }, file: "" }, refusal)
    return Effect.succeed([])
  })
  return { ...assemble(root, outcomes), ...findings.summary() }
})

/** The errors that leave it unknown which paths a batch means. */
const UNCLEAR: ReadonlyArray<Diagnostic["code"]> = [
  "INVALID_ARGUMENT",
  "UNKNOWN_EDIT_KEY",
  "INVALID_PATCH",
  "PATH_REFUSED",
  "LIMIT_EXCEEDED",
  "IO_ERROR"
]

/** The paths that `changes` would touch, whether or not their edits would apply. */
export const touchedBy = Effect.fnUntraced(function* (
  root: string,
  changes: Changes
): Step<Array<{ readonly at: Place; readonly to?: Place; readonly edit?: FileEdit }>> {
  const findings = new Findings([])
  const resolved = yield* resolve(root, changes, findings)
  const { tree, requests } = resolved
  const targets = yield* targetsOf(resolved, findings)
  const problem = findings.summary().diagnostics.find((found) => isError(found) && UNCLEAR.includes(found.code))
  if (problem) return yield* new Refusal(problem)
  const unresolved = requests.filter(({ origin, isGlob }) => !isGlob && findings.failed(origin))
  return [...targets, ...(yield* Effect.forEach(unresolved, ({ file }) => tree.follow(file)))]
})
