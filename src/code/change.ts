/** A `Change` is the project before and after a plan. The disk may hold either. */
import * as Result from "effect/Result"
import {
  type PathChange,
  type Plan,
  type Rename,
  renamer,
  renamerThrough,
  reversed,
  type State
} from "../model/plan.ts"
import { decodeLoosely, sameBytes } from "../text/encoding/codec.ts"
import { type Project, type Version, versionOf } from "./project.ts"

/** The part of a plan that says what becomes of each file. */
export type Planned = Pick<Plan, "changes" | "renames" | "texts">

/** A file that is written, moved, made or removed. */
export interface ChangedFile {
  /** Its path before, if it was there. */
  readonly from: string | undefined
  /** Its path afterwards, if it still is. */
  readonly to: string | undefined
}

export interface Change {
  readonly before: Project
  readonly after: Project
  /** Where a path of before is afterwards, and the reverse. */
  readonly forward: (path: string) => string
  readonly backward: (path: string) => string
  readonly files: ReadonlyArray<ChangedFile>
}

/** The paths that the files have on either side. */
export const pathsOf = (files: ReadonlyArray<ChangedFile>): Array<string> => [
  ...new Set(files.flatMap(({ from, to }) => [from ?? [], to ?? []].flat()))
]

/** Whether it makes, removes or alters a file, as a change of mode or of a directory does not. */
export const altersFile = ({ before, after }: PathChange): boolean =>
  before.kind === "file" && after.kind === "file"
    ? !sameBytes(before.bytes, after.bytes)
    : before.kind === "file" || after.kind === "file"

const versionIn = (state: State, text: string | undefined): Version | undefined => {
  if (state.kind !== "file") return undefined
  return text === undefined ? { read: () => Result.getOrUndefined(decodeLoosely(state.bytes))?.text } : versionOf(text)
}

const renamesIn = (project: Project, { renames }: Planned): Array<Rename> =>
  renames.map(({ from, to }) => ({ from: project.fileOf(from), to: project.fileOf(to) }))

/** The files that a plan writes, as they are on one side of it, under their paths of before. */
const writtenIn = (project: Project, { changes, texts }: Planned, side: "before" | "after") => {
  const known = new Map(texts.map((text) => [text.path, text[side]]))
  return changes
    .filter(altersFile)
    .map((change) => [project.fileOf(change.path), versionIn(change[side], known.get(change.path))] as const)
}

const linkedIn = (project: Project, { changes }: Planned, side: "before" | "after") =>
  changes
    .filter(({ before, after }) => before.kind === "symlink" || after.kind === "symlink")
    .map(
      ({ path, [side]: state }) => [project.fileOf(path), state.kind === "symlink" ? state.target : undefined] as const
    )

const between = (before: Project, after: Project, renames: ReadonlyArray<ReadonlyArray<Rename>>): Change => {
  const forward = renamerThrough(renames)
  const backward = renamerThrough(renames.map((some) => some.map(reversed)).toReversed())
  const within = (project: Project, file: string): string | undefined => (project.files.has(file) ? file : undefined)
  const files = new Map<string, ChangedFile>()
  const add = (from: string | undefined, to: string | undefined): unknown => files.set(`${from}\0${to}`, { from, to })
  for (const file of new Set([...before.overlay.keys(), ...after.overlay.keys()])) {
    if (before.files.get(file) === after.files.get(file)) continue
    if (before.files.has(file)) add(file, within(after, forward(file)))
    if (after.files.has(file)) add(within(before, backward(file)), file)
  }
  // To an importer, a link that moves or goes takes along the files that it shows.
  const arrived = new Set(after.shownUnlike(before))
  for (const path of before.shownUnlike(after)) add(path, arrived.delete(forward(path)) ? forward(path) : undefined)
  for (const path of arrived) add(undefined, path)
  return { before, after, forward, backward, files: [...files.values()] }
}

/** The change from `before` to a project that `withTexts` made of it. */
export const changeTo = (before: Project, after: Project): Change => between(before, after, [])

/** What a plan would do to `before`. */
export const changeBy = (before: Project, plan: Planned): Change => {
  const renames = renamesIn(before, plan)
  const forward = renamer(renames)
  const written = new Map(writtenIn(before, plan, "after").map(([file, version]) => [forward(file), version]))
  const linked = new Map(linkedIn(before, plan, "after").map(([link, target]) => [forward(link), target]))
  return between(before, before.with({ renames, written, linked }), [renames])
}

/** What plans, the oldest first, have done to leave `after`. Whatever else has happened is on both sides. */
export const changeThrough = (after: Project, plans: ReadonlyArray<Planned>): Change => {
  const undo = (project: Project, plan: Planned): Project =>
    project.with({
      renames: renamesIn(project, plan).map(reversed),
      written: new Map(writtenIn(project, plan, "before")),
      linked: new Map(linkedIn(project, plan, "before"))
    })
  const renames = plans.map((plan) => renamesIn(after, plan))
  return between(plans.reduceRight(undo, after), after, renames)
}
