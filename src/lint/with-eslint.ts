/** ESLint around a formatter: its fixes go first, and its problems are listed where formatting leaves them. It may be late. */
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import { groupBy } from "../model/group.ts"
import type { Findings, LateCheck } from "../model/late.ts"
import { type Rename, renamerThrough } from "../model/plan.ts"
import { Progress } from "../model/progress.ts"
import type { LintedFile, LintInput, LintProblem, LintScope } from "./linter.ts"
import type { ToolLocator } from "./locator.ts"
import { unmatched } from "./matching.ts"
import { Programs } from "./programs.ts"
import { type Report, runTool } from "./run-tool.ts"
import type { Target } from "./tool.ts"
import { eslint, eslintFolder } from "./tools/eslint.ts"

/** What the linting of one batch needs. */
export interface Run {
  readonly scope: LintScope
  readonly locator: ToolLocator
  /** A locator that has seen nothing yet. */
  readonly lookAgain: Effect.Effect<ToolLocator>
  /** How long ESLint may take before it is late. Without it, ESLint is waited for. */
  readonly waitMs: number | undefined
  /** The texts of those warnings that no reply has given yet. */
  readonly untold: (warnings: Report["warnings"]) => Array<string>
  /** A late run ends with this. */
  readonly background: Scope.Scope
}

const byName = <A extends { readonly file: string }>(items: ReadonlyArray<A>): Map<string, A> =>
  new Map(items.map((item) => [item.file, item]))

const list = (targets: ReadonlyArray<Target>, scope: LintScope, locator: ToolLocator) =>
  runTool(
    eslint,
    targets.map((target) => ({ ...target, checkOnly: true })),
    scope,
    locator
  )

/** Progress must not be reported for a call that has been answered. */
const quietly = <A, R>(effect: Effect.Effect<A, never, R>): Effect.Effect<A, never, R> =>
  Effect.provideService(effect, Progress, () => {})

const newIn = ({ remaining }: LintedFile): Array<LintProblem> => remaining.filter(({ older }) => !older)

/** The late check of `targets`, given the run that lists their problems. */
const lateCheck = Effect.fnUntraced(function* (
  targets: ReadonlyArray<Target>,
  listing: Fiber.Fiber<Report>,
  { scope, lookAgain, untold }: Run
): Effect.fn.Return<LateCheck<LintProblem>, never, Programs> {
  const programs = yield* Programs
  /** Each file under the name, and with the text, in which its problems were last seen. */
  let seen = targets
  const recheck = Effect.fnUntraced(
    function* (
      problems: ReadonlyArray<LintProblem>,
      moves?: ReadonlyArray<ReadonlyArray<Rename>>
    ): Effect.fn.Return<Findings<LintProblem>, never, Programs> {
      const locator = yield* lookAgain
      const renamed = renamerThrough(moves ?? [])
      const troubled = groupBy(
        problems.map((problem) => ({ ...problem, file: renamed(problem.file) })),
        ({ file }) => file
      )
      const last = byName(seen.map((target) => ({ ...target, file: renamed(target.file) })))
      const present: Array<Target> = []
      const unfound: Array<LintProblem> = []
      for (const [file, own] of troubled) {
        const [target, after] = [last.get(file), yield* locator.read(locator.root, file)]
        const configFolder = yield* eslintFolder(file, locator)
        if (target && configFolder && after !== "") present.push({ ...target, configFolder, after })
        // Until the moves are known, a file that is gone may only have moved.
        else if (moves === undefined) unfound.push(...own)
      }
      const { files, warnings } = yield* list(present, scope, locator)
      const listed = byName(files)
      const left = present.flatMap((target) => {
        const { file, after: text } = target
        const [earlier = [], linted] = [troubled.get(file), listed.get(file)]
        // What could not be checked again is not known to be mended.
        if (linted === undefined) return earlier
        const later = newIn(linted)
        const since = new Set(
          unmatched({ text: last.get(file)?.after ?? "", problems: earlier }, { text, problems: later })
        )
        last.set(file, target)
        return later.filter((problem) => !since.has(problem))
      })
      seen = [...last.values()]
      return { problems: [...left, ...unfound], gaps: untold(warnings) }
    },
    Effect.provideService(Programs, programs),
    quietly
  )
  const findings = Effect.gen(function* () {
    const { files, warnings } = yield* Fiber.join(listing)
    // The formatter may have moved or mended what was found.
    const { problems, gaps } = yield* recheck(files.flatMap(newIn))
    return { problems, gaps: [...untold(warnings), ...gaps] }
  })
  return { name: eslint.name, findings, recheck }
})

const merge = (first: LintedFile, second: LintedFile | undefined): LintedFile => {
  if (second === undefined) return first
  const both = ({ fixed, remaining }: Pick<LintedFile, "fixed" | "remaining">) => ({
    fixed: [...first.fixed, ...fixed],
    remaining: [...first.remaining, ...remaining]
  })
  return {
    ...second,
    ...both(second),
    removedImports: [...first.removedImports, ...second.removedImports],
    onceWritten: second.onceWritten && Effect.map(second.onceWritten, both)
  }
}

/** `format` runs each file's other tool. */
export const withESLint = Effect.fnUntraced(function* (
  inputs: ReadonlyArray<LintInput>,
  run: Run,
  format: (inputs: ReadonlyArray<LintInput>) => Effect.Effect<Report, never, Programs>
): Effect.fn.Return<Report & { readonly late?: LateCheck<LintProblem> }, never, Programs> {
  const { scope, locator, waitMs, background } = run
  const targets: Array<Target> = []
  for (const input of inputs.filter(({ file }) => eslint.extensions.test(file))) {
    const configFolder = yield* eslintFolder(input.file, locator)
    if (configFolder !== undefined) targets.push({ ...input, configFolder })
  }
  if (targets.length === 0) return yield* format(inputs)

  const listAll = list(targets, scope, locator)
  const listing = yield* Effect.forkIn(waitMs === undefined ? listAll : quietly(listAll), background)
  const waiting = Effect.timeoutOption(Fiber.join(listing), waitMs ?? Infinity)
  const listed = Option.getOrUndefined(yield* Effect.onInterrupt(waiting, () => Fiber.interrupt(listing)))
  if (listed === undefined) return { ...(yield* format(inputs)), late: yield* lateCheck(targets, listing, run) }

  const found = byName(listed.files)
  const hasProblems = ({ file }: Target): boolean => Boolean(found.get(file)?.remaining.length)
  const fixed = yield* runTool(eslint, targets.filter(hasProblems), scope, locator)
  for (const linted of fixed.files) found.set(linted.file, linted)

  const formatted = yield* format(
    inputs.map((input) => ({ ...input, after: found.get(input.file)?.text ?? input.after }))
  )
  const finals = byName(formatted.files)
  const moved = targets.filter(hasProblems).flatMap((target) => {
    const after = finals.get(target.file)?.text
    return after === undefined || after === found.get(target.file)?.text ? [] : { ...target, after }
  })
  const relisted = yield* list(moved, scope, locator)
  const placed = byName(relisted.files)
  const merged = [...found].map(([file, linted]) =>
    merge({ ...linted, remaining: (placed.get(file) ?? linted).remaining }, finals.get(file))
  )
  return {
    files: [...merged, ...formatted.files.filter(({ file }) => !found.has(file))],
    warnings: [listed, fixed, formatted, relisted].flatMap(({ warnings }) => warnings)
  }
})
