/** Reads one hunk of a unified diff. Its counts are believed when they fit, and else its lines decide where it ends. */
import type { HunkEdit } from "./section.ts"
import { linesWithEndings } from "../text/lines.ts"

type Texts = ReadonlyArray<string>

const HEADER = /^@@+ *-(\d+)(?:,(\d+))? +\+\d+(?:,(\d+))? *@@/
/** The line under which `git format-patch` signs. */
export const SIGNATURE = "-- "

export const startsFile = (lines: Texts, at: number): boolean =>
  lines[at]?.startsWith("--- ") === true && lines[at + 1]?.startsWith("+++ ") === true

const isBody = (lines: Texts, at: number): boolean =>
  at < lines.length &&
  /^(?:[-+ \\]|\r?$)/.test(lines[at] ?? "") &&
  !(startsFile(lines, at) && lines[at + 2]?.startsWith("@@"))

const endByLines = (lines: Texts, start: number): number => {
  let end = start
  while (isBody(lines, end)) end++
  while (end > start && lines[end - 1] === "") end--
  return end
}

/** `fromGit` says that files start with `diff --git`, so that a pair of `---` and `+++` lines can only be text. */
const endByCounts = (lines: Texts, start: number, counts: [number, number], fromGit: boolean): number | undefined => {
  let [end, [old, fresh]] = [start, counts]
  for (; old > 0 || fresh > 0 || lines[end]?.startsWith("\\"); end++) {
    if (!isBody(lines, end) && !(fromGit && startsFile(lines, end))) return undefined
    const mark = lines[end]?.[0]
    if (mark !== "+" && mark !== "\\") old--
    if (mark !== "-" && mark !== "\\") fresh--
  }
  const signed = lines[end] === SIGNATURE && /^\d/.test(lines[end + 1] ?? "")
  return old === 0 && fresh === 0 && (signed || endByLines(lines, end) === end) ? end : undefined
}

/** The hunk whose `@@` line is at index `at`, the index after it, and how many more lines its counts promised. */
export const readHunk = (lines: Texts, at: number, fromGit: boolean): readonly [HunkEdit, number, number] => {
  const [, first, oldCount = "1", newCount = "1"] = HEADER.exec(lines[at] ?? "") ?? []
  const counted =
    first === undefined ? undefined : endByCounts(lines, at + 1, [Number(oldCount), Number(newCount)], fromGit)
  const end = counted ?? endByLines(lines, at + 1)
  const body = lines.slice(at + 1, end)
  const side = (other: string): string =>
    body
      .flatMap((text, index) =>
        text.startsWith(other) || text.startsWith("\\")
          ? []
          : (text === "\r" ? text : text.slice(1)) + (body[index + 1]?.startsWith("\\") ? "" : "\n")
      )
      .join("")
  const [old, fresh] = [side("+"), side("-")]
  // A hunk with no old lines is numbered by the line before it.
  const line = first === undefined ? undefined : Math.max(1, Number(first) + (old === "" && oldCount === "0" ? 1 : 0))
  const lacking = (count: string, text: string): number => Number(count) - linesWithEndings(text).length
  const missing = first === undefined ? 0 : Math.max(lacking(oldCount, old), lacking(newCount, fresh))
  return [{ kind: "hunk", old, new: fresh, line, verbatim: fromGit }, end, missing]
}
