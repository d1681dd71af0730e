/** A linter's problems, as the comparison of `code/new-problems.ts` needs them. */
import { newProblems } from "../code/new-problems.ts"
import { changedRuns } from "../text/diffs/diff.ts"
import type { LintProblem } from "./linter.ts"

/** `subject` is the text that the problem points at, where the linter says how far that reaches. */
type Located = LintProblem & { readonly subject?: string }

export interface CheckedText<P extends Located = Located> {
  readonly text: string
  readonly problems: ReadonlyArray<P>
}

/** Ruff reports nothing else about a text that does not parse. */
export const hasSyntaxError = (problems: ReadonlyArray<LintProblem>): boolean =>
  problems.some(({ code }) => code === "invalid-syntax" || code === "E999")

/** A rename leaves every use bound, so a name that is undefined under a new spelling is a new mistake. */
const UNDEFINED_NAME = /^F82[12]$|no-undef|noUndeclared/

const judged = <P extends Located>({ text, problems }: CheckedText<P>) => ({
  text,
  problems: problems.map((problem) => ({
    ...problem,
    problem,
    // Messages quote line numbers and lengths, which change while the problem stays the same.
    message: problem.message.replace(/\b\d+\b/g, ""),
    endColumn: problem.subject === undefined ? undefined : problem.column + problem.subject.length,
    isUnresolved: UNDEFINED_NAME.test(problem.code)
  }))
})

/** The problems of `later` that match none of `earlier`. */
export const unmatched = <P extends Located>(earlier: CheckedText, later: CheckedText<P>): Array<P> =>
  later.problems.length === 0
    ? []
    : newProblems([{ before: judged(earlier), after: judged(later) }]).map(({ problem }) => problem)

/** The problems that a batch caused. Where the earlier text did not parse, only those on changed lines can be known to be. */
export const causedProblems = <P extends Located>(before: CheckedText, after: CheckedText<P>): Array<P> => {
  const found = unmatched(before, after)
  if (!hasSyntaxError(before.problems) || hasSyntaxError(after.problems)) return found
  const runs = changedRuns(before.text.split("\n"), after.text.split("\n"))
  return found.filter(({ line }) => runs.some(({ newFrom, newTo }) => newFrom < line && line <= newTo))
}

/** All problems of `after`, with a mark on those that the batch did not cause. */
export const markOlder = (before: CheckedText, after: CheckedText): Array<LintProblem> => {
  const caused = new Set(causedProblems(before, after))
  return after.problems.map((problem) => (caused.has(problem) ? problem : { ...problem, older: true }))
}
