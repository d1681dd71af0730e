/** A `Section` is what a patch of either format says about one file. */
import * as Data from "effect/Data"

/** A hunk of a unified diff. Both sides are as the patch has them, context and line endings included. */
export interface HunkEdit {
  readonly kind: "hunk"
  readonly old: string
  readonly new: string
  readonly line: number | undefined
  /** Git made it, so its line endings are meant even with no old line to show it. */
  readonly verbatim: boolean
}

/** A chunk of a `*** Begin Patch`, context included. */
export interface ChunkEdit {
  readonly kind: "chunk"
  readonly old: string
  readonly new: string
  /** Lines that come before it, outermost first. */
  readonly scopes: ReadonlyArray<string>
  readonly atEnd: boolean
}

export interface Section {
  /** The patch line where it starts, counted from 1. */
  readonly line: number
  /** The file's name before; nothing for a new file. */
  readonly from: string | undefined
  /** The file's name after; nothing for a deleted file. */
  readonly to: string | undefined
  /** `from` stays where it is. */
  readonly copy?: boolean
  readonly executable?: boolean | undefined
  /** All the text of a new file, or of a deleted one if the patch shows it. */
  readonly content?: string | undefined
  readonly edits: ReadonlyArray<readonly [line: number, edit: HunkEdit | ChunkEdit]>
}

/** A line of a patch that cannot be read, or asks for what is not supported. */
export class PatchFault extends Data.Class<{
  readonly line: number
  readonly message: string
  readonly hint: string
  readonly file?: string | undefined
}> {}

export type Reading = ReadonlyArray<Section | PatchFault>
