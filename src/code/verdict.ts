/**
 * The type errors that a change introduced in one language. It is asked after the commit: the files are checked as they
 * are, and those that have errors are checked again as they were.
 */
import * as Effect from "effect/Effect"
import { groupBy } from "../model/group.ts"
import { type Change, type ChangedFile, pathsOf } from "./change.ts"
import type { Answer, Code, CodeError, FileCheck } from "./code.ts"
import { type Checks, recallErrors, rememberErrors } from "./known-errors.ts"
import { newProblems } from "./new-problems.ts"
import { reachOf } from "./reach.ts"

/** A file that was not checked, or not wholly. */
export interface Gap {
  readonly file: string
  /** A sentence, in which "{files}" stands for the files of which it holds. */
  readonly why: string
  /** The batch touches the file, or the file uses what changed. Any other gap does not keep a batch from being clean. */
  readonly isClose: boolean
}

export interface Findings {
  readonly errors: ReadonlyArray<CodeError>
  readonly gaps: ReadonlyArray<Gap>
}

/** The work of one verdict. Files have their paths of afterwards. */
export interface Check {
  /** Errors move between these, so they must be judged in one piece. */
  readonly touched: ReadonlyArray<string>
  /** The touched files, and then those that use the names which changed. */
  readonly near: ReadonlyArray<string>
  /** All others that may be affected, the nearest first. */
  readonly far: Answer<ReadonlyArray<string>>
  /** Gets ready to judge the touched files, for a caller that has time to spare. */
  readonly warmUp: Answer<unknown>
  readonly judge: (files: ReadonlyArray<string>) => Answer<Findings>
  /** Keeps the errors that were found so far for the next check, provided that the disk has not changed meanwhile. */
  readonly remember: <R>(isCurrent: Effect.Effect<boolean, never, R>) => Effect.Effect<void, never, R>
}

/** The errors of `found` that the files did not have `earlier`. */
const newAmong = (
  { before, after, forward, backward }: Change,
  touched: ReadonlyArray<ChangedFile>,
  found: ReadonlyArray<readonly [string, FileCheck]>,
  earlier: Checks
): Array<CodeError> => {
  const errorsOf = (all: Iterable<readonly [string, FileCheck]>) => [...all].flatMap(([, { errors }]) => errors)
  const was = groupBy(errorsOf(earlier), ({ file }) => forward(file))
  const is = groupBy(errorsOf(found), ({ file }) => file)
  // A touched file without errors still shows which names were respelled.
  const files = new Set([...is.keys(), ...was.keys(), ...touched.flatMap(({ to }) => to ?? [])])
  const fresh = newProblems(
    [...files].map((file) => ({
      before: { text: before.read(backward(file)) ?? "", problems: was.get(file) ?? [] },
      after: { text: after.read(file) ?? "", problems: is.get(file) ?? [] }
    }))
  )
  const doubted = found.flatMap(([file, { errors }]) => {
    const doubt = earlier.get(backward(file))?.doubt
    const old = errors.find((error) => !fresh.includes(error))
    return doubt && old ? { ...old, doubt: `${doubt} ${after.pathOf(file)}:${old.line}: ${old.message}` } : []
  })
  return [...fresh, ...doubted]
}

const compare = Effect.fnUntraced(function* (
  code: Code,
  change: Change,
  touched: ReadonlyArray<ChangedFile>,
  checks: Checks,
  isSource: (file: string) => boolean,
  known: Checks
) {
  const { before, backward } = change
  const found = [...checks].filter(([, { errors }]) => errors.length > 0)
  if (found.length === 0) return []
  const mayHaveMoved = found.some(([file]) => touched.some(({ to }) => to === file))
  const asked = [
    ...new Set([
      ...found.map(([file]) => backward(file)),
      ...(mayHaveMoved ? touched.flatMap(({ from }) => from ?? []) : [])
    ])
  ].filter((file) => before.files.has(file) && isSource(file))
  // What is remembered may acquit a batch. Only a check can convict it.
  const holds = ({ surroundings }: FileCheck): boolean => found.every(([, now]) => now.surroundings === surroundings)
  const recalled = new Map([...known].filter(([file, check]) => asked.includes(file) && holds(check)))
  if (recalled.size === asked.length && recalled.size > 0 && newAmong(change, touched, found, recalled).length === 0)
    return []
  return newAmong(change, touched, found, yield* code.of(before).check(asked))
})

/** Whether some file imports a package of this name that is not the project's own. */
const importsPackage = Effect.fnUntraced(function* ({ project, modules, files }: Code, name: string) {
  const sources = new Set(yield* files)
  for (const file of (yield* project.holding([name], sources)).filter((one) => sources.has(one))) {
    const [module] = modules ? yield* modules.read([file]) : []
    const imports = module?.imports.filter(({ specifier }) => `${specifier}.`.startsWith(`${name}.`)) ?? []
    const targets = modules ? yield* modules.resolve(file, imports) : []
    if (targets.length > 0) return targets.every(({ kind }) => kind === "unknown")
  }
  return false
})

/** `touched` are the files of `change` that this language's compiler reads. */
export const planCheck = Effect.fnUntraced(function* (
  code: Code,
  change: Change,
  touched: ReadonlyArray<ChangedFile>,
  isSource: (file: string) => boolean
): Effect.fn.Return<Check, Effect.Error<Answer<never>>> {
  const [before, after] = [code.of(change.before), code.of(change.after)]
  const own = new Set(touched.flatMap(({ to }) => (to !== undefined && isSource(to) ? to : [])))
  const resettles = yield* after.reachesAll(change.before, pathsOf(touched))
  const reach = yield* reachOf(code, change, touched, isSource)
  const sources = yield* Effect.cached(Effect.map(after.files, (files) => new Set(files)))
  const among = (files: ReadonlyArray<string>): Answer<Array<string>> =>
    files.length === 0 ? Effect.succeed([]) : Effect.map(sources, (all) => files.filter((file) => all.has(file)))
  const near = new Set([...own, ...(yield* among(reach.users))])
  const far = Effect.gen(function* () {
    const dependants = resettles ? "all" : yield* reach.dependants
    const files = dependants === "all" ? [...(yield* sources)] : yield* among(dependants)
    return files.filter((file) => !near.has(file))
  })

  const known = recallErrors(before)
  const judged = new Map<string, FileCheck>()
  const judge = Effect.fnUntraced(function* (files: ReadonlyArray<string>) {
    const all = files.length > 0 ? yield* after.check(files) : []
    for (const [file, check] of all) judged.set(file, check)
    const checks = new Map([...all].filter(([file, { isExcluded }]) => own.has(file) || !isExcluded))
    const fresh = (yield* compare(code, change, touched, checks, isSource, known)).filter(
      // The old faults of a configuration are known only through old files.
      ({ file }) => checks.has(file) || resettles
    )
    const introduced = yield* Effect.filter(fresh, ({ missingPackage }) =>
      missingPackage === undefined
        ? Effect.succeed(true)
        : Effect.map(importsPackage(before, missingPackage), (is) => !is)
    )
    const unchecked = [...checks].flatMap(([file, { gap }]) => (gap === undefined ? [] : { file, why: gap }))
    const closest = unchecked.every(({ file }) => near.has(file))
      ? near
      : new Set([...near, ...(yield* reach.importers)])
    return {
      errors: introduced.filter(({ doubt }) => doubt === undefined),
      gaps: [
        ...introduced.flatMap(({ file, doubt }) => (doubt === undefined ? [] : { file, why: doubt, isClose: true })),
        ...unchecked.map((gap) => ({ ...gap, isClose: closest.has(gap.file) }))
      ]
    }
  })
  const remember = <R>(isCurrent: Effect.Effect<boolean, never, R>) =>
    Effect.gen(function* () {
      const hasErrors = [...judged.values()].some(({ errors }) => errors.length > 0)
      if (hasErrors && (yield* isCurrent)) rememberErrors(after, judged)
    })
  const warmUp = (own.size > 0 && after.prepareCheck?.([...own])) || Effect.void
  return { touched: [...own], near: [...near], far, warmUp, judge, remember }
})
