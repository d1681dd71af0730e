/** Tells the problems that a change introduced from those that it only moved or reworded. */
import { surplus } from "../model/group.ts"
import { changedRuns, type Run } from "../text/diffs/diff.ts"
import type { CodeError } from "./code.ts"
import { wordsOf } from "./names.ts"

type Reported = Pick<CodeError, "line" | "column" | "endColumn" | "code" | "message" | "kind" | "isUnresolved">

/** A text, with what a checker or linter says of it. */
export interface Judged<P extends Reported = Reported> {
  readonly text: string
  readonly problems: ReadonlyArray<P>
}

/** One file on both sides of a change. A side on which it is absent has an empty text. */
export interface Compared<P extends Reported> {
  readonly before: Judged
  readonly after: Judged<P>
}

interface Placed<P extends Reported = Reported> {
  readonly problem: P
  readonly words: ReadonlyArray<string>
  /** The file with the line's earlier number, or with the stretch of changed lines that holds it. */
  readonly place: string
  /** Where else it may be: anywhere in its file if its line changed, and otherwise only in its place. */
  readonly range: string
  /** Its line was written, or was taken away and not just edited. So it may have moved between files. */
  readonly mayHaveMoved: boolean
  readonly line: string
  /** The words that it marks, on its first line. */
  readonly marked: ReadonlyArray<string>
  /** The word before those, on that line or the one above. */
  readonly previous: string | undefined
}

const linesOf = (text: string): Array<string> => text.split(/\r\n?|\n/)

/** A message may spell out the path of a module, which changes when that moves. */
const messageWords = (message: string): Array<string> =>
  wordsOf(message.replace(/\sDid you mean.*/s, "").replace(/"[^"\s]*\/[^"]*"|import\("[^"]*"\)/g, ""))

const isOneForOne = ({ from, to, newFrom, newTo }: Run): boolean => to - from === newTo - newFrom

/** Code that moves to another file often leaves an import of itself behind. */
const IMPORT = /^\s*(?:import\b|from\s|export\s*[{*])|\brequire\(/

/** Whether one of the lines that `run` wrote is `line` in another form. */
const wasEdited = (line: string, run: Run, laterLines: ReadonlyArray<string>): boolean => {
  const words = wordsOf(line)
  const isAlike = (later: string): boolean => {
    const kept = new Set(wordsOf(later))
    return 2 * words.filter((word) => kept.has(word)).length > words.length
  }
  return laterLines
    .slice(run.newFrom, run.newTo)
    .some(
      (later) => later.trim() !== "" && IMPORT.test(later) === IMPORT.test(line) && (isOneForOne(run) || isAlike(later))
    )
}

/** Where a line is, in terms that both versions of a text share. */
const placeOf = (line: number, runs: ReadonlyArray<Run>, isLater: boolean) => {
  const at = runs.findLastIndex((run) => (isLater ? run.newFrom : run.from) <= line)
  const run = runs[at]
  if (run !== undefined && line < (isLater ? run.newTo : run.to)) {
    // Lines that were edited one for one keep their own places, so an error mended on one excuses none on the next.
    return { place: `run ${at} ${isOneForOne(run) ? line - (isLater ? run.newFrom : run.from) : ""}`, run }
  }
  return { place: String(run !== undefined && isLater ? line - run.newTo + run.to : line), run: undefined }
}

/** The words that took the place of exactly one other word, and those others. */
const swappedWords = (before: ReadonlyArray<string>, after: ReadonlyArray<string>, run: Run): Array<string> => {
  const earlier = wordsOf(before.slice(run.from, run.to).join("\n"))
  const later = wordsOf(after.slice(run.newFrom, run.newTo).join("\n"))
  return changedRuns(earlier, later)
    .filter(isOneForOne)
    .flatMap(({ from, to, newFrom, newTo }) => [...earlier.slice(from, to), ...later.slice(newFrom, newTo)])
    .filter((word) => !/^\d/.test(word))
}

/** Each earlier problem accounts for one later problem, and the surest matches are made first. */
export const newProblems = <P extends Reported>(files: ReadonlyArray<Compared<P>>): Array<P> => {
  if (files.every(({ before }) => before.problems.length === 0)) return files.flatMap(({ after }) => after.problems)
  let earlier: Array<Placed> = []
  let later: Array<Placed<P>> = []
  const swapped = new Set<string>()
  for (const [file, { before, after }] of files.entries()) {
    const earlierLines = linesOf(before.text)
    const laterLines = linesOf(after.text)
    const runs = changedRuns(earlierLines, laterLines)
    for (const word of runs.flatMap((run) => swappedWords(earlierLines, laterLines, run))) swapped.add(word)
    const locate = <Q extends Reported>(problem: Q, isLater: boolean): Placed<Q> => {
      const { column, endColumn = Infinity } = problem
      const lines = isLater ? laterLines : earlierLines
      const line = lines[problem.line - 1] ?? ""
      const { place, run } = placeOf(problem.line - 1, runs, isLater)
      return {
        problem,
        words: messageWords(problem.message),
        place: `${file}:${place}`,
        range: run ? `${file}` : `${file}:${place}`,
        mayHaveMoved: run !== undefined && (isLater || !wasEdited(line, run, laterLines)),
        line: line.trim(),
        marked: wordsOf(line.slice(column - 1, endColumn - 1)),
        previous: wordsOf(`${lines[problem.line - 2] ?? ""} ${line.slice(0, column - 1)}`).at(-1)
      }
    }
    for (const problem of before.problems) earlier.push(locate(problem, false))
    for (const problem of after.problems) later.push(locate(problem, true))
  }

  const unnamed = (words: ReadonlyArray<string>): string => words.map((word) => (swapped.has(word) ? "" : word)).join()
  const subject = ({ problem, marked }: Placed): string =>
    problem.isUnresolved ? (marked.at(-1) ?? "") : unnamed(marked)
  const keys: ReadonlyArray<(placed: Placed) => ReadonlyArray<unknown>> = [
    // The problem is where it was, or its line has moved whole.
    ({ place, words, line, problem }) => [place, words, line, problem.column],
    ({ words, line, range }) => [words, line, range],
    ({ words, line, mayHaveMoved, place }) => [words, line, mayHaveMoved || place],
    // Its line was edited, or moved and laid out anew.
    ({ place, words, marked }) => [place, words, marked],
    ({ words, marked, range }) => [words, marked, range],
    ({ words, marked, previous, mayHaveMoved, place }) => [words, marked, previous, mayHaveMoved || place],
    ({ place, words }) => [place, words],
    // Something that it names was renamed, on its line or elsewhere.
    (placed) => [placed.place, unnamed(placed.words), subject(placed)],
    (placed) => [placed.place, subject(placed), placed.words.length, placed.words.filter((word) => /^\d/.test(word))]
  ]
  for (const key of keys) {
    const keyOf = (placed: Placed): string => JSON.stringify([placed.problem.kind ?? placed.problem.code, key(placed)])
    const unmatched = surplus(later, earlier, keyOf)
    earlier = surplus(earlier, later, keyOf)
    later = unmatched
  }
  return later.map(({ problem }) => problem)
}
