/** A check that goes on after its batch has replied. */
import type * as Effect from "effect/Effect"
import type { Rename } from "./plan.ts"

export interface Findings<Problem> {
  /** Only those that the batch caused. */
  readonly problems: ReadonlyArray<Problem>
  /** A sentence for each thing that was left unchecked. */
  readonly gaps: ReadonlyArray<string>
}

export interface LateCheck<Problem> {
  /** Starts a sentence, as "ESLint" or "The type check" does. */
  readonly name: string
  /** Ends when the check does. */
  readonly findings: Effect.Effect<Findings<Problem>>
  /** Whether anything that the findings rest on has changed since, beyond their own files and editset's commits. */
  readonly isOutdated?: Effect.Effect<boolean>
  /**
   * Those of the problems that the files on disk still have, where they now stand. `moves` has the renames of each
   * commit since the batch, the oldest first, without those that an earlier call was given.
   */
  readonly recheck: (
    problems: ReadonlyArray<Problem>,
    moves?: ReadonlyArray<ReadonlyArray<Rename>>
  ) => Effect.Effect<Findings<Problem>>
}
