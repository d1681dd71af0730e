/** Changes to numbered lines, made through the workspace's tools: `read_file` for the lines, operations to change them. */
import type { Problem } from "../model/diagnostic.ts"
import type { Operation } from "../operations/all.ts"
import type { Edit } from "../operations/replace.ts"
import type { CallOptions, ToolResult, Workspace } from "../promise.ts"

/** `lines` take the place of those from index `from` up to but not including `to`. */
export interface LineChange {
  readonly from: number
  readonly to: number
  readonly lines: ReadonlyArray<string>
}

export interface FileLines {
  /** They end with an empty one, as if the file had a final newline: `read_file` does not say whether it has. */
  readonly lines: ReadonlyArray<string>
  readonly checksum: string
}

const PAGE_CHARS = 29_000

/** Ends a line that is longer than a page. No text file holds it, so such a line matches nothing. */
const CUT = "\0"

/** Gives the refusal if the file cannot be read. The checksum is the first page's, so a later change is caught. */
export const readLines = async (
  workspace: Workspace,
  file: string,
  options: CallOptions
): Promise<FileLines | ToolResult<object>> => {
  const lines: Array<string> = []
  for (let checksum: string | undefined; ;) {
    const page = await workspace.readFile({ file, start_line: lines.length + 1, max_chars: PAGE_CHARS }, options)
    if (!page.success) return page
    const { content = "", total_lines = 0, showing } = page.data
    const mark = showing?.count === 1 && content.length >= PAGE_CHARS - 1 ? CUT : ""
    if (content !== "") for (const line of content.split("\n")) lines.push(line.slice(line.indexOf("|") + 1) + mark)
    checksum ??= page.data.checksum ?? ""
    if (lines.length >= total_lines) return { lines: [...lines, ""], checksum }
  }
}

/** Lines `from` up to `to` as the changes among them leave them. */
const changed = (
  lines: ReadonlyArray<string>,
  from: number,
  to: number,
  changes: ReadonlyArray<LineChange>
): Array<string> => [
  ...lines.slice(from, changes[0]?.from ?? to),
  ...changes.flatMap((change, index) => [...change.lines, ...lines.slice(change.to, changes[index + 1]?.from ?? to)])
]

/** An anchor is at least a line, so an insertion takes in a neighbour, and changes that then share one are joined. */
const anchored = (lines: ReadonlyArray<string>, changes: ReadonlyArray<LineChange>): Array<LineChange> => {
  const groups: Array<{ from: number; to: number; members: Array<LineChange> }> = []
  for (const change of changes) {
    const from = change.from === change.to ? Math.max(0, change.from - 1) : change.from
    const [to, last] = [Math.max(change.to, from + 1), groups.at(-1)]
    if (last === undefined || last.to <= from) groups.push({ from, to, members: [change] })
    else {
      last.to = Math.max(last.to, to)
      last.members.push(change)
    }
  }
  return groups.map(({ from, to, members }) => ({ from, to, lines: changed(lines, from, to, members) }))
}

const ended = (lines: ReadonlyArray<string>): string => lines.map((line) => `${line}\n`).join("")

/**
 * `replace` ends the last line with a newline, so changes that reach it are made as one substring, long enough to be
 * unique. It stops short of the final newline, which then stays as present or absent as it was.
 */
const tailOf = (lines: ReadonlyArray<string>, changes: ReadonlyArray<LineChange>) => {
  const text = lines.join("\n")
  for (let length = 3; ; length *= 2) {
    const start = Math.max(0, lines.length - length)
    const taken = changes.filter(({ to }) => to > start)
    const from = Math.min(start, taken[0]?.from ?? start)
    const [before, after] = [lines.slice(from).join("\n"), changed(lines, from, lines.length, taken).join("\n")]
    const end = /[^\n]\n$/.test(before.slice(-2)) && after.endsWith("\n") ? -1 : undefined
    const old = before.slice(0, end)
    if (from === 0 || (after !== "" && text.indexOf(old) === text.length - before.length)) {
      return { count: taken.length, old, new: after.slice(0, end), empties: after === "" }
    }
  }
}

/** The operations that make `changes`, which are in order. They refuse a file that is no longer as it was read. */
export const operationsFor = (
  file: string,
  { lines, checksum }: FileLines,
  changes: ReadonlyArray<LineChange>
): Array<Operation> => {
  const all = anchored(lines, changes)
  const tail = all.some(({ to }) => to >= lines.length - 1) ? tailOf(lines, all) : undefined
  if (tail?.old === "")
    return tail.new === "" ? [] : [{ op: "create", file, checksum, content: tail.new, overwrite: true }]
  if (tail?.empties) {
    return [{ op: "replace", file, checksum, edits: [{ old: ended(lines.slice(0, -1)), new: "", line: 1 }] }]
  }
  const edits = all.slice(0, all.length - (tail?.count ?? 0)).map((change): Edit => ({
    old: ended(lines.slice(change.from, change.to)),
    new: ended(change.lines),
    line: change.from + 1
  }))
  const operations: Array<Operation> = edits.length > 0 ? [{ op: "replace", file, checksum, edits }] : []
  return tail ? [...operations, { op: "substitute", file, checksum, old: tail.old, new: tail.new }] : operations
}

const LONG_LINE: Problem = {
  code: "LIMIT_EXCEEDED",
  message: `A line next to the change is longer than ${PAGE_CHARS} characters.`,
  hint: "Change this file with edit_file or batch_edit."
}

/** The problem with operations whose anchor holds a line that could not be read whole. */
export const cutAnchor = (operations: ReadonlyArray<Operation>): Problem | undefined => {
  const anchors = operations.flatMap((one) => (one.op === "replace" ? one.edits : one.op === "substitute" ? [one] : []))
  return anchors.some(({ old }) => old.includes(CUT)) ? LONG_LINE : undefined
}
