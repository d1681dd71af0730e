/** An `Outcome` is what one file or directory comes to: its part of the plan. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import * as Result from "effect/Result"
import type { Origin } from "../model/change.ts"
import { Refusal } from "../model/diagnostic.ts"
import { LIMITS, MIB } from "../model/limits.ts"
import {
  ABSENT,
  type FileState,
  isExecutable,
  type PathChange,
  type Rename,
  type State,
  type TextChange
} from "../model/plan.ts"
import type { FileOutcome } from "../model/result.ts"
import { BOM, decodeText, encodeText, sameBytes, withoutBom } from "../text/encoding/codec.ts"
import { withEnding } from "../text/lines.ts"
import { splice } from "../text/splice.ts"
import { suspicionOf } from "../text/suspect.ts"
import { readState } from "../workspace/state.ts"
import type { Revision } from "./revisions.ts"
import type { Target } from "./targets.ts"

export interface Outcome {
  /** The first of the targets that came to this. */
  readonly target: Target
  readonly file: FileOutcome
  /** The edits and operations that have an effect here. */
  readonly origins: ReadonlyArray<Origin>
  readonly change?: PathChange
  readonly rename?: Rename
  readonly text?: TextChange
}

/** How long a revision's text will be, known before it is built. */
export const lengthAfter = ({ document, spans }: Revision): number =>
  spans.reduce((length, { start, end, text }) => length + text.length - (end - start), document.lines.text.length)

const modeAfter = (before: FileState | undefined, executable: boolean | undefined): FileState["mode"] => {
  if (typeof before?.mode !== "number") return executable ? "executable" : "default"
  if (executable === undefined || executable === isExecutable(before)) return before.mode
  return executable ? before.mode | ((before.mode & 0o444) >> 2) : before.mode & ~0o111
}

/** The outcome of a revision whose spans do not overlap; nothing if it changes nothing or cannot be stored. */
export const writeOutcome = (revision: Revision): Outcome | undefined => {
  const { document, spans, report } = revision
  const { targets, before, source, lines, charset } = document
  const [target] = targets
  const { change, at } = target
  const tooLarge = (size: number): boolean => {
    const message = `The file would be past the limit of ${LIMITS.fileBytes / MIB} MiB for a file that is edited.`
    if (size > LIMITS.fileBytes) report(change.origin, { code: "LIMIT_EXCEEDED", message, hint: "Write less to it." })
    return size > LIMITS.fileBytes
  }
  if (tooLarge(lengthAfter(revision))) return undefined

  const { text, changed } = splice(lines, spans)
  const encoded = encodeText(text, charset)
  if (Result.isFailure(encoded)) {
    const culprit = spans.find((span) => Result.isFailure(encodeText(span.text, charset)))
    report(culprit?.origin ?? change.origin, encoded.failure)
    return undefined
  }
  const bytes = encoded.success
  const moded = targets.findLast((other) => other.change.executable !== undefined)?.change
  const after: FileState = {
    kind: "file",
    bytes,
    mode: modeAfter(source ?? before, moded?.executable),
    owner: before?.owner
  }
  if (tooLarge(bytes.length) || (before && before.mode === after.mode && sameBytes(before.bytes, bytes)))
    return undefined

  const effective = spans.filter(
    (span) => change.kind !== "edit" || span.text !== lines.text.slice(span.start, span.end)
  )
  for (const span of effective) {
    const message = span.end > span.start ? suspicionOf(lines.text.slice(span.start, span.end), span.text) : undefined
    const hint =
      'Send the real lines, or edit only those that change. If it is meant, set allow to ["SUSPECT_CONTENT"].'
    if (message) report(span.origin, { code: "SUSPECT_CONTENT", message, hint, line: lines.indexAt(span.start) + 1 })
  }
  const action = change.kind === "rewrite" ? "rewritten" : change.kind === "edit" && before ? "modified" : "created"
  const edited = { lines: changed, replacements: spans.length, first_line: lines.indexAt(spans[0]?.start ?? 0) + 1 }
  const bom = charset.bom || text.startsWith(BOM)
  return {
    target,
    file: {
      file: at.path,
      action,
      bytes: bytes.length,
      ...(action === "modified" && edited),
      ...(action === "created" && before && { overwritten: true })
    },
    origins: [
      ...effective.map(({ origin }) => origin),
      ...(source || (moded && before?.mode !== after.mode) ? [(moded ?? change).origin] : [])
    ],
    change: { path: at.path, before: before ?? ABSENT, after },
    text: {
      path: at.path,
      before: before && (source ? Result.getOrUndefined(decodeText(before.bytes))?.text : withoutBom(lines.text)),
      after: bom === charset.bom ? text : text.slice(1),
      charset: { name: charset.name, bom }
    }
  }
}

/** A diff that deletes a file shows its text, and is stale if the file has other text now. */
const holds = (state: State, content: string): boolean => {
  const plain = (text: string): string => withEnding(withoutBom(text), "\n").trimEnd()
  const text = state.kind === "file" ? Result.getOrUndefined(decodeText(state.bytes))?.text : undefined
  return text !== undefined && plain(text) === plain(content)
}

export const deleteOutcome = Effect.fnUntraced(function* (
  target: Target
): Effect.fn.Return<Outcome, Refusal, FileSystem | Path> {
  const [{ change, at }, before] = [target, yield* readState(target.at)]
  if (change.kind === "delete" && change.content !== undefined && !holds(before, change.content)) {
    const message = "The file does not hold the lines that the patch deletes."
    return yield* new Refusal({
      code: "ANCHOR_NOT_FOUND",
      message,
      hint: "Read it again; batch_edit's delete needs no lines."
    })
  }
  const file = { file: at.path, action: "deleted" } as const
  return { target, file, origins: [change.origin], change: { path: at.path, before, after: ABSENT } }
})

export const moveOutcome = (target: Target): Outcome | undefined => {
  const { at, to, change } = target
  if (!to || to.path === at.path) return undefined
  const file = { file: at.path, action: "moved", to: to.path } as const
  return { target, file, origins: [change.origin], rename: { from: at.path, to: to.path } }
}
