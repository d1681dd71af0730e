/** Checks the types of committed plans, nearest first, and collects what it finds as it goes. */
import * as Arr from "effect/Array"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import { changeThrough, pathsOf, type Planned } from "../code/change.ts"
import { languagesReading } from "../code/checkers.ts"
import type { Answer } from "../code/code.ts"
import { PARTIAL_PROJECT } from "../code/edge.ts"
import { codeOf, languageFinder, openProject } from "../code/front-ends.ts"
import type { Project } from "../code/project.ts"
import { type Check, type Gap, planCheck } from "../code/verdict.ts"
import { isCode } from "../model/file-kinds.ts"
import { groupBy } from "../model/group.ts"
import { byPath } from "../model/plan.ts"
import type { NewTypeError, TypecheckResult } from "../model/result.ts"
import type { ResolveServices } from "../plan/edits.ts"
import { clip, counted } from "../text/display/clip.ts"

/** So many files are checked in one question, between which others can ask theirs. */
const GROUP_SIZE = 50

/** A sentence for each reason, with the files that it holds for. */
export const describeGaps = (gaps: ReadonlyArray<Gap>): Array<string> =>
  [...groupBy(gaps, ({ why }) => why)].map(([why, [{ file }, ...others]]) =>
    why.split("{files}").join(others.length > 0 ? `${file} and ${counted(others.length, "more file")}` : file)
  )

/** What a check has found so far. Files are named as a reply names them. */
export class Tally {
  readonly errors = new Map<string, NewTypeError>()
  readonly gaps: Array<Gap> = []
  /** It opens once the touched files, and those that use what changed, have been checked. */
  readonly near = Latch.makeUnsafe()
  checked = 0
  /** The project as the check found it. */
  project: Project | undefined

  /** `unfinished` says why the check has not come to its end, if it has not. */
  result(unfinished?: string): TypecheckResult {
    const errors = [...this.errors.values()].sort(
      (a, b) => byPath(a.file, b.file) || a.line - b.line || a.column - b.column
    )
    const note = [...describeGaps(this.gaps), ...(unfinished === undefined ? [] : [unfinished])].join(" ")
    const isOpen = unfinished !== undefined || this.gaps.some(({ isClose }) => isClose)
    return {
      typecheck: errors.length > 0 ? "errors" : isOpen ? "no_verdict" : "clean",
      type_errors: errors,
      ...(note !== "" && { typecheck_note: note })
    }
  }
}

const judgeInto = Effect.fnUntraced(function* (
  tally: Tally,
  project: Project,
  check: Check,
  files: ReadonlyArray<string>
) {
  const { errors, gaps } = yield* check.judge(files)
  for (const { file, line, column, code, message } of errors) {
    const error = { file: project.pathOf(file), line, column, code, message }
    tally.errors.set(JSON.stringify(error), error)
  }
  tally.gaps.push(...gaps.map((gap) => ({ ...gap, file: project.pathOf(gap.file) })))
  tally.checked += files.length
})

const judgeInGroups = (tally: Tally, project: Project, check: Check, files: ReadonlyArray<string>): Answer<void> =>
  Effect.forEach(Arr.chunksOf(files, GROUP_SIZE), (group) => judgeInto(tally, project, check, group), { discard: true })

/** Whatever stops a step becomes the reason why there is no verdict. */
const orGap = <A, R>(
  gaps: Array<Gap>,
  step: Effect.Effect<A, Effect.Error<Answer<never>>, R>
): Effect.Effect<A | undefined, never, R> => {
  const fail = (why: string): Effect.Effect<undefined> =>
    Effect.sync(() => void gaps.push({ file: "", why, isClose: true }))
  return step.pipe(
    Effect.catch(({ message }) => fail(message)),
    Effect.catchDefect((defect) =>
      Effect.andThen(
        Effect.logError("The type check crashed.", Cause.die(defect)),
        fail(`The type check crashed: ${clip(String(defect), 300)}`)
      )
    )
  )
}

export interface Scope {
  /** The committed plans, the oldest first. */
  readonly plans: ReadonlyArray<Planned>
  /** The languages to check. Without them all are, and code that no checker reads leaves no verdict. */
  readonly languages?: ReadonlySet<string> | undefined
  /** The only files to check, as a reply names them. */
  readonly files?: ReadonlyArray<string> | undefined
}

interface Prepared {
  readonly project: Project
  readonly checks: ReadonlyArray<{ readonly check: Check; readonly isSource: (file: string) => boolean }>
  readonly gaps: ReadonlyArray<Gap>
}

/** Works out which files each language must check. */
const prepare = Effect.fnUntraced(function* (
  project: Project,
  { plans, languages: only }: Scope
): Effect.fn.Return<Prepared> {
  const languageOf = yield* languageFinder
  const change = changeThrough(project, plans)
  const readers = change.files.flatMap((file) =>
    [...new Set(pathsOf([file]).flatMap((path) => languagesReading(path, path !== file.to, languageOf)))].map(
      (language) => ({ language, file })
    )
  )
  const gaps = pathsOf(change.files)
    .filter((file) => only === undefined && isCode(file) && !languageOf(file))
    .map((file) => ({ file: project.pathOf(file), why: "There is no language server for {files}.", isClose: true }))

  const checks: Array<Prepared["checks"][number]> = []
  for (const [language, own] of groupBy(readers, (reader) => reader.language)) {
    const isSource = (file: string): boolean => languageOf(file) === language
    if (only?.has(language) === false || ![...pathsOf(change.files), ...project.files.keys()].some(isSource)) continue
    const touched = own.map(({ file }) => file)
    const check = yield* orGap(
      gaps,
      Effect.flatMap(codeOf(project, language), (code) => planCheck(code, change, touched, isSource))
    )
    if (check) checks.push({ check, isSource })
  }
  return { project, checks, gaps }
})

/** The check is prepared while `linting` runs, and again if that has changed the project. */
export const findTypeErrors = (
  root: string,
  scope: Scope,
  tally: Tally,
  linting?: Effect.Effect<unknown>
): Effect.Effect<void, never, ResolveServices> => {
  const work = Effect.gen(function* () {
    const early = yield* prepare(yield* openProject(root), scope)
    // What fails here fails again below, and is reported there.
    for (const { check } of linting ? early.checks : []) yield* orGap([], check.warmUp)
    const now = linting ? yield* Effect.andThen(linting, openProject(root)) : early.project
    const { project, checks, gaps } = now.disk === early.project.disk ? early : yield* prepare(now, scope)
    tally.project = project
    tally.gaps.push(...gaps)

    const unfinished: Array<Check> = []
    for (const { check, isSource } of checks) {
      const near = Effect.gen(function* () {
        const asked = scope.files
          ?.map((file) => project.fileOf(file))
          .filter((file) => project.files.has(file) && isSource(file))
        if (asked) return yield* judgeInGroups(tally, project, check, asked)
        yield* judgeInto(tally, project, check, check.touched)
        yield* judgeInGroups(tally, project, check, check.near.slice(check.touched.length))
        unfinished.push(check)
      })
      yield* orGap(tally.gaps, near)
    }
    if (project.isPartial && unfinished.length > 0) tally.gaps.push({ file: "", why: PARTIAL_PROJECT, isClose: false })
    yield* tally.near.open
    const isCurrent = Effect.match(openProject(root), {
      onSuccess: ({ disk }) => disk === project.disk,
      onFailure: () => false
    })
    for (const check of unfinished) {
      // The next batch may cut the rest short.
      yield* check.remember(isCurrent)
      const far = (yield* orGap(tally.gaps, check.far)) ?? []
      yield* orGap(tally.gaps, judgeInGroups(tally, project, check, far))
      if (far.length > 0) yield* check.remember(isCurrent)
    }
  })
  return Effect.ensuring(Effect.asVoid(orGap(tally.gaps, work)), tally.near.open)
}
