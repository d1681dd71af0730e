/** Finds the paths that each change means. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { FileChange } from "../model/change.ts"
import { invalidArgument, Refusal } from "../model/diagnostic.ts"
import { IO_CONCURRENCY } from "../model/limits.ts"
import { renamer } from "../model/plan.ts"
import type { Locate, Location } from "../workspace/locate.ts"
import type { Findings } from "./findings.ts"

export interface Target {
  readonly change: FileChange
  /** The name itself, which may be a link. */
  readonly name: Location
  /** What the change acts on: where the name leads, or for a delete or move the name itself. */
  readonly at: Location
  /** Where a move goes. */
  readonly to?: Location
  /** What a copy is made from. */
  readonly source?: Location
  /** A new file in a directory that moves here. It is made in the old place, which `at` is, and moves along. */
  readonly movesAlong?: boolean
}

/** The same for every name of one file. */
export const identityOf = ({ info, path }: Location): string => {
  const inode = info?.type === "File" ? Option.getOrUndefined(info.ino) : undefined
  return inode ? `\0${info?.dev}:${inode}` : path
}

/** Whether the change makes its file, if that is absent. */
export const mayCreate = (change: FileChange): boolean =>
  change.kind === "create" ||
  change.kind === "copy" ||
  (change.kind === "edit" && change.edits.some((edit) => edit.kind === "arrival" && edit.after === undefined))

const namesFolder = (file: string): boolean => /[/\\]\.?$/.test(file)

const folderRefusal = (file: string): Refusal =>
  new Refusal(invalidArgument(`${file} names a directory, not a file.`, "Give the file's whole path, with its name."))

const targetOf = Effect.fnUntraced(function* (change: FileChange, locate: Locate): Effect.fn.Return<Target, Refusal> {
  const name = yield* locate(change.file, { follow: false, write: true })
  const isDirectory = name.info?.type === "Directory"
  if (!isDirectory && namesFolder(change.file)) return yield* folderRefusal(change.file)
  if (change.kind === "move") {
    if (!isDirectory && name.info && namesFolder(change.to)) return yield* folderRefusal(change.to)
    return { change, name, at: name, to: yield* locate(change.to, { follow: false, write: true }) }
  }
  const follow = change.kind !== "delete" && name.info?.type === "SymbolicLink"
  const at = follow ? yield* locate(change.file, { follow, write: true }) : name
  if (change.kind !== "copy") return { change, name, at }
  return { change, name, at, source: yield* locate(change.from, { follow: true, write: false }) }
})

/** The targets of the changes whose paths are allowed. */
export const findTargets = Effect.fnUntraced(function* (
  changes: ReadonlyArray<FileChange>,
  locate: Locate,
  findings: Findings
): Effect.fn.Return<Array<Target>> {
  const found = yield* Effect.forEach(changes, (change) => findings.attempt(change, targetOf(change, locate)), {
    concurrency: IO_CONCURRENCY
  })
  const targets = found.filter((target) => target !== undefined)
  const moves = targets.flatMap(({ at, to }) =>
    to && !to.info && at.info?.type === "Directory" ? [{ from: to.path, to: at.path }] : []
  )
  if (moves.length === 0) return targets

  const beforeMoves = renamer(moves)
  const moveEnds = new Set(moves.map(({ from }) => from))
  const relocated = yield* Effect.forEach(targets, (target) => {
    const { change, at } = target
    const file = beforeMoves(at.path)
    if (file === at.path || moveEnds.has(at.path) || !mayCreate(change)) return Effect.succeed(target)
    const inOldPlace = Effect.map(targetOf({ ...change, file }, locate), (old) => ({
      ...old,
      change,
      movesAlong: true
    }))
    return findings.attempt(change, inOldPlace)
  })
  return relocated.filter((target) => target !== undefined)
})
