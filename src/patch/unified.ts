/** Reads unified and git diffs. Text between files, such as a commit message or a code fence, is passed over. */
import type { HunkEdit } from "../model/change.ts"
import { quoted } from "../model/names.ts"
import { readHunk, SIGNATURE, startsFile } from "./hunks.ts"
import { nameOn, nameOnGitLine, namesOf, unquote } from "./names.ts"
import { PatchFault, type Reading, type Section } from "./section.ts"

type Texts = ReadonlyArray<string>

const GIT_HEADER =
  /^(old mode|new mode|new file mode|deleted file mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.*)$/
const BINARY = /^(?:Binary files .* differ|GIT binary patch)$/
/** After one of these, lines that start with + or - are prose again. */
const LEAVES_DIFF = /^(?:```|~~~|commit [\da-f]{7}|From [\da-f]{40} )/

export const startsDiff = (lines: Texts, at: number): boolean =>
  /^diff --(?:git|cc|combined) /.test(lines[at] ?? "") || startsFile(lines, at) || BINARY.test(lines[at] ?? "")

const unsupported = (headers: ReadonlyMap<string, string>, next: string): string | undefined => {
  const modes = [...headers].flatMap(([key, value]) => (/mode$|^index$/.test(key) ? value.split(" ").slice(-1) : []))
  if (modes.includes("120000")) return "a symlink"
  if (modes.includes("160000")) return "a submodule"
  return BINARY.test(next) ? "a binary file" : undefined
}

/** The section that starts at index `start`, and the index after it. */
const readSection = (lines: Texts, start: number): readonly [Section | PatchFault, number] => {
  const [line, head] = [start + 1, lines[start] ?? ""]
  const isGit = head.startsWith("diff --")
  const headers = new Map<string, string>()
  let at = isGit ? start + 1 : start
  for (let found; isGit && (found = GIT_HEADER.exec(lines[at] ?? "")); at++) headers.set(found[1] ?? "", found[2] ?? "")
  const kind = unsupported(headers, lines[at] ?? "")
  const [old, fresh] = startsFile(lines, at) ? namesOf(nameOn(lines[at++] ?? ""), nameOn(lines[at++] ?? "")) : []
  const edits: Array<readonly [number, HunkEdit]> = []
  for (let next = at; next < lines.length;) {
    if (lines[next] === "") next++
    else if (!lines[next]?.startsWith("@@")) break
    else {
      const [hunk, end] = readHunk(lines, next, headers.has("index"))
      edits.push([next + 1, hunk])
      at = next = end
    }
  }

  const named = isGit ? nameOnGitLine(head) : undefined
  const moved = (end: string): string | undefined => {
    const name = headers.get(`rename ${end}`) ?? headers.get(`copy ${end}`)
    return name && unquote(name)
  }
  const isNew = headers.has("new file mode") || (old === undefined && fresh !== undefined)
  const isDeleted = headers.has("deleted file mode") || (fresh === undefined && old !== undefined)
  const from = isNew ? undefined : (moved("from") ?? named ?? old)
  const to = isDeleted ? undefined : (moved("to") ?? named ?? fresh)
  const fault = (message: string, hint: string): readonly [PatchFault, number] => [
    new PatchFault({ line, file: to ?? from, message, hint }),
    Math.max(at, start + 1)
  ]
  if (kind) return fault(`A patch cannot change ${kind}.`, "Leave it out of the patch.")
  if (head.startsWith("diff --c"))
    return fault("A merge's combined diff cannot be applied.", "Diff against one parent.")
  if (!from && !to) return fault("The file's name cannot be read.", "Name it on a --- and a +++ line.")

  const mode = headers.get("new mode") ?? headers.get("new file mode")
  const executable = mode === undefined ? undefined : (Number.parseInt(mode, 8) & 0o100) !== 0
  const joined = (side: "old" | "new"): string => edits.map(([, hunk]) => hunk[side]).join("")
  if (from === undefined && joined("old") !== "") return fault("A new file has old lines.", 'Start each line with "+".')
  if (from === undefined) return [{ line, from, to, executable, content: joined("new"), edits: [] }, at]
  if (to === undefined)
    return [{ line, from, to, content: edits.length > 0 ? joined("old") : undefined, edits: [] }, at]
  if (from === to && edits.length === 0 && mode === undefined)
    return fault("The file has no hunk.", "Add one, after @@.")
  return [{ line, from, to, copy: headers.has("copy from"), executable, edits }, at]
}

/** Reads the diff whose first file starts at index `start`. */
export const readUnified = (all: Texts, start: number): Reading => {
  // A header that ends in CR shows that the whole patch was saved with CRLF, its files' lines included.
  const lines = all[start]?.endsWith("\r") ? all.map((text) => text.replace(/\r$/, "")) : all
  const read: Array<Section | PatchFault> = []
  let inDiff = false
  for (let at = start; at < lines.length;) {
    const text = lines[at] ?? ""
    if (startsDiff(lines, at)) {
      const [section, end] = readSection(lines, at)
      read.push(section)
      ;[inDiff, at] = [!(section instanceof PatchFault), end]
      continue
    }
    if (LEAVES_DIFF.test(text) || text === SIGNATURE) inDiff = false
    else if (inDiff && /^(?:[-+]|@@)/.test(text)) {
      // Passing over it would apply half a change.
      const broken = lines.slice(0, at).findLastIndex((earlier) => /^[^-+ @\\]/.test(earlier))
      const message = `${quoted(lines[broken] ?? text)} interrupts a hunk.`
      read.push(
        new PatchFault({ line: broken + 1 || at + 1, message, hint: 'Start each line of a hunk with " ", "-" or "+".' })
      )
      inDiff = false
    }
    at++
  }
  return read
}
