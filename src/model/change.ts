/** The planner's input. Operations, patches and the one-file tools all become `Change`s. */
import type { Problem } from "./diagnostic.ts"

/** Where in the call something came from. Indices count from 0. */
export interface Origin {
  readonly op: number
  readonly edit?: number
  /** Counted from 1, for what came from a patch. */
  readonly patchLine?: number
}

export interface AnchorEdit {
  readonly kind: "anchor"
  readonly old: string
  readonly new: string
  readonly line?: number | undefined
}

export interface RangeEdit {
  readonly kind: "range"
  readonly line: number
  readonly old: string
  readonly endLine: number
  readonly endOld: string
  readonly new: string
}

/** The lines of a range, arriving after an anchor or at the end of a file that is made if need be. */
export interface ArrivalEdit {
  readonly kind: "arrival"
  readonly range: RangeEdit
  readonly after?: string | undefined
}

/** Every match. The operation's matches in all its files must add up to `expected`. */
export interface SubstituteEdit {
  readonly kind: "substitute"
  readonly old: string
  readonly new: string
  readonly word: boolean
  readonly expected: number
}

/** The first `count` matches, or the anchor `old` if there is none. */
export interface SubstringEdit {
  readonly kind: "substring"
  readonly old: string
  readonly new: string
  readonly count: number
}

export interface AppendEdit {
  readonly kind: "append"
  readonly content: string
}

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

export type TextEdit = { readonly origin: Origin } & (
  | AnchorEdit
  | RangeEdit
  | ArrivalEdit
  | SubstituteEdit
  | SubstringEdit
  | AppendEdit
  | HunkEdit
  | ChunkEdit
)

export type FileChange = {
  readonly origin: Origin
  readonly file: string
  readonly checksum?: string | undefined
  readonly encoding?: string | undefined
  /** The same patch deletes this path or moves it away, so the file is written in place of what was there. */
  readonly refills?: boolean | undefined
  /** Sets or clears the executable bits. */
  readonly executable?: boolean | undefined
} & (
  | { readonly kind: "edit"; readonly edits: ReadonlyArray<TextEdit> }
  | { readonly kind: "create"; readonly content: string; readonly overwrite: boolean }
  | { readonly kind: "rewrite"; readonly content: string }
  /** `file` becomes the text of `from`, edited. */
  | {
      readonly kind: "copy"
      readonly from: string
      readonly edits: ReadonlyArray<TextEdit>
      readonly overwrite: boolean
    }
  /** `content` is what a patch says that the file holds. */
  | { readonly kind: "delete"; readonly content?: string | undefined }
  | { readonly kind: "move"; readonly to: string }
)

/** A `substitute` over the files that globs select. */
export interface GlobChange {
  readonly kind: "glob"
  readonly origin: Origin
  readonly include: ReadonlyArray<string>
  readonly edit: SubstituteEdit
  readonly encoding?: string | undefined
}

export type Change = FileChange | GlobChange

/** A part of the call that could not be read as a change. */
export interface Unreadable {
  readonly origin: Origin
  readonly file: string
  readonly problem: Problem
}

export interface Changes {
  readonly changes: ReadonlyArray<Change>
  readonly unreadable: ReadonlyArray<Unreadable>
}

export const editsOf = (change: Change): ReadonlyArray<TextEdit> => ("edits" in change ? change.edits : [])
