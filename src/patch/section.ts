/** A `Section` is what a patch of either format says about one file. */
import * as Data from "effect/Data"

/** The lines of a patch, without their line feeds. */
export type PatchLines = ReadonlyArray<string>

/** A hunk of a unified diff. Both sides are as the patch has them, context and line endings included. */
export interface HunkEdit {
  readonly kind: "hunk"
  readonly old: string
  readonly new: string
  readonly line: number | undefined
  /** Git's abbreviated id of the whole file before the patch. */
  readonly oldBlob?: string | undefined
  /** Git's id of the file after the patch. It is set only when nothing else shows that the hunk's last line is whole. */
  readonly requiredBlob?: string | undefined
}

/** A chunk of a `*** Begin Patch`. Both sides include the context. */
export interface ChunkEdit {
  readonly kind: "chunk"
  readonly old: string
  readonly new: string
  /** The first character of each of its lines: " ", "-" or "+". */
  readonly marks: string
  /** The lines named after `@@`, outermost first. */
  readonly scopes: ReadonlyArray<string>
  readonly atEnd: boolean
  /**
   * The index of its first old line, or of the line that it goes before, if its `@@` line has numbers as a unified diff's
   * does. They are "unclear" where they contradict its lines or each other.
   */
  readonly numbered?: number | "unclear" | undefined
}

/** Whose meaning chunks have: that of `apply_patch`, or that of `applyDiff` in the OpenAI Agents SDK. */
export type Dialect = "editset" | "agents-sdk"

export interface Section {
  /** The patch line where it starts, counted from 1. */
  readonly line: number
  /** The file's name before; nothing for a new file. */
  readonly from: string | undefined
  /** The file's name after; nothing for a deleted file. */
  readonly to: string | undefined
  /** Which commit of a series it is in. */
  readonly commit?: number
  /** `from` stays where it is. */
  readonly copy?: boolean
  readonly executable?: boolean | undefined
  /** All the text of a new file, or of a deleted one if the patch shows it. */
  readonly content?: string | undefined
  /** Git's id confirms `content`, so it takes no BOM or line endings from a file that it replaces. */
  readonly isExact?: boolean
  readonly edits: ReadonlyArray<readonly [line: number, edit: HunkEdit | ChunkEdit]>
}

/** A line of a patch that cannot be read, or asks for what is not supported. */
export class PatchFault extends Data.Class<{
  readonly line: number
  readonly message: string
  readonly hint: string
  readonly file?: string | undefined
}> {}

export const CUT_SHORT = {
  message: "The patch seems to be cut short here.",
  hint: "Send all of it, with its final newline. If it is whole, correct the counts of its last @@ line."
}

export type ParsedSections = ReadonlyArray<Section | PatchFault>
