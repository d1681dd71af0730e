/** Lines that `move_to` carries into a file. */
import type { Subject } from "../../plan/edits.ts"
import type { TextFile } from "../../plan/tree.ts"
import { lineAboveMain } from "../../syntax/main-guard.ts"
import { asWholeLines, endingOf, typedLines } from "../../text/lines.ts"
import type { Placement } from "./placement.ts"

/** Puts `moved` below the anchor `after`, or else at the end, which for a statement is above `if __name__`. */
export const arrival = (subject: Subject, source: TextFile, moved: string, after: string | undefined): Placement => {
  const { origin } = subject
  const ending = endingOf(source.lines.text)
  const text = asWholeLines(moved, ending === "mixed" ? undefined : ending)
  const above = /^(?:\s*\n)?\S/.test(moved) ? lineAboveMain(source.lines, source.at.path) : undefined
  const end = above === undefined ? source.lines.text.length : source.lines.start(above)
  const placement = { kind: "placement", ...subject, source } as const
  return after === undefined
    ? { ...placement, spans: [{ origin, start: end, end, text, wholeLines: true }] }
    : { ...placement, anchor: { origin, file: source.at.path, old: typedLines(after), new: [], insertion: text } }
}
