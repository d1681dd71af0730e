/** Reads one file's part of a unified diff: git's headers, the two names and the hunks. */
import { isBlob } from "./blob.ts"
import { type ParsedHunk, readHunk, startsFile } from "./hunks.ts"
import { nameOnGitLine, namesOf, unquote } from "./names.ts"
import { CUT_SHORT, type HunkEdit, PatchFault, type PatchLines, type Section } from "./section.ts"

export interface FileDiff {
  /** The patch line where it starts, counted from 1. */
  readonly line: number
  /** Its `diff --git` line, or "". */
  readonly command: string
  readonly headers: ReadonlyMap<string, string>
  readonly isBinary: boolean
  /** The names on its `---` and `+++` lines. */
  readonly names: ReadonlyArray<string | undefined>
  readonly hunks: ReadonlyArray<ParsedHunk & { readonly patchLine: number }>
  /** The index of the patch line after it. */
  readonly end: number
}

const GIT_HEADER =
  /^(old mode|new mode|new file mode|deleted file mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.*)$/
export const BINARY = /^(?:Binary files .* differ|GIT binary patch|Cannot display: file marked as a binary type\.)$/

/** Reads the file whose first line is at index `start`. */
export const readFileDiff = (lines: PatchLines, start: number): FileDiff => {
  const command = lines[start]?.startsWith("diff --") ? lines[start] : ""
  const headers = new Map<string, string>()
  let end = command ? start + 1 : start
  for (; command; end++) {
    const [, key, value = ""] = GIT_HEADER.exec(lines[end] ?? "") ?? []
    if (key === undefined) break
    headers.set(key, value)
  }
  const isBinary = BINARY.test(lines[end] ?? "")
  if (isBinary) end++
  const names = startsFile(lines, end) ? namesOf(lines[end++] ?? "", lines[end++] ?? "") : []
  const hunks: Array<FileDiff["hunks"][number]> = []
  for (let at = end; lines[at] === "" || lines[at]?.startsWith("@@"); at = Math.max(at + 1, end)) {
    if (lines[at] === "") continue
    const hunk = readHunk(lines, at, headers.has("index"))
    hunks.push({ ...hunk, patchLine: at + 1 })
    end = hunk.end
  }
  return { line: start + 1, command, headers, isBinary, names, hunks, end }
}

/** Git's ids of the file before and after, if the diff has them. */
const blobsOf = ({ headers }: FileDiff): Array<string | undefined> =>
  /^([\da-f]{4,})\.\.([\da-f]{4,})/.exec(headers.get("index") ?? "")?.slice(1) ?? []

/** Whether git's headers promise more than the file has. `fromGit` says that git wrote the patch. */
const lacksBody = (diff: FileDiff, fromGit: boolean): boolean => {
  const { command, headers, names } = diff
  if (names.length > 0 && fromGit) return true
  if (!/^\d{6}$/.test(headers.get("new mode") ?? headers.get("new file mode") ?? "100644")) return true
  if (headers.has("index")) return !blobsOf(diff).some((id = "") => isBlob("", id))
  if (headers.has("new file mode") || headers.has("deleted file mode")) return fromGit
  const similarity = headers.get("similarity index")
  const target = headers.get("rename to") ?? headers.get("copy to")
  if (similarity === undefined) return false
  return similarity !== "100%" || !target || !command.endsWith(target.replace(/^"/, ""))
}

/**
 * Whether a file's diff stops before its end. People and models miscount hunks, so a short last hunk needs one more
 * sign at the end of the patch, and both elsewhere: git wrote it, or it lacks the context that would close it.
 */
export const isCutShort = (lines: PatchLines, diff: FileDiff, fromGit: boolean, isLast: boolean): boolean => {
  const hunk = diff.hunks.at(-1)
  if (hunk === undefined) return isLast && lacksBody(diff, fromGit)
  const signs = [diff.headers.has("index"), /^[-+@]/.test(lines[hunk.end - 1] ?? "")]
  return hunk.isShort && (isLast ? signs.includes(true) : !signs.includes(false))
}

const unsupportedKind = ({ headers, isBinary }: FileDiff): string | undefined => {
  const modes = [...headers].flatMap(([key, value]) => (/mode$|^index$/.test(key) ? value.split(" ").slice(-1) : []))
  if (modes.includes("120000")) return "a symlink"
  if (modes.includes("160000")) return "a submodule"
  return isBinary ? "a binary file" : undefined
}

/** `mayBeCut` says that the diff's last line may be only the start of a line, so git's id must confirm the result. */
export const sectionOf = (diff: FileDiff, mayBeCut: boolean): Section | PatchFault => {
  const { line, command, headers, hunks } = diff
  const [oldName, newName] = diff.names
  const named = command ? nameOnGitLine(command) : undefined
  const moved = (side: "from" | "to"): string | undefined => {
    const name = headers.get(`rename ${side}`) ?? headers.get(`copy ${side}`)
    return name && unquote(name)
  }
  const isNew = headers.has("new file mode") || (oldName === undefined && newName !== undefined)
  const isDeleted = headers.has("deleted file mode") || (newName === undefined && oldName !== undefined)
  const from = isNew ? undefined : (moved("from") ?? named ?? oldName)
  const to = isDeleted ? undefined : (moved("to") ?? named ?? newName)

  const fault = (message: string, hint: string): PatchFault => new PatchFault({ line, file: to ?? from, message, hint })
  const kind = unsupportedKind(diff)
  if (kind) return fault(`A patch cannot change ${kind}.`, "Leave it out of the patch.")
  if (command.startsWith("diff --c")) {
    return fault("A merge's combined diff cannot be applied.", "Diff against one parent.")
  }
  if (!from && !to) return fault("The file's name cannot be read.", "Name it on a --- and a +++ line.")

  const mode = headers.get("new mode") ?? headers.get("new file mode")
  const executable = mode === undefined ? undefined : (Number.parseInt(mode, 8) & 0o100) !== 0
  const [oldBlob, newBlob] = blobsOf(diff)
  const requiredBlob = mayBeCut ? newBlob : undefined
  const joined = (side: "old" | "new"): string => hunks.map((hunk) => hunk[side]).join("")
  if (from === undefined) {
    const content = joined("new")
    if (joined("old") !== "") return fault("A new file has old lines.", 'Start each line with "+".')
    if (requiredBlob && !isBlob(content, requiredBlob))
      return new PatchFault({ ...CUT_SHORT, line: diff.end, file: to })
    return {
      line,
      from,
      to,
      executable,
      content,
      isExact: newBlob !== undefined && isBlob(content, newBlob),
      edits: []
    }
  }
  if (to === undefined) {
    const showsText = hunks.length > 0 || (oldBlob !== undefined && isBlob("", oldBlob))
    return { line, from, to, content: showsText ? joined("old") : undefined, edits: [] }
  }
  if (from === to && hunks.length === 0 && mode === undefined) {
    return fault("The file has no hunk.", "Add one, after @@.")
  }
  const edits = hunks.map((hunk): readonly [number, HunkEdit] => [
    hunk.patchLine,
    { kind: "hunk", old: hunk.old, new: hunk.new, line: hunk.line, oldBlob, requiredBlob }
  ])
  return { line, from, to, copy: headers.has("copy from"), executable, edits }
}
