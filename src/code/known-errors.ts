/**
 * The errors that the last check of a project found. The next batch usually starts from that state, so that the files
 * which had errors already need no second check as they were.
 */
import { Recent } from "../model/recent.ts"
import type { Code, FileCheck } from "./code.ts"
import { changedFiles, type Project, sameEntries } from "./project.ts"

export type Checks = ReadonlyMap<string, FileCheck>

interface Known {
  readonly project: Project
  readonly checks: Checks
  /** Of the checked files. The project itself would read them from the disk as it is later. */
  readonly texts: ReadonlyMap<string, string | undefined>
}

const MAX_KNOWN = 8

const known = new Recent<string, Known>(MAX_KNOWN)

const keyOf = ({ project, language }: Code): string => JSON.stringify([project.top, project.root, language])

/** The disk must have stayed as `code` has it until all of `checks` were made. */
export const rememberErrors = (code: Code, checks: Checks): void => {
  const { project } = code
  const texts = new Map(Array.from(checks.keys(), (file) => [file, project.read(file)]))
  known.keep(keyOf(code), { project, checks: new Map(checks), texts })
}

/** The checks that are known to hold for the state of `code`. */
export const recallErrors = (code: Code): Checks => {
  const { project } = code
  const last = known.get(keyOf(code))
  const isSame =
    last !== undefined &&
    !project.isPartial &&
    sameEntries(last.project.links, project.links) &&
    sameEntries(last.project.disk.installed, project.disk.installed) &&
    changedFiles(last.project.files, project.files).every(
      (file) => last.texts.has(file) && last.texts.get(file) === project.read(file)
    )
  return isSame ? last.checks : new Map()
}
