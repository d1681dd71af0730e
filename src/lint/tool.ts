/** What each supported linter or formatter provides. One file in `tools/` holds each. */
import type * as Effect from "effect/Effect"
import type { LintProblem, LintScope } from "./linter.ts"
import type { ToolLocator } from "./locator.ts"
import type { LintError, Programs } from "./programs.ts"

/** One file to lint. Both texts have LF endings. */
export interface LintJob {
  /** From the root. */
  readonly file: string
  /** The absolute path. */
  readonly path: string
  /** Undefined for a new file. */
  readonly before: string | undefined
  readonly after: string
  readonly scope: LintScope
  /** The file's line endings could not be restored, so its text must stay as it is. */
  readonly checkOnly: boolean
  /** The folder of the configuration that picked the tool. */
  readonly configFolder: string
  readonly locator: ToolLocator
}

export interface LintOutcome {
  readonly text: string
  readonly fixed?: ReadonlyArray<LintProblem>
  readonly remaining?: ReadonlyArray<LintProblem>
  readonly removedImports?: ReadonlyArray<string>
}

export interface LintTool {
  readonly name: string
  readonly extensions: RegExp
  /** Whether a folder configures the tool. A tool without this runs in every project. */
  readonly isConfiguredIn?: (folder: string, locator: ToolLocator) => Effect.Effect<boolean>
  /** Gives undefined for a file that the tool's own run over the project would skip. */
  readonly lint: (job: LintJob) => Effect.Effect<LintOutcome | undefined, LintError, Programs>
}
