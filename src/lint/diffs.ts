/** What lint changed, in few words, so that a model's picture of its files stays true without another read. */
import { byPath } from "../model/plan.ts"
import type { LintDiff } from "../model/result.ts"
import { changedRuns } from "../text/diffs/diff.ts"
import { endingOf, linesWithEndings, withEnding } from "../text/lines.ts"
import type { LintProblem } from "./linter.ts"

/** A diff below this size is always shown. */
const TINY_CHARS = 100
/** A diff above this size is never shown. */
const MAX_CHARS = 4000

const PRINTED_PROBLEM = /^(?<file>.+?):\d+:\d+:? +(?<code>[A-Za-z][\w/-]*)/

/** Each file's rule codes, sorted and without repeats. A problem may be a line such as `a.py:1:8: F401 unused`. */
export const extractRulesByFile = (
  problems: ReadonlyArray<string | Pick<LintProblem, "file" | "code">>
): Record<string, Array<string>> => {
  const rules = new Map<string, Set<string>>()
  for (const problem of problems) {
    const { file, code } = typeof problem === "string" ? (PRINTED_PROBLEM.exec(problem)?.groups ?? {}) : problem
    if (file && code) rules.set(file, (rules.get(file) ?? new Set<string>()).add(code))
  }
  return Object.fromEntries([...rules].map(([file, codes]) => [file, [...codes].sort()]))
}

const compactDiff = (before: string, after: string): string => {
  const beforeLines = linesWithEndings(withEnding(before, "\n"))
  const afterLines = linesWithEndings(withEnding(after, "\n"))
  const ending = endingOf(after)
  const hasNewEnding = ending !== undefined && ending !== (endingOf(before) ?? "\n")
  const marked = (mark: string) => (line: string) => mark + line.replace(/\n$/, "")
  return changedRuns(beforeLines, afterLines)
    .flatMap(({ from, to, newFrom, newTo }) => [
      `@L${from + 1}`,
      ...beforeLines.slice(from, to).map(marked("-")),
      ...afterLines.slice(newFrom, newTo).map(marked("+"))
    ])
    .concat(hasNewEnding ? `Lines now end in ${ending === "\n" ? "LF" : "CRLF"}.` : [])
    .join("\n")
}

/** A diff for each file whose text differs, by name. `@L12` is a line of the text before. */
export const computeLintDiffs = (
  before: Readonly<Record<string, string>>,
  after: Readonly<Record<string, string>>,
  rulesByFile: Readonly<Record<string, ReadonlyArray<string>>>,
  { maxRatio = 0.5 }: { readonly maxRatio?: number } = {}
): Array<LintDiff> => {
  const earlier = new Map(Object.entries(before))
  const rulesOf = new Map(Object.entries(rulesByFile))
  return Object.entries(after)
    .sort(([a], [b]) => byPath(a, b))
    .flatMap(([file, text]): LintDiff | [] => {
      const old = earlier.get(file)
      if (old === undefined || old === text) return []
      const diff = compactDiff(old, text)
      const rules = rulesOf.get(file) ?? []
      const shown = diff.length < TINY_CHARS || diff.length <= Math.min(MAX_CHARS, maxRatio * text.length)
      return shown ? { file, rules, diff } : { file, rules, diff_skipped: "file_reread_recommended" }
    })
}
