/** Applies chosen fixes from Ruff's report. `ruff check --fix` can only select by rule, and so would fix older problems too. */
import * as Effect from "effect/Effect"
import { Lines } from "../../text/lines.ts"
import { sortSpans, type Span, splice } from "../../text/splice.ts"
import { lostImports, neededImports } from "../import-guard.ts"
import { causedProblems, type CheckedText, hasSyntaxError, unmatched } from "../matching.ts"
import type { LintError, Programs } from "../programs.ts"
import type { LintJob } from "../tool.ts"
import type { RuffProblem } from "./ruff-report.ts"

export type Checked = CheckedText<RuffProblem>
export type Check = (text: string) => Effect.Effect<Checked, LintError, Programs>

const UNUSED_IMPORT = "F401"
const REDEFINED = "F811"
export const UNSORTED_IMPORTS = "I001"
/** Other files use what these import: a package's names, or pytest's fixtures. */
const RE_EXPORTS = /(?:^|\/)(?:__init__|conftest)\.pyi?$/
/** One fix can cause or uncover another. Ruff's own loop stops at the same number. */
const MAX_PASSES = 100

const applySpans = (text: string, spans: ReadonlyArray<Span>): string => splice(new Lines(text), sortSpans(spans)).text
const keyOf = (fix: Span | ReadonlyArray<Span>): string => JSON.stringify(fix)
const countNoqa = (text: string): number => text.match(/#\s*(?:ruff:|flake8:|noqa)/gi)?.length ?? 0

/** The problems of `after` that must stay: those that the batch did not cause, and imports that it did not orphan. */
const problemsToKeep = ({ file, scope }: LintJob, before: Checked, after: Checked): Array<RuffProblem> => {
  if (scope === "file") return []
  // Without its `noqa` comment an import is newly reported, although it has lost no use.
  const mayBeReExport = RE_EXPORTS.test(file) || countNoqa(after.text) < countNoqa(before.text)
  // To Ruff a parameter redefines an import, while to pytest it asks for the fixture that was imported.
  const redefined = new Set(after.problems.flatMap(({ code, subject }) => (code === REDEFINED ? subject : [])))
  const mayBeUsed = ({ code, subject }: RuffProblem): boolean =>
    code === UNUSED_IMPORT && (mayBeReExport || redefined.has(subject))
  const caused = new Set(causedProblems(before, after))
  return after.problems.filter((problem) => !caused.has(problem) || mayBeUsed(problem))
}

/** Whether a fix for another rule, such as one against redefinition, would take an import away. */
const removesImport = (job: LintJob, text: string, { code, fix }: RuffProblem): Effect.Effect<boolean> =>
  code !== UNUSED_IMPORT &&
  code !== UNSORTED_IMPORTS &&
  fix.some(({ start, end }) => text.slice(start, end).includes("import"))
    ? Effect.map(lostImports(job, text, applySpans(text, fix)), ({ names, isHarmful }) => isHarmful || names.length > 0)
    : Effect.succeed(false)

/** The spans of as many fixes as can be applied together. The others wait for the next pass. */
const compatibleSpans = (text: string, problems: ReadonlyArray<RuffProblem>): Array<Span> => {
  const fixes = problems.map(({ fix }) => sortSpans(fix)).sort((a, b) => (a[0]?.start ?? 0) - (b[0]?.start ?? 0))
  const chosen = new Map<string, Span>()
  let end = -1
  let deletesFromBlock = false
  for (const fix of fixes) {
    // Fixes that need the same import each carry the span that adds it.
    const spans = fix.filter((span) => !chosen.has(keyOf(span)))
    if (spans.some(({ start }) => start <= end)) continue
    // Two deletions could leave a block empty, where Ruff would write `pass` for the second.
    const deletes = spans.some((span) => span.text === "" && /^[ \t]+\S.*\n$/s.test(text.slice(span.start, span.end)))
    if (deletes && deletesFromBlock) continue
    deletesFromBlock ||= deletes
    for (const span of spans) chosen.set(keyOf(span), span)
    end = spans.at(-1)?.end ?? end
  }
  return [...chosen.values()]
}

/**
 * Drops the fixes that would mend a kept problem too. One fix removes all of a statement's unused names, so Ruff is
 * asked again about a text in which the kept names are used. That frees the other names of a top-level statement.
 */
const separateFixes = Effect.fnUntraced(function* (
  text: string,
  wanted: ReadonlyArray<RuffProblem>,
  kept: ReadonlyArray<RuffProblem>,
  check: Check
) {
  const keptFixes = new Set(kept.map(({ fix }) => keyOf(fix)))
  const isSeparate = ({ fix }: RuffProblem): boolean => !keptFixes.has(keyOf(fix))
  const shared = wanted.filter((problem) => problem.code === UNUSED_IMPORT && !isSeparate(problem))
  if (shared.length === 0) return wanted.filter(isSeparate)
  const uses = kept.filter(({ code }) => code === UNUSED_IMPORT).map(({ subject }) => `${subject}\n`)
  const { problems } = yield* check(`${text}\n${uses.join("")}`)
  const narrowed = problems.filter(({ code, line, column }) =>
    shared.some((problem) => problem.code === code && problem.line === line && problem.column === column)
  )
  return [...wanted, ...narrowed].filter(isSeparate)
})

/** Fixes what the job's scope allows, until nothing more can be fixed. `checkFixed` checks the result of each pass. */
export const fixProblems = Effect.fnUntraced(function* (
  job: LintJob,
  before: Checked,
  after: Checked,
  check: Check,
  checkFixed: Check
): Effect.fn.Return<Checked, LintError, Programs> {
  const wasSorted = !hasSyntaxError(before.problems) && !before.problems.some(({ code }) => code === UNSORTED_IMPORTS)
  const maySort = wasSorted || job.scope === "file"
  let current = after
  let kept = problemsToKeep(job, before, after)
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const { text, problems } = current
    const keptSet = new Set(kept)
    const fixable = problems.filter(
      (problem) => problem.fix.length > 0 && !keptSet.has(problem) && (maySort || problem.code !== UNSORTED_IMPORTS)
    )
    const needed = yield* neededImports(
      job,
      text,
      fixable.filter(({ code }) => code === UNUSED_IMPORT)
    )
    kept = [...kept, ...needed]
    const wanted = yield* Effect.filter(
      fixable.filter((problem) => !needed.includes(problem)),
      (problem) => Effect.map(removesImport(job, text, problem), (removes) => !removes)
    )
    const fixed = applySpans(text, compatibleSpans(text, yield* separateFixes(text, wanted, kept, check)))
    if (fixed === text) break
    const next = yield* checkFixed(fixed)
    if (hasSyntaxError(next.problems)) break
    const open = new Set(unmatched({ text, problems: kept }, next))
    kept = next.problems.filter((problem) => !open.has(problem))
    current = next
  }
  return current
})
