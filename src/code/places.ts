/** Places in a project's files, as a reply names them. */
import { type FileLine, listLines } from "../model/leftover.ts"
import { Lines } from "../text/lines.ts"
import { perVersion, type Project } from "./project.ts"

export interface Place {
  readonly file: string
  readonly start: number
}

export const keyOf = ({ file, start }: Place): string => `${start}:${file}`

export const linesOf = perVersion((text) => new Lines(text))

export const lineAt = (project: Project, { file, start }: Place): FileLine => ({
  file: project.pathOf(file),
  line: linesOf(project, file).indexAt(start) + 1
})

/** Such as "a.ts:3,9 b.ts:1". */
export const listed = (project: Project, places: ReadonlyArray<Place>): string =>
  listLines(places.map((place) => lineAt(project, place)))
