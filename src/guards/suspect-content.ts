/** Refuses new text that a model did not mean as the file's content, such as "// ... rest unchanged". */
import * as Effect from "effect/Effect"
import { flatMapInSteps, runSteps, type Steps } from "../model/steps.ts"
import { type Finding, finding } from "../plan/edits.ts"
import type { Replacements } from "../plan/outcomes.ts"
import type { Guard } from "../plan/planner.ts"
import { suspicionOf } from "../text/suspect.ts"

const HINT = 'Send the real lines, or edit only those that change. If it is meant, set allow to ["SUSPECT_CONTENT"].'

const suspectSpans = (file: string, { lines, spans }: Replacements): Steps<Array<Finding>> =>
  flatMapInSteps(spans, ({ origin, start, end, text }) => {
    const line = lines.indexAt(start) + 1
    const message = suspicionOf(lines.text.slice(start, end), text, line)
    if (message === undefined) return []
    return finding({ origin, file }, { code: "SUSPECT_CONTENT", message, hint: HINT, line })
  })

export const suspectContent: Guard = Effect.fnUntraced(function* (outcomes) {
  const findings: Array<Array<Finding>> = []
  for (const { target, replacements = [] } of outcomes) {
    for (const some of replacements) findings.push(yield* runSteps(suspectSpans(target.edit.file, some)))
  }
  return findings.flat()
})
