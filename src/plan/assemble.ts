/** Puts the outcomes of a batch together as the changes to its tree. */
import { madeDirectory, type PathChange, type Plan, renamer } from "../model/plan.ts"
import type { Outcome } from "./outcomes.ts"
import { identityOf } from "./targets.ts"

/** A deleted name of a file that the batch also writes or deletes under another name is marked as its hard link. */
const withLinks = (outcomes: ReadonlyArray<Outcome>): Array<PathChange> => {
  const carriers = new Map<string, string>()
  const writesFirst = outcomes.toSorted((a, b) => Number(!a.text) - Number(!b.text))
  return writesFirst.flatMap(({ target, change }) => {
    if (change?.before.kind !== "file") return change ?? []
    const sameAs = carriers.get(identityOf(target.at))
    if (sameAs !== undefined) return { ...change, before: { ...change.before, sameAs } }
    carriers.set(identityOf(target.at), change.path)
    return change
  })
}

export const assemble = (root: string, outcomes: ReadonlyArray<Outcome>): Omit<Plan, "diagnostics" | "details"> => {
  const renames = outcomes.flatMap(({ rename }) => rename ?? [])
  const renamed = renamer(renames)
  const parents = new Set(outcomes.flatMap(({ target }) => (target.to ?? target.at).missingParents))
  const directories = [...parents].map(madeDirectory)
  const origins = outcomes.flatMap((outcome) => outcome.origins)
  return {
    root,
    changes: [...directories, ...withLinks(outcomes)],
    renames,
    files: outcomes.map(({ file }) =>
      file.action === "moved" || file.action === "deleted" ? file : { ...file, file: renamed(file.file) }
    ),
    texts: outcomes.flatMap(({ text }) => text ?? []),
    applied: new Set(origins.map(({ op, edit }) => `${op}.${edit}`)).size
  }
}
