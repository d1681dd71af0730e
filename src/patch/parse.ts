/** From the text of a patch, in either format, to its sections. */
import { withoutBom } from "../text/encoding/codec.ts"
import { readBeginPatch, startsBeginPatch } from "./begin-patch.ts"
import { PatchFault, type ParsedSections } from "./section.ts"
import { omissionsOf, readUnified, startsDiff } from "./unified.ts"

export interface ParsedPatch {
  readonly sections: ParsedSections
  /** The changes that the patch mentions but does not carry. */
  readonly omissions: ReadonlyArray<PatchFault>
}

const ESCAPE = "\u001B"
const COLOUR = new RegExp(`${ESCAPE}\\[[\\d;]*m`, "g")
/** Git and GNU diff end each colour before they start the next. Any other escape code is part of the file's text. */
const COLOURED_RUN = new RegExp(`${COLOUR.source}[^${ESCAPE}]*${ESCAPE}\\[0?m`, "g")

const refused = (line: number, message: string, hint: string): ParsedPatch => ({
  sections: [new PatchFault({ line, message, hint })],
  omissions: []
})

export const parsePatch = (text: string): ParsedPatch => {
  const sent = withoutBom(text).replace(/\n$/, "").split("\n")
  const plain = text.includes(ESCAPE) ? sent.map((line) => line.replace(COLOUR, "")) : sent
  const start = plain.findIndex((line, at) => startsBeginPatch(line) || startsDiff(plain, at))
  const lines = sent[start]?.startsWith(ESCAPE) ? plain : sent
  if (lines !== sent) {
    const unclear = sent.findIndex(
      (line, at) => plain[at]?.startsWith("+") && line.replace(COLOURED_RUN, "").includes(ESCAPE)
    )
    const message = "The line has escape codes that cannot be told from the diff's colours."
    if (unclear !== -1) return refused(unclear + 1, message, "Make the diff with --no-color.")
  }

  const isBeginPatch = startsBeginPatch(lines[start] ?? "")
  const omissions = isBeginPatch ? [] : omissionsOf(lines)
  const sections =
    start === -1 ? [] : isBeginPatch ? readBeginPatch(lines, start) : readUnified(lines, start, text.endsWith("\n"))
  if (sections.length > 0) return { sections, omissions }
  if (omissions.length > 0) return { sections: omissions, omissions: [] }
  const hint =
    'Send a unified diff (--- and +++ lines, then @@ hunks), or files between "*** Begin Patch" and "*** End Patch".'
  return refused(1, "The patch names no file.", hint)
}
