/** One edit of a `replace`: its keys as they are sent, and what they mean as a target and an action. */
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import type { Surround } from "../../text/anchors/actions.ts"
import { typedLines } from "../../text/lines.ts"
import { CHECKSUM_HINT } from "../../workspace/checksum.ts"
import { field, Name, optional } from "../fields.ts"

const LineNumber = Schema.Int.check(Schema.isGreaterThanOrEqualTo(1))

/**
 * The target is the whole lines `old`, or with `end_line` and `end_old` a range. It is replaced by `new`, or kept with
 * `insert_before`, `insert_after` and `indent`. A range may also `move_to` elsewhere.
 */
export const Edit = Schema.Struct({
  /** Empty only where a range starts at a blank line. */
  old: field(Schema.String, "Whole lines. For a range, its first line."),
  new: optional(Schema.String, undefined, { keepsEmpty: true }),
  insert_before: optional(Schema.String, "Lines to add; the target stays."),
  insert_after: optional(Schema.String),
  indent: optional(Schema.Int, "Levels to shift the target by."),
  line: optional(LineNumber, "Where old starts; any line of symbol."),
  end_line: optional(LineNumber, "Range: its last line's number."),
  end_old: optional(Schema.String, "Range: its last line."),
  move_to: optional(
    Schema.Struct({ file: Name, after: optional(Name, "Anchor or symbol there. Default: its end.") }),
    "For a range or symbol."
  )
})
export type Edit = typeof Edit.Type

/** An edit in any of its forms. With `symbol` the target is that symbol, its `body`, or `old` inside either. */
export const AnyEdit = Schema.Struct({
  ...Edit.fields,
  old: optional(Schema.String, "Whole lines. For a range, its first line.", { keepsEmpty: true }),
  symbol: optional(Schema.String, "Covers comments, decorators, subsections."),
  body: optional(Schema.Boolean, "Only the lines inside symbol.", {
    remedy: "Set body to true, and put the text in new."
  })
})
export type AnyEdit = typeof AnyEdit.Type

/** Which lines an edit is about. Line numbers count from 1. */
export type EditTarget =
  | { readonly kind: "anchor"; readonly old: string; readonly line: number | undefined }
  | {
      readonly kind: "symbol"
      readonly symbol: string
      readonly line: number | undefined
      readonly body: boolean
      /** An anchor inside it, or "". */
      readonly old: string
    }
  | {
      readonly kind: "range"
      readonly old: string
      readonly line: number
      readonly endOld: string
      readonly endLine: number
    }

/** What an edit does with them. */
export type EditAction =
  | { readonly kind: "replace"; readonly text: string }
  | ({ readonly kind: "surround" } & Surround)
  | ({ readonly kind: "move" } & NonNullable<Edit["move_to"]>)

const MAX_LEVELS = 32

const RANGE_KEYS = "line, old (its first line), end_line, end_old (its last) and the operation's checksum"

const invalid = (message: string, hint: string): Result.Result<never, Problem> =>
  Result.fail(invalidArgument(message, hint))

/** Hosts fill unused keys, so beside any other action an empty `new` is absent. */
const actionOf = (edit: AnyEdit): Result.Result<EditAction, Problem> => {
  const { insert_before = "", insert_after = "", indent = 0, move_to } = edit
  const keeping = (["insert_before", "insert_after", "indent"] as const).find((key) => edit[key])
  if (move_to && edit.new) return invalid("new and move_to exclude each other.", "Send one of them.")
  if (move_to && keeping) {
    return invalid(
      `${keeping} and move_to exclude each other.`,
      "Move the lines first, and change them in the next batch."
    )
  }
  if (keeping && edit.new) {
    const hint = `Leave out new to keep the target, or leave out ${keeping} and put the whole result in new.`
    return invalid(`new and ${keeping} exclude each other.`, hint)
  }
  if (Math.abs(indent) > MAX_LEVELS) {
    return invalid(`indent ${indent} is more than ${MAX_LEVELS} levels.`, "indent counts levels, not spaces.")
  }
  if (move_to) return Result.succeed({ kind: "move", ...move_to })
  if (keeping) {
    return Result.succeed({
      kind: "surround",
      before: typedLines(insert_before),
      after: typedLines(insert_after),
      indent
    })
  }
  return edit.new === undefined
    ? invalid("new is missing.", 'Send new ("" removes the lines), or insert_before, insert_after or indent.')
    : Result.succeed({ kind: "replace", text: edit.new })
}

const targetOf = (edit: AnyEdit, hasChecksum: boolean): Result.Result<EditTarget, Problem> => {
  const { old, line, end_line, end_old, move_to, symbol, body = false } = edit
  if (symbol) {
    if (end_line !== undefined || end_old !== undefined) {
      const hint = `Send all the lines as old, without end_line and end_old. Or leave out symbol, and send ${RANGE_KEYS}.`
      return invalid("symbol and a range exclude each other.", hint)
    }
    return old && move_to
      ? invalid("move_to carries a whole symbol, not old.", "Leave out old, or send a range without symbol.")
      : Result.succeed({ kind: "symbol", symbol, line, body, old: old ?? "" })
  }
  if (body) return invalid("body needs symbol.", "Send symbol too, or leave out body.")
  if (old === undefined) return invalid("old is missing.", "Name the target by old (whole lines) or by symbol.")
  if (end_line === undefined && end_old === undefined && !move_to) {
    const hint =
      "To insert, send a neighbouring line as old, with insert_before or insert_after; to add at the end, use append."
    return old === "" ? invalid("old must not be empty.", hint) : Result.succeed({ kind: "anchor", old, line })
  }
  if (line === undefined || end_line === undefined) {
    const otherwise = move_to ? "Or send symbol." : "Or send all the lines as old, without end_line and end_old."
    return invalid("A range is incomplete.", `Send ${RANGE_KEYS}. ${otherwise}`)
  }
  if (end_line < line) return invalid("end_line is before line.", "Send the range from top to bottom.")
  if (!hasChecksum) return invalid("A range edit needs the operation's checksum.", CHECKSUM_HINT)
  return Result.succeed({ kind: "range", old, line, endOld: end_old ?? "", endLine: end_line })
}

/** The meaning of an edit's keys, or why they do not go together. */
export const parseEdit = (
  edit: AnyEdit,
  hasChecksum: boolean
): Result.Result<{ readonly target: EditTarget; readonly action: EditAction }, Problem> =>
  Result.flatMap(actionOf(edit), (action) => Result.map(targetOf(edit, hasChecksum), (target) => ({ target, action })))
