/** Tells the errors that a batch introduced from those that it only moved or reworded. */
import { surplus } from "../../model/group.ts"
import { changedRuns, type Run } from "../../text/diffs/diff.ts"
import { wordsOf } from "../names.ts"
import type { ServerDiagnostic } from "../server.ts"
import type { FileErrors } from "./project-index.ts"

/** Errors by file. Both sides of a comparison use the paths that the files have afterwards. */
export type ErrorsByFile = ReadonlyMap<string, FileErrors>

interface Placed {
  readonly error: ServerDiagnostic
  readonly code: string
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

/** TypeScript gives an error another code when it has a spelling to suggest. */
const WITHOUT_SUGGESTION = new Map([
  ["2552", "2304"],
  ["2551", "2339"],
  ["2724", "2305"],
  ["2561", "2353"]
])

/** A name that means nothing cannot have been renamed, so another such name in its place is another error. */
const UNRESOLVED =
  /^(?:230[457]|2339|2353|2882|report(?:UndefinedVariable|AttributeAccessIssue|MissingImports)|Undeclared\w+|MissingFieldOrMethod)$/

const linesOf = (text: string): Array<string> => text.split(/\r\n?|\n/)

/** TypeScript spells out the path of a module, which changes when that moves. */
const messageWords = (message: string): Array<string> =>
  wordsOf(message.replace(/\sDid you mean.*/s, "").replace(/"(?:\w:)?\/[^"]*"/g, ""))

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

/** Each earlier error accounts for one later error, and the surest matches are made first. */
export const introducedErrors = (before: ErrorsByFile, after: ErrorsByFile): Array<ServerDiagnostic> => {
  let earlier: Array<Placed> = []
  let later: Array<Placed> = []
  const swapped = new Set<string>()
  for (const file of new Set([...after.keys(), ...before.keys()])) {
    const earlierLines = linesOf(before.get(file)?.text ?? "")
    const laterLines = linesOf(after.get(file)?.text ?? "")
    const runs = changedRuns(earlierLines, laterLines)
    for (const word of runs.flatMap((run) => swappedWords(earlierLines, laterLines, run))) swapped.add(word)
    const locate = (error: ServerDiagnostic, isLater: boolean): Placed => {
      const { start, end, code, message } = error
      const lines = isLater ? laterLines : earlierLines
      const line = lines[start.line] ?? ""
      const markEnd = end.line === start.line ? end.character : line.length
      const { place, run } = placeOf(start.line, runs, isLater)
      return {
        error,
        code: WITHOUT_SUGGESTION.get(code) ?? code,
        words: messageWords(message),
        place: `${file}:${place}`,
        range: run ? file : `${file}:${place}`,
        mayHaveMoved: run !== undefined && (isLater || !wasEdited(line, run, laterLines)),
        line: line.trim(),
        marked: wordsOf(line.slice(start.character, markEnd)),
        previous: wordsOf(`${lines[start.line - 1] ?? ""} ${line.slice(0, start.character)}`).at(-1)
      }
    }
    for (const error of before.get(file)?.errors ?? []) earlier.push(locate(error, false))
    for (const error of after.get(file)?.errors ?? []) later.push(locate(error, true))
  }

  const unnamed = (words: ReadonlyArray<string>): string => words.map((word) => (swapped.has(word) ? "" : word)).join()
  const subject = ({ code, marked }: Placed): string =>
    UNRESOLVED.test(code) ? (marked.at(-1) ?? "") : unnamed(marked)
  const keys: ReadonlyArray<(placed: Placed) => ReadonlyArray<unknown>> = [
    // The error is where it was, or its line has moved whole.
    ({ place, words, line, error }) => [place, words, line, error.start.character],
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
    const keyOf = (placed: Placed): string => JSON.stringify([placed.code, key(placed)])
    const unmatched = surplus(later, earlier, keyOf)
    earlier = surplus(earlier, later, keyOf)
    later = unmatched
  }
  return later.map(({ error }) => error)
}
