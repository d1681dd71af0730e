/** From the text of a patch to the planner's changes. Each file's section counts as one operation. */
import { groupBy } from "../model/group.ts"
import { parentsOf } from "../model/plan.ts"
import { type Changes, type Finding, finding } from "../plan/edits.ts"
import { parsePatch } from "./parse.ts"
import { type NumberedSection, type PatchOptions, resolveSections } from "./resolve.ts"
import { PatchFault, type Section } from "./section.ts"

const faultFinding = (op: number, code: "INVALID_PATCH" | "FILE_SKIPPED", fault: PatchFault): Finding =>
  finding(
    { origin: { op, patchLine: fault.line }, file: fault.file ?? "" },
    { code, message: fault.message, hint: fault.hint }
  )

/** Gives the fault of a section that needs a directory where the patch removes a file, or the other way round. */
const kindChangeFinder = (sections: ReadonlyArray<Section>): ((section: Section) => PatchFault | undefined) => {
  const vacated = new Set(sections.flatMap(({ from, to, copy }) => (from && from !== to && !copy ? from : [])))
  const vacatedFolders = new Set([...vacated].flatMap((path) => [...parentsOf(path)]))
  return ({ line, from, to }) => {
    if (to === undefined || to === from) return undefined
    const file = vacatedFolders.has(to) ? to : [...parentsOf(to)].find((parent) => vacated.has(parent))
    if (file === undefined) return undefined
    const message = "A patch cannot turn a file into a directory, or a directory into a file."
    return new PatchFault({ line, file, message, hint: "Remove the old one first, in a call of its own." })
  }
}

/** The changes for sections that are parsed already. */
export const changesOfSections = (parsed: ReadonlyArray<Section | PatchFault>, options: PatchOptions): Changes => {
  const kindChange = kindChangeFinder(parsed.filter((item): item is Section => !(item instanceof PatchFault)))
  const findings: Array<Finding> = []
  const sections = parsed.flatMap((item, op): Array<NumberedSection> => {
    const fault = item instanceof PatchFault ? item : kindChange(item)
    if (fault) findings.push(faultFinding(op, "INVALID_PATCH", fault))
    if (fault || item instanceof PatchFault) return []
    return [{ ...item, origin: { op, patchLine: item.line }, file: item.from ?? item.to ?? "" }]
  })
  // The sections of one file end as one edit, so only a section that stands alone can be said to change nothing.
  const named = groupBy(
    sections.flatMap(({ from, to }) => [...new Set([from, to])].filter(Boolean)),
    (file) => file
  )
  const requests = sections.filter(({ from, to }) => [from, to].every((file) => (named.get(file)?.length ?? 1) === 1))
  return { resolvers: [{ requests, resolve: (tree) => resolveSections(sections, tree, options) }], findings }
}

export const readPatch = (text: string, mayOverwrite: boolean): Changes => {
  const { sections, omissions } = parsePatch(text)
  const { resolvers, findings } = changesOfSections(sections, { mayOverwrite })
  return { resolvers, findings: [...findings, ...omissions.map((fault) => faultFinding(-1, "FILE_SKIPPED", fault))] }
}
