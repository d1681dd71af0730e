/** Reads unified and git diffs. Text between files, such as a commit message or a code fence, is passed over. */
import { quoted } from "../model/names.ts"
import { BINARY, type FileDiff, isCutShort, readFileDiff, sectionOf } from "./file-diff.ts"
import { SIGNATURE, startsFile } from "./hunks.ts"
import { CUT_SHORT, type ParsedSections, PatchFault, type PatchLines } from "./section.ts"

/** After one of these, lines that start with + or - are prose again. */
const PROSE = /^(?:commit [\da-f]{7}|From [\da-f]{40}|Property changes on: )/
const NEXT_COMMIT = /^(?:commit|From) [\da-f]{40}/
const BETWEEN_FILES = /^(?:diff |Index: |Only in )/
const GIT_COMMAND = /^diff --(?:git|cc|combined) /
const OMISSIONS = [
  [/^Only in .+: ./, "To add or delete the file, make the diff with -N."],
  [/^(?:File .+ is a .+ while file |(?:Files|Symbolic links) .+ and .+ differ)/, "Make that change separately."],
  [/^Property changes on: /, "Set the properties with svn."]
] as const

export const startsDiff = (lines: PatchLines, at: number): boolean =>
  GIT_COMMAND.test(lines[at] ?? "") || startsFile(lines, at) || BINARY.test(lines[at] ?? "")

/** For an empty file that is added or deleted, svn prints a heading and nothing below it. */
const isBareIndex = (lines: PatchLines, at: number): boolean =>
  (lines[at] ?? "").startsWith("Index: ") &&
  /^=+\r?$/.test(lines[at + 1] ?? "") &&
  (lines[at + 2]?.startsWith("Index: ") ?? true)

/** The lines where `diff -r` or svn names a change that it does not carry. In git's output they are a commit message. */
export const omissionsOf = (lines: PatchLines): Array<PatchFault> =>
  lines.some((text) => NEXT_COMMIT.test(text))
    ? []
    : lines.flatMap((text, at) => {
        const hint = isBareIndex(lines, at)
          ? "Add or delete the file separately."
          : OMISSIONS.find(([pattern]) => pattern.test(text))?.[1]
        const message = `The diff does not carry this change: ${text.trimEnd().slice(0, 300)}`
        return hint ? new PatchFault({ line: at + 1, message, hint }) : []
      })

/** The code fence or heredoc that was opened above the diff. */
interface Wrapper {
  readonly isFenced: boolean
  readonly heredoc: string | undefined
}

/** Finds text after a file's last hunk that seems to be more of it. Passing over that would apply half a change. */
const interruption = (lines: PatchLines, diff: FileDiff, until: number, wrapper: Wrapper): PatchFault | undefined => {
  const promisedEnd = diff.end + (diff.hunks.at(-1)?.missing ?? 0)
  let stray: number | undefined
  for (let at = diff.end; at < until; at++) {
    const text = lines[at] ?? ""
    if (text.trim() === "" || BETWEEN_FILES.test(text)) continue
    const isPromised = at < promisedEnd
    const next = lines[at + 1] ?? ""
    const isFence = /^(?:`{3,}|~{3,})\s*$/.test(text) && (wrapper.isFenced || at === lines.length - 1)
    const closes = text.trim() === wrapper.heredoc || (isFence && !(isPromised && /^[-+ ]/.test(next)))
    if (closes || PROSE.test(text) || text === SIGNATURE) return undefined
    stray ??= at
    if (isPromised || /^(?:[-+]|@@|@$)/.test(text) || (at === diff.end && next.startsWith(" "))) {
      const message = `${quoted(lines[stray] ?? "")} interrupts a hunk.`
      return new PatchFault({ line: stray + 1, message, hint: 'Start each line of a hunk with " ", "-" or "+".' })
    }
  }
  return undefined
}

/** Reads the diff whose first file starts at index `start`. `isEnded` says that a newline follows its last line. */
export const readUnified = (sent: PatchLines, start: number, isEnded: boolean): ParsedSections => {
  // A header that ends in CR shows that the whole patch was saved with CRLF, its files' lines included.
  const lines = sent[start]?.endsWith("\r") ? sent.map((text) => text.replace(/\r$/, "")) : sent
  const above = lines.slice(0, start).join("\n")
  const wrapper = { isFenced: /^(?:```|~~~)/m.test(above), heredoc: /<<-?\s*["']?(\w+)/.exec(above)?.[1] }
  const diffs: Array<FileDiff & { readonly commit: number }> = []
  let commit = 0
  for (let at = start; at < lines.length; at++) {
    if (NEXT_COMMIT.test(lines[at] ?? "")) commit++
    if (!startsDiff(lines, at)) continue
    const diff = readFileDiff(lines, at)
    diffs.push({ ...diff, commit })
    at = diff.end - 1
  }

  const fromGit = diffs.some(({ headers }) => headers.has("index"))
  const lastLine = lines.at(-1) ?? ""
  return diffs.flatMap((diff, index): ParsedSections => {
    const next = diffs[index + 1]
    // Part of an old line would not match the file, but part of an added or indented one would go unnoticed.
    const section = sectionOf(diff, !isEnded && diff.end === lines.length && /^(?:\+|-?\s*$)/.test(lastLine))
    if (section instanceof PatchFault) return [section]
    const stray = interruption(lines, diff, next ? next.line - 1 : lines.length, wrapper)
    if (stray) return [section, stray]
    const startsNext = !isEnded && diff.end === lines.length - 1 && "diff --git".startsWith(lastLine)
    const isCut = (!next && startsNext) || isCutShort(lines, diff, fromGit, !next)
    if (isCut) return [new PatchFault({ ...CUT_SHORT, line: diff.end, file: section.to ?? section.from })]
    return [{ ...section, commit: diff.commit }]
  })
}
