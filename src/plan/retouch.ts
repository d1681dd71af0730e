/** Further changes to the texts that a batch's edits leave, as edits of that batch. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { Refusal } from "../model/diagnostic.ts"
import { decodeText, LEGACY_ENCODING } from "../text/encoding/codec.ts"
import { isAscii } from "../text/encoding/spellings.ts"
import { applySpans, composed, placeSpans, type Span } from "../text/splice.ts"
import {
  type FileEdit,
  forEachSubject,
  type Resolution,
  type ResolveServices,
  type Splice,
  splice,
  type PlacedSpan,
  type Retouch
} from "./edits.ts"
import type { Revision } from "./revisions.ts"
import type { Tree } from "./tree.ts"

type Edits = Effect.Effect<Array<FileEdit>, Refusal, ResolveServices>

/** The edit that makes `spans` in a file which was read apart from `tree`, and then held `text`. */
const spliceAsRead = Effect.fnUntraced(function* (
  tree: Tree,
  { origin, file: path, text, spans }: Pick<Retouch, "origin" | "file" | "text"> & Pick<Splice, "spans">,
  encoding?: string
): Effect.fn.Return<Splice, Refusal, ResolveServices> {
  const file = path.startsWith("~/") ? `./${path}` : path
  const source = yield* Effect.catchIf(
    tree.text(file, { orEmpty: text === "" }),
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

/** Where each span of a revision stands in `text`, which it leaves. */
export const placedIn = ({ spans }: Revision, text: string): Array<PlacedSpan> => placeSpans(spans, text)

const retouchWrite = (edit: FileEdit, spans: ReadonlyArray<Span>): FileEdit => {
  if (edit.kind !== "write" || (edit.entry.kind !== "text" && edit.entry.kind !== "file")) return edit
  const { entry } = edit
  const decoded = entry.kind === "text" ? entry : Result.getOrUndefined(decodeText(entry.bytes))
  if (decoded === undefined) return edit
  const copied = entry.kind === "text" ? {} : { original: decoded.text, mode: entry.mode }
  return { ...edit, entry: { ...decoded, ...copied, kind: "text", text: applySpans(decoded.text, spans) } }
}

const retouchFile = (revision: Revision | undefined, retouch: Retouch, tree: Tree): Edits => {
  const { origin, file, text, spans, encoding } = retouch
  const edits = revision?.edits ?? []
  const first = edits.find((edit) => edit.kind === "splice")
  if (spans === undefined) {
    return Effect.succeed(revision && !revision.target.at.info ? [] : [{ kind: "remove", origin, file }])
  }
  if (revision && first) {
    const all = composed(text, placedIn(revision, text), spans)
    const sharedBy = [
      origin,
      ...[...revision.spans, ...revision.repeats].map((span) => span.origin),
      ...(first.sharedBy ?? [])
    ]
    const emptied = edits.map((edit): FileEdit => (edit.kind === "splice" ? { ...edit, spans: [] } : edit))
    return Effect.succeed(emptied.with(edits.indexOf(first), { ...first, spans: all, sharedBy }))
  }
  if (revision?.write) return Effect.succeed(edits.map((edit) => retouchWrite(edit, spans)))
  return Effect.map(spliceAsRead(tree, { origin, file, text, spans }, encoding), (edit) => [...edits, edit])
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
