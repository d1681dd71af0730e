/** Further changes to the texts that a batch's edits leave, as edits of that batch. The imports are written so. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { describeOrigin } from "../model/change.ts"
import { Refusal } from "../model/diagnostic.ts"
import type { EditSpan } from "../text/anchors/spans.ts"
import { decodeText, LEGACY_ENCODING } from "../text/encoding/codec.ts"
import { isAscii } from "../text/encoding/spellings.ts"
import { applySpans, type Span } from "../text/splice.ts"
import {
  type FileEdit,
  forEachSubject,
  type Resolution,
  type ResolveServices,
  type Splice,
  splice,
  type Subject
} from "./edits.ts"
import type { Revision } from "./revisions.ts"
import type { Tree } from "./tree.ts"

/** Changes to the text that a file has once the batch's own edits are made. `file` is its real path of before. */
export interface Retouch extends Subject {
  readonly kind: "retouch"
  readonly text: string
  readonly spans: ReadonlyArray<EditSpan>
}

type Edits = Effect.Effect<Array<FileEdit>, Refusal, ResolveServices>

/** The edit that makes `spans` in a file which was read apart from `tree`, and then held `text`. */
export const spliceAsRead = Effect.fnUntraced(function* (
  tree: Tree,
  { origin, file: path, text, spans }: Omit<Retouch, "kind">,
  encoding?: string
): Effect.fn.Return<Splice, Refusal, ResolveServices> {
  const file = path.startsWith("~/") ? `./${path}` : path
  const source = yield* Effect.catchIf(
    tree.text(file),
    ({ code }) => code === "ENCODING_MISMATCH" && (encoding !== undefined || spans.every((span) => isAscii(span.text))),
    () => tree.text(file, { encoding: encoding ?? LEGACY_ENCODING })
  )
  if (source.lines.text === text) return splice({ origin, file }, source, spans)
  return yield* new Refusal({
    code: "CHECKSUM_STALE",
    message: "The file did not read the same twice while its edits were being worked out.",
    hint: "Send the operation again. If it names an encoding for this file, leave that out."
  })
})

const keyOf = ({ start, end, text }: Span): string => `${start} ${end} ${text}`

/** A change inside the new text of a span alters that span. Any other becomes a span of the original text. */
const retouchSplices = (first: Splice, { edits, spans }: Revision, { text, spans: changes }: Retouch): Edits => {
  let shift = 0
  const placed = spans.map((span) => {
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
  const revised = edits.map((edit) =>
    edit.kind !== "splice"
      ? edit
      : {
          ...edit,
          spans: edit.spans.map((span) => ({ ...span, text: amended.get(keyOf(span)) ?? span.text }))
        }
  )
  const origin = own[0]?.origin
  return Effect.succeed([...revised, ...(origin ? [splice({ origin, file: first.file }, first.source, own)] : [])])
}

const retouchWrite = (edit: FileEdit, { spans }: Retouch): FileEdit => {
  if (edit.kind !== "write" || (edit.entry.kind !== "text" && edit.entry.kind !== "file")) return edit
  const { entry } = edit
  const decoded = entry.kind === "text" ? entry : Result.getOrUndefined(decodeText(entry.bytes))
  if (decoded === undefined) return edit
  const copied = entry.kind === "text" ? {} : { original: decoded.text, mode: entry.mode }
  return { ...edit, entry: { ...decoded, ...copied, kind: "text", text: applySpans(decoded.text, spans) } }
}

const retouchFile = (revision: Revision | undefined, retouch: Retouch, tree: Tree): Edits => {
  const edits = revision?.edits ?? []
  const first = edits.find((edit) => edit.kind === "splice")
  if (revision && first) return retouchSplices(first, revision, retouch)
  if (revision?.write) return Effect.succeed(edits.map((edit) => retouchWrite(edit, retouch)))
  return Effect.map(spliceAsRead(tree, retouch), (edit) => [...edits, edit])
}

/** `edits`, which make `revisions`, changed so that they make `retouches` too. */
export const withRetouches = Effect.fnUntraced(function* (
  edits: ReadonlyArray<FileEdit>,
  revisions: ReadonlyArray<Revision>,
  retouches: ReadonlyArray<Retouch>,
  tree: Tree
): Effect.fn.Return<Resolution, Refusal, ResolveServices> {
  const byPath = new Map(revisions.map((revision) => [revision.target.at.path, revision]))
  const replaced = new Set(retouches.flatMap(({ file }) => byPath.get(file)?.edits ?? []))
  const retouched = yield* forEachSubject(retouches, (retouch) => retouchFile(byPath.get(retouch.file), retouch, tree))
  return [...edits.filter((edit) => !replaced.has(edit)), ...retouched]
})
