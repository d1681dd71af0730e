/** The texts of files as the edits of a batch leave them, and further changes to those texts as edits of that batch. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { describeOrigin } from "../../model/change.ts"
import { Refusal } from "../../model/diagnostic.ts"
import { type FileEdit, type ResolveServices, type Splice, splice as spliceEdit } from "../../plan/edits.ts"
import type { Tree } from "../../plan/tree.ts"
import type { EditSpan } from "../../text/anchors/spans.ts"
import { decodeText } from "../../text/encoding/codec.ts"
import { isAscii } from "../../text/encoding/spellings.ts"
import { Lines } from "../../text/lines.ts"
import { overlaps, sortSpans, type Span, splice } from "../../text/splice.ts"
import { LEGACY_ENCODING } from "./snapshot.ts"

type Write = Extract<FileEdit, { kind: "write" }>

/** The edits to one file's content. */
export type Pending = ReadonlyArray<Splice | Write>

export const applySpans = (text: string, spans: ReadonlyArray<Span>): string =>
  splice(new Lines(text), sortSpans(spans)).text

const keyOf = ({ start, end, text }: Span): string => `${start} ${end} ${text}`

/** In the planner's order, with identical replacements once. */
const spansOf = (splices: ReadonlyArray<Splice>): Array<EditSpan> =>
  sortSpans(
    splices
      .flatMap(({ spans }) => spans)
      .sort((a, b) => a.origin.op - b.origin.op || (a.origin.edit ?? 0) - (b.origin.edit ?? 0))
  ).filter((span, at, all) => span.start === span.end || at === 0 || keyOf(span) !== keyOf(all[at - 1] ?? span))

const decodeEntry = ({ entry }: Write) =>
  entry.kind === "text" ? entry : entry.kind === "file" ? Result.getOrUndefined(decodeText(entry.bytes)) : undefined

/** Nothing if the result is no text, or if the edits collide, for which the batch is refused. */
export const pendingText = (edits: Pending): string | undefined => {
  const splices = edits.filter((edit) => edit.kind === "splice")
  const write = edits.find((edit) => edit.kind === "write")
  if (splices[0] === undefined) return write && decodeEntry(write)?.text
  const spans = spansOf(splices)
  return overlaps(spans).length > 0 ? undefined : splice(splices[0].source.lines, spans).text
}

/** A change inside the new text of a span alters that span. Any other becomes a span of the original text. */
const amendSplices = (first: Splice, splices: ReadonlyArray<Splice>, changes: ReadonlyArray<EditSpan>) => {
  const text = pendingText(splices) ?? ""
  let shift = 0
  const placed = spansOf(splices).map((span) => {
    // Whole lines after an unfinished one are given a line break first.
    const at = span.start + shift
    const isEnded = !span.wholeLines || span.text === "" || at === 0 || text[at - 1] === "\n"
    const start = isEnded ? at : text.indexOf("\n", at) + 1
    shift = start + span.text.length - span.end
    return { span, start, end: start + span.text.length, shift, inside: new Array<Span>() }
  })
  const own: Array<EditSpan> = []
  for (const change of changes) {
    const around = placed.find(({ start, end }) => start <= change.start && change.end <= end && start < end)
    const crossed = placed.find(({ start, end }) => start < change.end && change.start < end)
    if (around) around.inside.push({ ...change, start: change.start - around.start, end: change.end - around.start })
    else if (crossed) {
      const message = `An import that has to change is in part edited by ${describeOrigin(crossed.span.origin)}.`
      const hint = "Leave that import to update_imports, or replace its whole line."
      return Effect.fail(new Refusal({ code: "OVERLAPPING_EDITS", message, hint }))
    } else {
      const offset = placed.findLast(({ end }) => end <= change.start)?.shift ?? 0
      own.push({ ...change, start: change.start - offset, end: change.end - offset })
    }
  }
  const amended = new Map(placed.map(({ span, inside }) => [keyOf(span), applySpans(span.text, inside)]))
  const revised = splices.map((edit) => ({
    ...edit,
    spans: edit.spans.map((span) => ({ ...span, text: amended.get(keyOf(span)) ?? span.text }))
  }))
  const origin = own[0]?.origin
  return Effect.succeed([...revised, ...(origin ? [spliceEdit({ origin, file: first.file }, first.source, own)] : [])])
}

/** The edits that do what `edits` do to the file, which then holds `text`, and make `changes` to that too. */
export const amendFile = Effect.fnUntraced(function* (
  tree: Tree,
  { file, text, edits }: { readonly file: string; readonly text: string; readonly edits: Pending },
  changes: readonly [EditSpan, ...Array<EditSpan>]
): Effect.fn.Return<Array<FileEdit>, Refusal, ResolveServices> {
  const splices = edits.filter((edit) => edit.kind === "splice")
  const writes = edits.filter((edit) => edit.kind === "write")
  if (splices[0]) return [...writes, ...(yield* amendSplices(splices[0], splices, changes))]
  if (writes.length > 0) {
    return writes.map((write) => {
      const { entry } = write
      const decoded = decodeEntry(write)
      if (decoded === undefined || !("mode" in entry || entry.kind === "text")) return write
      const copied = entry.kind === "text" ? {} : { original: decoded.text, mode: entry.mode }
      return { ...write, entry: { ...decoded, ...copied, kind: "text", text: applySpans(decoded.text, changes) } }
    })
  }
  const source = yield* Effect.catchIf(
    tree.text(file),
    ({ code }) => code === "ENCODING_MISMATCH" && changes.every((change) => isAscii(change.text)),
    () => tree.text(file, { encoding: LEGACY_ENCODING })
  )
  if (source.lines.text === text) return [spliceEdit({ origin: changes[0].origin, file }, source, changes)]
  return yield* new Refusal({
    code: "CHECKSUM_STALE",
    message: "The file did not read the same twice while its imports were being updated.",
    hint: "Send the operation again. If it names an encoding for this file, leave that out."
  })
})
