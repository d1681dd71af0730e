/** The limits of a batch. Each is checked before the work that it bounds. */
import * as Effect from "effect/Effect"
import { Refusal } from "../model/diagnostic.ts"
import { LIMITS, MIB } from "../model/limits.ts"

/** A refusal that stops the planner, since it is about the whole batch. */
export class BatchLimit extends Refusal {}

const within =
  (limit: number, words: string) =>
  (amount: number): Effect.Effect<void, Refusal> =>
    amount <= limit
      ? Effect.void
      : Effect.fail(
          new BatchLimit({
            code: "LIMIT_EXCEEDED",
            message: `The batch is past the limit of ${words}.`,
            hint: "Split it into several batches."
          })
        )

const withCommas = (count: number): string => String(count).replace(/\B(?=(?:\d{3})+$)/g, ",")

export const limitFiles = within(LIMITS.batchFiles, `${withCommas(LIMITS.batchFiles)} files`)
export const limitEdits = within(LIMITS.batchEdits, `${withCommas(LIMITS.batchEdits)} edits`)
export const limitBytes = within(LIMITS.batchBytes, `${LIMITS.batchBytes / MIB} MiB`)

/** Gives a function that adds each amount to those before it, so that work in several parts stops at the limit. */
export const inTotal = (limit: typeof limitBytes): typeof limitBytes => {
  let total = 0
  return (amount) => Effect.suspend(() => limit((total += amount)))
}
