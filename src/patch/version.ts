/** A `Version` is one file as the sections of a patch have made it so far. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import { describeOrigin } from "../model/change.ts"
import { Refusal } from "../model/diagnostic.ts"
import { runSteps } from "../model/steps.ts"
import { type Finding, finding, type Subject } from "../plan/edits.ts"
import type { Place } from "../plan/places.ts"
import type { TextFile, Tree } from "../plan/tree.ts"
import type { EditSpan, Report } from "../text/anchors/spans.ts"
import { lineSpansBetween } from "../text/diffs/spans.ts"
import { BOM, withoutBom } from "../text/encoding/codec.ts"
import { Lines, withEnding } from "../text/lines.ts"
import { overlaps, sortSpans, splice } from "../text/splice.ts"
import { chunkSpans } from "./chunk-spans.ts"
import { hunkSpans } from "./hunk-spans.ts"
import type { Dialect, Section } from "./section.ts"

/** Its origin is the last section that changed it, and `file` its name by then. */
export interface Version extends Subject {
  /** The file on the disk that it comes from. */
  readonly disk?: { readonly file: string; readonly place: Place }
  readonly isCopy?: boolean
  /** The disk's text, once a section has changed it. */
  readonly source?: TextFile | undefined
  /** The changes to `source`, while one section has made them all. */
  readonly spans?: ReadonlyArray<EditSpan> | undefined
  /** The text, where `source` and `spans` do not give it. */
  readonly content?: string | undefined
  readonly executable?: boolean | undefined
  /** A section could not be placed, so the text that later ones expect is unknown. */
  readonly isBroken?: boolean
}

type Text = Pick<TextFile, "lines" | "charset">
export type Step<A> = Effect.fn.Return<A, Refusal, FileSystem | Path>

export const currentText = Effect.fnUntraced(function* (version: Version, tree: Tree): Step<Text> {
  const { disk, source, spans = [], content = "" } = version
  if (disk && !source) return yield* tree.text(disk.file)
  const text = source && version.content === undefined ? splice(source.lines, spans).text : content
  return { lines: new Lines(text), charset: source?.charset ?? { name: "utf-8", bom: false } }
})

/** The spans that turn the disk's text into the version's. */
export const netSpans = ({ origin, source, spans, content = "" }: Version): ReadonlyArray<EditSpan> => {
  if (spans || !source) return spans ?? []
  return lineSpansBetween(source.lines, content).map((span, edit) => ({ ...span, origin: { ...origin, edit } }))
}

/** A diff that deletes a file shows its text, and is stale if the file has other text now. */
export const requireContent = Effect.fnUntraced(function* (version: Version, content: string, tree: Tree): Step<void> {
  const plain = (text: string): string => withEnding(withoutBom(text), "\n").trimEnd()
  const isLink = version.disk?.place.info?.type === "SymbolicLink"
  const text = isLink ? undefined : yield* Effect.orElseSucceed(currentText(version, tree), () => undefined)
  if (version.isBroken || (text && plain(text.lines.text) === plain(content))) return
  return yield* new Refusal({
    code: "ANCHOR_NOT_FOUND",
    message: "The file does not hold the lines that the patch deletes.",
    hint: "Read it again; batch_edit's delete needs no lines."
  })
})

/** Git takes a BOM for part of the first line, so a diff that shows it may also remove it. */
const withVisibleBom = <T extends Text>(text: T): T => ({
  ...text,
  lines: new Lines(BOM + text.lines.text),
  charset: { ...text.charset, bom: false }
})

/** A version after one more section. A section without hunks reads no text. */
export const applySection = Effect.fnUntraced(function* (
  before: Version,
  section: Section & Subject,
  tree: Tree,
  dialect: Dialect | undefined
): Step<{ readonly version: Version; readonly problems: Array<Finding> }> {
  const { origin, file } = section
  const version = { ...before, origin, executable: section.executable ?? before.executable }
  const problems: Array<Finding> = []
  if (section.edits.length === 0 || before.isBroken) return { version, problems }

  const edits = section.edits.map(([patchLine, edit], index) => ({
    ...edit,
    file,
    origin: { ...origin, edit: index, patchLine }
  }))
  const hunks = edits.filter((edit) => edit.kind === "hunk")
  const chunks = edits.filter((edit) => edit.kind === "chunk")
  const stored = before.source ?? (before.disk && (yield* tree.text(before.disk.file)))
  const current = yield* currentText(before, tree)
  const showsBom = current.charset.bom && hunks.some(({ old }) => old.startsWith(BOM))
  const source = stored && showsBom ? withVisibleBom(stored) : stored
  const { lines } = showsBom ? withVisibleBom(current) : current

  const report: Report = (at, problem) => void problems.push(finding({ origin: at, file }, problem))
  const ofHunks = yield* runSteps(hunkSpans(lines, hunks, report))
  const ofChunks = yield* runSteps(chunkSpans(lines, chunks, report, dialect))
  const spans = sortSpans([...ofHunks, ...ofChunks])
  const overlapping = overlaps(spans)
  for (const [earlier, span] of overlapping) {
    const line = lines.indexAt(span.start) + 1
    const message = `This overlaps ${describeOrigin(earlier.origin)} at line ${line}.`
    report(span.origin, { code: "OVERLAPPING_EDITS", message, hint: "Make the two one hunk.", line })
  }
  const isBroken = problems.some(
    ({ problem }) => problem.code !== "ANCHOR_NORMALIZED" && problem.severity !== "warning"
  )
  if (isBroken) return { version: { ...version, source, spans: [], content: undefined, isBroken }, problems }
  if (source && !before.source) return { version: { ...version, source, spans }, problems }
  return { version: { ...version, source, spans: undefined, content: splice(lines, spans).text }, problems }
})
