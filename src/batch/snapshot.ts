/** Snapshots: checkpoints that record the state of some paths, with no change to them. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import * as Schema from "effect/Schema"
import { pruneWhenDue } from "../commit/pruning.ts"
import { exclusively } from "../commit/recovery.ts"
import { markCommitted, orStateUnavailable, type StoreServices, writeJournal } from "../commit/store.ts"
import { badArgument, type Refusal } from "../model/diagnostic.ts"
import { sumOf } from "../model/group.ts"
import { ABSENT, madeDirectory, type PathChange, type State, type TreeChange } from "../model/plan.ts"
import type { Changes } from "../plan/edits.ts"
import { limitBytes } from "../plan/limits.ts"
import { touchedBy } from "../plan/planner.ts"
import type { Finder } from "../workspace/finder.ts"
import type { Host } from "../workspace/host.ts"
import { makeLocate } from "../workspace/locate.ts"
import { readState } from "../workspace/state.ts"

const unchanged = (path: string, state: State): PathChange => ({ path, before: state, after: state })

/** Records the paths that `changes` would touch, and gives the checkpoint's id. */
export const snapshot = (root: string, changes: Changes): Effect.Effect<string, Refusal, StoreServices | Finder> =>
  exclusively(
    root,
    Effect.gen(function* () {
      const targets = yield* touchedBy(root, changes)
      const moves = targets.flatMap(({ at, to }) => (at.info && to && !to.info ? { from: at.path, to: to.path } : []))
      const made = new Set([
        ...targets.flatMap(({ at, to }) => (to ?? at).missingParents),
        ...targets.flatMap(({ at, edit }) => (edit?.kind === "write" && edit.entry.kind === "directory" ? at.path : []))
      ])
      const files = new Map(
        targets.flatMap(({ at, edit }) =>
          made.has(at.path) || (at.info?.type === "Directory" && edit?.kind !== "remove") ? [] : [[at.path, at]]
        )
      )
      yield* limitBytes(sumOf([...files.values()], ({ info }) => Number(info?.size ?? 0)))
      const states = yield* Effect.forEach(files, ([path, at]) =>
        Effect.map(readState(at), (state) => unchanged(path, state))
      )
      const tree = { root, changes: [...[...made].map(madeDirectory), ...states], renames: moves }
      const entry = yield* orStateUnavailable(
        Effect.flatMap(writeJournal(tree, { tool: "createCheckpoint", snapshot: true }), markCommitted)
      )
      yield* pruneWhenDue(entry)
      return entry.id
    })
  )

const InlineSnapshot = Schema.Struct({
  version: Schema.Literal(1),
  entries: Schema.Record(Schema.String, Schema.NullOr(Schema.Uint8ArrayFromBase64)),
  created_dirs: Schema.optionalKey(Schema.Array(Schema.String))
})
const decodeInline = Schema.decodeUnknownEffect(Schema.fromJsonString(InlineSnapshot))

/** Reads axm-edit's checkpoint, a JSON string of the files themselves. It holds no modes, so files keep theirs. */
export const readInlineSnapshot = Effect.fnUntraced(function* (
  root: string,
  json: string
): Effect.fn.Return<TreeChange, Refusal, FileSystem | Path | Host> {
  const malformed = () =>
    badArgument("The checkpoint is not a snapshot of version 1.", "Send it exactly as it was given.")
  const { entries, created_dirs = [] } = yield* Effect.mapError(decodeInline(json), malformed)
  const locate = yield* makeLocate(root)
  const changes = new Map<string, PathChange>()
  for (const folder of created_dirs) {
    const { path } = yield* locate(folder, { follow: false, write: true })
    if (path !== "") changes.set(path, madeDirectory(path))
  }
  for (const [file, bytes] of Object.entries(entries)) {
    const { path, info } = yield* locate(file, { follow: bytes !== null, write: true })
    if (path === "") return yield* malformed()
    const mode = info?.type === "File" ? info.mode & 0o7777 : "default"
    changes.set(path, unchanged(path, bytes === null ? ABSENT : { kind: "file", bytes, mode }))
  }
  return { root, changes: [...changes.values()], renames: [] }
})
