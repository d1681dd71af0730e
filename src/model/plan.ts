/** A `Plan` is plain data: what each path is before and after. A check shows one, a commit writes one, an undo reverses one. */
import type { Diagnostic } from "./diagnostic.ts"
import type { Leftover } from "./leftover.ts"
import type { FileOutcome, ValidationError } from "./result.ts"

export interface FileState {
  readonly kind: "file"
  readonly bytes: Uint8Array
  /** Permission bits. A file yet to be made has a word instead, since the umask decides. */
  readonly mode: number | "default" | "executable"
  /** User and group, for a file that may have to be made again. */
  readonly owner?: readonly [number, number] | undefined
  /** Another path of the plan that is a hard link to the same file, and that carries its bytes. */
  readonly sameAs?: string | undefined
}

export type State =
  | { readonly kind: "absent" }
  | FileState
  | { readonly kind: "symlink"; readonly target: string }
  | { readonly kind: "directory"; readonly mode?: number | undefined }

export const isExecutable = ({ mode }: Pick<FileState, "mode">): boolean =>
  mode === "executable" || (mode !== "default" && (mode & 0o100) !== 0)

export const ABSENT: State = { kind: "absent" }

/** Paths are from the root, with "/" between names and no link on the way, and as they are before the renames. */
export interface PathChange {
  readonly path: string
  readonly before: State
  readonly after: State
}

export const madeDirectory = (path: string): PathChange => ({ path, before: ABSENT, after: { kind: "directory" } })

export const isAboutDirectory = ({ before, after }: Record<"before" | "after", Pick<State, "kind">>): boolean =>
  before.kind === "directory" || after.kind === "directory"

/** Whether a change makes, removes or keeps a directory, with no file or link at either end. */
export const isOnlyDirectory = ({ before, after }: Record<"before" | "after", Pick<State, "kind">>): boolean =>
  [before, after].every(({ kind }) => kind === "directory" || kind === "absent")

/** Renames of one plan never nest, and never share a path. */
export interface Rename {
  readonly from: string
  readonly to: string
}

/** The part of a plan that is written, and journalled. */
export interface TreeChange {
  readonly root: string
  readonly changes: ReadonlyArray<PathChange>
  readonly renames: ReadonlyArray<Rename>
}

/** A changed file as text, without its BOM. */
export interface TextChange {
  readonly path: string
  readonly before: string | undefined
  /** For a copy, the text that it was copied from. Problems that this has are not the batch's. */
  readonly original?: string | undefined
  readonly after: string
  readonly charset: { readonly name: string; readonly bom: boolean }
}

/** What a batch would do, as plain data. */
export interface Plan extends TreeChange {
  /** Ordered by operation. A plan with an error among them is never written. */
  readonly diagnostics: ReadonlyArray<Diagnostic>
  readonly details: ReadonlyArray<ValidationError>
  readonly notes?: ReadonlyArray<string>
  readonly leftovers?: ReadonlyArray<Leftover>
  readonly files: ReadonlyArray<FileOutcome>
  readonly texts: ReadonlyArray<TextChange>
  /** The edits and other operations that change something. */
  readonly applied: number
}

/** The parents of a path, innermost first, without the root. */
export function* parentsOf(path: string): Iterable<string> {
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) yield path.slice(0, end)
}

export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")))

export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1)

export const childOf = (folder: string, name: string): string => (folder === "" ? name : `${folder}/${name}`)

/** Whether `path` is one of `paths`, or lies in one. */
export const isAtOrBelow = (path: string, paths: ReadonlySet<string>): boolean =>
  paths.size > 0 && [path, ...parentsOf(path)].some((name) => paths.has(name))

export const byPath = (a: string, b: string): number => (a < b ? -1 : Number(a > b))

/** Says where a path is once `renames` are done. */
export const renamer = (renames: ReadonlyArray<Rename>): ((path: string) => string) => {
  const targets = new Map(renames.map(({ from, to }) => [from, to]))
  const lengths = new Set(renames.map(({ from }) => from.length))
  return (path) => {
    // Every file of a project may be asked about, so a part of its path is cut out only if it has a likely length.
    for (let end = path.length; end > 0 && targets.size > 0; end = path.lastIndexOf("/", end - 1)) {
      const target = lengths.has(end) ? targets.get(path.slice(0, end)) : undefined
      if (target !== undefined) return target + path.slice(end)
    }
    return path
  }
}

/** Where a path is after several plans' renames, the oldest first. */
export const renamerThrough = (moves: ReadonlyArray<ReadonlyArray<Rename>>): ((path: string) => string) => {
  const steps = moves.map(renamer)
  return (path) => steps.reduce((at, step) => step(at), path)
}

export const reversed = ({ from, to }: Rename): Rename => ({ from: to, to: from })

export const isEmpty = ({ changes, renames }: TreeChange): boolean => changes.length + renames.length === 0

export const noChange = (root: string): TreeChange => ({ root, changes: [], renames: [] })
