/** `Finder` looks through a root's files, for `search_files` and for `substitute` alike. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import { invalidArgument, Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"

export interface FileQuery {
  /** Globs, by name or by path from the root. With none, every file. */
  readonly include: ReadonlyArray<string>
  /** Text within one line. Files that do not hold it may be left out. */
  readonly containing?: string | undefined
}

export interface SearchQuery {
  readonly pattern: string
  readonly isRegex: boolean
  readonly word: boolean
  readonly ignoreCase: boolean
  readonly include: ReadonlyArray<string>
  readonly noIgnore: boolean
  /** How many matching lines are wanted, from the first on. */
  readonly lines: number
}

/** A matching line. */
export interface Hit {
  readonly file: string
  /** Counted from 1. */
  readonly line: number
  /** How many UTF-8 bytes of the line come before its first match. */
  readonly offset: number
}

export interface Found {
  /** Sorted by path and line. */
  readonly hits: ReadonlyArray<Hit>
  /** The matches in all files, and how many files have one. */
  readonly total: number
  readonly files: number
}

export class Finder extends Context.Service<
  Finder,
  {
    /** The regular files that a search of `root` would look at, as sorted paths from the root. Binaries may be among them. */
    readonly files: (root: string, query: FileQuery) => Effect.Effect<ReadonlyArray<string>, Refusal>
    readonly search: (root: string, query: SearchQuery) => Effect.Effect<Found, Refusal>
  }
>()("editset/Finder") {}

export const badPattern = (why: string): Refusal =>
  new Refusal(
    invalidArgument(`The pattern cannot be used: ${why}`, "Correct it, or leave is_regex out for literal text.")
  )

export const searchTimeout = (): Refusal =>
  new Refusal({
    code: "LIMIT_EXCEEDED",
    message: `The search reached the limit of ${LIMITS.searchMs / 1000} s.`,
    hint: "Set path to a folder, or use a simpler pattern."
  })

/** A literal as a regular expression, with line endings aside. */
export const literalPattern = (text: string): string =>
  text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\r?\n/g, String.raw`\r?\n`)
