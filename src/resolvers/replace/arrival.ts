/** Lines that `move_to` carries into a file. */
import type { Subject } from "../../plan/edits.ts"
import type { TextFile } from "../../plan/tree.ts"
import { asWholeLines, endingOf, typedLines } from "../../text/lines.ts"
import type { Placement } from "./placement.ts"

/** Puts `moved` below the anchor `after`, or else at the end. */
export const arrival = (subject: Subject, source: TextFile, moved: string, after: string | undefined): Placement => {
  const { origin } = subject
  const ending = endingOf(source.lines.text)
  const text = asWholeLines(moved, ending === "mixed" ? undefined : ending)
  const end = source.lines.text.length
  const placement = { kind: "placement", ...subject, source } as const
  return after === undefined
    ? { ...placement, spans: [{ origin, start: end, end, text, wholeLines: true }] }
    : { ...placement, anchor: { origin, file: source.at.path, old: typedLines(after), new: [], insertion: text } }
}
