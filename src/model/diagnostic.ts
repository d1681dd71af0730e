/** What can be wrong with a call. A `Problem` says what and how to fix it; a `Diagnostic` also says where. */
import * as Data from "effect/Data"
import type { PlatformError } from "effect/PlatformError"
import * as Schema from "effect/Schema"

const DiagnosticCode = Schema.Literals([
  "INVALID_ARGUMENT",
  "UNKNOWN_EDIT_KEY",
  "INVALID_PATCH",
  "DRAFT_NOT_FOUND",
  "PATH_REFUSED",
  "FILE_NOT_FOUND",
  "NOT_A_FILE",
  "FILE_READ_ONLY",
  "BINARY_FILE",
  "ENCODING_MISMATCH",
  "CHECKSUM_STALE",
  "CREATE_ON_EXISTING",
  "CONFLICTING_OPERATIONS",
  "OVERLAPPING_EDITS",
  "ANCHOR_NOT_FOUND",
  "ANCHOR_AMBIGUOUS",
  "ANCHOR_NORMALIZED",
  "SYMBOL_NOT_FOUND",
  "SYMBOL_AMBIGUOUS",
  "KEY_NOT_FOUND",
  "COUNT_MISMATCH",
  "NAME_CONFLICT",
  "NO_LANGUAGE_SERVER",
  "LANGUAGE_SERVER_FAILED",
  "LEFTOVERS",
  "IMPORTS_LEFT",
  "NO_CHANGE",
  "SYNTAX_ERROR",
  "NOT_CHECKED",
  "FILE_SKIPPED",
  "SUSPECT_CONTENT",
  "LIMIT_EXCEEDED",
  "STATE_UNAVAILABLE",
  "IO_ERROR"
])
export type DiagnosticCode = typeof DiagnosticCode.Type

/** The errors that `allow` can turn into warnings. */
export const AllowableCode = Schema.Literals(["SYNTAX_ERROR", "SUSPECT_CONTENT", "CREATE_ON_EXISTING"])
export type AllowableCode = typeof AllowableCode.Type

/** One finding of the planner. Indices count from 0; `op_index` is -1 when it is about the whole call. */
export const Diagnostic = Schema.Struct({
  op_index: Schema.Int,
  file: Schema.String,
  severity: Schema.Literals(["error", "warning"]),
  code: DiagnosticCode,
  message: Schema.String,
  hint: Schema.String,
  edit_index: Schema.optionalKey(Schema.Int),
  anchor_excerpt: Schema.optionalKey(Schema.String),
  line: Schema.optionalKey(Schema.Int)
})
export type Diagnostic = typeof Diagnostic.Type

/** A line that still mentions what was renamed or moved. */
export const Leftover = Schema.Struct({ file: Schema.String, line: Schema.Int })
export type Leftover = typeof Leftover.Type

export interface Problem {
  readonly code: DiagnosticCode
  readonly message: string
  /** The remedy. */
  readonly hint: string
  /** The line of the file that the problem is about. */
  readonly line?: number | undefined
  /** The anchor that was sent, and the file's text in its place. */
  readonly expected?: string | undefined
  readonly actual?: string | undefined
  /** See `leftoversOf`. */
  readonly leftovers?:
    | { readonly text: string; readonly places: ReadonlyArray<Leftover>; readonly when?: "before" | "after" }
    | undefined
  /** Set to "warning" for a problem that does not refuse the batch although its code usually does. */
  readonly severity?: Diagnostic["severity"] | undefined
}

/** A `Problem` in an Effect's error channel. */
export class Refusal extends Data.TaggedError("Refusal")<Problem> {}

export const isError = (diagnostic: Diagnostic): boolean => diagnostic.severity === "error"

/** An error about the call as a whole. */
export const callDiagnostic = ({ code, message, hint }: Problem): Diagnostic => ({
  op_index: -1,
  file: "",
  severity: "error",
  code,
  message,
  hint
})

/** Why a file call failed, in the system's own words ("ENOSPC: no space left on device") and without its path. */
export const causeOf = (error: PlatformError): string => {
  const { cause, description, _tag } = error.reason
  return cause instanceof Error ? (cause.message.split(", ")[0] ?? _tag) : (description ?? _tag)
}

export const ioRefusal = (file: string, error: PlatformError): Refusal =>
  new Refusal({
    code: "IO_ERROR",
    message: `${file} cannot be read: ${causeOf(error)}.`,
    hint: "Check the path and its permissions."
  })

export const invalidArgument = (message: string, hint: string): Problem => ({ code: "INVALID_ARGUMENT", message, hint })
