/** From the text of a patch to the planner's changes. Each file's section counts as one operation. */
import type { Change, Changes, Unreadable } from "../model/change.ts"
import { parentsOf } from "../model/plan.ts"
import { withoutBom } from "../text/encoding/codec.ts"
import { BEGIN, FILE_HEADER, readBeginPatch } from "./begin-patch.ts"
import { PatchFault, type Reading, type Section } from "./section.ts"
import { readUnified, startsDiff } from "./unified.ts"

const read = (text: string): Reading => {
  const lines = withoutBom(text).replace(/\n$/, "").split("\n")
  const isBegin = (line: string): boolean => BEGIN.test(line.slice(0, 500)) || FILE_HEADER.test(line.trimEnd())
  const start = lines.findIndex((line, at) => isBegin(line) || startsDiff(lines, at))
  const reading = start === -1 ? [] : (isBegin(lines[start] ?? "") ? readBeginPatch : readUnified)(lines, start)
  const hint =
    'Send a unified diff (--- and +++ lines, then @@ hunks), or files between "*** Begin Patch" and "*** End Patch".'
  return reading.length > 0 ? reading : [new PatchFault({ line: 1, message: "The patch names no file.", hint })]
}

/** The paths that a patch empties, and those that it fills. One can be both. */
const turnoverOf = (sections: ReadonlyArray<Section>) => {
  const renamed = sections.filter(({ from, to }) => from !== to)
  const vacated = new Set(renamed.flatMap(({ from, copy }) => (from && !copy ? from : [])))
  // A file that is added and then deleted is no replacement, and is left to the planner to refuse.
  const replaces = ({ from, to = "", line }: Section): boolean =>
    vacated.has(to) &&
    (from !== undefined || !sections.some((other) => other.line > line && other.from === to && !other.to))
  return { vacated, refilled: new Set(renamed.filter(replaces).map(({ to }) => to)) }
}

const changesFor = (section: Section, op: number, refilled: ReadonlySet<string | undefined>): Array<Change> => {
  const { line, from, to, executable, content } = section
  const origin = { op, patchLine: line }
  const edits = section.edits.map(([patchLine, edit], index) => ({ ...edit, origin: { op, edit: index, patchLine } }))
  const overwrite = refilled.has(to)
  if (from === undefined)
    return [
      { kind: "create", origin, file: to ?? "", content: content ?? "", overwrite, refills: overwrite, executable }
    ]
  const deletion: Array<Change> = refilled.has(from) ? [] : [{ kind: "delete", origin, file: from, content }]
  if (to === undefined) return deletion
  if (from !== to && (section.copy || overwrite || refilled.has(from))) {
    return [
      { kind: "copy", origin, file: to, from, edits, overwrite, refills: overwrite, executable },
      ...(section.copy ? [] : deletion)
    ]
  }
  const edit: Change = { kind: "edit", origin, file: from, edits, executable }
  const move: Change = { kind: "move", origin, file: from, to }
  return from === to ? [edit] : edits.length > 0 || executable !== undefined ? [edit, move] : [move]
}

export const readPatch = (text: string): Changes => {
  const reading = read(text)
  const sections = reading.filter((item): item is Section => !(item instanceof PatchFault))
  const { vacated, refilled } = turnoverOf(sections)
  const vacatedFolders = new Set([...vacated].flatMap((path) => [...parentsOf(path)]))
  const changesKind = ({ line, from, to }: Section): PatchFault | undefined => {
    if (to === undefined || to === from) return undefined
    const file = vacatedFolders.has(to) ? to : [...parentsOf(to)].find((parent) => vacated.has(parent))
    const message = "A patch cannot turn a file into a directory, or a directory into a file."
    return file === undefined
      ? undefined
      : new PatchFault({ line, file, message, hint: "Remove the old one first, in a call of its own." })
  }

  const unreadable: Array<Unreadable> = []
  const changes = reading.flatMap((item, op) => {
    const fault = item instanceof PatchFault ? item : changesKind(item)
    if (fault) {
      const { line, file = "", message, hint } = fault
      unreadable.push({ origin: { op, patchLine: line }, file, problem: { code: "INVALID_PATCH", message, hint } })
    }
    return fault || item instanceof PatchFault ? [] : changesFor(item, op, refilled)
  })
  return { changes, unreadable }
}
