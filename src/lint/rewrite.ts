/** Tools that rewrite a whole text, such as formatters, and the rule that stops them changing lines which the batch did not touch. */
import * as Effect from "effect/Effect"
import { withEnding } from "../text/lines.ts"
import { type LintError, outputOf, type Program, type Programs } from "./programs.ts"
import type { LintJob } from "./tool.ts"

export type Rewrite = (text: string) => Effect.Effect<string, LintError, Programs>

/** Pipes text through a program. Some programs print nothing for a file that they exclude, so that means no change. */
export const pipeThrough =
  (program: Program, args: ReadonlyArray<string>): Rewrite =>
  (text) =>
    Effect.map(outputOf(program, args, text), (output) => (output === "" ? text : withEnding(output, "\n")))

/** Rewrites `text` only if the file needed no such rewrite before the batch, so that every change is due to the batch. */
export const rewriteIfWasClean = Effect.fnUntraced(function* (
  { before, scope, checkOnly, file }: LintJob,
  rewrite: Rewrite,
  text: string
): Effect.fn.Return<string, LintError, Programs> {
  if (checkOnly) return text
  const rewritten = yield* rewrite(text)
  if (rewritten === text || !before || scope === "file") return rewritten
  const rewrittenBefore = yield* Effect.catch(rewrite(before), (error) =>
    Effect.as(Effect.logDebug(`The earlier text of ${file} could not be formatted.`, error), undefined)
  )
  return rewrittenBefore === before ? rewritten : text
})
