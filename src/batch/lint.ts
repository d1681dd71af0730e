/** Lint after a commit. Its changes are a second plan, under the batch's checkpoint, and it never fails the batch. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { exclusively } from "../commit/recovery.ts"
import type { StoreServices } from "../commit/store.ts"
import { survey } from "../commit/survey.ts"
import { commit } from "../commit/transaction.ts"
import { computeLintDiffs, extractRulesByFile } from "../lint/diffs.ts"
import { type LintedFile, Linter } from "../lint/linter.ts"
import { type PathChange, type Plan, renamer } from "../model/plan.ts"
import type { LintResult } from "../model/result.ts"
import { encodeText } from "../text/encoding/codec.ts"
import type { BatchOptions } from "./options.ts"

/** Commits the fixes of the files that are still as the batch left them, and gives those files. */
const commitFixes = Effect.fnUntraced(function* (root: string, fixes: ReadonlyArray<PathChange>, parent: string) {
  const { paths } = yield* survey({ root, changes: fixes, renames: [] })
  const changes = paths.flatMap(({ change: { path, after }, state, verdict }): Array<PathChange> =>
    verdict === "before" && state?.kind === "file" && after.kind === "file"
      ? [{ path, before: state, after: { ...state, bytes: after.bytes } }]
      : []
  )
  if (changes.length > 0) yield* commit({ root, changes, renames: [] }, { tool: "lint", parent })
  return new Set(changes.map(({ path }) => path))
})

const byFile = <A>(files: ReadonlyArray<LintedFile>, pick: (file: LintedFile) => A): Record<string, A> =>
  Object.fromEntries(files.map((linted) => [linted.file, pick(linted)]))

export const lintBatch = Effect.fnUntraced(function* (
  plan: Plan,
  checkpoint: string,
  options: BatchOptions
): Effect.fn.Return<LintResult, never, Linter | StoreServices> {
  const renamed = renamer(plan.renames)
  const texts = new Map(plan.texts.map((text) => [renamed(text.path), text]))
  const report = yield* (yield* Linter).lint(
    plan.root,
    [...texts].map(([file, { before, after }]) => ({ file, before, after }))
  )
  const warnings = [...report.warnings]
  if (report.files.length === 0) return warnings.length > 0 ? { warnings } : {}

  const written = new Map(plan.changes.map(({ path, after }) => [renamed(path), after]))
  const proposed = report.files.filter(({ file, text }) => text !== texts.get(file)?.after)
  const fixes = proposed.flatMap(({ file: path, text }): Array<PathChange> => {
    const [before, charset] = [written.get(path), texts.get(path)?.charset]
    const bytes = charset && Result.getOrUndefined(encodeText(text, charset))
    return bytes && before?.kind === "file" ? [{ path, before, after: { ...before, bytes } }] : []
  })
  const committing =
    fixes.length > 0
      ? exclusively(plan.root, commitFixes(plan.root, fixes, checkpoint))
      : Effect.succeed(new Set<string>())
  const outcome = yield* Effect.result(committing)
  const landed = proposed.filter(({ file }) => Result.isSuccess(outcome) && outcome.success.has(file))
  const lost = proposed.filter(({ file }) => !Result.isSuccess(outcome) || !outcome.success.has(file))
  if (lost.length > 0) {
    const why = Result.isFailure(outcome)
      ? outcome.failure.message
      : "It changed meanwhile, or its encoding cannot hold them."
    warnings.push(`Lint's changes to ${lost.map(({ file }) => file).join(", ")} were not written. ${why}`)
  }

  const fixed = landed.flatMap((linted) => linted.fixed)
  const remaining = [...report.files.flatMap((linted) => linted.remaining), ...lost.flatMap((linted) => linted.fixed)]
  const removals = landed.filter(({ removedImports }) => removedImports.length > 0)
  const [before, after] = [
    byFile(landed, ({ file }) => texts.get(file)?.after ?? ""),
    byFile(landed, ({ text }) => text)
  ]
  const maxRatio = options.lint_diff_max_ratio ?? 0.5
  const diffs =
    options.lint_diff === false ? [] : computeLintDiffs(before, after, extractRulesByFile(fixed), { maxRatio })
  return {
    lint: { auto_fixed: fixed.length, remaining: remaining.length },
    ...(remaining.length > 0 && {
      lint_errors: remaining.map(
        ({ file, line, column, code, message }) => `${file}:${line}:${column}: ${code} ${message}`
      )
    }),
    ...(warnings.length > 0 && { warnings }),
    ...(removals.length > 0 && { import_removals: byFile(removals, ({ removedImports }) => removedImports) }),
    ...(diffs.length > 0 && { lint_diffs: diffs })
  }
})
