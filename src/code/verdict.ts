/**
 * The type errors that a change introduced in one language. It is asked after the commit: the files are checked as they
 * are, and those that have errors are checked again as they were.
 */
import * as Effect from "effect/Effect"
import { groupBy } from "../model/group.ts"
import { changedRuns } from "../text/diffs/diff.ts"
import { type Change, type ChangedFile, pathsOf } from "./change.ts"
import type { Answer, Code, CodeError, FileCheck } from "./code.ts"
import { graphOf, type Names } from "./graph.ts"
import type { Module } from "./module.ts"
import { wordsOf } from "./names.ts"
import { newProblems } from "./new-problems.ts"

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
  /** The touched files, and those that use the names which changed. */
  readonly near: ReadonlyArray<string>
  /** All others that may be affected, the nearest first. */
  readonly far: Answer<ReadonlyArray<string>>
  /** Errors move between touched files, so `near` must be judged in one piece. */
  readonly judge: (files: ReadonlyArray<string>) => Answer<Findings>
}

/** The exports that are named where two surfaces differ, or at the head of the declaration there. */
const changedNames = (before: Module, after: Module): Names => {
  const [old, now] = [before.surface().split("\n"), after.surface().split("\n")]
  const around = (lines: ReadonlyArray<string>, from: number, to: number): Array<string> =>
    from === to && /^(?:\S|$)/.test(lines[from] ?? "") && !/^[)\]}]/.test(lines[from] ?? "")
      ? []
      : [lines.slice(0, from + 1).findLast((line) => /^[^\s)\]}]/.test(line)) ?? "", ...lines.slice(from, to)]
  const words = changedRuns(old, now).flatMap(({ from, to, newFrom, newTo }) =>
    wordsOf([...around(old, from, to), ...around(now, newFrom, newTo)].join("\n"))
  )
  const starsOf = ({ imports }: Module): string =>
    imports.map((one) => (one.form === "star" ? one.specifier : "")).join("")
  if (starsOf(before) !== starsOf(after)) return "all"
  return new Set(words.filter((word) => before.exports.has(word) || after.exports.has(word)))
}

/** What other files can notice of each changed file, under its paths on both sides. */
const noticeable = Effect.fnUntraced(function* (
  before: Code,
  after: Code,
  files: ReadonlyArray<ChangedFile>,
  isSource: (file: string) => boolean
) {
  const read = ({ modules }: Code, side: keyof ChangedFile) =>
    Effect.map(
      modules?.read(files.flatMap((file) => file[side] ?? []).filter(isSource)) ?? Effect.succeed([]),
      (all) => new Map<string | undefined, Module>(all.map((module) => [module.file, module]))
    )
  const [was, is] = [yield* read(before, "from"), yield* read(after, "to")]
  return files.flatMap(({ from, to }) => {
    const [old, now] = [was.get(from), is.get(to)]
    const isEdited = old !== undefined && now !== undefined && from === to
    if (isEdited && old.surface() === now.surface()) return []
    const names: Names = isEdited ? changedNames(old, now) : "all"
    return { from, to, names, isGlobal: old?.isGlobal === true || now?.isGlobal === true }
  })
})

const compare = Effect.fnUntraced(function* (
  code: Code,
  change: Change,
  touched: ReadonlyArray<ChangedFile>,
  checks: ReadonlyMap<string, FileCheck>,
  isSource: (file: string) => boolean
) {
  const { before, after, forward, backward } = change
  const found = [...checks].filter(([, { errors }]) => errors.length > 0)
  if (found.length === 0) return []
  const mayHaveMoved = found.some(([file]) => touched.some(({ to }) => to === file))
  const asked = [
    ...found.map(([file]) => backward(file)),
    ...(mayHaveMoved ? touched.flatMap(({ from }) => from ?? []) : [])
  ]
  const earlier = yield* code
    .of(before)
    .check([...new Set(asked)].filter((file) => before.files.has(file) && isSource(file)))
  const errorsOf = (all: Iterable<readonly [string, FileCheck]>) => [...all].flatMap(([, { errors }]) => errors)
  const was = groupBy(errorsOf(earlier), ({ file }) => forward(file))
  const is = groupBy(errorsOf(found), ({ file }) => file)
  // A touched file without errors still shows which names were respelled.
  const files = new Set([...is.keys(), ...was.keys(), ...touched.flatMap(({ to }) => to ?? [])])
  return newProblems(
    [...files].map((file) => ({
      before: { text: before.read(backward(file)) ?? "", problems: was.get(file) ?? [] },
      after: { text: after.read(file) ?? "", problems: is.get(file) ?? [] }
    }))
  )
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
  const [old, now] = [graphOf(before), graphOf(after)]
  const own = new Set(touched.flatMap(({ to }) => (to !== undefined && isSource(to) ? to : [])))
  const noticed = yield* noticeable(before, after, touched, isSource)
  const resettles = yield* after.reachesAll(change.before, pathsOf(touched))
  const reachesAll = resettles || (noticed.length > 0 && now === undefined) || noticed.some(({ isGlobal }) => isGlobal)

  /** The importers of a file that has gone are known only from before. */
  const usersOf = Effect.fnUntraced(function* (namesOf: (one: (typeof noticed)[number]) => Names) {
    if (old === undefined || now === undefined) return []
    const wanted = (side: keyof ChangedFile, some: typeof noticed) =>
      new Map(some.flatMap((one) => (one[side] === undefined ? [] : [[one[side], namesOf(one)] as const])))
    const former = yield* old.users(
      wanted(
        "from",
        noticed.filter(({ from, to }) => from !== to)
      )
    )
    const present = yield* now.users(wanted("to", noticed))
    return [...former.map(({ file }) => change.forward(file)), ...present.map(({ file }) => file)].filter((file) =>
      change.after.files.has(file)
    )
  })
  const sources = yield* Effect.cached(Effect.map(after.files, (files) => new Set(files)))
  const among = (files: ReadonlyArray<string>): Answer<Array<string>> =>
    files.length === 0 ? Effect.succeed([]) : Effect.map(sources, (all) => files.filter((file) => all.has(file)))
  const users = yield* usersOf(({ names }) => names)
  const near = new Set([...own, ...(yield* among(users))])
  const close = yield* Effect.cached(
    Effect.map(
      usersOf(() => "all"),
      (files) => new Set([...own, ...files])
    )
  )

  const far = Effect.gen(function* () {
    const starts = [...noticed.flatMap(({ to }) => to ?? []), ...users]
    const dependants = now === undefined || reachesAll ? [] : yield* now.dependants(starts)
    const reached = [...dependants, ...(now === undefined ? [] : yield* now.modules(users))]
    const isEverywhere = reachesAll || reached.some(({ isGlobal }) => isGlobal)
    const files = [...(yield* among(dependants.map(({ file }) => file))), ...(isEverywhere ? yield* sources : [])]
    return [...new Set(files)].filter((file) => !near.has(file))
  })

  const judge = Effect.fnUntraced(function* (files: ReadonlyArray<string>) {
    const all = files.length > 0 ? yield* after.check(files) : []
    const checks = new Map([...all].filter(([file, { isExcluded }]) => own.has(file) || !isExcluded))
    const fresh = (yield* compare(code, change, touched, checks, isSource)).filter(
      // The old faults of a configuration are known only through old files.
      ({ file }) => checks.has(file) || resettles
    )
    const introduced = yield* Effect.filter(fresh, ({ missingPackage }) =>
      missingPackage === undefined
        ? Effect.succeed(true)
        : Effect.map(importsPackage(before, missingPackage), (is) => !is)
    )
    const unchecked = [...checks].flatMap(([file, { gap }]) => (gap === undefined ? [] : { file, why: gap }))
    const closest = unchecked.every(({ file }) => near.has(file)) ? near : yield* close
    return {
      errors: introduced.filter(({ doubt }) => doubt === undefined),
      gaps: [
        ...introduced.flatMap(({ file, doubt }) => (doubt === undefined ? [] : { file, why: doubt, isClose: true })),
        ...unchecked.map((gap) => ({ ...gap, isClose: closest.has(gap.file) || now === undefined }))
      ]
    }
  })
  return { near: [...near], far, judge }
})
