/** Places in a project's files, as a reply names them. */
import type { FileLine, Leftover } from "../model/leftover.ts"
import { lineWithText } from "../plan/leftovers.ts"
import { listLines } from "../plan/line-lists.ts"
import { Lines } from "../text/lines.ts"
import { Passages } from "./passages.ts"
import { perProject, type Project } from "./project.ts"

export interface Place {
  readonly file: string
  readonly start: number
}

export const keyOf = ({ file, start }: Place): string => `${start}:${file}`

// These are kept for one state of the project, because a file that is no source may change and keep its version.
export const passagesIn = perProject((project, file) => new Passages(file, project.read(file) ?? ""))

/** Replies quote these lines, so those of a hidden file keep only their offsets. */
export const linesOf = perProject((project, file) => {
  const { text } = passagesIn(project, file)
  return new Lines(project.isHidden?.(project.realPath(file)) ? text.replace(/[^\r\n]/g, "*") : text)
})

export const lineAt = (project: Project, { file, start }: Place): FileLine => ({
  file: project.pathOf(file),
  line: linesOf(project, file).indexAt(start) + 1
})

/** The line of a place with its text, as a refusal quotes it. */
export const quotedAt = (project: Project, { file, start }: Place): Omit<Leftover, "kind"> => ({
  file: project.pathOf(file),
  ...lineWithText(linesOf(project, file), start)
})

/** Such as "a.ts:3,9 b.ts:1". */
export const listed = (project: Project, places: ReadonlyArray<Place>): string =>
  listLines(places.map((place) => lineAt(project, place)))
