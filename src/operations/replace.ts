/** `replace`: edits of whole lines, found by an anchor, a range or a symbol. The last two may also move to another file. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { builtInLanguageOf } from "../code/languages.ts"
import { isNotebook } from "../data/notebook/notebook.ts"
import { isFiller } from "../model/arguments.ts"
import { type Problem, Refusal } from "../model/diagnostic.ts"
import { sumOf } from "../model/group.ts"
import { asFinding, type Finding, finding, forEachSubject, type ResolveServices } from "../plan/edits.ts"
import { inTotal, limitBytes, limitEdits } from "../plan/limits.ts"
import type { Tree } from "../plan/tree.ts"
import { defineOperation, type Numbered } from "../resolvers/definition.ts"
import { common, File } from "../resolvers/fields.ts"
import { arrival } from "../resolvers/replace/arrival.ts"
import { placeCellEdits } from "../resolvers/replace/cells.ts"
import { AnyEdit, Edit, parseEdit } from "../resolvers/replace/edit.ts"
import { type Placement, spliceAll } from "../resolvers/replace/placement.ts"
import type { SymbolEdit } from "../resolvers/replace/symbols.ts"
import { exactMatch, typedAnchor } from "../text/anchors/match.ts"
import { type Report, spanOfMatch } from "../text/anchors/spans.ts"
import { renderDifference } from "../text/display/invisibles.ts"
import { type Lines, typedLines } from "../text/lines.ts"

export { Edit }

/** Edits whole lines of one file. */
export const ReplaceOp = Schema.Struct({
  op: Schema.Literal("replace"),
  file: File,
  edits: Schema.Array(Edit).check(Schema.isMinLength(1)),
  ...common
})
export type ReplaceOp = typeof ReplaceOp.Type

const AnyReplaceOp = Schema.Struct({ ...ReplaceOp.fields, edits: Schema.Array(AnyEdit).check(Schema.isMinLength(1)) })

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
const destinationOf = Effect.fnUntraced(function* (
  { file, after }: NonNullable<Edit["move_to"]>,
  encoding: string | undefined,
  tree: Tree
) {
  const source = yield* tree.text(file, { encoding, orEmpty: after === undefined })
  if (encoding === undefined) return source
  const own = yield* Effect.orElseSucceed(tree.text(file, { orEmpty: true }), () => source)
  if (own.lines.text === source.lines.text) return source
  return yield* new Refusal({
    code: "ENCODING_MISMATCH",
    message: `The lines come from a file in ${source.charset.name}, but ${source.at.path} is UTF-8.`,
    hint: "Remove the range, and type its lines into that file."
  })
})

const placementsOf = Effect.fnUntraced(function* (
  { origin: { op }, file, edits, checksum, encoding }: Numbered<typeof AnyReplaceOp.Type>,
  tree: Tree,
  limitWritten: typeof limitBytes
): Effect.fn.Return<Array<Placement | SymbolEdit | Finding>, Refusal, ResolveServices> {
  const results: Array<Placement | SymbolEdit | Finding> = []
  const report: Report = (origin, problem) => void results.push(finding({ origin, file }, problem))
  const parsed = edits.map((edit, index) => {
    const origin = { op, edit: index }
    const meaning = parseEdit(edit, checksum !== undefined)
    if (Result.isFailure(meaning)) report(origin, meaning.failure)
    return { origin, meaning }
  })
  const read = yield* Effect.result(tree.text(file, { encoding }))
  if (Result.isFailure(read)) return [...(yield* asFinding({ origin: { op }, file }, read.failure)), ...results]

  const source = read.success
  const { lines, charset, at } = source
  results.push({ kind: "placement", origin: { op }, file, source })
  for (const { origin, meaning } of parsed) {
    if (Result.isFailure(meaning)) continue
    const { target, action } = meaning.success
    const typed = action.kind === "replace" ? action.text : ""
    const surround = action.kind === "surround" ? action : undefined
    if (target.kind === "range") {
      const { old, line, endOld, endLine } = target
      const faults = [...endFault(lines, "old", old, line), ...endFault(lines, "end_old", endOld, endLine)]
      for (const fault of faults) report(origin, fault)
      if (faults.length === 0) {
        const range = { origin, file: at.path, surround, old: lines.slice(line - 1, endLine), new: typedLines(typed) }
        const spans = spanOfMatch(lines, range, exactMatch(line - 1, endLine), report)
        results.push({ kind: "placement", origin, file, source, spans })
        // Unlike an anchor, a range can be far longer than the request that shifts it.
        yield* limitWritten(sumOf(spans, ({ text }) => text.length))
      }
      if (action.kind !== "move") continue
      const moved = lines.text.slice(lines.start(line - 1), lines.start(endLine))
      const arrivals = yield* forEachSubject([{ origin, file: action.file }], (subject) =>
        Effect.map(destinationOf(action, encoding, tree), (to) => [arrival(subject, to, moved, action.after)])
      )
      results.push(...arrivals)
      continue
    }
    const hint = target.line && target.line - 1
    const anchor = { origin, file: at.path, surround, hint, ...typedAnchor(target.old, typed, charset.bom) }
    if (target.kind === "anchor") {
      results.push({ kind: "placement", origin, file, source, anchor })
      continue
    }
    const { old, ...selector } = target
    const edit = { origin, file, source, ...selector }
    if (old !== "") results.push({ action: { kind: "anchor", anchor }, ...edit })
    else if (action.kind !== "move") results.push({ action, ...edit })
    else {
      const moves = yield* forEachSubject([{ origin, file: action.file }], (to) =>
        Effect.map(destinationOf(action, encoding, tree), (destination): Array<SymbolEdit> => [
          { action: { kind: "move", to, destination, after: action.after }, ...edit }
        ])
      )
      results.push(...moves)
    }
  }
  return results
})

export const replace = defineOperation({
  schemas: [AnyReplaceOp],
  usage: `replace {file, edits}. An edit names a target: old; symbol ("Cart.total", a heading, a notebook cell's id or "#2"), with old for lines in it or body: true for its inside; or, with no symbol, a range {line, old, end_line, end_old} and the operation's checksum. Then: new; insert_before, insert_after, indent (all three wrap a block); or move_to {file, after?}, which moves its text and fixes no imports. Type a symbol's text flush left. An insert beside a cell is a new cell, Markdown if it starts "# %% [markdown]"`,
  meaning:
    "Replaces, shifts or adds beside whole lines, found by [anchor](guide.md#change-lines) or by [symbol](guide.md#edit-a-function-by-name).",
  mistake: ({ edits, old }) =>
    isFiller(edits) && !isFiller(old)
      ? {
          code: "UNKNOWN_EDIT_KEY",
          message: 'Unknown key "old": replace takes it inside edits.',
          hint: "Send edits: [{old, new}], or use substitute for part of a line."
        }
      : undefined,
  review: (operations) => {
    const moved = operations.flatMap(({ origin: { op }, file, edits }) =>
      edits.flatMap((edit, at) =>
        edit.move_to && builtInLanguageOf(file) ? { origin: { op, edit: at }, file, edit, to: edit.move_to.file } : []
      )
    )
    const load = Effect.promise(() => import("../refactorings/moved-text.ts"))
    return moved.length > 0
      ? (interim) => Effect.flatMap(load, ({ checkMovedText }) => checkMovedText(moved, interim))
      : undefined
  },
  resolve: Effect.fnUntraced(function* (operations, tree) {
    yield* limitEdits(sumOf(operations, ({ edits }) => edits.length))
    const limitWritten = inTotal(limitBytes)
    const results = yield* forEachSubject(operations, (operation) => placementsOf(operation, tree, limitWritten))
    const named = results.filter((result) => result.kind === "symbol")
    const symbols =
      named.length > 0 ? yield* Effect.promise(() => import("../resolvers/replace/symbols.ts")) : undefined
    const bySymbol = symbols
      ? yield* symbols.placeSymbolEdits(named.filter(({ source }) => !isNotebook(source.at.path)))
      : []
    const byCell = placeCellEdits(named.filter(({ source }) => isNotebook(source.at.path)))
    const placed = [...results.filter((result) => result.kind !== "symbol"), ...bySymbol, ...byCell]
    const splices = yield* spliceAll(placed.filter((result) => result.kind === "placement"))
    return [...placed.filter((result) => result.kind !== "placement"), ...splices]
  })
})
