/** A linter is described, not programmed: which files it takes, where it is, and the arguments of each step. */
import type * as Effect from "effect/Effect"
import type { Imports } from "./imports.ts"
import type { LintProblem } from "./linter.ts"
import type { Lookout } from "./lookout.ts"
import type { Program, Programs } from "./programs.ts"

/** The arguments of one step for the file at an absolute path. Text goes in on stdin and comes out on stdout. */
export type Step = (path: string) => ReadonlyArray<string>

export interface Finding extends Omit<LintProblem, "file"> {
  readonly fixable: boolean
}

export interface LinterDescription {
  readonly name: string
  readonly takes: RegExp
  /** The program for a file. Nothing if the project does not use this linter there; a failure, in words, if it is missing. */
  readonly locate: (file: string, lookout: Lookout) => Effect.Effect<Program | undefined, string, Programs>
  readonly check?: {
    /** Also finds what only `fix` is asked to mend. */
    readonly first: Step
    readonly last: Step
    readonly read: (stdout: string) => Effect.Effect<ReadonlyArray<Finding>, string>
  }
  readonly fix?: {
    readonly step: Step
    /** Arguments that make it leave unused imports alone. */
    readonly keepImports: ReadonlyArray<string>
  }
  readonly format: Step
  readonly imports?: (text: string) => Imports
}
