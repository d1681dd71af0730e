/** Reads one hunk of a unified diff. Its counts are believed when they fit, and otherwise its lines decide where it ends. */
import { linesWithEndings } from "../text/lines.ts"
import type { PatchLines } from "./section.ts"

export interface Header {
  readonly first: number
  readonly oldCount: number
  readonly newFirst: number
  readonly newCount: number
}

export interface ParsedHunk {
  readonly old: string
  readonly new: string
  readonly line: number | undefined
  /** The index of the patch line after it. */
  readonly end: number
  /** How many more lines its counts promise. */
  readonly missing: number
  /** It looks cut off: it has no lines, or it falls short of one count and exceeds neither. */
  readonly isShort: boolean
}

/** The line under which `git format-patch` signs. */
export const SIGNATURE = "-- "

export const headerOf = (line: string = ""): Header | undefined => {
  const [, first, oldCount = "1", newFirst, newCount = "1"] =
    /^@@+ *-(\d+)(?:,(\d+))? +\+(\d+)(?:,(\d+))? *@@/.exec(line) ?? []
  if (first === undefined) return undefined
  return { first: Number(first), oldCount: Number(oldCount), newFirst: Number(newFirst), newCount: Number(newCount) }
}

export const startsFile = (lines: PatchLines, at: number): boolean =>
  lines[at]?.startsWith("--- ") === true && lines[at + 1]?.startsWith("+++ ") === true

const isBody = (lines: PatchLines, at: number): boolean =>
  at < lines.length &&
  /^(?:[-+ \\]|\r?$)/.test(lines[at] ?? "") &&
  !(startsFile(lines, at) && lines[at + 2]?.startsWith("@@"))

const endByLines = (lines: PatchLines, start: number): number => {
  let end = start
  while (isBody(lines, end)) end++
  while (end > start && lines[end - 1] === "") end--
  return end
}

const endByCounts = (lines: PatchLines, start: number, header: Header, fromGit: boolean): number | undefined => {
  // Counted lines that look like a file's header are text, unless the hunk after them cannot be in the same file.
  const isText = (at: number): boolean =>
    startsFile(lines, at) && (fromGit || (headerOf(lines[at + 2])?.first ?? 0) >= header.first + header.oldCount - 1)
  let { oldCount, newCount } = header
  let end = start
  for (; oldCount > 0 || newCount > 0 || lines[end]?.startsWith("\\"); end++) {
    if (!isBody(lines, end) && !isText(end)) return undefined
    const mark = lines[end]?.[0]
    if (mark !== "+" && mark !== "\\") oldCount--
    if (mark !== "-" && mark !== "\\") newCount--
  }
  const signed = lines[end] === SIGNATURE && (fromGit || /^\d/.test(lines[end + 1] ?? ""))
  // The start of a header or a signature that was cut off would otherwise be read as a removed line.
  const cutHeader = end === lines.length - 1 && /^(?:--?$|--- )/.test(lines[end] ?? "")
  return oldCount === 0 && newCount === 0 && (signed || cutHeader || endByLines(lines, end) === end) ? end : undefined
}

/** Reads the hunk whose `@@` line is at index `at`. */
export const readHunk = (lines: PatchLines, at: number, fromGit: boolean): ParsedHunk => {
  const header = headerOf(lines[at])
  const end = (header && endByCounts(lines, at + 1, header, fromGit)) ?? endByLines(lines, at + 1)
  const body = lines.slice(at + 1, end)
  const without = (mark: string): string =>
    body
      .flatMap((text, index) =>
        text.startsWith(mark) || text.startsWith("\\")
          ? []
          : (text === "\r" ? text : text.slice(1)) + (body[index + 1]?.startsWith("\\") ? "" : "\n")
      )
      .join("")
  const sides = { old: without("+"), new: without("-"), end }
  if (header === undefined) return { ...sides, line: undefined, missing: 0, isShort: body.length === 0 }

  const { first, oldCount, newCount } = header
  // A hunk with no old lines is numbered by the line before it.
  const line = Math.max(1, sides.old === "" && oldCount === 0 ? first + 1 : first)
  const lacking = [oldCount - linesWithEndings(sides.old).length, newCount - linesWithEndings(sides.new).length]
  const missing = Math.max(...lacking)
  return { ...sides, line, missing, isShort: missing > 0 && Math.min(...lacking) >= 0 }
}
