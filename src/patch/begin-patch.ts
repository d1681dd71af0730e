/** Reads OpenAI's `*** Begin Patch` format. */
import { quoted } from "../model/names.ts"
import { type ChunkEdit, PatchFault, type Reading, type Section } from "./section.ts"

export const BEGIN = /^(?:.*<<-?\s*["']?\w+["']?)?\s*\*\*\* Begin Patch\s*$/
export const FILE_HEADER = /^\s*\*\*\* (Add|Delete|Update) File:(.*)$/
const END = /^\s*\*\*\* End Patch\s*$/
const MOVE = /^\s*\*\*\* Move to:(.*)$/
const END_OF_FILE = /^\*\*\* End of File\s*$/

interface Numbered {
  readonly line: number
  readonly text: string
}

const unreadable = ({ line, text }: Numbered, hint: string, file?: string): PatchFault =>
  new PatchFault({ line, message: `${quoted(text)} cannot be read.`, hint, file })

/** An empty line stands for a blank one whose mark was lost, unless it only spaces the patch out. */
const withoutSpacing = (body: ReadonlyArray<Numbered>): ReadonlyArray<Numbered> =>
  body.slice(0, body.findLastIndex(({ text }) => text !== "") + 1)

const readChunks = (file: string, body: ReadonlyArray<Numbered>): Section["edits"] | PatchFault => {
  const groups: Array<{ line: number; scopes: Array<string>; lines: Array<Numbered>; atEnd: boolean }> = []
  for (const numbered of body) {
    const { line, text } = numbered
    const scope = /^@@(?: *-\d[\d, +]*@@|(.*))/.exec(text)
    let group = groups.at(-1)
    if (text === "" && (group === undefined || group.atEnd)) continue
    if (group === undefined || group.atEnd || (scope && withoutSpacing(group.lines).length > 0)) {
      groups.push((group = { line, scopes: [], lines: [], atEnd: false }))
    }
    const named = scope?.[1]?.replace(/^ /, "").replace(/(?:^|\s)@@\s*$/, "")
    if (named?.trim()) group.scopes.push(named)
    if (scope) group.lines = []
    else if (END_OF_FILE.test(text)) group.atEnd = true
    else if (/^[-+ ]|^$/.test(text)) group.lines.push(numbered)
    else if (!text.startsWith("\\ "))
      return unreadable(numbered, 'Start each line of a chunk with " ", "-" or "+".', file)
  }
  return groups.flatMap(({ line, scopes, lines, atEnd }) => {
    const side = (other: string): string =>
      withoutSpacing(lines)
        .flatMap(({ text }) => (text.startsWith(other) ? [] : `${text.slice(1)}\n`))
        .join("")
    const chunk: ChunkEdit = { kind: "chunk", scopes, old: side("+"), new: side("-"), atEnd }
    return chunk.old + chunk.new === "" ? [] : [[line, chunk] as const]
  })
}

const readSection = (head: Numbered, all: ReadonlyArray<Numbered>): Section | PatchFault => {
  const [, verb, named = ""] = FILE_HEADER.exec(head.text) ?? []
  const [{ line }, file, body] = [head, named.trim(), withoutSpacing(all)]
  if (file === "")
    return unreadable(head, "Start each file with *** Add File:, *** Update File: or *** Delete File:, and its path.")
  if (verb === "Add") {
    const stray = body.find(({ text }) => text !== "" && !text.startsWith("+") && !END_OF_FILE.test(text))
    if (stray) return unreadable(stray, 'Start each line of a new file with "+".', file)
    const content = body.flatMap(({ text }) => (END_OF_FILE.test(text) ? [] : `${text.slice(1)}\n`)).join("")
    return { line, from: undefined, to: file, content, edits: [] }
  }
  if (verb === "Delete") {
    const stray = body.find(({ text }) => text.trim() !== "")
    return stray
      ? unreadable(stray, "Nothing follows *** Delete File.", file)
      : { line, from: file, to: undefined, edits: [] }
  }
  const to = MOVE.exec(body[0]?.text ?? "")?.[1]?.trim()
  const edits = readChunks(file, to ? body.slice(1) : body)
  if (edits instanceof PatchFault) return edits
  if (to || edits.length > 0) return { line, from: file, to: to ?? file, edits }
  return new PatchFault({ line, file, message: "The update has no chunk.", hint: "Add the lines that change." })
}

/** Reads the patch whose first marker is at index `start`. */
export const readBeginPatch = (lines: ReadonlyArray<string>, start: number): Reading => {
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
