/** Refuses new text that a model did not mean as the file's content, such as "// ... rest unchanged". */
import * as Effect from "effect/Effect"
import { type Finding, finding } from "../plan/edits.ts"
import type { Outcome } from "../plan/outcomes.ts"
import type { Guard } from "../plan/planner.ts"
import { suspicionOf } from "../text/suspect.ts"

const HINT = 'Send the real lines, or edit only those that change. If it is meant, set allow to ["SUSPECT_CONTENT"].'

const suspectSpans = ({ target, replacements = [] }: Outcome): Array<Finding> =>
  replacements.flatMap(({ lines, spans }) =>
    spans.flatMap(({ origin, start, end, text }) => {
      const line = lines.indexAt(start) + 1
      const message = suspicionOf(lines.text.slice(start, end), text, line)
      if (message === undefined) return []
      return finding({ origin, file: target.edit.file }, { code: "SUSPECT_CONTENT", message, hint: HINT, line })
    })
  )

export const suspectContent: Guard = (outcomes) => Effect.sync(() => outcomes.flatMap(suspectSpans))
