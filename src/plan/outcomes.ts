/** An `Outcome` is what the batch does to one file or directory: its part of the plan. */
import * as Result from "effect/Result"
import type { Origin } from "../model/change.ts"
import type { Problem } from "../model/diagnostic.ts"
import { LIMITS, TOO_LARGE } from "../model/limits.ts"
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
import type { EditSpan } from "../text/anchors/spans.ts"
import { BOM, type Charset, decodeText, encodeText, sameBytes, withoutBom } from "../text/encoding/codec.ts"
import { Lines } from "../text/lines.ts"
import { splice } from "../text/splice.ts"
import type { Revision } from "./revisions.ts"
import type { Target } from "./targets.ts"

/** Spans that change a text, with that text. */
export interface Replacements {
  readonly lines: Lines
  readonly spans: ReadonlyArray<EditSpan>
}

export interface Outcome {
  /** The first of the targets that led to this. */
  readonly target: Target
  readonly file: FileOutcome
  /** The edits and operations that have an effect here. */
  readonly origins: ReadonlyArray<Origin>
  readonly change?: PathChange
  readonly rename?: Rename
  readonly text?: TextChange | undefined
  /** All the text that the caller supplied, beside what it replaces. */
  readonly replacements?: ReadonlyArray<Replacements>
}

/** How long a revision's content will be, known before it is built. */
export const lengthAfter = ({ source, write, spans }: Revision): number => {
  const entry = write?.entry
  const written = entry?.kind === "text" ? entry.text.length : entry?.kind === "file" ? entry.bytes.length : 0
  return spans.reduce(
    (length, { start, end, text }) => length + text.length - (end - start),
    source?.lines.text.length ?? written
  )
}

const withExecutable = (mode: FileState["mode"], executable: boolean | undefined): FileState["mode"] => {
  if (executable === undefined || executable === isExecutable({ mode })) return mode
  if (typeof mode !== "number") return executable ? "executable" : "default"
  return executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111
}

interface NewText {
  readonly text: string
  readonly charset: Charset
  readonly changed?: FileOutcome["lines"]
}

/** Nothing if the revision leaves the content alone or writes plain bytes. */
const newTextOf = ({ source, spans, write }: Revision): NewText | undefined => {
  if (source) return { charset: source.charset, ...splice(source.lines, spans) }
  return write?.entry.kind === "text" ? write.entry : undefined
}

const textChangeOf = ({ target, source, write }: Revision, before: State, { text, charset }: NewText): TextChange => {
  const textOf = (state: State): string | undefined => {
    if (state.kind !== "file") return undefined
    return Result.getOrUndefined(Result.orElse(decodeText(state.bytes, charset.name), () => decodeText(state.bytes)))
      ?.text
  }
  const bom = charset.bom || text.startsWith(BOM)
  const original = write?.entry.kind === "text" ? write.entry.original : write && source?.lines.text
  return {
    path: target.at.path,
    before: source && !write && before.kind === "file" ? withoutBom(source.lines.text) : textOf(before),
    ...(original !== undefined && { original: withoutBom(original) }),
    after: bom === charset.bom ? text : text.slice(1),
    charset: { name: charset.name, bom }
  }
}

const replacementsOf = ({ source, spans, write }: Revision, text: TextChange | undefined): Array<Replacements> => {
  const replacements: Array<Replacements> = []
  if (write?.entry.kind === "text") {
    const lines = new Lines(text?.original ?? text?.before ?? "")
    const whole = { origin: write.origin, start: 0, end: lines.text.length, text: write.entry.text }
    replacements.push({ lines, spans: [whole] })
  }
  if (source) {
    const { lines } = source
    replacements.push({ lines, spans: spans.filter(({ start, end, text }) => text !== lines.text.slice(start, end)) })
  }
  return replacements
}

/** The outcome of a revision whose spans do not overlap; nothing if it changes nothing or cannot be stored. */
export const writeOutcome = (revision: Revision, before: State): Outcome | undefined => {
  const { target, write, mode, source, spans, report } = revision
  const { path } = target.at
  const refuse = (origin: Origin, problem: Problem): undefined => {
    report(origin, problem)
  }
  const base = write?.entry ?? before
  if (base.kind === "symlink" || base.kind === "directory") {
    const origins = [target.edit.origin]
    return { target, file: { file: path, action: "created" }, origins, change: { path, before, after: base } }
  }
  if (lengthAfter(revision) > LIMITS.fileBytes) return refuse(target.edit.origin, TOO_LARGE)

  const written = newTextOf(revision)
  const encoded = written && encodeText(written.text, written.charset)
  if (written && encoded && Result.isFailure(encoded)) {
    const culprit = spans.find((span) => Result.isFailure(encodeText(span.text, written.charset)))
    return refuse(culprit?.origin ?? target.edit.origin, encoded.failure)
  }
  const bytes = encoded ? Result.getOrUndefined(encoded) : base.kind === "file" ? base.bytes : undefined
  if (bytes === undefined) return undefined
  if (bytes.length > LIMITS.fileBytes) return refuse(target.edit.origin, TOO_LARGE)

  const old = before.kind === "file" ? before : undefined
  const baseMode = (base.kind === "absent" ? undefined : base.mode) ?? old?.mode ?? "default"
  const after: FileState = { kind: "file", bytes, mode: withExecutable(baseMode, mode?.executable), owner: old?.owner }
  if (old && old.mode === after.mode && sameBytes(old.bytes, bytes)) return undefined

  const text = written && textChangeOf(revision, before, written)
  const replacements = replacementsOf(revision, text)
  const action = write?.existing === "require" ? "rewritten" : write || !old ? "created" : "modified"
  const firstLine = (source?.lines.indexAt(spans[0]?.start ?? 0) ?? 0) + 1
  const effective = [...replacements.flatMap((some) => some.spans), ...revision.repeats, ...(write ? [write] : [])]
  return {
    target,
    file: {
      file: path,
      action,
      bytes: bytes.length,
      ...(action === "modified" && {
        lines: written?.changed ?? [],
        replacements: spans.length,
        first_line: firstLine
      }),
      ...(action === "created" && old && { overwritten: true }),
      ...(old && isExecutable(old) !== isExecutable(after) && { executable: isExecutable(after) })
    },
    origins: [
      ...[...effective, ...(mode && after.mode !== baseMode ? [mode] : [])].map(({ origin }) => origin),
      ...revision.edits.flatMap((edit) => (edit.kind === "splice" && edit.sharedBy) || [])
    ],
    change: { path, before, after },
    text,
    replacements
  }
}

export const removeOutcome = (target: Target, before: State): Outcome => {
  const { path } = target.at
  const change = { path, before, after: ABSENT }
  return { target, file: { file: path, action: "deleted" }, origins: [target.edit.origin], change }
}

export const renameOutcome = (target: Target): Outcome | undefined => {
  const { at, to, edit } = target
  if (!to || to.path === at.path) return undefined
  const file = { file: at.path, action: "moved", to: to.path } as const
  return { target, file, origins: [edit.origin], rename: { from: at.path, to: to.path } }
}

export const renamesOf = (outcomes: ReadonlyArray<Outcome>): Array<Rename> =>
  outcomes.flatMap(({ rename }) => rename ?? [])
