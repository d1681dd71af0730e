/** What lint changed, in few words, so that a model's picture of its files stays true without another read. */
import { byPath } from "../model/plan.ts"
import type { LintDiff } from "../model/result.ts"
import { changedRuns } from "../text/diffs/diff.ts"
import { linesWithEndings } from "../text/lines.ts"
import type { LintProblem } from "./linter.ts"

/** A diff below the first size is always shown, and one above the second never. */
const [TINY_CHARS, MAX_CHARS] = [100, 4000]

const PRINTED = /^(.+?):\d+:\d+:? +([A-Za-z][\w/-]*)/

/** Each file's rule codes, sorted and without repeats. A problem may be a line such as `a.py:1:8: F401 unused`. */
export const extractRulesByFile = (
  problems: ReadonlyArray<string | Pick<LintProblem, "file" | "code">>
): Record<string, Array<string>> => {
  const rules = new Map<string, Set<string>>()
  for (const problem of problems) {
    const [, file, code] =
      typeof problem === "string" ? (PRINTED.exec(problem) ?? []) : ["", problem.file, problem.code]
    if (file && code) rules.set(file, (rules.get(file) ?? new Set<string>()).add(code))
  }
  return Object.fromEntries([...rules].map(([file, codes]) => [file, [...codes].sort()]))
}

const compactDiff = (before: string, after: string): string => {
  const [old, fresh] = [linesWithEndings(before), linesWithEndings(after)]
  const marked = (mark: string) => (line: string) => mark + line.replace(/\r?\n$/, "")
  return changedRuns(old, fresh)
    .flatMap(({ from, to, newFrom, newTo }) => [
      `@L${from + 1}`,
      ...old.slice(from, to).map(marked("-")),
      ...fresh.slice(newFrom, newTo).map(marked("+"))
    ])
    .join("\n")
}

/** A diff for each file whose text differs, by name. `@L12` is a line of the text before. */
export const computeLintDiffs = (
  before: Readonly<Record<string, string>>,
  after: Readonly<Record<string, string>>,
  rulesByFile: Readonly<Record<string, ReadonlyArray<string>>>,
  { maxRatio = 0.5 }: { readonly maxRatio?: number } = {}
): Array<LintDiff> => {
  const [earlier, rulesOf] = [new Map(Object.entries(before)), new Map(Object.entries(rulesByFile))]
  return Object.entries(after)
    .sort(([a], [b]) => byPath(a, b))
    .flatMap(([file, text]): LintDiff | [] => {
      const old = earlier.get(file)
      if (old === undefined || old === text) return []
      const [diff, rules] = [compactDiff(old, text), rulesOf.get(file) ?? []]
      const shown = diff.length < TINY_CHARS || diff.length <= Math.min(MAX_CHARS, maxRatio * text.length)
      return shown ? { file, rules, diff } : { file, rules, diff_skipped: "file_reread_recommended" }
    })
}
