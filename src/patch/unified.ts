/** Reads unified and git diffs. Text between files, such as a commit message or a code fence, is passed over. */
import { quoted } from "../model/names.ts"
import { readHunk, SIGNATURE, startsFile } from "./hunks.ts"
import { nameOnGitLine, namesOf, unquote } from "./names.ts"
import { type HunkEdit, PatchFault, type Reading, type Section } from "./section.ts"

type Texts = ReadonlyArray<string>

const GIT_HEADER =
  /^(old mode|new mode|new file mode|deleted file mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.*)$/
const BINARY = /^(?:Binary files .* differ|GIT binary patch)$/
/** After one of these, lines that start with + or - are prose again. */
const NEXT_COMMIT = /^(?:commit [\da-f]{7}|From [\da-f]{40} )/
const BETWEEN_FILES = /^(?:diff |Index: |Only in )/
const FENCE = /^(?:```|~~~)/
const EMPTY_BLOB = /^(?:e69de29|473a0f4)/

export const startsDiff = (lines: Texts, at: number): boolean =>
  /^diff --(?:git|cc|combined) /.test(lines[at] ?? "") || startsFile(lines, at) || BINARY.test(lines[at] ?? "")

const unsupported = (headers: ReadonlyMap<string, string>, next: string): string | undefined => {
  const modes = [...headers].flatMap(([key, value]) => (/mode$|^index$/.test(key) ? value.split(" ").slice(-1) : []))
  if (modes.includes("120000")) return "a symlink"
  if (modes.includes("160000")) return "a submodule"
  return BINARY.test(next) ? "a binary file" : undefined
}

/** The section that starts at index `start`, the index after it, and how many more lines its last hunk promised. */
const readSection = (lines: Texts, start: number): readonly [Section | PatchFault, number, number?] => {
  const [line, head] = [start + 1, lines[start] ?? ""]
  const isGit = head.startsWith("diff --")
  const headers = new Map<string, string>()
  let at = isGit ? start + 1 : start
  for (let found; isGit && (found = GIT_HEADER.exec(lines[at] ?? "")); at++) headers.set(found[1] ?? "", found[2] ?? "")
  const kind = unsupported(headers, lines[at] ?? "")
  const [old, fresh] = startsFile(lines, at) ? namesOf(lines[at++] ?? "", lines[at++] ?? "") : []
  const edits: Array<readonly [number, HunkEdit]> = []
  let missing = 0
  for (let next = at; next < lines.length;) {
    if (lines[next] === "") next++
    else if (!lines[next]?.startsWith("@@")) break
    else {
      const [hunk, end, lacking] = readHunk(lines, next, headers.has("index"))
      edits.push([next + 1, hunk])
      missing = lacking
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
  if (from === undefined) return [{ line, from, to, executable, content: joined("new"), edits: [] }, at, missing]
  const showsText = edits.length > 0 || EMPTY_BLOB.test(headers.get("index") ?? "")
  if (to === undefined) return [{ line, from, to, content: showsText ? joined("old") : undefined, edits: [] }, at]
  if (from === to && edits.length === 0 && mode === undefined)
    return fault("The file has no hunk.", "Add one, after @@.")
  return [{ line, from, to, copy: headers.has("copy from"), executable, edits }, at, missing]
}

/** Reads the diff whose first file starts at index `start`. */
export const readUnified = (all: Texts, start: number): Reading => {
  // A header that ends in CR shows that the whole patch was saved with CRLF, its files' lines included.
  const lines = all[start]?.endsWith("\r") ? all.map((text) => text.replace(/\r$/, "")) : all
  const above = lines.slice(0, start)
  const [fenced, heredoc] = [above.some((text) => FENCE.test(text)), /<<-?\s*["']?(\w+)/.exec(above.join("\n"))?.[1]]
  const read: Array<Section | PatchFault> = []
  // Until the diff is left: the index after the last hunk, the index that its counts reach, and the first other text.
  let open: { readonly end: number; readonly reach: number; stray?: number } | undefined
  for (let at = start; at < lines.length; at++) {
    const text = lines[at] ?? ""
    if (startsDiff(lines, at)) {
      const [section, end, missing = 0] = readSection(lines, at)
      read.push(section)
      open = section instanceof PatchFault ? undefined : { end, reach: end + missing }
      at = end - 1
      continue
    }
    if (open === undefined || text.trim() === "" || BETWEEN_FILES.test(text)) continue
    const [promised, next] = [at < open.reach, lines[at + 1] ?? ""]
    const isFence = /^(?:`{3,}|~{3,})\s*$/.test(text) && (fenced || at === lines.length - 1)
    const closes = text.trim() === heredoc || (isFence && !(promised && /^[-+ ]/.test(next)))
    const stray = (open.stray ??= at)
    if (closes || NEXT_COMMIT.test(text) || text === SIGNATURE) open = undefined
    else if (promised || /^(?:[-+]|@@)/.test(text) || (at === open.end && next.startsWith(" "))) {
      // Passing over it would apply half a change.
      const message = `${quoted(lines[stray] ?? "")} interrupts a hunk.`
      read.push(new PatchFault({ line: stray + 1, message, hint: 'Start each line of a hunk with " ", "-" or "+".' }))
      open = undefined
    }
  }
  return read
}
