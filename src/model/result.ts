/** What the use cases return. A refusal is a result, not an error. */
import * as Schema from "effect/Schema"
import { Diagnostic, isError } from "./diagnostic.ts"
import { Leftover } from "./leftover.ts"

const optional = Schema.optionalKey
const Strings = Schema.Array(Schema.String)

/** A blocking diagnostic in axm-edit's shape. */
export const ValidationError = Schema.Struct({
  file: Schema.String,
  line: optional(Schema.Int),
  expected: optional(Schema.String),
  actual: optional(Schema.String),
  error: Schema.String
})
export type ValidationError = typeof ValidationError.Type

const Preflight = Schema.Struct({
  diagnostics: Schema.Array(Diagnostic),
  errors: Schema.Array(Diagnostic),
  warnings: Schema.Array(Diagnostic),
  blocking: Schema.Boolean
})
export type Preflight = typeof Preflight.Type

export const preflightOf = (diagnostics: ReadonlyArray<Diagnostic>): Preflight => {
  const errors = diagnostics.filter(isError)
  const warnings = diagnostics.filter((diagnostic) => !isError(diagnostic))
  return { diagnostics, errors, warnings, blocking: errors.length > 0 }
}

/** What a batch does to one file. */
const FileOutcome = Schema.Struct({
  file: Schema.String,
  action: Schema.Literals(["modified", "created", "deleted", "rewritten", "moved"]),
  /** A file that counts as created took the place of one. */
  overwritten: optional(Schema.Boolean),
  /** The size of a file that was written. */
  bytes: optional(Schema.Int),
  /** How many files a created or deleted directory holds. They are not listed, unless they were also edited. */
  files: optional(Schema.Int),
  /** What the executable bit was changed to. */
  executable: optional(Schema.Boolean),
  /** Where a moved file went. */
  to: optional(Schema.String),
  /** The changed lines of a modified file, as numbered afterwards: first and last of each run. */
  lines: optional(Schema.Array(Schema.Tuple([Schema.Int, Schema.Int]))),
  /** How many places of a modified file were edited, and the line of the first. */
  replacements: optional(Schema.Int),
  first_line: optional(Schema.Int)
})
export type FileOutcome = typeof FileOutcome.Type

const LintDiff = Schema.Struct({
  file: Schema.String,
  rules: Strings,
  diff: optional(Schema.String),
  diff_skipped: optional(Schema.Literal("file_reread_recommended"))
})
export type LintDiff = typeof LintDiff.Type

const LintResult = Schema.Struct({
  lint: optional(Schema.Struct({ auto_fixed: Schema.Int, remaining: Schema.Int })),
  lint_errors: optional(Strings),
  /** Those of `lint_errors` that their files had before the batch. */
  older_lint_errors: optional(Strings),
  warnings: optional(Strings),
  /** Those of `warnings` that an earlier result has given. */
  repeated_warnings: optional(Strings),
  import_removals: optional(Schema.Record(Schema.String, Strings)),
  lint_diffs: optional(Schema.Array(LintDiff)),
  /** A check goes on in the background, and a later result's `notices` tell what it finds. */
  checks_pending: optional(Schema.Boolean)
})
export type LintResult = typeof LintResult.Type

/** Lines and columns count from 1, in the files as the batch left them. */
const NewTypeError = Schema.Struct({
  file: Schema.String,
  line: Schema.Int,
  column: Schema.Int,
  code: Schema.String,
  message: Schema.String
})
export type NewTypeError = typeof NewTypeError.Type

const TypecheckResult = Schema.Struct({
  typecheck: optional(Schema.Literals(["clean", "errors", "no_verdict"])),
  /** Only those that the batch introduced. */
  type_errors: optional(Schema.Array(NewTypeError)),
  /** What was not checked, and why. */
  typecheck_note: optional(Schema.String)
})
export type TypecheckResult = typeof TypecheckResult.Type

/** What recovery after a crash did before the call ran. */
const notices = optional(Strings)

/** What a batch does that its caller may not expect, such as the symbols that it removes. Each starts with its file. */
const notes = optional(Strings)

/** Where an old name or path still stands after a `rename`, or a `move` that updates imports. */
const leftovers = optional(Schema.Array(Leftover))

/** What became of a batch. */
export const BatchResult = Schema.Struct({
  success: Schema.Boolean,
  /** Why it failed, in a line. `preflight.errors` has every problem, with its remedy. */
  error: optional(Schema.String),
  /** The root that was written. It is given only where the repository has linked worktrees. */
  root: optional(Schema.String),
  /** Undoes the batch. A batch that changes nothing succeeds without one. */
  checkpoint: optional(Schema.String),
  /** How many edits were made. */
  applied: Schema.Int,
  /** How many files had each action. */
  summary: Schema.Struct({
    modified: Schema.Int,
    created: Schema.Int,
    deleted: Schema.Int,
    rewritten: optional(Schema.Int),
    moved: optional(Schema.Int)
  }),
  /** What was done to each file. */
  files: Schema.Array(FileOutcome),
  /** The errors of `preflight`, in short. */
  details: Schema.Array(ValidationError),
  /** Every error and warning, with its remedy. */
  preflight: Preflight,
  notes,
  leftovers,
  /** The batch failed and could not be wholly undone. `checkpoint` can try again. */
  rollback_failed: Schema.Boolean,
  /** Keeps a refused batch, so that a retry sends only the corrected operations. */
  draft: optional(Schema.String),
  ...LintResult.fields,
  ...TypecheckResult.fields,
  /** How the check named by the `verify` option ended. */
  verify: optional(
    Schema.Struct({
      exit_code: Schema.NullOr(Schema.Int),
      timed_out: Schema.Boolean,
      rolled_back: Schema.Boolean,
      output: Schema.String
    })
  ),
  notices
})
export type BatchResult = typeof BatchResult.Type

/** What a batch would do, and what stands in its way. */
export const CheckResult = Schema.Struct({
  /** It has neither an error nor a warning. `blocking` says whether it would be refused. */
  ok: Schema.Boolean,
  diagnostics: Schema.Array(Diagnostic),
  blocking: Schema.Boolean,
  error_count: Schema.Int,
  warning_count: Schema.Int,
  /** What it would change, as a unified diff. */
  diff: Schema.String,
  notes,
  leftovers,
  /** Applies the batch without sending it again. */
  draft: optional(Schema.String),
  notices
})
export type CheckResult = typeof CheckResult.Type

/** What became of an undo. */
export const RollbackResult = Schema.Struct({
  ok: Schema.Boolean,
  /** The checkpoint is known. */
  valid: Schema.Boolean,
  /** Why it failed. */
  error: optional(Schema.String),
  /** The root that was written. It is given only where the repository has linked worktrees. */
  root: optional(Schema.String),
  /** The paths that were put back. */
  restored: Strings,
  /** The paths that could not be put back. */
  unrestored: Strings,
  /** The paths that have changed since the checkpoint. */
  conflicts: Strings,
  /** The later checkpoints that changed the conflicting files, newest first. */
  later: optional(Strings),
  /** The files that a reverse rename took back with their later edits. */
  carried: optional(Strings),
  /** The undo that had already taken the checkpoint back. */
  undone_by: optional(Schema.String),
  /** Undoes the undo. */
  checkpoint: optional(Schema.String),
  notices
})
export type RollbackResult = typeof RollbackResult.Type

export const ChangedFile = Schema.Struct({
  /** For a move, its old name. */
  file: Schema.String,
  action: Schema.Literals(["created", "deleted", "modified", "moved"]),
  to: optional(Schema.String),
  /** Lines, as the diff has them. */
  added: Schema.Int,
  removed: Schema.Int,
  binary: optional(Schema.Boolean)
})
export type ChangedFile = typeof ChangedFile.Type

/** The net change of one or more checkpoints. */
export const ChangesResult = Schema.Struct({
  /** The whole diff, in git's format. */
  diff: Schema.String,
  files: Schema.Array(ChangedFile),
  /** The first of `checkpoints`. Undoing it with `and_later` undoes them all. */
  checkpoint: optional(Schema.String),
  /** The checkpoints that the diff covers, oldest first. */
  checkpoints: Strings,
  /** Over HTTP, whose edits these are if no checkpoint was named: one session's, or those of all clients without one. */
  owner: optional(Schema.Literals(["session", "sessionless"])),
  /** What the diff leaves out, and what it holds that is someone else's. */
  notes: Strings
})
export type ChangesResult = typeof ChangesResult.Type

export const Checkpoint = Schema.Struct({
  id: Schema.String,
  /** ISO 8601, in UTC. */
  time: Schema.String,
  tool: Schema.String,
  files: Strings,
  state: Schema.Literals(["applied", "undone", "interrupted"])
})
export type Checkpoint = typeof Checkpoint.Type

export const printTypeError = ({ file, line, column, code, message }: NewTypeError): string =>
  `${file}:${line}:${column}: ${[code, message.replace(/\s*\n\s*/g, " ")].filter(Boolean).join(" ")}`
