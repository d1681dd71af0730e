/** Reads OpenAI's `*** Begin Patch` format. */
import { quoted } from "../model/names.ts"
import { typedLines } from "../text/lines.ts"
import { headerOf } from "./hunks.ts"
import { type ChunkEdit, type Dialect, PatchFault, type ParsedSections, type Section } from "./section.ts"

const BEGIN = /^(?:.*<<-?\s*["']?\w+["']?)?\s*\*\*\* Begin Patch\s*$/
const FILE_HEADER = /^\s*\*\*\* (Add|Delete|Update) File:(.*)$/
const END = /^\s*\*\*\* End Patch\s*$/
const MOVE = /^\s*\*\*\* Move to:(.*)$/
const END_OF_FILE = /^\*\*\* End of File\s*$/

/** A long line is clipped, since the search for a heredoc in it takes quadratic time. */
export const startsBeginPatch = (line: string): boolean =>
  BEGIN.test(line.slice(0, 500)) || FILE_HEADER.test(line.trimEnd())

interface Numbered {
  readonly line: number
  readonly text: string
}

const unreadable = ({ line, text }: Numbered, hint: string, file?: string): PatchFault =>
  new PatchFault({ line, message: `${quoted(text)} cannot be read.`, hint, file })

/** An empty line stands for a blank one whose mark was lost, unless it only spaces the patch out. */
const withoutSpacing = (body: ReadonlyArray<Numbered>): ReadonlyArray<Numbered> =>
  body.slice(0, body.findLastIndex(({ text }) => text !== "") + 1)

const NUMBERS = /^@@ *-\d[\d, +]*@@/

/** Where the numbers of an `@@` line put a chunk, after chunks that have added `grown` lines in all. */
const numberedAt = (text: string, hasOldLines: boolean, grown: number): ChunkEdit["numbered"] => {
  const header = headerOf(text)
  if (header === undefined) return "unclear"
  const { first, oldCount, newFirst } = header
  if (hasOldLines) return first - 1
  // A chunk with no old lines is numbered by the line before it.
  return oldCount === 0 && [first + 1, first + 1 + grown].includes(newFirst) ? first : "unclear"
}

/** The scope that an `@@` line names; "" if it names none, and nothing for any other line. */
const scopeOn = (text: string, dialect: Dialect): string | undefined => {
  if (!text.startsWith("@@")) return undefined
  const named = text.replace(/^@@ ?/, "")
  if (dialect === "agents-sdk") return named
  return NUMBERS.test(text) ? "" : named.replace(/(?:^|\s)@@\s*$/, "")
}

const readChunks = (file: string, body: ReadonlyArray<Numbered>, dialect: Dialect): Section["edits"] | PatchFault => {
  const groups: Array<{
    line: number
    scopes: Array<string>
    lines: Array<Numbered>
    atEnd: boolean
    numbers?: string
  }> = []
  const meant = (lines: ReadonlyArray<Numbered>) => (dialect === "agents-sdk" ? lines : withoutSpacing(lines))
  for (const numbered of body) {
    const { line, text } = numbered
    const scope = scopeOn(text, dialect)
    let group = groups.at(-1)
    if (text === "" && (group?.atEnd ?? dialect === "editset")) continue
    if (group === undefined || group.atEnd || (scope !== undefined && meant(group.lines).length > 0)) {
      group = { line, scopes: [], lines: [], atEnd: false }
      groups.push(group)
    }
    if (scope?.trim()) group.scopes.push(scope)
    if (scope === "" && NUMBERS.test(text)) group.numbers = text
    if (scope !== undefined) group.lines = []
    else if (END_OF_FILE.test(text)) group.atEnd = true
    else if (/^[-+ ]|^$/.test(text)) group.lines.push(numbered)
    else if (dialect === "agents-sdk" || !text.startsWith("\\ ")) {
      return unreadable(numbered, 'Start each line of a chunk with " ", "-" or "+".', file)
    }
  }
  let grown = 0
  return groups.flatMap(({ line, scopes, lines, atEnd, numbers }) => {
    const texts = meant(lines).map(({ text }) => text || " ")
    const without = (mark: string): string =>
      texts.flatMap((text) => (text.startsWith(mark) ? [] : `${text.slice(1)}\n`)).join("")
    const marks = texts.map((text) => text[0]).join("")
    const numbered = numbers === undefined ? undefined : numberedAt(numbers, /[- ]/.test(marks), grown)
    grown += marks.replaceAll("-", "").length - marks.replaceAll("+", "").length
    const chunk: ChunkEdit = { kind: "chunk", scopes, old: without("+"), new: without("-"), marks, atEnd, numbered }
    return marks === "" ? [] : [[line, chunk] as const]
  })
}

const readNewFile = (line: number, file: string, body: ReadonlyArray<Numbered>): Section | PatchFault => {
  const lines = body.filter(({ text }) => !END_OF_FILE.test(text))
  const stray = lines.find(({ text }) => text !== "" && !text.startsWith("+"))
  if (stray) return unreadable(stray, 'Start each line of a new file with "+".', file)
  return { line, from: undefined, to: file, content: lines.map(({ text }) => `${text.slice(1)}\n`).join(""), edits: [] }
}

const readSection = (head: Numbered, all: ReadonlyArray<Numbered>): Section | PatchFault => {
  const [, verb, named = ""] = FILE_HEADER.exec(head.text) ?? []
  const { line } = head
  const file = named.trim()
  const body = withoutSpacing(all)
  if (file === "")
    return unreadable(head, "Start each file with *** Add File:, *** Update File: or *** Delete File:, and its path.")
  if (verb === "Add") return readNewFile(line, file, body)
  if (verb === "Delete") {
    const stray = body.find(({ text }) => text.trim() !== "")
    return stray
      ? unreadable(stray, "Nothing follows *** Delete File.", file)
      : { line, from: file, to: undefined, edits: [] }
  }
  const to = MOVE.exec(body[0]?.text ?? "")?.[1]?.trim()
  const edits = readChunks(file, to ? body.slice(1) : body, "editset")
  if (edits instanceof PatchFault) return edits
  if (to || edits.length > 0) return { line, from: file, to: to ?? file, edits }
  return new PatchFault({ line, file, message: "The update has no chunk.", hint: "Add the lines that change." })
}

/** Reads the patch whose first marker is at index `start`. */
export const readBeginPatch = (lines: ReadonlyArray<string>, start: number): ParsedSections => {
  const sections: Array<{ head: Numbered; body: Array<Numbered> }> = []
  const lastEnd = lines.findLastIndex((text) => END.test(text))
  let open = true
  for (let at = start; at < lines.length; at++) {
    const text = (lines[at] ?? "").replace(/\r$/, "")
    const section = sections.at(-1)
    // Among a chunk's lines, a marker after one space is the file's own text, as in a manual of this format.
    const isContext = text.startsWith(" *") && at !== lastEnd && section?.head.text.includes("Update File:") === true
    const marker = !isContext || section?.body.length === 0 ? text : ""
    if (BEGIN.test(marker) && (!open || at === start)) open = true
    else if (END.test(marker)) open = false
    else if (FILE_HEADER.test(marker) || (open && !section && text.trim() !== "")) {
      sections.push({ head: { line: at + 1, text }, body: [] })
      open = true
    } else if (open) section?.body.push({ line: at + 1, text })
  }
  const hint = "It may have been cut short: send all of it, and end it with that line."
  const unended = new PatchFault({ line: lines.length, message: "*** End Patch is missing.", hint })
  return open ? [unended] : sections.map(({ head, body }) => readSection(head, body))
}

/** Reads one file's diff as the Agents SDK sends it, with no header. `from` is absent for a new file. */
export const readSdkDiff = (from: string | undefined, to: string, diff: string): Section | PatchFault => {
  const lines = typedLines(diff).map((text, index) => ({ line: index + 1, text }))
  const last = withoutSpacing(lines).at(-1)
  const body = last?.text.trimEnd() === "*** End Patch" ? lines.slice(0, last.line - 1) : lines
  if (from === undefined) {
    const section = readNewFile(1, to, body)
    // Newlines only separate the lines of a new file, so it ends with one only after a last, bare "+".
    return section instanceof PatchFault ? section : { ...section, content: section.content?.slice(0, -1) }
  }
  if (body.at(-1)?.text.startsWith("@@")) {
    const message = "No lines follow the last @@."
    return new PatchFault({ line: body.length, file: from, message, hint: "Send the whole chunk." })
  }
  const edits = readChunks(from, body, "agents-sdk")
  return edits instanceof PatchFault ? edits : { line: 1, from, to, edits }
}
