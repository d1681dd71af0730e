/** `Linter` looks at the files that a batch touched. It is given text and gives text back; it never writes the tree. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { LateCheck } from "../model/late.ts"
import type { Host } from "../workspace/host.ts"

/** What lint may fix: only the problems that the `batch` caused, or all in each `file` that it touched. */
export const LINT_SCOPES = ["batch", "file"] as const
/** Whether lint fixes only what the batch caused, or whole files. */
export type LintScope = (typeof LINT_SCOPES)[number]

/** A file that a batch touched. */
export interface LintInput {
  /** From the root. */
  readonly file: string
  /** The text before the batch; undefined for a new file. Neither text has a BOM. */
  readonly before: string | undefined
  readonly after: string
}

/** A problem that a linter reports. */
export interface LintProblem {
  readonly file: string
  readonly line: number
  readonly column: number
  readonly code: string
  readonly message: string
  /** The file had this problem before the batch. A reply's text counts such problems and does not list them. */
  readonly older?: boolean
}

/** What lint made of one file. */
export interface LintedFile {
  readonly file: string
  /** The fixed and formatted text, with the line endings that the file is to have. */
  readonly text: string
  /** The problems that `text` no longer has. */
  readonly fixed: ReadonlyArray<LintProblem>
  readonly remaining: ReadonlyArray<LintProblem>
  readonly removedImports: ReadonlyArray<string>
  /** For a linter that lists problems only of files on disk. It is run once `text` is written, and replaces both lists. */
  readonly onceWritten?: Effect.Effect<Pick<LintedFile, "fixed" | "remaining">> | undefined
}

/** What lint made of a batch. */
export interface LintReport {
  /** Only the files that some linter looked at. */
  readonly files: ReadonlyArray<LintedFile>
  /** A missing, crashing or slow linter ends up here; lint never fails. */
  readonly warnings: ReadonlyArray<string>
  /** Those of `warnings` that an earlier report has given. A reply's text leaves them out. */
  readonly repeatedWarnings?: ReadonlyArray<string>
  /** A linter that did not end within `waitMs`, and goes on. */
  readonly late?: LateCheck<LintProblem> | undefined
}

/** Lints the files that a batch touched. It is given text and gives text back, and never writes the tree. */
export class Linter extends Context.Service<
  Linter,
  {
    readonly lint: (
      root: string,
      files: ReadonlyArray<LintInput>,
      waitMs?: number
    ) => Effect.Effect<LintReport, never, Host>
  }
>()("editset/Linter") {
  /** Lints nothing. */
  static readonly layerNone: Layer.Layer<Linter> = Layer.succeed(Linter, {
    lint: () => Effect.succeed({ files: [], warnings: [] })
  })
}
