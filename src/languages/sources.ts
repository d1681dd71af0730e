/** Which files of a project a front end reads. */
import * as Effect from "effect/Effect"
import type { Answer, UsesQuery } from "../code/code.ts"
import type { Project } from "../code/project.ts"

export const ownSources = (project: Project, isSource: (file: string) => boolean): Array<string> =>
  [...project.files.keys()].filter((file) => isSource(file) && project.isOwn(file))

/** The file of a query, and those of `sources` that may hold its name. */
export const candidatesOf = (
  project: Project,
  sources: ReadonlyArray<string>,
  { name, file }: UsesQuery
): Answer<Array<string>> => Effect.map(project.holdingAmong([name], sources), (found) => [...new Set([file, ...found])])
