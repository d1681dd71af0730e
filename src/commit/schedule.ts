/**
 * The order in which a `TreeChange` is written. Each stage is durable before the next begins, and a failed commit is
 * put back in exactly the reverse order. So a crash leaves some stages done, one under way and the rest untouched, and
 * recovery can tell any other mix for someone's work.
 */
import * as Arr from "effect/Array"
import {
  type FileState,
  isAtOrBelow,
  type PathChange,
  type Rename,
  renamer,
  type State,
  type TreeChange
} from "../model/plan.ts"
import { linkedPathIn } from "./hard-links.ts"
import { respellingsOf } from "./spelling.ts"

/** One entry of a `TreeChange`. */
export type Item = PathChange | Rename

export const pathOfItem = (item: Item): string => ("from" in item ? item.from : item.path)

export type Present = Exclude<State, { kind: "absent" }>

/** One write. Its paths are as they are when it runs. A path that changes its kind takes a remove and a create. */
export type Step = { readonly item: Item } & (
  | { readonly kind: "create"; readonly path: string; readonly state: Present; readonly leftover?: Present }
  | { readonly kind: "remove"; readonly path: string; readonly state: Present; readonly onlyIfEmpty?: boolean }
  | { readonly kind: "overwrite"; readonly path: string; readonly before: FileState; readonly after: FileState }
  | { readonly kind: "rename"; readonly path: string; readonly to: string }
  | { readonly kind: "chmod"; readonly path: string; readonly mode: number }
)

/** The steps of one round do not depend on each other. */
export type Round = ReadonlyArray<Step>
export type Stage = ReadonlyArray<Round>

/**
 * What needs space goes first and what loses bytes goes last, except that a name is freed before it is taken again.
 * A second name of a file goes before the file is written and comes after, so it never shows bytes half-way.
 */
const STAGES = ["unlink", "vacate", "create", "grow", "shrink", "rename", "refill", "link", "delete"] as const
type StageName = (typeof STAGES)[number]

/** A directory needs these permissions while its entries change. */
export const OWNER_ACCESS = 0o700

const outermostFirst = (steps: ReadonlyArray<Step>): Array<Round> =>
  // Object keys that are integers come in ascending order.
  Object.values(Arr.groupBy(steps, ({ path }) => String(path.split("/").length)))

const isOnDirectory = (step: Step): boolean => "state" in step && step.state.kind === "directory"

const roundsOf = (steps: ReadonlyArray<Step>): Stage => {
  const directories = outermostFirst(steps.filter(isOnDirectory))
  const others = steps.filter((step) => !isOnDirectory(step))
  return steps[0]?.kind === "remove" ? [others, ...directories.reverse()] : [...directories, others]
}

/** The stages that write `tree`, without the modes of directories. */
export const stagesOf = (tree: TreeChange): Array<Stage> => {
  const renamed = renamer(tree.renames)
  const linkedPath = linkedPathIn(tree.changes)
  const respellings = respellingsOf(tree)
  const renameSources = new Set(tree.renames.map(({ from }) => from))
  const replaced = tree.changes.filter(
    ({ before, after }) => after.kind !== "absent" && (before.kind !== after.kind || before.kind === "symlink")
  )
  const reused = new Set([...replaced.map(({ path }) => path), ...respellings.map(({ old }) => old)])
  const freedByRename = new Set(respellings.flatMap(({ old, fresh }) => (renameSources.has(old) ? fresh : [])))

  const steps = new Map<StageName, Array<Step>>(STAGES.map((name) => [name, []]))
  const add = (stage: StageName, step: Step): void => void steps.get(stage)?.push(step)
  for (const item of tree.renames) add("rename", { kind: "rename", item, path: item.from, to: item.to })
  for (const item of tree.changes) {
    const { path, before, after } = item
    if (before.kind === "directory" && after.kind === "directory") continue
    if (before.kind === "file" && after.kind === "file") {
      const stage = after.bytes.length < before.bytes.length ? "shrink" : "grow"
      add(stage, { kind: "overwrite", item, path, before, after })
      continue
    }
    if (before.kind !== "absent") {
      const state = before.kind === "file" ? { ...before, sameAs: linkedPath(item) } : before
      if (linkedPath(item) !== undefined) add("unlink", { kind: "remove", item, path, state })
      else if (isAtOrBelow(path, reused)) add("vacate", { kind: "remove", item, path, state })
      else add("delete", { kind: "remove", item, path: renamed(path), state })
    }
    if (after.kind === "absent") continue
    if (after.kind === "file" && after.sameAs !== undefined)
      add("link", { kind: "create", item, path: renamed(path), state: { ...after, sameAs: renamed(after.sameAs) } })
    else if (isAtOrBelow(path, freedByRename))
      add("refill", { kind: "create", item, path: renamed(path), state: after })
    else add("create", { kind: "create", item, path, state: after })
  }
  return [...steps.values()].filter((stage) => stage.length > 0).map(roundsOf)
}

/** A directory's change, with its path before the first stage and after the last. */
export interface DirectoryChange extends PathChange {
  readonly item: Item
  readonly finalPath: string
}

const lacksAccess = (mode: number): boolean => (mode & OWNER_ACCESS) !== OWNER_ACCESS

/** Adds a first stage that makes read-only directories writable, and a last one that gives directories their modes. */
export const withDirectoryModes = (
  stages: ReadonlyArray<Stage>,
  changes: ReadonlyArray<DirectoryChange>
): Array<Stage> => {
  const opening = changes.flatMap(({ item, path, before }): Array<Step> =>
    before.kind === "directory" && before.mode !== undefined && lacksAccess(before.mode)
      ? [{ kind: "chmod", item, path, mode: before.mode | OWNER_ACCESS }]
      : []
  )
  const closing = changes.flatMap(({ item, finalPath, before, after }): Array<Step> =>
    after.kind === "directory" && after.mode !== undefined && (before.kind === "directory" || lacksAccess(after.mode))
      ? [{ kind: "chmod", item, path: finalPath, mode: after.mode }]
      : []
  )
  return [outermostFirst(opening), ...stages, outermostFirst(closing).reverse()]
}
