/** Tools that rewrite a whole text, such as formatters, and the rule that stops them changing lines which the batch did not touch. */
import * as Effect from "effect/Effect"
import { endingOf, withEnding } from "../text/lines.ts"
import { makeCache } from "./locator.ts"
import { type LintError, outputOf, type Program, type Programs } from "./programs.ts"
import type { LintJob, LintOutcome } from "./tool.ts"

/** Takes and gives a text with its real line endings. */
export type Rewrite = (text: string) => Effect.Effect<string, LintError, Programs>

export const oncePerText = <A>(run: (text: string) => Effect.Effect<A, LintError, Programs>): typeof run => {
  const cached = makeCache<A, LintError, Programs>()
  return (text) => cached(text, run(text))
}

/** Pipes text through a program. Some programs print nothing for a file that they exclude, so that means no change. */
export const pipeThrough = (program: Program, args: ReadonlyArray<string>): Rewrite =>
  oncePerText((text) => Effect.map(outputOf(program, args, text), (output) => output || text))

/**
 * Rewrites `text` only if the file needed no such rewrite before the batch, so that every change is due to the batch.
 * The tool's choice of line ending holds for a file that had none, or that one. Git may have given another its own.
 */
export const rewriteIfWasClean = Effect.fnUntraced(function* (
  { before, endings, scope, checkOnly, file }: LintJob,
  rewrite: Rewrite,
  text: string
): Effect.fn.Return<Pick<LintOutcome, "text" | "ending">, LintError, Programs> {
  if (checkOnly) return { text }
  const run = (input: string) => rewrite(withEnding(input, endings.after))
  const output = yield* run(text)
  const chosen = endingOf(output)
  const ending = chosen !== "mixed" && (endings.before ?? chosen) === chosen ? chosen : undefined
  const rewritten = withEnding(output, "\n")
  if (rewritten === text || !before || scope === "file") return { text: rewritten, ending }
  const rewrittenBefore = yield* Effect.catch(run(before), (error) =>
    Effect.as(Effect.logDebug(`The earlier text of ${file} could not be formatted.`, error), "")
  )
  return { text: withEnding(rewrittenBefore, "\n") === before ? rewritten : text, ending }
})
