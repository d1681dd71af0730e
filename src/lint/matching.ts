/** Tells the problems that a text already had from those that a change caused, although lines move. */
import { surplus } from "../model/group.ts"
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

/** Maps a line number of `after` to the one that it had in `before`, or to undefined if the line changed. */
const lineMapper = (before: ReadonlyArray<string>, after: ReadonlyArray<string>) => {
  const runs = changedRuns(before, after)
  return (line: number): number | undefined => {
    const run = runs.findLast(({ newFrom }) => newFrom < line)
    if (run === undefined) return line
    return line <= run.newTo ? undefined : line - run.newTo + run.to
  }
}

/** Messages quote line numbers and lengths, which change while the problem stays the same. */
const withoutNumbers = (message: string): string => message.replace(/\b\d+\b/g, "")

const NAME = /[\p{ID_Start}_$][\p{ID_Continue}$]*/gu

/** A rename leaves every use bound, so a name that is undefined under a new spelling is a new mistake. */
const UNDEFINED_NAME = /^F82[12]$|no-undef|noUndeclared/

/** Gives a message about `after` the spellings that its names had in `before`. */
const respeller = (before: ReadonlyArray<string>, after: ReadonlyArray<string>) => {
  const namesIn = (lines: ReadonlyArray<string>): Array<string> => lines.join("\n").match(NAME) ?? []
  const spellings = new Map<string, string>()
  for (const { from, to, newFrom, newTo } of changedRuns(before, after)) {
    const [old, fresh] = [namesIn(before.slice(from, to)), namesIn(after.slice(newFrom, newTo))]
    for (const run of changedRuns(old, fresh)) {
      const [was, is] = [old.slice(run.from, run.to), fresh.slice(run.newFrom, run.newTo)]
      const isOneName = was.length === is.length && new Set(was).size === 1 && new Set(is).size === 1
      if (isOneName && is[0] !== undefined && was[0] !== undefined) spellings.set(is[0], was[0])
    }
  }
  return (message: string): string => message.replace(NAME, (name) => spellings.get(name) ?? name)
}

/** The problems of `later` that match none of `earlier`. Each earlier problem is matched once, the surest match first. */
export const unmatched = <P extends Located>(earlier: CheckedText, later: CheckedText<P>): Array<P> => {
  if (earlier.problems.length === 0 || later.problems.length === 0) return [...later.problems]
  const earlierLines = earlier.text.split("\n")
  const laterLines = later.text.split("\n")
  const earlierLineOf = lineMapper(earlierLines, laterLines)
  let candidates = earlier.problems.map((problem) => ({
    problem,
    line: problem.line,
    source: earlierLines[problem.line - 1]?.trim()
  }))
  let left = later.problems.map((problem) => ({
    problem,
    line: earlierLineOf(problem.line) ?? 0,
    source: laterLines[problem.line - 1]?.trim()
  }))
  const keys: ReadonlyArray<(entry: (typeof candidates)[number]) => string> = [
    ({ problem, line }) => `${problem.code} ${line}:${problem.column} ${withoutNumbers(problem.message)}`,
    ({ problem, source }) => `${problem.code} ${problem.message} ${source}`,
    ({ problem }) => `${problem.code} ${problem.message} ${problem.subject}`,
    ({ problem }) => `${problem.code} ${problem.message}`,
    ({ problem }) => `${problem.code} ${withoutNumbers(problem.message)}`
  ]
  for (const key of keys) {
    const stillLeft = surplus(left, candidates, key)
    candidates = surplus(candidates, left, key)
    left = stillLeft
  }
  if (left.length === 0 || candidates.length === 0) return left.map(({ problem }) => problem)
  const respell = respeller(earlierLines, laterLines)
  // Both sides are respelled, since a message may hold the new name as an ordinary word.
  const renamed = ({ problem: { code, message } }: (typeof candidates)[number]): string =>
    `${code} ${UNDEFINED_NAME.test(code) ? message : withoutNumbers(respell(message))}`
  return surplus(left, candidates, renamed).map(({ problem }) => problem)
}

/** The problems that a batch caused. Where the earlier text did not parse, only those on changed lines can be known to be. */
export const causedProblems = <P extends Located>(before: CheckedText, after: CheckedText<P>): Array<P> => {
  const found = unmatched(before, after)
  if (!hasSyntaxError(before.problems) || hasSyntaxError(after.problems)) return found
  const earlierLineOf = lineMapper(before.text.split("\n"), after.text.split("\n"))
  return found.filter(({ line }) => earlierLineOf(line) === undefined)
}

/** All problems of `after`, with a mark on those that the batch did not cause. */
export const markOlder = (before: CheckedText, after: CheckedText): Array<LintProblem> => {
  const caused = new Set(causedProblems(before, after))
  return after.problems.map((problem) => (caused.has(problem) ? problem : { ...problem, older: true }))
}
