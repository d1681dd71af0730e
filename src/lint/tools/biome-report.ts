/**
 * Biome's problems. It lists them only for files on disk, so the text from before a batch is judged by where
 * `lint --suppress` puts its comments. A problem that it cannot suppress may be new, and so is listed as new.
 */
import * as Effect from "effect/Effect"
import { groupBy } from "../../model/group.ts"
import { changedRuns } from "../../text/diffs/diff.ts"
import type { LintProblem } from "../linter.ts"
import { causedProblems, type CheckedText } from "../matching.ts"
import { exitError, type LintError, type Output, type Program, type Programs } from "../programs.ts"
import { pipeThrough } from "../rewrite.ts"
import type { LintJob } from "../tool.ts"

/** GitHub's is the one report whose form is the same in every version. */
export const REPORT = ["check", "--reporter=github", "--max-diagnostics=60000", "--no-errors-on-unmatched"]

const ANNOTATION =
  /^::(?<level>error|warning|notice) title=(?<code>[^,]*),file=(?<file>.*?),line=(?<line>\d+),endLine=(?<endLine>\d+),col=(?<column>\d+),endColumn=(?<endColumn>\d+)::(?<message>.*)/gm

export interface Diagnostic extends LintProblem {
  /** The project does not count it as a problem, though it may have a safe fix. */
  readonly isHint: boolean
  readonly width: number
}

const unescaped = (text: string): string => text.replace(/%(?:25|0D|0A|3A|2C)/g, decodeURIComponent)

/** Each `file` is as Biome names it: absolute, or from the working directory. */
export const readReport = ({ code, stdout, stderr }: Output): Effect.Effect<Array<Diagnostic>, LintError> => {
  const diagnostics = [...stdout.matchAll(ANNOTATION)].map(({ groups = {} }) => ({
    file: unescaped(groups["file"] ?? ""),
    line: Number(groups["line"]),
    column: Number(groups["column"]),
    code: groups["code"] ?? "",
    message: unescaped(groups["message"] ?? "").replace(/\s+/g, " "),
    isHint: groups["level"] === "notice",
    width: groups["line"] === groups["endLine"] ? Number(groups["endColumn"]) - Number(groups["column"]) : Infinity
  }))
  return code === 0 || diagnostics.length > 0 ? Effect.succeed(diagnostics) : exitError(code, stderr)
}

const REASON = "editset-probe"
const SUPPRESSION = new RegExp(String.raw`biome-ignore (\S+?):? ${REASON}`, "g")

/** One problem for each rule that a line breaks. */
const suppressedIn = Effect.fnUntraced(function* ({ file, path }: LintJob, program: Program, text: string) {
  const suppress = pipeThrough(program, ["lint", "--suppress", `--reason=${REASON}`, `--stdin-file-path=${path}`])
  const output = yield* Effect.catch(suppress(text), (error) =>
    Effect.as(Effect.logDebug(`Biome could not say which problems of ${file} are older.`, error), text)
  )
  const [lines = [], marked = []] = [text, output].map((one) => one.split("\n").map((line) => line.trim()))
  const problems = changedRuns(lines, marked).flatMap(({ from, newFrom, newTo }) =>
    [...marked.slice(newFrom, newTo).join("\n").matchAll(SUPPRESSION)].map(([, code = ""]) => ({
      file,
      line: from + 1,
      column: 1,
      code,
      message: ""
    }))
  )
  return { text, problems } satisfies CheckedText
})

/** The problems among the diagnostics of `text`, with a mark on those that the batch did not cause. */
export const problemsOf = Effect.fnUntraced(function* (
  job: LintJob,
  program: Program,
  text: string,
  diagnostics: ReadonlyArray<Diagnostic>
): Effect.fn.Return<Array<LintProblem>, never, Programs> {
  const { file, before, scope } = job
  const found = diagnostics
    .filter(({ code, isHint }) => !isHint && code !== "format")
    .sort((a, b) => a.line - b.line || a.column - b.column)
  const older = new Set<Diagnostic>()
  if (found.length > 0 && before && scope === "batch") {
    const [earlier, later] = yield* Effect.all([suppressedIn(job, program, before), suppressedIn(job, program, text)], {
      concurrency: 2
    })
    const caused = new Set(causedProblems(earlier, later))
    const lines = text.split("\n")
    const siteOf = ({ code, line }: Diagnostic) =>
      later.problems.findLast((site) => site.code === code && site.line <= line)
    for (const [site, group] of groupBy(found, siteOf)) {
      if (site === undefined || caused.has(site)) continue
      // One comment serves all of a line's problems, so the others are older only if their text is no more frequent.
      for (const [index, problem] of group.entries()) {
        const line = Array.from(lines[problem.line - 1] ?? "")
        const subject = line.slice(problem.column - 1, problem.column - 1 + problem.width).join("")
        if (index === 0 || text.split(subject).length <= before.split(subject).length) older.add(problem)
      }
    }
  }
  return found.map((problem) => {
    const { line, column, code, message } = problem
    return { file, line, column, code, message, ...(older.has(problem) && { older: true }) }
  })
})
