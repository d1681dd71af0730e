/** A `substitute` must match as often as its caller expected, over all its files. */
import type { Change } from "../model/change.ts"
import { byPath } from "../model/plan.ts"
import { counted } from "../text/display/clip.ts"
import { lineList } from "../text/anchors/spans.ts"
import type { Findings } from "./findings.ts"

/** The line of each match of one operation, by file. */
export type Tally = Map<string, ReadonlyArray<number>>

const MAX_LISTED = 40

export const checkCounts = (
  changes: ReadonlyArray<Change>,
  tallies: ReadonlyMap<number, Tally>,
  findings: Findings
): void => {
  for (const change of changes) {
    const edit = change.kind === "glob" ? change.edit : change.kind === "edit" ? change.edits[0] : undefined
    if (edit?.kind !== "substitute" || findings.failed(change.origin)) continue
    const files = [...(tallies.get(change.origin.op) ?? [])].filter(([, lines]) => lines.length > 0)
    const total = files.reduce((sum, [, lines]) => sum + lines.length, 0)
    if (edit.expected === -1 ? total > 0 : total === edit.expected) continue

    const listed = files
      .sort(([a], [b]) => byPath(a, b))
      .slice(0, MAX_LISTED)
      .map(([file, lines]) => `\n${file}: ${lines.length} (${lineList(lines)})`)
    const more = files.length > MAX_LISTED ? `\nand ${counted(files.length - MAX_LISTED, "more file")}` : ""
    const expected = edit.expected === -1 ? "at least 1" : edit.expected
    findings.report(
      { origin: change.origin, file: change.kind === "glob" ? change.include.join(", ") : change.file },
      {
        code: "COUNT_MISMATCH",
        message: `Found ${counted(total, "match", "matches")}, expected ${expected}.${listed.join("")}${more}`,
        hint:
          total > 0
            ? `If all are meant, set expected_count to ${total}; else narrow it with word, include or a longer old.`
            : `old is literal text and must match exactly${change.kind === "glob" ? ", in a file that include selects" : ""}; search_files shows what is there.`,
        expected: edit.old
      }
    )
  }
}
