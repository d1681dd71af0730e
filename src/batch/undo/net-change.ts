/** The one plan that takes the real project to what an overlay shows. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import type { PlatformError } from "effect/PlatformError"
import type { Refusal } from "../../model/diagnostic.ts"
import {
  ABSENT,
  childOf,
  parentOf,
  parentsOf,
  type PathChange,
  type Rename,
  type State,
  type TreeChange
} from "../../model/plan.ts"
import type { Host } from "../../workspace/host.ts"
import { makeLocate } from "../../workspace/locate.ts"
import { readState, sameState } from "../../workspace/state.ts"
import type { Content, Node, Overlay } from "./overlay.ts"

/** Where each entry ends up. What can go back by one rename stays at its real path, as a plan names it. */
const placements = Effect.fnUntraced(function* ({ top, real, childrenOf, nodeAt }: Overlay) {
  const listed = new Map<string, number>()
  for (const path of real.keys()) listed.set(parentOf(path), (listed.get(parentOf(path)) ?? 0) + 1)
  const keepsItsEntries = ({ origin = "", children }: Node): boolean =>
    children === undefined ||
    (children.size === (listed.get(origin) ?? 0) &&
      [...children].every(([name, child]) => child.origin === childOf(origin, name) && keepsItsEntries(child)))

  /** The renames of one plan may not nest, share a path with its other changes, or cross a path that changes its kind. */
  const canRename = Effect.fnUntraced(function* (node: Node, from: string, to: string) {
    for (const parent of [...parentsOf(to)].reverse()) {
      const existing = real.get(parent)
      if (existing && (yield* childrenOf(existing)) === undefined) return false
    }
    for (const parent of parentsOf(from)) {
      const occupant = yield* nodeAt(parent)
      if (occupant && (yield* childrenOf(occupant)) === undefined) return false
    }
    return !real.has(to) && (yield* nodeAt(from)) === undefined && keepsItsEntries(node)
  })

  const placed = new Map<string, Node>()
  const renames: Array<Rename> = []
  const queue: Array<readonly [string, Node]> = [...(top.children ?? [])]
  for (const [wanted, node] of queue) {
    const { origin = wanted } = node
    const renamed = origin !== wanted && (yield* canRename(node, origin, wanted))
    if (renamed) renames.push({ from: origin, to: wanted })
    const path = renamed ? origin : wanted
    placed.set(path, node)
    const children = origin === path ? node.children : yield* childrenOf(node)
    for (const [name, child] of children ?? []) queue.push([childOf(path, name), child])
  }
  return { placed, renames }
})

const isUnchanged = (before: State, after: State): boolean =>
  sameState(after, before) &&
  (after.kind !== "directory" || before.kind !== "directory" || (after.mode ?? before.mode) === before.mode)

export const netChange = Effect.fnUntraced(function* (
  root: string,
  overlay: Overlay
): Effect.fn.Return<TreeChange, PlatformError | Refusal, FileSystem | Path | Host> {
  const { placed, renames } = yield* placements(overlay)
  const locate = yield* makeLocate(root)
  const onDisk = (node: Node | undefined): Effect.Effect<State, Refusal, FileSystem | Path> =>
    node?.origin === undefined
      ? Effect.succeed(ABSENT)
      : Effect.flatMap(locate(node.origin, { follow: false, write: true }), readState)

  // Of the names of one file, one that stays carries the bytes, and those that come or go are links to it.
  const carriers = new Map<Content, string>()
  for (const [path, node] of placed) if (node.origin === path) carriers.set(node.content, path)

  const changes: Array<PathChange> = []
  for (const path of new Set([...overlay.real.keys(), ...placed.keys()])) {
    const old = overlay.real.get(path)
    const fresh = placed.get(path)
    if (old === fresh && fresh?.content.state === undefined) continue
    const before = yield* onDisk(old)
    const after = fresh?.content.state ?? (yield* onDisk(fresh))
    if (isUnchanged(before, after)) continue
    const linked = (state: State, node: Node | undefined, other: State): State =>
      state.kind === "file"
        ? { ...state, sameAs: node && other.kind !== "file" ? carriers.get(node.content) : undefined }
        : state
    changes.push({ path, before: linked(before, old, after), after: linked(after, fresh, before) })
    if (fresh && !carriers.has(fresh.content)) carriers.set(fresh.content, path)
  }
  return { root, changes, renames }
})
