/** Finds the paths that each edit means. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import type { Refusal } from "../model/diagnostic.ts"
import { renamer, type Rename } from "../model/plan.ts"
import type { FileEdit } from "./edits.ts"
import type { Findings } from "./findings.ts"
import type { Place } from "./places.ts"
import { namesDirectory, notAFileName, type Tree } from "./tree.ts"

export interface Target {
  readonly edit: FileEdit
  /** The name itself, which may be a link. */
  readonly name: Place
  /** What the edit acts on: where the name leads, or for a remove or rename the name itself. */
  readonly at: Place
  /** Where a rename goes. */
  readonly to?: Place
  /** A new file in a directory that moves here. It is made in the old place, which `at` is, and moves along. */
  readonly movesAlong?: boolean
}

type Located<A> = Effect.fn.Return<A, Refusal, FileSystem | Path>

/** Whether the edit makes its file, if that is absent. */
export const mayCreate = (edit: FileEdit): boolean =>
  edit.kind === "write" ? edit.existing !== "require" : edit.kind === "splice" && !edit.source.at.info

const locateTarget = Effect.fnUntraced(function* (
  edit: Exclude<FileEdit, { kind: "splice" }>,
  tree: Tree
): Located<Target> {
  if (edit.kind === "write" || edit.kind === "mode") return { edit, ...(yield* tree.follow(edit.file)) }
  const name = yield* tree.locate(edit.file, { follow: false, write: true })
  const isDirectory = name.info?.type === "Directory"
  if (!isDirectory && namesDirectory(edit.file)) return yield* notAFileName(edit.file)
  if (edit.kind === "remove") return { edit, name, at: name }
  if (!isDirectory && name.info && namesDirectory(edit.to)) return yield* notAFileName(edit.to)
  return { edit, name, at: name, to: yield* tree.locate(edit.to, { follow: false, write: true, keepName: true }) }
})

/** The targets of the edits whose paths are allowed. */
export const findTargets = Effect.fnUntraced(function* (
  edits: ReadonlyArray<FileEdit>,
  tree: Tree,
  findings: Findings
): Located<Array<Target>> {
  const targets = yield* findings.keepPassing(
    edits,
    (edit) => edit,
    (edit) =>
      edit.kind === "splice"
        ? Effect.succeed({ edit, name: edit.source.name, at: edit.source.at })
        : locateTarget(edit, tree)
  )
  const reversedMoves = targets.flatMap(({ at, to }): Array<Rename> =>
    to && !to.info && at.info?.type === "Directory" ? [{ from: to.path, to: at.path }] : []
  )
  if (reversedMoves.length === 0) return targets

  const beforeMoves = renamer(reversedMoves)
  const destinations = new Set(reversedMoves.map(({ from }) => from))
  const relocate = Effect.fnUntraced(function* (target: Target): Located<Target> {
    const { edit, at } = target
    const oldPath = beforeMoves(at.path)
    if (oldPath === at.path || destinations.has(at.path) || !(mayCreate(edit) || edit.kind === "mode")) return target
    return { edit, ...(yield* tree.follow(oldPath)), movesAlong: true }
  })
  return yield* findings.keepPassing(targets, ({ edit }) => edit, relocate)
})
