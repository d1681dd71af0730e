/** Reads Ruff's JSON report into problems, each with its fix as spans of the text. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Lines } from "../../text/lines.ts"
import type { Span } from "../../text/splice.ts"
import type { LintProblem } from "../linter.ts"
import { LintError } from "../programs.ts"

export interface RuffProblem extends LintProblem {
  /** The text that the problem points at. For an unused import, it is the name that the import binds. */
  readonly subject: string
  /** Empty if there is no fix that may be applied. */
  readonly fix: ReadonlyArray<Span>
}

const Position = Schema.Struct({ row: Schema.Int, column: Schema.Int })
const Edit = Schema.Struct({ content: Schema.NullOr(Schema.String), location: Position, end_location: Position })
const Report = Schema.Array(
  Schema.Struct({
    code: Schema.NullOr(Schema.String),
    message: Schema.String,
    location: Schema.NullOr(Position),
    end_location: Schema.NullOr(Position),
    fix: Schema.NullOr(Schema.Struct({ applicability: Schema.optionalKey(Schema.String), edits: Schema.Array(Edit) }))
  })
)
const decodeReport = Schema.decodeUnknownEffect(Schema.fromJsonString(Report))

/** Ruff counts columns in code points, while strings are indexed in UTF-16 units. */
const offsetOf = (lines: Lines, position: typeof Position.Type | null): number => {
  if (position === null) return 0
  let offset = lines.start(position.row - 1)
  for (let column = 1; column < position.column; column++)
    offset += (lines.text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1
  return offset
}

const decodeNames = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.Array(Schema.Struct({ filename: Schema.String })))
)

/** The absolute paths of the files that a report on several has problems for. Undefined if it is no report. */
export const filesIn = (stdout: string): ReadonlySet<string> | undefined =>
  Option.getOrUndefined(Option.map(decodeNames(stdout), (report) => new Set(report.map(({ filename }) => filename))))

export const readReport = Effect.fnUntraced(function* (
  stdout: string,
  { file, text, unsafeFixes }: { readonly file: string; readonly text: string; readonly unsafeFixes: boolean }
): Effect.fn.Return<Array<RuffProblem>, LintError> {
  // Ruff prints nothing for a file that its configuration excludes.
  const report = yield* Effect.mapError(
    decodeReport(stdout.trim() || "[]"),
    (cause) => new LintError({ reason: "failed", message: "its output is not Ruff's JSON report", cause })
  )
  const lines = new Lines(text)
  return report.map(({ code, message, location, end_location, fix }) => {
    const isAllowed = fix?.applicability === "safe" || (unsafeFixes && fix?.applicability === "unsafe")
    return {
      file,
      line: location?.row ?? 1,
      column: location?.column ?? 1,
      code: code ?? "invalid-syntax",
      message,
      subject: text.slice(offsetOf(lines, location), offsetOf(lines, end_location)),
      fix: (isAllowed ? fix.edits : []).map((edit) => ({
        start: offsetOf(lines, edit.location),
        end: offsetOf(lines, edit.end_location),
        text: edit.content ?? ""
      }))
    }
  })
})
