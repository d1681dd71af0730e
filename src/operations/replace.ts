/** `replace`: edits of whole lines, found by an anchor or a range. A range may also move to another file. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { isFiller } from "../model/arguments.ts"
import { type Problem, Refusal } from "../model/diagnostic.ts"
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
import { defineOperation, type Numbered } from "./definition.ts"
import { common, File } from "./fields.ts"
import { Edit, parseEdit } from "./replace-edit.ts"

export { Edit }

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
    const origin = { op, edit: index }
    const parsed = parseEdit(edit, checksum !== undefined)
    if (Result.isSuccess(parsed)) return { ...parsed.success, origin }
    report(origin, parsed.failure)
    return []
  })
  const [source] = yield* forEachSubject([{ origin: { op }, file }], () => Effect.all([tree.text(file, { encoding })]))
  if (source === undefined || "problem" in source) return source ? [source, ...results] : results

  const { lines, charset, at } = source
  results.push({ kind: "placement", origin: { op }, file, source })
  for (const { origin, target, action } of valid) {
    const placement = { kind: "placement", origin, file, source } as const
    const typed = action.kind === "replace" ? action.text : ""
    const request = { origin, file: at.path, surround: action.kind === "surround" ? action : undefined }
    if (target.kind === "anchor") {
      const hint = target.line && target.line - 1
      results.push({ ...placement, anchor: { ...request, ...typedAnchor(target.old, typed, charset.bom), hint } })
      continue
    }
    const { old, line, endOld, endLine } = target
    const faults = [...endFault(lines, "old", old, line), ...endFault(lines, "end_old", endOld, endLine)]
    for (const fault of faults) report(origin, fault)
    if (faults.length === 0) {
      const range = { ...request, old: lines.slice(line - 1, endLine), new: typedLines(typed) }
      results.push({ ...placement, spans: spanOfMatch(lines, range, exactMatch(line - 1, endLine), report) })
    }
    if (action.kind !== "move") continue
    const moved = lines.text.slice(lines.start(line - 1), lines.start(endLine))
    const arrivals = yield* forEachSubject([{ origin, file: action.file }], (subject) =>
      Effect.map(destinationOf(subject.file, encoding, tree), (to) => [arrival(subject, to, moved, action.after)])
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
  usage: `replace {file, edits: [{old, new, line?}]}: whole lines. In place of new, insert_before, insert_after and indent keep old; all three wrap a block.
  For a long block send only its ends, with the operation's checksum: {line, old, end_line, end_old} and new ("" deletes) or move_to {file, after?}, which moves it untyped and creates the file if need be`,
  meaning: "Replaces, shifts or adds beside whole lines, found by [anchors](#anchors).",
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
