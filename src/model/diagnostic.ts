/** What can be wrong with a call. A `Problem` says what and how to fix it; a `Diagnostic` also says where. */
import * as Data from "effect/Data"
import type { PlatformError } from "effect/PlatformError"
import * as Schema from "effect/Schema"
import type { Pending } from "./leftover.ts"

// The comment on each code is its entry in docs/reference.md.
const DiagnosticCode = Schema.Literals([
  /** A value is missing or malformed. */
  "INVALID_ARGUMENT",
  /** A key is not known. */
  "UNKNOWN_EDIT_KEY",
  /** The patch cannot be read, or asks for what a patch cannot do. */
  "INVALID_PATCH",
  /** The draft is spent or has expired. */
  "DRAFT_NOT_FOUND",
  /** The path is outside the root, or otherwise not allowed. */
  "PATH_REFUSED",
  /** The file does not exist. */
  "FILE_NOT_FOUND",
  /** The path is a directory, device, pipe or socket. */
  "NOT_A_FILE",
  /** The file or its directory may not be written. A missing write bit stops even root. */
  "FILE_READ_ONLY",
  /** The file or its new text holds NUL. */
  "BINARY_FILE",
  /** The encoding does not fit the file's bytes or the new text. */
  "ENCODING_MISMATCH",
  /** The file has changed since it was read or previewed. */
  "CHECKSUM_STALE",
  /** Something is already at the new path. */
  "CREATE_ON_EXISTING",
  /** Two operations cannot share a path. */
  "CONFLICTING_OPERATIONS",
  /** Two edits cover the same text. Identical ones count once. */
  "OVERLAPPING_EDITS",
  /** `old` is not in the file. */
  "ANCHOR_NOT_FOUND",
  /** `old` matches several places, or the indentation of `new` is unclear. */
  "ANCHOR_AMBIGUOUS",
  /** Warning: the anchor matched loosely, or was chosen by `line`. */
  "ANCHOR_NORMALIZED",
  /** The file has no such symbol. */
  "SYMBOL_NOT_FOUND",
  /** Several symbols have the name. */
  "SYMBOL_AMBIGUOUS",
  /** The key to unset, or the index to set, does not exist. */
  "KEY_NOT_FOUND",
  /** The number of matches or files is not `expected_count`. */
  "COUNT_MISMATCH",
  /** The new name of a symbol or module is no identifier, is taken, or would shadow or be shadowed. Hiding a library is only a warning. */
  "NAME_CONFLICT",
  /** What would be removed, or left behind, is still in use at the quoted lines. */
  "STILL_USED",
  /** A move or a new import would make a cycle of imports that can fail on loading. `allow` overrules it. */
  "IMPORT_CYCLE",
  /** Code may use what is renamed, and no compiler can tell. `also` changes it, and `allow` leaves it. */
  "UNSURE_USES",
  /** Warning: an argument that may have effects is dropped, or runs in another order. */
  "ARGUMENT_EFFECTS",
  /** No language server takes the file. */
  "NO_LANGUAGE_SERVER",
  /** The server crashed, timed out, declined or gave a wrong edit. */
  "LANGUAGE_SERVER_FAILED",
  /** Warning: the old name or path remains in `data.leftovers`, or is still needed. */
  "LEFTOVERS",
  /** Warning: the batch breaks the listed imports. */
  "IMPORTS_LEFT",
  /** Warning: a tracked file moves to where git ignores it. */
  "IGNORED_BY_GIT",
  /** Warning: the operation changes nothing. */
  "NO_CHANGE",
  /** A file would gain a syntax fault. */
  "SYNTAX_ERROR",
  /** Warning: syntax, imports or a rename's types could not be checked. */
  "NOT_CHECKED",
  /** Warning: a selected file, or one that a patch only mentions, was left out. */
  "FILE_SKIPPED",
  /** The new text looks like a slip: "... rest unchanged", a numbered or clipped listing, or a doubled declaration. */
  "SUSPECT_CONTENT",
  /** A limit was reached. */
  "LIMIT_EXCEEDED",
  /** The state folder cannot be written, so nothing could be undone. */
  "STATE_UNAVAILABLE",
  /** A read or write failed, or another program wrote the file meanwhile. */
  "IO_ERROR"
])
export type DiagnosticCode = typeof DiagnosticCode.Type

/** The errors that `allow` can turn into warnings. */
export const AllowableCode = Schema.Literals([
  "SYNTAX_ERROR",
  "SUSPECT_CONTENT",
  "CREATE_ON_EXISTING",
  "UNSURE_USES",
  "IMPORT_CYCLE"
])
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
  /** The places that still hold `name`, and the hint if they refuse the batch. See `settleMentions`. */
  readonly leftovers?:
    | { readonly name: string; readonly places: ReadonlyArray<Pending>; readonly retry: string }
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

export const badArgument = (message: string, hint: string = ""): Refusal => new Refusal(invalidArgument(message, hint))
