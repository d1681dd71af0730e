/** Lint after a commit. Its changes are a second plan, under the batch's checkpoint, and it never fails the batch. */
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { exclusively } from "../commit/recovery.ts"
import type { StoreServices } from "../commit/store.ts"
import { survey } from "../commit/survey.ts"
import { commit } from "../commit/transaction.ts"
import { computeLintDiffs, extractRulesByFile } from "../lint/diffs.ts"
import { type LintedFile, Linter, type LintProblem } from "../lint/linter.ts"
import { type PathChange, type Plan, renamer } from "../model/plan.ts"
import type { LintResult } from "../model/result.ts"
import { clip } from "../text/display/clip.ts"
import { encodeText } from "../text/encoding/codec.ts"
import { sameState } from "../workspace/state.ts"
import { RepliesFollow, tellLater } from "./late.ts"
import type { BatchOptions } from "./options.ts"

/** How long a server's reply waits for a linter that can go on in the background. */
const LATE_AFTER_MS = 3000

/** Commits the fixes of the files that are still as the batch left them, and gives those files. */
const commitFixes = Effect.fnUntraced(function* (root: string, fixes: ReadonlyArray<PathChange>, parent: string) {
  const { paths } = yield* survey({ root, changes: fixes, renames: [] })
  const changes = paths.flatMap(({ change: { path, before, after }, state }): Array<PathChange> =>
    state?.kind === "file" && sameState(before, state) && after.kind === "file"
      ? [{ path, before: state, after: { ...state, bytes: after.bytes } }]
      : []
  )
  if (changes.length > 0) yield* commit({ root, changes, renames: [] }, { tool: "lint", parent })
  return new Set(changes.map(({ path }) => path))
})

const byFile = <A>(files: ReadonlyArray<LintedFile>, pick: (file: LintedFile) => A): Record<string, A> =>
  Object.fromEntries(files.map((linted) => [linted.file, pick(linted)]))

const printProblem = ({ file, line, column, code, message }: LintProblem): string =>
  `${file}:${line}:${column}: ${code} ${message}`

const lintAndCommit = Effect.fnUntraced(function* (
  plan: Plan,
  checkpoint: string,
  options: BatchOptions
): Effect.fn.Return<LintResult, never, Linter | StoreServices> {
  const linter = yield* Linter
  const renamed = renamer(plan.renames)
  const texts = new Map(plan.texts.map((text) => [renamed(text.path), text]))
  const report = yield* linter.lint(
    plan.root,
    [...texts].map(([file, { original, before, after }]) => ({ file, before: original ?? before, after })),
    (yield* RepliesFollow) ? LATE_AFTER_MS : undefined
  )
  const warnings = [...report.warnings]

  const states = new Map(plan.changes.map(({ path, after }) => [renamed(path), after]))
  const proposed = report.files.filter(({ file, text }) => text !== texts.get(file)?.after)
  const fixes = proposed.flatMap(({ file: path, text }): Array<PathChange> => {
    const before = states.get(path)
    const charset = texts.get(path)?.charset
    const bytes = charset && Result.getOrUndefined(encodeText(text, charset))
    return bytes && before?.kind === "file" ? [{ path, before, after: { ...before, bytes } }] : []
  })
  const committing =
    fixes.length > 0
      ? exclusively(plan.root, commitFixes(plan.root, fixes, checkpoint))
      : Effect.succeed(new Set<string>())
  const outcome = yield* Effect.result(committing)
  const isWritten = ({ file }: LintedFile): boolean => Result.isSuccess(outcome) && outcome.success.has(file)
  const written = yield* Effect.forEach(proposed.filter(isWritten), (linted) =>
    Effect.map(linted.onceWritten ?? Effect.succeed({}), (problems): LintedFile => ({ ...linted, ...problems }))
  )
  const unwritten = proposed.filter((linted) => !isWritten(linted))
  if (unwritten.length > 0) {
    const reason = Result.isFailure(outcome)
      ? outcome.failure.message
      : "It changed meanwhile, or its encoding cannot hold them."
    warnings.push(`Lint's changes to ${unwritten.map(({ file }) => file).join(", ")} were not written. ${reason}`)
  }

  const { late } = report
  if (late) {
    warnings.push(`${late.name} is still running and will fix nothing. A later reply tells any new problems.`)
    yield* tellLater(plan.root, checkpoint, late, printProblem)
  }

  const fixed = written.flatMap((linted) => linted.fixed)
  const rewritten = new Map(written.map((linted) => [linted.file, linted]))
  const remaining = [
    ...report.files.flatMap((linted) => (rewritten.get(linted.file) ?? linted).remaining),
    ...unwritten.flatMap((linted) => linted.fixed)
  ]
  const older = remaining.filter((problem) => problem.older)
  const removals = written.filter(({ removedImports }) => removedImports.length > 0)
  const before = byFile(written, ({ file }) => texts.get(file)?.after ?? "")
  const after = byFile(written, ({ text }) => text)
  const maxRatio = options.lint_diff_max_ratio ?? 0.5
  const diffs =
    options.lint_diff === false ? [] : computeLintDiffs(before, after, extractRulesByFile(fixed), { maxRatio })
  const { repeatedWarnings = [] } = report
  return {
    ...(report.files.length > 0 && { lint: { auto_fixed: fixed.length, remaining: remaining.length } }),
    ...(remaining.length > 0 && { lint_errors: remaining.map(printProblem) }),
    ...(older.length > 0 && { older_lint_errors: older.map(printProblem) }),
    ...(warnings.length > 0 && { warnings }),
    ...(repeatedWarnings.length > 0 && { repeated_warnings: repeatedWarnings }),
    ...(removals.length > 0 && { import_removals: byFile(removals, ({ removedImports }) => removedImports) }),
    ...(diffs.length > 0 && { lint_diffs: diffs }),
    ...(late && { checks_pending: true })
  }
})

/** The batch is already committed, so its caller must get the checkpoint whatever a host's own `Linter` does. */
export const lintBatch = (
  plan: Plan,
  checkpoint: string,
  options: BatchOptions
): Effect.Effect<LintResult, never, Linter | StoreServices> =>
  Effect.catchCause(lintAndCommit(plan, checkpoint, options), (cause) => {
    const reason = clip(Cause.prettyErrors(cause)[0]?.message ?? "interrupted", 300)
    return Effect.as(Effect.logError("Lint crashed.", cause), {
      warnings: [`Lint crashed, so the batch stands unchecked: ${reason}`]
    })
  })
