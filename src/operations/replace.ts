/** `replace`: edits of whole lines, found by an anchor or a range. A range may also move to another file. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { isFiller } from "../model/arguments.ts"
import { invalidArgument, type Problem, Refusal } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import {
  type Finding,
  finding,
  forEachSubject,
  type ResolveServices,
  type Resolution,
  splice,
  type Subject
} from "../plan/edits.ts"
import { limitEdits } from "../plan/limits.ts"
import type { TextFile, Tree } from "../plan/tree.ts"
import { exactMatch, typedAnchor } from "../text/anchors/match.ts"
import { type AnchorRequest, anchorSpans, type EditSpan, type Report, spanOfMatch } from "../text/anchors/spans.ts"
import { renderDifference } from "../text/display/invisibles.ts"
import { asWholeLines, endingOf, type Lines, typedLines } from "../text/lines.ts"
import { CHECKSUM_HINT } from "../workspace/checksum.ts"
import { defineOperation, type Numbered } from "./definition.ts"
import { common, field, File, Name, optional } from "./fields.ts"

const LineNumber = Schema.Int.check(Schema.isGreaterThanOrEqualTo(1))

/** Whole lines `old` become `new`. With `end_line` and `end_old` it is a range, which may instead `move_to` elsewhere. */
export const Edit = Schema.Struct({
  /** Empty only where a range starts at a blank line. */
  old: field(Schema.String, "Whole lines. For a range, its first line."),
  new: optional(Schema.String, undefined, { keepsEmpty: true }),
  line: optional(LineNumber, "Where old starts."),
  end_line: optional(LineNumber, "Range: its last line's number."),
  end_old: optional(Schema.String, "Range: its last line."),
  move_to: optional(
    Schema.Struct({ file: Name, after: optional(Name, "Anchor in that file. Default: its end.") }),
    "Range: carry the lines there, in place of new."
  )
})
export type Edit = typeof Edit.Type

/** Edits whole lines of one file. */
export const ReplaceOp = Schema.Struct({
  op: Schema.Literal("replace"),
  file: File,
  edits: Schema.Array(Edit).check(Schema.isMinLength(1)),
  ...common
})
export type ReplaceOp = typeof ReplaceOp.Type

/** One edit in one file: a span that is known already, or an anchor that is still to be found. */
interface Placement extends Subject {
  readonly kind: "placement"
  readonly source: TextFile
  readonly spans?: ReadonlyArray<EditSpan>
  readonly anchor?: AnchorRequest
}

const editFault = (edit: Edit, hasChecksum: boolean): Problem | undefined => {
  const { line, end_line, end_old, move_to } = edit
  if (move_to && edit.new) return invalidArgument("new and move_to exclude each other.", "Send one of them.")
  if (!move_to && edit.new === undefined) return invalidArgument("new is missing.", 'Send new; "" removes the lines.')
  if (end_line === undefined && end_old === undefined && !move_to) {
    const hint = "To insert, send a neighbouring line as old and repeat it in new; to add at the end, use append."
    return edit.old === "" ? invalidArgument("old must not be empty.", hint) : undefined
  }
  if (line === undefined || end_line === undefined) {
    const hint = "Send line, old (its first line), end_line and end_old (its last)."
    return invalidArgument("A range is incomplete.", hint)
  }
  if (end_line < line) return invalidArgument("end_line is before line.", "Send the range from top to bottom.")
  return hasChecksum ? undefined : invalidArgument("A range edit needs the operation's checksum.", CHECKSUM_HINT)
}

/** What is wrong with one end of a range. */
const endFault = (lines: Lines, key: string, sent: string, number: number): Array<Problem> => {
  const [typed = "", ...more] = typedLines(sent)
  const actual = lines.at(number - 1)
  if (number <= lines.count && typed === actual && more.length === 0) return []
  const found =
    number > lines.count
      ? ` The file has only ${lines.count} lines.`
      : `\n${key}: ${renderDifference(typed, actual)}\n${number}|${renderDifference(actual, typed)}`
  const hint = "old and end_old are exactly the range's first and last line, indent included, at line and end_line."
  const message = `${key} is not line ${number}.${found}`
  return [{ code: "ANCHOR_NOT_FOUND", message, hint, line: number, expected: sent, actual }]
}

/** The file that lines move to. It takes their operation's encoding, unless it would read differently as UTF-8. */
const destinationOf = Effect.fnUntraced(function* (file: string, encoding: string | undefined, tree: Tree) {
  const source = yield* tree.text(file, { encoding, orEmpty: true })
  if (encoding === undefined) return source
  const own = yield* Effect.orElseSucceed(tree.text(file, { orEmpty: true }), () => source)
  if (own.lines.text === source.lines.text) return source
  return yield* new Refusal({
    code: "ENCODING_MISMATCH",
    message: `The lines come from a file in ${source.charset.name}, but ${source.at.path} is UTF-8.`,
    hint: "Remove the range, and type its lines into that file."
  })
})

const arrival = (subject: Subject, source: TextFile, moved: string, after: string | undefined): Placement => {
  const { origin } = subject
  const ending = endingOf(source.lines.text)
  const text = asWholeLines(moved, ending === "mixed" ? undefined : ending)
  const end = source.lines.text.length
  const placement = { kind: "placement", ...subject, source } as const
  return after === undefined
    ? { ...placement, spans: [{ origin, start: end, end, text, wholeLines: true }] }
    : { ...placement, anchor: { origin, file: source.at.path, old: typedLines(after), new: [], insertion: text } }
}

const placementsOf = Effect.fnUntraced(function* (
  { origin: { op }, file, edits, checksum, encoding }: Numbered<ReplaceOp>,
  tree: Tree
): Effect.fn.Return<Array<Placement | Finding>, Refusal, ResolveServices> {
  const results: Array<Placement | Finding> = []
  const report: Report = (origin, problem) => void results.push(finding({ origin, file }, problem))
  const valid = edits.flatMap((edit, index) => {
    const fault = editFault(edit, checksum !== undefined)
    if (fault) report({ op, edit: index }, fault)
    return fault ? [] : { ...edit, origin: { op, edit: index } }
  })
  const [source] = yield* forEachSubject([{ origin: { op }, file }], () => Effect.all([tree.text(file, { encoding })]))
  if (source === undefined || "problem" in source) return source ? [source, ...results] : results

  const { lines, charset, at } = source
  results.push({ kind: "placement", origin: { op }, file, source })
  for (const { origin, old, new: typed = "", line, end_line, end_old = "", move_to } of valid) {
    const placement = { kind: "placement", origin, file, source } as const
    if (line === undefined || end_line === undefined) {
      const anchor = { origin, file: at.path, ...typedAnchor(old, typed, charset.bom), hint: line && line - 1 }
      results.push({ ...placement, anchor })
      continue
    }
    const faults = [...endFault(lines, "old", old, line), ...endFault(lines, "end_old", end_old, end_line)]
    for (const fault of faults) report(origin, fault)
    const request = { origin, file: at.path, old: lines.slice(line - 1, end_line), new: typedLines(typed) }
    if (faults.length === 0) {
      results.push({ ...placement, spans: spanOfMatch(lines, request, exactMatch(line - 1, end_line), report) })
    }
    if (!move_to) continue
    const moved = lines.text.slice(lines.start(line - 1), lines.start(end_line))
    const arrivals = yield* forEachSubject([{ origin, file: move_to.file }], (subject) =>
      Effect.map(destinationOf(subject.file, encoding, tree), (to) => [arrival(subject, to, moved, move_to.after)])
    )
    results.push(...arrivals)
  }
  return results
})

/** All the anchors of one text share a pass over it. */
const spliceAll = (placements: readonly [Placement, ...Array<Placement>]): Resolution => {
  const byOrigin = new Map(placements.map((placement) => [placement.origin, placement]))
  const findings: Array<Finding> = []
  const report: Report = (origin, problem) =>
    void findings.push(finding({ origin, file: (byOrigin.get(origin) ?? placements[0]).file }, problem))
  const anchors = placements.flatMap(({ anchor }) => anchor ?? [])
  const spans = [
    ...placements.flatMap((one) => one.spans ?? []),
    ...anchorSpans(placements[0].source.lines, anchors, report)
  ]
  const spansOf = groupBy(spans, ({ origin }) => origin.op)
  const splices = [...groupBy(placements, ({ origin }) => origin.op)].map(([op, [first]]) =>
    splice(first, first.source, spansOf.get(op) ?? [])
  )
  return [...splices, ...findings]
}

export const replace = defineOperation({
  schemas: [ReplaceOp],
  usage: `replace {file, edits: [{old, new, line?}]}: whole lines.
  For a long block send only its ends, with the operation's checksum: {line, old, end_line, end_old} and new ("" deletes) or move_to {file, after?}, which moves it untyped and creates the file if need be`,
  meaning: "Replaces whole lines, found by [anchors](#anchors).",
  mistake: ({ edits, old }) =>
    isFiller(edits) && !isFiller(old)
      ? {
          code: "UNKNOWN_EDIT_KEY",
          message: 'Unknown key "old": replace takes it inside edits.',
          hint: "Send edits: [{old, new}], or use substitute for part of a line."
        }
      : undefined,
  resolve: Effect.fnUntraced(function* (operations, tree) {
    yield* limitEdits(operations.reduce((count, { edits }) => count + edits.length, 0))
    const results = yield* forEachSubject(operations, (operation) => placementsOf(operation, tree))
    const placements = results.filter((result) => result.kind === "placement")
    const byFile = groupBy(placements, ({ source }) => `${source.at.fileId}\0${source.charset.name}`)
    return [...results.filter((result) => result.kind === "finding"), ...[...byFile.values()].flatMap(spliceAll)]
  })
})
