/** What the updaters of both languages are given, and what they give. */
import type { Problem } from "../../model/diagnostic.ts"
import type { Rename } from "../../model/plan.ts"
import type { Subject } from "../../plan/edits.ts"
import type { Span } from "../../text/splice.ts"
import type { Project } from "./project.ts"

/** A move that updates imports. */
export type Move = Subject & Rename

export interface Moves extends Project {
  readonly moves: ReadonlyArray<Move>
  /** The move that takes a path of before the batch along. */
  readonly moveOf: (path: string) => Move | undefined
  /** Whether the batch itself wrote this code into the file, so that it may be meant for the tree of afterwards. */
  readonly isTyped: (path: string, code: string) => boolean
}

/** A change to a file's text as the rest of the batch leaves it, or a problem at `start`. */
export type Update = { readonly move: Move; readonly path: string } & (
  | Span
  | { readonly start: number; readonly problem: Problem }
)
