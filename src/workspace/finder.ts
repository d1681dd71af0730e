/** `Finder` looks through a root's files, for `search_files` and for `substitute` alike. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import { badArgument, type Problem, Refusal } from "../model/diagnostic.ts"
import { sumOf } from "../model/group.ts"
import { LIMITS } from "../model/limits.ts"
import type { Lines } from "../text/lines.ts"
import type { RegexMatch } from "../text/regex.ts"
import type { Host } from "./host.ts"

/** What is looked for: literal text, or a regular expression in ripgrep's syntax. */
export interface TextPattern {
  readonly pattern: string
  readonly isRegex: boolean
  readonly word: boolean
}

/** Which files a `Finder` is asked to list. */
export interface FileQuery {
  /** Globs, by name or by path from the root. With none, every file. */
  readonly include: ReadonlyArray<string>
  /** Text within one line. Files that do not hold it may be left out. */
  readonly containing?: string | undefined
  /** Files that hold none of these, in any encoding, may be left out. */
  readonly matchingAny?: ReadonlyArray<TextPattern> | undefined
  /** Is told the folder of each repository whose tracked files git would not list. */
  readonly onUnlisted?: ((folder: string) => void) | undefined
  /** Is told each binary that may hold the text, but is left out because it is too large for an edit to read. */
  readonly onLargeBinary?: ((file: string) => void) | undefined
  /** Is told each selected notebook, since a match in its source may not show in its JSON. */
  readonly onNotebook?: ((file: string) => void) | undefined
}

/** What a `Finder` is asked to search for. */
export interface SearchQuery extends TextPattern, Pick<FileQuery, "onNotebook"> {
  readonly ignoreCase: boolean
  readonly include: ReadonlyArray<string>
  readonly noIgnore: boolean
  /** How many matching lines are wanted, from the first on. */
  readonly lines: number
  /** The one file that `include` selects, where there is just one. It spares the walk. */
  readonly file?: string | undefined
}

/** A matching line. */
export interface Hit {
  readonly file: string
  /** Counted from 1. */
  readonly line: number
  /** How many UTF-8 bytes of the line come before its first match. */
  readonly offset: number
}

/** How many matches a file has. */
export interface FileCount {
  readonly file: string
  readonly count: number
}

const SKIP_REASONS = {
  binary: {
    message: "It holds the text, but also NUL bytes, so it was left out.",
    hint: 'If it is UTF-16 without a BOM, name it as file with encoding "utf-16le" or "utf-16be".'
  },
  encoding: {
    message: "It holds the text in another encoding, so it was left out.",
    hint: "Name it as file, with the encoding that it is saved in."
  },
  large: {
    message: "It may hold the text, but is a large file with NUL bytes, so it was left out.",
    hint: "No edit can change it; narrow include to leave it out."
  },
  name: {
    message: "No tool takes its name, so it was left out.",
    hint: "Give it a UTF-8 name without a backslash."
  },
  repository: {
    message: "Git will not read this repository, so files that it tracks but .gitignore matches were left out.",
    hint: "git status there says why."
  },
  unreadable: { message: "It cannot be read, so it was left out.", hint: "Check its permissions." }
}

export type SkipReason = keyof typeof SKIP_REASONS

/** A selected file that holds the text, or may, but is in no total. */
export interface SkippedFile {
  readonly file: string
  readonly reason: SkipReason
}

export const skipWarning = (reason: SkipReason): Problem => ({
  code: "FILE_SKIPPED",
  severity: "warning",
  ...SKIP_REASONS[reason]
})

/** What a search found. */
export interface Found {
  /** Sorted by path and line. */
  readonly hits: ReadonlyArray<Hit>
  /** The matches in all files, and how many files have one. */
  readonly total: number
  readonly files: number
  /** The matches in each file that has one, sorted by path. */
  readonly counts: ReadonlyArray<FileCount>
  readonly skipped: ReadonlyArray<SkippedFile>
}

/** Looks through a root's files, for `search_files` and for `include`. */
export class Finder extends Context.Service<
  Finder,
  {
    /** The regular files that a search of `root` would look at, as sorted paths from the root. Binaries may be among them. */
    readonly files: (root: string, query: FileQuery) => Effect.Effect<ReadonlyArray<string>, Refusal, Host>
    readonly search: (root: string, query: SearchQuery) => Effect.Effect<Found, Refusal, Host>
    /** The matches of a regular expression in each text, with the `groups` asked for. */
    readonly match: (
      texts: ReadonlyArray<string>,
      pattern: TextPattern,
      groups: ReadonlyArray<number>
    ) => Effect.Effect<ReadonlyArray<ReadonlyArray<RegexMatch>>, Refusal>
  }
>()("editset/Finder") {}

/** The first `limit` lines that hold one of the matches at `starts`, which are in order. */
export const hitsAt = (file: string, lines: Lines, starts: ReadonlyArray<number>, limit: number): Array<Hit> => {
  const hits: Array<Hit> = []
  for (const start of starts) {
    if (hits.length >= limit) break
    const index = lines.indexAt(start)
    if (index < (hits.at(-1)?.line ?? 0)) continue
    hits.push({ file, line: index + 1, offset: Buffer.byteLength(lines.text.slice(lines.start(index), start)) })
  }
  return hits
}

export const foundOf = (
  hits: ReadonlyArray<Hit>,
  counts: ReadonlyArray<FileCount>,
  skipped: ReadonlyArray<SkippedFile>
): Found => ({ hits, counts, skipped, total: sumOf(counts, ({ count }) => count), files: counts.length })

export const badPattern = (why: string): Refusal =>
  badArgument(`The pattern cannot be used: ${why}`, "Correct it, or leave is_regex out for literal text.")

export const searchTimeout = (): Refusal =>
  new Refusal({
    code: "LIMIT_EXCEEDED",
    message: `The search reached the limit of ${LIMITS.searchMs / 1000} s.`,
    hint: "Set path to a folder, or use a simpler pattern."
  })
