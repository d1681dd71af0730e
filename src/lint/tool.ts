/** What each supported linter or formatter provides. One file in `tools/` holds each. */
import type * as Effect from "effect/Effect"
import { type Ending, endingOf, withEnding } from "../text/lines.ts"
import type { LintedFile, LintInput, LintProblem, LintScope } from "./linter.ts"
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
  /** The line endings that the texts have on disk. */
  readonly endings: { readonly before: Ending | "mixed" | undefined; readonly after: Ending }
  /** The absolute paths of this file and of others of the batch, which one run of the tool can take together. */
  readonly group: ReadonlyArray<string>
  readonly scope: LintScope
  /** The text must stay as it is, as where its line endings could not be restored. */
  readonly checkOnly: boolean
  /** The folder of the configuration that picked the tool. */
  readonly configFolder: string
  readonly locator: ToolLocator
}

/** A file, with the folder of the configuration that picked its tool. */
export type Target = LintInput & Pick<LintJob, "configFolder"> & Partial<Pick<LintJob, "group" | "checkOnly">>

export const jobOf = (target: Target, scope: LintScope, locator: ToolLocator): LintJob => {
  const { file, before, after, configFolder, group, checkOnly = false } = target
  const path = locator.paths.join(locator.root, file)
  const ending = endingOf(after)
  const normalized = withEnding(after, "\n")
  return {
    file,
    path,
    before: before && withEnding(before, "\n"),
    after: normalized,
    endings: { before: endingOf(before ?? ""), after: ending === "\r\n" ? ending : "\n" },
    group: group ?? [path],
    checkOnly: checkOnly || ending === "mixed" || normalized.includes("\r"),
    scope,
    configFolder,
    locator
  }
}

export interface LintOutcome {
  readonly text: string
  /** The line ending that the file must get. By default it keeps its own. */
  readonly ending?: Ending | undefined
  readonly fixed?: ReadonlyArray<LintProblem>
  readonly remaining?: ReadonlyArray<LintProblem>
  readonly removedImports?: ReadonlyArray<string>
  readonly onceWritten?: LintedFile["onceWritten"]
}

export interface LintTool {
  readonly name: string
  readonly extensions: RegExp
  /** Whether a folder configures the tool. A tool without this runs in every project. */
  readonly isConfiguredIn?: (folder: string, locator: ToolLocator) => Effect.Effect<boolean>
  /** Gives undefined for a file that the tool's own run over the project would skip. */
  readonly lint: (job: LintJob) => Effect.Effect<LintOutcome | undefined, LintError, Programs>
}
