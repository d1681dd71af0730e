/** Puts the outcomes of a batch together as the changes to its tree. */
import { isAboutDirectory, madeDirectory, parentsOf, type PathChange, type Plan, renamer } from "../model/plan.ts"
import type { FileOutcome } from "../model/result.ts"
import { type Outcome, renamesOf } from "./outcomes.ts"

/** A deleted name of a file that the batch also writes or deletes under another name is marked as its hard link. */
const withLinks = (outcomes: ReadonlyArray<Outcome>): Array<PathChange> => {
  const carriers = new Map<string, string>()
  const isRemoval = ({ change }: Outcome): number => Number(change?.after.kind === "absent")
  return outcomes
    .toSorted((a, b) => isRemoval(a) - isRemoval(b))
    .flatMap(({ target, change }) => {
      if (change?.before.kind !== "file") return change ?? []
      const sameAs = carriers.get(target.at.fileId)
      if (sameAs !== undefined) return { ...change, before: { ...change.before, sameAs } }
      carriers.set(target.at.fileId, change.path)
      return change
    })
}

/** The files to list in the result. Of those in a created or deleted directory only edited ones are; the rest are counted. */
const listed = (outcomes: ReadonlyArray<Outcome>): Array<FileOutcome> => {
  const isDirectory = ({ change }: Outcome): boolean => change !== undefined && isAboutDirectory(change)
  const counts = new Map(outcomes.filter(isDirectory).map(({ file }) => [file.file, 0]))
  const shown = outcomes.filter((outcome) => {
    const outermost = [...parentsOf(outcome.file.file)].findLast((parent) => counts.has(parent))
    if (outermost === undefined) return true
    if (!isDirectory(outcome)) counts.set(outermost, (counts.get(outermost) ?? 0) + 1)
    return outcome.text !== undefined
  })
  return shown.map((outcome) =>
    isDirectory(outcome) ? { ...outcome.file, files: counts.get(outcome.file.file) ?? 0 } : outcome.file
  )
}

export const assemble = (root: string, outcomes: ReadonlyArray<Outcome>): Omit<Plan, "diagnostics" | "details"> => {
  const renames = renamesOf(outcomes)
  const renamed = renamer(renames)
  const changes = withLinks(outcomes)
  const changed = new Set(changes.map(({ path }) => path))
  const parents = new Set(outcomes.flatMap(({ target }) => (target.to ?? target.at).missingParents))
  const origins = outcomes.flatMap((outcome) => outcome.origins)
  return {
    root,
    changes: [...[...parents].filter((parent) => !changed.has(parent)).map(madeDirectory), ...changes],
    renames,
    files: listed(outcomes).map((file) =>
      file.action === "moved" || file.action === "deleted" ? file : { ...file, file: renamed(file.file) }
    ),
    texts: outcomes.flatMap(({ text }) => text ?? []),
    applied: new Set(origins.map(({ op, edit }) => `${op}.${edit}`)).size
  }
}
