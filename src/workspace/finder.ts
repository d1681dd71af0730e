/** `Finder` selects a root's files, for searching and for `substitute` alike. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Refusal } from "../model/diagnostic.ts"

export interface FileQuery {
  /** Globs, by name or by path from the root. */
  readonly include: ReadonlyArray<string>
  /** Text within one line. Files that do not hold it may be left out. */
  readonly containing?: string | undefined
}

export class Finder extends Context.Service<
  Finder,
  {
    /** The regular files that a search of `root` would look at, as sorted paths from the root. Binaries may be among them. */
    readonly files: (root: string, query: FileQuery) => Effect.Effect<ReadonlyArray<string>, Refusal>
  }
>()("editset/Finder") {}
