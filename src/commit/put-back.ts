/** Takes an unfinished commit back, by running its own steps in reverse from wherever each path has got to. */
import * as Effect from "effect/Effect"
import { ABSENT, type PathChange, type State, type TreeChange } from "../model/plan.ts"
import { sameState } from "../workspace/state.ts"
import { findSpareLink } from "./hard-links.ts"
import { type Item, stagesOf, type Step, withDirectoryModes } from "./schedule.ts"
import type { StoreServices } from "./store.ts"
import type { SeenPath, SeenRename, Survey } from "./survey.ts"
import { type Touched, type WriteFailure, writeStages } from "./writer.ts"

type Seen = SeenPath | SeenRename

const byItem = (all: ReadonlyArray<Seen>): Map<Item, Seen> =>
  new Map(all.map((seen) => ["change" in seen ? seen.change : seen.rename, seen]))

/** Whether what was found is the entry that the change removes, and not the one that it creates. */
const isOriginal = ({ before }: PathChange, found: State): boolean =>
  before.kind === found.kind && (before.kind !== "symlink" || sameState(before, found))

/** What is there of the entry that a step creates or removes. A path that changes its kind has two such entries. */
const entryFound = (step: Step, { change, state = ABSENT }: SeenPath): State =>
  isOriginal(change, state) === (step.kind === "remove") ? state : ABSENT

const progressOf = (step: Step, seen: Seen): "none" | "partial" | "done" => {
  const { status } = seen
  if (status === "before") return "none"
  if (status === "after") return "done"
  if (!("change" in seen) || step.kind === "overwrite") return "partial"
  const { kind } = entryFound(step, seen)
  if (kind === "file") return "partial"
  return (kind === "absent") === (step.kind === "remove") ? "done" : "none"
}

/** A path that was written although an earlier stage is unfinished. No crash leaves that. */
export const writtenOutOfOrder = (tree: TreeChange, seen: Survey): string | undefined => {
  const found = byItem([...seen.paths, ...seen.renames])
  let unfinished = false
  for (const stage of stagesOf(tree)) {
    const steps = stage.flat().map((step) => {
      const one = found.get(step.item)
      return { path: step.path, progress: one && progressOf(step, one) }
    })
    const begun = steps.find(({ progress }) => progress !== "none")
    if (unfinished && begun) return begun.path
    unfinished ||= steps.some(({ progress }) => progress !== "done")
  }
  return undefined
}

const reverseStep = (step: Step, seen: Seen | undefined): Array<Step> => {
  if (seen === undefined || progressOf(step, seen) === "none") return []
  const { item, path } = step
  const now = "change" in seen ? seen.state : undefined
  const entry = "change" in seen ? entryFound(step, seen) : ABSENT
  switch (step.kind) {
    case "rename":
      return [{ ...step, path: step.to, to: path }]
    case "overwrite":
      return now?.kind === "file" ? [{ ...step, before: now, after: step.before }] : []
    case "create":
      return entry.kind === "absent" ? [] : [{ kind: "remove", item, path, state: entry, onlyIfEmpty: true }]
    case "remove":
      return [{ kind: "create", item, path, state: step.state, ...(entry.kind !== "absent" && { leftover: entry }) }]
    case "chmod":
      return []
  }
}

/** A deleted file that has a spare name is linked again, and so keeps its other names. */
const fromSpareLink = Effect.fnUntraced(function* (
  id: string,
  step: Step
): Effect.fn.Return<Step, never, StoreServices> {
  if (step.kind !== "create" || step.state.kind !== "file" || step.state.sameAs || "from" in step.item) return step
  return { ...step, state: { ...step.state, sameAs: yield* findSpareLink(id, step.item.path, step.state.bytes) } }
})

/** Puts `written`, which are paths and renames of the commit `id` of `tree`, back as they were. Gives the failures. */
export const putBack = Effect.fnUntraced(function* (
  id: string,
  tree: TreeChange,
  written: ReadonlyArray<Seen>,
  touched: Touched = new Map()
): Effect.fn.Return<Array<WriteFailure>, never, StoreServices> {
  const found = byItem(written)
  const stages = yield* Effect.forEach(stagesOf(tree).reverse(), (stage) =>
    Effect.forEach(stage.toReversed(), (round) =>
      Effect.forEach(
        round.flatMap((step) => reverseStep(step, found.get(step.item))),
        (step) => fromSpareLink(id, step)
      )
    )
  )
  const directories = written.flatMap((seen) => {
    if (!("change" in seen)) return []
    const { change, path, state = ABSENT } = seen
    return { item: change, path, finalPath: change.path, before: state, after: change.before }
  })
  return yield* writeStages(tree.root, withDirectoryModes(stages, directories), touched, true)
})
